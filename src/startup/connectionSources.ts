import * as vscode from 'vscode';
import { connectionFilePath } from '../model/connection/filePath';

const settings = ['connections', 'environments', 'masking', 'autoRefreshSeconds'];

/** Calls `changed` whenever the connection files or the settings may say something else than before. */
export function watchConnectionSources(changed: () => void): vscode.Disposable {
  const { workspace } = vscode;
  // A folder that comes or goes whole, as on a change of branch, raises no event for the file in it.
  const watchFolders = () =>
    vscode.Disposable.from(
      ...(workspace.workspaceFolders ?? []).map((folder) => {
        const watcher = workspace.createFileSystemWatcher(
          new vscode.RelativePattern(folder, `{.vscode,${connectionFilePath}}`),
        );
        for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(changed);
        return watcher;
      }),
    );
  let watchers = watchFolders();
  return vscode.Disposable.from(
    workspace.onDidGrantWorkspaceTrust(changed),
    workspace.onDidSaveTextDocument(({ uri }) => uri.path.endsWith(connectionFilePath) && changed()),
    workspace.onDidChangeWorkspaceFolders(() => {
      watchers.dispose();
      watchers = watchFolders();
      changed();
    }),
    workspace.onDidChangeConfiguration(
      (change) => settings.some((key) => change.affectsConfiguration(`queuescope.${key}`)) && changed(),
    ),
    { dispose: () => void watchers.dispose() },
  );
}
