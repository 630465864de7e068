/** ActiveMQ's destination names: dots divide words, `*` is one word, and a last `>` is all the rest, which may be none. */
import { covers } from '../../base/wildcards';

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
  // Only the last `>` are wildcards. A dot stands in for them, since no word holds one.
  const wanted = pattern.split('.').map((word, at, all) => (all.slice(at).every((rest) => rest === '>') ? '.' : word));
  const words = name.split('.').map((word) => word.trim());
  const open = wanted.at(-1) === '.';
  return covers(wanted, words, '.', (word, given) => word === '*' || word === given || (open && given === '*'));
}

export function anyPartMatches(pattern: string, name: string): boolean {
  return partsOf(pattern).some((part) => patternMatches(part, name));
}
