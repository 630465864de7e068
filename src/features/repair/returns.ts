/** Stops a retry whose messages fail again. The queues' counters tell when to look, and then its own messages are counted. */
import { unsafe } from '../../base/errors';
import { formatCount } from '../../base/text';
import { readUntil } from '../../base/waiting';
import type { Queue } from '../../model/topology';
import type { ActionContext } from '../../engine/writes/action';
import { reread } from '../../engine/writes/queueLock';
import type { SentMessages } from './sent';

/** Fewer than this may be chance. */
const leastReturns = 10;
const lookEvery = { ms: 200, messages: 50 };
/** Nothing fails in a queue that has no consumer, until one attaches. */
const lookAtUnreadEveryMs = 1000;
/** Without a rate, a job could end before any consumer has accepted or failed the first messages. */
const verdictWaitMs = 1000;
const mostExamined = 1000;

interface Verdicts {
  queue: Queue;
  back: number;
  fine: number;
}

/** Call the result before each step. It rejects once half of those finished have failed. */
export function watchReturns(
  context: ActionContext,
  source: Queue,
  targets: readonly Queue[],
  sent: SentMessages,
  { isPaced, signal }: { isPaced: boolean; signal: AbortSignal },
): () => Promise<void> {
  const { reads } = context;
  // Where an application makes the dead letters, or a broker does not count them, arrivals on the source stand in.
  const isCounted = !sent.originProperty && targets.every(({ killed }) => killed !== null);
  const watched = new Set((isCounted ? targets : [source]).map(({ name }) => name));
  const read = async () => {
    const [only] = isCounted ? targets : [source];
    if (only && watched.size === 1) return [await reread(context, only, signal)];
    return (await reads.inventory.queues(signal)).filter(({ name }) => watched.has(name));
  };
  let start: Map<string, Queue> | undefined;
  const verdicts = async (done: number): Promise<Verdicts[]> =>
    (await read()).map((queue) => {
      const grown = (key: 'killed' | 'added' | 'acknowledged') =>
        (queue[key] ?? 0) - (start?.get(queue.name)?.[key] ?? 0);
      return isCounted
        ? { queue, back: grown('killed'), fine: grown('acknowledged') }
        : { queue, back: grown('added'), fine: done - grown('added') };
    });
  const isAwaited = ({ queue, back, fine }: Verdicts) =>
    back + fine < leastReturns && !!queue.consumerCount && !queue.paused && !!queue.messageCount;

  let last: { at: number; done: number; isUnread: boolean } | undefined;
  let nextExamination = leastReturns;
  return async () => {
    const done = sent.size;
    start ??= new Map((await read()).map((queue) => [queue.name, queue]));
    const isRecent = last && performance.now() - last.at < lookEvery.ms && done - last.done < lookEvery.messages;
    const isQuiet = last?.isUnread && performance.now() - last.at < lookAtUnreadEveryMs;
    if (done < leastReturns || isRecent || isQuiet) return;
    const patience = { withinMs: last || isPaced ? 0 : verdictWaitMs, everyMs: 25, signal };
    const isDecided = (all: Verdicts[]) => !all.some(isAwaited);
    const now = await readUntil(() => verdicts(done), isDecided, patience);
    const isUnread = isCounted && now.every(({ queue, back }) => queue.consumerCount === 0 && back === 0);
    last = { at: performance.now(), done, isUnread };
    const suspects = now.reduce((sum, { back }) => sum + back, 0);
    if (suspects < nextExamination) return;
    nextExamination = suspects + Math.max(leastReturns, Math.ceil(suspects / 4));
    const own = await ownReturns({ ...context, signal }, source, sent);
    const isFailing = ([name, back]: [string, number]) => {
      const counted = now.find(({ queue }) => queue.name === name);
      const finished = Math.min(sent.countTo(name), counted ? counted.back + counted.fine : Infinity);
      return back >= leastReturns && 2 * back >= finished;
    };
    const [name, back] = [...own].find(isFailing) ?? [];
    if (back === undefined) return;
    const since = `${formatCount(back)} from ${name} since it began`;
    throw unsafe(
      `The retry stopped by itself: its messages keep coming back as dead letters (${since}).`,
      'Fix the consumer, then retry one message first.',
    );
  };
}

/** By the queue where they failed again. They are looked for at the tail. */
async function ownReturns(context: ActionContext, source: Queue, sent: SentMessages) {
  const { signal } = context;
  const now = await reread(context, source, signal);
  const arrivals = Math.max(0, (now.added ?? 0) - (source.added ?? 0));
  const limit = Math.min(mostExamined, arrivals);
  const tail = Math.max(0, (now.waitingCount ?? 0) - limit);
  const page = limit > 0 ? await context.reads.browsing?.page(now, { offset: tail, limit }, signal) : undefined;
  const own = sent.returnsAmong((page?.rows ?? []).map(sent.trailOf));
  // The newest messages are a sample for all of them.
  return new Map([...own].map(([queue, count]) => [queue, Math.round((count * arrivals) / limit)]));
}
