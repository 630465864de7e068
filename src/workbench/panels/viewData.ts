import * as vscode from 'vscode';
import { toCsv } from '../../base/csv';
import { clip } from '../../base/text';
import { isoTime } from '../../base/time';
import { rich, type Cell, type Format } from '../../model/view/cells';
import { isTime } from '../../model/view/cellText';
import type { PanelIntent } from '../../model/panel/messages';
import type { Block, PageView, TableBlock } from '../../model/panel/view';
import { inform } from '../prompts/notify';
import { rowGone } from './buttons';

const longestCell = 300;
const longestFact = 4000;

function shorten(cell: Cell, length: number): Cell {
  const { value } = rich(cell);
  return typeof value === 'string' && value.length > length ? { ...rich(cell), value: clip(value, length) } : cell;
}

function shortenBlock(block: Block): Block {
  switch (block.type) {
    case 'table':
      return {
        ...block,
        rows: block.rows.map((row) => ({ ...row, cells: row.cells.map((cell) => shorten(cell, longestCell)) })),
      };
    case 'facts':
      return { ...block, facts: block.facts.map((fact) => ({ ...fact, cell: shorten(fact.cell, longestFact) })) };
    case 'columns':
      return { ...block, blocks: block.blocks.map(shortenBlock) };
    default:
      return block;
  }
}

/** What is sent to a panel. The whole values stay here, for copying and export. */
export function shortened(view: PageView): PageView {
  return { ...view, blocks: view.blocks.map(shortenBlock) };
}

function blocksOf(blocks: readonly Block[]): Block[] {
  return blocks.flatMap((block) => (block.type === 'columns' ? blocksOf(block.blocks) : [block]));
}

export const tablesOf = (view: PageView) => blocksOf(view.blocks).filter((block) => block.type === 'table');

/** A value as other programs read it: every digit, and times in ISO 8601. */
function exact(cell: Cell | undefined, format: Format | undefined): string | number | null {
  const { value, badges } = rich(cell ?? null);
  if (typeof value === 'number' && isTime(format)) return isoTime(value) ?? value;
  return value ?? badges?.map(({ label }) => label).join(', ') ?? null;
}

export async function copy(value: string | number | null): Promise<void> {
  await vscode.env.clipboard.writeText(String(value ?? ''));
  vscode.window.setStatusBarMessage('Copied', 2000);
}

async function exportTable(view: PageView, table: TableBlock, keys: readonly string[]): Promise<void> {
  const name = `${view.title} ${table.id}`.replace(/[^\p{L}\p{N}._-]+/gu, '-').slice(0, 120);
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const target = await vscode.window.showSaveDialog({
    defaultUri: folder && vscode.Uri.joinPath(folder, `${name}.csv`),
    filters: { CSV: ['csv'] },
  });
  if (!target) return;
  const byKey = new Map(table.rows.map(({ key, cells }) => [key, cells]));
  const rows = keys.flatMap((key) => {
    const cells = byKey.get(key);
    return cells ? [table.columns.map(({ format }, column) => exact(cells[column], format))] : [];
  });
  const header = table.columns.map(({ label }) => label);
  await vscode.workspace.fs.writeFile(target, Buffer.from(toCsv(header, rows)));
  const extent = table.pager ? ` It holds this page alone: ${table.pager.label}.` : '';
  void inform(`Saved ${vscode.workspace.asRelativePath(target)}.${extent}`);
}

/** Copies or exports what a panel points at. */
export async function takeFromView(
  view: PageView,
  intent: Extract<PanelIntent, { type: 'copyFact' | 'copyCell' | 'exportTable' }>,
): Promise<void> {
  const blocks = blocksOf(view.blocks);
  if (intent.type === 'copyFact') {
    const group = blocks.filter((block) => block.type === 'facts').find(({ title }) => title === intent.block);
    const fact = group?.facts[intent.index];
    if (!fact) throw rowGone();
    return copy(exact(fact.cell, fact.format));
  }
  const table = tablesOf(view).find(({ id }) => id === intent.table);
  if (!table) throw rowGone();
  if (intent.type === 'exportTable') return exportTable(view, table, intent.rows);
  const row = table.rows.find(({ key }) => key === intent.row);
  if (!row) throw rowGone();
  return copy(exact(row.cells[intent.column], table.columns[intent.column]?.format));
}
