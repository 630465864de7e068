import { watch, type FSWatcher } from 'node:fs';
import { access, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { announceEditor, editorStorage, readJsonNow, stateFile } from '../base/sharedFolder';
import { connectionFilePath, folderSpelling } from '../model/connection/filePath';
import { watchConnectionSources } from './connectionSources';
import type { Stubs } from './stubs';
import type { Trigger } from './trigger';

/** A body or a draft, which only the product can fill or close. */
export function hasOwnTabs(): boolean {
  const uriOf = ({ input }: vscode.Tab) => {
    if (input instanceof vscode.TabInputText) return input.uri;
    return input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
  };
  return vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some((tab) => uriOf(tab)?.scheme.startsWith('queuescope-')),
  );
}

/** How the ids of this window's connections start. It reads no connection file, so one that is empty counts too. */
async function idPrefixes(): Promise<string[]> {
  const { workspace } = vscode;
  const folders = vscode.workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
  const shared = await Promise.all(
    folders.map(({ uri }) =>
      access(join(uri.fsPath, connectionFilePath)).then(
        () => [`shared:${folderSpelling(uri.fsPath)}:`],
        () => [],
      ),
    ),
  );
  const personal = workspace.getConfiguration('queuescope').inspect<unknown[]>('connections')?.globalValue;
  return [...shared.flat(), ...(personal?.length ? ['personal:'] : [])];
}

/** Loads the product when a trigger asks for it. It keeps no timer, and stops listening once the product loads. */
export function loadWhenNeeded(
  context: vscode.ExtensionContext,
  stubs: Pick<Stubs, 'load' | 'onWillLoad'>,
  triggers: Trigger[],
): vscode.Disposable {
  announceEditor(context.globalStorageUri.fsPath);
  const storage = editorStorage(context.globalStorageUri.fsPath);
  const state = { get: (key: string) => readJsonNow(stateFile(storage, key)) ?? context.globalState.get(key) };
  let schedule: FSWatcher | undefined;
  let idle = true;

  const lookAt = (document: vscode.TextDocument) => {
    if (idle && triggers.some((trigger) => trigger.document?.(document))) void stubs.load();
  };

  /** A job that another window schedules runs here if that window closes. */
  const watchSchedule = async () => {
    const folder = join(storage, 'jobs', 'scheduled');
    await mkdir(folder, { recursive: true, mode: 0o700 });
    if (idle) schedule ??= watch(folder, { persistent: false }, lookAround).on('error', () => void stubs.load());
  };

  const isNeeded = async () => {
    const prefixes = await idPrefixes();
    if (!idle) return false;
    void vscode.commands.executeCommand('setContext', 'queuescope.connections', prefixes.length > 0 ? 'some' : 'none');
    if (prefixes.length > 0 && !schedule) await watchSchedule();
    const mayHave = (id: string) => prefixes.some((prefix) => id.startsWith(prefix));
    for (const trigger of triggers) if (await trigger.background?.({ storage, state, mayHave })) return true;
    return false;
  };
  // Where it cannot be told, the product finds out, and reports what is wrong.
  const lookAround = () =>
    void isNeeded()
      .catch(() => true)
      .then((needed) => (needed ? stubs.load() : undefined));

  const listening: vscode.Disposable = vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(lookAt),
    vscode.workspace.onDidChangeTextDocument(({ document }) => lookAt(document)),
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.length > 0 && hasOwnTabs() && stubs.load()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && lookAround()),
    watchConnectionSources(lookAround),
    // Whoever edits a setting should hear of a mistake in it at once.
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('queuescope') && vscode.window.state.focused && stubs.load(),
    ),
    stubs.onWillLoad(() => void listening.dispose()),
    {
      dispose() {
        idle = false;
        schedule?.close();
      },
    },
  );
  // The key outlives a restart of the extension host, and the lab does not.
  void vscode.commands.executeCommand('setContext', 'queuescope.labRunning', false);
  vscode.workspace.textDocuments.forEach(lookAt);
  lookAround();
  return listening;
}
