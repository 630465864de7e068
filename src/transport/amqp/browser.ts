import type { Receiver } from 'rhea';
import type { BrowsePlan } from '../../model/capabilities/scanning';
import { cancelled, unsafe } from '../../base/errors';
import { inSlices } from '../../base/yielding';
import { tooLarge } from '../frameReader';
import { mostMessageBytes } from '../wireForm';
import type { AmqpConnection } from './connection';
import { refusal } from './refusal';
import { creditOf } from './rheaHooks';

/** More credit than this slows the broker itself. */
const mostCredit = 1000;
const bufferBytes = 16 * 1024 * 1024;
/** A link that is quiet for this long is asked whether it has more. */
const quietMs = 40;
/** Artemis can answer a drain with nothing in the middle of a queue, so one empty drain proves little. */
const emptyDrainsToEnd = 5;
/** Artemis 2.44 overlooks one drain in a few thousand, and answers when it is asked again. */
const askAgainMs = 2000;

/**
 * Yields the encoded messages of a queue in order, in batches, and takes none of them off it.
 * Nothing more is asked for while the caller works on a batch and the buffer is full.
 * A message may be a view of a larger buffer: copy one that is kept for long.
 */
export async function* browse(
  connection: AmqpConnection,
  plan: BrowsePlan,
  signal: AbortSignal,
): AsyncGenerator<Buffer[], void> {
  if (signal.aborted) throw cancelled();
  const browser = new Browser(connection, plan);
  const abort = () => connection.destroy(cancelled());
  const watch = connection.onDidFail(() => browser.wake());
  signal.addEventListener('abort', abort);
  try {
    await browser.attach(signal);
    for (let batch = await browser.next(signal); batch; batch = await browser.next(signal)) yield batch;
  } finally {
    watch.dispose();
    await browser.detach(signal);
    signal.removeEventListener('abort', abort);
  }
}

async function joinAll(batch: readonly (Buffer | Buffer[])[], signal: AbortSignal): Promise<Buffer[]> {
  const messages: Buffer[] = [];
  for (const frames of batch) messages.push(Array.isArray(frames) ? await join(frames, signal) : frames);
  return messages;
}

async function join(frames: readonly Buffer[], signal: AbortSignal): Promise<Buffer> {
  const whole = Buffer.allocUnsafe(frames.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  await inSlices(frames, (frame) => [(at += frame.copy(whole, at))], signal);
  return whole;
}

class Browser {
  private readonly receiver: Receiver;
  /** A message of several frames is joined only as it is handed over. */
  private batch: (Buffer | Buffer[])[] = [];
  private hasUnjoined = false;
  private batchBytes = 0;
  private parts: Buffer[] = [];
  private partBytes = 0;
  private seen = 0;
  private frames = 0;
  private typicalBytes: number;
  /** How many had been seen when the drain now under way was asked for. */
  private drainFrom: number | null = null;
  private askedAt = 0;
  private emptyDrains = 0;
  private ended = false;
  private waiter: (() => void) | null = null;

  constructor(
    private readonly connection: AmqpConnection,
    private readonly plan: BrowsePlan,
  ) {
    this.typicalBytes = plan.typicalBytes ?? bufferBytes / 8;
    const source = {
      address: plan.address,
      distribution_mode: 'copy' as const,
      capabilities: plan.capabilities,
      filter: plan.filter ? connection.container.filter.selector(plan.filter) : undefined,
    };
    this.receiver = connection.tap.openReceiver(
      { source, credit_window: 0, autoaccept: false, snd_settle_mode: 1 },
      { transfer: (payload, more, aborted) => this.take(payload, more, aborted) },
    );
    const refused = (error: unknown) => connection.destroy(refusal(error, connection.place, 'the browse'));
    this.receiver.on('receiver_drained', () => this.wake());
    this.receiver.on('receiver_close', () => this.ended || refused(this.receiver.error));
    this.receiver.session.on('session_error', () => refused(this.receiver.session.error));
  }

  /** No credit is given until the broker has agreed to send copies. */
  async attach(signal: AbortSignal): Promise<void> {
    await this.connection.until(this.receiver, 'receiver_open', signal);
    const source = this.receiver.source as { address?: string; distribution_mode?: string } | null;
    // A refusal is an attach with no source, and then a detach that says why.
    if (!source?.address) await this.connection.until(this.receiver, 'receiver_detached', signal);
    if (source?.distribution_mode !== 'copy') {
      const problem = `The AMQP port ${this.connection.place} would consume messages instead of browsing them.`;
      this.connection.destroy(unsafe(problem));
    }
  }

  async next(signal: AbortSignal): Promise<Buffer[] | null> {
    let heardAt = Date.now();
    for (let quiet = false; ;) {
      if (this.connection.failure) throw this.connection.failure;
      const { batch, hasUnjoined } = this;
      if (batch.length > 0) {
        this.typicalBytes = Math.max(this.batchBytes / batch.length, this.typicalBytes / 4);
        this.batch = [];
        this.batchBytes = 0;
        this.hasUnjoined = false;
        this.connection.hold(false);
      }
      this.steer(quiet);
      if (batch.length > 0) return hasUnjoined ? joinAll(batch, signal) : (batch as Buffer[]);
      if (this.ended) return null;

      const frames = this.frames;
      const woken = await this.nap();
      quiet = !woken && frames === this.frames && this.parts.length === 0;
      if (woken || frames !== this.frames) heardAt = Date.now();
      else if (Date.now() - heardAt > this.connection.timeoutMs) this.connection.destroy(this.connection.silent());
    }
  }

  wake(): void {
    this.waiter?.();
  }

  async detach(signal: AbortSignal): Promise<void> {
    this.ended = true;
    if (this.connection.failure) return;
    this.connection.hold(false);
    this.receiver.close();
    this.receiver.session.close();
    // The messages already read stay valid even if the connection fails now.
    await this.connection.until(this.receiver.session, 'session_close', signal).catch(() => undefined);
  }

  /** Credit flows freely while messages do. Only a drain tells a slow queue from the end of it. */
  private steer(quiet: boolean): void {
    const credit = creditOf(this.receiver);
    const enough = this.seen >= this.plan.expected;
    if (this.seen >= this.plan.limit) this.ended = true;
    if (this.ended) return;
    if (this.drainFrom !== null) {
      // No event follows a drain that used up its credit, so the credit is what tells.
      if (credit > 0) return quiet && Date.now() - this.askedAt > askAgainMs ? this.askToDrain() : undefined;
      this.emptyDrains = this.seen === this.drainFrom ? this.emptyDrains + 1 : 0;
      this.drainFrom = null;
      this.receiver.drain = false;
      this.ended = this.emptyDrains >= (enough ? 1 : emptyDrainsToEnd);
      if (this.ended) return;
    }
    const window = Math.max(1, Math.min(mostCredit, Math.floor(bufferBytes / this.typicalBytes)));
    if (credit <= window / 2) this.receiver.add_credit(Math.min(window, this.plan.limit - this.seen) - credit);
    if (quiet || enough) {
      this.drainFrom = this.seen;
      this.askToDrain();
    }
  }

  private askToDrain(): void {
    this.askedAt = Date.now();
    this.receiver.drain_credit();
  }

  private take(payload: Buffer, more: boolean, aborted: boolean): void {
    this.frames++;
    if (this.ended) return;
    let message: Buffer | Buffer[] = payload;
    let bytes = payload.length;
    if (more || aborted || this.parts.length > 0) {
      this.parts.push(payload);
      this.partBytes += payload.length;
      if (this.partBytes > mostMessageBytes) return this.connection.destroy(tooLarge());
      if (more && !aborted) return;
      [message, bytes] = [this.parts, this.partBytes];
      this.parts = [];
      this.partBytes = 0;
      if (aborted) return this.wake();
      this.hasUnjoined = true;
    }
    this.seen++;
    this.batch.push(message);
    this.batchBytes += bytes;
    // Credit counts messages, so it alone cannot stop a run of large ones among small ones.
    if (this.batchBytes > bufferBytes) this.connection.hold(true);
    this.wake();
  }

  /** Resolves to whether something happened before the link counted as quiet. */
  private nap(): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = (woken: boolean) => {
        clearTimeout(timer);
        this.waiter = null;
        resolve(woken);
      };
      const timer = setTimeout(finish, quietMs, false);
      this.waiter = () => finish(true);
    });
  }
}
