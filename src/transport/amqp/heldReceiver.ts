import type { Receiver } from 'rhea';
import { cancelled } from '../../base/errors';
import { tooLarge } from '../frameReader';
import { goodbyeMs } from '../portConnection';
import { mostMessageBytes } from '../wireForm';
import type { AmqpConnection } from './connection';
import { refusal } from './refusal';
import { creditOf } from './rheaHooks';

const bufferBytes = 16 * 1024 * 1024;
/** A link that is quiet for this long is asked whether it has more. */
const quietMs = 40;
const [unsettled, settled] = [0, 1] as const;

/**
 * A receiver for a broker that may not honour copy mode. It asks for unsettled deliveries and never settles one, so
 * whatever it is sent stays the broker's. It has no credit until `take` is called.
 */
export class HeldReceiver {
  private readonly link: Receiver;
  private arrived: Buffer[] = [];
  private arrivedBytes = 0;
  private parts: Buffer[] = [];
  private partBytes = 0;
  private heardAt = 0;
  private closing = false;
  private wake: () => void = () => undefined;

  /** A refusal rejects, and ends the connection. */
  static async open(connection: AmqpConnection, address: string, mode: 'copy' | 'move', signal: AbortSignal) {
    const receiver = new HeldReceiver(connection, address, mode);
    await connection.until(receiver.link, 'receiver_open', signal);
    // A refusal is an attach with no source, and then a detach that says why.
    if (!receiver.source?.address) await connection.until(receiver.link, 'receiver_detached', signal);
    if (connection.failure) throw connection.failure;
    return receiver;
  }

  private constructor(
    private readonly connection: AmqpConnection,
    address: string,
    mode: 'copy' | 'move',
  ) {
    const source = { address, distribution_mode: mode === 'copy' ? mode : undefined };
    this.link = connection.tap.openReceiver(
      { source, credit_window: 0, autoaccept: false, snd_settle_mode: unsettled },
      { transfer: (payload, more, aborted) => this.receive(payload, more, aborted) },
    );
    const ended = (error: unknown) => this.closing || connection.destroy(refusal(error, connection.place, 'the read'));
    this.link.on('receiver_drained', () => this.wake());
    this.link.on('receiver_close', () => ended(this.link.error));
    this.link.session.on('session_error', () => ended(this.link.session.error));
  }

  /** Whether the broker's attach says that it sends copies, and leaves them unsettled. */
  get promisesCopies(): boolean {
    return this.source?.distribution_mode === 'copy' && this.link.snd_settle_mode !== settled;
  }

  /**
   * The next messages, with credit for `most` of them. It gives none after `patienceMs` of silence, or with `drain` as
   * soon as the broker says that it has no more.
   */
  async take(most: number, { patienceMs, drain }: { patienceMs: number; drain: boolean }, signal: AbortSignal) {
    const { connection, link } = this;
    let isDraining = false;
    this.heardAt = Date.now();
    if (this.arrived.length === 0 && !connection.failure && creditOf(link) < most) {
      link.drain = false;
      link.add_credit(most - creditOf(link));
    }
    for (;;) {
      if (signal.aborted) connection.destroy(cancelled());
      if (connection.failure) throw connection.failure;
      const silence = Date.now() - this.heardAt;
      if (this.parts.length > 0 && silence > connection.timeoutMs) connection.destroy(connection.silent());
      const isOver = this.parts.length === 0 && (silence > patienceMs || (isDraining && creditOf(link) === 0));
      if (this.arrived.length > 0 || isOver) break;
      if (drain && !isDraining && silence >= quietMs) {
        isDraining = true;
        link.drain_credit();
      }
      await this.nap();
    }
    this.arrivedBytes = 0;
    connection.hold(false);
    return this.arrived.splice(0);
  }

  async close(): Promise<void> {
    if (this.closing || this.connection.failure) return;
    this.closing = true;
    this.connection.hold(false);
    this.link.close();
    this.link.session.close();
    const deadline = AbortSignal.timeout(goodbyeMs);
    await this.connection.until(this.link.session, 'session_close', deadline).catch(() => undefined);
  }

  private get source() {
    return this.link.source as { address?: string; distribution_mode?: string } | null;
  }

  private receive(payload: Buffer, more: boolean, aborted: boolean): void {
    this.heardAt = Date.now();
    if (this.closing) return;
    this.parts.push(payload);
    if ((this.partBytes += payload.length) > mostMessageBytes) return this.connection.destroy(tooLarge());
    if (more && !aborted) return;
    // A copy, since a view would keep the socket's whole buffer alive.
    if (!aborted) this.arrived.push(Buffer.concat(this.parts));
    this.arrivedBytes += aborted ? 0 : this.partBytes;
    [this.parts, this.partBytes] = [[], 0];
    if (this.arrivedBytes > bufferBytes) this.connection.hold(true);
    this.wake();
  }

  private nap(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.wake(), quietMs);
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
