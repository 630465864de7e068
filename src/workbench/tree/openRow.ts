import * as vscode from 'vscode';
import type { Row } from './row';
import { readUntil } from '../../base/waiting';

/**
 * What a click on a row runs. It has no arguments, as the editor drops those when it redraws the row: a click on a
 * queue whose depth had just changed would fail with "Actual command not found".
 */
export const openRow: vscode.Command = { title: 'Open', command: 'queuescope.openRow' };

export function openClickedRows(view: vscode.TreeView<Row>): vscode.Disposable {
  return vscode.commands.registerCommand(openRow.command, async () => {
    // While the rows around it are redrawn, the view does not know its selection.
    const row = await readUntil(() => view.selection[0], Boolean, { withinMs: 5000 });
    const opens = row?.look().opens;
    if (!row || opens === undefined) return;
    if (typeof opens === 'string') await vscode.commands.executeCommand(`queuescope.${opens}`, row.args);
    else await vscode.commands.executeCommand('queuescope.openPage', { ...row.args, route: opens });
  });
}
