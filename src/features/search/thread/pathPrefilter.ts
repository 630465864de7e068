/**
 * Tells that a body is sound and cannot meet a condition on a path, at a fraction of the cost of decoding it. Whatever it
 * is unsure of passes, and the body pipeline decides.
 */
import { isUtf8 } from 'node:buffer';
import type { BodyReader } from '../../../model/body/reader';
import { parseJson } from '../../../model/body/text/json';
import type { PathCondition } from '../matching/pathCondition';
import { patternOf } from '../matching/caseless';
import { protobufPrefilter } from './protobufPrefilter';

/** The content of a text or bytes message that is neither compressed nor split. */
export type PlainBody = { text: string } | { bytes: Buffer };

/** A longer body could be past a limit, which only the pipeline reports. */
const mostLength = 256 * 1024;
/** The pattern doubles with each level. */
const mostDepth = 6;

const space = '[ \\t\\r\\n]*';
const unescaped = '[^"\\\\\\0-\\x1f]*';
const scalar = `"${unescaped}(?:\\\\(?:["\\\\/bfnrt]|u[\\da-fA-F]{4})${unescaped})*"|-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][+-]?\\d+)?|true|false|null`;

function containerPattern(depth: number): string {
  const value = `(?:${scalar}${depth > 1 ? `|${containerPattern(depth - 1)}` : ''})${space}`;
  const items = (item: string, end: string) => `${space}(?:${item}(?:,${space}(?!${end})|(?=${end})))*${end}`;
  return `\\{${items(`"${unescaped}"${space}:${space}${value}`, '\\}')}|\\[${items(value, '\\]')}`;
}

/** Valid JSON with no escape in a key, so that each key is spelt as a path spells it. */
const plainJson = new RegExp(`^${space}(?:${containerPattern(mostDepth)})${space}$`);

export function pathPrefilter(given: PathCondition, reader: BodyReader): (body: PlainBody) => boolean {
  const condition: PathCondition = { ...given, test: (value) => given.test(value) || given.isIncomparable(value) };
  const { format, type } = reader.rule ?? {};
  const inJson = (format ?? 'json') === 'json' && !type ? jsonPrefilter(condition) : () => true;
  const inProtobuf = (format ?? 'protobuf') === 'protobuf' ? protobufPrefilter(condition, reader) : () => true;
  return (body) => {
    if ('text' in body) return body.text.length > mostLength || inJson(body.text);
    const { bytes } = body;
    if (bytes.length > mostLength) return true;
    // No Protobuf message without a group starts with a bracket.
    return bytes[0] === 0x7b || bytes[0] === 0x5b
      ? !isUtf8(bytes) || inJson(bytes.toString('latin1'))
      : inProtobuf(bytes);
  };
}

/** It tries every value under the path's last name, at whatever depth. The text may be UTF-8 read as Latin-1. */
function jsonPrefilter({ path, test }: PathCondition): (text: string) => boolean {
  const last = path.findLast(({ key }) => key !== null && !/^\d+$/.test(key));
  if (!last?.key || /[^ -~]/.test(last.key)) return () => true;
  const isEnd = last === path.at(-1);
  const name = patternOf([...last.key].map((letter) => [letter]));
  const named = new RegExp(`"${name}(?="${space}:${space}(${scalar})?)`, 'g');
  return (text) => {
    named.lastIndex = 0;
    for (let found; (found = named.exec(text));) {
      const [, written] = found;
      if (written === undefined || /[^ -~]/.test(written) || (isEnd && test(parseJson(written)))) return true;
    }
    return !plainJson.test(text);
  };
}
