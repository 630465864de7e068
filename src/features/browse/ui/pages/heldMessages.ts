import type { MessageGroup } from '../../../../model/capabilities/browsing';
import { settle } from '../../../../base/errors';
import { clip, formatCount } from '../../../../base/text';
import type { Queue } from '../../../../model/topology';
import { gridOf, type Cell, type ColumnOf } from '../../../../model/view/cells';
import type { Block, TableBlock } from '../../../../model/panel/view';
import type { MessagePlace } from '../../../../engine/reads/refs';
import { visibilityOf, type ShownRow } from '../../../../engine/reads/shown';
import { known } from '../../../../engine/reads/snapshots';
import type { PageContext } from '../../../../workbench/panels/page';
import { note, refusalNote } from '../../../../workbench/panels/parts';
import { columnOn, factColumns, leadColumn, messageColumns } from './messageColumns';
import { lastOffset, pagerOf } from '../../../../workbench/panels/pager';

/** The tabs for what a browse never lists. */

export interface HeldState {
  /** The lists that the user has agreed to fetch whatever their length. */
  fetchAnyway: Set<string>;
  offsets?: Partial<Record<MessagePlace, number>>;
}

type Context = PageContext<HeldState>;

/** The broker builds each of these lists in its heap and sends it whole. */
const hugeList = 5000;

function warnIfHuge(page: Context, what: string, count: number | null): Block[] | undefined {
  if ((count ?? 0) <= hugeList || page.state.fetchAnyway.has(what)) return undefined;
  const fetch = page.action({ label: 'Fetch Them All', look: 'primary' }, () => page.state.fetchAnyway.add(what));
  const text =
    'The broker can only send this list whole. That takes its memory, and may hold up other operators until it is done.';
  const title = `There are ${formatCount(count)} ${what}.`;
  return [{ type: 'state', icon: 'warning', tone: 'warning', title, text, actions: [fetch] }];
}

const hasBodies = (items: readonly { row: ShownRow }[]) => items.some(({ row }) => row.preview !== null);

/** One page of a list that came whole, in the broker's order. */
function heldTable<T extends { row: ShownRow }>(
  page: Context,
  queue: Queue,
  place: MessagePlace,
  all: readonly T[],
  state: ColumnOf<T>,
): Pick<TableBlock, 'type' | 'fixed' | 'columns' | 'rows' | 'pager'> {
  const size = page.engine.preferences.pageSize;
  const last = lastOffset(all.length, size);
  const offset = Math.min(page.state.offsets?.[place] ?? 0, last);
  const items = all.slice(offset, offset + size);
  const { id, priority, time, properties } = messageColumns;
  const rows = items.map(({ row }) => row);
  const on = (column: ColumnOf<ShownRow>) => columnOn(column, ({ row }: T) => row);
  const lead = visibilityOf(page.profile, queue.name) === 'ids' ? [] : [on(leadColumn(rows))];
  // The lead already gives the start of the producer's properties.
  const inFull = lead.length > 0 ? [on({ ...properties, minor: true, hidden: true })] : [];
  // Where only the jobs of a scheduler are listed, they tell nothing of their messages.
  const areJobs = rows.every((row) => row.facts && row.bodyKind === null && row.timestamp === null);
  const columns =
    areJobs && rows[0]
      ? [state, ...factColumns(rows[0]).map(on)]
      : [...lead, state, ...[time, priority].map(on), ...inFull, on(id)];
  const linkOf = ({ row }: T) => ({ page: 'message', queue: queue.name, ref: row.ref });
  return {
    type: 'table',
    fixed: true,
    ...gridOf(columns, items, ({ row }) => row.ref, linkOf),
    pager: pagerOf(page, {
      offset,
      shown: items.length,
      total: all.length,
      more: offset < last,
      moveTo: (to) => (page.state.offsets = { ...page.state.offsets, [place]: to === 'last' ? last : to }),
    }),
  };
}

/** The consumers that are attached now. A link names one by its client too, where the broker tells that. */
async function consumersOf(page: Context, queue: Queue) {
  const consumers = known(await settle(page.engine.reads.stats.consumers(page.scope, queue.name, page.caller)));
  const clients = new Map(consumers.map(({ id, clientId, remoteAddress }) => [id, clientId ?? remoteAddress]));
  const consumerLink = (id: string | null): Cell => {
    if (id === null) return null;
    const client = clients.get(id);
    return { value: client ? `${id} (${client})` : id, link: { page: 'queue', queue: queue.name, tab: 'consumers' } };
  };
  return { attached: [...clients.keys()].sort(), consumerLink };
}

/** A count stays the same when one comes as another goes, which `more` shows. An empty list is the same whatever passes. */
const signsOf = (count: number | null, ...more: unknown[]) => (count === 0 ? [] : [count, ...more]);

export async function scheduledTab(page: Context, queue: Queue): Promise<Block[]> {
  const warning = warnIfHuge(page, 'scheduled messages', queue.scheduledCount);
  if (warning) return warning;
  const signs = signsOf(queue.scheduledCount, queue.added);
  const { value: all, reread } = await page.track('scheduled', { signs }, () =>
    page.engine.reads.messages.scheduled(page.scope, queue.name, page.caller),
  );
  const rows = all.slice(0, 100).map(({ row }) => row);
  const [matching, picked] = await Promise.all([
    page.offers({ at: 'matching', queue, place: 'scheduled', selector: undefined, rows }),
    page.offers({ at: 'messageRows', queue: queue.name, place: 'scheduled', rows }),
  ]);
  const dueCell = ({ due }: (typeof all)[number]) =>
    due ?? { value: null, hint: 'It was given a delay, and the broker does not list when that ends.' };
  const bodies = all.length === 0 || hasBodies(all) ? '' : ', and this list has no bodies';
  return [
    note(`Each is held until its time. A browse never lists them${bodies}.`),
    ...refusalNote(matching),
    {
      ...heldTable(page, queue, 'scheduled', all, { label: 'Scheduled for', format: 'instant', cell: dueCell }),
      id: 'Scheduled messages',
      empty: 'Nothing is scheduled.',
      actions: [...reread, ...(all.length > 0 ? matching.actions : [])],
      rowActions: picked.actions.map((action) => ({ ...action, look: action.destructive ? 'menu' : 'icon' })),
      selectionActions: picked.actions,
    },
  ];
}

const mostCloseButtons = 3;

/** A button for each of the consumers that hold most. */
function closeOffers(page: Context, queue: Queue, held: readonly { consumer: string | null }[]) {
  const counts = new Map<string, number>();
  for (const { consumer } of held) if (consumer !== null) counts.set(consumer, (counts.get(consumer) ?? 0) + 1);
  const holders = [...counts].sort(([, a], [, b]) => b - a).slice(0, mostCloseButtons);
  const offers = holders.map(([consumer]) => {
    const label = `Close Consumer ${clip(consumer, 30)}`;
    const remedy = { label, command: 'closeConsumer' as const, arguments: { queue: queue.name, consumer } };
    return page.offers({ at: 'remedy', node: null, remedy });
  });
  return Promise.all(offers);
}

export async function inFlightTab(page: Context, queue: Queue): Promise<Block[]> {
  const warning = warnIfHuge(page, 'messages in flight', queue.deliveringCount);
  if (warning) return warning;
  const { attached, consumerLink } = await consumersOf(page, queue);
  const signs = signsOf(queue.deliveringCount, queue.acknowledged, queue.killed, attached);
  const { value: all, reread } = await page.track('in-flight', { signs }, () =>
    page.engine.reads.messages.inFlight(page.scope, queue.name, page.caller),
  );
  const holder = ({ consumer, session }: (typeof all)[number]): Cell =>
    consumerLink(consumer) ??
    (session === null ? null : { value: `Session ${session}`, hint: 'It is in a transaction that has not ended.' });
  const stillHeld = reread.length === 0 ? all : all.filter(({ consumer }) => attached.includes(consumer ?? ''));
  const closing = await closeOffers(page, queue, stillHeld);
  return [
    note(
      'Each stays with its consumer until that acknowledges it or leaves. Closing the consumer returns them to the queue.',
    ),
    ...closing.slice(0, 1).flatMap(refusalNote),
    {
      ...heldTable(page, queue, 'in-flight', all, { label: 'Consumer', width: 24, cell: holder }),
      id: 'Messages in flight',
      actions: [...reread, ...closing.flatMap(({ actions }) => actions)],
      empty: 'No consumer owes this queue an acknowledgement.',
    },
  ];
}

export async function groupsTab(page: Context, queue: Queue): Promise<Block[]> {
  const { stats, messages } = page.engine.reads;
  const [detail] = await stats.queueDetails(page.scope, [queue], page.caller);
  const warning = warnIfHuge(page, 'message groups', detail?.groupCount ?? null);
  if (warning) return warning;
  const { attached, consumerLink } = await consumersOf(page, queue);
  const signs = signsOf(detail?.groupCount ?? null, attached);
  const { value: groups, reread } = await page.track('groups', { signs }, () =>
    messages.groups(page.scope, queue.name, page.caller),
  );
  const columns: ColumnOf<MessageGroup>[] = [
    { label: 'Group', cell: ({ group }) => group, width: 20 },
    { label: 'Consumer', width: 24, cell: ({ consumer }) => consumerLink(consumer) },
    { label: 'Connection', format: 'code', cell: ({ connection }) => connection },
    { label: 'Session', format: 'code', cell: ({ session }) => session },
    { label: 'Consumer since', format: 'time', cell: ({ consumerSince }) => consumerSince },
  ];
  const [every, one] = await Promise.all([
    page.offers({ at: 'groups', queue, count: groups.length }),
    page.offers({ at: 'groupRows', queue }),
  ]);
  const sorted = [...groups].sort((a, b) => a.group.localeCompare(b.group));
  return [
    note('All the messages of a group go to one consumer, until it leaves or the group is unpinned.'),
    ...refusalNote(every),
    {
      type: 'table',
      id: 'Message groups',
      empty: 'No group is pinned to a consumer.',
      actions: [...reread, ...every.actions],
      rowActions: one.actions,
      ...gridOf(columns, sorted, ({ group }) => group),
    },
  ];
}
