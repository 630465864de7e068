import { queueId } from './queueScope';
import type { Queue } from './topology';

/** Messages a second. `null` until two readings exist, and where a counter was reset between them. */
export interface Rates {
  in: number | null;
  out: number | null;
}

export interface RateSample {
  at: number;
  queues: readonly Pick<Queue, 'name' | 'scope' | 'added' | 'acknowledged'>[];
}

/** How fast a counter has risen. */
export function perSecond(from: number | null, to: number | null, ms: number): number | null {
  return from === null || to === null || to < from || ms <= 0 ? null : ((to - from) / ms) * 1000;
}

/** By `queueId`. */
export function ratesBetween(before: RateSample, after: RateSample): Map<string, Rates> {
  const earlier = new Map(before.queues.map((queue) => [queueId(queue), queue]));
  const rate = (from: number | null, to: number | null) => perSecond(from, to, after.at - before.at);
  const rates = new Map<string, Rates>();
  for (const queue of after.queues) {
    const old = earlier.get(queueId(queue));
    if (old)
      rates.set(queueId(queue), { in: rate(old.added, queue.added), out: rate(old.acknowledged, queue.acknowledged) });
  }
  return rates;
}
