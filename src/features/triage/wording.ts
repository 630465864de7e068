/** What many error texts have in common. */

const anything = '*';
const separators = /([\s=,;:()[\]{}'"]+)/;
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

/** The pieces of `pattern`, with a star wherever `other` differs. It gives `pattern` itself where that already fits. */
export function widened(pattern: string[], other: readonly string[]): string[] {
  if (pattern.length === other.length) {
    const fits = (piece: string, at: number) => piece === anything || piece === other[at];
    return pattern.every(fits) ? pattern : pattern.map((piece, at) => (fits(piece, at) ? piece : anything));
  }
  const [start, end] = sharedEnds(pattern, other);
  if (start + end === pattern.length && (pattern[start - 1] === anything || pattern[start] === anything))
    return pattern;
  return [...pattern.slice(0, start), anything, ...pattern.slice(pattern.length - end)];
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
