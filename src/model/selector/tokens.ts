import type { Span } from './syntax';

export const keywords = 'AND OR NOT BETWEEN LIKE ESCAPE IN IS NULL TRUE FALSE XPATH XQUERY'.split(' ');

export interface Token extends Span {
  /** `unclosed` runs from a quote that is never closed to the end. `other` is a character outside the grammar. */
  kind: 'keyword' | 'name' | 'quoted' | 'string' | 'number' | 'symbol' | 'unclosed' | 'other' | 'end';
  /** A keyword in capitals, the content of quotes, or else the text as typed. */
  value: string;
}

/** `start` is where the expression starts, after the prefixes that set the options. */
export function readOptions(text: string) {
  const options = { convertStrings: false, hyphenatedNames: false, start: 0 };
  const prefix = /(no_)?(convert_string_expressions|hyphenated_props):/y;
  prefix.lastIndex = text.length - text.trimStart().length;
  for (let found = prefix.exec(text); found; found = prefix.exec(text)) {
    options[found[2] === 'hyphenated_props' ? 'hyphenatedNames' : 'convertStrings'] = !found[1];
    options.start = prefix.lastIndex;
  }
  return options;
}

const space = /[ \t\n\r\f]+/y;
const lineComment = /--[^\n\r]*/y;
const number = /0x[\da-f]+|(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+|\d+l?/iy;
const plainName = /[a-z_$][\w$]*/iy;
const hyphenatedName = /[a-z_$][\w$-]*/iy;
const symbol = /<>|<=|>=|[=<>+\-*/%(),]/y;

/** Splits any text, however wrong, so that mistakes can be explained and half-typed selectors completed. */
export function tokenize(text: string): Token[] {
  const options = readOptions(text);
  const tokens: Token[] = [];
  const lastBreak = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'));
  const lastCommentEnd = text.lastIndexOf('*/');
  let at = options.start;
  const match = (pattern: RegExp) => {
    pattern.lastIndex = at;
    return pattern.exec(text)?.[0];
  };
  const push = (kind: Token['kind'], value: string, end = at + value.length) => {
    tokens.push({ kind, value, start: at, end });
    at = end;
  };

  while (at < text.length) {
    const character = String.fromCodePoint(text.codePointAt(at) ?? 0);
    let found: string | undefined;
    // A line comment is one only when a line break ends it.
    if ((found = match(space) ?? (at < lastBreak ? match(lineComment) : undefined))) at += found.length;
    else if (text.startsWith('/*', at) && lastCommentEnd >= at + 2) at = text.indexOf('*/', at + 2) + 2;
    else if (character === "'" || character === '"') {
      const close = closingQuote(text, at, character);
      const content = text.slice(at + 1, close ?? text.length).replaceAll(character + character, character);
      if (close === undefined) push('unclosed', content, text.length);
      else push(character === "'" ? 'string' : 'quoted', content, close + 1);
    } else if ((found = match(number))) push('number', found);
    else if ((found = match(options.hyphenatedNames ? hyphenatedName : plainName))) {
      if (keywords.includes(found.toUpperCase())) push('keyword', found.toUpperCase());
      else push('name', found);
    } else if ((found = match(symbol))) push('symbol', found);
    else push('other', character);
  }
  push('end', '');
  return tokens;
}

function closingQuote(text: string, open: number, quote: string): number | undefined {
  for (let at = text.indexOf(quote, open + 1); at >= 0; at = text.indexOf(quote, at + 2)) {
    if (text[at + 1] !== quote) return at;
  }
  return undefined;
}

/** Whether the token is one of these keywords or symbols. */
export function isToken(token: Token | undefined, ...values: string[]): boolean {
  return (token?.kind === 'keyword' || token?.kind === 'symbol') && values.includes(token.value);
}
