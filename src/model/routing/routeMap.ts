import type { Field } from '../message/message';
import { listOf } from '../../base/text';
import { coverageOf } from '../coverage';
import type { Divert, Queue } from '../topology';
import { admit } from './admission';
import { boundTo, forwardedTo, forwardingAddresses, hidesQueues, splitAddress } from './bindings';
import { addressBox, consumerBox, divertBox, failureBox, newQueueBox, queueBox } from './boxes';
import { consumersOf } from './consumers';
import type { RoutedMessage, RouteNode, RoutePreview, Topology, Verdict } from './route';
import {
  below,
  bindingVerdicts,
  consumerVerdicts,
  isDivert,
  verdict,
  type RoutedArrival,
  type Binding,
} from './verdicts';

/** Everything that a message sent to this address can meet. */
export function routeMap(topology: Topology, address: string): RouteNode {
  return new Walk(topology).address(splitAddress(address).address, undefined, []);
}

/** The same map, with what each branch would do with one message. */
export function previewRoute(topology: Topology, message: RoutedMessage): RoutePreview {
  const { address } = splitAddress(message.address);
  const arrival = { message, routingType: message.routingType ?? impliedType(topology, address), transformed: false };
  const root = new Walk(topology).address(address, { arrival, above: verdict('takes', '') }, []);
  const nodes = nodesOf(root).filter((node) => node.kind !== 'consumer');
  const queuesThat = (...outcomes: Verdict['outcome'][]) => [
    ...new Set(
      nodes
        .filter((node) => node.kind === 'queue' && node.verdict && outcomes.includes(node.verdict.outcome))
        .map((node) => node.name),
    ),
  ];
  const queues = queuesThat('takes', 'may-take', 'unpredictable').sort();
  const complete = !nodes.some((node) => node.verdict?.outcome === 'unpredictable');
  const sure = queuesThat('takes').sort();
  const unsure = queues.filter((queue) => !sure.includes(queue));
  const clauses = [
    sure.length > 0 && `would reach ${listOf(sure)}`,
    unsure.length > 0 && `may reach ${listOf(unsure)}`,
  ];
  const reach =
    clauses.filter(Boolean).join(', and ') || (complete ? 'would reach no queue' : 'reaches no known queue');
  const summary =
    root.verdict?.outcome === 'drops'
      ? root.verdict.reason
      : `The message ${reach}${complete ? '' : '; part of its route cannot be predicted'}.`;
  const doubt = topology.addresses.find(({ name }) => name === address)?.routeDoubt;
  return {
    root,
    queues,
    summary: doubt ? `${summary} ${doubt}` : summary,
    ...coverageOf(!complete && 'Part of its route cannot be predicted.'),
  };
}

export function nodesOf(root: RouteNode): RouteNode[] {
  return [root, ...root.children.flatMap(nodesOf)];
}

/** A message that does not say takes its address's routing type, and goes to both kinds where that has two. */
function impliedType(topology: Topology, name: string): RoutedMessage['routingType'] {
  const types = topology.addresses.find((address) => address.name === name)?.routingTypes;
  if (!types) return topology.settings.get(name)?.defaultRoutingType ?? null;
  return types.length === 1 ? (types[0] ?? null) : null;
}

/** A message on its way, with the verdict of the branch that brings it. A plain map has none. */
interface Trip {
  arrival: RoutedArrival;
  above: Verdict;
  /** It was unrouted once already, and is not dead-lettered twice. */
  rescued?: boolean;
}

/** Diverts that fork and join again multiply the paths. */
const mostVisits = 500;

class Walk {
  private readonly drawn = new Set<string>();
  private visits = 0;

  constructor(private readonly topology: Topology) {}

  /** `path` holds the diverts that led here. */
  address(name: string, trip: Trip | undefined, path: Divert[]): RouteNode {
    const node = addressBox(this.topology, name);
    const admission = trip && admit(this.topology, trip.arrival, path.length > 0 || trip.rescued === true);
    const above = trip && admission && below(trip.above, admission.verdict);
    node.verdict = above ?? null;
    const live = above !== undefined && above.outcome !== 'drops';
    if (!live && this.drawn.has(name)) return tagged(node, 'shown above', false);
    if (++this.visits > mostVisits) {
      if (live) node.verdict = verdict('unpredictable', 'The route has too many branches to follow.');
      return tagged(node, 'not followed', true);
    }
    this.drawn.add(name);

    const diverts = boundTo(name, this.topology.diverts).sort((a, b) => b.effect.localeCompare(a.effect));
    const address = this.topology.addresses.find((each) => each.name === name);
    const queues = [...boundTo(name, this.topology.queues), ...forwardedTo(address, this.topology.queues)];
    const bindings: Binding[] = [...diverts, ...new Set(queues)];
    if (live && admission?.creates) bindings.push(admission.creates);
    const verdicts = trip && bindingVerdicts(bindings, trip.arrival, address);
    const { creates, ifCreated } = admission ?? {};
    if (creates && ifCreated && verdicts?.get(creates)?.outcome === 'takes') verdicts.set(creates, ifCreated);
    node.children = bindings.map((binding) => {
      const own = verdicts?.get(binding);
      const next = trip && above && own && { arrival: trip.arrival, above: below(above, own) };
      if (isDivert(binding)) return this.divert(binding, name, next, path);
      const isNew = address?.forwards?.some((forward) => forward.creates === binding);
      if ('messageCount' in binding && !isNew) return this.queue(binding, name, next);
      return { ...newQueueBox(binding.name), verdict: next?.above ?? null };
    });

    const settings = this.topology.settings.get(name);
    const unrouted = verdicts && this.unrouted(verdicts);
    if (settings?.deadLettersUnrouted && settings.deadLetterAddress && !trip?.rescued) {
      const rescue = trip && above && unrouted && { arrival: trip.arrival, above: below(above, unrouted) };
      node.children.push(this.rescue(settings.deadLetterAddress, rescue, path));
    } else if (live && !settings && unrouted?.outcome === 'takes' && !trip?.rescued) {
      node.verdict = verdict('unpredictable', 'No queue here takes it, and the dead-letter settings are unknown.');
    } else if (live && hidesQueues(address)) {
      node.verdict = verdict('unpredictable', 'The broker does not list all that is bound here.');
    } else if (live && bindings.length === 0) {
      node.verdict = verdict(above.outcome, 'No queue is bound here, so the broker accepts the message and drops it.');
    }
    return node;
  }

  private divert(divert: Divert, address: string, trip: Trip | undefined, path: Divert[]): RouteNode {
    const node = divertBox(divert, address);
    node.verdict = trip?.above ?? null;
    const live = trip !== undefined && trip.above.outcome !== 'drops';
    if (path.includes(divert)) {
      if (live) node.verdict = verdict('unpredictable', 'It would divert the message a second time, in a loop.');
      return tagged(node, 'loop', true);
    }
    const above =
      live && divert.transformer
        ? verdict('unpredictable', 'Its transformer may change the message and where it goes.')
        : trip?.above;
    node.verdict = above ?? null;
    node.children = forwardingAddresses(divert).map((target) => {
      const next = trip && above && { arrival: diverted(trip.arrival, divert, target), above };
      return this.address(splitAddress(target).address, next, [...path, divert]);
    });
    return node;
  }

  private queue(queue: Queue, address: string, trip: Trip | undefined): RouteNode {
    const consumers = consumersOf(queue.name, this.topology.consumers, queue.scope);
    const verdicts = trip && consumerVerdicts(queue, consumers, trip.arrival);
    const judged = (node: RouteNode, own: Verdict | undefined) => ({
      ...node,
      verdict: trip && own ? below(trip.above, own) : null,
    });
    const settings = this.topology.settings.get(queue.address ?? address);
    const failure = (kind: 'dead-letter' | 'expiry', target: string | null | undefined, reason: string) =>
      target ? [judged(failureBox(this.topology, kind, target), verdict('may-take', reason))] : [];
    const children = [
      ...consumers.map((consumer, index) => judged(consumerBox(consumer), verdicts?.[index])),
      ...failure('dead-letter', settings?.deadLetterAddress, 'It goes here only if its delivery fails.'),
      ...failure('expiry', settings?.expiryAddress, 'It goes here only if it expires.'),
    ];
    return { ...queueBox(queue, address), verdict: trip?.above ?? null, children };
  }

  /** Whether the broker counts the message as having no route. */
  private unrouted(verdicts: Map<Binding, Verdict>): Verdict {
    const yes = verdict('takes', 'No queue of the address takes the message, so it is dead-lettered.');
    if (verdicts.size === 0) return yes;
    if (!this.topology.unroutedIncludesDropped) {
      return verdict('drops', 'This broker dead-letters a message only where nothing is bound to its address.');
    }
    const queues = [...verdicts].filter(([binding]) => !isDivert(binding));
    const outcomes = queues.map(([, { outcome }]) => outcome);
    if (outcomes.every((outcome) => outcome === 'drops')) return yes;
    const losesTurns = [...verdicts.keys()].some(
      (binding) => !isDivert(binding) && (binding.enabled === false || binding.purgeOnNoConsumers),
    );
    if (outcomes.includes('takes') || (outcomes.includes('may-take') && !losesTurns)) {
      return verdict('drops', 'A queue takes the message, so it is not dead-lettered.');
    }
    return verdict('may-take', 'It is dead-lettered if no queue of the address takes it.');
  }

  private rescue(target: string, trip: Trip | undefined, path: Divert[]): RouteNode {
    const next = trip && { ...trip, arrival: forwarded(trip.arrival, target, null, null), rescued: true };
    const node = tagged(this.address(target, next, path), 'takes what is unrouted', false);
    return node.verdict?.outcome === trip?.above.outcome ? { ...node, verdict: trip?.above ?? null } : node;
  }
}

function tagged(node: RouteNode, text: string, attention: boolean): RouteNode {
  return { ...node, tags: [...node.tags, { text, attention }] };
}

function diverted(arrival: RoutedArrival, divert: Divert, target: string): RoutedArrival {
  const change = divert.routingType ?? 'strip';
  const routingType = change === 'pass' ? arrival.message.routingType : change === 'strip' ? null : change;
  const next = forwarded(arrival, target, routingType, divert.name);
  return { ...next, transformed: arrival.transformed || divert.transformer !== null };
}

/** The broker stamps where the message came from, and later filters can test that. */
function forwarded(
  arrival: RoutedArrival,
  address: string,
  routingType: RoutedArrival['routingType'],
  by: string | null,
): RoutedArrival {
  const stamp = (name: string, value: string | null): Field => ({
    name,
    value: value === null ? { type: 'null' } : { type: 'string', value },
  });
  const stamps = [
    stamp('_AMQ_ORIG_ADDRESS', arrival.message.address),
    stamp('_AMQ_ORIG_QUEUE', by),
    { ...stamp('_AMQ_ORIG_MESSAGE_ID', ''), cut: true },
  ];
  const others = arrival.message.properties.filter((field) => !stamps.some(({ name }) => name === field.name));
  const message = { ...arrival.message, address, routingType, properties: [...others, ...stamps] };
  return { ...arrival, message, routingType };
}
