import * as vscode from 'vscode';
import { configurationGlob, fetchedGlob, largestFileBytes } from '../discovery/fileKinds';
import { Emitter } from '../../../base/emitter';
import { overLimit } from '../../../base/errors';
import { isGenerated } from '../../../base/paths';
import { formatBytes } from '../../../base/text';
import { sourceGlob } from '../usages/usage';
import type { WorkspaceFiles } from '../discovery/workspaceFiles';

const isOwn = (uri: vscode.Uri) => !isGenerated(vscode.workspace.asRelativePath(uri, false));
const isFolder = (uri: vscode.Uri) =>
  vscode.workspace.fs.stat(uri).then(
    ({ type }) => (type & vscode.FileType.Directory) !== 0,
    () => false,
  );

/** The editor's view of the workspace. It watches nothing until something has been looked for. */
export class EditorFiles implements WorkspaceFiles, vscode.Disposable {
  private readonly changed = new Emitter<{ file: string; listed: boolean }>();
  readonly onDidChange = this.changed.event;
  private watching: vscode.Disposable | undefined;

  async find(glob: string, most: number): Promise<{ files: string[]; complete: boolean }> {
    this.watching ??= this.watch();
    const uris = await vscode.workspace.findFiles(glob, fetchedGlob, most + 1);
    const files = uris.slice(0, most).filter(isOwn);
    return { files: files.map(({ path }) => path).sort(), complete: uris.length <= most };
  }

  async read(file: string): Promise<Uint8Array> {
    const uri = vscode.Uri.file(file);
    if ((await vscode.workspace.fs.stat(uri)).size > largestFileBytes)
      throw overLimit(`It is larger than ${formatBytes(largestFileBytes)}.`);
    return vscode.workspace.fs.readFile(uri);
  }

  label(file: string): string {
    return vscode.workspace.asRelativePath(vscode.Uri.file(file));
  }

  dispose(): void {
    this.watching?.dispose();
  }

  private watch(): vscode.Disposable {
    const tell = (listed: boolean) => (uri: vscode.Uri) => isOwn(uri) && this.changed.fire({ file: uri.path, listed });
    const watchers = [configurationGlob, sourceGlob].map((glob) => {
      const watcher = vscode.workspace.createFileSystemWatcher(glob);
      watcher.onDidCreate(tell(true));
      watcher.onDidChange(tell(false));
      return watcher;
    });
    // A folder that is deleted, moved in or made with files already in it raises one event, under its own name.
    const entries = vscode.workspace.createFileSystemWatcher('**', false, true, false);
    entries.onDidDelete(tell(true));
    entries.onDidCreate(async (uri) => {
      if (isOwn(uri) && (await isFolder(uri))) this.changed.fire({ file: `${uri.path}/`, listed: true });
    });
    // On Linux, the editor may never watch inside such a folder.
    const saves = vscode.workspace.onDidSaveTextDocument(({ uri }) => tell(false)(uri));
    const folders = vscode.workspace.onDidChangeWorkspaceFolders(() => this.changed.fire({ file: '/', listed: true }));
    return vscode.Disposable.from(...watchers, entries, saves, folders);
  }
}
