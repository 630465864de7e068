import { getLocation, type Location } from 'jsonc-parser';
import type { JsonRange } from './outline';
import { encodingKeys } from '../../../model/message/bodyEncoding';
import { bodyForms, messageFileKeys, originKeys } from '../../../model/message/readMessage';
import { valueTypes } from '../../../model/message/readValue';

/** What may be written at a place in a message file. `span` is what a choice replaces, quotes included. */
export type CompletionSlot = { span: JsonRange } & (
  { wants: 'address' | 'typedValue' | 'type' } | { wants: 'key'; keys: readonly string[] }
);

const fieldMaps = ['properties', 'annotations'];

/** With `lines`, a line that starts a message is read alone, so that a broken one above it does not matter. */
export function slotAt(text: string, offset: number, lines: boolean): CompletionSlot | undefined {
  const lineStart = text.lastIndexOf('\n', offset - 1) + 1;
  const base = lines && text[lineStart] === '{' ? lineStart : 0;
  const lineEnd = text.indexOf('\n', offset);
  const location = getLocation(text.slice(base, lineEnd < 0 ? undefined : lineEnd), offset - base);
  const path = typeof location.path[0] === 'number' ? location.path.slice(1) : location.path;
  const span = spanAt(text, offset, location, base);
  const inFields = fieldMaps.includes(String(path[0]));
  if (location.isAtPropertyKey) {
    if (path.length === 1) return { span, wants: 'key', keys: messageFileKeys.filter((key) => key !== '$schema') };
    if (path.length === 2 && path[0] === 'body') return { span, wants: 'key', keys: bodyForms };
    if (path.length === 2 && path[0] === 'origin') return { span, wants: 'key', keys: originKeys };
    if (path.length === 2 && path[0] === 'bodyEncoding') return { span, wants: 'key', keys: encodingKeys };
    return path.length === 3 && inFields ? { span, wants: 'key', keys: valueTypes } : undefined;
  }
  if (path.length === 1 && (path[0] === 'address' || path[0] === 'replyTo')) return { span, wants: 'address' };
  if (path.join() === 'bodyEncoding,type') return { span, wants: 'type' };
  return path.length === 2 && inFields && !isWithin(location, offset - base)
    ? { span, wants: 'typedValue' }
    : undefined;
}

const isWithin = ({ previousNode: node }: Location, offset: number) =>
  node !== undefined && node.offset + node.length >= offset;

/** What a completion replaces: the token at the cursor, or the word before it. `location` counts from `base`. */
export function spanAt(text: string, offset: number, location: Location, base = 0): JsonRange {
  const node = location.previousNode;
  if (node && isWithin(location, offset - base)) return { offset: base + node.offset, length: node.length };
  const word = /\w*$/.exec(text.slice(Math.max(0, offset - 40), offset))?.[0].length ?? 0;
  return { offset: offset - word, length: word };
}

/** A value of each type that a property commonly has. */
export const typedExamples: [type: string, example: string][] = [
  ...['long', 'int', 'short', 'byte'].map((type): [string, string] => [type, '0']),
  ['double', '0.0'],
  ['float', '0.0'],
  ['timestamp', '"2026-01-01T00:00:00Z"'],
  ['uuid', '"00000000-0000-4000-8000-000000000000"'],
  ['binary', '"AAEC"'],
  ['symbol', '"name"'],
  ['char', '"a"'],
];
