/** The one way to read a body: unpack, find its format and type, then text or fields. It brings every format's library. */
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { asBuffer } from '../../base/bytes';
import { invalid, notFound, QueuescopeError, unsupported } from '../../base/errors';
import { didYouMean, nearest } from '../../base/suggest';
import { clip, listOf } from '../../base/text';
import type { Body } from '../message/message';
import { Attempt } from './attempt';
import { charsetOf, decodeText, isTextIn } from './charset';
import { Decoded } from './decoded';
import type { BinaryFormat, Reading, TextFormat } from './format';
import { type FormatName, formatTitles } from './formatNames';
import { binaryFormats, plainText, textFormats } from './formats';
import { type BodyChoice, contentTypeOf, type HintSource, mediaType, typeHints } from './hints';
import { pack, packingOf, unpack } from './packing';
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
    readonly rule?: BodyChoice,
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

  /** The type with this full name, or the only one whose name ends so. */
  typeNamed(name: string, format?: FormatName): SchemaType {
    const found = this.typesNamed(name, format);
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
    if (broken && (packing === 'gzip' || broken.kind === 'limit')) return void (decoded.fault = broken);
    if (choice?.format === 'bytes') return;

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

    const marked =
      decoded.body.kind === 'object'
        ? binaryFormats.find(({ name }) => name === 'java')
        : binaryFormats.find(({ marks }) => marks?.(bytes));
    const formats = marked ? [marked] : binaryFormats;
    const hint = choice === options ? 'your choice' : '"bodies" in the connection file';
    if (choice && hasSay(choice) && this.takeChosen(decoded, bytes, formats, choice, hint)) return;
    if (charset && !marked) {
      asText();
      if (decoded.textFormat !== plainText) return;
    }
    const media = mediaType(contentType);
    if (!(charset && media.startsWith('text/')) && !this.takeHinted(decoded, bytes, formats, source, media))
      this.takeFitting(decoded, bytes, marked);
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

  private takeChosen(
    decoded: Decoded,
    bytes: Buffer,
    formats: BinaryFormat[],
    { format, type }: BodyChoice,
    hint: string,
  ): boolean {
    const types = typeof type === 'string' && format !== 'java' ? this.typesNamed(type, format) : undefined;
    if (types instanceof QueuescopeError) {
      decoded.fault = types;
      return false;
    }
    const named = formats.filter(({ name }) =>
      types ? types.some((each) => each.format === name) : name === (format ?? 'protobuf'),
    );
    const attempt = new Attempt(bytes, this.index, true, types);
    const typed = type === null ? [] : attempt.read(named);
    if (
      take(
        decoded,
        typed.length || types ? typed : attempt.readUntyped(named),
        types || !typed[0]?.schema ? hint : null,
      )
    )
      return true;
    if (named.length === 0) attempt.refuse('is in another format');
    decoded.fault = attempt.problem(type ?? formatTitles[format ?? 'protobuf']);
    return false;
  }

  /** A name that is given whole is trusted with unknown fields. One that matches by its last part must explain every byte. */
  private takeHinted(
    decoded: Decoded,
    bytes: Buffer,
    formats: BinaryFormat[],
    source: BodySource,
    media: string,
  ): boolean {
    const declared = media ? formats.filter(({ declaredAs }) => declaredAs.test(media)) : [];
    for (const { name, from } of this.index.types.length ? typeHints(source) : []) {
      const { types, exact } = this.index.named(name);
      const named = (declared.length ? declared : formats).filter((format) =>
        types.some((type) => type.format === format.name),
      );
      if (named.length === 0) continue;
      const attempt = new Attempt(bytes, this.index, exact, types);
      if (take(decoded, attempt.read(named), from)) return true;
      if (exact && !decoded.textFormat) decoded.fault ??= attempt.problem(`${types[0]?.name}, which ${from} names`);
    }
    if (!declared[0]) return false;
    const attempt = new Attempt(bytes, this.index, true);
    const typed = attempt.read(declared);
    if (
      take(decoded, typed.length ? typed : attempt.readUntyped(declared), typed[0]?.schema ? null : 'the content type')
    )
      return true;
    if (!decoded.textFormat) decoded.fault ??= attempt.problem(formatTitles[declared[0].name]);
    return attempt.limit !== null;
  }

  private takeFitting(decoded: Decoded, bytes: Buffer, marked?: BinaryFormat): void {
    if (bytes.length === 0 || (decoded.textFormat && this.index.types.length === 0)) return;
    const attempt = new Attempt(bytes, this.index, false);
    const readings = attempt.read(marked ? [marked] : binaryFormats);
    if (decoded.textFormat) {
      // Printable bytes fit a type now and then. A message whose first field is text starts with a line feed.
      const typed = readings.filter(({ schema }) => schema);
      if (typed.length === 0) return;
      if ((bytes[0] ?? 0) < 0x20) take(decoded, typed, null);
      else Object.assign(decoded, { readings: typed, candidates: namesOf(typed) });
      decoded.certain = false;
    } else if (
      !take(
        decoded,
        readings.length || marked || attempt.budget < 0 ? readings : attempt.readUntyped(binaryFormats),
        null,
      )
    ) {
      if (marked || attempt.limit)
        decoded.fault = attempt.problem(
          marked ? `${marked.name === 'java' ? 'a ' : ''}${formatTitles[marked.name]}` : '',
        );
    }
  }

  private typesNamed(name: string, format?: FormatName): readonly SchemaType[] | QueuescopeError {
    const { types, exact } = this.index.named(name);
    const found = types.filter(
      (type) => (!format || type.format === format) && (exact || type.name.endsWith(`.${name}`)),
    );
    if (found.length > 0) return found;
    const meant =
      types[0]?.name ??
      nearest(
        name,
        this.index.types.map((type) => type.name),
      );
    const [broken] = this.schemas.problems;
    const cause = broken ? ` ${broken.file.replace(/^.*[\\/]/, '')} has a problem: ${broken.message}` : '';
    const files = format === 'protobuf' ? '.proto' : format === 'avro' ? '.avsc' : '.proto or .avsc';
    return notFound(
      `No ${files} file in the workspace declares "${clip(name, 200)}".${didYouMean(meant === name ? undefined : meant)}${cause}`,
    );
  }
}

const namesOf = (readings: readonly Reading[]) => [...new Set(readings.flatMap(({ type }) => type ?? []))];

/** A reading that goes against a hint is never certain. */
function take(decoded: Decoded, readings: readonly Reading[], hint: string | null): boolean {
  const [first] = readings;
  if (!first) return false;
  decoded.readings = readings;
  decoded.candidates = namesOf(readings);
  decoded.format = first.format;
  decoded.type = first.type;
  decoded.hint = hint;
  decoded.textFormat = decoded.charset = null;
  const isOneType =
    readings.length === 1 ||
    (hint !== null &&
      readings.every(
        ({ type, format, framing }) => type === first.type && format === first.format && framing === first.framing,
      ) &&
      first.format === 'protobuf');
  decoded.certain = isOneType && !first.weak && (decoded.fault === null || first.schema === null);
  return true;
}

function repacked({ body, bytes, packing }: Decoded, content: Uint8Array): Body {
  return bytes && asBuffer(bytes).equals(content)
    ? body
    : { kind: 'bytes', bytes: pack(new Uint8Array(content), packing) };
}
