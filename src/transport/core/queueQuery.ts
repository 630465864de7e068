import { notFound, unsafe } from '../../base/errors';
import { type CoreConnection, packets } from './connection';

/**
 * The name that reaches this queue alone. It is queried on the connection that will browse, immediately before the
 * browse.
 */
export async function harmlessName(connection: CoreConnection, queue: string, signal: AbortSignal): Promise<string> {
  let name = queue;
  let info = await queueInfo(connection, name, signal);
  // An acceptor takes its `anycastPrefix` or `multicastPrefix` off a name, once.
  if (info.name && info.name !== queue && queue.endsWith(info.name)) {
    name = queue.slice(0, -info.name.length) + queue;
    info = await queueInfo(connection, name, signal);
  }
  if (!info.exists) throw notFound(`The queue ${queue} does not exist on this broker.`);
  if (info.name === queue && !info.purges) return name;
  const why =
    info.name === queue
      ? 'it purges itself when it has no consumer, and closing a browser sets that off'
      : 'the broker takes its name for that of another queue';
  throw unsafe(`Whole messages are not read from ${queue}: ${why}.`);
}

/** What the acceptor takes off a name: '' for nothing, and `null` where an older broker's answer names no queue. */
export async function prefixTakenOff(
  connection: CoreConnection,
  name: string,
  signal: AbortSignal,
): Promise<string | null> {
  const kept = (await queueInfo(connection, name, signal)).name;
  return kept && name.endsWith(kept) ? name.slice(0, -kept.length) : null;
}

/** The broker answers for it as for a queue, with a count of consumers that no queue has. */
export async function isManagementAddress(
  connection: CoreConnection,
  name: string,
  signal: AbortSignal,
): Promise<boolean> {
  return (await queueInfo(connection, name, signal)).consumers === -1;
}

async function queueInfo(connection: CoreConnection, queue: string, signal: AbortSignal) {
  const reply = await connection.call(connection.packet(packets.queryQueue).simpleString(queue), signal);
  const exists = reply.boolean();
  reply.skip(2);
  const consumers = reply.int();
  reply.skip(8);
  // Its filter and its address come first.
  const [, , name] = [reply.optionalSimpleString(), reply.optionalSimpleString(), reply.optionalSimpleString()];
  reply.skip(2);
  return { exists, consumers, name, purges: reply.boolean() };
}
