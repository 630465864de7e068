import { allows } from '../../../core/connection/access';
import type { AccessFlag } from '../../../core/connection/profile';
import type { Queue } from '../../../core/topology';
import type { Cell, ColumnOf } from '../../../core/view/cells';
import { troubleIn, type Layout, type QueueList, type Sheet } from '../../../core/view/layout';
import type { Block } from '../../../protocol/view';
import type { Snapshot } from '../../../services/reads/snapshots';
import type { Drawing } from '../page';
import type { TabOf } from '../parts';
import { queueListTable, stateColumn } from './lists';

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
  return queueListTable(page, list.title, columns, queues, { empty, title });
}

export function listTabs(page: Drawing, { lists }: Layout, { gaps }: Snapshot, queues: readonly Queue[]): TabOf[] {
  return lists.flatMap((list) => {
    const rows = queues.filter((queue) => list.holds(queue));
    const missing = gaps.filter((gap) => gap.lists.includes(list.id));
    if (list.rare && rows.length === 0 && missing.every(({ lists }) => lists.length > 1)) return [];
    const draw = async (): Promise<Block[]> => [
      ...missing.map(({ reason }): Block => ({ type: 'banner', tone: 'warning', text: reason })),
      await listTable(page, list, rows, missing.length > 0 ? 'This list is unavailable.' : list.empty),
    ];
    return { id: list.id, label: list.title, count: missing.length > 0 ? null : rows.length, draw };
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
    const rows = snapshot.queues.filter((queue) => queue.address === topic && list.holds(queue));
    if (rows.length > 0) blocks.push(await listTable(page, list, rows, list.empty, 'Subscriptions'));
  }
  return blocks;
}
