import { endOfJsonString } from '../body/formatJson';
import type { SecretRange } from './patterns';

/** A span, and what takes its place where that is not the plain mask. */
export type Replacement = [...SecretRange, text?: string];

export const mask = '••••';
/** In the place of a whole JSON value. */
export const maskedJson = `"${mask}"`;

const escapes: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

function unescape(literal: string): string {
  return literal.replace(/\\(?:u([\da-fA-F]{4})|([^u]))/g, (_, code?: string, letter = '') =>
    code ? String.fromCharCode(parseInt(code, 16)) : (escapes[letter as string] ?? (letter as string)),
  );
}

/**
 * Looks inside JSON strings that have escapes, which can hide a secret from a pattern or hold JSON of their own.
 * The text need not be whole or valid.
 */
export function* escapedStrings(
  text: string,
  maskText: (text: string, cut: boolean) => string,
): Generator<Replacement> {
  if (!text.includes('\\')) return;
  for (let start = text.indexOf('"'); start >= 0;) {
    const closed = endOfJsonString(text, start);
    const end = closed < 0 ? text.length : closed - 1;
    const literal = text.slice(start + 1, end);
    if (literal.includes('\\')) {
      const plain = unescape(literal);
      const masked = plain === literal ? plain : maskText(plain, closed < 0);
      if (masked !== plain) yield [start + 1, end, JSON.stringify(masked).slice(1, -1)];
    }
    start = text.indexOf('"', end + 1);
  }
}

/** The values of named keys in JSON, of named elements and attributes in XML, and of `name=value` and `name: value`. */
export function* namedValues(text: string, isSecret: (name: string) => boolean): Generator<Replacement> {
  const names =
    /"((?:[^"\\]|\\.){1,256})"\s{0,200}:\s*|<(?:[\w.-]{1,64}:)?([\p{L}\p{N}_.-]{1,256})(?=[\s>])|(?<![\p{L}\p{N}_.-])([\p{L}\p{N}_.-]{1,256})["']?[ \t]{0,200}(=>|=|:)[ \t]*/gu;
  for (let found; (found = names.exec(text));) {
    const [whole, key, element, attribute = '', sign] = found;
    const name = key === undefined ? (element ?? attribute) : unescape(key);
    if (!isSecret(name) && !isSecret(name.slice(name.lastIndexOf('.') + 1))) {
      // What looked like a key may be the text between two quotes, with a name in it.
      if (key !== undefined && /[=:<]/.test(key)) names.lastIndex = found.index + 1;
      continue;
    }
    const start = names.lastIndex;
    const replacement: Replacement =
      key !== undefined
        ? [start, endOfJsonValue(text, start), maskedJson]
        : element
          ? elementContent(text, start, whole.slice(1))
          : assignedValue(text, start, sign === ':');
    names.lastIndex = replacement[1];
    yield replacement;
  }
}

function endOfJsonValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"') {
      at = endOfJsonString(text, at) - 1;
      if (at < 0) break;
    } else if ('{['.includes(character)) depth++;
    else if (depth === 0 && ',}]\r\n'.includes(character)) return at;
    else if ('}]'.includes(character)) depth--;
    if (depth === 0 && '"}]'.includes(character)) return at + 1;
  }
  return text.length;
}

/** Its attributes go too, since `<ssn value="…"/>` is as usual as `<ssn>…</ssn>`. */
function elementContent(text: string, start: number, name: string): Replacement {
  const opened = text.indexOf('>', start);
  if (opened > 0 && text[opened - 1] === '/') return [start, opened - 1, ` ${mask}`];
  const closed = text.indexOf(`</${name}>`, start);
  return [start, closed < 0 ? text.length : closed, `>${mask}`];
}

function assignedValue(text: string, start: number, mayBeBelow: boolean): Replacement {
  const first = text.charAt(start);
  if (first === '"' || first === "'") {
    let closed = start + 1;
    while (closed < text.length && text[closed] !== first) closed += text[closed] === '\\' ? 2 : 1;
    return [start + 1, Math.min(closed, text.length)];
  }
  if (first === '{' || first === '[') return [start, endOfJsonValue(text, start)];
  const below = mayBeBelow && linesBelow(text, start);
  if (below) return below;
  let end = start;
  while (end < text.length && !',;&}"<\r\n'.includes(text.charAt(end))) end++;
  return [start, end];
}

/** As in YAML: where nothing follows the colon, the value is the next line and those that are indented as deeply. */
function linesBelow(text: string, start: number): SecretRange | undefined {
  const opening = /(?:[|>][+-]?)?\r?\n([ \t]*)/y;
  opening.lastIndex = start;
  const indent = opening.exec(text)?.[1];
  if (indent === undefined) return undefined;
  let end = text.indexOf('\n', opening.lastIndex);
  while (end >= 0 && indent && text.startsWith(indent, end + 1)) end = text.indexOf('\n', end + 1);
  return [opening.lastIndex, end < 0 ? text.length : end];
}
