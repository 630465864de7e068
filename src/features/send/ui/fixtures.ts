import * as vscode from 'vscode';
import { cancelled, invalid, unsafe } from '../../../base/errors';
import { isHiddenBody } from '../../../model/masking/hiddenBody';
import { createMasker, type Masker } from '../../../model/masking/masker';
import { fixtureText } from '../files/fixture';
import type { Message } from '../../../model/message/message';
import { idText } from '../../../model/message/valueText';
import type { Caller } from '../../../engine/host';
import { maskedButForBody, maskedFixture } from '../files/maskedFixture';
import type { Reads } from '../../../engine/reads';
import type { Scope } from '../../../engine/reads/scope';
import type { ShownMessage } from '../../../engine/reads/shown';
import type { Workbench } from '../../../workbench/workbench';
import { confirm } from '../../../workbench/prompts/notify';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import { marksOf, segment } from '../../bodies/ui';
import { askRef, readWhole } from '../../browse/ui';

/** Opens a message as a file that has its name in the workspace, and that nothing has written yet. */
export class Fixtures implements vscode.CodeLensProvider, vscode.Disposable {
  /** By URI. `exact` is the text without masks, where it differs and this user may see it. */
  private readonly unsaved = new Map<string, { target: vscode.Uri; exact?: string }>();
  private readonly subscriptions: vscode.Disposable;
  private readonly reads: Reads;

  constructor({ commands, panels, engine }: Workbench) {
    this.reads = engine.reads;
    commands.add('saveAsFixture', async (call) => {
      const shown = await readWhole(call, engine, await askRef(call, engine));
      await this.open(shown, await call.scope());
    });
    commands.add('unmaskFixture', () => this.unmask());
    panels.addActions((slot, page) => {
      const shown = slot.at === 'message' ? slot.whole : undefined;
      if (!shown) return { actions: [] };
      const look = { label: 'Save as Fixture', icon: 'beaker', disabled: unavailableReason(shown) };
      return { actions: [page.action(look, () => this.open(shown, page.scope))] };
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

  private async open(shown: ShownMessage, scope: Scope): Promise<void> {
    const why = unavailableReason(shown);
    if (why) throw unsafe(why);
    const { origin } = shown.row;
    const caller: Caller = { signal: new AbortController().signal, interactive: true };
    // A producer need not name an address in the message.
    const address =
      origin?.address ??
      shown.message.address ??
      (await this.reads.stats.queue(scope, shown.queue, caller)).address ??
      shown.queue;
    const message = { ...shown.message, address };
    const masked = shown.masked ? message : await withMasks(message, createMasker(this.reads.profile(scope).masking));
    const name = [origin?.address ?? shown.queue, idText(masked.messageId) ?? shown.row.brokerId].join('-');
    const target = await this.freeFile(
      segment(name)
        .replace(/[^\p{L}\d.]+/gu, '-')
        .replace(/-$/, ''),
    );
    const uri = target.with({ scheme: 'untitled' });
    const exact = masked === message ? undefined : fixtureText(message, origin);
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
    if (!root) throw invalid('A fixture goes into the workspace, and no folder is open.');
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

async function withMasks(message: Message, masker: Masker): Promise<Message> {
  const masked = await maskedFixture(message, masker);
  if (masked) return masked;
  const detail =
    'It is not text, so masking cannot check it. Whoever can read the repository will see all that it holds.';
  if (!(await confirm('Put the real body into the fixture?', detail, 'Use Real Body'))) throw cancelled();
  return maskedButForBody(message, masker);
}

/** A user can remove the "masked" mark from a file, so a cut message must never be marked as only masked. */
function unavailableReason(shown: ShownMessage): string | undefined {
  if (isHiddenBody(shown.message.body))
    return 'Masking hides its whole body, so a fixture of it needs "content" access.';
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
