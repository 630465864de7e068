/**
 * A Core message as the broker stores it. Encoded, it is the packet that delivers it, less that packet's length:
 * type, channel, where the body ends, body, head, consumer and delivery count. So a browse copies no byte.
 */
import { asBuffer } from '../../base/bytes';
import type { Field } from '../../model/message/message';
import { coreDelivery } from '../wireForm';
import { CoreReader, CoreWriter } from './values';

export interface CoreRecord {
  /** The id that management knows it by. */
  id: bigint;
  address: string | null;
  /** The 16 bytes of its JMSMessageID. */
  userId: Uint8Array | null;
  type: number;
  durable: boolean;
  expiration: bigint;
  timestamp: bigint;
  priority: number;
  properties: Field[];
  /** As stored, so possibly compressed. */
  body: Uint8Array;
  deliveryCount: number;
}

export const coreTypes = { message: 0, object: 2, text: 3, bytes: 4, map: 5, stream: 6 } as const;

/** Where the int lies that says where the body ends, and where the body starts. */
export const [bodyEndAt, bodyAt] = [9, 13];
/** The consumer and the delivery count. */
export const trailerBytes = 12;

export function readRecord(raw: Uint8Array): CoreRecord {
  const reader = new CoreReader(raw);
  reader.skip(bodyEndAt);
  const body = reader.bytes(reader.int() - bodyAt);
  return {
    id: reader.long(),
    address: reader.optionalSimpleString(),
    userId: reader.boolean() ? reader.bytes(16) : null,
    type: reader.byte(),
    durable: reader.boolean(),
    expiration: reader.long(),
    timestamp: reader.long(),
    priority: reader.byte(),
    properties: reader.properties(),
    body,
    deliveryCount: (reader.skip(8), reader.int()),
  };
}

export function writeHead(writer: CoreWriter, record: CoreRecord): CoreWriter {
  const { id, address, userId, type, durable, expiration, timestamp, priority, properties } = record;
  writer
    .long(id)
    .optionalSimpleString(address)
    .boolean(userId !== null);
  if (userId) writer.bytes(userId);
  return writer.byte(type).boolean(durable).long(expiration).long(timestamp).byte(priority).properties(properties);
}

export function writeMessage(writer: CoreWriter, record: CoreRecord): CoreWriter {
  return writeHead(writer.int(bodyAt + record.body.length).bytes(record.body), record);
}

export function encodeRecord(record: CoreRecord): Buffer {
  return writeMessage(new CoreWriter().byte(coreDelivery).long(0), record).long(0).int(record.deliveryCount).done();
}

/** False only where an encoded message has no property of this name. It decodes nothing. */
export function mayHaveProperty(raw: Uint8Array, name: string): boolean {
  const bytes = asBuffer(raw);
  return bytes.includes(Buffer.from(name, 'utf16le'), bytes.readInt32BE(bodyEndAt));
}

/** The broker's id of an encoded message, with nothing else decoded. */
export function brokerIdIn(raw: Uint8Array): string {
  const reader = new CoreReader(raw);
  reader.skip(bodyEndAt);
  reader.skip(reader.int() - bodyAt);
  return String(reader.long());
}
