import * as vscode from 'vscode';
import * as z from 'zod';
import {
  type ConnectionFile,
  type Problem,
  connectionFilePath,
  readConnectionFile,
  unreadableFile,
} from '../../../model/connection/connectionFile';
import { type Declarations, readDeclarations, withConsequence } from '../../../model/connection/declarations';
import { plural } from '../../../base/text';
import type { ConnectionRegistry } from '../../../engine/connections/registry';
import { warn } from '../../../workbench/prompts/notify';

/** Resolves once the registry holds what the files and settings say now. */
export const reloadCommand = 'queuescope.reloadConnections';

export function fileIn(folder: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(folder, connectionFilePath);
}

/** The user's own value, whatever a workspace says. */
export function userSetting(key: 'connections' | 'environments' | 'masking'): unknown {
  return vscode.workspace.getConfiguration('queuescope').inspect(key)?.globalValue;
}

async function readFile(uri: vscode.Uri): Promise<ConnectionFile | undefined> {
  try {
    return readConnectionFile(await vscode.workspace.fs.readFile(uri));
  } catch (error) {
    const absent =
      error instanceof vscode.FileSystemError && ['FileNotFound', 'FileNotADirectory'].includes(error.code);
    return absent ? undefined : unreadableFile(error);
  }
}

function toDiagnostic({ start, end, message, severity }: Problem): vscode.Diagnostic {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  const level = severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  return Object.assign(new vscode.Diagnostic(range, message, level), { source: 'Queuescope' });
}

/** Keeps the registry, and Problems, in step with the connection files and the user's settings. */
export class ConnectionLoader implements vscode.Disposable {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection('queuescope.connections');
  private readonly subscriptions: vscode.Disposable[];
  private watchers: vscode.Disposable[] = [];
  private loading = Promise.resolve();
  private reported = '';

  constructor(private readonly registry: ConnectionRegistry) {
    const { workspace } = vscode;
    const settings = ['connections', 'environments', 'masking', 'autoRefreshSeconds'];
    this.subscriptions = [
      workspace.onDidGrantWorkspaceTrust(() => void this.load()),
      workspace.onDidSaveTextDocument(({ uri }) => void (uri.path.endsWith(connectionFilePath) && this.load())),
      workspace.onDidChangeWorkspaceFolders(() => {
        this.watch();
        void this.load();
      }),
      workspace.onDidChangeConfiguration((change) => {
        if (settings.some((key) => change.affectsConfiguration(`queuescope.${key}`))) void this.load();
      }),
    ];
    this.watch();
  }

  /** Loads run in turn, so that a slow read cannot overwrite a later one. */
  load(): Promise<void> {
    const read = () => this.read();
    return (this.loading = this.loading.then(read, read));
  }

  dispose(): void {
    vscode.Disposable.from(this.diagnostics, ...this.subscriptions, ...this.watchers).dispose();
  }

  /** A folder that comes or goes whole, as on a change of branch, raises no event for the file in it. */
  private watch(): void {
    for (const watcher of this.watchers) watcher.dispose();
    this.watchers = (vscode.workspace.workspaceFolders ?? []).map((folder) => {
      const watcher = vscode.workspace.createFileSystemWatcher(
        new vscode.RelativePattern(folder, `{.vscode,${connectionFilePath}}`),
      );
      for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete])
        event(() => void this.load());
      return watcher;
    });
  }

  private async read(): Promise<void> {
    const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
    const files = await Promise.all(
      folders.map(async (folder) => ({ folder, file: await readFile(fileIn(folder.uri)) })),
    );
    const personal = readDeclarations(
      {
        connections: userSetting('connections'),
        environments: userSetting('environments'),
        masking: userSetting('masking'),
      },
      'personal',
    );
    this.diagnostics.clear();
    for (const { folder, file } of files) this.diagnostics.set(fileIn(folder.uri), file?.problems.map(toDiagnostic));
    this.registry.load({
      personal,
      shared: files.flatMap(({ folder, file }) =>
        file ? [{ folder: { name: folder.name, path: folder.uri.fsPath }, declarations: file }] : [],
      ),
      refreshSeconds: z
        .number()
        .min(0)
        .catch(10)
        .parse(vscode.workspace.getConfiguration('queuescope').get('autoRefreshSeconds')),
    });
    void this.report(personal);
  }

  /** An extension cannot read the text of the user's settings, so their mistakes have no line in Problems. */
  private async report({ mistakes }: Declarations): Promise<void> {
    const [first, ...rest] = [...mistakes].sort((a, b) => Number(a.effect === 'none') - Number(b.effect === 'none'));
    const [section, step] = first?.path ?? [];
    const entry = step === undefined ? '' : `, entry ${typeof step === 'number' ? step + 1 : `"${step}"`}`;
    const more =
      rest.length > 0 ? ` There ${rest.length === 1 ? 'is' : 'are'} ${plural(rest.length, 'more problem')}.` : '';
    const text = first ? `In your setting queuescope.${section}${entry}: ${withConsequence(first)}${more}` : '';
    if (text === this.reported) return;
    this.reported = text;
    if (text && (await warn(text, 'Open Settings')))
      await vscode.commands.executeCommand('workbench.action.openSettingsJson');
  }
}
