import { rich } from '../../../src/model/view/cells';
import type { RowGroup, TableBlock, TableRow } from '../../../src/model/panel/view';
import { shownText } from '../cell';

export interface Sort {
  column: number;
  descending: boolean;
}

/** One line of a table: a row, or the heading of a group. */
export type Line = { key: string; group: RowGroup | undefined } & (
  { row: TableRow } | { row?: never; group: RowGroup }
);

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

/** Each group's heading, and then its rows unless it is folded. A group with no rows is left out. */
export function linesOf(rows: readonly TableRow[], groups: TableBlock['groups'], folded: ReadonlySet<string>): Line[] {
  const lineOf = (row: TableRow, group?: RowGroup): Line => ({ key: row.key, row, group });
  if (!groups) return rows.map((row) => lineOf(row));
  return groups.flatMap((group) => {
    const own = rows.filter((row) => row.group === group.key).map((row) => lineOf(row, group));
    return own.length === 0 ? [] : [{ key: `\n${group.key}`, group }, ...(folded.has(group.key) ? [] : own)];
  });
}
