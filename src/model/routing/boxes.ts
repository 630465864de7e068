import type { Consumer, Divert, Queue } from '../topology';
import { isOrphaned } from './consumers';
import type { RouteNode, Topology } from './route';

type Tag = string | false | null | undefined;

function tags(plain: Tag[], attention: Tag[] = []): RouteNode['tags'] {
  const of = (texts: Tag[], attention: boolean) => texts.flatMap((text) => (text ? [{ text, attention }] : []));
  return [...of(plain, false), ...of(attention, true)];
}

const box = (fields: Pick<RouteNode, 'kind' | 'name'> & Partial<RouteNode>): RouteNode => ({
  tags: [],
  filter: null,
  counts: [],
  link: null,
  verdict: null,
  children: [],
  ...fields,
});

const through = (own: string | null, address: string) => own !== address && `bound to ${own}`;

export function addressBox(topology: Topology, name: string): RouteNode {
  const address = topology.addresses.find((each) => each.name === name);
  if (!address) return box({ kind: 'address', name, tags: tags([], ['does not exist']) });
  return box({
    kind: 'address',
    name,
    tags: tags(address.routingTypes, [
      address.paused && 'paused',
      address.paging && 'paging',
      address.blocked && 'producers blocked',
    ]),
    counts: [
      { label: 'routed', value: address.routedCount },
      { label: 'unrouted', value: address.unroutedCount },
    ],
    link: { screen: 'address', address: name },
  });
}

export function divertBox(divert: Divert, address: string): RouteNode {
  const retypes = divert.routingType === 'anycast' || divert.routingType === 'multicast';
  return box({
    kind: 'divert',
    name: divert.name,
    tags: tags(
      [divert.effect, retypes && `as ${divert.routingType}`, through(divert.address, address)],
      [divert.transformer && 'transformer'],
    ),
    filter: divert.filter,
    link: { screen: 'diverts', address: divert.address },
  });
}

export function queueBox(queue: Queue, address: string): RouteNode {
  return box({
    kind: 'queue',
    name: queue.name,
    tags: tags(
      [
        queue.routingType,
        through(queue.address, address),
        queue.exclusive && 'exclusive',
        queue.lastValueKey && 'last value',
        queue.purgeOnNoConsumers && 'purges with no consumer',
      ],
      [queue.paused && 'paused', queue.enabled === false && 'disabled'],
    ),
    filter: queue.filter,
    counts: [
      { label: 'waiting', value: queue.waitingCount },
      { label: 'scheduled', value: queue.scheduledCount },
      { label: 'in flight', value: queue.deliveringCount },
    ],
    link: { screen: 'queue', queue: queue.name, tab: 'overview' },
  });
}

export function newQueueBox(name: string): RouteNode {
  return box({ kind: 'queue', name, tags: tags([], ['would be created']) });
}

export function consumerBox(consumer: Consumer): RouteNode {
  return box({
    kind: 'consumer',
    name: consumer.id,
    tags: tags([consumer.clientId, consumer.protocol, consumer.remoteAddress], [isOrphaned(consumer) && 'orphaned']),
    filter: consumer.selector,
    counts: [
      { label: 'in flight', value: consumer.inFlight },
      { label: 'delivered', value: consumer.delivered },
    ],
    link: { screen: 'consumers', queue: consumer.queue },
  });
}

export function failureBox(topology: Topology, kind: 'dead-letter' | 'expiry', name: string): RouteNode {
  const queues = topology.queues.filter((queue) => queue.address === name);
  const depths = queues.map((queue) => queue.messageCount);
  const held = depths.reduce((sum, depth) => (sum === null || depth === null ? null : sum + depth), 0);
  return box({
    kind,
    name,
    tags: tags([], [queues.length === 0 && 'has no queue']),
    counts: queues.length === 0 ? [] : [{ label: 'held', value: held }],
    link: addressBox(topology, name).link,
  });
}
