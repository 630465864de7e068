import { formatCount } from '../../base/text';
import type { Address, Consumer, Divert } from '../../model/topology';
import { addressLink, column, countColumn, type Cell } from '../../model/view/cells';
import { cellText } from '../../model/view/cellText';
import { nameColumn, type Layout, type QueueList } from '../../model/view/layout';
import type { List } from '../../model/view/sections';
import {
  addressColumn,
  clientColumns,
  consumerList,
  queueColumn,
  sinceStart,
  stateColumn,
} from '../../model/view/lists';

export const unroutedHint = 'Accepted and put in no queue, since the broker started';

export function unroutedCell({ unroutedCount }: Address): Cell {
  return unroutedCount ? { value: unroutedCount, tone: 'warning' } : unroutedCount;
}

export const addressList: List<'address'> = {
  of: 'address',
  id: 'addresses',
  title: 'Addresses',
  icon: 'mention',
  empty: 'This broker has no addresses.',
  keepsOrder: true,
  columns: [
    addressColumn('Address'),
    column('Routing type', ({ routingTypes }) => routingTypes.join(', ') || null),
    countColumn('Queues', 'queueCount'),
    countColumn('Routed', 'routedCount', sinceStart),
    countColumn('Unrouted', unroutedCell, unroutedHint),
    column('Memory', 'size', { format: 'bytes' }),
  ],
};

export const queueList: QueueList = {
  of: 'queue',
  id: 'queues',
  title: 'Queues',
  icon: 'inbox',
  empty: 'This broker has no queues.',
  holds: () => true,
  keepsOrder: true,
  columns: [
    nameColumn('Queue'),
    column('Address', ({ address }) => addressLink(address), { width: 12, owner: true }),
    countColumn('Depth', 'messageCount', 'Waiting, scheduled and in flight'),
    countColumn('In flight', 'deliveringCount', 'With a consumer, not yet acknowledged: the broker’s delivering count'),
    countColumn('Scheduled', 'scheduledCount', 'Held until a delivery time'),
    countColumn('Consumers', 'consumerCount'),
    stateColumn,
    column('Filter', 'filter', { format: 'code', hint: 'The queue takes only what matches', width: 14 }),
  ],
  extras: ['rates'],
  tooltip: ({ waitingCount, scheduledCount, deliveringCount, consumerCount, address, routingType, filter }, rates) =>
    [
      `${formatCount(waitingCount)} waiting, ${formatCount(scheduledCount)} scheduled, ${formatCount(deliveringCount)} in flight`,
      `Consumers: ${formatCount(consumerCount)}`,
      rates && `In ${cellText(rates.in, 'rate', 'utc')}, out ${cellText(rates.out, 'rate', 'utc')}`,
      address !== null && `Address: ${address}${routingType ? ` (${routingType})` : ''}`,
      filter !== null && `Filter: ${filter}`,
    ].filter((line) => typeof line === 'string'),
};

export const subscriptionList: QueueList = {
  ...queueList,
  id: 'subscriptions',
  title: 'Subscriptions',
  icon: undefined,
  empty: 'Nothing subscribes to a topic. A subscription is a multicast queue.',
  holds: ({ routingType }) => routingType === 'multicast',
};

const effects: Record<Divert['effect'], Cell> = {
  moves: { value: 'moves', tone: 'warning', hint: 'The queues of its address never see what it matches.' },
  copies: { value: 'copies', hint: 'Both addresses get what it matches.' },
};

export const divertList: List<'divert'> = {
  of: 'divert',
  id: 'diverts',
  title: 'Diverts',
  icon: 'git-branch',
  empty: 'This broker has no diverts.',
  columns: [
    column('Divert', 'name', { width: 20 }),
    column('From', ({ address }) => addressLink(address), { owner: true }),
    column('To', ({ forwardingAddress: to }) => (to.includes(',') ? to : addressLink(to))),
    column('Effect', ({ effect }) => effects[effect]),
    column('Filter', 'filter', { format: 'code', width: 20 }),
    column('Transformer', 'transformer', { format: 'code' }),
  ],
};

function statusCell({ status, browser }: Consumer): Cell {
  if (status !== 'Orphaned') return browser ? { value: 'Browsing', hint: 'It looks, and takes nothing.' } : status;
  const hint = 'Its connection is gone. It takes no more messages, yet keeps its place on the queue.';
  return { value: null, badges: [{ label: status, tone: 'error', icon: 'warning', hint }] };
}

export const consumers: Layout['consumers'] = {
  ...consumerList('Consumers', 'consumer', [
    column('Consumer', 'id', { format: 'code' }),
    queueColumn('Queue'),
    column('Status', statusCell),
    column('Selector', 'selector', { format: 'code', hint: 'It takes only what matches', width: 22 }),
    countColumn('In flight', 'inFlight', 'Delivered to it, not yet acknowledged'),
    countColumn('Delivered', 'delivered'),
    countColumn('Acknowledged', 'acknowledged'),
    ...clientColumns,
  ]),
  link: ({ queue }) => ({ page: 'queue', queue, tab: 'in-flight' }),
};
