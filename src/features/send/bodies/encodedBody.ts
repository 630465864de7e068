/** Between a body of bytes and the text or JSON that a message file holds for it. It is loaded on first use. */
import { asBuffer } from '../../../base/bytes';
import { invalid, tryTo } from '../../../base/errors';
import type { Decoded } from '../../../model/body/decoded';
import { pack } from '../../../model/body/packing';
import type { BodyReader } from '../../../model/body/reader';
import type { SchemaType } from '../../../model/body/schema';
import { encodeText } from '../../../model/body/text/encodeText';
import { parseJson } from '../../../model/body/text/json';
import { valueJson } from '../../../model/body/value';
import { encodedFormats, type BodyEncoding } from '../../../model/message/bodyEncoding';
import type { Body } from '../../../model/message/message';
import { skeletonOf } from './skeleton';
import { namingOf, soleWay, titleOf, versionsOf } from './typeVersions';

/** A format without types is written as an edit of an empty map. */
const emptyMaps: Record<string, Uint8Array | undefined> = { cbor: Uint8Array.of(0xa0), msgpack: Uint8Array.of(0x80) };

/** Throws `FieldError` for a value that its field cannot take. */
export function encodeBody(reader: BodyReader, body: Body, encoding: BodyEncoding): Uint8Array {
  if (body.kind !== 'text') throw invalid('Only a "json" or "text" body can be encoded.');
  const { format, type, charset = 'utf-8', packing = null, base = emptyMaps[format ?? ''] } = encoding;
  if (!format && !type) return pack(encodeText(body.text, charset, new Uint8Array()), packing);
  const value = parseJson(body.text);
  const write = (version?: SchemaType): Uint8Array => {
    if (!base && version) return reader.encode(version, value);
    const source = { body: { kind: 'bytes', bytes: base ?? new Uint8Array() } } as const;
    const { reading, problem } = reader.read(source, { format, type, file: version?.file });
    if (problem || !reading?.write)
      throw invalid('"bodyEncoding.base" is not of its format and type.', problem?.message);
    return reading.write(value);
  };
  const same = (a: Uint8Array, b: Uint8Array) => asBuffer(a).equals(b);
  const title = (version: SchemaType) => titleOf(reader.schemas, version);
  return pack(type ? soleWay(versionsOf(reader, { ...encoding, type }), write, { same, title }) : write(), packing);
}

/** A body as text, with the plainest encoding that gives its bytes again. `null` where none does. */
export function readableBody(reader: BodyReader, decoded: Decoded): { body: Body; encoding: BodyEncoding } | null {
  const { bytes, reading, charset, schema } = decoded;
  if (decoded.body.kind !== 'bytes' || !bytes?.length) return null;
  const format = encodedFormats.find((each) => each === reading?.format);
  let forms: [text: string, encoding: BodyEncoding][] = [];
  if (format && reading?.write) {
    const { value, write } = reading;
    // Framing alone, which repeats none of the values.
    const frame = tryTo(() => write(Array.isArray(value) || !schema ? [] : skeletonOf(schema.shape, 'required')));
    const text = valueJson(value);
    forms = [undefined, frame, bytes].map((base) => [
      text,
      { format, ...(schema && namingOf(reader.schemas, schema)), base },
    ]);
  } else if (charset) forms = ['', '\ufeff'].map((mark) => [mark + decoded.text, { charset }]);
  for (const [text, encoding] of forms) {
    const body = { kind: 'text', text } as const;
    if (tryTo(() => asBuffer(bytes).equals(encodeBody(reader, body, encoding))))
      return { body, encoding: { ...encoding, packing: decoded.packing ?? undefined } };
  }
  return null;
}
