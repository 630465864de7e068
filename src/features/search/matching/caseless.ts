/** Text without regard to letter case, in any script, spelt out so that bytes and strings are matched alike. */

/** No script after Adlam has letter cases. */
const lastCased = 0x1e943;
/** What Unicode's simple folding keeps apart: the Turkish i's, and the ß that is SS in capitals. */
const dottedAndDotless = ['i', 'I', 'İ', 'ı'];
const sharpS = ['ß', 'ẞ', ...['s', 'S', 'ſ'].flatMap((first) => [`${first}s`, `${first}S`, `${first}ſ`])];
const foldsToAscii: Record<string, string[]> = { k: ['\u212a'], s: ['ſ'] };

let casedLetters: string | undefined;

/** For each letter of a term in turn, every way to write it. */
export function spellings(term: string): string[][] {
  return (term.match(/ß|ss|[^]/giu) ?? []).map((unit) => {
    if (sharpS.includes(unit)) return sharpS;
    if (dottedAndDotless.includes(unit)) return dottedAndDotless;
    const lower = unit.toLowerCase();
    if (unit < '\x80') return [...new Set([lower, unit.toUpperCase(), ...(foldsToAscii[lower] ?? [])])];
    return allCased().match(new RegExp(escaped(unit), 'giu')) ?? [unit];
  });
}

/** A pattern that matches any of each list in turn. It needs no flag, and nests no repeat. */
export function patternOf(units: readonly (readonly string[])[], between = ''): string {
  return units
    .map((ways) => {
      const single = ways.filter((way) => way.length === 1).map(escaped);
      const choices = [
        ...(single.length > 0 ? [`[${single.join('')}]`] : []),
        ...ways.filter((way) => way.length > 1).map(escaped),
      ];
      return choices.length > 1 ? `(?:${choices.join('|')})` : choices.join('');
    })
    .join(between);
}

function escaped(text: string): string {
  return text.replace(/[^a-zA-Z0-9]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function allCased(): string {
  if (casedLetters !== undefined) return casedLetters;
  casedLetters = '';
  for (let point = 0x41; point <= lastCased; point++) {
    const letter = String.fromCodePoint(point);
    if (letter.toLowerCase() !== letter || letter.toUpperCase() !== letter) casedLetters += letter;
  }
  return casedLetters;
}
