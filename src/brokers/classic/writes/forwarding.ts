/** A composite destination accepts a message, counts nothing, and passes it on or, where no selector matches, drops it. */
import { setTimeout as sleep } from 'node:timers/promises';
import { settle, unsafe } from '../../../base/errors';
import { listOf } from '../../../base/text';
import type { Forwarded, ForwardingCheck } from '../../../model/capabilities/sending';
import { done, failed, type ItemResult, unknown } from '../../../model/job';
import { queueId } from '../../../model/queueScope';
import type { Queue } from '../../../model/topology';
import { nativeOf, numberIn } from '../../native';
import { ClassicInventory } from '../inventory';
import { optionalAttributes, read } from '../management';
import type { Destination } from '../names';
import type { ClassicNode } from '../node';
import { routingRules } from '../routingRules';

/** A queue whose counter stands still for this long afterwards is taken to have no other producer. */
const quietMs = 250;
const useConfigFile = 'To be sure, set "configFile" in the connection';

async function takenBy({ management }: ClassicNode, targets: readonly Destination[], signal: AbortSignal) {
  const reads = targets.map(({ type, name }) => read(management.destination(type, name), ['EnqueueCount']));
  return (await management.bulk(reads, signal)).map((each) =>
    numberIn(nativeOf(optionalAttributes(each)), 'EnqueueCount'),
  );
}

/** Only a destination that has never counted a message can be one. Where it still counts none, all other counters are compared. */
export async function watchForwarding(
  node: ClassicNode,
  targets: readonly Destination[],
  signal: AbortSignal,
): Promise<ForwardingCheck | null> {
  const counts = await takenBy(node, targets, signal);
  if (!counts.includes(0)) return null;
  const readAll = async (signal: AbortSignal) => {
    const { queues } = await new ClassicInventory(node).survey(signal);
    const others = queues.filter(
      (queue) => !queue.holdsDeadLetters && !targets.some(({ name }) => name === queue.address),
    );
    return new Map(others.map((queue) => [queueId(queue), queue]));
  };
  const before = await readAll(signal);
  const check: ForwardingCheck = async (accepted) => {
    // The messages have left, so a cancel must not keep their fate from being learnt.
    const signal = AbortSignal.timeout(node.endpoint.timeoutMs * 3);
    const now = await takenBy(node, targets, signal);
    const passed = targets.map((_, at) => now[at] === 0 && Boolean(accepted[at]));
    const count = accepted.reduce((sum, each, at) => sum + (passed[at] ? each : 0), 0);
    if (count === 0) return null;
    const after = await readAll(signal);
    await sleep(quietMs);
    const later = await readAll(signal);
    const grown = [...after]
      .map(([id, queue]) => ({ id, queue, count: (queue.added ?? 0) - (before.get(id)?.added ?? 0) }))
      .filter((each) => each.count > 0);
    const takers = grown.filter((each) => each.count <= count && later.get(each.id)?.added === each.queue.added);
    const lead = `the broker accepted it, but ${listOf(targets.filter((_, at) => passed[at]).map(({ name }) => name))} kept nothing`;
    const result = takers.some((each) => each.count === count)
      ? done
      : grown.length > 0
        ? unknown(`${lead}, and no counter shows where it was forwarded. ${useConfigFile}`)
        : failed(`${lead} and no other queue took it, as when no selector of a composite destination matches`);
    return { targets: passed, result, takers: result === done ? takers : [] };
  };
  return async (accepted): Promise<Forwarded | null> => {
    const found = await settle(check(accepted));
    if (found.ok) return found.value;
    const result = unknown(`the broker accepted it, but its queues could not be read: ${found.error.problem}`);
    return { targets: counts.map((count) => count === 0), result, takers: [] };
  };
}

/**
 * For a move, copy or restore. The function that it gives takes how many the broker accepted, and says what became of
 * them, or `null` where the target kept them. Another producer's messages could have made a counter agree, so a
 * caller that goes on to remove the originals gives `holdsAll`, which looks for its messages on a queue.
 */
export async function watchTarget(
  node: ClassicNode,
  { name, forwardsOnly }: Queue,
  signal: AbortSignal,
  holdsAll?: (taker: string) => Promise<boolean>,
): Promise<(accepted: number) => Promise<ItemResult | null>> {
  // `forwardingNotes` has seen to it that some queue takes every message.
  if (forwardsOnly) return () => Promise.resolve(done);
  const check = await watchForwarding(node, [{ type: 'Queue', name }], signal);
  return async (accepted) => {
    const found = await check?.([accepted]);
    if (!holdsAll || found?.result !== done) return found?.result ?? null;
    for (const { queue, count } of found.takers)
      if (count === accepted && queue.scope === undefined && (await holdsAll(queue.name))) return done;
    return unknown(`the broker accepted it, but ${name} kept nothing, and it was not seen elsewhere. ${useConfigFile}`);
  };
}

/** Says which other queues get what is put on `target`. Rejects where that could lose a message, or undo the job. */
export async function forwardingNotes(
  node: ClassicNode,
  target: Queue,
  { source, retry }: { source?: Queue; retry?: boolean },
  signal: AbortSignal,
): Promise<string[]> {
  const { name, forwardsOnly } = target;
  const { doubt, composites, mirrors } = await routingRules(node, signal);
  if (doubt || composites.length + mirrors.length === 0) return [];
  const address = (await new ClassicInventory(node).addresses(signal)).find((each) => each.name === name);
  const forwards = address?.forwards?.filter(({ from }) => from === 'anycast') ?? [];
  const others = listOf([...new Set(forwards.map(({ queue }) => queue).filter((queue) => queue !== name))]);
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
  if (!others) return [];
  return [forwardsOnly ? `${name} keeps nothing, and forwards to ${others}.` : `${name} also forwards to ${others}.`];
}
