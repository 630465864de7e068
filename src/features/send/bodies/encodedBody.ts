/** Between a body of bytes and the text or JSON that a message file holds for it. It is loaded on first use. */
import { asBuffer } from '../../../base/bytes';
import { invalid, tryTo } from '../../../base/errors';
import type { Decoded } from '../../../model/body/decoded';
import { pack } from '../../../model/body/packing';
import type { BodyReader } from '../../../model/body/reader';
import { encodeText } from '../../../model/body/text/encodeText';
import { parseJson } from '../../../model/body/text/json';
import { valueJson } from '../../../model/body/value';
import { encodedFormats, type BodyEncoding } from '../../../model/message/bodyEncoding';
import type { Body } from '../../../model/message/message';
import { skeletonOf } from './skeleton';

/** A format without types is written as an edit of an empty map. */
const emptyMaps: Record<string, Uint8Array | undefined> = { cbor: Uint8Array.of(0xa0), msgpack: Uint8Array.of(0x80) };

/** Throws `FieldError` for a value that its field cannot take. */
export function encodeBody(reader: BodyReader, body: Body, encoding: BodyEncoding): Uint8Array {
  if (body.kind !== 'text') throw invalid('Only a "json" or "text" body can be encoded.');
  const { format, type, charset = 'utf-8', packing = null, base = emptyMaps[format ?? ''] } = encoding;
  if (!format && !type) return pack(encodeText(body.text, charset, new Uint8Array()), packing);
  const value = parseJson(body.text);
  if (!base) return pack(reader.encode(reader.typeNamed(type ?? '', format), value), packing);
  const { reading, problem } = reader.read({ body: { kind: 'bytes', bytes: base } }, { format, type });
  if (problem?.kind === 'not-found') throw problem;
  if (problem || !reading?.write) throw invalid('"bodyEncoding.base" is not of its format and type.', problem?.message);
  return pack(reading.write(value), packing);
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
    forms = [undefined, frame, bytes].map((base) => [text, { format, type: schema?.name, base }]);
  } else if (charset) forms = ['', '\ufeff'].map((mark) => [mark + decoded.text, { charset }]);
  for (const [text, encoding] of forms) {
    const body = { kind: 'text', text } as const;
    if (tryTo(() => asBuffer(bytes).equals(encodeBody(reader, body, encoding))))
      return { body, encoding: { ...encoding, packing: decoded.packing ?? undefined } };
  }
  return null;
}
