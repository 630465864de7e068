import type { StepResult } from '../../../../model/capabilities/messageWrites';
import { settle } from '../../../../base/errors';
import { unknown } from '../../../../model/job';
import type { Envelope } from '../../../../model/message/message';
import { formatCount } from '../../../../base/text';
import { readUntil } from '../../../../base/waiting';
import type { ArtemisNode } from '../../node';
import { mayHaveDropped, readQueueCounters } from '../sending/readBack';
import type { QueueFacts } from './queueFacts';

const patienceMs = 5000;

export interface ArrivalTarget {
  name: string;
  /** How many messages it has taken since the step was prepared. */
  taken(signal: AbortSignal): Promise<number>;
  /** For each message of the step, whether it may have been dropped while others moved the counter. */
  dropped(signal: AbortSignal): Promise<boolean[]>;
}

/** `messages` are all those of the step. */
export function arrivalAt(node: ArtemisNode, target: QueueFacts, messages: readonly Envelope[]): ArrivalTarget {
  return {
    name: target.queue.name,
    taken: async (signal) => (await readQueueCounters(node, target.queue, signal)).MessagesAdded - target.MessagesAdded,
    dropped: (signal) => mayHaveDropped(node, target.queue, messages, { signal }),
  };
}

/**
 * Checks the broker's "done" against the destination: first its counter, which lags a write a little, then its state.
 */
export async function confirmArrival(
  results: StepResult[],
  destination: ArrivalTarget,
  signal: AbortSignal,
): Promise<StepResult[]> {
  const sent = results.filter(({ outcome }) => outcome === 'done').length;
  if (sent === 0) return results;
  const taken = await readUntil(
    () => settle(destination.taken(signal)),
    (taken) => !taken.ok || taken.value >= sent,
    { withinMs: patienceMs, firstMs: 5, everyMs: 250 },
  );
  const hasAll = taken.ok && taken.value >= sent;
  const dropped = hasAll ? await settle(destination.dropped(signal)) : undefined;
  const seen = !taken.ok
    ? `${destination.name} could not be read afterwards`
    : hasAll
      ? `it was not found on ${destination.name}, which can drop messages`
      : `${destination.name} took only ${formatCount(Math.max(0, taken.value))} of these ${formatCount(sent)}`;
  const doubt = unknown(`the broker reported success, but ${seen}`);
  return results.map((result, at) =>
    result.outcome === 'done' && (!dropped?.ok || dropped.value[at]) ? doubt : result,
  );
}
