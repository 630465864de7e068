import { distance } from 'fastest-levenshtein';

const plain = (word: string) => word.toLowerCase().replace(/[\s_-]/g, '');
const letters = (word: string) => [...word].sort().join('');

/** The known word that `typed` is most likely a misspelling of. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  const word = plain(typed);
  const slips = (other: string) => (other !== word && letters(other) === letters(word) ? 1 : distance(word, other));
  return known
    .map((candidate) => ({ candidate, slips: slips(plain(candidate)) }))
    .filter(({ candidate, slips }) => slips <= (candidate.length <= 5 ? 1 : 2))
    .sort((a, b) => a.slips - b.slips)[0]?.candidate;
}

export function didYouMean(word: string | undefined): string {
  return word === undefined ? '' : ` Did you mean "${word}"?`;
}
