import { unsafe, unsupported } from '../../../../base/errors';
import { formatCount, plural } from '../../../../base/text';
import type { Count } from '../../../../model/capabilities/browsing';
import type { Block } from '../../../../model/panel/view';
import { readOptions } from '../../../../model/selector/tokens';
import type { Queue } from '../../../../model/topology';
import { gridOf, type ColumnOf } from '../../../../model/view/cells';
import { gapBanners } from '../../../../model/view/overviews';
import type { MessageGrouping } from '../../../../engine/reads/messageReads';
import type { PageContext } from '../../../../workbench/panels/page';

export interface CountsState {
  selector: string;
  offset: number | 'last';
  /** Raised to read the same page again, and to drop what was typed in the selector box. */
  revision: number;
  /** What is counted above the table. While the selector is that of a group, the counts stay those that it is `within`. */
  counting?: { grouping: MessageGrouping; picked?: { selector: string; within: string } };
}

type Group = Count['groups'][number];

const mostGroups = 1000;

function narrowed(selector: string, group: string): string {
  const { start } = readOptions(selector);
  return selector ? `${selector.slice(0, start)}(${selector.slice(start)}) AND (${group})` : group;
}

const keyOf = ({ value, type }: Group) => JSON.stringify([value, type]);

/** `asRead` is the queue as the list below found it. The counts are read again whenever that has changed. */
export async function countBlocks(page: PageContext<CountsState>, asRead: Queue): Promise<Block[]> {
  const { state } = page;
  if (!state.counting) return [];
  const { grouping, picked } = state.counting;
  const selector = picked?.selector === state.selector ? picked.within : state.selector;
  const { count, groups, gaps } = await page.keep(
    'count',
    // A count by a path reads every body, so turning a page does not repeat it.
    [grouping, selector, grouping.by === 'path' ? state.revision : [asRead.added, asRead.waitingCount]],
    async () => {
      if (grouping.by === 'path' && page.cause === 'poll')
        throw unsafe('This count reads every body.', 'Refresh to run it.');
      return page.engine.reads.messages.count(page.scope, asRead.name, { selector, grouping }, page.caller);
    },
  );
  const by = grouping.by === 'origin' ? 'original address' : grouping.name;
  const isListed = (group: Group) => group.selector !== null && narrowed(selector, group.selector) === state.selector;
  const columns: ColumnOf<Group>[] = [
    {
      label: grouping.by === 'origin' ? 'Original address' : by,
      width: 30,
      cell: (group) => ({
        value: group.value ?? '(none)',
        tone: group.value === null ? 'muted' : undefined,
        detail: group.type,
        badges: isListed(group) ? [{ label: 'Listed below', tone: 'info', icon: 'filter' }] : [],
      }),
    },
    { label: 'Messages', format: 'count', cell: (group) => group.count },
    { label: 'Share', format: 'percent', cell: (group) => (group.count / count) * 100 },
  ];
  const filterTo = page.action({ label: 'Show These Messages' }, ({ rows: [key] }) => {
    const group = groups.find((each) => keyOf(each) === key);
    if (!group?.selector) throw unsupported('No selector can name this value, so its messages cannot be listed alone.');
    state.selector = isListed(group) ? selector : narrowed(selector, group.selector);
    Object.assign(state, { offset: 0, counting: { grouping, picked: { selector: state.selector, within: selector } } });
  });
  const search = page.command({ label: 'Find These Messages' }, 'search', ({ rows: [key] }) => {
    const value = groups.find((each) => keyOf(each) === key)?.value ?? null;
    if (value === null) throw unsupported('A search cannot ask for the messages that lack a field.');
    return { queues: [asRead.name], mode: 'jsonPath', term: `${by} = ${JSON.stringify(value)}`, selector };
  });
  const largest = `, the largest ${formatCount(mostGroups)} of ${formatCount(groups.length)} groups`;
  const close = page.action({ label: 'Close Counts', icon: 'close', look: 'icon' }, () => (state.counting = undefined));
  return [
    ...gapBanners(gaps),
    {
      type: 'table',
      id: 'Counts',
      title: `${plural(count, selector ? 'matching message' : 'message')} by ${by}${groups.length > mostGroups ? largest : ''}`,
      empty: 'There is nothing to count.',
      open: grouping.by === 'path' ? search : filterTo,
      actions: [close],
      ...gridOf(columns, groups.slice(0, mostGroups), keyOf),
    },
  ];
}
