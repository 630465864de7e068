const maxDepth = 200;
const scalar = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

/** The index after the string that opens at `start`, or -1 where it never closes. */
export function endOfJsonString(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x5c) at++;
    else if (code === 0x22) return at + 1;
  }
  return -1;
}

/**
 * Changes only the white space between tokens, so numbers, escapes, key order and repeated keys stay as sent.
 * Gives `null` for text that is not JSON, or that would grow past `maxLength`. Text that is `cut` may end anywhere.
 */
export function formatJson(text: string, { cut = false, maxLength = Infinity } = {}): string | null {
  const closers: string[] = [];
  const chunks: string[] = [];
  let out: string[] = [];
  let length = 0;
  let previous = '';
  for (let at = 0; at < text.length;) {
    const character = text.charAt(at);
    if (' \t\r\n\ufeff'.includes(character)) {
      at++;
      continue;
    }
    let end = endOfToken(text, at);
    if (end < 0 && (!cut || (character !== '"' && text.length - at > 8))) return null;
    if (end < 0) end = text.length;

    const closes = character === '}' || character === ']';
    const afterOpener = previous === '{' || previous === '[';
    const afterValue = previous !== '' && !afterOpener && previous !== ',' && previous !== ':';
    if (closes && closers.pop() !== character) return null;
    if (!closes && afterValue !== (character === ',' || character === ':') && !(cut && end === text.length))
      return null;

    const breaks = closes ? !afterOpener : afterOpener || previous === ',';
    const piece = (breaks ? `\n${'  '.repeat(closers.length)}` : previous === ':' ? ' ' : '') + text.slice(at, end);
    if (character === '{' || character === '[') closers.push(character === '{' ? '}' : ']');
    length += piece.length;
    if (closers.length > maxDepth || length > maxLength) return null;
    if (out.push(piece) === 8192) {
      chunks.push(out.join(''));
      out = [];
    }
    previous = character;
    at = end;
  }
  return closers.length && !cut ? null : chunks.join('') + out.join('');
}

function endOfToken(text: string, at: number): number {
  if (text[at] === '"') return endOfJsonString(text, at);
  if ('{}[],:'.includes(text.charAt(at))) return at + 1;
  scalar.lastIndex = at;
  return scalar.test(text) ? scalar.lastIndex : -1;
}
