/** The one way to read a body: unpack, find its format and type, then text or fields. It brings every format's library. */
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { asBuffer } from '../../base/bytes';
import { invalid, QueuescopeError, unsupported } from '../../base/errors';
import { listOf } from '../../base/text';
import type { Body } from '../message/message';
import { charsetOf, decodeText, isTextIn } from './charset';
import { Decoded } from './decoded';
import { Detection } from './detection';
import type { Reading, TextFormat } from './format';
import { type FormatName, formatTitles } from './formatNames';
import { binaryFormats, plainText, textFormats } from './formats';
import { type BodyChoice, contentTypeOf, type HintSource, mediaType } from './hints';
import { pack, packingOf, unpack, unreadPacking } from './packing';
import { noSchemas, type Schemas, type SchemaType } from './schema';
import { encodeText } from './text/encodeText';
import { TypeIndex } from './typeIndex';
import type { BodyValue } from './value';

/** A message, or a row's envelope with its preview. */
export interface BodySource extends HintSource {
  body: Body;
}

export interface ReadOptions extends BodyChoice {
  /** The body is only a start. */
  cut?: boolean;
}

const headLength = 2000;
const hasSay = (choice: BodyChoice | undefined) => choice?.format !== undefined || choice?.type !== undefined;

export class BodyReader {
  private readonly index: TypeIndex;

  constructor(
    readonly schemas: Schemas = noSchemas,
    /** The queue's entry of `bodies`. */
    readonly rule?: BodyChoice & { keys?: string[] },
  ) {
    this.index = TypeIndex.of(schemas);
  }

  /** Never throws. Where the options or the rule do not fit the body, that is its `problem`, and it is read without them. */
  read(source: BodySource, options: ReadOptions = {}): Decoded {
    const { body } = source;
    const decoded = new Decoded(body, options.cut ?? false);
    const choice = hasSay(options) ? options : this.rule;
    if (body.kind === 'text') {
      this.takeText(decoded, body.text.slice(0, headLength), source, choice?.format);
      if (body.decodedFrom) Object.assign(decoded, body.decodedFrom);
    } else if (body.kind === 'bytes' || body.kind === 'object')
      this.readBytes(decoded, body.bytes, source, options, choice);
    else if (body.kind !== 'none') decoded.format = 'json';
    return decoded;
  }

  /** Every binary reading that explains every byte, whatever the hints say. */
  fitting({ body }: BodySource): readonly Reading[] {
    return new BodyReader(this.schemas).read({ body }).readings;
  }

  /** The type with this full name, or the only one whose name ends so. */
  typeNamed(name: string, format?: FormatName): SchemaType {
    const found = this.index.declared(name, format);
    if (found instanceof QueuescopeError) throw found;
    const names = new Set(found.map((type) => `${type.name} (${formatTitles[type.format]})`));
    if (!found[0] || names.size > 1)
      throw invalid(`"${name}" names several types: ${listOf([...names])}.`, 'Give its full name and its format.');
    return found[0];
  }

  /** A new body. Throws `FieldError`. */
  encode(type: SchemaType, value: BodyValue): Uint8Array {
    const encode = binaryFormats.find(({ name }) => name === type.format)?.encode;
    if (!encode) throw unsupported(`${formatTitles[type.format]} cannot be written.`);
    return encode(type, value);
  }

  /** The body with a changed value, in its own class, packing, charset and framing. The value of text or XML is its text. */
  rewrite(decoded: Decoded, value: BodyValue): Body {
    const { reading, textFormat, text, format } = decoded;
    if (textFormat?.write) return this.rewriteText(decoded, textFormat.write(text ?? '', value));
    if (textFormat && typeof value === 'string') return this.rewriteText(decoded, value);
    if (textFormat) throw invalid(`The body is ${formatTitles[format]}, so its new value must be a string.`);
    if (reading?.write) return repacked(decoded, reading.write(value));
    if (format === 'java' || decoded.body.kind === 'object') throw unsupported('A Java object cannot be edited.');
    throw format === 'protobuf'
      ? unsupported(
          'The body is Protobuf of no known type, so its fields cannot be edited.',
          'Add its .proto file to the workspace.',
        )
      : unsupported(decoded.problem?.message ?? 'The body has no fields that can be edited.');
  }

  rewriteText(decoded: Decoded, text: string): Body {
    const { body, bytes, charset } = decoded;
    if (body.kind === 'text') return { kind: 'text', text };
    if (!bytes || !charset) throw unsupported('The body is not text.');
    if (text === decoded.text) return body;
    if (!Buffer.from(bytes).equals(encodeText(decoded.text ?? '', charset, bytes))) {
      throw unsupported(`The body holds bytes that are not ${charset} text, which an edit would change.`);
    }
    return repacked(decoded, encodeText(text, charset, bytes));
  }

  private readBytes(
    decoded: Decoded,
    sent: Uint8Array,
    source: BodySource,
    options: ReadOptions,
    choice?: BodyChoice,
  ): void {
    const packing = packingOf(sent);
    const unpacked = packing && unpack(sent, packing, decoded.cut);
    const broken = unpacked instanceof QueuescopeError ? unpacked : null;
    const isUnpacked = unpacked instanceof Uint8Array && (packing === 'gzip' || !decoded.cut || sent[0] === 0x78);
    const bytes = isUnpacked ? unpacked : asBuffer(sent);
    decoded.bytes = bytes;
    decoded.packing = isUnpacked ? packing : null;
    if (choice?.format === 'bytes') return;
    if (broken && (packing === 'gzip' || broken.kind === 'limit')) return void (decoded.fault = broken);
    const other = unreadPacking(bytes);
    if (other) {
      const layers = isUnpacked ? `${other} within ${packing}` : other;
      return void (decoded.fault = unsupported(`The body is packed with ${layers}, which cannot be unpacked.`));
    }

    const contentType = contentTypeOf(source);
    const own = this.rule?.charset;
    const isOwn = own && !getBOMEncoding(bytes) && isTextIn(bytes, own, decoded.cut);
    const charset = options.charset ?? (isOwn ? own : charsetOf(bytes, contentType, decoded.cut));
    const asText = () => {
      decoded.charset = charset;
      const isShort = bytes.length <= headLength || !charset;
      const head = isShort ? (decoded.text ?? '') : decodeText(bytes.subarray(0, headLength), charset, true);
      this.takeText(decoded, head, source, choice?.format);
    };
    const isChosenText =
      options.charset !== undefined || [plainText, ...textFormats].some(({ name }) => name === choice?.format);
    if (charset && isChosenText) return asText();
    if (decoded.cut) {
      if (charset) asText();
      else decoded.fault = invalid('Only the start of the body is here, so it cannot be decoded.');
      return;
    }

    const detection = new Detection(decoded, bytes, this.index);
    const hint = choice === options ? 'your choice' : 'the connection file';
    if (choice && hasSay(choice) && detection.byChoice(choice, hint)) return;
    if (charset && !detection.marked) {
      asText();
      if (decoded.textFormat !== plainText) return;
    }
    const media = mediaType(contentType);
    if (!(charset && media.startsWith('text/')) && !detection.byMessage(source, media)) detection.byFit();
    // Only the usual header of zlib is taken as a sign of it.
    if (broken && decoded.format === 'bytes' && sent[0] === 0x78) decoded.fault = broken;
  }

  private takeText(decoded: Decoded, head: string, source: BodySource, chosen?: FormatName): void {
    const start = head.trimStart();
    const declared = (format: TextFormat) => format.declaredAs?.test(mediaType(contentTypeOf(source)));
    const named = chosen === 'text' ? plainText : textFormats.find(({ name }) => name === chosen);
    decoded.textFormat =
      named ?? textFormats.find(({ starts }) => starts?.test(start)) ?? textFormats.find(declared) ?? plainText;
    decoded.format = decoded.textFormat.name;
  }
}

function repacked({ body, bytes, packing }: Decoded, content: Uint8Array): Body {
  return bytes && asBuffer(bytes).equals(content)
    ? body
    : { kind: 'bytes', bytes: pack(new Uint8Array(content), packing) };
}
