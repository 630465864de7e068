import { queueId } from './queueScope';
import { perSecond, type Rates } from './rates';
import { sumOf, unlistedInFlight, type Queue } from './topology';

/** One queue at one moment. */
export interface Reading extends Pick<Queue, 'added' | 'acknowledged'> {
  at: number;
  depth: number | null;
  /** Waiting or in flight, and so for consumers to work off. */
  backlog: number | null;
  inFlight: number | null;
}

/** Where a backlog is heading, by the last minute or so. */
export type Outlook =
  | { is: 'unknown' | 'empty' | 'keeping-up' }
  | { is: 'draining'; leftMs: number }
  | { is: 'growing'; perSecond: number }
  | { is: 'standing' };

const windowMs = 60_000;
/** Consumers that hold nothing and take nothing are not busy, so less time tells. */
const idleWindowMs = 5000;
const limits = { ms: 3_600_000, perQueue: 360, leastPerQueue: 8, inAll: 100_000 };

const figures = ['depth', 'backlog', 'inFlight', 'added', 'acknowledged'] as const;
const isSame = (a: Reading | undefined, b: Reading) => a !== undefined && figures.every((key) => a[key] === b[key]);

/** The readings of one broker's queues, oldest first. A stretch without change takes two, however long it is. */
export class Trends {
  private byQueue = new Map<string, Reading[]>();

  of(queue: Pick<Queue, 'name' | 'scope'>): readonly Reading[] {
    return this.byQueue.get(queueId(queue)) ?? [];
  }

  /**
   * Forgets the queues that have gone, and sets `stalledMs` on those whose backlog is not draining. `replacing` is for
   * a reading so soon after the last that a rate between them would be noise.
   */
  add(at: number, queues: readonly Queue[], { replacing = false } = {}): void {
    const before = this.byQueue;
    const most = Math.max(limits.leastPerQueue, Math.min(limits.perQueue, limits.inAll / queues.length));
    this.byQueue = new Map();
    for (const queue of queues) {
      const { messageCount: depth, deliveringCount: inFlight, added, acknowledged } = queue;
      const backlog = queue.waitingCount === null ? null : queue.waitingCount + (unlistedInFlight(queue) ?? 0);
      const reading = { at, depth, backlog, inFlight, added, acknowledged };
      const readings = before.get(queueId(queue)) ?? [];
      const [previous, last] = [readings.at(-2), readings.at(-1)];
      const wasQuiet = last !== undefined && isSame(previous, last);
      if (wasQuiet ? isSame(last, reading) : replacing) readings.pop();
      readings.push(reading);
      while (readings.length > most || at - (readings[1]?.at ?? at) > limits.ms) readings.shift();
      this.byQueue.set(queueId(queue), readings);
      queue.stalledMs = stalledMs(readings);
    }
  }
}

/** How many messages left between two readings, or `null` where no counter tells. */
function departed(from: Reading, to: Reading): number | null {
  if (from.acknowledged !== null && to.acknowledged !== null) return to.acknowledged - from.acknowledged;
  const [before, after] = [sumOf([from.depth, to.added]), sumOf([to.depth, from.added])];
  return before === null || after === null ? null : before - after;
}

/**
 * A backlog is not draining where it has not shrunk, and fewer messages have left than it
 * holds. A busy queue that always has a few messages passing through is therefore not stalled.
 */
function stalledMs(readings: readonly Reading[]): number | undefined {
  const now = readings.at(-1);
  if (!now?.backlog) return undefined;
  let since: number | undefined;
  let isIdle = true;
  for (const then of readings.slice(0, -1).reverse()) {
    const left = departed(then, now) ?? 0;
    if (!then.backlog || then.backlog > now.backlog || left >= now.backlog) break;
    isIdle &&= left === 0 && then.inFlight === 0 && now.inFlight === 0;
    if (now.at - then.at >= (isIdle ? idleWindowMs : windowMs)) since = then.at;
  }
  return since === undefined ? undefined : now.at - since;
}

/** The reading to compare the last with: that of a minute ago, or a later one from which the backlog has only fallen. */
function startOf(readings: readonly Reading[]): number {
  const last = readings.length - 1;
  const minuteAgo = readings.findLastIndex(({ at }) => (readings[last]?.at ?? 0) - at >= windowMs);
  const peak = readings.findLastIndex(({ backlog }, index) => (readings[index - 1]?.backlog ?? 0) <= (backlog ?? 0));
  return Math.max(0, minuteAgo, last - peak >= 2 ? peak : 0);
}

export function outlookOf(readings: readonly Reading[]): Outlook {
  const now = readings.at(-1);
  if (now?.backlog === 0) return { is: 'empty' };
  if (!now?.backlog) return { is: 'unknown' };
  const start = startOf(readings);
  const then = readings[start];
  if (!then || then === now || then.backlog === null) return { is: 'unknown' };
  // A quiet stretch may reach back far, and says nothing of how fast things have moved since.
  const spanMs = isSame(readings[start + 1], then) ? Math.min(now.at - then.at, windowMs) : now.at - then.at;
  const change = now.backlog - then.backlog;
  if (change < 0) return { is: 'draining', leftMs: (now.backlog / -change) * spanMs };
  if ((departed(then, now) ?? 0) >= now.backlog) return { is: 'keeping-up' };
  return change > 0 ? { is: 'growing', perSecond: (change / spanMs) * 1000 } : { is: 'standing' };
}

/** For each reading, the rates since the one before it. The first has those that follow it. */
export function ratesOf(readings: readonly Reading[]): Rates[] {
  return readings.map((_, index) => {
    const end = Math.max(1, index);
    const [from, to] = [readings[end - 1], readings[end]];
    if (!from || !to) return { in: null, out: null };
    const ms = to.at - from.at;
    return { in: perSecond(from.added, to.added, ms), out: perSecond(0, departed(from, to), ms) };
  });
}
