import * as vscode from 'vscode';
import * as z from 'zod';
import {
  type EntryPlace,
  addEntry,
  offsetOfEntry,
  removeEntry,
  setBodyRule,
  setInEntry,
} from '../../../model/connection/fileEdits';
import type { BodyRule } from '../../../model/body/hints';
import type { KeyPath } from '../../../model/connection/mistakes';
import type { ConnectionEntry } from '../../../model/connection/schema';
import { invalid, QueuescopeError } from '../../../base/errors';
import { connectionFilePath } from '../../../model/connection/filePath';

type Edit = (text: string) => string;

export function fileIn(folder: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(folder, connectionFilePath);
}

/** A place where connections are declared. */
export abstract class EntryStore {
  abstract readonly label: string;

  add(entry: ConnectionEntry): Promise<void> {
    return this.edit((text) => addEntry(text, entry));
  }

  /** `undefined` removes the key. */
  set(place: EntryPlace, key: KeyPath, value: unknown): Promise<void> {
    return this.edit((text) => setInEntry(text, place, key, value));
  }

  remove(place: EntryPlace): Promise<void> {
    return this.edit((text) => removeEntry(text, place));
  }

  abstract show(place: EntryPlace): Promise<void>;
  protected abstract edit(change: Edit): Promise<void>;
}

/** Goes through the editor's own document, which keeps the encoding, unsaved changes and undo. */
export class SharedStore extends EntryStore {
  private readonly uri: vscode.Uri;
  readonly label: string;

  constructor(folder: vscode.Uri) {
    super();
    this.uri = fileIn(folder);
    this.label = vscode.workspace.asRelativePath(this.uri);
  }

  setBodyRule(rule: BodyRule): Promise<void> {
    return this.edit((text) => setBodyRule(text, rule));
  }

  async show(place: EntryPlace): Promise<void> {
    const document = await vscode.workspace.openTextDocument(this.uri);
    const start = document.positionAt(offsetOfEntry(document.getText(), place));
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(start, start) });
  }

  protected async edit(change: Edit): Promise<void> {
    const creation = new vscode.WorkspaceEdit();
    creation.createFile(this.uri, { ignoreIfExists: true });
    await vscode.workspace.applyEdit(creation);

    const document = await vscode.workspace.openTextDocument(this.uri);
    const text = document.getText();
    const edit = new vscode.WorkspaceEdit();
    edit.replace(this.uri, new vscode.Range(document.positionAt(0), document.positionAt(text.length)), change(text));
    if ((await vscode.workspace.applyEdit(edit)) && ((await document.save()) || !document.isDirty)) return;
    throw new QueuescopeError('storage', `${this.label} could not be saved.`, 'Check that it is not read-only.');
  }
}

export class PersonalStore extends EntryStore {
  readonly label = 'your user settings';

  async show(): Promise<void> {
    await vscode.commands.executeCommand('workbench.action.openSettingsJson', {
      revealSetting: { key: 'queuescope.connections' },
    });
  }

  protected async edit(change: Edit): Promise<void> {
    const before = vscode.workspace.getConfiguration('queuescope').inspect('connections')?.globalValue ?? [];
    if (!Array.isArray(before)) throw invalid('Your setting queuescope.connections must be a list in [ ].');
    const after: unknown = JSON.parse(change(JSON.stringify({ connections: before })));
    const { connections } = z.object({ connections: z.array(z.unknown()) }).parse(after);
    await vscode.workspace
      .getConfiguration('queuescope')
      .update('connections', connections, vscode.ConfigurationTarget.Global);
  }
}
