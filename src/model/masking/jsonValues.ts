import { endOfJsonString } from '../body/formatJson';
import type { SecretRange } from './patterns';
import { mask, maskedJson, type Replacement } from './structure';
import { tryTo } from '../../base/errors';

export function isJson(text: string): boolean {
  return /^\s*[[{"]/.test(text) && tryTo<unknown>(() => JSON.parse(text)) !== undefined;
}

/**
 * Fits replacements to valid JSON, so that it stays valid: a number becomes a string, no escape is split, and
 * quotes, brackets and commas stay. They must be in order, and not overlap.
 */
export function* withinJsonValues(text: string, replacements: readonly Replacement[]): Generator<Replacement> {
  const scalars = scalarsOf(text);
  let scalar = scalars.next().value;
  /** Only ever between two characters of a string, never inside an escape. */
  let at = 0;
  const step = () => (text[at] !== '\\' ? 1 : text[at + 1] === 'u' ? 6 : 2);
  for (const [start, end, replacement] of replacements) {
    if (replacement === maskedJson) {
      yield [start, end, replacement];
      continue;
    }
    for (; scalar && scalar[0] < end; scalar = scalars.next().value) {
      const [first, last] = scalar;
      if (last <= start) continue;
      if (text[first] !== '"') {
        yield [first, last, maskedJson];
        continue;
      }
      for (at = Math.max(at, first + 1); at < last - 1 && at + step() <= start;) at += step();
      const from = at;
      while (at < Math.min(end, last - 1)) at += step();
      if (at > from) yield [from, at, from === start && at === end ? replacement : mask];
      if (last > end) break;
    }
  }
}

/** Every key, string, number, boolean and null. */
function* scalarsOf(text: string): Generator<SecretRange, undefined> {
  const starts = /"|[\w.+-]+/g;
  for (let found; (found = starts.exec(text));) {
    if (found[0] === '"') starts.lastIndex = endOfJsonString(text, found.index);
    yield [found.index, starts.lastIndex];
  }
}
