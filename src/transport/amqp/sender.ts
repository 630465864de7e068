import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Delivery, EventContext, Sender } from 'rhea';
import type { SendOutcome, SendResult } from '../../model/capabilities/sending';
import { cancelled, QueuescopeError } from '../../base/errors';
import { cancelGraceMs, creditWaitMs, heldBack, slowestUpload } from '../sendPacing';
import type { AmqpConnection } from './connection';
import { refusal } from './refusal';

export interface SenderTarget {
  address: string;
  capabilities?: string[];
  /** The broker makes a temporary queue, and names it. */
  dynamic?: boolean;
}

const mostUnanswered = 500;
const mostUnansweredBytes = 8 * 1024 * 1024;
/** rhea writes all that it was given in one go, with a system call for each. */
const mostPerTurn = 100;

/** Sends encoded messages as they are, in order, with many under way at once. */
export class AmqpSender {
  private readonly link: Sender;
  private closing = false;
  private wake: () => void = () => undefined;
  private answer: (delivery: Delivery, outcome: SendOutcome) => void = () => undefined;

  static async open(connection: AmqpConnection, target: SenderTarget, signal: AbortSignal): Promise<AmqpSender> {
    const sender = new AmqpSender(connection, target);
    await connection.until(sender.link, 'sender_open', signal);
    // A refusal is an attach with no target, and then a detach that says why.
    if (!sender.address) await connection.until(sender.link, 'sender_detached', signal);
    return sender;
  }

  private constructor(
    private readonly connection: AmqpConnection,
    private readonly target: SenderTarget,
  ) {
    const session = connection.rhea.create_session();
    session.begin();
    this.link = session.open_sender({ target, snd_settle_mode: 0 });
    const ended = (error: unknown) => this.closing || connection.destroy(refusal(error, connection.place, 'the send'));
    this.link.on('sender_close', () => ended(this.link.error));
    session.on('session_error', () => ended(session.error));
    this.link.on('sendable', () => this.wake());
    const on = (event: string, outcome: (delivery: Delivery) => SendOutcome) =>
      this.link.on(event, ({ delivery }: EventContext) => delivery && this.answer(delivery, outcome(delivery)));
    on('accepted', () => ({ status: 'accepted' }));
    on('rejected', (delivery) => ({ status: 'rejected', reason: rejection(delivery) }));
    // rhea reports "modified" as this too.
    on('released', () => ({ status: 'rejected', reason: 'the broker handed it back' }));
    on('settled', () => ({ status: 'unknown', reason: 'the broker settled it without saying whether it took it' }));
  }

  /** The address that the broker confirmed. */
  get address(): string {
    return (this.link.target as { address?: string } | null)?.address ?? '';
  }

  /** Never rejects. A time-out ends the connection, so that nothing that was given up on can still go out. */
  async send(messages: readonly Uint8Array[], signal: AbortSignal): Promise<SendResult> {
    const { connection, link } = this;
    const outcomes: SendOutcome[] = [];
    const unanswered = new Map<Delivery, { index: number; bytes: number }>();
    let [sent, bytes, heardAt] = [0, 0, Date.now()];
    let cancelledAt: number | undefined;
    this.answer = (delivery, outcome) => {
      const entry = unanswered.get(delivery);
      if (!entry) return;
      unanswered.delete(delivery);
      outcomes[entry.index] = outcome;
      bytes -= entry.bytes;
      heardAt = Date.now();
      this.wake();
    };
    const watch = connection.onDidFail(() => this.wake());
    while (!connection.failure) {
      const endOfTurn = sent + mostPerTurn;
      // rhea queues what has no credit yet, and such a message could not be told from one that went out.
      for (let room = signal.aborted ? 0 : spareCredit(link, unanswered.keys()); room > 0 && sent < endOfTurn; room--) {
        const message = messages[sent];
        if (!message || !link.sendable() || unanswered.size >= mostUnanswered || bytes >= mostUnansweredBytes) break;
        const delivery = link.send(Buffer.from(message.buffer, message.byteOffset, message.length), undefined, 0);
        unanswered.set(delivery, { index: sent++, bytes: message.length });
        bytes += message.length;
        heardAt = Date.now();
      }
      if (sent === endOfTurn) {
        await nextTurn();
        continue;
      }
      if (unanswered.size === 0 && (sent === messages.length || signal.aborted)) break;
      if (signal.aborted) cancelledAt ??= Date.now();
      const starved = unanswered.size === 0;
      const patience = starved
        ? Math.min(creditWaitMs, connection.timeoutMs)
        : connection.timeoutMs + bytes / slowestUpload;
      const left = (cancelledAt === undefined ? heardAt + patience : cancelledAt + cancelGraceMs) - Date.now();
      if (left > 0) await this.nap(left, signal);
      else connection.destroy(signal.aborted ? cancelled() : this.stalled(starved, patience));
    }
    watch.dispose();
    const failure = connection.failure ?? (sent < messages.length ? cancelled() : null);
    const reason = failure?.problem ?? '';
    return {
      outcomes: messages.map((_, index) => outcomes[index] ?? { status: index < sent ? 'unknown' : 'unsent', reason }),
      failure,
    };
  }

  async close(): Promise<void> {
    if (this.closing || this.connection.failure) return;
    this.closing = true;
    this.link.close();
    this.link.session.close();
    const deadline = AbortSignal.timeout(cancelGraceMs);
    await this.connection.until(this.link.session, 'session_close', deadline).catch(() => undefined);
  }

  private stalled(starved: boolean, waitedMs: number): QueuescopeError {
    if (starved) return heldBack(this.target.address, waitedMs);
    const within = `within ${Math.round(waitedMs / 100) / 10} s`;
    return new QueuescopeError('timeout', `The AMQP port ${this.connection.place} did not answer ${within}.`);
  }

  private nap(ms: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        signal.removeEventListener('abort', finish);
        resolve();
      };
      const timer = setTimeout(finish, ms);
      signal.addEventListener('abort', finish);
      this.wake = finish;
    });
  }
}

/** rhea takes credit off only as it writes a delivery, which is later than `send`. */
function spareCredit(link: Sender, unanswered: Iterable<Delivery>): number {
  const { credit, session } = link as unknown as {
    credit: number;
    session: { outgoing: { next_pending_delivery: number } };
  };
  return credit - [...unanswered].filter(({ id }) => id >= session.outgoing.next_pending_delivery).length;
}

function rejection(delivery: Delivery): string {
  const { error } = (delivery.remote_state ?? {}) as { error?: { condition?: string; description?: string } };
  // The broker may go on to print the message itself, and reasons reach the journal.
  const reason = (error?.description ?? error?.condition)?.replace(/\s*\w*Message\w*\s*[[(].*$/s, '');
  return reason ? `the broker rejected it: ${reason}` : 'the broker rejected it';
}
