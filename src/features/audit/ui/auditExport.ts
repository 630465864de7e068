import * as vscode from 'vscode';
import { toCsv } from '../../../base/csv';
import { plural } from '../../../base/text';
import type { AuditEntry } from '../../../engine/audit/entry';
import { inform } from '../../../workbench/prompts/notify';
import { auditKeys } from './auditFilter';

function csvOf(entries: readonly AuditEntry[]): string {
  const counted = [...new Set(entries.flatMap(({ counts = {} }) => Object.keys(counts)))];
  const rows = entries.map((entry) => [
    ...auditKeys.map((key) => entry[key] ?? null),
    ...counted.map((key) => entry.counts?.[key] ?? null),
  ]);
  return toCsv([...auditKeys, ...counted], rows);
}

/** Saves every entry that is given, oldest first, in the format that the file's name asks for. */
export async function exportAudit(newestFirst: readonly AuditEntry[]): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const target = await vscode.window.showSaveDialog({
    title: 'Export the audit trail as .jsonl or .csv',
    defaultUri: folder && vscode.Uri.joinPath(folder, `audit-${new Date().toISOString().slice(0, 10)}.jsonl`),
    filters: { 'JSON Lines or CSV': ['jsonl', 'csv'] },
  });
  if (!target) return;
  const entries = newestFirst.toReversed();
  const text = /\.csv$/i.test(target.path)
    ? csvOf(entries)
    : entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
  await vscode.workspace.fs.writeFile(target, Buffer.from(text));
  void inform(`Saved ${plural(entries.length, 'entry', 'entries')} to ${vscode.workspace.asRelativePath(target)}.`);
}
