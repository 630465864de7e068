import { rich, type Column } from '../../src/model/view/cells';
import { isNumeric } from '../../src/model/view/cellText';
import type { TableBlock, TableRow } from '../../src/model/panel/view';
import { shownText } from './cell';

export interface Sort {
  column: number;
  descending: boolean;
}

const collator = new Intl.Collator('en', { numeric: true });

/** Every word of the filter must be somewhere in the row. Unknown values sort last either way. */
export function arrange({ rows, columns }: TableBlock, filter: string, sort: Sort | undefined): TableRow[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = ({ cells }: TableRow) => cells.map((cell, i) => shownText(cell, columns[i]?.format)).join(' ');
  const kept = rows.filter((row) => {
    const text = words.length > 0 ? textOf(row).toLowerCase() : '';
    return words.every((word) => text.includes(word));
  });
  if (!sort) return kept;
  const keyOf = ({ cells }: TableRow) => {
    const { value, badges } = rich(cells[sort.column] ?? null);
    return value ?? badges?.[0]?.label ?? null;
  };
  return kept.sort((left, right) => {
    const [a, b] = [keyOf(left), keyOf(right)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b));
    return sort.descending ? -order : order;
  });
}

const measuredRows = 300;
const padding = 20;
const pen = document.createElement('canvas').getContext('2d');

function widthOf(text: string, font: string): number {
  if (!pen) return text.length * 8;
  pen.font = font;
  return pen.measureText(text.slice(0, 120).replace(/\d/g, '0')).width;
}

/**
 * Rows are drawn apart from each other, so the columns are measured here. A number gets the room that it needs. Text
 * shares what is left, and is cut only down to its column's least width, past which the table scrolls.
 */
export function columnWidths({ columns, rows }: TableBlock): { least: number; wanted: number }[] {
  const style = getComputedStyle(document.body);
  const plain = `${style.fontSize} ${style.fontFamily}`;
  const code = `12px ${style.getPropertyValue('--vscode-editor-font-family')}`;
  const step = Math.ceil(rows.length / measuredRows);
  const sample = rows.filter((_, index) => index % step === 0);
  return columns.map(({ label, format, width = 16 }: Column, index) => {
    const heading = widthOf(label, `600 ${plain}`) + 14;
    const content = Math.max(
      0,
      ...sample.map(({ cells }) => {
        const cell = cells[index] ?? null;
        const badges = (rich(cell).badges?.length ?? 0) * 20;
        return widthOf(shownText(cell, format), format === 'code' ? code : plain) + badges;
      }),
    );
    const age = format === 'instant' ? widthOf('00 min ago', plain) : 0;
    const wanted = Math.ceil(Math.max(heading, content + age)) + padding;
    const whole = isNumeric(format) || format === 'time' || format === 'instant';
    return { wanted, least: whole ? wanted : Math.min(wanted, Math.ceil(Math.max(heading, width * 7)) + padding) };
  });
}
