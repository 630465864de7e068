/** Cuts to at most `length` UTF-16 units and marks the cut, without splitting a surrogate pair. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

const invisible = /[\p{Cc}\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;

/** Shows control and direction characters as escapes, so that text cannot hide or reorder what is around it. */
export function revealControls(text: string, { keepLines = false } = {}): string {
  return text.replace(invisible, (character) => {
    if (keepLines && '\n\r\t'.includes(character)) return character;
    return character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** The first use of `Intl` costs 20 ms, which start-up is spared for whole numbers. */
export function formatCount(count: number | null): string {
  if (count === null) return '—';
  return Number.isSafeInteger(count) ? String(count).replace(/\B(?=(\d{3})+$)/g, ',') : count.toLocaleString('en-US');
}

/** "1 message", "1,200 messages". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatBytes(bytes: number | null): string {
  if (bytes === null) return '—';
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const size = bytes / 1024 ** power;
  return `${power === 0 || size >= 100 ? formatCount(Math.round(size)) : size.toFixed(1)} ${units[power]}`;
}

/** "a", "a and b", "a, b and c", and past `most` of them "a, b and 7 more". */
export function listOf(items: readonly string[], most = 5): string {
  const shown = items.length > most ? [...items.slice(0, most), `${formatCount(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}
