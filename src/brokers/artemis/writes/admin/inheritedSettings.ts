import { stringify } from 'lossless-json';
import type { WildcardSyntax } from '../../../../model/topology';

export type RawSettings = Record<string, unknown>;

/** A word that no address match contains, repeated so often that only a `#` matches it. */
const stranger = 'queuescope-probe';
const strangers = Array<string>(12).fill(stranger);

export const sameValue = (a: unknown, b: unknown): boolean => stringify(a ?? null) === stringify(b ?? null);

/** The name to read a match's settings by. Read as it is written, `orders.#` would also get those of `orders.*`. */
export function nameUnder(match: string, { delimiter, anyWords }: WildcardSyntax): string {
  return match
    .split(delimiter)
    .flatMap((word) => (word === anyWords ? strangers : word))
    .join(delimiter);
}

/**
 * What a match would have with no settings of its own. The broker gives only merged settings, so this reads those of
 * names that the wider matches cover and this one does not. Where wider matches compete it can be wrong.
 */
export async function inheritedSettings(
  match: string,
  { delimiter, anyWords, singleWord }: WildcardSyntax,
  read: (name: string) => Promise<RawSettings>,
): Promise<RawSettings> {
  const words = match.split(delimiter);
  const literals = words.flatMap((word, at) => (word === singleWord || word === anyWords ? [] : at));
  const last = literals.pop();
  const without = (...places: number[]) =>
    words.map((word, at) => (places.includes(at) ? stranger : word)).join(delimiter);
  const inherited = last === undefined ? {} : await read(without(last));

  // That sibling lacks the wider matches that name the last word, such as `*.eu` and `orders.eu.#` for `orders.eu`.
  const adopt = (withLast: RawSettings, withoutLast: RawSettings) => {
    for (const [key, value] of Object.entries(withLast))
      if (!sameValue(value, withoutLast[key])) inherited[key] = value;
  };
  if (!words.includes(anyWords)) {
    const below = delimiter + anyWords;
    adopt(await read(match + below), last === undefined ? {} : await read(without(last) + below));
  }
  for (const at of literals) adopt(await read(without(at)), await read(without(at, last ?? at)));
  return inherited;
}
