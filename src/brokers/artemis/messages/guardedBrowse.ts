/** The only way to an AMQP browse on Artemis, where a careless one creates, purges or dead-letters. */
import { QueuescopeError } from '../../../core/errors';
import type { Queue } from '../../../core/topology';
import { browse } from '../../../transport/amqp/browser';
import type { AmqpPool } from '../../../transport/amqp/pool';
import type { ArtemisNode } from '../node';
import { hasLostCount } from './miscount';
import { QueueControl, type QueueState } from './queueControl';

const miscounted =
  'its count of messages in flight is too low, as happens once a browser has met a malformed Core message';

/** Why this queue must not or cannot be browsed over AMQP, as far as that is known without asking the broker. */
export function browseObstacle(node: ArtemisNode, queue: Queue): QueuescopeError | null {
  const unsafe = (why: string) =>
    new QueuescopeError('unsafe', `Whole messages are not read from ${queue.name}: ${why}.`);
  const address = queue.address ?? queue.name;
  const harm = node.harm.reasonFor(node.identity.id, queue.name);
  if (!node.endpoint.amqpUrl) {
    return new QueuescopeError(
      'unsupported',
      'Whole messages come over AMQP, and this connection has no AMQP address.',
      {
        nextStep: 'Add "amqpUrl" to it.',
      },
    );
  }
  if (harm !== undefined) return unsafe(harm);
  if ((queue.deliveringCount ?? 0) < 0) return unsafe(miscounted);
  if (queue.purgeOnNoConsumers)
    return unsafe('it purges itself when it has no consumer, and closing a browser sets that off');
  if (queue.temporary && !queue.consumerCount) {
    return unsafe('it is temporary and has no consumer, so closing a browser could remove it');
  }
  if (/\?|::/.test(`${address} ${queue.name}`) || address.endsWith(':')) {
    return unsafe('over AMQP the broker splits its name at "?" or "::", and would create another queue');
  }
  return null;
}

/**
 * Yields encoded messages, and rejects with `unsafe` after them if the queue then shows a sign of harm.
 * `expected` is how many management says match `filter`. With none, no browser is attached.
 */
export async function* guardedBrowse(
  control: QueueControl,
  pool: AmqpPool,
  request: { filter: string; expected: number; limit: number; typicalBytes?: number },
): AsyncGenerator<Buffer[], void> {
  const { node, queue, signal } = control;
  refuseObstacle(node, queue);
  if (request.expected === 0) return;
  const connection = await pool.take(signal);
  let before: QueueState | undefined;
  let seen = 0;
  let finished = false;
  try {
    // Read last thing before attaching, since the broker would create a queue that has gone.
    const state = await control.state();
    if (state.DeliveringCount < 0) control.recordHarm(miscounted);
    refuseObstacle(node, {
      ...queue,
      purgeOnNoConsumers: state.PurgeOnNoConsumers,
      temporary: state.Temporary,
      consumerCount: state.ConsumerCount,
    });
    if (state.waiting === 0) return;
    before = state;
    const plan = {
      // A bare address would pick any of its queues, or subscribe to it.
      address: `${queue.address ?? queue.name}::${queue.name}`,
      capabilities: ['queue'],
      typicalBytes: Math.max(1, state.PersistentSize / Math.max(1, state.MessageCount)),
      ...request,
    };
    for await (const batch of browse(connection, plan, signal)) {
      seen += batch.length;
      yield batch;
    }
    finished = true;
  } finally {
    pool.giveBack(connection);
    if (before && !finished) await inspectAfterStop(control, before);
  }
  await inspect(control, before, seen < request.expected);
  refuseObstacle(node, queue);
}

function refuseObstacle(node: ArtemisNode, queue: Queue): void {
  const obstacle = browseObstacle(node, queue);
  if (obstacle) throw obstacle;
}

/** A browse that was cut short may have done harm as well. A cancel does not wait for the answer. */
async function inspectAfterStop({ node, queue, signal }: QueueControl, before: QueueState): Promise<void> {
  const control = new QueueControl(node, queue, AbortSignal.timeout(node.endpoint.timeoutMs));
  const inspection = inspect(control, before, true).catch(() => undefined);
  if (!signal.aborted) await inspection;
}

async function inspect(control: QueueControl, before: QueueState, short: boolean): Promise<void> {
  const after = await control.state();
  const suspect = after.DeliveringCount < 0 || (short && after.MessagesKilled > before.MessagesKilled);
  if (suspect && (await hasLostCount(control, after))) control.recordHarm(miscounted);
}
