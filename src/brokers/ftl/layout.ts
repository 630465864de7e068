import type { Consumer, Queue } from '../../model/topology';
import { addressLink, countColumn, type Cell, type ColumnOf } from '../../model/view/cells';
import { nameColumn, nativeColumn, type Layout, type QueueList } from '../../model/view/layout';
import { consumerList, queueColumn } from '../../model/view/lists';
import { asTopics, reportedBroker, reportedQueue, topicOverview } from '../../model/view/overviews';
import { textIn } from '../native';
import type { Kind } from './durables';

/** The lists, under the labels that FTL's own status page uses. */

const column = nativeColumn<Queue>;
const subscriber = nativeColumn<Consumer>;

export function subscriberCell({ consumerCount }: Queue): Cell {
  const hint = 'The server listed none. It seems to leave the list out when nobody is connected.';
  return consumerCount ?? { value: null, hint };
}

const subscribers = countColumn('Subscribers', subscriberCell, 'Connected now');
const store: ColumnOf<Queue> = { label: 'Store', width: 12, cell: (queue) => queue.scope ?? null };

const traffic = [
  column(['Pending Msgs', 'unacked_message_count', 'count', 'Not yet acknowledged']),
  column(['Pending Size', 'unacked_message_size', 'bytes', 'Of the messages that are not yet acknowledged']),
  subscribers,
  column(['Msg/s In', 'inbound_messages_per_sec', 'rate']),
  column(['Msg/s Out', 'outbound_messages_per_sec', 'rate', 'To all subscribers together']),
  store,
];

function list(id: Kind, rest: Omit<QueueList, 'of' | 'id' | 'holds'>): QueueList {
  return { of: 'queue', id, holds: (queue) => textIn(queue.native, 'kind') === id, ...rest };
}

export const layout: Layout = {
  lists: [
    list('topics', {
      title: 'Topics',
      icon: 'mention',
      byTopic: true,
      empty: 'No durable subscribes to a topic.',
      columns: [
        { label: 'Name', width: 20, cell: (queue) => addressLink(queue.address) },
        ...traffic,
        nameColumn('Durable'),
      ],
    }),
    list('queues', {
      title: 'Queues',
      icon: 'inbox',
      empty: 'No client has created a queue.',
      columns: [nameColumn('Name'), ...traffic],
    }),
    list('maps', {
      title: 'Maps',
      icon: 'key',
      empty: 'No client has created a map.',
      columns: [
        nameColumn('Name'),
        column(['Total Keys', 'message_count', 'count']),
        column(['Total Size', 'message_size', 'bytes']),
        column(['Keys In/s', 'inbound_messages_per_sec', 'rate', 'Keys that are set']),
        column(['Keys Out/s', 'outbound_messages_per_sec', 'rate', 'Keys that are fetched']),
        store,
      ],
    }),
    list('durables', {
      title: 'Other durables',
      icon: 'inbox',
      empty: 'Every durable belongs to a destination.',
      rare: true,
      columns: [
        nameColumn('Durable'),
        column(['Total Msgs', 'message_count', 'count']),
        column(['Total Size', 'message_size', 'bytes']),
        subscribers,
        { ...column(['Durable Type', 'type']), width: 20 },
        store,
      ],
    }),
  ],
  consumers: consumerList('Subscribers', 'subscriber', [
    queueColumn('On'),
    subscriber(['Subscriber', 'sub_id', 'code']),
    subscriber(['Client id', 'client_id', 'code']),
    subscriber(['In flight', 'num_unacked', 'count']),
    subscriber(['Last acknowledged', 'last_acked', 'count']),
    subscriber(['Last dispatched', 'last_dispatched', 'count']),
    subscriber(['Last sent', 'last_send', 'count']),
  ]),
  addresses: asTopics,
  overviews: { broker: reportedBroker, queue: reportedQueue, address: topicOverview },
};
