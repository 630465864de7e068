import * as vscode from 'vscode';
import { warn } from '../../../workbench/prompts/notify';
import type { Workbench } from '../../../workbench/workbench';
import { sharedConnectionCommands } from './commands';
import { showProblems } from './problems';

export function register(workbench: Workbench): vscode.Disposable {
  const { registry, connections, connectionFiles } = workbench.engine;
  workbench.get(sharedConnectionCommands).register(workbench.commands);
  workbench.commands.add('reloadConnections', async () => void (await connectionFiles.load()));
  const network = ['http', 'queuescope.timeoutSeconds'];
  const announce = () =>
    void vscode.commands.executeCommand(
      'setContext',
      'queuescope.connections',
      registry.list().length > 0 ? 'some' : 'none',
    );
  announce();
  return vscode.Disposable.from(
    showProblems(connectionFiles),
    registry.onDidChange(announce),
    connections.onDidMove((sentence) => void warn(sentence)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (network.some((key) => change.affectsConfiguration(key))) connections.reconnect();
    }),
  );
}
