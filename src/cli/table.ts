import stringWidth from 'string-width';
import { clip } from '../base/text';
import { kebab } from '../engine/commands/commandLine';
import { safe, type Palette } from './terminal';

export type Row = Record<string, unknown>;

const longestCell = 200;

const widthOf = (text: string) => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));
export const labelOf = (key: string): string =>
  kebab(key)
    .replace(/-count$/, 's')
    .replace(/(?<=ing|ed)s$/, '')
    .replaceAll('-', ' ');

/** What is not known is a dash, never 0 or nothing. */
export function textOf(value: unknown): string {
  if (value === undefined) return '';
  if (value === null) return '-';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'string' || typeof value === 'number') return safe(String(value));
  if (Array.isArray(value)) return value.map(textOf).join(', ');
  return Object.entries(value)
    .map(([key, inner]) => `${safe(key)}=${textOf(inner)}`)
    .join(' ');
}

/** A heading and a line for each row, with numbers to the right. */
export function table(rows: readonly Row[], { bold }: Palette): string[] {
  const keys = [...new Set(rows.flatMap(Object.keys))].filter((key) => rows.some((row) => row[key] !== undefined));
  const columns = keys.map((key, index) => {
    const isLast = index === keys.length - 1;
    const cells = [labelOf(key).toUpperCase(), ...rows.map((row) => textOf(row[key]))];
    const shown = isLast ? cells : cells.map((cell) => clip(cell, longestCell));
    const width = shown.reduce((widest, cell) => Math.max(widest, widthOf(cell)), 0);
    const isNumber = rows.some((row) => typeof row[key] === 'number');
    return shown.map((cell) => {
      const padding = ' '.repeat(width - widthOf(cell));
      return isNumber ? padding + cell : isLast ? cell : cell + padding;
    });
  });
  const lineAt = (line: number) =>
    columns
      .map((cells) => cells[line])
      .join('  ')
      .trimEnd();
  return [bold(lineAt(0)), ...rows.map((_, index) => lineAt(index + 1))];
}

/** A line for each key. */
export function facts(values: Row, { dim }: Palette): string[] {
  const entries = Object.entries(values).filter(([, value]) => textOf(value) !== '');
  const width = Math.max(...entries.map(([key]) => labelOf(key).length));
  return entries.map(([key, value]) => `${dim(labelOf(key).padEnd(width))}  ${textOf(value)}`);
}
