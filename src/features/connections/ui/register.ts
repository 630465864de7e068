import * as vscode from 'vscode';
import { warn } from '../../../workbench/prompts/notify';
import type { Workbench } from '../../../workbench/workbench';
import { watchConnectionSources } from '../../../startup/connectionSources';
import { sharedConnectionCommands } from './commands';
import { showProblems } from './problems';

/** Resolves once the connection files are loaded. */
export async function register(workbench: Workbench): Promise<vscode.Disposable> {
  const { connections, connectionFiles } = workbench.engine;
  workbench.get(sharedConnectionCommands).register(workbench.commands);
  const load = async () => void (await connectionFiles.load());
  const network = ['http', 'queuescope.timeoutSeconds'];
  const disposable = vscode.Disposable.from(
    showProblems(connectionFiles),
    watchConnectionSources(() => void load()),
    vscode.commands.registerCommand('queuescope.reloadConnections', load),
    connections.onDidMove((sentence) => void warn(sentence)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (network.some((key) => change.affectsConfiguration(key))) connections.reconnect();
    }),
  );
  await load();
  return disposable;
}
