import type { Consumer, Queue } from '../../model/topology';
import { countColumn, type Cell, type ColumnOf } from '../../model/view/cells';
import { nameColumn, nativeColumn, type Layout } from '../../model/view/layout';
import { consumerList, lateCountCell, queueColumn } from '../../model/view/lists';
import { asTopics, reportedBroker, reportedQueue, topicOverview } from '../../model/view/overviews';
import { numberIn } from '../native';
import { endpointKinds, kindOf } from './endpoints';
import { selectable } from './selecting';

/** The broker gives usage in bytes, and quotas in these. */
export const megabyte = 1024 ** 2;

export function quotaOf(queue: Queue): number | null {
  return numberIn(queue.native, kindOf(queue).quotaKey);
}

export function spoolCell(queue: Queue): Cell {
  const [bytes, quota] = [numberIn(queue.native, 'msgSpoolUsage'), quotaOf(queue)];
  if (bytes === null) return null;
  const value = bytes / megabyte;
  const tone = quota && value >= quota * 0.85 ? 'warning' : undefined;
  const share = quota ? `, ${Math.floor((value / quota) * 100)}% of its quota of ${quota} MB` : '';
  return { value, tone, hint: `${bytes.toLocaleString('en-US')} bytes${share}` };
}

/** What becomes of a message that is published while ingress is off. */
export function fateWhileShut({ native }: Queue): string {
  const told = native?.rejectMsgToSenderOnDiscardBehavior;
  if (told === 'always')
    return 'New messages are refused, and then reach no other queue either. Their publishers are told.';
  const silence = told === undefined ? 'may not be told' : 'are not told';
  return `New messages for it are discarded, and their publishers ${silence}.`;
}

function countCell(queue: Queue, key: 'messageCount' | 'consumerCount', collection: string): Cell {
  return queue.native?.[`${collection}.count`] === undefined ? lateCountCell(queue, queue[key]) : queue[key];
}

const column = nativeColumn<Queue>;

function columns(label: string, ...own: ColumnOf<Queue>[]): ColumnOf<Queue>[] {
  return [
    nameColumn(label),
    ...own,
    countColumn('Messages', (queue) => countCell(queue, 'messageCount', 'msgs')),
    { label: 'Spool (MB)', format: 'decimal', cell: spoolCell },
    countColumn('Consumers', (queue) => countCell(queue, 'consumerCount', 'txFlows'), 'Bound flows, browsers included'),
    column(['In', 'rxMsgRate', 'rate']),
    column(['Out', 'txMsgRate', 'rate']),
  ];
}

const flow = nativeColumn<Consumer>;

export const layout: Layout = {
  lists: [
    {
      of: 'queue',
      id: 'queues',
      title: 'Queues',
      icon: 'inbox',
      empty: 'This message VPN has no queues.',
      holds: (queue) => kindOf(queue) === endpointKinds.queue,
      columns: columns('Queue'),
      extras: ['state', 'access'],
    },
    {
      of: 'queue',
      id: 'topic-endpoints',
      title: 'Topic endpoints',
      icon: 'rss',
      empty: 'This message VPN has no topic endpoints.',
      holds: (queue) => kindOf(queue) === endpointKinds.topicEndpoint,
      columns: columns('Topic endpoint', { label: 'Topic', format: 'code', width: 16, cell: (queue) => queue.address }),
      extras: ['state', 'access'],
    },
  ],
  consumers: consumerList('Consumers', 'consumer', [
    queueColumn('On'),
    flow(['Flow', 'flowId', 'code']),
    { ...flow(['Client', 'clientName']), width: 22 },
    { ...flow(['State', 'activityState']), width: 16 },
    { label: 'Selector', format: 'code', width: 16, cell: (consumer) => consumer.selector },
    flow(['In flight', 'unackedMsgCount', 'count', 'Delivered to it, not yet acknowledged']),
    flow(['Acknowledged', 'ackedMsgCount', 'count']),
    flow(['Redelivered', 'redeliveredMsgCount', 'count']),
    flow(['Window', 'windowSize', 'count', 'How many messages may be on their way to it']),
    { label: 'Since', format: 'time', cell: (consumer) => consumer.createdAt },
  ]),
  addresses: asTopics,
  overviews: { broker: reportedBroker, queue: reportedQueue, address: topicOverview },
  selectable,
  explain: (state, queue) =>
    state === 'paused'
      ? 'Egress is off. Messages still arrive, and none is handed to a consumer.'
      : `Ingress is off. ${fateWhileShut(queue)}`,
};
