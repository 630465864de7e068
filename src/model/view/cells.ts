/** The values that tables and detail pages are made of. Adapters and pages describe them; panels draw them. */

/** A page and its scope. A link that names no connection stays on the one of the page that shows it. */
export interface Route {
  page: string;
  [parameter: string]: string | undefined;
}

export type Tone = 'error' | 'warning' | 'info' | 'good' | 'muted';

export interface Badge {
  label: string;
  tone?: Tone;
  /** A codicon's name. */
  icon?: string;
  hint?: string;
}

/** `time` is epoch milliseconds to the second; outside a table, `instant` adds milliseconds and age. `percent` runs to 100. */
export type Format =
  'text' | 'code' | 'count' | 'decimal' | 'bytes' | 'rate' | 'percent' | 'duration' | 'time' | 'instant';

/** `null` is unknown or not set, and shows as a dash. */
export type Plain = string | number | null;

export interface RichCell {
  value: Plain;
  link?: Route;
  tone?: Tone;
  /** Shown on hover. */
  hint?: string;
  badges?: Badge[];
  /** Where a table's column is too narrow, the start gives way and not the end. */
  keepEnd?: boolean;
  /** Quiet text after the value, which gives way before the value does. */
  detail?: string;
  /** The part of the text to highlight. */
  match?: [start: number, end: number];
}

export type Cell = Plain | RichCell;

export interface Column {
  label: string;
  format?: Format;
  hint?: string;
  /** The least width of a text column in characters. */
  width?: number;
  /** At the end of a table, it gets only the room that the others can spare, as suits an id. */
  minor?: boolean;
  /** It shows only once the user has chosen it. */
  hidden?: boolean;
}

export interface Fact {
  label: string;
  cell: Cell;
  format?: Format;
  /** Quiet text after the value, such as its type. */
  note?: string;
}

export interface FactGroup {
  title: string;
  facts: Fact[];
}

export function rich(cell: Cell): RichCell {
  return typeof cell === 'object' && cell !== null ? cell : { value: cell };
}

export function yesNo(flag: boolean | null): Plain {
  return flag === null ? null : flag ? 'Yes' : 'No';
}

export function queueLink(queue: string | null, tab?: string, scope?: string): Cell {
  return queue === null ? null : { value: queue, link: { page: 'queue', queue, tab, scope } };
}

export function addressLink(address: string | null): Cell {
  return address === null ? null : { value: address, link: { page: 'address', address } };
}

/** A column together with the way to fill it, so that a new column is one entry. */
export interface ColumnOf<T> extends Column {
  cell(this: void, item: T): Cell;
  /** It names what the row belongs to, and is left out on that object's own page. */
  owner?: boolean;
}

type CellKey<T> = { [Key in keyof T]-?: T[Key] extends Plain ? Key : never }[keyof T];

/** `value` is the key of a field, or works the cell out. */
export function column<T>(
  label: string,
  value: CellKey<T> | ((item: T) => Cell),
  look?: Omit<ColumnOf<T>, 'label' | 'cell'>,
): ColumnOf<T> {
  return { label, ...look, cell: typeof value === 'function' ? value : (item) => item[value] as Plain };
}

export function countColumn<T>(label: string, value: CellKey<T> | ((item: T) => Cell), hint?: string): ColumnOf<T> {
  return column(label, value, { format: 'count', hint });
}

export interface Grid {
  columns: Column[];
  rows: { key: string; cells: Cell[]; link?: Route }[];
}

export function gridOf<T>(
  columns: readonly ColumnOf<T>[],
  items: readonly T[],
  keyOf: (item: T, index: number) => string,
  linkOf?: (item: T) => Route | undefined,
): Grid {
  return {
    columns: columns.map(({ cell, owner, ...column }) => column),
    rows: items.map((item, index) => ({
      key: keyOf(item, index),
      cells: columns.map((column) => column.cell(item)),
      ...(linkOf && { link: linkOf(item) }),
    })),
  };
}
