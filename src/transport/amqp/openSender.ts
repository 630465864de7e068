import type { MessageSender } from '../../model/capabilities/sending';
import type { AmqpPool } from './connection';
import { AmqpSender, type SenderTarget } from './sender';

/** `findTarget` runs immediately before attaching, since a broker would recreate a deleted target. */
export async function openAmqpSender(
  pool: AmqpPool,
  findTarget: () => Promise<SenderTarget>,
  signal: AbortSignal,
): Promise<MessageSender> {
  const connection = await pool.take(signal);
  try {
    const sender = await AmqpSender.open(connection, await findTarget(), signal);
    let closed: Promise<void> | undefined;
    return {
      send: (messages, signal) => sender.send(messages, signal),
      close: () => (closed ??= sender.close().finally(() => pool.giveBack(connection))),
    };
  } catch (error) {
    pool.giveBack(connection);
    throw error;
  }
}
