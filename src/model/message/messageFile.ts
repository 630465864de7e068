import { toBase64, toHex } from '../../base/bytes';
import { incompleteness, type Body, type Field, type OutgoingMessage } from './message';
import type { TypedValue } from './typedValue';
import { shortestFloat, timestampText, valueText } from './valueText';

/** Version 3 adds `bodyEncoding` and `bodyDecodedFrom`. A file without them is written as version 2, which older releases read too. */
export const messageFileVersion = 3;

export type FileValue = null | boolean | number | string | FileValue[] | { [key: string]: FileValue };

/** A message as plain JSON data that `JSON.stringify` writes without loss. A key that has no value is left out. */
export type MessageFile = ReturnType<typeof toMessageFile>;

/** The delivery count and the time of expiry describe one stay in a queue, so a file has neither. */
export function toMessageFile(message: OutgoingMessage) {
  const origin = { address: message.origin?.address || undefined, queue: message.origin?.queue || undefined };
  const decodedFrom = message.body.kind === 'text' ? message.body.decodedFrom?.format : undefined;
  return withoutUndefined({
    version: decodedFrom ? messageFileVersion : 2,
    incomplete: incompleteness(message),
    protocol: message.protocol,
    address: message.address ?? undefined,
    origin: message.origin ? withoutUndefined(origin) : undefined,
    routingType: message.routingType,
    messageId: message.messageId ? toFileValue(message.messageId) : undefined,
    correlationId: message.correlationId ? toFileValue(message.correlationId) : undefined,
    groupId: message.groupId ?? undefined,
    groupSequence: message.groupSequence,
    subject: message.subject ?? undefined,
    replyTo: message.replyTo ?? undefined,
    replyToGroupId: message.replyToGroupId,
    userId: message.userId && toBase64(message.userId),
    contentType: message.contentType ?? undefined,
    contentEncoding: message.contentEncoding ?? undefined,
    priority: message.priority ?? undefined,
    durable: message.durable ?? false,
    timestamp: message.timestamp === null ? undefined : timestampText(message.timestamp),
    timeToLive: message.timeToLive,
    delay: message.delay,
    properties: toFileFields(message.properties),
    annotations: message.annotations.length ? toFileFields(message.annotations) : undefined,
    bodySection: message.bodySection,
    bodyParts: message.bodyParts,
    bodyDecodedFrom: decodedFrom,
    body: toFileBody(message.body),
  });
}

function withoutUndefined<T extends object>(object: T): T {
  for (const key of Object.keys(object) as (keyof T)[]) if (object[key] === undefined) delete object[key];
  return object;
}

/** Bare where the bare form reads back as the same type, and `{TYPE: value}` elsewhere. */
export function toFileValue(value: TypedValue): FileValue {
  const content = toFileContent(value);
  const bare =
    ['null', 'boolean', 'string', 'int'].includes(value.type) ||
    (value.type === 'double' && typeof content === 'number' && !Number.isInteger(content));
  return bare ? content : { [value.type]: content };
}

/** What stands after the name of its type. */
export function toFileContent(value: TypedValue): FileValue {
  switch (value.type) {
    case 'null':
      return null;
    case 'boolean':
    case 'string':
    case 'symbol':
    case 'char':
    case 'uuid':
      return value.value;
    case 'float':
    case 'double':
      if (!Number.isFinite(value.value) || Object.is(value.value, -0)) return valueText(value);
      return value.type === 'float' ? shortestFloat(value.value) : value.value;
    case 'long':
    case 'ulong':
    case 'timestamp':
      return valueText(value);
    case 'binary':
      return toBase64(value.value);
    case 'decimal32':
    case 'decimal64':
    case 'decimal128':
      return toHex(value.value);
    case 'list':
      return value.value.map(toFileValue);
    case 'array':
      return { of: value.of, items: value.value.map(toFileContent) };
    case 'map':
      return toFileMap(value.value);
    case 'described':
      return { descriptor: toFileValue(value.descriptor), value: toFileValue(value.value) };
    default:
      return Number(value.value);
  }
}

/** An object would drop a repeated key and move keys that look like numbers to the front; pairs do neither. */
function toFileMap(entries: [TypedValue, TypedValue][]): FileValue {
  const pairs = entries.map(([key, value]): [FileValue, FileValue] => [toFileValue(key), toFileValue(value)]);
  if (!pairs.every((pair): pair is [string, FileValue] => typeof pair[0] === 'string')) return pairs;
  const object = Object.fromEntries(pairs);
  const keys = Object.keys(object);
  return pairs.every(([key], at) => keys[at] === key) ? object : pairs;
}

function toFileFields(fields: Field[]): Record<string, FileValue> {
  return Object.fromEntries(fields.map(({ name, value }) => [name, toFileValue(value)]));
}

export function sameBody(a: Body, b: Body): boolean {
  return a === b || JSON.stringify(toFileBody(a)) === JSON.stringify(toFileBody(b));
}

function toFileBody(body: Body) {
  switch (body.kind) {
    case 'none':
      return undefined;
    case 'text':
      return { text: body.text };
    case 'bytes':
    case 'object':
      return { base64: toBase64(body.bytes) };
    case 'map':
      return { map: toFileMap(body.entries) };
    case 'list':
      return { list: body.items.map(toFileValue) };
    case 'value':
      return { value: toFileValue(body.value) };
  }
}
