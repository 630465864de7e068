import { randomUUID } from 'node:crypto';
import type net from 'node:net';
import type { Endpoint } from '../../model/connection/endpoint';
import { cancelled, type ErrorKind, type Outcome, QueuescopeError, unwrap } from '../../base/errors';
import { signsOf } from '../brokerSigns';
import { FramedConnection } from '../framedConnection';
import type { ConnectionPool } from '../pool';
import { coreDelivery } from '../wireForm';
import { CoreReader, CoreWriter } from './values';
import { goodbyeMs } from '../portConnection';

export type CorePool = ConnectionPool<CoreConnection>;

export const packets = {
  ping: 10,
  disconnect: 11,
  consumerClosed: 12,
  error: 20,
  done: 21,
  createSession: 30,
  sessionCreated: 31,
  createQueue: -12,
  createConsumer: 40,
  queryQueue: 45,
  queueInfo: -14,
  closeSession: 69,
  credit: 70,
  send: 71,
  sendLarge: 72,
  sendPart: 73,
  closeConsumer: 74,
  message: coreDelivery,
  largeMessage: 76,
  part: 77,
  prompt: 78,
  askToSend: 79,
  maySend: 80,
  mayNotSend: 82,
  uniqueMetadata: 106,
  disconnectWithReason: 124,
} as const;

/** The newest protocol version that Artemis 2.19 accepts. Every later broker accepts it too. */
const version = 131;
const channels = { ping: 0, login: 1, session: 10 };
/** The broker cuts off a client that is silent for this long. */
const timeToLiveMs = 60_000;
/** The size of the parts in which a large body travels, either way. */
export const partBytes = 100 * 1024;
/** Where the fields of a packet start, after its type and channel. */
export const fieldsAt = 9;

const refusals: Record<number, [ErrorKind, string]> = {
  100: ['not-found', 'the queue does not exist'],
  103: ['invalid-input', 'it cannot read the selector'],
  105: ['not-permitted', 'your user lacks the permission'],
  108: ['unsupported', 'it does not speak this version of Core'],
  113: ['broker', 'it has seen that duplicate id before'],
  210: ['limit', 'the address is full'],
};

/** One logged-in Core session. */
export class CoreConnection extends FramedConnection {
  /** Takes the packets that answer no request. */
  onPacket: ((type: number, packet: Buffer) => void) | undefined;
  /** Replies come in the order of their requests. */
  private readonly awaited: { reply?: Outcome<CoreReader> }[] = [];

  /**
   * Takes plain data only, so that a worker thread can call it. `onAnswer` is called once the port has answered in
   * Core.
   */
  static open(
    endpoint: Endpoint,
    clientPrefix: string,
    signal: AbortSignal,
    onAnswer?: () => void,
  ): Promise<CoreConnection> {
    const clientId = `${clientPrefix}${randomUUID()}`;
    return FramedConnection.dial(
      endpoint,
      (url, dial) => new CoreConnection(endpoint, url, dial, clientId, onAnswer),
      signal,
    );
  }

  private constructor(
    endpoint: Endpoint,
    url: URL,
    dial: () => net.Socket,
    readonly clientId: string,
    private readonly onAnswer: (() => void) | undefined,
  ) {
    super('Core', endpoint, url, dial);
  }

  /** Starts a packet of this session. */
  packet(type: number, channel = channels.session): CoreWriter {
    return new CoreWriter().byte(type).long(channel);
  }

  /** For a packet that gets no reply. */
  post(packet: CoreWriter): void {
    this.write(packet.done());
  }

  /** Sends a request, and returns the object in which its reply will be stored. */
  ask(packet: CoreWriter): { reply?: Outcome<CoreReader> } {
    const slot = {};
    this.awaited.push(slot);
    this.post(packet);
    return slot;
  }

  async call(packet: CoreWriter, signal: AbortSignal): Promise<CoreReader> {
    const slot = this.ask(packet);
    await this.until(() => slot.reply !== undefined, signal);
    return unwrap(slot.reply ?? { ok: false, error: cancelled() });
  }

  /** Creates the queue on an address of the same name. The broker deletes both when this session ends. */
  async createTemporaryQueue(name: string, multicast: boolean, signal: AbortSignal): Promise<void> {
    const packet = this.packet(packets.createQueue).simpleString(name).simpleString(name);
    // No filter, not durable, temporary, with a reply, and not automatic.
    packet.boolean(false).boolean(false).boolean(true).boolean(true).boolean(false);
    // Any number of consumers, and no purge without one.
    await this.call(
      packet
        .byte(multicast ? 0 : 1)
        .int(-1)
        .boolean(false),
      signal,
    );
  }

  async close(): Promise<void> {
    if (this.failure) return;
    this.hold(false);
    await this.call(this.packet(packets.closeSession), AbortSignal.timeout(goodbyeMs)).catch(() => undefined);
    this.destroy(cancelled());
  }

  protected take(frame: Buffer): boolean {
    const type = frame.readInt8(0);
    switch (type) {
      case packets.ping:
        this.onAnswer?.();
        return false;
      case packets.disconnect:
      case packets.disconnectWithReason:
        this.destroy(this.hungUp());
        break;
      case packets.error:
      case packets.done:
      case packets.sessionCreated:
      case packets.queueInfo: {
        const reader = new CoreReader(frame, fieldsAt);
        const reply: Outcome<CoreReader> =
          type === packets.error ? { ok: false, error: this.refusal(reader) } : { ok: true, value: reader };
        const slot = this.awaited.shift();
        if (slot) slot.reply = reply;
        else if (!reply.ok) this.destroy(reply.error);
        break;
      }
      default:
        this.onPacket?.(type, frame);
    }
    return true;
  }

  protected async logIn(signal: AbortSignal): Promise<void> {
    const login = this.endpoint.amqpLogin ?? this.endpoint.login;
    const ping = () => this.packet(packets.ping, channels.ping).long(timeToLiveMs).done();
    this.socket.write('ARTEMIS');
    this.write(ping());
    this.beat(timeToLiveMs / 4, ping);
    const session = this.packet(packets.createSession, channels.login)
      .string(this.clientId)
      .long(channels.session)
      .int(version)
      .optionalString(login?.user ?? null)
      .optionalString(login?.password ?? null)
      .int(partBytes);
    // No XA; sends and acknowledgements commit themselves; no confirmation window, pre-acknowledgement or address.
    await this.call(session.boolean(false).boolean(true).boolean(true).int(-1).boolean(false).boolean(false), signal);
    // This is how a JMS client sets its client id, by which management then lists the connection. An older broker
    // shows that id only for a session that is marked as a JMS one.
    for (const key of ['jms-session', 'jms-client-id'])
      await this.call(this.packet(packets.uniqueMetadata).string(key).string(this.clientId).boolean(true), signal);
  }

  /** The broker's own text can quote a filter or a message, so only its code is kept. */
  private refusal(reader: CoreReader): QueuescopeError {
    const [kind, reason] = refusals[reader.int()] ?? ['broker', 'its log says why'];
    const { code } = signsOf(reader.optionalString() ?? '');
    return new QueuescopeError(kind, `${this.title} refused: ${reason}${code ? ` (${code})` : ''}.`, {
      code,
      nextStep: kind === 'not-permitted' ? "Ask the broker's administrator for that permission." : undefined,
    });
  }
}
