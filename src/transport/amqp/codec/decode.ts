import { concatBytes } from '../../../base/bytes';
import { decodeUtf8 } from '../../../base/utf8';
import { bytesBody, emptyMessage, type Field, type Message } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import { valueText } from '../../../model/message/valueText';
import { inSlices } from '../../../base/yielding';
import { malformed, ValueReader } from './reader';
import {
  headerFields,
  propertyFields,
  sectionBounds,
  sectionPayload,
  type FieldName,
  type SectionName,
} from './sections';

type BodyPart = { name: SectionName; value: TypedValue };

const bodySections: SectionName[] = ['data', 'sequence', 'value'];
const sliceBytes = 1024 * 1024;

/**
 * Reads the sections of one AMQP message. Bytes in the result are views of `raw`, which must not be reused.
 * Delivery annotations and the footer belong to one hop and are left out.
 */
export function decodeMessage(raw: Uint8Array, { body = true } = {}): Message {
  const message = emptyMessage();
  const reader = new ValueReader(raw);
  const parts: BodyPart[] = [];
  for (const { name, valueStart } of sectionBounds(raw)) {
    reader.position = valueStart;
    if (name === 'header') setFields(message, headerFields, itemsOf(reader.read()));
    else if (name === 'properties') setFields(message, propertyFields, itemsOf(reader.read()));
    else if (name === 'annotations') message.annotations = fieldsOf(reader.read());
    else if (name === 'applicationProperties') message.properties = fieldsOf(reader.read());
    else if (body && bodySections.includes(name)) parts.push({ name, value: reader.read() });
  }
  return { ...message, ...bodyOf(parts, message.contentType) };
}

/** `decodeMessage` for the host, which a text of many megabytes would hold up if it were read at once. */
export async function decodeInSlices(raw: Uint8Array, signal: AbortSignal): Promise<Message> {
  const bodies =
    raw.length > 2 * sliceBytes ? sectionBounds(raw).filter(({ name }) => bodySections.includes(name)) : [];
  const [only] = bodies;
  const isText = only?.name === 'value' && bodies.length === 1 && raw[only.valueStart] === 0xb1;
  const bytes = isText && sectionPayload(raw, only);
  if (!bytes) return decodeMessage(raw);
  const pieces = await inSlices(betweenCharacters(bytes), (piece) => [decodeUtf8(piece)], signal);
  const text = pieces.reduce((all, piece) => all + piece, '');
  return { ...decodeMessage(raw, { body: false }), body: { kind: 'text', text } };
}

function* betweenCharacters(utf8: Uint8Array): Generator<Uint8Array> {
  for (let start = 0, end; start < utf8.length; start = end) {
    end = start + sliceBytes;
    for (let more = 0; more < 3 && ((utf8[end] ?? 0) & 0xc0) === 0x80; more++) end++;
    yield utf8.subarray(start, end);
  }
}

function setFields(message: Message, names: readonly FieldName[], values: TypedValue[]): void {
  names.forEach((name, at) => {
    const value = values[at];
    if (!value || value.type === 'null') return;
    switch (name) {
      case 'messageId':
      case 'correlationId':
        message[name] = value;
        break;
      case 'durable':
        if (value.type === 'boolean') message.durable = value.value;
        break;
      case 'userId':
        if (value.type === 'binary') message.userId = value.value;
        break;
      case 'priority':
      case 'timeToLive':
      case 'deliveryCount':
      case 'expiration':
      case 'timestamp':
      case 'groupSequence':
        if (typeof value.value === 'bigint') message[name] = Number(value.value);
        break;
      case 'firstAcquirer':
        break;
      default:
        message[name] = valueText(value);
    }
  });
}

function itemsOf(value: TypedValue): TypedValue[] {
  if (value.type === 'null') return [];
  if (value.type !== 'list') throw malformed(`a section that must be a list is a ${value.type}`);
  return value.value;
}

function fieldsOf(value: TypedValue): Field[] {
  if (value.type === 'null') return [];
  if (value.type !== 'map') throw malformed(`a section that must be a map is a ${value.type}`);
  return value.value.map(([key, value]) => ({ name: valueText(key), value }));
}

function bytesOf(value: TypedValue): Uint8Array {
  if (value.type === 'null') return new Uint8Array();
  if (value.type !== 'binary') throw malformed(`a data section holds a ${value.type}`);
  return value.value;
}

function bodyOf(parts: BodyPart[], contentType: string | null): Pick<Message, 'body' | 'bodySection' | 'bodyParts'> {
  const [first] = parts;
  if (!first) return { body: { kind: 'none' } };
  if (parts.length > 1 && parts.some(({ name }) => name !== first.name || name === 'value')) {
    throw malformed('it has more than one body');
  }
  const lengths = (pieces: { length: number }[]) =>
    pieces.length > 1 && { bodyParts: pieces.map(({ length }) => length) };
  if (first.name === 'data') {
    const pieces = parts.map(({ value }) => bytesOf(value));
    const bytes = pieces.length > 1 ? concatBytes(pieces) : bytesOf(first.value);
    return { body: bytesBody(bytes, contentType), ...lengths(pieces) };
  }
  if (first.name === 'sequence') {
    const pieces = parts.map(({ value }) => itemsOf(value));
    return { body: { kind: 'list', items: pieces.flat() }, bodySection: 'sequence', ...lengths(pieces) };
  }
  const { value } = first;
  switch (value.type) {
    case 'null':
      return { body: { kind: 'none' }, bodySection: 'value' };
    case 'binary':
      return { body: bytesBody(value.value, contentType), bodySection: 'value' };
    case 'string':
      return { body: { kind: 'text', text: value.value } };
    case 'map':
      return { body: { kind: 'map', entries: value.value } };
    case 'list':
      return { body: { kind: 'list', items: value.value } };
    default:
      return { body: { kind: 'value', value } };
  }
}
