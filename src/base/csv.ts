type Cell = string | number | null;

/** Spreadsheets skip leading white space and control characters, and some take the full-width signs too. */
const formulaStart = /^(?:[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;
/** Where the list separator is a semicolon or tab, a spreadsheet starts a new cell there, and after a line end. */
const formulaInside = /([;\t\r\n])(?=[ "]{0,64}[=+@＝＋－＠]|[ "]{0,64}-[^\r\n;\t]{0,256}[(|!])/gu;
/** A spreadsheet would drop the leading zeros of these, or every digit after the fifteenth. */
const fragileNumber = /^(?:\d{16,}|0\d+)$/;

/**
 * RFC 4180 with a BOM, without which Excel reads UTF-8 as a legacy charset. Text that could run as a formula, or
 * lose digits as a number, gets a leading apostrophe. Numbers stay numbers, and `null` is an empty cell.
 */
export function toCsv(header: string[], rows: Cell[][]): string {
  return `\ufeff${[header, ...rows].map((row) => `${row.map(cellText).join(',') || '""'}\r\n`).join('')}`;
}

function cellText(cell: Cell): string {
  if (cell === null) return '';
  if (typeof cell === 'number' && Number.isFinite(cell)) return String(cell);
  const text = String(cell);
  const inert = (formulaStart.test(text) || fragileNumber.test(text) ? "'" : '') + text.replace(formulaInside, "$1'");
  return /[",;\t\r\n]|^\s|\s$/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
