import * as z from 'zod';
import type { Period } from '../../model/forecast/removalEstimate';
import { type StateStore, storedState } from '../../base/storedState';

const storedSchema = z.object({
  startedAt: z.number().nullable(),
  /** A destination's key, its counters, and since when it has been seen so. */
  idle: z.array(z.tuple([z.string(), z.string(), z.number()])),
});
const storedFor = (broker: string) => storedState(`idle:${broker}`, storedSchema);

/** The broker's start is worked out from its uptime, so it varies by as much as a request takes. */
const sameStartMs = 60_000;

export function isSameRun(one: number | null, other: number | null): boolean {
  return one === null || other === null || Math.abs(one - other) < sameStartMs;
}

/**
 * Since when each destination has been seen empty and unused. It outlives the window: counters that have not moved
 * show that no message passed while nobody looked, as long as the broker has not restarted and reset them.
 */
export class Idleness {
  constructor(private readonly state: StateStore) {}

  read(broker: string, startedAt: number | null): Map<string, Period> {
    const stored = storedFor(broker).read(this.state);
    const idle = stored && isSameRun(stored.startedAt, startedAt) ? stored.idle : [];
    return new Map(idle.map(([key, mark, since]) => [key, { mark, since, notBefore: null }]));
  }

  async write(broker: string, startedAt: number | null, periods: ReadonlyMap<string, Period>): Promise<void> {
    const rowsOf = (all: ReadonlyMap<string, Period>) =>
      [...all].map(([key, { mark, since }]) => [key, mark, since] satisfies [string, string, number]);
    if (JSON.stringify(rowsOf(periods)) === JSON.stringify(rowsOf(this.read(broker, startedAt)))) return;
    await storedFor(broker).write(this.state, { startedAt, idle: rowsOf(periods) });
  }
}
