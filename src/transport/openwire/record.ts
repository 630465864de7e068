/** An OpenWire message as the broker stores it. Encoded, it is its type and then its fields. */
import { asStruct, encodeStruct, type Struct, struct, types, type Wire, WireReader } from './wire';

export const messageTypes = { message: 23, bytes: 24, map: 25, object: 26, stream: 27, text: 28, blob: 29 } as const;

/** What tells a message from every other. Its JMSMessageID is this too, unless it has a `textId`. */
export interface MessageKey {
  connection: string;
  session: bigint;
  producer: bigint;
  sequence: bigint;
}

export interface OpenWireRecord {
  type: number;
  key: MessageKey;
  /** An id that the message carries along, as one from an AMQP producer does. */
  textId: string | null;
  /** Each is a qualified name: `queue://orders`. */
  destination: string | null;
  originalDestination: string | null;
  replyTo: string | null;
  groupId: string | null;
  groupSequence: number;
  correlationId: string | null;
  persistent: boolean;
  expiration: bigint;
  priority: number;
  timestamp: bigint;
  jmsType: string | null;
  content: Uint8Array | null;
  properties: Uint8Array | null;
  /** What an advisory message is about. */
  dataStructure: Struct | null;
  compressed: boolean;
  redeliveries: number;
  userId: string | null;
  /** When it came to this queue, by the broker's clock. */
  arrivedAt: number;
  /** When the broker handed it to us, by the same clock. It is not encoded. */
  dispatchedAt: number;
  /** Where the body of a blob message lies, and of what type it is. */
  blob: Wire[];
}

const destinationKinds = ['queue', 'topic', 'temp-queue', 'temp-topic'];
/** How many fields every message has. */
const commonFields = 32;

export const noKey: MessageKey = { connection: '', session: 0n, producer: 0n, sequence: 0n };

export function keyText({ connection, session, producer, sequence }: MessageKey): string {
  return `${connection}:${session}:${producer}:${sequence}`;
}

export function jmsMessageId({ key, textId }: OpenWireRecord): string {
  if (textId === null) return keyText(key);
  return textId.startsWith('ID:') ? textId : `ID:${textId}`;
}

/** The broker shows a browser an overdue message, and expires it in the same step. */
export function hasExpired({ expiration, dispatchedAt }: OpenWireRecord): boolean {
  return expiration > 0n && expiration < dispatchedAt;
}

export function toDestination(qualified: string | null): Struct | null {
  if (qualified === null) return null;
  const [, kind = 'queue', name = qualified] = /^((?:temp-)?(?:queue|topic)):\/\/(.*)$/s.exec(qualified) ?? [];
  return struct(types.queue + destinationKinds.indexOf(kind), name);
}

const text = (wire: Wire | undefined) => (typeof wire === 'string' ? wire : null);
const long = (wire: Wire | undefined) => (typeof wire === 'bigint' ? wire : 0n);
const bytes = (wire: Wire | undefined) => (wire instanceof Uint8Array ? wire : null);

function qualifiedName(wire: Wire | undefined): string | null {
  const destination = asStruct(wire);
  const kind = destination && destinationKinds[destination.type - types.queue];
  return kind ? `${kind}://${text(destination.fields[0]) ?? ''}` : null;
}

export function readRecord(raw: Uint8Array): OpenWireRecord {
  return recordOf(new WireReader(raw));
}

export type Payload = Pick<OpenWireRecord, 'type' | 'content' | 'properties' | 'compressed'>;

/** Several times quicker than `readRecord`, for a search. */
export function readPayload(raw: Uint8Array): Payload {
  const reader = new WireReader(raw);
  const type = reader.byte();
  reader.pass(type, 0, 17);
  const [content, properties] = [bytes(reader.field('y')), bytes(reader.field('y'))];
  reader.pass(type, 19, 21);
  return { type, content, properties, compressed: reader.boolean() };
}

/** Reads the message at the reader's place, and leaves the reader behind it. */
export function recordOf(reader: WireReader): OpenWireRecord {
  const { type, fields } = reader.struct();
  if (type < messageTypes.message || type > messageTypes.blob) throw reader.fail('a message is of another type');
  const [textId, producerId, sequence] = asStruct(fields[6])?.fields ?? [];
  const [connection, producer, session] = asStruct(producerId)?.fields ?? [];
  return {
    type,
    key: {
      connection: text(connection) ?? '',
      session: long(session),
      producer: long(producer),
      sequence: long(sequence),
    },
    textId: text(textId),
    destination: qualifiedName(fields[3]),
    originalDestination: qualifiedName(fields[5]),
    groupId: text(fields[8]),
    groupSequence: Number(fields[9]),
    correlationId: text(fields[10]),
    persistent: fields[11] === true,
    expiration: long(fields[12]),
    priority: Number(fields[13]),
    replyTo: qualifiedName(fields[14]),
    timestamp: long(fields[15]),
    jmsType: text(fields[16]),
    content: bytes(fields[17]),
    properties: bytes(fields[18]),
    dataStructure: asStruct(fields[19]),
    compressed: fields[21] === true,
    redeliveries: Number(fields[22]),
    userId: text(fields[25]),
    arrivedAt: Number(long(fields[29])),
    dispatchedAt: Number(long(fields[30])),
    blob: fields.slice(commonFields),
  };
}

/** The fields of a message after its command id and reply flag. */
export function recordFields(record: OpenWireRecord, producerId: Struct | null, transactionId: Struct | null): Wire[] {
  const { connection, producer, session, sequence } = record.key;
  const id = struct(types.messageId, record.textId, struct(types.producerId, connection, producer, session), sequence);
  return [
    ...[producerId, toDestination(record.destination), transactionId, toDestination(record.originalDestination)],
    ...[id, null, record.groupId, record.groupSequence, record.correlationId, record.persistent, record.expiration],
    ...[record.priority, toDestination(record.replyTo), record.timestamp, record.jmsType, record.content],
    ...[record.properties, record.dataStructure, null, record.compressed, record.redeliveries, null, 0n],
    ...[record.userId, false, false, null, BigInt(record.arrivedAt), 0n, false, ...record.blob],
  ];
}

export function encodeRecord(record: OpenWireRecord): Buffer {
  return encodeStruct(struct(record.type, 0, false, ...recordFields(record, null, null)));
}
