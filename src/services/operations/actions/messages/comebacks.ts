/** Stops a retry whose messages fail again. A message gets a new id on each way, so it goes by the queues' counters. */
import { setTimeout as sleep } from 'node:timers/promises';
import { QueuescopeError } from '../../../../core/errors';
import { formatCount } from '../../../../core/text';
import type { Queue } from '../../../../core/topology';
import type { ActionContext } from '../../action';

/** Fewer than this may be chance. */
const leastComebacks = 10;
const lookEvery = { ms: 200, messages: 50 };
/** Without a rate, a job could end before any consumer has had its say on the first messages. */
/** Nothing fails in a queue that has no consumer, until one attaches. */
const lookAtUnreadEveryMs = 1000;
const verdictWaitMs = 1000;

interface Verdicts {
  queue: Queue;
  back: number;
  fine: number;
}

/** Call the result before each step, with how many have been retried. It rejects once half of those finished have failed. */
export function comebackWatch(
  { reads }: ActionContext,
  source: Queue,
  targets: readonly Queue[],
  { isPaced, signal }: { isPaced: boolean; signal: AbortSignal },
): (done: number) => Promise<void> {
  // Where a broker does not count each queue's dead letters, what arrives on the source stands in for them.
  const isCounted = targets.every(({ killed }) => killed !== null);
  const watched = new Set((isCounted ? targets : [source]).map(({ name }) => name));
  const read = async () => {
    const [only] = isCounted ? targets : [source];
    if (only && watched.size === 1) return [await reads.inventory.queue(only.name, signal, only.scope ?? null)];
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
    back + fine < leastComebacks && !!queue.consumerCount && !queue.paused && !!queue.messageCount;

  let last: { at: number; done: number; isUnread: boolean } | undefined;
  return async (done) => {
    start ??= new Map((await read()).map((queue) => [queue.name, queue]));
    const isRecent = last && performance.now() - last.at < lookEvery.ms && done - last.done < lookEvery.messages;
    const isQuiet = last?.isUnread && performance.now() - last.at < lookAtUnreadEveryMs;
    if (done < leastComebacks || isRecent || isQuiet) return;
    let now = await verdicts(done);
    const until = last || isPaced ? 0 : performance.now() + verdictWaitMs;
    while (now.some(isAwaited) && performance.now() < until) {
      await sleep(25, undefined, { signal });
      now = await verdicts(done);
    }
    const isUnread = isCounted && now.every(({ queue, back }) => queue.consumerCount === 0 && back === 0);
    last = { at: performance.now(), done, isUnread };
    const failing = now.find(({ back, fine }) => back >= leastComebacks && back >= fine);
    if (!failing) return;
    const since = `${formatCount(failing.back)} ${isCounted ? 'from' : 'on'} ${failing.queue.name} since it began`;
    throw new QueuescopeError(
      'unsafe',
      `The retry stopped by itself: its messages keep coming back as dead letters (${since}).`,
      {
        nextStep: 'Fix the consumer, then retry one message first.',
      },
    );
  };
}
