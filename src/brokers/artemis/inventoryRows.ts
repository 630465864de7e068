import type { Address, Consumer, Divert, Queue, RoutingType } from '../../model/topology';
import { Fields } from './fields';
import type { Attributes, Resource } from './management';

const internalName =
  /^(activemq\.(notifications|management)|\$\.artemis\.internal\.|\$sys\.|ActiveMQ\.Advisory\.|notif\.[0-9a-f-]{36})/;

/** What keeps a retroactive address's messages. It starts with `internal-naming-prefix`, which management does not show. */
const retroactiveName = /(\W)(address|queue\1(anycast|multicast))\1retro$/;

const isInternal = (name: string) => internalName.test(name) || (name.endsWith('retro') && retroactiveName.test(name));

const configurationKeys = [
  'durable',
  'temporary',
  'autoCreated',
  'autoDelete',
  'user',
  'maxConsumers',
  'exclusive',
  'purgeOnNoConsumers',
  'lastValue',
  'lastValueKey',
  'ringSize',
  'persistedPause',
  'groupRebalance',
  'groupRebalancePauseDispatch',
  'groupBuckets',
  'groupFirstKey',
  'consumersBeforeDispatch',
  'delayBeforeDispatch',
];

/** None of these takes the management lock. */
export const addressAttributes = [
  'RoutingTypes',
  'RoutedMessageCount',
  'UnRoutedMessageCount',
  'AddressSize',
  'AddressLimitPercent',
  'Paging',
  'Paused',
  'BlockedViaManagement',
];

/** An address's attributes, as the broker's list of addresses would give them. */
export function addressRow(resource: Resource, attributes: Attributes): Fields {
  const { RoutingTypes: types, QueueNames: queues } = attributes;
  return new Fields({
    ...resource,
    routingTypes: Array.isArray(types) ? types.join() : null,
    queueCount: Array.isArray(queues) ? queues.length : attributes.QueueCount,
    routedMessageCount: attributes.RoutedMessageCount,
    unroutedMessageCount: attributes.UnRoutedMessageCount,
    addressSize: attributes.AddressSize,
    addressLimitPercent: attributes.AddressLimitPercent,
    paging: attributes.Paging,
    paused: attributes.Paused,
    blockedViaManagement: attributes.BlockedViaManagement,
  });
}

export const divertAttributes = [
  'UniqueName',
  'RoutingName',
  'Address',
  'ForwardingAddress',
  'Filter',
  'Exclusive',
  'RoutingType',
  'TransformerClassName',
];

function routingTypesIn(text: string | null): RoutingType[] {
  return (['anycast', 'multicast'] as const).filter((type) => text?.toLowerCase().includes(type));
}

export function toQueue(row: Fields): Queue {
  const name = row.required('name');
  const lastValueKey = row.text('lastValueKey') ?? (row.flag('lastValue') ? '_AMQ_LVQ_NAME' : null);
  const messageCount = row.number('messageCount');
  const deliveringCount = row.number('deliveringCount');
  const scheduledCount = row.number('scheduledCount');
  // A last-value queue leaves what is in flight out of its message count.
  const counted = lastValueKey === null ? deliveringCount : 0;
  const maxConsumers = row.number('maxConsumers');
  const configuration: Record<string, string> = {};
  for (const key of configurationKeys) {
    const value = row.text(key);
    if (value !== null) configuration[key] = value;
  }
  return {
    name,
    address: row.text('address'),
    routingType: routingTypesIn(row.text('routingType'))[0] ?? null,
    messageCount,
    waitingCount:
      messageCount === null || counted === null || scheduledCount === null
        ? null
        : Math.max(0, messageCount - counted - scheduledCount),
    deliveringCount,
    scheduledCount,
    consumerCount: row.number('consumerCount'),
    added: row.number('messagesAdded'),
    acknowledged: row.number('messagesAcked'),
    expired: row.number('messagesExpired'),
    killed: row.number('messagesKilled'),
    filter: row.text('filter'),
    paused: row.flag('paused'),
    enabled: row.flag('enabled'),
    durable: row.flag('durable'),
    temporary: row.flag('temporary') === true,
    internal: row.flag('internalQueue') === true || isInternal(name),
    exclusive: row.flag('exclusive') === true,
    maxConsumers: maxConsumers === -1 ? null : maxConsumers,
    purgeOnNoConsumers: row.flag('purgeOnNoConsumers') === true,
    lastValueKey,
    ringSize: row.positive('ringSize'),
    configuration,
  };
}

export function toAddress(row: Fields): Address {
  const name = row.required('name');
  return {
    name,
    routingTypes: routingTypesIn(row.text('routingTypes')),
    queueCount: row.number('queueCount'),
    routedCount: row.number('routedMessageCount'),
    unroutedCount: row.number('unroutedMessageCount'),
    size: row.number('addressSize'),
    limitPercent: row.number('addressLimitPercent'),
    paging: row.flag('paging'),
    paused: row.flag('paused'),
    blocked: row.flag('blockedViaManagement'),
    internal: row.flag('internal') === true || row.flag('temporary') === true || isInternal(name),
  };
}

export function toDivert(row: Fields): Divert {
  const routingType = row.text('RoutingType')?.toLowerCase();
  return {
    name: row.required('UniqueName'),
    routingName: row.text('RoutingName'),
    address: row.required('Address'),
    forwardingAddress: row.required('ForwardingAddress'),
    effect: row.flag('Exclusive') ? 'moves' : 'copies',
    filter: row.text('Filter'),
    routingType: (['strip', 'pass', 'anycast', 'multicast'] as const).find((type) => type === routingType) ?? null,
    transformer: row.text('TransformerClassName'),
  };
}

/** `detail` is its row in the broker's other list of consumers, which it may have left in between. */
export function toConsumer(row: Fields, detail: Fields | undefined): Consumer {
  return {
    id: row.required('id'),
    queue: row.required('queue'),
    address: row.text('address'),
    selector: row.text('filter'),
    status: row.text('status'),
    browser: detail?.flag('browseOnly') === true,
    inFlight: row.number('messagesInTransit') ?? detail?.number('deliveringCount') ?? null,
    delivered: row.number('messagesDelivered'),
    acknowledged: row.number('messagesAcknowledged'),
    lastDeliveredAt: row.positive('lastDeliveredTime'),
    lastAcknowledgedAt: row.positive('lastAcknowledgedTime'),
    createdAt: detail?.positive('creationTime') ?? null,
    session: row.text('session'),
    connection: detail?.text('connectionID') ?? null,
    clientId: row.text('clientID'),
    user: row.text('validatedUser') ?? row.text('user'),
    protocol: row.text('protocol'),
    remoteAddress: row.text('remoteAddress'),
  };
}
