import { endOfJsonString } from '../body/formatJson';
import type { Span } from './patterns';

/** A span, and what takes its place where that is not the plain mask. */
export type Replacement = [...Span, text?: string];

export const mask = '••••';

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

/** The values of named keys in JSON, and of named elements and attributes in XML or `name=value` text. */
export function* namedValues(text: string, isSecret: (name: string) => boolean): Generator<Replacement> {
  const names =
    /"((?:[^"\\]|\\.){1,256})"\s{0,200}:\s*|<(?:[\w.-]{1,64}:)?([\p{L}\p{N}_.-]{1,256})(?=[\s>])|(?<![\p{L}\p{N}_.-])([\p{L}\p{N}_.-]{1,256}) ?= ?/gu;
  for (let found; (found = names.exec(text));) {
    const [whole, key, element, attribute = ''] = found;
    if (!isSecret(key === undefined ? (element ?? attribute) : unescape(key))) continue;
    const start = names.lastIndex;
    const replacement: Replacement =
      key !== undefined
        ? [start, endOfJsonValue(text, start), `"${mask}"`]
        : element
          ? elementContent(text, start, whole.slice(1))
          : assignedValue(text, start);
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

function assignedValue(text: string, start: number): Replacement {
  const quote = text.charAt(start);
  if (quote === '"' || quote === "'") {
    const closed = text.indexOf(quote, start + 1);
    return [start + 1, closed < 0 ? text.length : closed];
  }
  let end = start;
  while (end < text.length && !',;&}"<\r\n'.includes(text.charAt(end))) end++;
  return [start, end];
}
