import * as vscode from 'vscode';
import { QueuescopeError } from '../../core/errors';
import { createMasker } from '../../core/masking/masker';
import { fixtureText } from '../../core/message/fixture';
import { idText } from '../../core/message/valueText';
import type { ConnectionProfile } from '../../core/connection/profile';
import type { ShownMessage } from '../../services/reads/shown';
import { marksOf, segment } from '../editor/marks';
import { askRef } from '../explorer/messageCommands';
import { readWhole } from '../explorer/wholeMessage';
import type { Ui } from '../feature';
import { confirm } from '../prompts/notify';
import { withoutIcons } from '../prompts/plainText';

/** Opens a message as a file that has its name in the workspace, and that nothing has written yet. */
export class Fixtures implements vscode.CodeLensProvider, vscode.Disposable {
  /** By URI. `exact` is the text without masks, where it differs and this user may see it. */
  private readonly unsaved = new Map<string, { target: vscode.Uri; exact?: string }>();
  private readonly subscriptions: vscode.Disposable;

  constructor({ commands, panels, services }: Ui) {
    commands.add('saveAsFixture', async (call) => {
      const shown = await readWhole(call, services, await askRef(call, services));
      await this.open(shown, services.reads.profile(await call.scope()));
    });
    commands.add('unmaskFixture', () => this.unmask());
    panels.addActions((slot, page) => {
      const shown = slot.at === 'message' ? slot.whole : undefined;
      if (!shown) return { actions: [] };
      const look = { label: 'Save as Fixture', icon: 'beaker', disabled: obstacle(shown) };
      return { actions: [page.action(look, () => this.open(shown, page.profile))] };
    });
    this.subscriptions = vscode.Disposable.from(
      vscode.languages.registerCodeLensProvider({ scheme: 'untitled', pattern: '**/*.message.json' }, this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) =>
        // A change of language closes a document and opens it again.
        setTimeout(() => isOpen(uri) || this.unsaved.delete(uri.toString())),
      ),
    );
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const fixture = this.unsaved.get(uri.toString());
    if (!fixture) return [];
    const lens = (command: vscode.Command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command);
    const path = withoutIcons(vscode.workspace.asRelativePath(vscode.Uri.joinPath(fixture.target, '..')));
    const tooltip = 'Check it first: masking cannot catch every sensitive value.';
    const unmask = { title: '$(eye)\u00a0Use the Real Values…', command: 'queuescope.unmaskFixture' };
    return [
      lens({ title: `$(save)\u00a0Save in ${path}`, command: 'workbench.action.files.save', tooltip }),
      ...(fixture.exact === undefined ? [] : [lens(unmask)]),
    ];
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async open(shown: ShownMessage, profile: ConnectionProfile): Promise<void> {
    const why = obstacle(shown);
    if (why) throw new QueuescopeError('unsafe', why);
    const masked = shown.masked ? shown.message : createMasker(profile.masking).message(shown.message);
    const { origin } = shown.row;
    const name = [origin?.address ?? shown.queue, idText(masked.messageId) ?? shown.row.brokerId].join('-');
    const target = await this.freeFile(
      segment(name)
        .replace(/[^\p{L}\d.]+/gu, '-')
        .replace(/-$/, ''),
    );
    const uri = target.with({ scheme: 'untitled' });
    const exact = masked === shown.message ? undefined : fixtureText(shown.message, origin);
    this.unsaved.set(uri.toString(), { target, exact });
    const document = await vscode.workspace.openTextDocument(uri);
    await replaceText(document, fixtureText(masked, origin));
    await vscode.window.showTextDocument(document, { preview: false, viewColumn: vscode.ViewColumn.One });
  }

  private async unmask(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    const fixture = document && this.unsaved.get(document.uri.toString());
    const exact = fixture?.exact;
    if (!document || !fixture || exact === undefined) return;
    const detail = 'Whoever can read the repository will see them. Any change that you made here is replaced.';
    if (!(await confirm('Put the real values into this file?', detail, 'Use Real Values'))) return;
    fixture.exact = undefined;
    await replaceText(document, exact);
  }

  /** Beside the workspace's other message files, or else in `fixtures`. */
  private async freeFile(name: string): Promise<vscode.Uri> {
    const root = vscode.workspace.workspaceFolders?.[0]?.uri;
    if (!root) throw new QueuescopeError('invalid-input', 'A fixture goes into the workspace, and no folder is open.');
    const others = await vscode.workspace.findFiles(
      '**/*.message.json',
      '**/{node_modules,target,build,dist,out,bin}/**',
      50,
    );
    const [other] = others.sort((a, b) => a.path.localeCompare(b.path));
    const folder = other ? vscode.Uri.joinPath(other, '..') : vscode.Uri.joinPath(root, 'fixtures');
    for (let count = 1; ; count++) {
      const file = vscode.Uri.joinPath(folder, `${name}${count > 1 ? `-${count}` : ''}.message.json`);
      const exists = await vscode.workspace.fs.stat(file).then(Boolean, () => false);
      if (!exists && !isOpen(file.with({ scheme: 'untitled' }))) return file;
    }
  }
}

/** The mark for a masked message can be dropped, so a cut one must never come to carry it. */
function obstacle(shown: ShownMessage): string | undefined {
  return marksOf(shown).find(({ word }) => word === 'cut')?.sentence;
}

function isOpen(uri: vscode.Uri): boolean {
  return vscode.workspace.textDocuments.some((document) => document.uri.toString() === uri.toString());
}

async function replaceText(document: vscode.TextDocument, text: string): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  await vscode.workspace.applyEdit(edit);
}
