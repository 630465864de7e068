import type { Node } from 'jsonc-parser';
import { toBase64 } from '../../base/bytes';
import { charsets, type Charset } from '../body/charset';
import type { Packing } from '../body/packing';
import type { JsonSource } from './jsonSource';
import type { FileValues } from './readValue';

export const encodedFormats = ['protobuf', 'avro', 'cbor', 'msgpack'] as const;

/** How the text or JSON of a message file becomes the bytes that are sent. With no format or type, it is text in a charset. */
export interface BodyEncoding {
  format?: (typeof encodedFormats)[number];
  type?: string;
  /** The end of its file's path, where several declare the type. */
  schema?: string;
  charset?: Charset;
  packing?: Packing;
  /** A body that the JSON is written into, as an edit. It gives the framing, and whatever JSON cannot say. */
  base?: Uint8Array;
}

export const encodingKeys = ['format', 'type', 'schema', 'charset', 'packing', 'base'];

export function readBodyEncoding(values: FileValues, node: Node, source: JsonSource): BodyEncoding {
  const parts = source.members(node, encodingKeys);
  const read = <T>(key: string, reader: (part: Node) => T) => {
    const part = parts.get(key);
    return part && reader(part);
  };
  const names = charsets.map(({ id }) => id);
  const encoding: BodyEncoding = {
    format: read('format', (part) => values.word(part, encodedFormats)),
    type: read('type', (part) => values.string(part)),
    schema: read('schema', (part) => values.string(part)),
    charset: read('charset', (part) => values.word(part, names)),
    packing: read('packing', (part) => values.word(part, ['gzip', 'zlib'] as const)),
    base: read('base', (part) => values.base64(part)),
  };
  const { format, type, charset, base } = encoding;
  const isTyped = format === 'protobuf' || format === 'avro';
  if (isTyped && !type && !base) throw source.error(node, 'needs the "type" of the message or record.');
  if (format && !isTyped && type) throw source.error(node, `takes no "type" for ${format}.`);
  if ((format ?? type) ? charset : base) throw source.error(node, 'takes either a "charset", or a "format" or "type".');
  return encoding;
}

export function toFileEncoding({ format, type, schema, charset, packing, base }: BodyEncoding) {
  return { format, type, schema, charset, packing, base: base && toBase64(base) };
}
