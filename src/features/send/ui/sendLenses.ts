import * as vscode from 'vscode';
import type { ConnectionProfile } from '../../../model/connection/profile';
import { policyRefusal } from '../../../model/connection/writePolicy';
import type { Outline } from '../files/outline';
import { formatCount } from '../../../base/text';
import type { Engine } from '../../../engine/engine';
import type { LensConnection } from '../../../workbench/lensConnection';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import type { CommandName } from '../../../workbench/commands/names';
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
      new vscode.CodeLens(range, {
        title: `$(${icon})\u00a0${withoutIcons(title)}`,
        command: `queuescope.${command}`,
        tooltip,
        arguments: [given],
      });
    if (!profile) {
      return registry.list().length === 0
        ? [lens('add', 'Add a Connection to Send This', 'addConnection', 'Connect to a broker', {})]
        : [
            lens(
              'plug',
              'Choose a Connection to Send To',
              'chooseLensConnection',
              'Production is never chosen for you',
              {},
            ),
          ];
    }
    const which = outline.messages.length > 1 ? 'the message at the cursor' : 'it';
    const preview = lens(
      'type-hierarchy-sub',
      'Preview Route',
      'previewOpenFile',
      `See where ${which} would go. Nothing is sent.`,
    );
    if (policyRefusal(profile)) {
      return [
        lens('lock', `${profile.name} is read-only`, 'chooseLensConnection', 'Choose another connection', {}),
        preview,
      ];
    }
    return [
      lens(
        'send',
        sendTitle(outline, profile),
        'sendOpenFile',
        'Shows where it goes, then sends it with unsaved changes',
      ),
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
