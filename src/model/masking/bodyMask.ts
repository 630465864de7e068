/** Masking for bodies of text and bytes, as the body pipeline reads them. */
import { toLatin1 } from '../../base/bytes';
import { encodeUtf8 } from '../../base/utf8';
import { charsetOf, decodeText, looksLikeText, type Charset } from '../body/charset';
import type { Decoded } from '../body/decoded';
import type { FormatName } from '../body/formatNames';
import type { BodyReader, BodySource } from '../body/reader';
import { valueJson } from '../body/value';
import type { Body } from '../message/message';
import { treesOf } from '../path/fields';
import type { FieldTree } from '../path/select';
import { type FieldRules, holdsSecret, maskTree, needsItsType } from './fieldMask';
import { hiddenBody } from './hiddenBody';

type TextBody = Extract<Body, { kind: 'text' }>;
type Preview = { body: Body; cut: boolean };

/** A preview that was unpacked or decoded can be far longer than the bytes that it came from. */
const mostPreviewChars = 2048;

export class BodyMask {
  private readonly rules: FieldRules;

  /** Without a reader, bytes are hidden whole. */
  constructor(
    private readonly maskText: (text: string, cut?: boolean) => string,
    isSecret: FieldRules['isSecret'],
    private readonly hasPatterns: boolean,
    private readonly reader?: BodyReader,
  ) {
    this.rules = { text: (text) => maskText(text), isSecret, isClean: (bytes) => this.bytes(bytes, false) === bytes };
  }

  /**
   * Gives the same body where it is text with nothing to hide. Of a binary format it gives the fields alone, since its
   * bytes can hold more than they show.
   */
  whole(source: BodySource, cut: boolean): Body {
    const { body } = source;
    if (body.kind === 'text') {
      const text = this.maskText(body.text, cut);
      return text === body.text ? body : { ...body, text };
    }
    const decoded = this.reader?.read(source, { cut });
    if (!decoded || decoded.text === null) return this.asFields(decoded) ?? this.hidden(body, decoded);
    const text = this.decodedText(decoded, decoded.text, cut);
    if (text === null) return hiddenBody(body);
    // A gzip header can hold a name and a comment.
    const sent = decoded.packing && 'bytes' in body ? toLatin1(body.bytes) : '';
    if (text === decoded.text && this.maskText(sent) === sent) return body;
    return decoded.packing ? standingFor(decoded, text) : { kind: 'bytes', bytes: textBytes(text, decoded.charset) };
  }

  /** A body of bytes becomes text, so that nothing reads it again. */
  preview(source: BodySource, cut: boolean, mostChars = mostPreviewChars): Preview {
    const { body } = source;
    const decoded = this.reader?.read(source, { cut });
    const whole = decoded?.text ?? null;
    if (!decoded || whole === null) {
      const fields = this.asFields(decoded);
      if (!fields) return { body: this.hidden(body, decoded), cut };
      return { body: { ...fields, text: startOf(fields.text, mostChars) }, cut: fields.text.length > mostChars };
    }
    const isCut = cut || whole.length > mostChars;
    const text = this.decodedText(decoded, startOf(whole, mostChars), isCut);
    return { body: text === null ? hiddenBody(body) : { kind: 'text', text }, cut: isCut };
  }

  /** Gives the same tree where there is nothing to hide, and `null` where none of it may be shown. */
  fields(decoded: Decoded, tree: FieldTree): FieldTree | null {
    const seen = this.withPatternsOfText(decoded, tree);
    const masked = seen && maskTree(seen, decoded, this.rules);
    if (!masked || !this.hasPatterns) return masked;
    // A user's pattern may span a name and its value.
    const json = valueJson(masked.value);
    const text = this.maskText(json);
    return text === json ? masked : this.parsed(tree, text, 'json');
  }

  /** For a binary value. Masked text comes back as UTF-8. Gives `null` for bytes that are not text from end to end. */
  bytes(bytes: Uint8Array, cut: boolean): Uint8Array | null {
    const charset = charsetOf(bytes, null, cut);
    const text = charset && decodeText(bytes, charset, cut);
    const masked = text === null ? null : this.checkedText(text, bytes, charset, cut);
    return masked === null ? null : masked === text ? bytes : textBytes(masked, charset);
  }

  /** A user's pattern is written for the text, with tags and white space that its fields lack. */
  private withPatternsOfText(decoded: Decoded, tree: FieldTree): FieldTree | null {
    const { text, format } = decoded;
    if (!this.hasPatterns || text === null || tree.format !== format) return tree;
    const masked = this.maskText(text);
    return masked === text ? tree : this.parsed(tree, masked, format);
  }

  private parsed({ format, type }: FieldTree, text: string, as: FormatName): FieldTree | null {
    const value = this.reader?.read({ body: { kind: 'text', text } }, { format: as }).value;
    return value === undefined ? null : { format, type, value };
  }

  private hidden(body: Body, decoded: Decoded | undefined): Body {
    return hiddenBody(body, decoded && needsItsType(decoded, this.rules));
  }

  private asFields(decoded: Decoded | undefined): TextBody | null {
    const [tree] = decoded ? treesOf(decoded) : [];
    const masked = decoded && tree && this.fields(decoded, tree);
    return masked ? standingFor(decoded, valueJson(masked.value)) : null;
  }

  /** Printable bytes may also fit a type, one of whose fields is to be hidden. */
  private decodedText({ bytes, charset, readings }: Decoded, text: string, cut: boolean): string | null {
    if (!bytes || readings.some((reading) => holdsSecret(reading, this.rules))) return null;
    return this.checkedText(text, bytes.subarray(0, cut ? text.length * 4 + 4 : undefined), charset, cut);
  }

  private checkedText(text: string, bytes: Uint8Array, charset: Charset | null, cut: boolean): string | null {
    if (!looksLikeText(text) || text.includes('\ufffd')) return null;
    const masked = this.maskText(text, cut);
    if (masked !== text || charset === 'utf-8') return masked;
    // The charset is only the producer's claim, and the viewer can choose another.
    const others = [toLatin1(bytes).replaceAll('\0', ''), decodeText(bytes, 'utf-8', cut)];
    return others.every((other) => this.maskText(other) === other) ? text : null;
  }
}

function standingFor({ format, type, certain, candidates, hint, inferred }: Decoded, text: string): TextBody {
  return { kind: 'text', text, decodedFrom: { format, type, certain, candidates, hint, inferred } };
}

/** A BOM outranks the charset that the content type may still name. */
const textBytes = (text: string, charset: Charset | null) => encodeUtf8(charset === 'utf-8' ? text : `\ufeff${text}`);

const startOf = (text: string, length: number) => text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
