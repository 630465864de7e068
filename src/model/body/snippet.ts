import type { Body } from '../message/message';
import { toFileContent, toFileValue } from '../message/messageFile';
import type { TypedValue } from '../message/typedValue';
import { typeText, valueText } from '../message/valueText';
import { clip, revealControls } from '../../base/text';
import { isGzip, toHex } from '../../base/bytes';
import { charsetOf, decodeText } from './charset';
import { hexDump, hexLineBytes } from './hexDump';

export interface BodyPreview {
  text: string;
  cut: boolean;
  /** `json` for typed values, and `hex` for a hex dump. */
  language: 'plaintext' | 'json' | 'hex';
}

/** What its message or row says of a body. */
interface BodyFacts {
  contentType?: string | null;
  cut?: boolean;
}

export function bodyLabel(body: Body): string {
  switch (body.kind) {
    case 'text':
      return body.text ? 'Text' : 'Text (empty)';
    case 'bytes':
      return isGzip(body.bytes) ? 'Bytes (gzip)' : body.bytes.length ? 'Bytes' : 'Bytes (empty)';
    case 'object':
      return 'Java object';
    case 'map':
      return 'Map';
    case 'list':
      return 'List';
    case 'value':
      return `Value (${typeText(body.value)})`;
    case 'none':
      return 'No body';
  }
}

/** The start of a body as sent: text, bytes as text where they are text and as hex elsewhere, values with types. */
export function bodyPreview(body: Body, maxChars: number, { contentType, cut }: BodyFacts = {}): BodyPreview {
  const start = (text: string, more: boolean, language: BodyPreview['language'] = 'plaintext'): BodyPreview => ({
    text: text.length > maxChars ? text.slice(0, maxChars).replace(/[\ud800-\udbff]$/, '') : text,
    cut: more || text.length > maxChars,
    language,
  });
  switch (body.kind) {
    case 'none':
      return start('', false);
    case 'text':
      return start(body.text, false);
    case 'bytes':
    case 'object': {
      const head = body.bytes.subarray(0, maxChars * 4 + 4);
      const more = head.length < body.bytes.length;
      const charset = body.kind === 'bytes' ? charsetOf(head, contentType, cut || more) : null;
      if (charset) return start(decodeText(head, charset, true), more);
      const shown = Math.max(1, Math.floor(maxChars / 78)) * hexLineBytes;
      return start(hexDump(body.bytes.subarray(0, shown)), shown < body.bytes.length, 'hex');
    }
    default:
      return start(typedBodyText(bodyValue(body, maxChars)), false, 'json');
  }
}

/** One line for a table cell, with "…" where it is cut. */
export function bodySnippet(body: Body, maxChars: number, facts?: BodyFacts): string {
  const flat = (text: string) => revealControls(text.replace(/\s+/g, ' ').trim());
  const line = (text: string, more = false) => clip(flat(clip(text, maxChars * 8)) + (more ? '…' : ''), maxChars);
  switch (body.kind) {
    case 'none':
      return '';
    case 'text':
      return line(body.text);
    case 'bytes':
    case 'object': {
      if (body.kind === 'object' || isGzip(body.bytes)) return line(bodyLabel(body));
      const { text, cut, language } = bodyPreview(body, maxChars * 8, facts);
      return language === 'hex'
        ? line(toHex(body.bytes.subarray(0, maxChars)).replace(/..(?!$)/g, '$& '))
        : line(text, cut);
    }
    default:
      return line(valueText(bodyValue(body, maxChars)));
  }
}

/** A map, list or value body as one value, with at most `most` items. */
export function bodyValue(body: Extract<Body, { kind: 'map' | 'list' | 'value' }>, most = Infinity): TypedValue {
  if (body.kind === 'value') return body.value;
  return body.kind === 'map'
    ? { type: 'map', value: body.entries.slice(0, most) }
    : { type: 'list', value: body.items.slice(0, most) };
}

/** JSON in the notation of a message file, with each `{TYPE: value}` on one line. */
export function typedBodyText(value: TypedValue): string {
  const data = value.type === 'map' || value.type === 'list' ? toFileContent(value) : toFileValue(value);
  return JSON.stringify(data, null, 2).replace(/\{\n +("\w+": .*)\n *\}/g, '{ $1 }');
}
