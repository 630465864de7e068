import * as vscode from 'vscode';
import type { Ui } from '../../../workbench/feature';
import { lensConnectionOf } from '../../../workbench/lensConnection';
import { registerCompletions } from './completions';
import { Fixtures } from './fixtures';
import { MessageProblems } from './problems';
import { addSendCommands } from './fileCommands';
import { registerSendLenses } from './sendLenses';

export function registerMessageFiles(ui: Ui): vscode.Disposable {
  const connection = lensConnectionOf(ui);
  addSendCommands(ui, connection);
  return vscode.Disposable.from(
    registerSendLenses(ui.engine, connection),
    registerCompletions(connection),
    new MessageProblems(connection),
    new Fixtures(ui),
  );
}
