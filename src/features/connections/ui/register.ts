import * as vscode from 'vscode';
import type { Connections } from '../../../engine/connections/compose';
import { warn } from '../../../workbench/prompts/notify';
import { ConnectionLoader, reloadCommand } from './loader';

export { connectionHost } from '../../../workbench/connectionHost';

/** Resolves once the connection files are loaded. */
export async function registerConnections(
  _context: vscode.ExtensionContext,
  connections: Connections,
): Promise<vscode.Disposable> {
  const { registry, sessions } = connections;
  const loader = new ConnectionLoader(registry);
  const network = ['http', 'queuescope.timeoutSeconds'];
  const disposable = vscode.Disposable.from(
    loader,
    sessions,
    vscode.commands.registerCommand(reloadCommand, () => loader.load()),
    sessions.onDidMove((sentence) => void warn(sentence)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (network.some((key) => change.affectsConfiguration(key))) sessions.reconnect();
    }),
  );
  await loader.load();
  return disposable;
}
