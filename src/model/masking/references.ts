/** XML can spell a secret, or hold a whole document, with character references. */
import type { Replacement } from './structure';

const reference = /&(?:#(\d{1,7})|#x([\da-fA-F]{1,6})|(lt|gt|amp|quot|apos));/g;
const named: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** What `find` gives for the text with its references resolved, at the places of the text as it is written. */
export function behindReferences(text: string, find: (text: string) => Replacement[], layers = 3): Replacement[] {
  if (layers === 0 || !text.includes('&')) return [];
  /** Where each reference ends in the resolved text, and how much longer the written text is up to there. */
  const [ends, shifts]: [number[], number[]] = [[], []];
  let shift = 0;
  const plain = text.replace(reference, (written, decimal?: string, hex?: string, name?: string, at: number = 0) => {
    const code = decimal === undefined ? parseInt(hex ?? '0', 16) : Number(decimal);
    const letter = named[name ?? ''] ?? (code > 0x10ffff ? '\ufffd' : String.fromCodePoint(code));
    shift += written.length - letter.length;
    ends.push(at + written.length - shift);
    shifts.push(shift);
    return letter;
  });
  if (ends.length === 0) return [];
  const placeOf = (at: number) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((ends[middle] ?? 0) <= at) low = middle + 1;
      else high = middle;
    }
    return at + (shifts[low - 1] ?? 0);
  };
  return [...find(plain), ...behindReferences(plain, find, layers - 1)].map(([start, end, replacement]) => [
    placeOf(start),
    placeOf(end),
    replacement?.replaceAll('>', '&gt;').replaceAll('"', '&quot;'),
  ]);
}
