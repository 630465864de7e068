import * as vscode from 'vscode';
import type { Engine } from '../../../engine/engine';
import { warn } from '../../../workbench/prompts/notify';
import { ConnectionLoader, reloadCommand } from './loader';

/** Resolves once the connection files are loaded. */
export async function registerConnections({ registry, connections }: Engine): Promise<vscode.Disposable> {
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
