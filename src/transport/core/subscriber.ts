import { randomUUID } from 'node:crypto';
import type { TailListener } from '../../model/capabilities/tailing';
import type { Endpoint } from '../../model/connection/endpoint';
import { cancelled, notFound } from '../../base/errors';
import { type CoreConnection, fieldsAt, packets, partBytes } from './connection';
import { bodyAt, bodyEndAt, encodeRecord, readRecord, trailerBytes } from './record';
import { CoreReader } from './values';
import { coreDelivery } from '../wireForm';
import { goodbyeMs } from '../portConnection';

const [loginChannel, channel, version, consumer, startDelivery] = [1, 11, 131, 1, 67];
/** Credit counts the bytes of whole packets. */
const windowBytes = 256 * 1024;

/**
 * Consumes from a queue of our own, in a session whose messages the broker acknowledges before it delivers them.
 * In any other, those on their way when the socket breaks would count as failed, and could be dead-lettered.
 */
export class CoreSubscriber {
  private spent = 0;
  /** `parts` is `null` for a body that is too large to keep. */
  private large: { head: Buffer; size: number; parts: Buffer[] | null } | null = null;

  constructor(
    private readonly connection: CoreConnection,
    private readonly listener: Pick<TailListener, 'mostBytes' | 'onMessage'>,
  ) {}

  async attach(queue: string, endpoint: Endpoint, signal: AbortSignal): Promise<void> {
    const { connection } = this;
    const login = endpoint.amqpLogin ?? endpoint.login;
    const session = connection.packet(packets.createSession, loginChannel).string(randomUUID()).long(channel);
    session
      .int(version)
      .optionalString(login?.user ?? null)
      .optionalString(login?.password ?? null)
      .int(partBytes);
    // No XA; all commits itself; no confirmation window; pre-acknowledgement; no address.
    await connection.call(
      session.boolean(false).boolean(true).boolean(true).int(-1).boolean(true).boolean(false),
      signal,
    );
    connection.onPacket = (type, packet) => this.take(type, packet);
    const create = connection.packet(packets.createConsumer, channel).long(consumer).simpleString(queue);
    // No filter, no browser, with a reply, at the usual priority.
    await connection.call(create.optionalSimpleString(null).boolean(false).boolean(true).int(0), signal);
    connection.post(connection.packet(startDelivery, channel));
    this.grant(windowBytes);
  }

  /** Closes the connection too. */
  async close(): Promise<void> {
    const { connection } = this;
    const goodbye = connection.packet(packets.closeSession, channel);
    await connection.call(goodbye, AbortSignal.timeout(goodbyeMs)).catch(() => connection.destroy(cancelled()));
    await connection.close();
  }

  private grant(bytes: number): void {
    this.connection.post(this.connection.packet(packets.credit, channel).long(consumer).int(bytes));
  }

  private take(type: number, packet: Buffer): void {
    if (type === packets.consumerClosed) {
      const problem = `${this.connection.title} ended the tail, as it does when its queue is deleted.`;
      return this.connection.destroy(notFound(problem));
    }
    if (type === packets.message) this.deliver(packet);
    else if (type === packets.largeMessage) this.beginLarge(new CoreReader(packet, fieldsAt));
    else if (type === packets.part) this.continueLarge(new CoreReader(packet, fieldsAt));
    else return;
    this.spent += packet.length + 4;
    if (this.spent < windowBytes / 2) return;
    this.grant(this.spent);
    this.spent = 0;
  }

  private deliver(packet: Buffer): void {
    const fits = packet.length <= this.listener.mostBytes;
    const bytes = fits ? Buffer.from(packet) : encodeRecord({ ...readRecord(packet), body: new Uint8Array() });
    this.listener.onMessage(bytes, packet.length);
  }

  private beginLarge(reader: CoreReader): void {
    reader.skip(12);
    const size = Number(reader.long());
    this.large = {
      head: Buffer.from(reader.bytes(reader.left)),
      size,
      parts: size > this.listener.mostBytes ? null : [],
    };
  }

  /** A large message is put together in the form of an ordinary one. */
  private continueLarge(reader: CoreReader): void {
    const { large } = this;
    if (!large) throw reader.fail('a part of a body came before its message');
    const [part, continues] = [reader.bytes(reader.int()), reader.boolean()];
    large.parts?.push(Buffer.from(part));
    if (continues) return;
    this.large = null;
    const bytes = Buffer.concat([Buffer.alloc(bodyAt), ...(large.parts ?? []), large.head, Buffer.alloc(trailerBytes)]);
    bytes[0] = coreDelivery;
    bytes.writeInt32BE(bytes.length - large.head.length - trailerBytes, bodyEndAt);
    this.listener.onMessage(bytes, bytes.length + (large.parts ? 0 : large.size));
  }
}
