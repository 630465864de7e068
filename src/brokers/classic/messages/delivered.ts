/** Builds rows and `OpenedMessage`s from what Classic delivers over AMQP or OpenWire. */
import type { OpenedMessage } from '../../../model/capabilities/browsing';
import type { RowIdentity } from '../../../model/capabilities/scanning';
import { isKind, toQueuescopeError } from '../../../base/errors';
import type { Message, MessageRow } from '../../../model/message/message';
import { decodeMessage } from '../../../transport/amqp/codec';
import { stringField, valueNamed } from '../../../transport/jms';
import type { Delivery } from '../../../transport/openwire/browser';
import { contentOf, fromRecord, holdsAmqp, startOf } from '../../../transport/openwire/message';
import {
  jmsMessageId,
  keyText,
  messageTypes,
  type OpenWireRecord,
  readRecord,
} from '../../../transport/openwire/record';
import { wireFormOf } from '../../../transport/wireForm';
import { failureProperty, originAnnotation, originOf } from './brokerKeys';
import { earlierKey } from './messageIds';

/** A larger map or stream is not decoded for its row. */
const mostPreviewedBytes = 16 * 1024;
const unreadKinds: Record<number, MessageRow['bodyKind']> = {
  [messageTypes.map]: 'map',
  [messageTypes.stream]: 'list',
  [messageTypes.object]: 'object',
};

/** The broker addresses a JMS message as `queue://orders`, and every command here takes the bare name. */
export function bareName(destination: string | null | undefined): string | null {
  return destination?.replace(/^(queue|topic):\/\//, '') ?? null;
}

/** A JMS client marks the kind of its message too, which the broker does not as it converts one to AMQP. */
export function wasConverted({ annotations }: Message): boolean {
  return Boolean(valueNamed(annotations, 'x-opt-jms-dest')) && !valueNamed(annotations, 'x-opt-jms-msg-type');
}

export function decodeDelivered(raw: Uint8Array, options?: { body: boolean }): Message {
  if (wireFormOf(raw) === 'openwire') return messageOf(readRecord(raw), options);
  const message = decodeMessage(raw, options);
  return { ...message, protocol: wasConverted(message) ? 'jms' : 'amqp', address: bareName(message.address) };
}

/** An AMQP producer's message shows as it was sent, with what the broker has since noted on its wrapping. */
function messageOf(record: OpenWireRecord, options?: { body: boolean }): Message {
  let message = fromRecord(record, holdsAmqp(record) ? { body: false } : options);
  if (holdsAmqp(record)) {
    const inner = decodeMessage(contentOf(record) ?? new Uint8Array(), options);
    const cause = message.properties.filter(({ name }) => name === failureProperty);
    const properties = [...inner.properties.filter(({ name }) => name !== cause[0]?.name), ...cause];
    const { address, expiration, deliveryCount } = message;
    message = { ...inner, protocol: 'amqp', address, expiration, deliveryCount, properties };
  }
  if (record.originalDestination === null) return message;
  const annotations = message.annotations.filter(({ name }) => name !== originAnnotation);
  return { ...message, annotations: [...annotations, stringField(originAnnotation, record.originalDestination)] };
}

function identityOfRecord(record: OpenWireRecord, message: Message): RowIdentity {
  const origin = originOf(message);
  return {
    brokerId: keyText(record.key),
    locator: { id: jmsMessageId(record), arrivedAt: record.arrivedAt },
    protocol: message.protocol === 'amqp' ? 'AMQP' : 'OpenWire',
    origin: origin && { ...origin, brokerId: earlierKey(record.key) },
    redelivered: record.redeliveries > 0,
    ...(valueNamed(message.properties, failureProperty) && { failureProperty }),
  };
}

export function identityOf(raw: Uint8Array, message: Message): RowIdentity | null {
  return wireFormOf(raw) === 'openwire' ? identityOfRecord(readRecord(raw), message) : null;
}

/** A message that cannot be read is shown as the bytes that are stored, and those can still be copied and put back. */
function readable(record: OpenWireRecord, body: boolean): { message: Message; notice: string | null } {
  try {
    return { message: messageOf(record, { body }), notice: null };
  } catch (error) {
    if (!isKind(error, 'unexpected-reply', 'invalid-input', 'limit')) throw error;
    const head = body ? readable(record, false).message : messageOf({ ...record, properties: null }, { body });
    const bytes = record.content ?? new Uint8Array();
    return {
      message: { ...head, body: { kind: 'bytes', bytes }, incomplete: 'cut' },
      notice: `The message is unreadable, so these are the stored bytes of its body. ${toQueuescopeError(error).problem}`,
    };
  }
}

export function opened({ raw, record }: Delivery, row: MessageRow): OpenedMessage {
  return { row, raw, join: 'matched', ...readable(record, true) };
}

/** Copies, since a row outlives its listing and a slice would keep the whole body alive. */
function previewOf({ body, incomplete }: Message, length: number, isStart: boolean): MessageRow['preview'] {
  const isCut = (whole: number) => whole > length || isStart || incomplete !== undefined;
  if ('bytes' in body) {
    return { body: { ...body, bytes: new Uint8Array(body.bytes.subarray(0, length)) }, cut: isCut(body.bytes.length) };
  }
  if (body.kind !== 'text') return { body, cut: false };
  const cut = isCut(body.text.length);
  const start = cut ? body.text.slice(0, length).replace(/[\ud800-\udbff]$/, '') : body.text;
  return { body: { ...body, text: Buffer.from(start, 'utf16le').toString('utf16le') }, cut };
}

/** With `previewLength`, the row includes that much of the body. */
export function rowOf({ raw, record }: Delivery, previewLength = 0): MessageRow {
  // A character takes three bytes at most, and zlib needs some to start.
  const start = previewLength > 0 ? startOf(record, 3 * previewLength + 1024) : null;
  const isValues = record.type === messageTypes.map || record.type === messageTypes.stream;
  const isSmall = raw.length <= Math.max(previewLength, mostPreviewedBytes);
  const readsBody =
    previewLength > 0 && (isValues ? isSmall && !record.compressed : start !== null || isSmall || !record.compressed);
  const { message } = readable(start ?? record, readsBody);
  const { body } = message;
  const shows = readsBody && (isSmall || body.kind === 'text' || 'bytes' in body);
  return {
    address: message.address,
    messageId: message.messageId ?? { type: 'string', value: jmsMessageId(record) },
    correlationId: message.correlationId,
    groupId: message.groupId,
    subject: message.subject,
    replyTo: message.replyTo,
    contentType: message.contentType,
    priority: record.priority,
    durable: record.persistent,
    timestamp: Number(record.timestamp) || null,
    expiration: message.expiration,
    properties: message.properties,
    annotations: message.annotations,
    origin: null,
    size: record.content?.length ?? 0,
    redelivered: null,
    bodyKind: readsBody ? body.kind : (unreadKinds[record.type] ?? null),
    preview: shows ? previewOf(message, previewLength, start !== null) : null,
    ...identityOfRecord(record, message),
  };
}
