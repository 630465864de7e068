/** A composite destination accepts a message, counts nothing, and passes it on or, where no selector matches, drops it. */
import { settle, unsafe } from '../../../base/errors';
import { listOf } from '../../../base/text';
import type { Assessment } from '../../../model/capabilities/messageWrites';
import type { Forwarded, SendResult } from '../../../model/capabilities/sending';
import { done, failed, type ItemResult, unknown } from '../../../model/job';
import { stringLiteral } from '../../../model/selector/literal';
import type { Queue } from '../../../model/topology';
import { blankQueue, nativeOf, numberIn } from '../../native';
import { ClassicInventory, rowsOf } from '../inventory';
import { isSubscription } from '../inventoryRows';
import { optionalAttributes, read } from '../management';
import { lookUp } from '../messages/lookup';
import { selectIds } from '../messages/selectors';
import type { Destination } from '../names';
import type { ClassicNode } from '../node';
import { routingRules } from '../routingRules';

/** The JMSMessageID of each message that the broker accepted, or `null` where that is not known. */
export type SentIds = readonly (string | null)[];

export interface Sent extends SendResult {
  ids: SentIds;
}

interface Sighting {
  results: ItemResult[];
  takers: Forwarded['takers'];
}

/** For each, whether it may keep nothing: no rules say otherwise, and it has neither counted nor holds a message. */
export async function mayOnlyForward(
  node: ClassicNode,
  targets: readonly Destination[],
  signal: AbortSignal,
): Promise<boolean[]> {
  const { management } = node;
  if (!(await routingRules(node, signal)).doubt) return targets.map(() => false);
  const figures = ['EnqueueCount', 'QueueSize'];
  const reads = targets.map(({ type, name }) => read(management.destination(type, name), figures));
  return (await management.bulk(reads, signal)).map((answer) =>
    figures.every((figure) => numberIn(nativeOf(optionalAttributes(answer)), figure) === 0),
  );
}

/**
 * Call it just before a write, or get `null` where every target is known to keep messages. The function that it gives
 * says for each target what became of its messages, or `null` where it kept them. Counters only tell which queues to
 * look on: a message is done once it is found.
 */
export async function watchForwarding(
  node: ClassicNode,
  targets: readonly Destination[],
  signal: AbortSignal,
  source?: string,
): Promise<((sent: readonly SentIds[]) => Promise<(Sighting | null)[]>) | null> {
  const { management, endpoint } = node;
  const doubted = await mayOnlyForward(node, targets, signal);
  if (!doubted.includes(true)) return null;
  // One figure of each queue and subscription, which is only looked at if a target turns out to forward.
  const [ofQueues, ofSubscriptions] = await management.bulk(
    [
      read(management.every('Queue'), ['Name', 'EnqueueCount']),
      read(`${management.broker},destinationType=Topic,endpoint=Consumer,*`, ['EnqueueCounter']),
    ],
    signal,
  );
  const follow = async (target: Destination, ids: SentIds, signal: AbortSignal): Promise<Sighting | null> => {
    if (!(await mayOnlyForward(node, [target], signal))[0]) return null;
    const before = new Map([
      ...rowsOf(ofQueues).map((row) => [row.Name, numberIn(row, 'EnqueueCount')] as const),
      ...rowsOf(ofSubscriptions).map((row) => [row.objectName, numberIn(row, 'EnqueueCounter')] as const),
    ]);
    const gainOf = (queue: Queue) =>
      (queue.added ?? 0) - (before.get(isSubscription(queue) ? queue.native?.objectName : queue.name) ?? 0);
    const { queues, gaps } = await new ClassicInventory(node).survey(signal);
    const grown = queues.filter((queue) => gainOf(queue) > 0);
    if (grown.length === 0 && gaps.length === 0) {
      const result = failed(
        `${keptNothing(target)} and no other queue took it, as when no selector of a composite destination matches`,
      );
      return { results: ids.map(() => result), takers: [] };
    }
    const candidates = grown.filter((queue) => !isSubscription(queue) && queue.name !== source);
    return findOn(node, candidates, target, ids, signal);
  };
  return (sent) => {
    // The messages have left, so a cancel must not keep their fate from being learnt.
    const signal = AbortSignal.timeout(endpoint.timeoutMs * 3);
    const sightings = targets.map(async (target, at) => {
      const ids = sent[at] ?? [];
      if (!doubted[at] || ids.length === 0) return null;
      const found = await settle(follow(target, ids, signal));
      if (found.ok) return found.value;
      const result = unknown(`the broker accepted it, but its queues could not be read: ${found.error.problem}`);
      return { results: ids.map(() => result), takers: [] };
    });
    return Promise.all(sightings);
  };
}

const keptNothing = ({ name }: Destination) => `the broker accepted it, but ${name} kept nothing`;

/** A forwarded message names the composite destination as its origin, which a selector reads as JMSDestination. */
async function findOn(node: ClassicNode, queues: Queue[], from: Destination, ids: SentIds, signal: AbortSignal) {
  const forwarded = `JMSDestination = ${stringLiteral(`${from.type.toLowerCase()}://${from.name}`)}`;
  const known = ids.filter((id) => id !== null);
  const selectors = known.map((id) => `${forwarded} AND ${selectIds([id])}`);
  const seen = new Set<string | null>();
  const takers: Sighting['takers'] = [];
  for (const queue of queues) {
    if (!(await lookUp(node, queue.name, [forwarded], signal))[0]) continue;
    const verdicts = await lookUp(node, queue.name, selectors, signal);
    const own = known.filter((_, at) => verdicts[at]);
    for (const id of own) seen.add(id);
    if (own.length > 0) takers.push({ queue, count: own.length });
  }
  const unseen = unknown(
    `${keptNothing(from)}, and it was not found on another queue. To be sure, set "configFile" in the connection`,
  );
  return { results: ids.map((id) => (seen.has(id) ? done : unseen)), takers };
}

/** As `watchForwarding`, for a move or copy from `source`. */
export async function watchTarget(
  node: ClassicNode,
  source: Queue,
  { name }: Queue,
  signal: AbortSignal,
): Promise<(ids: SentIds) => Promise<ItemResult[] | null>> {
  const check = await watchForwarding(node, [{ type: 'Queue', name }], signal, source.name);
  return async (ids) => (await check?.([ids]))?.[0]?.results ?? null;
}

/** The other queues that get what is put on `target`. Rejects where that could lose a message, or undo the job. */
export async function assessForwarding(
  node: ClassicNode,
  target: Queue,
  { source, retry }: { source?: Queue; retry?: boolean },
  signal: AbortSignal,
): Promise<Assessment> {
  const { name, forwardsOnly } = target;
  const { doubt, composites, mirrors } = await routingRules(node, signal);
  if (doubt || composites.length + mirrors.length === 0) return { notes: [], destinations: [target] };
  const address = (await new ClassicInventory(node).addresses(signal)).find((each) => each.name === name);
  const forwards = address?.forwards?.filter(({ from }) => from === 'anycast') ?? [];
  const names = [...new Set(forwards.map(({ queue }) => queue).filter((queue) => queue !== name))];
  const others = listOf(names);
  const isUnsure = forwards.some(({ queue }) => queue === name);
  const problem = [
    (forwardsOnly ?? isUnsure) && retry && 'so each of those would get the message again',
    (forwardsOnly ?? isUnsure) && !node.endpoint.brokerUrl && 'and without "brokerUrl" nothing shows that they arrive',
    forwardsOnly && forwards.every((each) => each.filter ?? each.doubt) && 'and it drops what no selector matches',
    isUnsure && 'and nothing shows which of them it keeps',
    forwards.some(({ queue }) => queue === source?.name) && `so the messages would come back to ${source?.name}`,
  ].find(Boolean);
  if (problem)
    throw unsafe(`${name} forwards to ${others || 'no queue'}, ${problem}.`, 'Name the queue that is to get them.');
  const note = forwardsOnly
    ? `${name} keeps nothing, and forwards to ${others}.`
    : `${name} also forwards to ${others}.`;
  return {
    notes: others ? [note] : [],
    destinations: [
      target,
      ...names.map((name) => ({ ...blankQueue, name, address: name, routingType: 'anycast' as const })),
    ],
  };
}
