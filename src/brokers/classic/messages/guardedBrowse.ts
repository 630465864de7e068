/** The only way to an AMQP browse on Classic, where a careless one creates a queue or keeps an idle one alive. */
import { QueuescopeError } from '../../../core/errors';
import { formatBytes } from '../../../core/text';
import type { Queue } from '../../../core/topology';
import { browse } from '../../../transport/amqp/browser';
import { AmqpConnection } from '../../../transport/amqp/connection';
import { ownClientPrefix } from '../../../transport/amqp/ownClient';
import type { AmqpPool } from '../../../transport/amqp/pool';
import { numberIn } from '../../native';
import { requireDestination } from '../destination';
import { readConnections, rowsOf } from '../inventory';
import { isSubscription } from '../inventoryRows';
import { nameObstacle } from '../names';
import type { ClassicNode } from '../node';
import { mostContentBytes } from './contents';

export interface Reader {
  node: ClassicNode;
  /** Its connections are logged in, and proven to lead to this broker. */
  pool: AmqpPool;
}

/** Logs in to the AMQP port, and proves that it leads to the broker that management speaks for. */
export async function dialSameBroker(
  { endpoint, management }: ClassicNode,
  signal: AbortSignal,
): Promise<AmqpConnection> {
  const connection = await AmqpConnection.open(endpoint, ownClientPrefix, signal);
  try {
    const [answer] = await management.bulk([readConnections(management, ['ClientId'], connection.clientId)], signal);
    if (rowsOf(answer).length > 0) return connection;
    const problem = `The broker that management speaks for does not list the connection to the AMQP port ${connection.place}, so that may lead to another broker.`;
    throw new QueuescopeError('unsafe', problem, {
      nextStep: 'Correct "amqpUrl" or "managementUrl", so that both name one broker.',
    });
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** Why this queue cannot be browsed over AMQP, as a sentence. It sends no request. */
export function browseObstacle({ endpoint }: ClassicNode, queue: Queue): string | null {
  if (isSubscription(queue))
    return 'Of a subscription the broker shows only text, and the first 255 bytes of anything else.';
  const shown = `Management gives only text, and bytes up to ${formatBytes(mostContentBytes)}`;
  const obstacle = nameObstacle(queue.name);
  if (obstacle) return `${shown}, and this queue cannot be browsed over AMQP: ${obstacle}.`;
  return endpoint.amqpUrl
    ? null
    : `${shown}. For the rest, switch on the broker's AMQP connector and add "amqpUrl" to the connection.`;
}

/** Call it only where `browseObstacle` gives none. Without `expected` it reads all that the broker gives. */
export async function* guardedBrowse(
  { node, pool }: Reader,
  queue: Queue,
  request: { filter?: string; expected?: number },
  signal: AbortSignal,
): AsyncGenerator<Buffer[], void> {
  const connection = await pool.take(signal);
  try {
    // Read last thing before attaching. A queue that holds a message is not idle, so no browser can prolong its life.
    const state = await requireDestination(node.management, 'Queue', queue.name, signal, [
      'QueueSize',
      'AverageMessageSize',
    ]);
    const size = numberIn(state, 'QueueSize') ?? 0;
    if (size === 0) return;
    const { filter, expected } = request;
    const plan = {
      address: `queue://${queue.name}`,
      filter,
      expected: expected ?? size,
      // With no policy entry a browser follows a fast producer for ever.
      limit: expected ?? 2 * size + 1000,
      typicalBytes: numberIn(state, 'AverageMessageSize') || undefined,
    };
    yield* browse(connection, plan, signal);
  } finally {
    pool.giveBack(connection);
  }
}
