/** ActiveMQ's destination names: dots divide words, `*` is one word, and a last `>` is all the rest, which may be none. */

export function isPattern(name: string): boolean {
  return name.split('.').some((word) => word === '*' || word === '>');
}

/** A name with commas stands for each of its parts. */
export function partsOf(name: string): string[] {
  return name
    .split(',')
    .map((part) => part.trim())
    .filter(Boolean);
}

/**
 * `name` may itself be a pattern, as when the broker ranks two. A `*` in it then fits any word of a pattern that ends
 * in `>`, and is a plain word to any other.
 */
export function patternMatches(pattern: string, name: string): boolean {
  const [wanted, words] = [pattern.split('.'), name.split('.').map((word) => word.trim())];
  const open = wanted.at(-1) === '>';
  while (wanted.at(-1) === '>') wanted.pop();
  const fits = open ? words.length >= wanted.length : words.length === wanted.length;
  return fits && wanted.every((word, at) => word === '*' || word === words[at] || (open && words[at] === '*'));
}

export function anyPartMatches(pattern: string, name: string): boolean {
  return partsOf(pattern).some((part) => patternMatches(part, name));
}
