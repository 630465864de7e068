import type { Gap } from '../../../../model/capabilities/inventory';
import { allows } from '../../../../model/connection/access';
import type { AccessFlag } from '../../../../model/connection/profile';
import { unwrap } from '../../../../base/errors';
import type { Consumer, Queue } from '../../../../model/topology';
import { gridOf, queueLink, type Cell, type ColumnOf } from '../../../../model/view/cells';
import { isTopic, troubleIn, type Layout, type QueueList, type Sheet } from '../../../../model/view/layout';
import type { Block } from '../../../../model/panel/view';
import type { Snapshot } from '../../../../engine/reads/snapshots';
import { compareNames, listed } from '../../../../workbench/commands/pickers';
import type { Drawing } from '../../../../workbench/panels/page';
import type { TabOf } from '../../../../workbench/panels/parts';
import { queueListTable, stateColumn, topicTable } from './lists';

/** The parts of pages that an adapter describes in its `Layout`. */

const accessFlags: AccessFlag[] = ['browse', 'payload', 'resubmit', 'move', 'delete'];
const readFlags = accessFlags.slice(0, 2);

function accessColumn({ profile }: Drawing): ColumnOf<Queue> {
  const possible = profile.policy === 'read-only' ? readFlags : accessFlags;
  const cell = ({ name }: Queue): Cell => {
    const allowed = possible.filter((flag) => allows(profile, name, flag));
    if (allowed.length === accessFlags.length) return { value: 'all', tone: 'muted', hint: allowed.join(', ') };
    return allowed.join(', ') || 'none';
  };
  return { label: 'Access', hint: `Which of these the connection allows: ${accessFlags.join(', ')}`, width: 14, cell };
}

function listTable(page: Drawing, list: QueueList, queues: readonly Queue[], empty: string, title?: string) {
  const columns = [
    ...list.columns,
    ...(list.showsState ? [stateColumn] : []),
    ...(list.showsAccess ? [accessColumn(page)] : []),
  ];
  const ordered = queues.toSorted(
    (a, b) => (list.byTopic && compareNames(a.address ?? '', b.address ?? '')) || compareNames(a.name, b.name),
  );
  return queueListTable(page, list.title, columns, ordered, { empty, title, withTopics: list.byTopic });
}

function topicsIn({ addresses }: Snapshot) {
  return listed(unwrap(addresses).filter(isTopic));
}

/** A list that costs a request for each queue is read when it is opened, and not again until Refresh. */
export function consumersTab(
  page: Drawing,
  { consumers: { title, noun, columns } }: Layout,
  snapshot: Snapshot,
): TabOf {
  const { has, consumers } = snapshot;
  const draw = async (): Promise<Block[]> => {
    const all = has.consumerList
      ? unwrap(consumers)
      : await page.keep('consumers', null, () => page.engine.reads.stats.consumers(page.scope, undefined, page.caller));
    const on: ColumnOf<Consumer> = {
      label: 'On',
      width: 20,
      cell: ({ queue, scope }) => queueLink(queue, undefined, scope),
    };
    const rowActions = (await page.offers({ at: 'consumerRows', consumers: all })).actions;
    const empty = snapshot.gaps.length > 0 ? 'None could be listed.' : `No ${noun} is attached.`;
    return [
      ...snapshot.gaps.map(gapBanner),
      {
        type: 'table',
        id: title,
        empty,
        rowActions,
        ...gridOf([on, ...columns], all, ({ id }) => id),
      },
    ];
  };
  const isCounted = has.consumerList && consumers.ok && snapshot.gaps.length === 0;
  return { id: 'consumers', label: title, count: isCounted ? consumers.value.length : null, draw };
}

function gapBanner({ reason }: Gap): Block {
  return { type: 'banner', tone: 'warning', text: reason };
}

export function listTabs(page: Drawing, { lists }: Layout, snapshot: Snapshot, queues: readonly Queue[]): TabOf[] {
  return lists.flatMap((list): TabOf[] => {
    const rows = queues.filter((queue) => list.holds(queue));
    const missing = snapshot.gaps.filter((gap) => gap.lists.includes(list.id));
    if (list.rare && rows.length === 0 && missing.every(({ lists }) => lists.length > 1)) return [];
    const draw = async (): Promise<Block[]> => [
      ...missing.map(gapBanner),
      await listTable(page, list, rows, missing.length > 0 ? 'This list is unavailable.' : list.empty),
    ];
    const own = { id: list.id, label: list.title, count: missing.length > 0 ? null : rows.length, draw };
    if (!list.everyTopic) return [own];
    const count = snapshot.addresses.ok ? topicsIn(snapshot).length : null;
    const topics = async () => [await topicTable(page, topicsIn(snapshot))];
    return [
      { ...own, count, draw: topics },
      { ...own, id: 'subscriptions', label: 'Subscriptions' },
    ];
  });
}

export function troubleBanners({ places }: Snapshot): Block[] {
  return troubleIn(places).map(({ label, hint }) => ({ type: 'banner', tone: 'error', text: hint ?? label }));
}

export function sheetBlocks({ stats, groups }: Sheet): Block[] {
  return [
    { type: 'stats', stats },
    { type: 'columns', blocks: groups.map((group): Block => ({ type: 'facts', ...group })) },
  ];
}

/** On such a broker a topic is no more than its subscriptions. */
export async function topicBlocks(
  page: Drawing,
  { lists }: Layout,
  snapshot: Snapshot,
  topic: string,
): Promise<Block[]> {
  const blocks: Block[] = [];
  for (const list of lists) {
    const rows = snapshot.queues.filter(
      (queue) => (queue.address === topic || queue.fedBy?.includes(topic)) && list.holds(queue),
    );
    if (rows.length > 0)
      blocks.push(await listTable(page, list, rows, list.empty, list.byTopic ? 'Subscriptions' : list.title));
  }
  if (blocks.length === 0) blocks.push({ type: 'state', icon: 'rss', title: 'Nothing subscribes to this topic.' });
  return [...snapshot.gaps.map(gapBanner), ...blocks];
}
