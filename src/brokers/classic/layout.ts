import type { Consumer, Queue } from '../../model/topology';
import { addressLink, column, type ColumnOf, countColumn, type Fact, yesNo } from '../../model/view/cells';
import type { List, Section } from '../../model/view/sections';
import {
  nameColumn,
  nativeColumn,
  nativeFacts,
  onTab,
  type Layout,
  type NativeField,
  type PageReads,
} from '../../model/view/layout';
import type { Sheet } from '../../model/stats';
import { addressColumn, consumerList, queueColumn } from '../../model/view/lists';
import * as shared from '../../model/view/overviews';
import type { Native } from '../native';
import { isSubscription, undispatched } from './inventoryRows';
import { firstRelease } from './versions';

const topics: List<'address'> = {
  of: 'address',
  id: 'topics',
  title: 'Topics',
  empty: 'This broker has no topics.',
  columns: [
    addressColumn('Topic'),
    countColumn('Subscriptions', 'queueCount'),
    countColumn('Enqueued', 'routedCount', 'Since the broker started'),
    column('Memory', 'size', { format: 'bytes' }),
  ],
};

const consumerColumns: ColumnOf<Consumer>[] = [
  queueColumn('On'),
  column('Client id', 'clientId', { width: 18 }),
  column('Selector', 'selector', { format: 'code', width: 16 }),
  countColumn('In flight', 'inFlight'),
  nativeColumn(['Prefetch', 'PrefetchSize', 'count']),
  countColumn('Dequeued', 'acknowledged'),
  column('Connector', 'protocol', { width: 9 }),
  column('From', ({ remoteAddress }) => remoteAddress?.replace(/^tcp:\/\//, '') ?? null, { width: 16 }),
  column('Consumer id', 'id', { format: 'code', width: 16 }),
];

async function brokerOverview(read: PageReads): Promise<Section[]> {
  const [contents, overview] = await Promise.all([read.contents(), read.overview()]);
  return shared.brokerSections(shared.summedStats(contents), overview, [
    shared.brokerFacts(contents, overview),
    shared.counterFacts(contents.queues, 'added', 'acknowledged', 'expired'),
    ...shared.factSections(overview.groups),
  ]);
}

export const layout: Layout = {
  lists: [
    {
      of: 'queue',
      id: 'queues',
      title: 'Queues',
      icon: 'inbox',
      empty: 'This broker has no queue. The first client to use a name creates one.',
      holds: (queue) => !isSubscription(queue),
      columns: [
        nameColumn('Queue'),
        countColumn('Depth', 'messageCount'),
        countColumn('In flight', 'deliveringCount'),
        countColumn('Scheduled', 'scheduledCount'),
        countColumn('Consumers', 'consumerCount'),
        nativeColumn(['Producers', 'ProducerCount', 'count']),
        countColumn('Enqueued', 'added'),
        countColumn('Dequeued', 'acknowledged'),
      ],
      extras: ['state'],
    },
    {
      of: 'queue',
      id: 'subscriptions',
      title: 'Subscriptions',
      icon: 'rss',
      empty: 'No topic has a subscription.',
      holds: isSubscription,
      byTopic: true,
      topics,
      columns: [
        nameColumn('Subscription'),
        column('Topic', ({ address }) => addressLink(address), { width: 18 }),
        nativeColumn(['Client id', 'ClientId']),
        column('Durable', ({ durable }) => yesNo(durable)),
        nativeColumn(['Connected', 'Active']),
        column('Selector', 'filter', { format: 'code', width: 16 }),
        countColumn('Depth', 'messageCount'),
        countColumn('In flight', 'deliveringCount'),
        countColumn('Dequeued', 'acknowledged'),
      ],
    },
  ],
  consumers: consumerList('Consumers', 'consumer', consumerColumns),
  addresses: shared.asTopics,
  overviews: { broker: brokerOverview, queue: shared.reportedQueue, address: shared.topicOverview },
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
  ['Page size', 'MaxPageSize', 'count', 'maxPageSize: how many waiting messages consumers are offered at a time.'],
];
const browseLimit: NativeField = [
  'Browse limit',
  'MaxBrowsePageSize',
  'count',
  `maxBrowsePageSize in its policy entry. Told from ${firstRelease('browseCap')} on.`,
];

export const sheetAttributes = ['Name', ...[...sinceStart, ...now, ...policy].map(([, key]) => key)];

function statsOf(queue: Queue): Fact[] {
  const stat = (label: string, value: number | null, tab: string) => ({ label, cell: onTab(queue, value, tab) });
  return [
    { label: 'Depth', cell: queue.messageCount },
    stat('Waiting', undispatched(queue), 'messages'),
    ...(isSubscription(queue) ? [] : [stat('Scheduled', queue.scheduledCount, 'scheduled')]),
    stat('In flight', queue.deliveringCount, 'consumers'),
    stat('Consumers', queue.consumerCount, 'consumers'),
  ];
}

export function queueSheet(queue: Queue, native: Native, hasRules: boolean): Sheet {
  const fedBy = (queue.fedBy ?? []).map((topic): Fact => ({
    label: 'Also fed by',
    cell: addressLink(topic),
    note: hasRules ? undefined : 'going by its name',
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
