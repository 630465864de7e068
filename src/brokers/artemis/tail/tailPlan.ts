import type { BrokerReads } from '../../../model/capabilities/adapter';
import type { TailPlan } from '../../../model/capabilities/tailing';
import { invalid, notFound, unsafe } from '../../../base/errors';
import { addressMatches, boundTo, defaultWildcards, isWildcard } from '../../../model/routing/bindings';
import { listOf } from '../../../base/text';
import type { Address, Queue, RoutingType } from '../../../model/topology';
import { tailQueuePrefix } from '../ownQueues';
import { nameProblem } from '../writes/sending/linkTarget';
import { feedQueues, feedsOf, type Served } from './tailFeeds';

export interface TailRequest {
  name: string;
  wanted: RoutingType | undefined;
  /** The name of the tail's queue, which exists already where a running tail is planned again. */
  queue: string;
  served: Served;
}

/** `reads` must list our own queues too, since another window's tail is in the way like any other queue. */
export async function planTail(
  { inventory, monitoring }: BrokerReads,
  { name, wanted, queue: own, served }: TailRequest,
  signal: AbortSignal,
): Promise<TailPlan> {
  const refuse = (why: string, nextStep = 'Pause its queue and browse that instead.') =>
    unsafe(`${name} cannot be tailed: ${why}.`, nextStep);
  const [addresses = [], listed, diverts = []] = await Promise.all([
    inventory.addresses?.(signal),
    inventory.queues(signal),
    inventory.diverts?.(signal),
  ]);
  const queues = listed.filter((queue) => !Object.values(feedQueues(own)).includes(queue.name));
  const address = addresses.find((each) => each.name === name);
  if (!address) {
    throw notFound(`The address ${name} does not exist on this broker.`, 'Check its name, which is case-sensitive.');
  }
  const routingType = wanted ?? address.routingTypes[0];
  if (!routingType || !address.routingTypes.includes(routingType)) {
    throw invalid(`The address ${name} is not ${routingType ?? 'routed'}.`);
  }
  const unavailableReason = nameProblem(name);
  if (unavailableReason) throw refuse(unavailableReason);
  if (routingType === 'anycast' && isWildcard(name, inventory.wildcards?.(name))) {
    throw refuse('it is a wildcard address', 'Tail one of the addresses that it matches.');
  }

  const syntax = inventory.wildcards?.(name) ?? defaultWildcards;
  // A second queue on an anycast address would take its share of the messages. One on a wildcard address gets copies.
  const home = routingType === 'anycast' ? name + syntax.delimiter + syntax.anyWords : name;
  const reached = addresses.filter((each) => addressMatches(home, each.name, syntax));
  const existing = addresses.find((each) => each.name === home);
  if (routingType === 'anycast') {
    const taken = queues.find((queue) => queue.address === home);
    if (taken?.name.startsWith(tailQueuePrefix)) {
      throw refuse(
        'another window or user is tailing it, and two tails would split its messages',
        'Stop that tail first.',
      );
    }
    if (taken) throw refuse(`a tail would take messages from the queue ${taken.name} on ${home}`);
    if (existing && !existing.routingTypes.includes('anycast')) throw refuse(`a tail would make ${home} anycast`);
    const exposed = reached.find(
      (each) => (each === address || hasAnycastQueue(each, queues)) && !hasOwnQueue(each, queues),
    );
    if (exposed) {
      throw refuse(
        `${exposed.name} has no queue of its own name, so the broker could attach its consumers to the tail`,
      );
    }
  }

  // Before 2.50 a wildcard queue counts as a route for every address under it, even where its filter takes nothing.
  const names = [...new Set([name, ...reached.map((each) => each.name), home])];
  const settings = (await monitoring.settings?.(names, signal)) ?? [];
  const guarded = names.find((_, index) => settings[index]?.deadLettersUnrouted);
  if (guarded !== undefined) {
    throw refuse(`the broker dead-letters what no queue takes on ${guarded}, and a tail would stop that`);
  }

  const moving = boundTo(name, diverts).filter(({ effect }) => effect === 'moves');
  const traces = { queue: own, address: existing ? null : home };
  const copied =
    routingType === 'anycast' ? settings.filter((_, at) => [name, home].includes(names[at] ?? '')) : settings;
  return {
    address: name,
    routingType,
    home,
    queues: boundTo(name, queues)
      .map((queue) => queue.name)
      .filter((queue) => !queue.startsWith(tailQueuePrefix)),
    traces,
    ...feedsOf({ address: name, routingType, traces }, served, copied),
    notes: [
      address.routingTypes.length > 1 &&
        `This address is both anycast and multicast. Only ${routingType} sends are shown.`,
      moving.length > 0 &&
        `Messages that ${listOf(moving.map((divert) => divert.name))} moves elsewhere are not shown.`,
      'Messages sent or moved straight to one queue are not shown, and scheduled ones come when they are due.',
      'While the tail runs, the broker counts no send to this address as unrouted.',
    ].filter((note) => note !== false),
  };
}

function hasAnycastQueue(address: Address, queues: readonly Queue[]): boolean {
  return queues.some(
    (queue) =>
      queue.address === address.name && queue.routingType === 'anycast' && !queue.name.startsWith(tailQueuePrefix),
  );
}

function hasOwnQueue({ name }: Address, queues: readonly Queue[]): boolean {
  return queues.some((queue) => queue.name === name && queue.address === name && queue.routingType === 'anycast');
}
