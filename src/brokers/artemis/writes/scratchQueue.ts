/** A queue of our own, on an address of the same name, through which messages pass. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isKind, unexpectedReply } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { AmqpSender } from '../../../transport/amqp/sender';
import type { ConnectionPool, Pooled } from '../../../transport/pool';
import { blankQueue } from '../../native';
import { collect, listAll } from '../messages/listing';
import type { MessagingPorts } from '../messages/messagingPorts';
import { QueueControl } from '../messages/queueControl';
import type { ArtemisNode } from '../node';

export const destroyQueue = 'destroyQueue(java.lang.String,boolean,boolean)';
export const deliverMatching = 'deliverScheduledMessages(java.lang.String)';

export function scratchQueue(name: string, routingType: Queue['routingType'] = 'anycast'): Queue {
  return { ...blankQueue, name, address: name, routingType };
}

/** The broker removes it with the connection that made it, so no cut or crash leaves it behind. */
export async function withTemporaryQueue<T>(
  ports: MessagingPorts,
  multicast: boolean,
  signal: AbortSignal,
  work: (queue: Queue) => Promise<T>,
): Promise<T> {
  const lend = async <C extends Pooled>(pool: ConnectionPool<C>, create: (connection: C) => Promise<string>) => {
    const connection = await pool.take(signal);
    try {
      return await work(scratchQueue(await create(connection), multicast ? 'multicast' : 'anycast'));
    } finally {
      await connection.close();
      pool.giveBack(connection);
    }
  };
  if (await ports.serves('core', signal)) {
    const name = `queuescope.restore.${randomUUID()}`;
    return lend(ports.core, (connection) => connection.createTemporaryQueue(name, multicast, signal).then(() => name));
  }
  const target = { address: '', dynamic: true, capabilities: [multicast ? 'temporary-topic' : 'temporary-queue'] };
  return lend(ports.amqp, async (connection) => (await AmqpSender.open(connection, target, signal)).address);
}

/** The broker does not tell a user's roles, so only making one shows whether that is permitted. */
export function whyNoTemporaryQueue(ports: MessagingPorts, signal: AbortSignal): Promise<string | null> {
  return withTemporaryQueue(ports, false, signal, () => Promise.resolve(null)).catch((error: unknown) => {
    if (!isKind(error, 'not-permitted')) throw error;
    return 'Your user on the broker may not create a temporary queue, which takes "createAddress" and "createNonDurableQueue".';
  });
}

/** Its rows, once the scheduled messages among them are waiting too. Each keeps the due time that it carries. */
export async function listScratch(node: ArtemisNode, queue: Queue, signal: AbortSignal): Promise<MessageRow[]> {
  const control = new QueueControl(node, queue, signal);
  for (let looks = 0; (await control.state()).ScheduledCount > 0; looks++) {
    if (looks > 100) throw unexpectedReply(`The messages on ${queue.name} stay scheduled.`);
    await control.call(deliverMatching, '');
    if (looks > 0) await sleep(50);
  }
  return (await collect(listAll(control, ''))).map(({ row }) => row);
}
