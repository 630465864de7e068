/**
 * Tells from its bytes alone that a message cannot match, which spares decoding nearly all of them.
 * It may pass a message that does not match, but never holds back one that does.
 */
import { isUtf8 } from 'node:buffer';
import { isTextIn } from '../../../model/body/charset';
import { packingOf, unreadPacking } from '../../../model/body/packing';
import type { BodyReader } from '../../../model/body/reader';
import { markup, scalarText, symbolsOf, symbolText } from '../../../model/body/unspelt';
import { patternOf, spellings } from '../matching/caseless';
import type { Criteria, SearchField } from '../matching/criteria';
import { bareId } from '../matching/matcher';
import { leaves } from '../matching/texts';
import { ValueReader } from '../../../transport/amqp/codec';
import { skip } from '../../../transport/amqp/frameSplitter';
import { KnownBodies } from './knownBodies';
import type { SectionOffsets } from './layout';

/** Like the text of other scalars, these are not in their encoded bytes. */
const scalarWords = ['true', 'false', 'NaN', '-Infinity'];
/** The further characters in the text of a Core or OpenWire message id, which are not in its encoded bytes either. */
const idText = /:|^i?d$|^i$/i;
const otherCharset = /charset="?(?!utf-?8)\w/i;
const [messageIdField, correlationIdField] = [0, 5];

/** One for each text that a matching message must hold. `address` stands in for a message's own where it has none. */
export function prefiltersFor(
  criteria: Criteria,
  fields: readonly SearchField[],
  address: string,
  reader: BodyReader,
): Prefilter[] {
  const { term, mode = 'text', messageId, correlationId, property, payload } = criteria;
  const needles: [string | undefined, readonly SearchField[]][] = [
    [messageId && bareId(messageId), ['messageId']],
    [correlationId && bareId(correlationId), ['correlationId']],
    [mode === 'text' ? term : undefined, fields],
    [payload, ['payload']],
    [property?.value, ['properties']],
  ];
  return needles.flatMap(([text, within]) => {
    // Bytes that are not UTF-8 are read as these, so no bytes spell them.
    if (!text || /[\ufffd\ud800-\udfff]/u.test(text)) return [];
    const prefilter = new Prefilter(text, within, reader);
    return within.includes('destination') && prefilter.inText.test(address) ? [] : [prefilter];
  });
}

export class Prefilter {
  readonly inText: RegExp;
  /** These read each byte as one character. */
  readonly inUtf8: RegExp;
  private readonly inUtf16: RegExp;
  private readonly isAscii: boolean;
  /** Whether Java's modified UTF-8 spells it as UTF-8 does. */
  readonly isSameInJava: boolean;
  readonly mayBeScalar: boolean;
  readonly mayBeInId: boolean;
  /** Whether a binary format may hold it as a number, a time or a symbol that only decoding spells out. */
  private readonly mayBeEncoded: boolean;
  /** Set where it may be the symbol of a schema that the workspace lacks. */
  private readonly known: KnownBodies | undefined;
  private readonly hasOwnCharset: boolean;
  readonly wants: Record<SearchField | 'head', boolean>;

  constructor(text: string, fields: readonly SearchField[], reader: BodyReader) {
    const { schemas, rule } = reader;
    const units = spellings(text);
    const encoded = (encode: (way: string) => string[]) => units.map((ways) => [...new Set(ways.flatMap(encode))]);
    const utf16 = (way: string) => [Buffer.from(way, 'utf16le'), Buffer.from(way, 'utf16le').swap16()];
    this.inText = new RegExp(patternOf(units));
    this.inUtf8 = new RegExp(patternOf(encoded((way) => [Buffer.from(way).toString('latin1')])));
    const wide = encoded((way) => utf16(way).map((bytes) => bytes.toString('latin1').replace(/^\0|\0$/, '')));
    this.inUtf16 = new RegExp(patternOf(wide, '\\0{0,2}'));
    // ASCII is the same in every one-byte charset, but there "ss" may also be written as ß.
    this.isAscii = /^[ -~]*$/.test(text) && !/ss/i.test(text);
    this.mayBeScalar = scalarText.test(text) || scalarWords.some((word) => this.inText.test(word));
    this.mayBeEncoded = this.mayBeScalar || symbolsOf(schemas).some((symbol) => this.inText.test(symbol));
    this.known = symbolText.test(text) ? new KnownBodies(reader) : undefined;
    this.hasOwnCharset = (rule?.charset ?? 'utf-8') !== 'utf-8';
    this.mayBeInId = idText.test(text);
    this.isSameInJava = !/[\0\ud800-\udfff]/.test(text);
    const has = (field: SearchField) => fields.includes(field);
    this.wants = {
      messageId: has('messageId'),
      correlationId: has('correlationId'),
      destination: has('destination'),
      properties: has('properties'),
      payload: has('payload'),
      head: fields.some((field) => field !== 'payload'),
    };
  }

  /** Whether bytes that were read one to a character hold the text in UTF-16, at any offset. */
  inWideBytes(bytes: string): boolean {
    return this.inUtf16.test(bytes);
  }

  passes(raw: Buffer, layout: SectionOffsets): boolean {
    const { wants } = this;
    const headEnd = layout.body < 0 ? raw.length : layout.body;
    const text = raw.toString('latin1', wants.head ? 0 : headEnd, wants.payload ? raw.length : headEnd);
    if (this.inUtf8.test(text)) return true;
    const readsBytes = wants.payload && layout.bodyKind === 'bytes';
    if (readsBytes && this.bytesMayHide(raw.subarray(layout.content), raw.subarray(0, layout.body), text)) return true;
    return this.mayBeScalar && this.inScalars(raw, layout);
  }

  /** Whether a body of bytes could hold the text packed, encoded or in a charset other than UTF-8. */
  bytesMayHide(body: Buffer, head: Buffer, text: string): boolean {
    // An Avro container packs its own blocks.
    if (packingOf(body) || unreadPacking(body) || (body[0] === 0x4f && body.toString('latin1', 0, 4) === 'Obj\x01'))
      return true;
    // Java's strings are not quite UTF-8.
    if (body[0] === 0xac && body[1] === 0xed) return true;
    if (this.mayBeEncoded && !markup.test(body.toString('latin1'))) return true;
    if (this.known && !isTextIn(body, 'utf-8') && !this.known.isKnown(body, head)) return true;
    if (body.includes(0) && this.inUtf16.test(text)) return true;
    if (this.isAscii) return false;
    return this.hasOwnCharset || !isUtf8(body) || otherCharset.test(head.toString('latin1').replaceAll('\0', ''));
  }

  private inScalars(raw: Buffer, { properties, applicationProperties, body, bodyKind }: SectionOffsets): boolean {
    const { wants } = this;
    if ((wants.messageId || wants.correlationId) && properties >= 0) {
      const end = skip(raw, properties);
      for (let at = firstItem(raw, properties), field = 0; at < end && field <= correlationIdField; field++) {
        if ((field === messageIdField || field === correlationIdField) && this.inValue(raw, at)) return true;
        at = skip(raw, at);
      }
    }
    if (wants.properties && applicationProperties >= 0) {
      const end = skip(raw, applicationProperties);
      for (let at = firstItem(raw, applicationProperties); at < end; at = skip(raw, at)) {
        at = skip(raw, at);
        if (this.inValue(raw, at)) return true;
      }
    }
    return wants.payload && bodyKind === 'values' && this.inValue(raw, body);
  }

  private inValue(raw: Buffer, at: number): boolean {
    const code = raw[at] ?? 0;
    // A null has no text, and that of a string or symbol is among the bytes that were searched already.
    if (code === 0x40 || (code & 0xed) === 0xa1) return false;
    if (code === 0x71) return this.inText.test(String(raw.readInt32BE(at + 1)));
    for (const text of leaves(new ValueReader(raw, at).read())) if (this.inText.test(text)) return true;
    return false;
  }
}

/** Of the list or map that starts at `at`. An empty list or a null ends there. */
function firstItem(raw: Buffer, at: number): number {
  const code = raw[at] ?? 0;
  return at + (code < 0xc0 ? 1 : code & 0x10 ? 9 : 3);
}
