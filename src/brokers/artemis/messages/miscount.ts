/**
 * Each time a browser meets a malformed Core message, the broker takes one off the queue's counts until it restarts.
 * A listing stops at that count, and so can hide healthy messages.
 */
import * as z from 'zod';
import { type QueueControl, type QueueState, readReply } from './queueControl';

/**
 * Consumers can keep the in-flight count above zero, so it is also compared with the messages that they really have.
 */
export async function hasLostCount(control: QueueControl, state: QueueState): Promise<boolean> {
  if (state.DeliveringCount < 0) return true;
  if (state.ConsumerCount === 0) return false;
  const reply = await control.call('countDeliveringMessages(java.lang.String)', 'AMQPriority IS NOT NULL');
  const again = await control.state();
  const counters = ['MessageCount', 'DeliveringCount', 'MessagesAdded'] as const;
  const steady = counters.every((counter) => again[counter] === state[counter]);
  return steady && state.DeliveringCount < readReply(z.number(), reply, 'count');
}

/** Why lists of this queue may be short, or `null`. Only a queue with recorded harm costs a request. */
export async function miscountNote(control: QueueControl): Promise<string | null> {
  const lost =
    (control.queue.deliveringCount ?? 0) < 0 ||
    (control.harm !== undefined && (await hasLostCount(control, await control.state())));
  return lost
    ? 'The broker has lost count of this queue, and may leave messages out of its lists until it restarts.'
    : null;
}
