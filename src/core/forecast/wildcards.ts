/** ActiveMQ's destination names: dots divide words, `*` is one word, and `>` is all the rest, which may be none. */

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

/** `name` may itself be a pattern, whose wildcards then count as plain words. */
export function patternMatches(pattern: string, name: string): boolean {
  const [wanted, words] = [pattern.split('.'), name.split('.')];
  const rest = wanted.indexOf('>');
  const fixed = rest < 0 ? wanted : wanted.slice(0, rest);
  const fits = rest < 0 ? words.length === fixed.length : words.length >= fixed.length;
  return fits && fixed.every((word, at) => word === '*' || word === words[at]);
}
