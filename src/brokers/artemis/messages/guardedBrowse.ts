/** The only way to an AMQP browse on Artemis, where a careless one creates, purges or dead-letters. */
import type { StreamSummary } from '../../../core/capabilities/browsing';
import type { BrowsePlan, DialledPort, Scanner } from '../../../core/capabilities/scanning';
import { QueuescopeError } from '../../../core/errors';
import { formatCount, plural } from '../../../core/text';
import type { Queue } from '../../../core/topology';
import { browse } from '../../../transport/amqp/browser';
import type { AmqpPool } from '../../../transport/amqp/pool';
import { type ArtemisNode, ownClientPrefix } from '../node';
import { countMatching } from './counting';
import { proveSameBroker } from './messagingPort';
import { hasLostCount } from './miscount';
import { QueueControl, type QueueState } from './queueControl';

type Extent = Pick<BrowsePlan, 'filter' | 'expected' | 'limit' | 'typicalBytes'>;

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
  request: Extent,
): AsyncGenerator<Buffer[], void> {
  const { node, queue, signal } = control;
  refuseObstacle(node, queue);
  if (request.expected === 0) return;
  const connection = await pool.take(signal);
  let before: QueueState | undefined;
  let seen = 0;
  let finished = false;
  try {
    const state = await clearToBrowse(control);
    if (state.waiting === 0) return;
    before = state;
    for await (const batch of browse(connection, planFor(queue, state, request), signal)) {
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

/**
 * `guardedBrowse` of all that a filter matches, from the scan thread.
 * It asks management as little as it can, since that would take longer than most scans.
 */
export async function guardedScan(control: QueueControl, scanner: Scanner, filter: string): Promise<StreamSummary> {
  const { node, queue, signal } = control;
  refuseObstacle(node, queue);
  const matching = filter === '' ? null : await countMatching(control, filter);
  if (matching === 0 || (matching === null && queue.waitingCount === 0)) return summaryOf(0, 0);
  let cleared: QueueState | undefined;
  const prove = async (port: DialledPort) => {
    [cleared] = await Promise.all([clearToBrowse(control), proveSameBroker(node, port, signal)]);
  };
  await scanner.dial(node.endpoint, ownClientPrefix, prove, signal);
  const before = cleared ?? (await clearToBrowse(control));
  if (before.waiting === 0) return summaryOf(0, 0);
  const expected = matching ?? before.waiting;
  const check = async (short = true) => {
    await inspect(control, before, short);
    refuseObstacle(node, queue);
  };
  let seen: number;
  try {
    seen = await scanner.browse(planFor(queue, before, { filter, expected, limit: limitFor(expected) }), signal, check);
  } catch (error) {
    await inspectAfterStop(control, before);
    throw error;
  }
  await check(seen < expected);
  return summaryOf(seen, expected);
}

/** A browser also gets what arrives later, so with a fast producer it would never end. */
export function limitFor(expected: number): number {
  return 2 * expected + 1000;
}

export function summaryOf(seen: number, expected: number): StreamSummary {
  let partial =
    seen >= limitFor(expected) ? 'Messages arrived faster than they were read, so the newest are left out.' : null;
  if (seen < expected) {
    partial = `${formatCount(seen)} of ${plural(expected, 'message')} arrived. The rest left the queue meanwhile, or the broker could not convert them.`;
  }
  return { seen, expected, partial };
}

/** The last thing before attaching, since the broker would create a queue that has gone. */
async function clearToBrowse(control: QueueControl): Promise<QueueState> {
  const state = await control.state();
  if (state.DeliveringCount < 0) control.recordHarm(miscounted);
  refuseObstacle(control.node, {
    ...control.queue,
    purgeOnNoConsumers: state.PurgeOnNoConsumers,
    temporary: state.Temporary,
    consumerCount: state.ConsumerCount,
  });
  return state;
}

function planFor(queue: Queue, state: QueueState, extent: Extent): BrowsePlan {
  return {
    // A bare address would pick any of its queues, or subscribe to it.
    address: `${queue.address ?? queue.name}::${queue.name}`,
    capabilities: ['queue'],
    typicalBytes: Math.max(1, state.PersistentSize / Math.max(1, state.MessageCount)),
    ...extent,
  };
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
