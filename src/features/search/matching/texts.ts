/** The texts that each field of a message offers to a search. */
import { isUtf8 } from 'node:buffer';
import { isGzip } from '../../../base/bytes';
import { charsetOf, decodeText, isTextIn } from '../../../model/body/charset';
import { bodyValue } from '../../../model/body/snippet';
import type { Body, Envelope, Origin } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import { valueText } from '../../../model/message/valueText';
import type { SearchField } from './criteria';

/** A whole message, or a row with its preview for a body. */
export interface Searchable extends Envelope {
  body: Body;
  origin: Origin | null;
  /** '' where it is not known. */
  brokerId: string;
}

export interface FieldText {
  text: string;
  /** Of a property. */
  name?: string;
}

/** Unpacks a gzip body, or throws. */
export type Unpack = (bytes: Uint8Array) => Uint8Array;

/** Longer binary values are read as text alone. */
const mostHexBytes = 256;
const lenientUtf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** With `asJson`, a map or list body is one JSON text rather than its values one by one. */
export function* textsOf(
  message: Searchable,
  field: SearchField,
  unpack: Unpack,
  asJson = false,
): Generator<FieldText> {
  switch (field) {
    case 'messageId':
    case 'correlationId':
      for (const text of message[field] ? leaves(message[field]) : []) yield { text };
      if (field === 'messageId' && message.brokerId) yield { text: message.brokerId };
      return;
    case 'destination':
      for (const text of [message.address, message.origin?.address]) if (text) yield { text };
      return;
    case 'properties':
      for (const { name, value } of message.properties) for (const text of leaves(value)) yield { text, name };
      return;
    case 'payload':
      for (const text of bodyTexts(message, unpack, asJson)) yield { text };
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

function* bodyTexts({ body, contentType }: Searchable, unpack: Unpack, asJson: boolean): Generator<string, void, void> {
  switch (body.kind) {
    case 'none':
      return;
    case 'text':
      return yield body.text;
    case 'bytes':
    case 'object': {
      const bytes = isGzip(body.bytes) ? unpack(body.bytes) : body.bytes;
      const charset = charsetOf(bytes, contentType, true);
      // Bytes that declare nothing and are not UTF-8 are also read in each usual way, so that no match is missed.
      const usual = () => (bytes.includes(0) ? (['utf-16le', 'utf-16be'] as const) : (['windows-1252'] as const));
      const isKnown = charset !== null && (charset !== 'utf-8' || isUtf8(bytes));
      const readings = isKnown ? [charset] : usual().filter((each) => isTextIn(bytes, each, true));
      for (const each of readings) if (each !== 'utf-8') yield decodeText(bytes, each);
      // A declaration may be wrong, and a binary format mostly holds its strings as UTF-8.
      return yield lenientUtf8.decode(bytes);
    }
    default:
      yield* asJson ? [jsonOf(bodyValue(body))] : leaves(bodyValue(body));
  }
}

function jsonOf(value: TypedValue): string {
  if (value.type === 'described') return jsonOf(value.value);
  if (value.type === 'list' || value.type === 'array') return `[${value.value.map(jsonOf).join(',')}]`;
  if (value.type === 'map') {
    return `{${value.value.map(([key, item]) => `${JSON.stringify(valueText(key))}:${jsonOf(item)}`).join(',')}}`;
  }
  const text = valueText(value);
  const bare = value.type !== 'string' && /^(null|true|false|-?\d+(\.\d+)?(e[+-]\d+)?)$/.test(text);
  return bare ? text : JSON.stringify(text);
}
