import type { ColumnNeeds, PlacedColumn } from '../../../src/model/panel/columnLayout';
import type { TableRow } from '../../../src/model/panel/view';
import { rich } from '../../../src/model/view/cells';
import { isNumeric, isTime } from '../../../src/model/view/cellText';
import { shownText } from '../cell';

const measuredRows = 300;
const padding = 17;
const widest = 720;
const pen = document.createElement('canvas').getContext('2d');

function widthOf(text: string, font: string): number {
  if (!pen) return text.length * 8;
  pen.font = font;
  return pen.measureText(text.slice(0, 120).replace(/\d/g, '0')).width;
}

/**
 * Rows are drawn apart from each other, so the columns are measured here. A number or a time gets the room that it
 * needs. Text is cut only down to its column's least width, past which the table scrolls.
 */
export function measure(columns: readonly PlacedColumn[], rows: readonly TableRow[], sortable: boolean): ColumnNeeds[] {
  const style = getComputedStyle(document.body);
  const plain = `${style.fontSize} ${style.fontFamily}`;
  const code = `12px ${style.getPropertyValue('--vscode-editor-font-family')}`;
  const step = Math.ceil(rows.length / measuredRows);
  const sample = rows.filter((_, index) => index % step === 0);
  return columns.map(({ column: { label, format, minor, width = 16 }, index, width: chosen }) => {
    if (chosen !== undefined) return { least: chosen, wanted: chosen, minor };
    const heading = widthOf(label, `600 ${plain}`) + (sortable ? 14 : 0);
    const widths = sample.map(({ cells }) => {
      const cell = cells[index] ?? null;
      const { badges = [], tone } = rich(cell);
      const weight = tone === 'warning' || tone === 'error' ? '600 ' : '';
      return widthOf(shownText(cell, format), weight + (format === 'code' ? code : plain)) + badges.length * 20;
    });
    const wanted = Math.min(widest, Math.ceil(Math.max(heading, ...widths)) + padding);
    const least = Math.ceil(Math.max(heading, width * 7)) + padding;
    return { wanted, minor, least: isNumeric(format) || isTime(format) ? wanted : Math.min(wanted, least) };
  });
}
