import type { ConnectionProfile } from '../../model/connection/profile';
import type { Outcome } from '../../base/errors';
import { formatCount } from '../../base/text';
import type { List } from '../../model/view/sections';
import { fold, folderLook, type Foldable } from './folders';
import { noticeRow, rowUnder } from './objectRows';
import type { Row } from './row';

/** How the user has chosen to see the tree. */
export interface Arrangement {
  filter: string;
  sortBy: 'name' | 'depth';
  showInternal: boolean;
  foldNames: boolean;
  favourites: ReadonlySet<string>;
  /** Its rules say what is masked. */
  profile: ConnectionProfile;
}

/** The editor redraws every row of an open group at each refresh. The rest are a click away, in a table. */
export const mostRows = 500;

export type Heading = Pick<List<'queue'>, 'id' | 'title' | 'icon'>;

export interface Group<T> {
  list: Heading;
  items: Outcome<T[]>;
  names(item: T): (string | null)[];
  order?(items: T[]): T[];
  row(parent: Row, item: T): Row;
  expanded?: boolean;
  /** Set where dotted names may be folded into folders. */
  folds?: Foldable<T>;
}

/** Each word of the filter must be in one of the names, in any case. */
function matcher(filter: string): (names: (string | null)[]) => boolean {
  const words = filter.toLowerCase().match(/[^\s*]+/g) ?? [];
  return (names) => words.every((word) => names.some((name) => name?.toLowerCase().includes(word)));
}

export function capped<T>(parent: Row, items: T[], tab: string, row: (parent: Row, item: T) => Row): Row[] {
  const rows = items.slice(0, mostRows).map((item) => row(parent, item));
  if (items.length <= mostRows) return rows;
  const label = `${formatCount(items.length - mostRows)} more`;
  const look = { label, icon: 'ellipsis', summary: 'open the list, or filter', opens: { page: 'broker', tab } };
  return [...rows, noticeRow(parent, 'more', look)];
}

/** While a filter is on, folders are open, so that every match shows. The editor keeps that state by id. */
function foldedRows<T>(parent: Row, items: T[], group: Group<T>, expanded: boolean, above = ''): Row[] {
  const { folds, list } = group;
  if (!folds) return capped(parent, items, list.id, (under, item) => group.row(under, item));
  const level = fold(items, (item) => folds.nameOf(item), above);
  return capped(parent, level, list.id, (under, each) => {
    if ('item' in each) return group.row(under, each.item).within(above);
    const children = (row: Row) => foldedRows(row, each.members, group, expanded, each.prefix);
    const look = () => ({ ...folderLook(each, folds), prefix: above, expanded });
    return rowUnder(under, 'group', `${expanded} ${each.prefix}`, look, { children });
  });
}

export function rowOf<T>(parent: Row, group: Group<T>, { filter, foldNames }: Arrangement): Row {
  const { list, items, expanded } = group;
  const { id: tab, title: label, icon = 'blank' } = list;
  if (!items.ok) {
    const marks = [{ label: 'Could not be read', tone: 'error', icon: 'error', hint: items.error.message } as const];
    return noticeRow(parent, label, { label, icon, marks, opens: { page: 'broker', tab } });
  }
  const matches = matcher(filter);
  const shown = items.value.filter((item) => matches(group.names(item)));
  const summary = (filter ? `${formatCount(shown.length)} of ` : '') + formatCount(items.value.length);
  const children = (row: Row) =>
    shown.length > 0
      ? foldedRows(
          row,
          group.order?.(shown) ?? shown,
          foldNames ? group : { ...group, folds: undefined },
          filter !== '',
        )
      : [noticeRow(row, 'none', { label: items.value.length > 0 ? 'None matches the filter' : 'None', icon: 'blank' })];
  return rowUnder(parent, 'group', label, () => ({ label, icon, summary, expanded, context: [tab] }), { children });
}
