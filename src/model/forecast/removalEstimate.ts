/** Turns readings of a broker into windows of time. The broker's own timer is never shown, so it is bounded by what was seen. */
import type { Destination, PurgeRule, InactiveStatus } from '../capabilities/forecasting';

/** A stretch of time in which something has stayed the same. */
export interface Period {
  mark: string;
  /** When it was first seen in this state. The period began no later. */
  since: number;
  /** When it was last seen in another state, or the broker started. The period began no sooner. */
  notBefore: number | null;
}

export interface RemovalEstimate extends Destination {
  verdict: 'kept' | 'at-risk' | 'unknown';
  reason: string;
  rule: PurgeRule | null;
  /** The window in which it would go if nothing used it. `latest` is `null` once that has passed. */
  earliest: number | null;
  latest: number | null;
  /** Since when it has been seen empty and unused. */
  idleSince: number | null;
}

/** The `cause` of the error for a destination that the broker removed as inactive. */
export const removedAsInactive = 'removed as inactive';

export function destinationKey({ kind, name }: Destination): string {
  return `${kind}:${name}`;
}

/**
 * Carries periods from one reading to the next. `from` is when the earlier reading began, and `at` when this one ended.
 */
export function advance(
  periods: ReadonlyMap<string, Period>,
  statuses: readonly InactiveStatus[],
  markOf: (status: InactiveStatus) => string | null,
  { from, at }: { from: number | null; at: number },
): Map<string, Period> {
  const next = new Map<string, Period>();
  for (const status of statuses) {
    const [key, mark] = [destinationKey(status), markOf(status)];
    const before = periods.get(key);
    if (mark !== null) next.set(key, before?.mark === mark ? before : { mark, since: at, notBefore: from });
  }
  return next;
}

const overdue =
  'It has outlived the time by which it should have gone. A client may attach now and then, or the broker may run with other settings.';

export function estimateOf(
  { name, kind, fate }: InactiveStatus,
  { timer, risk, idle }: Partial<Record<'timer' | 'risk' | 'idle', Period>>,
  now: number,
): RemovalEstimate {
  const { verdict, reason, rule = null } = fate;
  const estimate = { name, kind, verdict, reason, rule, earliest: null, latest: null, idleSince: idle?.since ?? null };
  if (fate.verdict !== 'at-risk') return estimate;
  const earliest = Math.max(now, (timer?.notBefore ?? -Infinity) + fate.afterMs);
  const latest = Math.max((timer?.since ?? now) + fate.afterMs, risk?.since ?? now) + fate.slackMs;
  return latest < now ? { ...estimate, earliest, reason: `${reason} ${overdue}` } : { ...estimate, earliest, latest };
}
