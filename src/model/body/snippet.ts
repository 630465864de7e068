import type { Body } from '../message/message';
import { toFileContent, toFileValue } from '../message/messageFile';
import type { TypedValue } from '../message/typedValue';
import { typeText, valueText } from '../message/valueText';
import { clip, revealControls } from '../../base/text';
import { isGzip } from '../../base/bytes';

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

/** One line for a table cell, with "…" where it is cut. Bytes get their label: masking has turned a preview's into text. */
export function bodySnippet(body: Body, maxChars: number): string {
  if (body.kind === 'none') return '';
  const text =
    body.kind === 'text' ? body.text : 'bytes' in body ? bodyLabel(body) : valueText(bodyValue(body, maxChars));
  return clip(
    revealControls(
      clip(text, maxChars * 8)
        .replace(/\s+/g, ' ')
        .trim(),
    ),
    maxChars,
  );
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
