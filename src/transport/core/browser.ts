import type { BrowsePlan } from '../../model/capabilities/scanning';
import { notFound, QueuescopeError } from '../../base/errors';
import { tooLarge } from '../frameReader';
import { coreDelivery, mostMessageBytes } from '../wireForm';
import { type CoreConnection, fieldsAt, packets } from './connection';
import { harmlessName } from './queueQuery';
import { bodyAt, bodyEndAt, readRecord, trailerBytes } from './record';
import { CoreReader } from './values';

/** Credit counts the bytes of whole packets. This much is all that can arrive unasked, but for the last packet. */
const windowBytes = 2 * 1024 * 1024;
const markerProperty = '_hornetq.forced.delivery.seq';
/** With fewer messages than management counted, the end must show this often. */
const emptyPromptsWhenShort = 3;

let lastConsumer = 0;

/**
 * Yields the encoded messages of a queue in order, once each, and takes none of them off it.
 * A message may be a view of a larger buffer: copy one that is kept for long.
 */
export async function* browseCore(
  connection: CoreConnection,
  plan: BrowsePlan,
  signal: AbortSignal,
): AsyncGenerator<Buffer[], void> {
  const browser = new Browser(connection, { ...plan, address: await harmlessName(connection, plan.address, signal) });
  await browser.attach(signal);
  try {
    for (let batch = await browser.next(signal); batch; batch = await browser.next(signal)) yield batch;
  } finally {
    await browser.detach(signal);
  }
}

class Browser {
  private readonly id = ++lastConsumer;
  private batch: Buffer[] = [];
  /** `stalledAt` is when a prompt first brought no further part of it. */
  private large: { raw: Buffer; filled: number; stalledAt?: number } | null = null;
  /** A paging queue that is trimmed meanwhile delivers some twice. Ids are dense, so each has one bit. */
  private readonly ids = new Map<number, number>();
  private seen = 0;
  /** Credit that has been used and not given back. */
  private spent = 0;
  /** `fruitless` while nothing has come since the prompt, which went with all credit in hand. */
  private prompt: 'none' | 'fruitless' | 'fruitful' = 'none';
  private emptyPrompts = 0;
  private hasMetLarge = false;

  constructor(
    private readonly connection: CoreConnection,
    private readonly plan: BrowsePlan,
  ) {}

  async attach(signal: AbortSignal): Promise<void> {
    const { connection, plan } = this;
    const create = connection.packet(packets.createConsumer).long(this.id).simpleString(plan.address);
    // Browse only, with a reply, at the usual priority.
    await connection.call(
      create
        .optionalSimpleString(plan.filter || null)
        .boolean(true)
        .boolean(true)
        .int(0),
      signal,
    );
    connection.onPacket = (type, packet) => this.take(type, packet);
    this.spent = windowBytes;
  }

  async next(signal: AbortSignal): Promise<Buffer[] | null> {
    for (;;) {
      const { batch, plan, seen } = this;
      const hasEnded = seen >= plan.limit || this.emptyPrompts >= (seen >= plan.expected ? 1 : emptyPromptsWhenShort);
      if (!hasEnded) this.steer();
      this.batch = [];
      if (batch.length > 0) return batch;
      if (hasEnded) return null;
      const isDue = () => this.batch.length > 0 || this.prompt === 'none' || this.spent >= windowBytes / 2;
      await this.connection.until(isDue, signal);
    }
  }

  /** The messages already read stay valid even if the connection fails now. */
  async detach(signal: AbortSignal): Promise<void> {
    const { connection } = this;
    if (this.emptyPrompts === 0 || this.prompt !== 'none') await this.halt(signal).catch(() => undefined);
    connection.onPacket = undefined;
    await connection.call(connection.packet(packets.closeConsumer).long(this.id), signal).catch(() => undefined);
  }

  /**
   * Artemis goes on with large messages for a browser that has been closed, and from 2.29 logs errors as it does.
   * So the credit is taken back, and a marker shows that the deliveries under way have ended. Each step of a large
   * message queues the next one, which may fall behind that marker, so after such a message a second one is awaited.
   */
  private async halt(signal: AbortSignal): Promise<void> {
    const { connection } = this;
    let [unanswered, isClosed] = [this.prompt === 'none' ? 0 : 1, false];
    connection.onPacket = (type, packet) => {
      if (consumerOf(type, packet) !== this.id) return;
      if (type === packets.consumerClosed) isClosed = true;
      else if (type === packets.largeMessage) this.hasMetLarge = true;
      else if (type === packets.message && isMarker(packet)) unanswered--;
    };
    const awaitMarker = () => {
      unanswered++;
      this.sendPrompt();
      return connection.until(() => isClosed || unanswered === 0, signal);
    };
    this.sendCredit(0);
    await awaitMarker();
    if (this.hasMetLarge) await awaitMarker();
  }

  /** A marker also comes where credit or the socket's buffer ran out, so only a prompt that brings nothing is the end. */
  private steer(): void {
    if (this.spent >= windowBytes / 2) {
      this.sendCredit(this.spent);
      this.spent = 0;
    }
    if (this.prompt !== 'none') return;
    this.prompt = 'fruitless';
    this.sendPrompt();
  }

  /** Adds to the broker's credit, except that 0 takes all of it back. */
  private sendCredit(bytes: number): void {
    this.connection.post(this.connection.packet(packets.credit).long(this.id).int(bytes));
  }

  private sendPrompt(): void {
    this.connection.post(this.connection.packet(packets.prompt).long(this.id).long(0));
  }

  private take(type: number, packet: Buffer): void {
    // The connection's previous browser, of another queue, may have had packets on their way as it was closed.
    if (consumerOf(type, packet) !== this.id) return;
    if (type === packets.consumerClosed) {
      const problem = `${this.connection.title} ended the browse, as it does when the queue is deleted.`;
      return this.connection.destroy(notFound(problem));
    }
    if (type === packets.message && isMarker(packet)) return this.takeMarker();
    if (type === packets.message) this.add(packet);
    else if (type === packets.largeMessage) this.beginLarge(new CoreReader(packet, fieldsAt));
    else this.continueLarge(new CoreReader(packet, fieldsAt));
    this.spent += packet.length + 4;
    this.emptyPrompts = 0;
    if (this.prompt === 'fruitless') this.prompt = 'fruitful';
  }

  private takeMarker(): void {
    const { connection, large } = this;
    const isEmpty = this.prompt === 'fruitless';
    this.emptyPrompts = isEmpty && !large ? this.emptyPrompts + 1 : 0;
    this.prompt = 'none';
    // Markers keep the connection from falling silent, so a body that never goes on needs a deadline of its own.
    if (!large || !isEmpty || Date.now() - (large.stalledAt ??= Date.now()) < connection.timeoutMs) return;
    const problem = `${connection.title} sent no more of a large message for ${connection.timeoutMs / 1000} s.`;
    connection.destroy(new QueuescopeError('timeout', problem, "The broker's log may say why."));
  }

  private add(raw: Buffer): void {
    const head = raw.readInt32BE(bodyEndAt);
    const low = raw.readUInt32BE(head + 4);
    const word = raw.readInt32BE(head) * 2 ** 27 + (low >>> 5);
    const [bits, bit] = [this.ids.get(word) ?? 0, 1 << (low & 31)];
    if (bits & bit || this.seen >= this.plan.limit) return;
    this.ids.set(word, bits | bit);
    this.seen++;
    this.batch.push(raw);
  }

  /** A large message is put together in the form of an ordinary one. */
  private beginLarge(reader: CoreReader): void {
    reader.skip(8);
    const [deliveryCount, size] = [reader.int(), Number(reader.long())];
    if (this.large) throw reader.fail('a large body is not of its stated size');
    if (size < 0) throw reader.fail('a large message has no size');
    if (size > mostMessageBytes) throw tooLarge();
    const head = reader.bytes(reader.left);
    const raw = Buffer.alloc(bodyAt + size + head.length + trailerBytes);
    raw[0] = coreDelivery;
    raw.writeInt32BE(bodyAt + size, bodyEndAt);
    head.copy(raw, bodyAt + size);
    raw.writeInt32BE(deliveryCount, raw.length - 4);
    this.large = { raw, filled: bodyAt };
    this.hasMetLarge = true;
  }

  private continueLarge(reader: CoreReader): void {
    const { large } = this;
    const [bytes, continues] = [reader.bytes(reader.int()), reader.boolean()];
    const left = large ? large.raw.readInt32BE(bodyEndAt) - large.filled - bytes.length : -1;
    if (!large || left < 0 || (!continues && left > 0)) throw reader.fail('a large body is not of its stated size');
    large.filled += bytes.copy(large.raw, large.filled);
    large.stalledAt = undefined;
    if (continues) return;
    this.large = null;
    this.add(large.raw);
  }
}

/** The low half of the consumer's id, in the packets that go to a consumer. */
function consumerOf(type: number, packet: Buffer): number | undefined {
  switch (type) {
    case packets.message:
      return packet.readInt32BE(packet.length - trailerBytes + 4);
    case packets.part:
      return packet.readInt32BE(packet.length - 4);
    case packets.largeMessage:
    case packets.consumerClosed:
      return packet.readInt32BE(fieldsAt + 4);
    default:
      return undefined;
  }
}

function isMarker(packet: Buffer): boolean {
  const hasNoBody = packet.readInt32BE(bodyEndAt) <= bodyAt + 4;
  return hasNoBody && readRecord(packet).properties[0]?.name === markerProperty;
}
