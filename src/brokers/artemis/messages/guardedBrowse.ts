/** The only way to a browse on Artemis, where a careless one creates, purges or dead-letters. */
import type { BrowsePlan, DialledPort, Scanner, ScanProtocol } from '../../../model/capabilities/scanning';
import { browse } from '../../../transport/amqp/browser';
import { browseCore } from '../../../transport/core/browser';
import type { ConnectionPool, Pooled } from '../../../transport/pool';
import { ownClientPrefix } from '../../../transport/ownClient';
import { namesOf } from '../prefixes';
import { whyBrowseHarms, miscounted, queueProblem } from './protocolSplit';
import type { MessagingPorts } from './messagingPorts';
import { hasLostCount } from './miscount';
import { QueueControl, type QueueState } from './queueControl';
import { rethrowAfter } from '../../../base/errors';

/** One browse of the AMQP or the Core messages of a queue. `filter` must keep to that half, and `expected` is how many management says will come. */
export interface Pass extends Pick<BrowsePlan, 'filter' | 'expected' | 'limit' | 'typicalBytes'> {
  half: ScanProtocol;
  /** From `protocolFor`. If the messages are stored in the other protocol, the broker converts them. */
  protocol: ScanProtocol;
}

/** Yields encoded messages, and rejects with `unsafe` after them if the queue then shows a sign of harm. */
export async function* guardedBrowse(
  control: QueueControl,
  ports: MessagingPorts,
  pass: Pass,
): AsyncGenerator<Buffer[], void> {
  if (pass.expected === 0) return;
  yield* pass.protocol === 'core'
    ? through(ports.core, browseCore, control, ports, pass)
    : through(ports.amqp, browse, control, ports, pass);
}

async function* through<Connection extends Pooled>(
  pool: ConnectionPool<Connection>,
  read: (connection: Connection, plan: BrowsePlan, signal: AbortSignal) => AsyncIterable<Buffer[]>,
  control: QueueControl,
  ports: MessagingPorts,
  pass: Pass,
): AsyncGenerator<Buffer[], void> {
  const connection = await pool.take(control.signal);
  let before: QueueState | undefined;
  let seen = 0;
  let finished = false;
  try {
    const address = await sourceOf(control, ports, pass);
    const state = await clearToBrowse(control, ports, pass);
    if (state.waiting === 0) return;
    before = state;
    for await (const batch of read(connection, planFor(address, state, pass), control.signal)) {
      seen += batch.length;
      yield batch;
    }
    finished = true;
  } finally {
    pool.giveBack(connection);
    if (before && !finished) await inspectAfterStop(control, pass, before);
  }
  await inspect(control, pass, before, seen < pass.expected);
}

/** `guardedBrowse` from the scan thread. It gives how many messages came, and the queue's state just before. */
export async function guardedScan(
  control: QueueControl,
  ports: MessagingPorts,
  scanner: Scanner,
  pass: Pass,
): Promise<{ seen: number; before: QueueState }> {
  let cleared: QueueState | undefined;
  const prove = async (port: DialledPort) => {
    [cleared] = await Promise.all([clearToBrowse(control, ports, pass), ports.prove(port, control.signal)]);
  };
  await ports.logIn(() => scanner.dial(pass.protocol, control.node.endpoint, ownClientPrefix, prove));
  const address = await sourceOf(control, ports, pass);
  const before = cleared ?? (await clearToBrowse(control, ports, pass));
  if (before.waiting === 0) return { seen: 0, before };
  const seen = await scanner
    .browse(pass.protocol, planFor(address, before, pass), () => inspect(control, pass, before, true))
    .catch(rethrowAfter(() => inspectAfterStop(control, pass, before)));
  await inspect(control, pass, before, seen < pass.expected);
  return { seen, before };
}

const converts = ({ half, protocol }: Pass) => half !== protocol;

/** Call this immediately before attaching, since the broker would recreate a queue that has been deleted. */
async function clearToBrowse(control: QueueControl, ports: MessagingPorts, pass: Pass): Promise<QueueState> {
  const state = await control.state();
  if (converts(pass) && state.DeliveringCount < 0) control.recordHarm(miscounted);
  const queue = {
    ...control.queue,
    purgeOnNoConsumers: state.PurgeOnNoConsumers,
    temporary: state.Temporary,
    consumerCount: state.ConsumerCount,
  };
  const unavailableReason = queueProblem(ports, queue) ?? (converts(pass) ? whyBrowseHarms(control.node, queue) : null);
  if (unavailableReason) throw unavailableReason;
  return state;
}

async function sourceOf({ queue, signal }: QueueControl, ports: MessagingPorts, { protocol }: Pass): Promise<string> {
  // The Core browser asks the acceptor itself what it makes of a name.
  const source =
    protocol === 'core' ? queue.name : (await ports.prefixes('amqp', namesOf(queue), signal)).sourceOf(queue);
  if (typeof source !== 'string') throw source;
  return source;
}

function planFor(address: string, state: QueueState, { filter, expected, limit, typicalBytes }: Pass): BrowsePlan {
  return {
    address,
    capabilities: ['queue'],
    typicalBytes: typicalBytes ?? Math.max(1, state.PersistentSize / Math.max(1, state.MessageCount)),
    expected,
    limit,
    filter,
  };
}

/** A browse that was cut short may have done harm as well. A cancel does not wait for the answer. */
async function inspectAfterStop({ node, queue, signal }: QueueControl, pass: Pass, before: QueueState): Promise<void> {
  const control = new QueueControl(node, queue, AbortSignal.timeout(node.endpoint.timeoutMs));
  const inspection = inspect(control, pass, before, true).catch(() => undefined);
  if (!signal.aborted) await inspection;
}

/** Only a conversion does harm. */
async function inspect(control: QueueControl, pass: Pass, before: QueueState, short: boolean): Promise<void> {
  if (!converts(pass)) return;
  const after = await control.state();
  const suspect = after.DeliveringCount < 0 || (short && after.MessagesKilled > before.MessagesKilled);
  if (suspect && (await hasLostCount(control, after))) control.recordHarm(miscounted);
  const harm = whyBrowseHarms(control.node, control.queue);
  if (harm) throw harm;
}
