import * as vscode from 'vscode';
import type { Workbench } from '../../../workbench/workbench';
import { sharedLensConnection } from '../../../workbench/lensConnection';
import { sharedWriting } from '../../../workbench/writes/writing';
import { registerCompletions } from './completions';
import { registerFixtures } from './fixtures';
import { MessageProblems } from './problems';
import { addSendCommands } from './fileCommands';
import { presentResend } from './resendCommands';
import { presentSend } from './sendCommands';
import { registerSendLenses } from './sendLenses';
import { addSendToQueue } from './sendToQueue';
import { sendPage } from './sendPage';

export function register(workbench: Workbench): vscode.Disposable {
  const connection = workbench.get(sharedLensConnection);
  const writing = workbench.get(sharedWriting);
  workbench.panels.addPages(sendPage(writing));
  presentSend(workbench, writing);
  addSendToQueue(workbench, writing);
  addSendCommands(workbench, connection);
  return vscode.Disposable.from(
    presentResend(workbench, writing),
    registerSendLenses(workbench.engine, connection),
    registerCompletions(connection, workbench.engine),
    new MessageProblems(connection, workbench.engine),
    registerFixtures(workbench),
  );
}
