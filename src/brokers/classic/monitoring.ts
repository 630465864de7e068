import type { Listing, Monitoring } from '../../model/capabilities/monitoring';
import { stringLiteral } from '../../model/selector/literal';
import type { Queue } from '../../model/topology';
import { type ColumnOf, countColumn, gridOf } from '../../model/view/cells';
import type { Overview, Producer, QueueDetail, Sheet } from '../../model/stats';
import { detailOfSize, type Native, numberIn, objectSchema, textIn } from '../native';
import { provenRow, requireDestination } from './destination';
import { fullPagesOf } from './fullPage';
import { readConnections, rowsOf } from './inventory';
import { connectorOf, isOwn, isSubscription, required } from './inventoryRows';
import { layout, queueSheet, sheetAttributes, subscriptionSheet } from './layout';
import { attributesOf, isMissing, optionalAttributes, read } from './management';
import { originProperty } from './messages/selectors';
import type { ClassicNode } from './node';
import { readOverview } from './overview';
import { routingRules } from './routingRules';
import { requireConnectionsShown } from './suppressed';
import { browseCapOf } from './versions';

const connectionColumns: ColumnOf<Native>[] = [
  { label: 'Client id', cell: (row) => textIn(row, 'ClientId'), width: 28 },
  { label: 'User', hint: 'Told only with populateUserNameInMBeans', cell: (row) => textIn(row, 'UserName'), width: 10 },
  { label: 'Connector', cell: connectorOf, width: 10 },
  { label: 'From', cell: (row) => textIn(row, 'RemoteAddress'), width: 20 },
  { label: 'State', cell: stateOf, width: 8 },
  countColumn('Unsent', (row) => numberIn(row, 'DispatchQueueSize'), 'Commands that wait for the socket'),
  { label: 'Open transactions', format: 'count', cell: (row) => numberIn(row, 'ActiveTransactionCount') },
];

function stateOf(row: Native) {
  const trouble = ['Blocked', 'Slow'].find((key) => row[key] === 'Yes');
  return trouble ? { value: trouble, tone: 'warning' as const } : 'OK';
}

export class ClassicMonitoring implements Monitoring {
  readonly layout = layout;
  readonly listings: Listing[] = [
    {
      id: 'connections',
      title: 'Connections',
      empty: 'No client is connected.',
      read: async (signal) => {
        const { management } = this.node;
        const attributes = [
          'ClientId',
          'UserName',
          'RemoteAddress',
          'Blocked',
          'Slow',
          'DispatchQueueSize',
          'ActiveTransactionCount',
        ];
        const [answer] = await management.bulk([readConnections(management, attributes)], signal);
        if (isMissing(answer)) await requireConnectionsShown(this.node, signal);
        const rows = rowsOf(answer).filter((row) => !isOwn(row));
        return gridOf(connectionColumns, rows, (row) => required(row, 'objectName'));
      },
    },
  ];

  constructor(private readonly node: ClassicNode) {}

  overview(signal: AbortSignal): Promise<Overview> {
    return readOverview(this.node, signal);
  }

  failedIn(queue: string): string {
    return `${originProperty} = ${stringLiteral(`queue://${queue}`)}`;
  }

  async sheet(queue: Queue, signal: AbortSignal): Promise<Sheet> {
    if (isSubscription(queue)) return subscriptionSheet(queue);
    const { management, identity } = this.node;
    const attributes = [...sheetAttributes, ...browseCapOf(identity)];
    const { doubt } = await routingRules(this.node, signal);
    return queueSheet(queue, await requireDestination(management, 'Queue', queue.name, signal, attributes), !doubt);
  }

  /** The broker reports no age, and a browse to find one would load messages and expire some. */
  async queueDetails(queues: readonly Queue[], signal: AbortSignal): Promise<QueueDetail[]> {
    const { management } = this.node;
    const plain = queues.filter((queue) => !isSubscription(queue));
    const answers = await management.bulk(
      plain.map(({ name }) =>
        read(management.destination('Queue', name), ['Name', 'StoreMessageSize', 'MessageGroups', 'MaxPageSize']),
      ),
      signal,
    );
    const answerOf = new Map(plain.map((queue, index) => [queue, answers[index]]));
    const backlogs = plain.filter(
      (queue, at) => (queue.waitingCount ?? 0) > Number(optionalAttributes(answers[at]).MaxPageSize),
    );
    const fullPages = await fullPagesOf(this.node, backlogs, signal);
    return queues.map((queue) => {
      const answer = answerOf.get(queue);
      const groups = answer && objectSchema.safeParse(attributesOf(answer).MessageGroups).data;
      const size = answer ? numberIn(provenRow(answer, 'Queue', queue.name), 'StoreMessageSize') : null;
      const fullPage = fullPages.get(queue);
      const groupCount = groups ? Object.keys(groups).length : null;
      return { ...detailOfSize(size), groupCount, ...(fullPage && { fullPage }) };
    });
  }

  async producers(signal: AbortSignal): Promise<Producer[]> {
    const { management } = this.node;
    const attributes = ['ProducerId', 'ClientId', 'DestinationName', 'UserName', 'SentCount'];
    const [named, anonymous, connections] = await management.bulk(
      [
        read(`${management.broker},endpoint=Producer,*`, attributes),
        read(`${management.broker},endpoint=dynamicProducer,*`, attributes),
        readConnections(management, ['ClientId', 'RemoteAddress']),
      ],
      signal,
    );
    const byClient = new Map((connections?.ok ? rowsOf(connections) : []).map((row) => [row.ClientId, row]));
    return [...rowsOf(named), ...rowsOf(anonymous)]
      .filter((row) => !isOwn(row))
      .map((row) => {
        const [connection, address] = [byClient.get(row.ClientId), textIn(row, 'DestinationName')];
        return {
          id: required(row, 'ProducerId'),
          address: address === 'NOTSET' ? null : address,
          sent: numberIn(row, 'SentCount'),
          sentBytes: null,
          createdAt: null,
          clientId: textIn(row, 'ClientId'),
          user: textIn(row, 'UserName'),
          protocol: connection ? connectorOf(connection) : null,
          remoteAddress: textIn(connection, 'RemoteAddress'),
        };
      });
  }
}
