const maxDepth = 200;

interface Token {
  kind: 'open' | 'close' | 'single' | 'text';
  start: number;
  end: number;
}

const delimited = [
  ['<!--', '-->'],
  ['<![CDATA[', ']]>'],
  ['<?', '?>'],
] as const;

/**
 * Indents elements that hold only other elements. One that holds text, CDATA or `xml:space` is copied whole, so no
 * text changes, and entities are never expanded. Gives `null` where tags do not pair up, or past `maxLength`.
 */
export function formatXml(text: string, { maxLength = Infinity } = {}): string | null {
  const verbatim = verbatimElements(text);
  if (!verbatim) return null;
  const lines: string[] = [];
  let depth = 0;
  let length = 0;
  for (let at = 0, token; (token = tokenAt(text, at));) {
    const end = verbatim.get(at);
    at = end ?? token.end;
    if (token.kind === 'text') continue;
    if (token.kind === 'close') depth--;
    length += depth * 2 + at - token.start + 1;
    if (length > maxLength) return null;
    lines.push('  '.repeat(depth) + text.slice(token.start, at));
    if (token.kind === 'open' && end === undefined) depth++;
  }
  return lines.join('\n');
}

/** The start and end of each element that must be copied whole. */
function verbatimElements(text: string): Map<number, number> | null {
  const found = new Map<number, number>();
  const open: { name: string; start: number; hasText: boolean; hasChild: boolean }[] = [];
  for (let at = 0; at < text.length;) {
    const token = tokenAt(text, at);
    if (!token) return null;
    at = token.end;
    const source = text.slice(token.start, token.end);
    const name = /^<\/?([^\s/>]*)/.exec(source)?.[1] ?? '';
    const parent = open.at(-1);
    if (token.kind === 'text') {
      if (!(parent ? /[^ \t\r\n]/ : /[^ \t\r\n\ufeff]/).test(source)) continue;
      if (!parent) return null;
      parent.hasText = true;
    } else if (token.kind === 'close') {
      if (open.pop()?.name !== name || !parent) return null;
      if (parent.hasText || !parent.hasChild) found.set(parent.start, token.end);
    } else {
      if (parent) parent.hasChild = true;
      if (token.kind === 'open')
        open.push({ name, start: token.start, hasText: source.includes('xml:space'), hasChild: false });
      if (open.length > maxDepth) return null;
    }
  }
  return open.length ? null : found;
}

function tokenAt(text: string, start: number): Token | null {
  if (start >= text.length) return null;
  if (text[start] !== '<') {
    const next = text.indexOf('<', start);
    return { kind: 'text', start, end: next < 0 ? text.length : next };
  }
  for (const [opener, closer] of delimited) {
    if (!text.startsWith(opener, start)) continue;
    const at = text.indexOf(closer, start + opener.length);
    return at < 0 ? null : { kind: closer === ']]>' ? 'text' : 'single', start, end: at + closer.length };
  }
  // A ">" may stand inside a quoted value, and between the brackets of a DOCTYPE.
  for (let at = start + 1, brackets = 0; at > 0 && at < text.length; at++) {
    const character = text.charAt(at);
    if (character === '"' || character === "'") at = text.indexOf(character, at + 1);
    else if (character === '[') brackets++;
    else if (character === ']') brackets--;
    else if (character === '>' && brackets <= 0) {
      const single = text[at - 1] === '/' || text[start + 1] === '!';
      return { kind: single ? 'single' : text[start + 1] === '/' ? 'close' : 'open', start, end: at + 1 };
    }
  }
  return null;
}
