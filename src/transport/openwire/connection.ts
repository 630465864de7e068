import { randomUUID } from 'node:crypto';
import type net from 'node:net';
import type { Endpoint } from '../../model/connection/endpoint';
import { type ErrorKind, isKind, overLimit, QueuescopeError } from '../../base/errors';
import type { Field } from '../../model/message/message';
import { FramedConnection } from '../framedConnection';
import { longField, numberNamed } from '../jms';
import type { ConnectionPool } from '../pool';
import { decodeFields, encodeFields } from './values';
import { asStruct, encodeStruct, type Struct, struct, types, type Wire, WireReader, WireWriter } from './wire';
import { goodbyeMs } from '../portConnection';

export type OpenWirePool = ConnectionPool<OpenWireConnection>;

/** Holds the reply to a command once it arrives. `refusal` is `null` on success. */
export interface OpenWireAnswer {
  refusal?: QueuescopeError | null;
}

const version = 12;
const magic = Buffer.from('ActiveMQ');
/** Either side may give up on the other after this long without a frame. The lower of the two sides' values applies. */
const inactivityMs = 30_000;
const mostDials = 3;

const options: Field[] = [
  ...['TightEncodingEnabled', 'CacheEnabled', 'SizePrefixDisabled', 'StackTraceEnabled'].map((name): Field => ({
    name,
    value: { type: 'boolean', value: false },
  })),
  { name: 'TcpNoDelayEnabled', value: { type: 'boolean', value: true } },
  longField('MaxInactivityDuration', inactivityMs),
  // The misspelling is the protocol's.
  longField('MaxInactivityDurationInitalDelay', 10_000),
];

/** One logged-in OpenWire connection, with one session and a producer that may send anywhere. */
export class OpenWireConnection extends FramedConnection {
  /** Takes each dispatch, with the reader at its consumer's id. */
  onDispatch: ((reader: WireReader) => void) | undefined;
  /** The broker closes the socket, without an error, for a longer frame. */
  mostFrameBytes = Infinity;
  readonly id = `ID:${randomUUID()}`;
  readonly connectionId = struct(types.connectionId, this.id);
  readonly producerId = struct(types.producerId, this.id, 1, 1);
  private readonly awaited = new Map<number, OpenWireAnswer>();
  private lastNumber = 0;
  private greeted = false;
  private brokerInfo: Buffer | undefined;

  /**
   * Classic hangs up without its answer where it refuses a login while it is still starting that connection.
   * So a port that greets and then hangs up is dialled again.
   */
  static async open(endpoint: Endpoint, clientPrefix: string, signal: AbortSignal): Promise<OpenWireConnection> {
    for (let dials = 1; ; dials++) {
      let connection: OpenWireConnection | undefined;
      const create = (url: URL, dial: () => net.Socket) =>
        (connection = new OpenWireConnection(endpoint, url, dial, `${clientPrefix}${randomUUID()}`));
      try {
        return await FramedConnection.dial(endpoint, create, signal);
      } catch (error) {
        if (dials === mostDials || !connection?.greeted || !isKind(error, 'unreachable')) throw error;
      }
    }
  }

  private constructor(
    endpoint: Endpoint,
    url: URL,
    dial: () => net.Socket,
    readonly clientId: string,
  ) {
    super('OpenWire', endpoint, url, dial);
  }

  /** A number that this connection has not used, for a command, a consumer, a transaction or a message. */
  nextNumber(): number {
    return ++this.lastNumber;
  }

  /** For a command that needs no answer. */
  post(type: number, ...fields: Wire[]): void {
    this.write(encodeStruct(struct(type, this.nextNumber(), false, ...fields)));
  }

  /** Throws `limit`, and sends nothing, where the command is too long for the broker. */
  ask(type: number, ...fields: Wire[]): OpenWireAnswer {
    const [number, answer] = [this.nextNumber(), {}];
    const frame = encodeStruct(struct(type, number, true, ...fields));
    if (frame.length > this.mostFrameBytes) {
      const most = `the ${this.mostFrameBytes} bytes that wireFormat.maxFrameSize allows on ${this.place}`;
      throw overLimit(`The message is larger than ${most}.`);
    }
    this.awaited.set(number, answer);
    this.write(frame);
    return answer;
  }

  async call(signal: AbortSignal, type: number, ...fields: Wire[]): Promise<void> {
    const answer = this.ask(type, ...fields);
    await this.until(() => answer.refusal !== undefined, signal);
    if (answer.refusal) throw answer.refusal;
  }

  /** The id that the broker gives itself, which management shows as `BrokerId`. */
  async brokerId(signal: AbortSignal): Promise<Wire | undefined> {
    await this.until(() => this.brokerInfo !== undefined, signal);
    return this.brokerInfo && asStruct(new WireReader(this.brokerInfo, 6).field('o'))?.fields[0];
  }

  /** With -1 as the last that was delivered, no redelivery count changes. */
  remove(id: Struct, signal: AbortSignal): Promise<void> {
    return this.call(signal, types.remove, id, -1);
  }

  async close(): Promise<void> {
    if (this.failure) return;
    this.hold(false);
    const deadline = AbortSignal.timeout(goodbyeMs);
    await this.remove(this.connectionId, deadline).catch(() => undefined);
    this.post(types.shutdown);
    await this.until(() => false, deadline).catch(() => undefined);
  }

  protected take(frame: Buffer): boolean {
    const type = frame.readUInt8(0);
    if (!this.greeted) this.greet(new WireReader(frame));
    else if (type === types.dispatch) this.onDispatch?.(new WireReader(frame, 6));
    else if (type === types.response || type === types.exception) {
      const [, , number, error = null] = new WireReader(frame).struct().fields;
      const answer = this.awaited.get(Number(number));
      this.awaited.delete(Number(number));
      if (answer) answer.refusal = type === types.exception ? this.refusal(error) : null;
    } else if (type === types.connectionError) this.destroy(this.refusal(new WireReader(frame).struct().fields[2]));
    else if (type === types.brokerInfo) this.brokerInfo = Buffer.from(frame);
    else if (type === types.shutdown) this.destroy(this.hungUp());
    return type !== types.keepAlive;
  }

  private greet(reader: WireReader): void {
    if (reader.byte() !== types.wireFormat || !reader.bytes(magic.length).equals(magic)) {
      throw reader.fail('it sent something else');
    }
    if (reader.int() < version) throw reader.fail(`it speaks a version before ${version}`);
    const theirs = decodeFields(reader.boolean() ? reader.bytes(reader.int()) : null);
    this.mostFrameBytes = numberNamed(theirs, 'MaxFrameSize') ?? Infinity;
    const agreedMs = Math.min(inactivityMs, numberNamed(theirs, 'MaxInactivityDuration') || inactivityMs);
    this.beat(agreedMs / 3, () => encodeStruct(struct(types.keepAlive)));
    this.greeted = true;
  }

  protected async logIn(signal: AbortSignal): Promise<void> {
    const { user = null, password = null } = this.endpoint.amqpLogin ?? this.endpoint.login ?? {};
    const offered = encodeFields(options);
    const greeting = new WireWriter().byte(types.wireFormat).bytes(magic).int(version);
    this.write(greeting.boolean(true).int(offered.length).bytes(offered).done());
    await this.until(() => this.greeted, signal);
    await this.call(
      signal,
      types.connectionInfo,
      this.connectionId,
      this.clientId,
      password,
      user,
      null,
      false,
      false,
      true,
    );
    this.post(types.sessionInfo, struct(types.sessionId, this.id, 1));
    this.post(types.producerInfo, this.producerId);
  }

  /** The text of an exception can quote a selector or a message, so only that of a missing permission is kept. */
  private refusal(error: Wire | undefined): QueuescopeError {
    const [name = '', text = ''] = Array.isArray(error)
      ? error.map((part) => (typeof part === 'string' ? part : ''))
      : [];
    const known: [RegExp, ErrorKind, string][] = [
      [/SecurityException$/, 'not-permitted', text.replace(/\.$/, '')],
      [/InvalidSelectorException$/, 'invalid-input', 'it cannot read the selector'],
      [/ResourceAllocationException$/, 'limit', 'the destination or the store is full'],
    ];
    const [, kind = 'broker', reason = name.replace(/.*\./, '')] = known.find(([sign]) => sign.test(name)) ?? [];
    return new QueuescopeError(
      kind,
      `${this.title} refused: ${reason}.`,
      kind === 'not-permitted' ? "Ask the broker's administrator for that permission." : undefined,
    );
  }
}
