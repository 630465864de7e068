/** Converts between an OpenWire message and our model, which shows it as its consumers get it. */
import { constants, inflateSync } from 'node:zlib';
import { asBuffer, toHex } from '../../base/bytes';
import { requireJmsForm } from '../../model/message/jmsForm';
import { type Body, type Field, type Message, type OutgoingMessage, requireWhole } from '../../model/message/message';
import type { TypedValue } from '../../model/message/typedValue';
import { valueText } from '../../model/message/valueText';
import { decodeMessage } from '../amqp/codec';
import { toJavaUtf8 } from '../binary';
import {
  classOf,
  classProperty,
  inflateBody,
  type JmsClass,
  jmsContent,
  jmsProperties,
  longField,
  numberNamed,
  qualifiedReplyTo,
  valueNamed,
} from '../jms';
import { keyText, messageTypes, noKey, type OpenWireRecord, type Payload } from './record';
import { decodeFields, decodeItems, encodeFields, encodeItems, toEntries, toFields } from './values';
import { WireReader, WireWriter } from './wire';
import { tryTo } from '../../base/errors';

/** Marks a bytes message whose content is the sections of an AMQP message, as they arrived. */
const nativeFlag = 'JMS_AMQP_NATIVE';
const nativeFlagBytes = Buffer.from(nativeFlag);
const typedId = /^(?:ID:)?AMQP_(UUID|ULONG|BINARY|STRING):(.*)$/s;
const classes = new Map<number, JmsClass>(
  Object.entries(messageTypes).flatMap(([name, type]) => (name === 'blob' ? [] : [[type, name as JmsClass]])),
);

/** An id as its AMQP producer set it, from the text that the broker made of it. */
export function amqpIdOf(text: string): TypedValue {
  const [, type, value = ''] = typedId.exec(text) ?? [];
  if (type === 'UUID') return { type: 'uuid', value };
  if (type === 'ULONG' && /^\d+$/.test(value)) return { type: 'ulong', value: BigInt(value) };
  if (type === 'BINARY') return { type: 'binary', value: Buffer.from(value, 'hex') };
  return { type: 'string', value: type === 'STRING' ? value : text };
}

/** The inverse of `amqpIdOf`. */
export function idTextOf(id: TypedValue | null): string | null {
  if (id === null || id.type === 'null') return null;
  if (id.type === 'string')
    return /^AMQP_(UUID|ULONG|BINARY|STRING):/.test(id.value) ? `AMQP_STRING:${id.value}` : id.value;
  return `AMQP_${id.type.toUpperCase()}:${id.type === 'binary' ? toHex(id.value).toUpperCase() : valueText(id)}`;
}

export function holdsAmqp({ type, properties }: Payload): boolean {
  if (type !== messageTypes.bytes || !properties || !asBuffer(properties).includes(nativeFlagBytes)) return false;
  // Decoding the message will say what is wrong with its properties.
  const flag = tryTo(() => valueNamed(decodeFields(properties), nativeFlag));
  return flag?.type === 'boolean' && flag.value;
}

export function contentOf({ type, content, compressed }: OpenWireRecord): Uint8Array | null {
  if (!compressed || !content?.length) return content;
  // A bytes message alone states its size in front.
  if (type !== messageTypes.bytes) return inflateBody(content);
  return inflateBody(content.subarray(4), new WireReader(content).int());
}

/**
 * A text or bytes message with no more than `bytes` of its body, and `null` for any other, or one that is no longer.
 * It unpacks only the start of what is compressed.
 */
export function startOf(record: OpenWireRecord, bytes: number): OpenWireRecord | null {
  const { type, content, compressed } = record;
  const isText = type === messageTypes.text;
  if (!content || content.length <= bytes || (!isText && type !== messageTypes.bytes) || holdsAmqp(record)) return null;
  const plain = compressed ? inflateStart(content.subarray(isText ? 0 : 4, bytes)) : content;
  if (!plain) return null;
  let end = Math.min(plain.length - 1, bytes);
  if (!isText) return { ...record, compressed: false, content: plain.subarray(0, end) };
  while (((plain[end] ?? 0) & 0xc0) === 0x80 && end > 4) end--;
  const text = plain.subarray(4, end);
  return { ...record, compressed: false, content: new WireWriter().int(text.length).bytes(text).done() };
}

function inflateStart(packed: Uint8Array): Uint8Array | null {
  // Reading it whole will say what is wrong.
  return tryTo(() => inflateSync(packed, { finishFlush: constants.Z_SYNC_FLUSH })) ?? null;
}

/** The message as a JMS consumer gets it. Throws where it is malformed, which the broker never checks. */
export function fromRecord(record: OpenWireRecord, { body = true } = {}): Message {
  const kind = classes.get(record.type) ?? 'message';
  const { key, textId, correlationId, userId, groupSequence } = record;
  return {
    address: record.destination?.replace(/^(queue|topic):\/\//, '') ?? null,
    messageId: textId !== null ? amqpIdOf(textId) : key.connection ? { type: 'string', value: keyText(key) } : null,
    correlationId: correlationId === null ? null : correlationOf(correlationId),
    groupId: record.groupId,
    subject: record.jmsType,
    replyTo: record.replyTo,
    priority: record.priority,
    durable: record.persistent,
    timestamp: Number(record.timestamp) || null,
    expiration: Number(record.expiration) || null,
    deliveryCount: record.redeliveries,
    ...jmsContent(kind, decodeFields(record.properties), body ? bodyOf(kind, contentOf(record)) : undefined),
    ...(groupSequence !== 0 && { groupSequence }),
    ...(userId !== null && { userId: Buffer.from(userId) }),
    // Our model has no place for where a blob lies, nor for what an advisory is about.
    ...((record.type === messageTypes.blob || record.dataStructure) && { incomplete: 'cut' }),
  };
}

/** Text that would not be spelt the same way again stays text. */
function correlationOf(text: string): TypedValue {
  const id = amqpIdOf(text);
  return idTextOf(id) === text ? id : { type: 'string', value: text };
}

function bodyOf(kind: JmsClass, content: Uint8Array | null): Body {
  const bytes = content ?? new Uint8Array();
  if (kind === 'bytes') return { kind, bytes };
  if (kind === 'map') return { kind, entries: toEntries(decodeFields(bytes)) };
  if (kind === 'stream') return { kind: 'list', items: decodeItems(bytes) };
  if (kind === 'message' || bytes.length === 0) return { kind: 'none' };
  if (kind === 'object') return { kind, bytes };
  const reader = new WireReader(bytes);
  const length = reader.int();
  return length < 0 ? { kind: 'none' } : { kind, text: reader.javaUtf8(length) };
}

/** A new message, which gets its key as it is sent. Refuses one that is cut or masked, or that JMS cannot hold. */
export function toRecord(message: OutgoingMessage, now = Date.now()): OpenWireRecord {
  requireWhole(message);
  requireJmsForm(message, { nested: true });
  const kind = message.body.kind === 'bytes' ? 'bytes' : classOf(message);
  return {
    ...headOf(message, [...jmsProperties(message), ...classProperty(message)], now),
    type: messageTypes[kind],
    content: encodeBody(message.body),
  };
}

/** An AMQP message in the wrapping that the broker's own AMQP connector gives it, so that selectors see its properties. */
export function wrapAmqp(sections: Uint8Array, now = Date.now()): OpenWireRecord {
  const message = decodeMessage(sections, { body: false });
  const visible = jmsProperties(message).flatMap(({ name, value }): Field[] => {
    const typed = asSelectable(value);
    return typed ? [{ name, value: typed }] : [];
  });
  const flag: Field = { name: nativeFlag, value: { type: 'boolean', value: true } };
  // The time of expiry outranks the time to live here.
  const head = message.expiration ? { ...message, timeToLive: undefined } : message;
  return { ...headOf(head, [...visible, flag], now), type: messageTypes.bytes, content: sections };
}

function asSelectable(value: TypedValue): TypedValue | null {
  switch (value.type) {
    case 'ubyte':
    case 'ushort':
    case 'uint':
    case 'ulong':
      return {
        type: value.type !== 'ulong' && value.value < 2n ** 31n ? 'int' : 'long',
        value: BigInt.asIntN(64, value.value),
      };
    case 'symbol':
      return { type: 'string', value: value.value };
    default:
      return /^(boolean|byte|short|int|long|float|double|string)$/.test(value.type) ? value : null;
  }
}

function headOf(message: OutgoingMessage, properties: Field[], now: number): Omit<OpenWireRecord, 'type' | 'content'> {
  const { annotations, timeToLive, userId } = message;
  const due = numberNamed(annotations, 'x-opt-delivery-time');
  const delay = message.delay || (numberNamed(annotations, 'x-opt-delivery-delay') ?? (due ?? now) - now);
  const all = delay > 0 ? [...properties, longField('AMQ_SCHEDULED_DELAY', delay)] : properties;
  return {
    key: noKey,
    textId: idTextOf(message.messageId),
    destination: message.address,
    originalDestination: null,
    replyTo: qualifiedReplyTo(message),
    groupId: message.groupId,
    groupSequence: message.groupSequence ?? 0,
    correlationId: idTextOf(message.correlationId),
    persistent: message.durable ?? false,
    expiration: BigInt(timeToLive ? now + timeToLive : (message.expiration ?? 0)),
    priority: Math.min(9, message.priority ?? 4),
    timestamp: BigInt(message.timestamp ?? now),
    jmsType: message.subject,
    properties: all.length > 0 ? encodeFields(all) : null,
    dataStructure: null,
    compressed: false,
    redeliveries: 0,
    userId: userId ? Buffer.from(userId).toString() : null,
    arrivedAt: 0,
    dispatchedAt: 0,
    blob: [],
  };
}

function encodeBody(body: Body): Uint8Array | null {
  if ('bytes' in body) return body.bytes;
  if (body.kind === 'map') return encodeFields(toFields(body.entries));
  if (body.kind === 'list') return encodeItems(body.items);
  if (body.kind !== 'text') return null;
  const bytes = toJavaUtf8(body.text);
  return new WireWriter().int(bytes.length).bytes(bytes).done();
}
