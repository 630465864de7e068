import { groupBy } from '../../base/groupBy';
import { evaluateFilter, type Match } from '../selector/evaluate';
import { listOf } from '../../base/text';
import type { Address, Consumer, Divert, Queue } from '../topology';
import { leadsTo, splitAddress, wildcardDoubt } from './bindings';
import { isOrphaned } from './consumers';
import type { RoutedMessage, Verdict } from './route';

/** A message as it arrives at one address. */
export interface RoutedArrival {
  message: RoutedMessage;
  /** The kind of queue that it is for, or `null` for both. */
  routingType: RoutedMessage['routingType'];
  /** Set after a transformer, which may have changed anything. */
  transformed: boolean;
}

export const verdict = (outcome: Verdict['outcome'], reason: string): Verdict => ({ outcome, reason });

const strength = ['drops', 'unpredictable', 'may-take', 'takes'];

/** A branch's verdict is never more certain than its parent's. */
export function below(above: Verdict, own: Verdict): Verdict {
  if (above.outcome === 'drops') return verdict('drops', 'The message does not get this far.');
  if (strength.indexOf(own.outcome) <= strength.indexOf(above.outcome)) return own;
  const reason = own.reason.charAt(0).toLowerCase() + own.reason.slice(1);
  return verdict(above.outcome, `If the message gets this far, ${reason}`);
}

function byFilter(filter: string | null, noun: string, arrival: RoutedArrival): Verdict {
  if (!filter) return verdict('takes', `It has no ${noun}, so it takes the message.`);
  const match: Match = arrival.transformed
    ? { matches: null, why: 'a transformer may have changed the message' }
    : evaluateFilter(filter, arrival.message);
  if (match.matches === null) return verdict('unpredictable', `Its ${noun} cannot be tested here: ${match.why}.`);
  return match.matches
    ? verdict('takes', `Its ${noun} matches the message.`)
    : verdict('drops', `Its ${noun} does not match the message.`);
}

/** As much of a queue as routing looks at, which is all there is of one that a send has yet to create. */
export type QueueBinding = Pick<Queue, 'name' | 'address' | 'routingType' | 'filter'> &
  Partial<Pick<Queue, 'enabled' | 'purgeOnNoConsumers' | 'consumerCount' | 'fedBy' | 'scope' | 'wildcards'>>;
export type Binding = Queue | QueueBinding | Divert;
export const isDivert = (binding: Binding): binding is Divert => 'effect' in binding;
const moves = (binding: Binding) => isDivert(binding) && binding.effect === 'moves';
const names = (bindings: Binding[]) => listOf(bindings.map((binding) => binding.name));

/** Bindings with one routing name take turns. The anycast queues of an address all have its name. */
function routingName(binding: Binding): string | null {
  if (isDivert(binding)) return binding.routingName ?? binding.name;
  return binding.routingType === 'anycast' ? binding.address : binding.name;
}

/** `undefined` where the address's forwarding has no bearing on this binding. */
function byForwarding(binding: Binding, address: Address | undefined, arrival: RoutedArrival): Verdict | undefined {
  if (isDivert(binding) || !address) return undefined;
  const isOwn = binding.address === address.name;
  const rules = address.forwards?.filter((forward) => leadsTo(forward, binding)) ?? [];
  const [best] = rules
    .filter(({ from }) => from === (arrival.routingType ?? from))
    .map(({ filter, doubt }) => {
      const passed = filter ? byFilter(filter, 'forwarding selector', arrival) : undefined;
      const own = doubt ? verdict('unpredictable', doubt) : byFilter(binding.filter, 'filter', arrival);
      return passed && (passed.outcome !== 'takes' || own.outcome === 'takes') && own.outcome !== 'drops'
        ? passed
        : own;
    })
    .sort((a, b) => strength.indexOf(b.outcome) - strength.indexOf(a.outcome));
  if (best) return best;
  if (rules.length > 0 && !isOwn) return verdict('drops', `Nothing ${arrival.routingType} is forwarded to it.`);
  const isPassed = binding.routingType && address.forwardsOnly?.includes(binding.routingType);
  return isOwn && isPassed ? verdict('drops', `${address.name} only forwards, and keeps nothing itself.`) : undefined;
}

/** What each binding of one address does with a message that has arrived there. */
export function bindingVerdicts(bindings: Binding[], arrival: RoutedArrival, address?: Address): Map<Binding, Verdict> {
  const { address: sentTo, queue: named } = splitAddress(arrival.message.address);
  const offerOf = (binding: Binding) => {
    const [offer, doubt] = [byFilter(binding.filter, 'filter', arrival), wildcardDoubt(binding, sentTo)];
    return doubt && offer.outcome !== 'drops' ? verdict('unpredictable', doubt) : offer;
  };
  const offers = bindings.map((binding) => ({
    binding,
    offer:
      named !== null && !isDivert(binding) && binding.name !== named
        ? verdict('drops', `The message is addressed to the queue ${named} alone.`)
        : offerOf(binding),
  }));
  const willing = offers.filter(({ offer }) => offer.outcome !== 'drops');
  const movers = willing.filter(({ binding }) => moves(binding));
  const sureMovers = movers.filter(({ offer }) => offer.outcome === 'takes').map(({ binding }) => binding);
  const turns = groupBy(
    willing.map(({ binding }) => binding).filter((binding) => !moves(binding)),
    routingName,
  );

  const decide = (binding: Binding, offer: Verdict): Verdict => {
    if (moves(binding)) return offer;
    if (sureMovers.length > 0) return verdict('drops', `The divert ${names(sureMovers)} moves the message away first.`);
    const refusal = offer.outcome === 'drops' ? offer : isDivert(binding) ? undefined : queueRefusal(binding, arrival);
    if (refusal) return refusal;
    if (movers.length > 0) {
      const diverts = names(movers.map((mover) => mover.binding));
      return verdict('unpredictable', `The divert ${diverts} may move the message away first.`);
    }
    const rivals = (turns.get(routingName(binding)) ?? []).filter((rival) => rival !== binding);
    if (rivals.length === 0 || offer.outcome !== 'takes') return offer;
    return verdict('may-take', `It shares messages with ${names(rivals)}: each goes to only one of them.`);
  };
  return new Map(
    offers.map(({ binding, offer }) => [binding, byForwarding(binding, address, arrival) ?? decide(binding, offer)]),
  );
}

function queueRefusal(queue: QueueBinding, { routingType, message }: RoutedArrival): Verdict | undefined {
  const takesAnyType = queue.fedBy?.includes(message.address);
  if (routingType && queue.routingType && queue.routingType !== routingType && !takesAnyType) {
    return verdict('drops', `It is ${queue.routingType}, and the message is routed as ${routingType}.`);
  }
  if (queue.enabled === false) return verdict('drops', 'It is disabled, so nothing is routed to it.');
  if (queue.purgeOnNoConsumers && queue.consumerCount === 0) {
    return verdict('drops', 'It keeps nothing while it has no consumer, and it has none.');
  }
  return undefined;
}

/** What each consumer does with a message that is in its queue. */
export function consumerVerdicts(queue: Queue, consumers: Consumer[], arrival: RoutedArrival): Verdict[] {
  const offers = consumers.map((consumer) =>
    isOrphaned(consumer)
      ? verdict('drops', 'It is orphaned: its connection is gone.')
      : byFilter(consumer.selector, 'selector', arrival),
  );
  const willing = offers.filter((offer) => offer.outcome !== 'drops').length;
  return offers.map((offer) => {
    if (offer.outcome !== 'takes') return offer;
    if (queue.paused) return verdict('may-take', 'It gets nothing until the queue is resumed.');
    if (willing > 1) return verdict('may-take', 'It competes with other consumers: only one gets the message.');
    const pinned = consumers.length > 1 && (queue.exclusive || arrival.message.groupId !== null);
    return pinned ? verdict('may-take', 'It matches, but the queue may be tied to another consumer.') : offer;
  });
}
