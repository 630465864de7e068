/** A last-value queue destroys the message that it holds for a key when another with that key arrives. */
import { skipped, type ItemResult } from '../../../../model/job';
import type { Envelope } from '../../../../model/message/message';
import { listAll } from '../../messages/listing';
import { textOf } from '../../messages/messageIds';
import { QueueControl } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import type { QueueFacts } from './queueFacts';

/** A listing may cut a value, so those that begin alike count as one key. */
const comparedLength = 200;

export function lastValueNotes({ queue, lastValueKey }: QueueFacts): string[] {
  return lastValueKey
    ? [`${queue.name} keeps one message for each key. A message that would replace another there is skipped.`]
    : [];
}

/** For each message, the result that it gets without being sent, or `null` where it replaces nothing. */
export async function replacements(
  node: ArtemisNode,
  target: QueueFacts,
  messages: readonly (Envelope | undefined)[],
  signal: AbortSignal,
): Promise<(ItemResult | null)[]> {
  const keyOf = ({ properties }: Envelope) => textOf(properties, target.lastValueKey ?? '')?.slice(0, comparedLength);
  const taken = new Set<string | undefined>();
  for await (const page of listAll(new QueueControl(node, target.queue, signal), '')) {
    for (const { row } of page) taken.add(keyOf(row));
  }
  return messages.map((message) => {
    const key = message && keyOf(message);
    if (key !== undefined && taken.has(key)) {
      return skipped(`it would replace the message with the same last-value key on ${target.queue.name}`);
    }
    taken.add(key);
    return null;
  });
}
