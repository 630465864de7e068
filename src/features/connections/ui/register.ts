import * as vscode from 'vscode';
import { warn } from '../../../workbench/prompts/notify';
import type { Workbench } from '../../../workbench/workbench';
import { sharedConnectionCommands } from './commands';
import { ConnectionLoader, reloadCommand } from './loader';

/** Resolves once the connection files are loaded. */
export async function register(workbench: Workbench): Promise<vscode.Disposable> {
  const { registry, connections } = workbench.engine;
  workbench.get(sharedConnectionCommands).register(workbench.commands);
  const loader = new ConnectionLoader(registry);
  const network = ['http', 'queuescope.timeoutSeconds'];
  const disposable = vscode.Disposable.from(
    loader,
    vscode.commands.registerCommand(reloadCommand, () => loader.load()),
    connections.onDidMove((sentence) => void warn(sentence)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (network.some((key) => change.affectsConfiguration(key))) connections.reconnect();
    }),
  );
  await loader.load();
  return disposable;
}
