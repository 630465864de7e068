/** The texts that each field of a message offers to a search. */
import { isUtf8 } from 'node:buffer';
import { decodeText, isTextIn } from '../../../model/body/charset';
import type { Decoded } from '../../../model/body/decoded';
import type { BodyValue } from '../../../model/body/value';
import type { Body, Envelope, Origin } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import { valueText } from '../../../model/message/valueText';
import { fieldText } from '../../../model/path/fields';
import type { SearchField } from './criteria';

/** A whole message, or a row with its preview for a body. */
export interface Searchable extends Envelope {
  body: Body;
  origin: Origin | null;
  /** '' where it is not known. */
  brokerId: string;
  secondId?: string;
}

export interface FieldText {
  text: string;
  /** Of a property. */
  name?: string;
}

/** Longer binary values are read as text alone. */
const mostHexBytes = 256;
const lenientUtf8 = new TextDecoder('utf-8', { ignoreBOM: true });

export function* textsOf(message: Searchable, field: Exclude<SearchField, 'payload'>): Generator<FieldText> {
  switch (field) {
    case 'messageId':
    case 'correlationId':
      for (const text of message[field] ? leaves(message[field]) : []) yield { text };
      if (field === 'messageId' && message.brokerId) yield { text: message.brokerId };
      if (field === 'messageId' && message.secondId) yield { text: message.secondId };
      return;
    case 'destination':
      for (const text of [message.address, message.origin?.address]) if (text) yield { text };
      return;
    case 'properties':
      for (const { name, value } of message.properties) for (const text of leaves(value)) yield { text, name };
  }
}

/** Every plain value within a value, as text. The keys of a map are not among them. */
export function* leaves(value: TypedValue): Generator<string, void, void> {
  switch (value.type) {
    case 'null':
      return;
    case 'list':
    case 'array':
      for (const item of value.value) yield* leaves(item);
      return;
    case 'map':
      for (const [, item] of value.value) yield* leaves(item);
      return;
    case 'described':
      return yield* leaves(value.value);
    case 'binary':
      yield lenientUtf8.decode(value.value);
      if (value.value.length <= mostHexBytes) yield valueText(value);
      return;
    default:
      yield valueText(value);
  }
}

/** A body's text, and what its bytes spell. Its fields are searched apart from these. */
export function* bodyTexts({ text, bytes, charset, reading }: Decoded): Generator<string, void, void> {
  if (text !== null) yield text;
  if (!bytes || (charset === 'utf-8' && isUtf8(bytes))) return;
  // Bytes that declare nothing and are not UTF-8 are also read in each usual way, so that no match is missed.
  const usual = bytes.includes(0) ? (['utf-16le', 'utf-16be'] as const) : (['windows-1252'] as const);
  const isOpen = (charset ?? 'utf-8') === 'utf-8' && (reading?.weak ?? !reading);
  for (const each of isOpen ? usual : []) if (isTextIn(bytes, each, true)) yield decodeText(bytes, each);
  // A declaration may be wrong, and a binary format mostly holds its strings as UTF-8.
  yield lenientUtf8.decode(bytes);
}

/** Of one plain value of a decoded body. */
export function leafTexts(value: BodyValue): string[] {
  return value instanceof Uint8Array
    ? [...leaves({ type: 'binary', value })]
    : value === null
      ? []
      : [fieldText(value)];
}
