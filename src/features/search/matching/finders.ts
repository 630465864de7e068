import { invalid } from '../../../base/errors';
import type { SecretRange } from '../../../model/masking/patterns';
import { patternOf, spellings } from './caseless';

export const searchModes = ['text', 'regex', 'jsonPath'] as const;
export type SearchMode = (typeof searchModes)[number];

/** Gives the first place where it matches a text. */
export type Finder = (text: string) => SecretRange | null;

export function finderFor(term: string, mode: 'text' | 'regex' = 'text'): Finder {
  const pattern = mode === 'regex' ? compile(term) : new RegExp(patternOf(spellings(term)));
  return (text) => {
    const found = pattern.exec(text);
    return found && [found.index, found.index + found[0].length];
  };
}

function compile(source: string): RegExp {
  try {
    return new RegExp(source, 'iu');
  } catch {
    // Unicode mode refuses needless escapes such as "\-", which the plain mode takes.
  }
  try {
    return new RegExp(source, 'i');
  } catch (error) {
    const reason = String(error).split(': ').at(-1)?.toLowerCase();
    throw invalid(`The term is not a regular expression: ${reason}.`, 'Correct it, or search for it as text.');
  }
}
