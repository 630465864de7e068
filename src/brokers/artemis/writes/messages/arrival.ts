import { setTimeout as sleep } from 'node:timers/promises';
import type { StepResult } from '../../../../core/capabilities/messageWrites';
import { settle } from '../../../../core/errors';
import { unknown } from '../../../../core/jobs/report';
import { formatCount } from '../../../../core/text';

const patienceMs = 5000;

export interface Destination {
  name: string;
  /** How many messages it has taken since the step was prepared. */
  taken(signal: AbortSignal): Promise<number>;
}

/** Holds the broker's "done" against the destination's own counter, which trails a write a little. */
export async function confirmArrival(
  results: StepResult[],
  destination: Destination,
  signal: AbortSignal,
): Promise<StepResult[]> {
  const sent = results.filter(({ outcome }) => outcome === 'done').length;
  if (sent === 0) return results;
  const deadline = Date.now() + patienceMs;
  for (let pause = 5; ; pause = Math.min(250, pause * 2)) {
    const taken = await settle(destination.taken(signal));
    if (taken.ok && taken.value >= sent) return results;
    if (!taken.ok || Date.now() > deadline) {
      const doubt = unknown(
        taken.ok
          ? `the broker reported success, but ${destination.name} took only ${formatCount(Math.max(0, taken.value))} of these ${formatCount(sent)}`
          : `the broker reported success, but ${destination.name} could not be read afterwards`,
      );
      return results.map((result) => (result.outcome === 'done' ? doubt : result));
    }
    await sleep(pause);
  }
}
