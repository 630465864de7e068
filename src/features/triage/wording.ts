/** What many error texts have in common. */

const anything = '*';
const mostAligned = 150;
/** A time or a number stays one word. */
const separators = /(['"]|(?:[\s=;()[\]{}]|[,:](?!\d)|(?<!\d)[,:])+)/;
/** A word with a digit or an @ in it, and the names in a date. */
const variable =
  /(?<![\w.:@/+-])[A-Za-z_.:/+-]*[\d@][\w.:@/+-]*|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/g;

/** Words, and what stands between them. */
export const piecesOf = (text: string): string[] => text.split(separators);

/** Without ids, numbers and times. */
export const templateOf = (text: string): string =>
  text
    .slice(0, 300)
    .replace(variable, anything)
    .replace(/\*(?:[\s,]+\*)+/g, anything);

function sharedEnds(one: readonly string[], other: readonly string[]): [start: number, end: number] {
  const most = Math.min(one.length, other.length);
  const agree = (a?: string, b?: string) => a === b || a === anything;
  let [start, end] = [0, 0];
  while (start < most && agree(one[start], other[start])) start++;
  while (start + end < most && agree(one.at(-1 - end), other.at(-1 - end))) end++;
  return [start, end];
}

const literals = new WeakMap<readonly string[], string[]>();

/** Whether the text is the pattern, with anything in place of each star. */
export function fits(pattern: readonly string[], text: string): boolean {
  let parts = literals.get(pattern);
  if (!parts) literals.set(pattern, (parts = pattern.join('').split(anything)));
  const [start = '', end = ''] = [parts[0], parts.at(-1)];
  if (parts.length === 1) return text === start;
  let at = start.length;
  for (let index = 1; index < parts.length - 1; index++) {
    const part = parts[index] ?? '';
    if ((at = text.indexOf(part, at)) < 0) return false;
    at += part.length;
  }
  return at <= text.length - end.length && text.startsWith(start) && text.endsWith(end);
}

/** Their longest common subsequence, with a star for each gap. A word counts for more than what stands between words. */
function aligned(one: readonly string[], other: readonly string[]): string[] {
  const width = other.length + 1;
  const best = new Uint16Array((one.length + 1) * width);
  const score = (a: number, b: number) => best[a * width + b] ?? 0;
  const paired = (a: number, b: number) =>
    one[a] === other[b] ? score(a + 1, b + 1) + (/\w/.test(one[a] ?? '') ? 4 : 1) : 0;
  for (let a = one.length - 1; a >= 0; a--)
    for (let b = other.length - 1; b >= 0; b--)
      best[a * width + b] = Math.max(paired(a, b), score(a + 1, b), score(a, b + 1));
  const pieces: string[] = [];
  for (let a = 0, b = 0; a < one.length || b < other.length;) {
    if (one[a] === other[b] && paired(a, b) === score(a, b)) {
      pieces.push(one[a++] ?? '');
      b++;
      continue;
    }
    if (pieces.at(-1) !== anything) pieces.push(anything);
    if (b === other.length || (a < one.length && score(a + 1, b) === score(a, b))) a++;
    else b++;
  }
  return pieces;
}

/** The pieces of `pattern`, with a star wherever `other` differs. It gives `pattern` itself where that already fits. */
export function widened(pattern: string[], other: readonly string[]): string[] {
  if (fits(pattern, other.join(''))) return pattern;
  if (pattern.length === other.length) return pattern.map((piece, at) => (piece === other[at] ? piece : anything));
  const start = (pieces: readonly string[]) => pieces.slice(0, mostAligned);
  const isLong = Math.max(pattern.length, other.length) > mostAligned;
  return isLong ? [...aligned(start(pattern), start(other)), anything] : aligned(pattern, other);
}

export const textOf = (pattern: readonly string[]): string => pattern.join('').replace(/\*(?:[\s:,]*\*)+/g, anything);

/** Whether two templates could be one sentence about different things: at least half of their words are the same. */
export function areAlike(one: readonly string[], other: readonly string[]): boolean {
  if (one.length === other.length) {
    const same = one.filter((word, at) => word === other[at]).length;
    return same * 2 >= one.length;
  }
  const [start, end] = sharedEnds(one, other);
  return (start + end) * 2 >= Math.max(one.length, other.length);
}
