import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Row } from './row';

/**
 * What a click on a row runs. It has no arguments, as the editor drops those when it redraws the row: a click on a
 * queue whose depth had just changed would fail with "Actual command not found".
 */
export const openRow: vscode.Command = { title: 'Open', command: 'queuescope.openRow' };

/** While the rows around it are redrawn, the view does not know its selection. */
async function selectedRow(view: vscode.TreeView<Row>): Promise<Row | undefined> {
  for (let waits = 0; view.selection.length === 0 && waits < 100; waits++) await delay(50);
  return view.selection[0];
}

export function openClickedRows(view: vscode.TreeView<Row>): vscode.Disposable {
  return vscode.commands.registerCommand(openRow.command, async () => {
    const row = await selectedRow(view);
    const opens = row?.look().opens;
    if (!row || opens === undefined) return;
    if (typeof opens === 'string') await vscode.commands.executeCommand(`queuescope.${opens}`, row.args);
    else await vscode.commands.executeCommand('queuescope.openPage', { ...row.args, route: opens });
  });
}
