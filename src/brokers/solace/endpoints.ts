import { recover, unexpectedReply } from '../../base/errors';
import type { Consumer, Queue } from '../../model/topology';
import { blankConsumer, blankQueue, flagIn, numberIn, textIn, type Native } from '../native';
import type { SempPath } from './semp';
import type { Vpn } from './vpn';

/** Queues and topic endpoints work alike, under other words. One of each may have the same name. */
export const endpointKinds = {
  queue: {
    collection: 'queues',
    nameKey: 'queueName',
    quotaKey: 'maxMsgSpoolUsage',
    copyAction: 'copyMsgFromQueue',
    sourceKey: 'sourceQueueName',
    noun: 'queue',
    scope: undefined,
  },
  topicEndpoint: {
    collection: 'topicEndpoints',
    nameKey: 'topicEndpointName',
    quotaKey: 'maxSpoolUsage',
    copyAction: 'copyMsgFromTopicEndpoint',
    sourceKey: 'sourceTopicEndpointName',
    noun: 'topic endpoint',
    scope: 'topicEndpoints',
  },
} as const;

export type EndpointKind = (typeof endpointKinds)[keyof typeof endpointKinds];

export function kindOf({ scope }: Queue): EndpointKind {
  return scope === undefined ? endpointKinds.queue : endpointKinds.topicEndpoint;
}

export function pathOf(vpn: Vpn, queue: Queue, ...below: string[]): SempPath {
  return [...vpn.path, kindOf(queue).collection, queue.name, ...below];
}

/** All that the broker says of one endpoint, in one request. `null` where it does not exist. */
export function findEndpoint(vpn: Vpn, kind: EndpointKind, name: string, signal: AbortSignal): Promise<Native | null> {
  return vpn.semp.one([...vpn.path, kind.collection, name], signal).catch(recover(null, 'not-found'));
}

/** Only what management created has a configuration to change. */
export function configurationProblem(queue: Queue | undefined): string | null {
  return queue?.temporary
    ? `The ${queue.noun} ${queue.name} is temporary, and belongs to the client that made it.`
    : null;
}

export const scratchPrefix = 'queuescope.scratch.';
export const isScratch = (name: string): boolean => name.startsWith(scratchPrefix);

/** Its copies would be read under its own access and masking rules, and not those of the queue that they came from. */
export function scratchProblem(queue: Queue | undefined): string | null {
  return queue && isScratch(queue.name)
    ? `${queue.name} is a scratch queue, whose messages are copies from another.`
    : null;
}

export function isPartitioned(queue: Queue | undefined): boolean {
  return (numberIn(queue?.native, 'partitionCount') ?? 0) > 0;
}

export function requiredIn(native: Native, key: string): string {
  const value = textIn(native, key);
  if (value !== null) return value;
  throw unexpectedReply(`The broker listed an object with no ${key}.`);
}

/** SEMP's times are in seconds, with 0 for none. */
export function timeIn(native: Native | undefined, key: string): number | null {
  return (numberIn(native, key) ?? 0) * 1000 || null;
}

export function toQueue(kind: EndpointKind, native: Native): Queue {
  const name = requiredIn(native, kind.nameKey);
  const [durable, egress] = [flagIn(native, 'durable'), flagIn(native, 'egressEnabled')];
  // `spooledMsgCount` is a lifetime total, and no arithmetic on it gives the depth.
  const depth = numberIn(native, 'msgs.count');
  return {
    ...blankQueue,
    name,
    scope: kind.scope,
    noun: kind.noun,
    place: textIn(native, 'msgVpnName') ?? undefined,
    address: textIn(native, 'destinationTopic'),
    routingType: kind === endpointKinds.queue ? 'anycast' : 'multicast',
    messageCount: depth,
    waitingCount: depth,
    listsInFlight: true,
    deliveringCount: numberIn(native, 'txUnackedMsgCount'),
    consumerCount: numberIn(native, 'txFlows.count'),
    added: numberIn(native, 'spooledMsgCount'),
    filter: textIn(native, 'selector'),
    paused: egress === null ? null : !egress,
    enabled: flagIn(native, 'ingressEnabled'),
    durable,
    temporary: durable === false,
    internal: isScratch(name) || (name.startsWith('#') && name !== '#DEAD_MSG_QUEUE' && durable !== false),
    exclusive: native.accessType === 'exclusive',
    maxConsumers: numberIn(native, 'maxBindCount'),
    native,
  };
}

export function toConsumer(queue: Queue, native: Native): Consumer {
  return {
    ...blankConsumer(requiredIn(native, 'flowId'), queue),
    selector: textIn(native, 'selector') ?? queue.filter,
    status: textIn(native, 'activityState'),
    browser: native.activityState === 'active-browser',
    inFlight: numberIn(native, 'unackedMsgCount'),
    acknowledged: numberIn(native, 'ackedMsgCount'),
    createdAt: timeIn(native, 'bindTime'),
    session: textIn(native, 'sessionName'),
    clientId: textIn(native, 'clientName'),
    native,
  };
}
