import type { Column } from '../view/cells';

/** What the user chose for one column. `shown` and `width` are absent while the page decides them. */
export interface ColumnChoice {
  key: string;
  shown?: boolean;
  width?: number;
}

/** In the user's order. It keeps columns that the table lacks just now, such as another queue's. */
export type ColumnLayout = ColumnChoice[];

export interface PlacedColumn extends ColumnChoice {
  column: Column;
  /** Of its cells in a row. */
  index: number;
  shown: boolean;
}

export const widthLimits = { least: 40, most: 2000 };

/** A pinned property may be named like another column. */
function keysOf(columns: readonly Column[]): string[] {
  return columns.map(({ label }, index) => {
    const earlier = columns.slice(0, index).filter((other) => other.label === label).length;
    return earlier === 0 ? label : `${label}\n${earlier}`;
  });
}

/** A column that the layout does not know follows the one that the page puts before it. */
function completed(layout: ColumnLayout, columns: readonly Column[]): ColumnLayout {
  const all = [...layout];
  const keys = keysOf(columns);
  for (const [index, key] of keys.entries()) {
    if (all.some((choice) => choice.key === key)) continue;
    all.splice(all.findIndex((choice) => choice.key === keys[index - 1]) + 1, 0, { key });
  }
  return all;
}

/** Every column in the user's order. At least one is shown. */
export function placeColumns(layout: ColumnLayout, columns: readonly Column[]): PlacedColumn[] {
  const keys = keysOf(columns);
  const placed = completed(layout, columns).flatMap((choice) => {
    const index = keys.indexOf(choice.key);
    const column = columns[index];
    return column ? [{ ...choice, column, index, shown: choice.shown ?? !column.hidden }] : [];
  });
  return placed.some(({ shown }) => shown) ? placed : placed.map((each, at) => ({ ...each, shown: at === 0 }));
}

export function changeColumn(layout: ColumnLayout, columns: readonly Column[], change: ColumnChoice): ColumnLayout {
  return completed(layout, columns).map((choice) => (choice.key === change.key ? { ...choice, ...change } : choice));
}

/** Puts one column in the place of another, which gives way towards where the first came from. */
export function moveColumn(layout: ColumnLayout, columns: readonly Column[], key: string, onto: string): ColumnLayout {
  const all = completed(layout, columns);
  const [from = 0, to = 0] = [key, onto].map((each) => all.findIndex((choice) => choice.key === each));
  all.splice(to, 0, ...all.splice(from, 1));
  return all;
}

export interface ColumnNeeds {
  least: number;
  wanted: number;
  minor?: boolean;
}

/** A column reads well at this many times its least width. */
const ease = 2.2;

const sum = (numbers: readonly number[]) => numbers.reduce((total, each) => total + each, 0);

/** Shares `room` evenly among the columns that want more than their least. */
function share(needs: readonly ColumnNeeds[], room: number): number[] {
  const lacks = needs.map(({ least, wanted }) => wanted - least).sort((a, b) => a - b);
  let spare = Math.max(0, room - sum(needs.map(({ least }) => least)));
  let each = 0;
  for (const [index, lack] of lacks.entries()) {
    each = Math.min(lack, spare / (lacks.length - index));
    spare -= each;
  }
  return needs.map(({ least, wanted }) => Math.min(wanted, least + Math.floor(each)));
}

/**
 * Widths in pixels. Minor columns at the end get only the room that the others can spare. Those that get none lie
 * just past the edge, a scroll away.
 */
export function fitColumns(needs: readonly ColumnNeeds[], room: number): number[] {
  const major = needs.slice(
    0,
    Math.max(
      0,
      needs.findLastIndex(({ minor }) => !minor),
    ) + 1,
  );
  let spare = room - sum(major.map(({ least, wanted }) => Math.min(wanted, least * ease)));
  const inView = needs.slice(major.length).filter(({ least }) => (spare -= least) >= 0);
  const beyond = needs.slice(major.length + inView.length);
  const first = share(major, room - sum(inView.map(({ least }) => least)));
  const widths = [...first, ...share(inView, room - sum(first))];
  const stretchy = major.findIndex(({ least, wanted }) => wanted > least);
  const rest = beyond.length > 0 ? Math.max(0, room - sum(widths)) : 0;
  return [
    ...widths.map((width, at) => (at === stretchy ? width + rest : width)),
    ...beyond.map(({ wanted }) => wanted),
  ];
}
