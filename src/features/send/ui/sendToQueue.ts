import path from 'node:path';
import * as vscode from 'vscode';
import { cancelled, invalid, unsafe } from '../../../base/errors';
import type { Arguments, Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { pick } from '../../../workbench/prompts/ask';
import { requireAvailable } from '../../../workbench/writes/presentations';
import type { Writing } from '../../../workbench/writes/writing';
import { ownScheme } from '../manifest';
import { askBodyForm } from './bodyForm';
import { askDestination, askOnce, destinationIn, type NamedInput } from './sendDestination';

/** The commands that send any file or selection. Each asks how it is to go, and then where. */
export function addSendToQueue(workbench: Workbench, writing: Writing): void {
  const { commands, engine } = workbench;

  async function send(call: Invocation, find: () => NamedInput | Promise<NamedInput>) {
    const input = await askOnce(async () => {
      await requireAvailable(workbench, 'send', call);
      const found = await find();
      const input = { ...found, ...(await askBodyForm(call, engine, found)) };
      await askDestination(call, engine, input);
      return input;
    });
    const scope = await call.scope();
    const to = destinationIn(call);
    const args: Arguments = { ...to, ...input, message: 'text' in input ? input.text : undefined };
    // Only this way takes `picked`, which no argument of a command can claim.
    return writing.follow(to, (caller) => engine.writes.pipeline.run('send', scope, args, caller));
  }

  commands.add('sendFile', (call) => send(call, async () => inputFor(await pickMessageFile())));

  commands.add('sendToQueue', (call) => {
    const { uri = activeUri() } = call.args;
    return send(call, async () => inputFor(uri instanceof vscode.Uri ? uri : await browseForFile()));
  });

  commands.add('sendSelectionToQueue', (call) => {
    const { document, selections = [] } = vscode.window.activeTextEditor ?? {};
    const parts = selections.filter(({ isEmpty }) => !isEmpty).sort((a, b) => a.start.compareTo(b.start));
    if (!document || parts.length === 0) throw invalid('No text is selected.');
    requireUsersOwn(document.uri);
    const text = parts.map((part) => document.getText(part)).join('\n');
    return send(call, () => ({ text, name: 'the selection' }));
  });
}

/** A tab's file, which need not be text. */
function activeUri(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  return isFile ? input.uri : vscode.window.activeTextEditor?.document.uri;
}

function requireUsersOwn({ scheme }: vscode.Uri): void {
  if (ownScheme.test(scheme))
    throw unsafe(
      'This tab shows a message, which may be cut, masked or decoded.',
      'Use Edit and Resend on the message.',
    );
}

/** Unsaved changes go too. */
async function inputFor(uri: vscode.Uri): Promise<NamedInput> {
  requireUsersOwn(uri);
  if (uri.scheme !== 'file')
    return { text: (await vscode.workspace.openTextDocument(uri)).getText(), name: path.basename(uri.path) };
  const changed = vscode.workspace.textDocuments.find((each) => each.isDirty && each.uri.toString() === uri.toString());
  return { file: uri.fsPath, picked: true, shown: changed?.getText() };
}

const mostFiles = 500;

async function pickMessageFile(): Promise<vscode.Uri> {
  const glob = '**/*.{message.json,messages.jsonl}';
  const found = await vscode.workspace.findFiles(glob, '**/node_modules/**', mostFiles + 1);
  const choices = found
    .slice(0, mostFiles)
    .map((uri) => ({ label: vscode.workspace.asRelativePath(uri), icon: 'mail', value: uri }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const browse = { label: 'Browse…', icon: 'folder-opened', value: undefined };
  const title = 'Send which message file?';
  const placeholder = found.length > mostFiles ? `${title} Only ${mostFiles} are listed: Browse… has the rest.` : title;
  const picked =
    found.length > 0 ? await pick<vscode.Uri | undefined>([...choices, browse], { placeholder }) : undefined;
  return picked ?? browseForFile();
}

async function browseForFile(): Promise<vscode.Uri> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const [file] = (await vscode.window.showOpenDialog({ title: 'Send which file?', defaultUri })) ?? [];
  if (!file) throw cancelled();
  return file;
}
