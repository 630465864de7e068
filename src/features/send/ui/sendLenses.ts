import * as vscode from 'vscode';
import type { ConnectionProfile } from '../../../model/connection/profile';
import { policyRefusal } from '../../../model/connection/writePolicy';
import type { Outline } from '../files/outline';
import { formatCount } from '../../../base/text';
import type { Engine } from '../../../engine/engine';
import type { LensConnection } from '../../../workbench/lensConnection';
import type { CommandName } from '../../../workbench/commands/names';
import { lensOf } from '../../../workbench/prompts/lens';
import { onDisk } from './trigger';
import { outlineFor } from './documents';

/** Each lens carries the connection that it names, so a click cannot go to one that was chosen since. */
export function registerSendLenses({ registry }: Engine, connection: LensConnection): vscode.Disposable {
  const provideCodeLenses = (document: vscode.TextDocument) => {
    connection.showsIn(document, 'messageFiles');
    const outline = outlineFor(document);
    const [first] = outline.messages;
    if (!first) return [];
    const { range } = document.lineAt(document.positionAt(first.offset).line);
    const { profile } = connection;
    const args = { uri: document.uri, connectionId: profile?.id };
    const lens = (icon: string, title: string, command: CommandName, tooltip: string, given: object = args) =>
      lensOf({ icon, title, command: `queuescope.${command}`, tooltip, arguments: [given] }, range);
    const choose = (icon: string, title: string, tooltip: string) =>
      lens(icon, title, 'chooseLensConnection', tooltip, {});
    if (!profile && registry.list().length === 0)
      return [lens('add', 'Add a Connection to Send This', 'addConnection', 'Connect to a broker', {})];
    if (!profile) return [choose('plug', 'Choose a Connection to Send To', 'Production is never chosen for you')];
    const which = outline.messages.length > 1 ? 'the message at the cursor' : 'it';
    const previewHint = `See where ${which} would go. Nothing is sent.`;
    const preview = lens('type-hierarchy-sub', 'Preview Route', 'previewOpenFile', previewHint);
    if (policyRefusal(profile))
      return [choose('lock', `${profile.name} is read-only`, 'Choose another connection'), preview];
    const title = sendTitle(outline, profile);
    return [
      lens('send', title, 'sendOpenFile', 'Shows where it goes, then sends it with unsaved changes'),
      lens('sync', 'Send N Times…', 'sendOpenFileRepeatedly', 'Send the whole file again and again'),
      preview,
    ];
  };
  return vscode.languages.registerCodeLensProvider(onDisk, {
    provideCodeLenses,
    onDidChangeCodeLenses: connection.onDidChange,
  });
}

function sendTitle({ messages, whole }: Outline, { name, environment, policy }: ConnectionProfile): string {
  const what = !whole ? ' All' : messages.length > 1 ? ` ${formatCount(messages.length)} Messages` : '';
  return `Send${what} to ${name}${policy === 'open' ? '' : ` (${environment ?? 'guarded'})`}…`;
}
