/** A move or copy keeps the message's id, and the broker reports success even where the target then drops it. */
import type { MessageOperation, StepResult } from '../../../model/capabilities/messageWrites';
import { unsafe } from '../../../base/errors';
import { done, failed, unknown } from '../../../model/job';
import type { Queue } from '../../../model/topology';
import { flagIn, numberIn } from '../../native';
import { requireDestination } from '../destination';
import { isSubscription } from '../inventoryRows';
import type { ClassicNode } from '../node';
import { requirePlainName } from './destinations';

export type Transfer = Extract<MessageOperation, { target: Queue }>;

export interface TargetState {
  isPaused: boolean;
  hasConsumers: boolean;
}

/** Rejects where messages must not go there, and gives the target's state. */
export async function requireTarget(node: ClassicNode, target: Queue, signal: AbortSignal): Promise<TargetState> {
  const { name } = target;
  if (isSubscription(target)) {
    throw unsafe(`${name} is a subscription, and the broker cannot put a message on one alone.`);
  }
  requirePlainName(name);
  const state = await requireDestination(node.management, 'Queue', name, signal, ['Paused', 'ConsumerCount']);
  return { isPaused: flagIn(state, 'Paused') === true, hasConsumers: numberIn(state, 'ConsumerCount') !== 0 };
}

/**
 * The broker's own move resumes its target after each message, so a consumer can take one before it is looked for,
 * and no pause prevents that.
 */
export const suitsBrokersMove = ({ isPaused, hasConsumers }: TargetState): boolean => !isPaused && !hasConsumers;

/** The result of a move whose copy has arrived, from that of removing the original. */
export function afterCopy({ name }: Queue, removal: StepResult | undefined): StepResult {
  if (removal === done) return done;
  const both = `${name} got its copy, but the original`;
  return removal?.outcome === 'unknown'
    ? unknown(`${both} may not have been removed: ${removal.reason}`)
    : failed(`${both} was not removed: ${removal?.reason}`);
}
