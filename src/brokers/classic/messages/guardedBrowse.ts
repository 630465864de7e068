/** The only way to an AMQP browse on Classic, where a careless one creates a queue or keeps an idle one alive. */
import { unsafe } from '../../../base/errors';
import { formatBytes } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import { browse } from '../../../transport/amqp/browser';
import { isSubscription } from '../inventoryRows';
import { nameProblem } from '../names';
import type { ClassicNode } from '../node';
import { mostContentBytes } from './contents';
import { readMemory } from './memory';
import type { Reader } from './messagingPorts';

/** Why this queue cannot be browsed over AMQP, as a sentence. It sends no request. */
export function whyNoBrowse({ endpoint, harm, identity }: ClassicNode, queue: Queue): string | null {
  if (isSubscription(queue))
    return 'Of a subscription the broker shows only text, and the first 255 bytes of anything else.';
  const shown = `Management gives only text, and bytes up to ${formatBytes(mostContentBytes)}`;
  const unavailableReason = nameProblem(queue.name) ?? harm.reasonFor(identity.id, queue.name);
  if (unavailableReason) return `${shown}, and no browser can be attached to this queue: ${unavailableReason}.`;
  return endpoint.amqpUrl ? null : `${shown}. For the rest, add "brokerUrl" to the connection.`;
}

/** Call it only where `whyNoBrowse` gives `null`. Without `expected` it reads all that the broker gives. */
export async function* guardedBrowse(
  { node, ports: { amqp: pool } }: Reader,
  queue: Queue,
  request: { filter?: string; expected?: number },
  signal: AbortSignal,
): AsyncGenerator<Buffer[], void> {
  const connection = await pool.take(signal);
  try {
    // Read immediately before attaching. A queue that holds a message is not idle, so no browser can prolong its life.
    const { size, mayLook, why, messageBytes } = await readMemory(node, queue.name, signal);
    if (size === 0) return;
    if (!mayLook) throw unsafe(`No browser is attached to ${queue.name}. ${why}`);
    const { filter, expected } = request;
    const plan = {
      address: `queue://${queue.name}`,
      filter,
      expected: expected ?? size,
      // With no policy entry a browser follows a fast producer for ever.
      limit: expected ?? 2 * size + 1000,
      typicalBytes: Math.ceil(messageBytes),
    };
    yield* browse(connection, plan, signal);
  } finally {
    pool.giveBack(connection);
  }
}
