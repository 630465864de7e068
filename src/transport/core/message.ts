/** Converts between a Core message and our model, which shows it as a JMS consumer gets it. */
import { randomUUID } from 'node:crypto';
import { toHex } from '../../base/bytes';
import { requireJmsForm } from '../../model/message/jmsForm';
import { type Body, type Field, type Message, type OutgoingMessage, requireWhole } from '../../model/message/message';
import type { TypedValue } from '../../model/message/typedValue';
import { valueText } from '../../model/message/valueText';
import {
  byteField,
  classOf,
  inflateBody,
  type JmsClass,
  jmsContent,
  jmsProperties,
  longField,
  numberNamed,
  qualifiedReplyTo,
  stringField,
  takeText,
  valueNamed,
} from '../jms';
import { type CoreRecord, coreTypes } from './record';
import { CoreReader, CoreWriter } from './values';

/** Holds the id of an AMQP message that was converted to Core. */
export const nativeId = 'NATIVE_MESSAGE_ID';
/** Holds an OpenWire producer's id. The message's own is one that the broker made. */
export const openWireId = '__HDR_MESSAGE_ID';
export const compressedFlag = '_AMQ_LARGE_COMPRESSED';
/** The size of a large body, or of a compressed one once it is inflated. */
export const largeSize = '_AMQ_LARGE_SIZE';
/** 0 for multicast and 1 for anycast. */
export const routingMark = '_AMQ_ROUTING_TYPE';
export const dueTime = '_AMQ_SCHED_DELIVERY';

const [correlation, groupSequence, jmsGroupSequence] = ['JMSCorrelationID', '_AMQ_GROUP_SEQUENCE', 'JMSXGroupSeq'];
/** Properties that belong to one connection or hop, and that consumers never see. */
const hidden = /^(__AMQ_CID$|_AMQ_ROUTING_TYPE$|_AMQ_ROUTE_TO|_AMQ_GROUP_SEQUENCE$)/;
/** The ids that a user id can hold unchanged. */
const uuid = /^ID:([0-9a-f]{8}-[0-9a-f]{4}-1[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12})$/;
const classes = new Map<number, JmsClass>(Object.entries(coreTypes).map(([name, type]) => [type, name as JmsClass]));

/** Reads the JMS spelling of an AMQP id, such as `ID:AMQP_ULONG:7`. */
export function fromJmsId(id: string): TypedValue {
  const [, type, rest = ''] = /^ID:AMQP_(NO_PREFIX|STRING|UUID|ULONG|BINARY):(.*)$/s.exec(id) ?? [];
  if (type === 'UUID') return { type: 'uuid', value: rest.toLowerCase() };
  if (type === 'ULONG' && /^\d+$/.test(rest)) return { type: 'ulong', value: BigInt(rest) };
  if (type === 'BINARY') return { type: 'binary', value: Buffer.from(rest, 'hex') };
  return { type: 'string', value: type ? rest : id };
}

function toJmsId(id: TypedValue): string {
  if (id.type === 'string') return id.value.startsWith('ID:') ? id.value : `ID:AMQP_NO_PREFIX:${id.value}`;
  return `ID:AMQP_${id.type.toUpperCase()}:${id.type === 'binary' ? toHex(id.value).toUpperCase() : valueText(id)}`;
}

/** The broker and its clients read every user id as a time-based UUID, by overwriting its version and variant. */
function asTimeBased(userId: Uint8Array): Buffer {
  const bytes = Buffer.from(userId);
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x10, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes;
}

function userIdText(userId: Uint8Array): string {
  const hex = asTimeBased(userId).toString('hex');
  return `ID:${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

function textNamed(fields: readonly Field[], name: string): string | undefined {
  const value = valueNamed(fields, name);
  return (value?.type === 'string' && value.value) || undefined;
}

/** Throws where the body is malformed, which the broker never checks. */
export function fromRecord(record: CoreRecord, { body = true } = {}): Message {
  const { properties: stored, userId } = record;
  const kind = classes.get(record.type) ?? 'message';
  const shown = stored.filter(({ name }) => !hidden.test(name));
  const content = jmsContent(kind, shown, body ? bodyOf(kind, record) : undefined);
  const { properties, annotations } = content;
  const id = textNamed(stored, openWireId) ?? textNamed(stored, nativeId) ?? (userId && userIdText(userId));
  const correlationAt = properties.findIndex(({ name }) => name === correlation);
  const correlationId = correlationAt < 0 ? null : (properties.splice(correlationAt, 1)[0]?.value ?? null);
  const [routing, sequence] = [numberNamed(stored, routingMark), numberNamed(stored, groupSequence)];
  if (routing !== undefined && !valueNamed(annotations, 'x-opt-jms-dest')) {
    annotations.push(byteField('x-opt-jms-dest', routing === 0 ? 1 : 0));
  }
  return {
    address: record.address,
    messageId: id ? fromJmsId(id) : null,
    correlationId,
    groupId: takeText(properties, '_AMQ_GROUP_ID'),
    subject: takeText(properties, 'JMSType'),
    replyTo: takeText(properties, 'JMSReplyTo')?.replace(/^queue:\/\//, '') ?? null,
    priority: record.priority,
    durable: record.durable,
    timestamp: Number(record.timestamp) || null,
    expiration: Number(record.expiration) || null,
    deliveryCount: record.deliveryCount,
    ...content,
    ...(sequence && { groupSequence: sequence }),
  };
}

function bodyOf(kind: JmsClass, { body: stored, properties }: CoreRecord): Body {
  const flag = valueNamed(properties, compressedFlag);
  const isPacked = flag?.type === 'boolean' && flag.value;
  const bytes = isPacked ? inflateBody(stored, numberNamed(properties, largeSize)) : stored;
  if (kind === 'bytes' || (kind === 'message' && bytes.length > 0)) return { kind: 'bytes', bytes };
  const reader = new CoreReader(bytes);
  if (kind === 'stream') {
    const items: TypedValue[] = [];
    while (reader.left > 0) items.push(reader.value(true));
    return { kind: 'list', items };
  }
  if (kind === 'map') {
    const fields = bytes.length > 0 ? reader.properties() : [];
    return { kind, entries: fields.map(({ name, value }) => [{ type: 'string', value: name }, value]) };
  }
  if (bytes.length === 0) return { kind: 'none' };
  if (kind === 'object') return { kind, bytes: reader.bytes(reader.int()) };
  const text = reader.optionalSimpleString();
  return text === null ? { kind: 'none' } : { kind: 'text', text };
}

/** A new Core message. Refuses one that is cut or masked, or that JMS cannot hold. */
export function toRecord(message: OutgoingMessage, now = Date.now()): CoreRecord {
  requireWhole(message);
  requireJmsForm(message, { nested: false });
  const { messageId, correlationId, annotations, timeToLive, delay } = message;
  const kind = classOf(message);
  const id = messageId && messageId.type !== 'null' ? toJmsId(messageId) : null;
  const given = jmsProperties(message).filter(
    ({ name, value }) => !hidden.test(name) && name !== nativeId && (name !== openWireId || valueText(value) === id),
  );
  // A JMS client stores this property under the broker's name, and looks for it there.
  const own = given.filter(({ name, value }) => name !== jmsGroupSequence || value.type === 'string');
  const sequence = message.groupSequence ?? (own.length < given.length ? numberNamed(given, jmsGroupSequence) : 0);
  const isUuid = uuid.exec(id ?? '')?.[1];
  const wait = delay ?? numberNamed(annotations, 'x-opt-delivery-delay');
  const due = wait ? now + wait : numberNamed(annotations, 'x-opt-delivery-time');
  const isTopic = message.routingType ? message.routingType === 'multicast' : topicMark(annotations);
  const texts = {
    JMSType: message.subject,
    JMSReplyTo: qualifiedReplyTo(message),
    _AMQ_GROUP_ID: message.groupId,
    _AMQ_VALIDATED_USER: message.userId && Buffer.from(message.userId).toString(),
    [nativeId]: isUuid || valueNamed(own, openWireId) ? null : id,
  };
  const headers = Object.entries(texts).flatMap(([name, text]) => (text ? [stringField(name, text)] : []));
  if (correlationId && correlationId.type !== 'null') {
    const isPlain = correlationId.type === 'string' || correlationId.type === 'binary';
    headers.push(
      isPlain ? { name: correlation, value: correlationId } : stringField(correlation, toJmsId(correlationId)),
    );
  }
  if (sequence) headers.push({ name: groupSequence, value: { type: 'int', value: BigInt(sequence | 0) } });
  if (due) headers.push(longField(dueTime, due));
  if (isTopic !== undefined) headers.push(byteField(routingMark, isTopic ? 0 : 1));
  // A JMS client stamps both on whatever it sends. A message with a time alone came from one that is not.
  const isNew = id === null && message.timestamp === null;
  const userId = isUuid ?? (id !== null || isNew ? randomUUID() : null);
  return {
    id: 0n,
    address: message.address,
    userId: userId === null ? null : asTimeBased(Buffer.from(userId.replaceAll('-', ''), 'hex')),
    type: coreTypes[kind],
    durable: message.durable ?? false,
    expiration: BigInt(timeToLive ? now + timeToLive : (message.expiration ?? 0)),
    timestamp: BigInt(isNew ? now : (message.timestamp ?? 0)),
    priority: message.priority ?? 4,
    properties: [...own.filter(({ name }) => !valueNamed(headers, name)), ...headers],
    body: encodeBody(kind, message.body),
    deliveryCount: 0,
  };
}

function topicMark(annotations: readonly Field[]): boolean | undefined {
  const mark = numberNamed(annotations, 'x-opt-jms-dest');
  return mark === undefined ? undefined : mark % 2 === 1;
}

function encodeBody(kind: JmsClass, body: Body): Uint8Array {
  const writer = new CoreWriter();
  if (body.kind === 'bytes') return body.bytes;
  if (body.kind === 'object') writer.int(body.bytes.length).bytes(body.bytes);
  else if (body.kind === 'text') writer.optionalSimpleString(body.text);
  else if (body.kind === 'list') for (const item of body.items) writer.value(item, true);
  else if (body.kind === 'map')
    writer.properties(body.entries.map(([key, value]) => ({ name: valueText(key), value })));
  else if (kind === 'text' || kind === 'map') writer.boolean(false);
  return writer.done();
}
