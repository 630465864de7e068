import { QueuescopeError } from '../../base/errors';
import type { Address, Consumer, Queue } from '../../model/topology';
import { ownClientPrefix } from '../../transport/ownClient';
import { blankConsumer, blankQueue, flagIn, type Native, numberIn, textIn } from '../native';
import { covers, isAdvisory, nameProblem } from './names';

export const destinationAttributes = [
  'Name',
  'QueueSize',
  'ConsumerCount',
  'ProducerCount',
  'EnqueueCount',
  'MemoryPercentUsage',
  'MemoryUsageByteCount',
  'ProducerFlowControl',
];

export const queueAttributes = [
  ...destinationAttributes,
  'InFlightCount',
  'DequeueCount',
  'ExpiredCount',
  'Paused',
  'DLQ',
];

export const subscriptionAttributes = [
  'ClientId',
  'ConnectionId',
  'SessionId',
  'SubscriptionId',
  'SubscriptionName',
  'DestinationName',
  'DestinationQueue',
  'DestinationTemporary',
  'UserName',
  'Selector',
  'Active',
  'Network',
  'SlowConsumer',
  'PrefetchSize',
  'PendingQueueSize',
  'DispatchedQueueSize',
  'EnqueueCounter',
  'DequeueCounter',
  'DispatchedCounter',
];

/** For the attribute without which a row means nothing. A read by pattern leaves out what it may not read. */
export function required(row: Native, key: string): string {
  const value = textIn(row, key);
  if (value !== null) return value;
  throw new QueuescopeError(
    'not-permitted',
    `The broker listed an object without its ${key}.`,
    'Its jolokia-access.xml or your role must allow reading that attribute.',
  );
}

export function isOwn(row: Native): boolean {
  return textIn(row, 'ClientId')?.startsWith(ownClientPrefix) ?? false;
}

export function isSubscription({ routingType }: Pick<Queue, 'routingType'>): boolean {
  return routingType === 'multicast';
}

/** `ownBrowsers` are counted among its consumers by the broker. */
export function toQueue(row: Native, scheduledCount: number | null, ownBrowsers: number): Queue {
  const name = required(row, 'Name');
  const size = numberIn(row, 'QueueSize');
  const consumers = numberIn(row, 'ConsumerCount');
  const consumerCount = consumers === null ? null : Math.max(0, consumers - ownBrowsers);
  const deliveringCount = inFlightOf(row, consumerCount);
  return {
    ...blankQueue,
    name,
    // Nothing can be sent to a name that the broker would read as several.
    address: nameProblem(name) ? null : name,
    routingType: 'anycast',
    messageCount: size === null ? null : size + (scheduledCount ?? 0),
    waitingCount: size,
    listsInFlight: true,
    deliveringCount,
    scheduledCount,
    consumerCount,
    added: numberIn(row, 'EnqueueCount'),
    acknowledged: numberIn(row, 'DequeueCount'),
    expired: numberIn(row, 'ExpiredCount'),
    paused: flagIn(row, 'Paused'),
    enabled: true,
    holdsDeadLetters: flagIn(row, 'DLQ') === true,
    native: row,
  };
}

/** How many of the listed messages no consumer holds. */
export function undispatched({ waitingCount, deliveringCount }: Queue): number | null {
  return waitingCount && waitingCount - (deliveringCount ?? 0);
}

/** A purge leaves the broker's own count as it was. */
export function inFlightOf(row: Native, consumerCount = numberIn(row, 'ConsumerCount')): number | null {
  const count = consumerCount === 0 ? 0 : numberIn(row, 'InFlightCount');
  return count === null ? null : Math.max(0, Math.min(count, numberIn(row, 'QueueSize') ?? count));
}

function consumerId(row: Native): string {
  return ['ConnectionId', 'SessionId', 'SubscriptionId'].map((key) => textIn(row, key)).join(':');
}

export function isOnTopic(row: Native): boolean {
  return flagIn(row, 'DestinationQueue') === false;
}

/**
 * What a topic keeps for one subscriber. One that is not durable is named for its consumer.
 * `Durable` reads false while a durable one is offline, so its name is what tells.
 */
export function toSubscription(row: Native, topics: readonly string[] = []): Queue {
  const topic = required(row, 'DestinationName');
  const durableName = textIn(row, 'SubscriptionName');
  const active = flagIn(row, 'Active') !== false;
  const pending = numberIn(row, 'PendingQueueSize');
  const deliveringCount = active ? numberIn(row, 'DispatchedQueueSize') : 0;
  const size = pending === null ? null : pending + (deliveringCount ?? 0);
  const fedBy = nameProblem(topic) ? topics.filter((name) => name !== topic && covers(topic, name)) : [];
  return {
    ...blankQueue,
    name: durableName ?? consumerId(row),
    ...(durableName !== null && { scope: textIn(row, 'ClientId') ?? '' }),
    noun: durableName === null ? 'subscriber' : 'durable subscription',
    address: topic,
    routingType: 'multicast',
    messageCount: size,
    waitingCount: size,
    listsInFlight: true,
    deliveringCount,
    scheduledCount: 0,
    consumerCount: active ? 1 : 0,
    added: numberIn(row, 'EnqueueCounter'),
    acknowledged: numberIn(row, 'DequeueCounter'),
    filter: textIn(row, 'Selector'),
    paused: false,
    enabled: true,
    durable: durableName !== null,
    temporary: durableName === null,
    ...(fedBy.length > 0 && { fedBy }),
    native: row,
  };
}

/** `connection` is the row of its client's connection, where that could be read. */
export function toConsumer(row: Native, connection: Native | undefined, on?: Queue): Consumer {
  const name = required(row, 'DestinationName');
  const queue = on ?? (isOnTopic(row) ? toSubscription(row) : { ...blankQueue, name, address: name });
  return {
    ...blankConsumer(consumerId(row), queue),
    selector: textIn(row, 'Selector'),
    status: 'OK',
    inFlight: numberIn(row, 'DispatchedQueueSize'),
    delivered: numberIn(row, 'DispatchedCounter'),
    acknowledged: numberIn(row, 'DequeueCounter'),
    session: `${textIn(row, 'ConnectionId')}:${textIn(row, 'SessionId')}`,
    connection: textIn(row, 'ClientId'),
    clientId: textIn(row, 'ClientId'),
    user: textIn(row, 'UserName'),
    protocol: connection ? connectorOf(connection) : null,
    remoteAddress: textIn(connection, 'RemoteAddress'),
    native: row,
  };
}

export function connectorOf(connection: Native): string | null {
  return /[:,]connectorName=([^,]*)/.exec(textIn(connection, 'objectName') ?? '')?.[1] ?? null;
}

/** A name that clients send to. A queue and a topic can share a name, which then has both routing types. */
export function toAddress(
  name: string,
  queue: Native | undefined,
  topic: Native | undefined,
  queueCount: number | null,
): Address {
  const rows = [queue, topic].filter((row) => row !== undefined);
  const sum = (key: string) => rows.reduce((total, row) => total + (numberIn(row, key) ?? 0), 0);
  return {
    name,
    routingTypes: [...(queue ? ['anycast' as const] : []), ...(topic ? ['multicast' as const] : [])],
    queueCount,
    routedCount: sum('EnqueueCount'),
    unroutedCount: null,
    size: sum('MemoryUsageByteCount'),
    limitPercent: Math.max(...rows.map((row) => numberIn(row, 'MemoryPercentUsage') ?? 0)),
    blocksWhenFull: rows.some((row) => flagIn(row, 'ProducerFlowControl')),
    paging: false,
    paused: false,
    blocked: false,
    internal: !queue && isAdvisory(name),
  };
}
