import { formatCount } from '../../base/text';
import type { Pager } from '../../model/panel/view';
import { pageSizes } from '../../engine/preferences';
import type { Drawing } from './page';

export interface Paging {
  offset: number;
  shown: number;
  /** `null` where it would take a scan to know. */
  total: number | null;
  more: boolean;
  /** Said after the numbers: "matching". */
  qualifier?: string;
  lastLabel?: string;
  /** The broker does not list the end. */
  endOutOfReach?: boolean;
  moveTo(offset: number | 'last'): void;
}

export function lastOffset(total: number, size: number): number {
  return Math.max(0, Math.ceil(total / size) - 1) * size;
}

export function pagerOf(page: Drawing, paging: Paging): Pager | undefined {
  const { offset, shown, more, qualifier, lastLabel = 'Last Page' } = paging;
  if (shown === 0 && offset === 0) return undefined;
  const { preferences } = page.engine;
  const size = preferences.pageSize;
  const total = paging.total ?? (more ? null : offset + shown);
  const step = (label: string, icon: string, to: number | 'last', possible: boolean) =>
    page.action({ label, icon, look: 'icon', disabled: possible ? undefined : 'There is no such page.' }, () =>
      paging.moveTo(to),
    );
  const range = `${formatCount(offset + 1)}–${formatCount(offset + shown)}`;
  return {
    label:
      [range, total !== null && `of ${formatCount(total)}`, qualifier].filter(Boolean).join(' ') +
      (total === null ? ', and more' : ''),
    actions: [
      step('First Page', 'fold-up', 0, offset > 0),
      step('Previous Page', 'chevron-left', Math.max(0, offset - size), offset > 0),
      step('Next Page', 'chevron-right', offset + size, more),
      step(lastLabel, 'fold-down', 'last', !paging.endOutOfReach && (more || lastLabel !== 'Last Page')),
    ],
    sizes: pageSizes.map((choice) =>
      page.action({ label: `${choice} a page`, checked: choice === size }, () => {
        paging.moveTo(Math.floor(offset / choice) * choice);
        return preferences.setPageSize(choice);
      }),
    ),
  };
}
