import type { Consumer, Queue } from '../../model/topology';
import { addressLink, type Cell, type ColumnOf, type Fact, type Format, yesNo } from '../../model/view/cells';
import {
  type Layout,
  nameColumn,
  nativeColumn,
  nativeFacts,
  type NativeField,
  type Sheet,
} from '../../model/view/layout';
import type { Native } from '../native';
import { isSubscription, undispatched } from './inventoryRows';

const figure = (
  label: string,
  key: 'messageCount' | 'deliveringCount' | 'scheduledCount' | 'consumerCount' | 'added' | 'acknowledged',
): ColumnOf<Queue> => ({
  label,
  format: 'count',
  cell: (queue) => queue[key],
});

const subscriptionColumns: ColumnOf<Queue>[] = [
  nameColumn('Subscription'),
  { label: 'Topic', cell: ({ address }) => addressLink(address), width: 18 },
  nativeColumn(['Client id', 'ClientId']),
  { label: 'Durable', cell: ({ durable }) => yesNo(durable) },
  nativeColumn(['Connected', 'Active']),
  { label: 'Selector', format: 'code', cell: ({ filter }) => filter, width: 16 },
  figure('Depth', 'messageCount'),
  figure('In flight', 'deliveringCount'),
  figure('Dequeued', 'acknowledged'),
];

const consumerColumns: ColumnOf<Consumer>[] = [
  { label: 'Client id', cell: ({ clientId }) => clientId, width: 18 },
  { label: 'Selector', format: 'code', cell: ({ selector }) => selector, width: 16 },
  { label: 'In flight', format: 'count', cell: ({ inFlight }) => inFlight },
  nativeColumn(['Prefetch', 'PrefetchSize', 'count']),
  { label: 'Dequeued', format: 'count', cell: ({ acknowledged }) => acknowledged },
  { label: 'Connector', cell: ({ protocol }) => protocol, width: 9 },
  { label: 'From', cell: ({ remoteAddress }) => remoteAddress?.replace(/^tcp:\/\//, '') ?? null, width: 16 },
  { label: 'Consumer id', format: 'code', cell: ({ id }) => id, width: 16 },
];

export const layout: Layout = {
  lists: [
    {
      id: 'queues',
      title: 'Queues',
      icon: 'inbox',
      empty: 'This broker has no queue. The first client to use a name creates one.',
      holds: (queue) => !isSubscription(queue),
      showsState: true,
      columns: [
        nameColumn('Queue'),
        figure('Depth', 'messageCount'),
        figure('In flight', 'deliveringCount'),
        figure('Scheduled', 'scheduledCount'),
        figure('Consumers', 'consumerCount'),
        nativeColumn(['Producers', 'ProducerCount', 'count']),
        figure('Enqueued', 'added'),
        figure('Dequeued', 'acknowledged'),
      ],
    },
    {
      id: 'topics',
      title: 'Topics',
      icon: 'rss',
      empty: 'No topic has a subscription.',
      holds: isSubscription,
      byTopic: true,
      everyTopic: true,
      columns: subscriptionColumns,
    },
  ],
  consumers: { title: 'Consumers', noun: 'consumer', columns: consumerColumns },
};

const sinceStart: NativeField[] = [
  ['Enqueued', 'EnqueueCount', 'count'],
  ['Dequeued', 'DequeueCount', 'count', 'Also counts what was moved, deleted, purged or dead-lettered.'],
  ['Expired', 'ExpiredCount', 'count'],
  ['Forwarded to other brokers', 'ForwardCount', 'count'],
  ['Sends that had to wait', 'BlockedSends', 'count'],
];
const now: NativeField[] = [
  ['Producers', 'ProducerCount', 'count'],
  ['In the store', 'StoreMessageSize', 'bytes'],
  ['In memory', 'MemoryUsageByteCount', 'bytes'],
  ['Share of its memory limit', 'MemoryPercentUsage', 'percent'],
];
const policy: NativeField[] = [
  ['Memory limit', 'MemoryLimit', 'bytes'],
  ['Producer flow control', 'ProducerFlowControl'],
  ['Orders by priority', 'PrioritizedMessages'],
];
const browseLimit: NativeField = [
  'Browse limit',
  'MaxBrowsePageSize',
  'count',
  'maxBrowsePageSize in its policy entry. Told from 6.3 on.',
];

export const sheetAttributes = ['Name', ...[...sinceStart, ...now, ...policy].map(([, key]) => key)];

function statsOf(queue: Queue): Fact[] {
  const { name, scope } = queue;
  const stat = (label: string, value: number | null, tab?: string, format?: Format): Fact => {
    const cell: Cell = tab ? { value, link: { page: 'queue', queue: name, scope, tab } } : value;
    return { label, cell, format };
  };
  return [
    stat('Depth', queue.messageCount),
    stat('Waiting', undispatched(queue), 'messages'),
    ...(isSubscription(queue) ? [] : [stat('Scheduled', queue.scheduledCount, 'scheduled')]),
    stat('In flight', queue.deliveringCount, 'consumers'),
    stat('Consumers', queue.consumerCount, 'consumers'),
  ];
}

export function queueSheet(queue: Queue, native: Native): Sheet {
  const fedBy = (queue.fedBy ?? []).map((topic): Fact => ({
    label: 'Virtual topic',
    cell: addressLink(topic),
    note: 'going by its name',
  }));
  return {
    stats: statsOf(queue),
    groups: [
      { title: 'Since the broker started', facts: nativeFacts({ native }, sinceStart) },
      { title: 'Now', facts: nativeFacts({ native }, now) },
      { title: 'Policy', facts: [...nativeFacts({ native }, [...policy, browseLimit]), ...fedBy] },
    ],
  };
}

export function subscriptionSheet(queue: Queue): Sheet {
  const totals: NativeField[] = [
    ['Enqueued', 'EnqueueCounter', 'count'],
    ['Dispatched', 'DispatchedCounter', 'count'],
    ['Dequeued', 'DequeueCounter', 'count'],
  ];
  return {
    stats: statsOf(queue),
    groups: [
      {
        title: 'Subscription',
        facts: [
          { label: 'Topic', cell: addressLink(queue.address) },
          ...nativeFacts(queue, [
            ['Client id', 'ClientId'],
            ['Selector', 'Selector', 'code'],
            ['Connected', 'Active'],
          ]),
        ],
      },
      { title: 'Since the broker started', facts: nativeFacts(queue, totals) },
    ],
  };
}
