/** How the broker's Java code prints values in a listing, and how to parse them back. */
import type { TypedValue } from '../../../model/message/typedValue';
import { valueText } from '../../../model/message/valueText';

const cutMark = /, \+ (\d{1,10}) more$/;

/** Takes the broker's ", + 12 more" off a string. `length` is that of the string before the cut. */
export function uncut(listed: string): { text: string; cut: boolean; length: number } {
  const mark = listed.endsWith(' more') ? cutMark.exec(listed) : null;
  if (!mark) return { text: listed, cut: false, length: listed.length };
  // The cut can halve a surrogate pair, which then reaches us as it is or as a question mark.
  const text = listed.slice(0, mark.index).replace(/[\ud800-\udbff?\ufffd]$/, '');
  return { text, cut: true, length: mark.index + Number(mark[1]) };
}

/** Proton prints bytes as ASCII, with `\xNN` for the rest and for the backslash. */
export function binaryText(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString('latin1')
    .replace(/[^ -[\]-~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** An escape that a cut left unfinished is dropped. */
export function binaryFromText(text: string): Uint8Array {
  const bytes = text.replace(/\\x([0-9a-f]{2})|\\x?[0-9a-f]?$/g, (_, hex?: string) =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : '',
  );
  return Buffer.from(bytes, 'latin1');
}

/** As `String.valueOf` does. */
export function javaText(value: TypedValue): string {
  const text = valueText(value);
  if ((value.type !== 'double' && value.type !== 'float') || !Number.isFinite(value.value)) return text;
  const size = Math.abs(value.value);
  if (size === 0 || (size >= 1e-3 && size < 1e7)) return text.includes('.') ? text : `${text}.0`;
  return Number(text)
    .toExponential()
    .replace(/^(-?\d)e/, '$1.0e')
    .replace(/e\+?/, 'E');
}
