/** How a JMS message appears in our model, which is the same for Core and OpenWire. */
import { inflateSync } from 'node:zlib';
import { overLimit, QueuescopeError } from '../base/errors';
import { type Body, type Field, javaObjectType, type Message } from '../model/message/message';
import type { TypedValue } from '../model/message/typedValue';
import { valueText } from '../model/message/valueText';
import { formatBytes } from '../base/text';

/** In the order of their numbers in the annotation by which JMS clients mark an AMQP message. */
const classes = ['message', 'object', 'map', 'bytes', 'stream', 'text'] as const;
export type JmsClass = (typeof classes)[number];

const classMark = 'x-opt-jms-msg-type';
const implied: Partial<Record<Body['kind'], JmsClass>> = {
  text: 'text',
  bytes: 'bytes',
  object: 'object',
  map: 'map',
  list: 'stream',
};

export const byteField = (name: string, value: number): Field => ({
  name,
  value: { type: 'byte', value: BigInt(value) },
});
export const stringField = (name: string, value: string): Field => ({ name, value: { type: 'string', value } });
export const longField = (name: string, value: bigint | number): Field => ({
  name,
  value: { type: 'long', value: BigInt(value) },
});

export function valueNamed(fields: readonly Field[], name: string): TypedValue | undefined {
  return fields.find((field) => field.name === name)?.value;
}

export function numberNamed(fields: readonly Field[], name: string): number | undefined {
  const value = valueNamed(fields, name);
  const number = value && Number(valueText(value));
  return Number.isSafeInteger(number) ? number : undefined;
}

/** The body tells, but for a message that has none, and for a plain Core message that holds bytes. */
export function classOf({ body, bodySection, annotations }: Message): JmsClass {
  const marked = classes[numberNamed(annotations, classMark) ?? -1];
  if (body.kind === 'none') return marked ?? (bodySection === 'value' ? 'text' : 'message');
  return body.kind === 'bytes' && marked === 'message' ? marked : (implied[body.kind] ?? 'message');
}

/** Where brokers keep the AMQP fields that JMS lacks, and from which they restore them for an AMQP consumer. */
const vendorHeaders = {
  contentType: 'JMS_AMQP_ContentType',
  contentEncoding: 'JMS_AMQP_ContentEncoding',
  replyToGroupId: 'JMS_AMQP_ReplyToGroupID',
} as const;
/** Artemis adds it, with no value, to a Core message that it converts to AMQP. */
const deliveryCount = 'JMSXDeliveryCount';
const vendorAnnotation = 'JMS_AMQP_MA_';

/** Takes a text property out of the list, for a header that it stands for. */
export function takeText(properties: Field[], name: string): string | null {
  const at = properties.findIndex((field) => field.name === name);
  const value = properties[at]?.value;
  if (value?.type !== 'string') return null;
  properties.splice(at, 1);
  return value.value;
}

type Content = Pick<
  Message,
  'protocol' | 'properties' | 'annotations' | 'body' | 'contentType' | 'contentEncoding' | 'replyToGroupId'
>;

/** `body` is left out where only the head was read. */
export function jmsContent(kind: JmsClass, stored: readonly Field[], body: Body | undefined): Content {
  const isOdd = body !== undefined && (implied[body.kind] ?? 'message') !== kind;
  const isAnnotation = ({ name }: Field) => name.startsWith(vendorAnnotation);
  const properties = stored.filter((field) => !isAnnotation(field));
  const annotations = stored
    .filter(isAnnotation)
    .map(({ name, value }) => ({ name: name.slice(vendorAnnotation.length), value }))
    .filter(({ name }) => name !== classMark || !isOdd);
  if (isOdd) annotations.push(byteField(classMark, classes.indexOf(kind)));
  const contentType = takeText(properties, vendorHeaders.contentType);
  const contentEncoding = takeText(properties, vendorHeaders.contentEncoding);
  const replyToGroupId = takeText(properties, vendorHeaders.replyToGroupId);
  return {
    protocol: 'jms',
    properties,
    annotations,
    body: body ?? { kind: 'none' },
    contentType: kind === 'object' ? javaObjectType : contentType,
    contentEncoding,
    ...(replyToGroupId !== null && { replyToGroupId }),
  };
}

/** The inverse of `jmsContent`. Annotations that ask something of the broker are the caller's to translate. */
export function jmsProperties(message: Message): Field[] {
  const headers = (Object.keys(vendorHeaders) as (keyof typeof vendorHeaders)[]).flatMap((key) => {
    const text = message[key];
    return text && text !== javaObjectType ? [stringField(vendorHeaders[key], text)] : [];
  });
  const annotations = message.annotations
    .filter(({ name }) => !/^x-opt-(jms-|routing-type$|delivery-)/.test(name))
    .map(({ name, value }) => ({ name: vendorAnnotation + name, value }));
  const own = message.properties.filter(({ name, value }) => name !== deliveryCount || value.type !== 'null');
  return [...own, ...headers, ...annotations];
}

/**
 * As Classic converts a message for a JMS client on AMQP, it marks no class, and that client then mistakes a map, a stream
 * or no body. So a message from such a client takes its mark along. One that Artemis converted from Core never
 * had one.
 */
export function classProperty(message: Message): Field[] {
  const { body, annotations, properties, protocol } = message;
  // That mark is our own, for the class of a JMS message that has no body.
  if (body.kind === 'none' && protocol === 'jms' && classOf(message) !== 'message') return [];
  const value = valueNamed(properties, deliveryCount) ? undefined : valueNamed(annotations, classMark);
  const isMistaken = body.kind === 'map' || body.kind === 'list' || body.kind === 'none';
  return value && isMistaken ? [{ name: vendorAnnotation + classMark, value }] : [];
}

const destinationKinds = ['queue', 'topic', 'temp-queue', 'temp-topic'];

/** `queue://orders`. A bare name is a queue, unless a JMS client marked it otherwise in an AMQP message. */
export function qualifiedReplyTo({ replyTo, annotations }: Message): string | null {
  if (replyTo === null || /^(temp-)?(queue|topic):\/\//.test(replyTo)) return replyTo;
  return `${destinationKinds[numberNamed(annotations, 'x-opt-jms-reply-to') ?? 0] ?? 'queue'}://${replyTo}`;
}

export const mostInflatedBytes = 256 * 1024 * 1024;

/** For a body that its JMS client compressed. `stated` is the size that the message gives for it, if it gives one. */
export function inflateBody(packed: Uint8Array, stated?: number): Buffer {
  const tooLarge = () => overLimit(`The body unpacks to more than ${formatBytes(mostInflatedBytes)}, the limit.`);
  if ((stated ?? 0) > mostInflatedBytes) throw tooLarge();
  try {
    return inflateSync(packed, { maxOutputLength: Math.max(1, stated ?? mostInflatedBytes) });
  } catch (cause) {
    if (cause instanceof RangeError && stated === undefined) throw tooLarge();
    const why = cause instanceof RangeError ? 'unpacks to more than the size that it states' : 'does not unpack';
    throw new QueuescopeError('unexpected-reply', `The body is marked as compressed, but ${why}.`, { cause });
  }
}
