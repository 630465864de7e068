import type { Delivery, EventContext, Sender } from 'rhea';
import * as z from 'zod';
import { cancelled, overLimit, QueuescopeError } from '../../base/errors';
import { formatBytes } from '../../base/text';
import type { AmqpConnection } from './connection';
import { refusal } from './refusal';
import { subscribe } from './subscriber';

export interface AmqpRequest {
  properties: Record<string, string>;
  body: string;
}

/** `rejected` where the broker would not take the request, which then gets no reply. */
export type AmqpReply = { properties: Record<string, unknown>; body: unknown } | 'rejected';

export const mostReplyBytes = 128 * 1024 ** 2;
/** Requests beyond these wait here, where a cancel still stops them. */
const mostUnanswered = 100;
const mostLanes = 4;

const replySchema = z.object({
  correlation_id: z.string(),
  application_properties: z.record(z.string(), z.unknown()).default({}),
  body: z.unknown().optional(),
});

/** A broker runs the requests of one session in turn, so each exchange gets a session to itself while there are any. */
interface Lane {
  sender: Sender;
  exchanges: number;
}

/** Request and reply on one connection, through one temporary queue. Nothing is ever sent twice. */
export class Requester {
  /** The temporary queue's name. */
  replyTo = '';
  private readonly lanes: Lane[] = [];
  private readonly waiting = new Map<string, (reply: AmqpReply) => void>();
  private readonly ids = new WeakMap<Delivery, string>();
  private sent = 0;
  private retired = false;

  static async open(
    connection: AmqpConnection,
    address: string,
    signal: AbortSignal,
    mostBytes = mostReplyBytes,
  ): Promise<Requester> {
    const requester = new Requester(connection, address);
    const onMessage = (bytes: Buffer, size: number) => {
      if (size <= mostBytes) return requester.arrived(bytes);
      const problem = `The reply from ${connection.place} is larger than ${formatBytes(mostBytes)}.`;
      connection.destroy(overLimit(problem));
    };
    const what = 'the link for management replies';
    const plan = { source: { dynamic: true }, what, credit: 2 * mostLanes * mostUnanswered, mostBytes, onMessage };
    requester.replyTo = await subscribe(connection, plan, signal);
    return requester;
  }

  private constructor(
    private readonly connection: AmqpConnection,
    private readonly address: string,
  ) {}

  get usable(): boolean {
    return !this.retired && !this.connection.failure;
  }

  /** Runs in order. Where it rejects, any number of the requests may have run. The time-out is for each reply. */
  exchange(requests: readonly AmqpRequest[], signal: AbortSignal): Promise<AmqpReply[]> {
    const { connection } = this;
    if (signal.aborted) return Promise.reject(cancelled());
    if (connection.failure) return Promise.reject(connection.failure);
    if (requests.length === 0) return Promise.resolve([]);
    const lane = this.freeLane();
    lane.exchanges++;
    return new Promise((resolve, reject) => {
      const replies: AmqpReply[] = [];
      const unanswered = new Set<string>();
      let next = 0;
      // After a cancel the lane stays taken, since the broker is still at work on it.
      const abort = () => reject(cancelled());
      const finish = (failure?: QueuescopeError) => {
        clearTimeout(timer);
        watch.dispose();
        signal.removeEventListener('abort', abort);
        for (const id of unanswered) this.waiting.delete(id);
        lane.exchanges--;
        if (failure) reject(failure);
        else resolve(replies);
        if (this.retired) this.retire();
      };
      const timer = setTimeout(() => {
        this.retired = true;
        finish(this.late());
      }, connection.timeoutMs);
      const watch = connection.onDidFail(finish);
      const advance = () => {
        for (let request; !signal.aborted && unanswered.size < mostUnanswered && (request = requests[next]);) {
          const index = next++;
          const id = this.send(lane, request, (reply) => {
            replies[index] = reply;
            unanswered.delete(id);
            timer.refresh();
            advance();
          });
          unanswered.add(id);
        }
        if (unanswered.size === 0) finish();
      };
      signal.addEventListener('abort', abort);
      advance();
    });
  }

  /** Takes no more work, and closes once what is under way has ended. */
  retire(): void {
    this.retired = true;
    if (this.lanes.every(({ exchanges }) => exchanges === 0)) void this.connection.close();
  }

  /** Lets the requests under way end first, since one of them may be a write. */
  close(): Promise<void> {
    return new Promise((resolve) => {
      if (this.connection.failure) return resolve();
      this.connection.onDidFail(() => resolve());
      this.retire();
    });
  }

  private send({ sender }: Lane, { properties, body }: AmqpRequest, onReply: (reply: AmqpReply) => void): string {
    const id = `r${++this.sent}`;
    this.waiting.set(id, onReply);
    const message = { reply_to: this.replyTo, correlation_id: id, application_properties: properties, body };
    this.ids.set(sender.send(message), id);
    return id;
  }

  private answer(id: string | undefined, reply: AmqpReply): void {
    const onReply = this.waiting.get(id ?? '');
    this.waiting.delete(id ?? '');
    onReply?.(reply);
  }

  private arrived(bytes: Buffer): void {
    const reply = replySchema.safeParse(this.connection.container.message.decode(bytes)).data;
    if (reply) this.answer(reply.correlation_id, { properties: reply.application_properties, body: reply.body });
  }

  private freeLane(): Lane {
    const [quietest] = this.lanes.toSorted((a, b) => a.exchanges - b.exchanges);
    if (quietest && (quietest.exchanges === 0 || this.lanes.length === mostLanes)) return quietest;
    const { connection } = this;
    const session = connection.rhea.create_session();
    session.begin();
    // If the address is not the broker's own after all, a topic keeps no request, where a queue would be created.
    const sender = session.open_sender({ target: { address: this.address, capabilities: ['topic'] } });
    const refused = (error: unknown) => connection.destroy(refusal(error, connection.place, 'the link to management'));
    sender.on('sender_close', () => refused(sender.error));
    session.on('session_error', () => refused(session.error));
    for (const event of ['rejected', 'released']) {
      sender.on(event, ({ delivery }: EventContext) => this.answer(delivery && this.ids.get(delivery), 'rejected'));
    }
    const lane = { sender, exchanges: 0 };
    this.lanes.push(lane);
    return lane;
  }

  private late(): QueuescopeError {
    const { place, timeoutMs } = this.connection;
    return new QueuescopeError(
      'timeout',
      `Management at ${place} did not answer within ${timeoutMs / 1000} s.`,
      `The broker may be busy, or its management address may not be ${this.address}.`,
    );
  }
}
