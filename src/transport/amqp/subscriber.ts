import type { Receiver, Source } from 'rhea';
import type { AmqpConnection } from './connection';
import { refusal } from './refusal';
import { creditOf } from './rheaHooks';

export interface SubscriberPlan {
  source: Partial<Source>;
  /** Completes the error message "The AMQP port ended ...". */
  what: string;
  /** How many messages may be on their way at once. */
  credit: number;
  /** Of a larger message only the first frames are kept. */
  mostBytes: number;
  /** `bytes` is a copy, and is shorter than `size` where the message was too large. */
  onMessage(bytes: Buffer, size: number): void;
}

/**
 * Consumes from a queue of our own. Messages come already settled, so none is ever redelivered or dead-lettered. The
 * link lasts as long as its connection, and ending it closes the connection. Resolves to the source's address.
 */
export async function subscribe(
  connection: AmqpConnection,
  plan: SubscriberPlan,
  signal: AbortSignal,
): Promise<string> {
  let parts: Buffer[] = [];
  let size = 0;
  const refill = () => {
    const credit = creditOf(receiver);
    if (credit <= plan.credit / 2) receiver.add_credit(plan.credit - credit);
  };
  const transfer = (payload: Buffer, more: boolean, aborted: boolean) => {
    if (size < plan.mostBytes) parts.push(payload.subarray(0, plan.mostBytes - size));
    size += payload.length;
    if (more && !aborted) return;
    const [bytes, whole] = [Buffer.concat(parts), size];
    [parts, size] = [[], 0];
    refill();
    if (!aborted) plan.onMessage(bytes, whole);
  };
  const receiver: Receiver = connection.tap.openReceiver(
    { source: plan.source as Source, credit_window: 0, autoaccept: false, snd_settle_mode: 1 },
    { transfer },
  );
  const refused = (error: unknown) => connection.destroy(refusal(error, connection.place, plan.what));
  receiver.on('receiver_close', () => refused(receiver.error));
  receiver.session.on('session_error', () => refused(receiver.session.error));
  await connection.until(receiver, 'receiver_open', signal);
  const address = (receiver.source as Partial<Source> | null)?.address;
  // A refusal is an attach with no source, and then a detach that says why.
  if (!address) await connection.until(receiver, 'receiver_detached', signal);
  refill();
  return address ?? '';
}
