import type { Producer } from '../../../../model/capabilities/monitoring';
import { queueId } from '../../../../model/queueScope';
import type { Rates } from '../../../../model/rates';
import type { Address, Consumer, Divert, Queue } from '../../../../model/topology';
import { addressLink, gridOf, queueLink, type Cell, type ColumnOf, type Route } from '../../../../model/view/cells';
import { addressMarks, queueMarks } from '../../../../model/view/marks';
import type { TableBlock } from '../../../../model/panel/view';
import type { Drawing } from '../../../../workbench/panels/page';
import type { Slot } from '../../../../workbench/panels/slots';

/** The lists of a broker's objects. Each is its columns, and where a row leads. */

export interface ListOptions {
  empty: string;
  title?: string;
  /** The labels of columns that would only repeat what the page is about. */
  omit?: string[];
  /** Each row's menu also acts on the topic that it subscribes to. */
  withTopics?: boolean;
}

interface List<T> {
  id: string;
  columns: ColumnOf<T>[];
  key(item: T): string;
  link(item: T): Route | undefined;
  slot?: Slot;
}

async function table<T>(page: Drawing, list: List<T>, items: readonly T[], options: ListOptions): Promise<TableBlock> {
  const columns = list.columns.filter(({ label }) => !options.omit?.includes(label));
  const grid = gridOf(columns, items, (item) => list.key(item));
  const links = items.map((item) => list.link(item));
  return {
    type: 'table',
    id: options.title ?? list.id,
    title: options.title,
    empty: options.empty,
    columns: grid.columns,
    rows: grid.rows.map((row, index) => ({ ...row, link: links[index] })),
    rowActions: list.slot && (await page.offers(list.slot)).actions,
  };
}

const sinceStart = 'Since the broker started';

export const stateColumn: ColumnOf<Queue> = {
  label: 'State',
  width: 32,
  cell: (queue) => {
    const badges = queueMarks(queue);
    return badges.length > 0 ? { value: null, badges } : { value: 'Running', tone: 'muted' };
  },
};

export function queueListTable(
  page: Drawing,
  id: string,
  columns: ColumnOf<Queue>[],
  queues: readonly Queue[],
  options: ListOptions,
) {
  const link = ({ name, scope }: Queue) => ({ page: 'queue', queue: name, scope });
  return table(
    page,
    { id, columns, key: queueId, link, slot: { at: 'queueRows', queues, withTopics: options.withTopics } },
    queues,
    options,
  );
}

export function queueTable(page: Drawing, queues: readonly Queue[], rates: Map<string, Rates>, options: ListOptions) {
  const columns: ColumnOf<Queue>[] = [
    { label: 'Queue', cell: (queue) => queueLink(queue.name, undefined, queue.scope), width: 22 },
    { label: 'Address', cell: (queue) => addressLink(queue.address), width: 12 },
    { label: 'Depth', format: 'count', hint: 'Waiting, scheduled and in flight', cell: (queue) => queue.messageCount },
    {
      label: 'Delivering',
      format: 'count',
      hint: 'With a consumer, not yet acknowledged',
      cell: (queue) => queue.deliveringCount,
    },
    { label: 'Scheduled', format: 'count', hint: 'Held until a delivery time', cell: (queue) => queue.scheduledCount },
    { label: 'Consumers', format: 'count', cell: (queue) => queue.consumerCount },
    stateColumn,
    {
      label: 'Filter',
      format: 'code',
      hint: 'The queue takes only what matches',
      cell: (queue) => queue.filter,
      width: 14,
    },
    {
      label: 'In',
      format: 'rate',
      hint: 'Added, between the last two readings',
      cell: (queue) => rates.get(queueId(queue))?.in ?? null,
    },
    {
      label: 'Out',
      format: 'rate',
      hint: 'Acknowledged, between the last two readings',
      cell: (queue) => rates.get(queueId(queue))?.out ?? null,
    },
  ];
  return queueListTable(page, 'Queues', columns, queues, options);
}

export function unroutedCell({ unroutedCount }: Address): Cell {
  return unroutedCount ? { value: unroutedCount, tone: 'warning' } : unroutedCount;
}

export function addressTable(page: Drawing, addresses: readonly Address[], options: ListOptions) {
  const columns: ColumnOf<Address>[] = [
    {
      label: 'Address',
      cell: (address) => ({ value: address.name, link: link(address), badges: addressMarks(address) }),
      width: 26,
    },
    { label: 'Routing type', cell: (address) => address.routingTypes.join(', ') || null },
    { label: 'Queues', format: 'count', cell: (address) => address.queueCount },
    { label: 'Routed', format: 'count', hint: sinceStart, cell: (address) => address.routedCount },
    {
      label: 'Unrouted',
      format: 'count',
      hint: 'Accepted and put in no queue, since the broker started',
      cell: unroutedCell,
    },
    { label: 'Memory', format: 'bytes', cell: (address) => address.size },
  ];
  const link = ({ name }: Address) => ({ page: 'address', address: name });
  return table(
    page,
    { id: 'Addresses', columns, key: ({ name }) => name, link, slot: { at: 'addressRows' } },
    addresses,
    options,
  );
}

export function topicTable(page: Drawing, topics: readonly Address[]) {
  const link = ({ name }: Address) => ({ page: 'address', address: name });
  const columns: ColumnOf<Address>[] = [
    {
      label: 'Topic',
      cell: (topic) => ({ value: topic.name, link: link(topic), badges: addressMarks(topic) }),
      width: 26,
    },
    { label: 'Subscriptions', format: 'count', cell: (topic) => topic.queueCount },
    { label: 'Enqueued', format: 'count', hint: sinceStart, cell: (topic) => topic.routedCount },
    { label: 'Memory', format: 'bytes', cell: (topic) => topic.size },
  ];
  const list: List<Address> = { id: 'Topics', columns, key: ({ name }) => name, link, slot: { at: 'addressRows' } };
  return table(page, list, topics, { empty: 'This broker has no topics.' });
}

export function divertTable(page: Drawing, diverts: readonly Divert[], options: ListOptions) {
  const effect = ({ effect }: Divert): Cell =>
    effect === 'moves'
      ? { value: effect, tone: 'warning', hint: 'The queues of its address never see what it matches.' }
      : { value: effect, hint: 'Both addresses get what it matches.' };
  const target = ({ forwardingAddress: to }: Divert) => (to.includes(',') ? to : addressLink(to));
  const columns: ColumnOf<Divert>[] = [
    { label: 'Divert', cell: (divert) => divert.name, width: 20 },
    { label: 'From', cell: (divert) => addressLink(divert.address) },
    { label: 'To', cell: target },
    { label: 'Effect', cell: effect },
    { label: 'Filter', format: 'code', cell: (divert) => divert.filter, width: 20 },
    { label: 'Transformer', format: 'code', cell: (divert) => divert.transformer },
  ];
  const link = ({ address }: Divert) => ({ page: 'address', address, tab: 'route' });
  return table(
    page,
    { id: 'Diverts', columns, key: ({ name }) => name, link, slot: { at: 'divertRows' } },
    diverts,
    options,
  );
}

const clientColumns: ColumnOf<Consumer | Producer>[] = [
  { label: 'Client id', cell: (client) => client.clientId, width: 14 },
  { label: 'User', cell: (client) => client.user, width: 8 },
  { label: 'Protocol', cell: (client) => client.protocol },
  { label: 'From', cell: (client) => client.remoteAddress, width: 18 },
  { label: 'Since', format: 'time', cell: (client) => client.createdAt },
];

export function consumerTable(page: Drawing, consumers: Consumer[], options: ListOptions) {
  const status = ({ status, browser }: Consumer): Cell => {
    if (status !== 'Orphaned') return browser ? { value: 'Browsing', hint: 'It looks, and takes nothing.' } : status;
    const hint = 'Its connection is gone. It takes no more messages, yet keeps its place on the queue.';
    return { value: null, badges: [{ label: status, tone: 'error', icon: 'warning', hint }] };
  };
  const columns: ColumnOf<Consumer>[] = [
    { label: 'Consumer', format: 'code', cell: (consumer) => consumer.id },
    { label: 'Queue', cell: (consumer) => queueLink(consumer.queue, undefined, consumer.scope), width: 20 },
    { label: 'Status', cell: status },
    {
      label: 'Selector',
      format: 'code',
      hint: 'It takes only what matches',
      cell: (consumer) => consumer.selector,
      width: 22,
    },
    {
      label: 'Holding',
      format: 'count',
      hint: 'Delivered to it, not yet acknowledged',
      cell: (consumer) => consumer.inFlight,
    },
    { label: 'Delivered', format: 'count', cell: (consumer) => consumer.delivered },
    { label: 'Acknowledged', format: 'count', cell: (consumer) => consumer.acknowledged },
    ...clientColumns,
  ];
  const link = ({ queue, scope }: Consumer) => ({ page: 'queue', queue, scope, tab: 'in-flight' });
  const slot: Slot = { at: 'consumerRows', consumers };
  return table(page, { id: 'Consumers', columns, key: ({ id }) => id, link, slot }, consumers, options);
}

export function producerTable(page: Drawing, producers: readonly Producer[], options: ListOptions) {
  const anywhere = { value: null, hint: 'It names an address in each message.' };
  const columns: ColumnOf<Producer>[] = [
    { label: 'Producer', format: 'code', cell: (producer) => producer.id },
    { label: 'Address', cell: (producer) => addressLink(producer.address) ?? anywhere, width: 20 },
    { label: 'Sent', format: 'count', cell: (producer) => producer.sent },
    { label: 'Size sent', format: 'bytes', cell: (producer) => producer.sentBytes },
    ...clientColumns,
  ];
  const link = ({ address }: Producer) => (address === null ? undefined : { page: 'address', address });
  return table(page, { id: 'Producers', columns, key: ({ id }) => id, link }, producers, options);
}
