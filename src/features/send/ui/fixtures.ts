import * as vscode from 'vscode';
import { cancelled, invalid, unsafe } from '../../../base/errors';
import type { Decoded } from '../../../model/body/decoded';
import type { BodyReader } from '../../../model/body/reader';
import { isHiddenBody } from '../../../model/masking/hiddenBody';
import { createMasker, type Masker } from '../../../model/masking/masker';
import { fixtureText, maskedButForBody, maskedFixture, skeletonText } from '../files/fixture';
import type { Message } from '../../../model/message/message';
import { idText } from '../../../model/message/valueText';
import type { Caller } from '../../../engine/host';
import type { Scope } from '../../../engine/reads/scope';
import type { ShownMessage } from '../../../engine/reads/shown';
import type { Workbench } from '../../../workbench/workbench';
import { confirm } from '../../../workbench/prompts/notify';
import { lensOf } from '../../../workbench/prompts/lens';
import { marksOf, segment } from '../../bodies/ui';
import { askRef, readWhole } from '../../browse/ui';
import { choiceOf, chosenBy } from '../bodies/editedCopy';
import { askReading } from './reading';
import { pickType } from './typePicker';

/** Opens a message as a file that has its name in the workspace, and that nothing has written yet. */
export function registerFixtures({ commands, panels, engine }: Workbench): vscode.Disposable {
  /** By URI. `exact` is the text without masks, where it differs and this user may see it. */
  const unsaved = new Map<string, { target: vscode.Uri; exact?: string }>();

  async function open(shown: ShownMessage, scope: Scope): Promise<void> {
    const why = unavailableReason(shown);
    if (why) throw unsafe(why);
    const { origin } = shown.row;
    const caller: Caller = { signal: new AbortController().signal, interactive: true };
    // A producer need not name an address in the message.
    const address =
      origin?.address ??
      shown.message.address ??
      (await engine.reads.stats.queue(scope, shown.queue, caller)).address ??
      shown.queue;
    const message = { ...shown.message, address };
    const profile = engine.reads.profile(scope);
    const [{ readableBody }, reader] = await Promise.all([
      import('../bodies/encodedBody'),
      engine.schemas.reader(profile, shown.queue, [message.body]),
    ]);
    const choice = await askReading(reader, message, 'Save as Fixture');
    const decoded = reader.read(message, chosenBy(reader, choice));
    const masked = shown.masked
      ? message
      : await withMasks(message, createMasker(profile.masking, reader), reader, decoded);
    const textOf = (each: Message) => {
      const read = each.body === message.body ? decoded : reader.read(each, choiceOf(decoded));
      return fixtureText(each, origin, { readable: readableBody(reader, read) });
    };
    const name = [origin?.address ?? shown.queue, idText(masked.messageId) ?? shown.row.brokerId].join('-');
    await openUnsaved(name, textOf(masked), masked === message ? undefined : textOf(message));
  }

  async function openUnsaved(name: string, text: string, exact?: string): Promise<void> {
    const safeName = segment(name).replace(/[^\p{L}\d.]+/gu, '-');
    const target = await freeFile(safeName.replace(/-$/, ''));
    const uri = target.with({ scheme: 'untitled' });
    unsaved.set(uri.toString(), { target, exact });
    const document = await vscode.workspace.openTextDocument(uri);
    await replaceText(document, text);
    await vscode.window.showTextDocument(document, { preview: false, viewColumn: vscode.ViewColumn.One });
  }

  async function unmask(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    const fixture = document && unsaved.get(document.uri.toString());
    const exact = fixture?.exact;
    if (!document || !fixture || exact === undefined) return;
    const detail = 'Whoever can read the repository will see them. Any change that you made here is replaced.';
    if (!(await confirm('Put the real values into this file?', detail, 'Use Real Values'))) return;
    fixture.exact = undefined;
    await replaceText(document, exact);
  }

  function provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const fixture = unsaved.get(uri.toString());
    if (!fixture) return [];
    const path = vscode.workspace.asRelativePath(vscode.Uri.joinPath(fixture.target, '..'));
    const tooltip = 'Then it can be sent. Check it first: masking cannot catch every sensitive value.';
    const save = lensOf({ icon: 'save', title: `Save in ${path}`, command: 'workbench.action.files.save', tooltip });
    if (fixture.exact === undefined) return [save];
    return [save, lensOf({ icon: 'eye', title: 'Use the Real Values…', command: 'queuescope.unmaskFixture' })];
  }

  commands.add('saveAsFixture', async (call) => {
    const shown = await readWhole(call, engine, await askRef(call, engine));
    await open(shown, await call.scope());
  });
  commands.add('unmaskFixture', unmask);
  commands.add('newMessageFromSchema', async ({ args: { uri = vscode.window.activeTextEditor?.document.uri } }) => {
    const near = uri instanceof vscode.Uri ? uri.fsPath : undefined;
    const schemas = await engine.schemas.current();
    const type = await pickType(schemas, 'New Message from Schema', {
      is: ({ file }) => file === near,
    });
    await openUnsaved(type.name.replace(/^.*\./, ''), skeletonText(schemas, type));
  });
  panels.addActions((slot, page) => {
    const shown = slot.at === 'message' ? slot.whole : undefined;
    if (!shown) return { actions: [] };
    const look = { label: 'Save as Fixture', icon: 'beaker', disabled: unavailableReason(shown) };
    return { actions: [page.action(look, () => open(shown, page.scope))] };
  });
  return vscode.Disposable.from(
    vscode.languages.registerCodeLensProvider(
      { scheme: 'untitled', pattern: '**/*.message.json' },
      { provideCodeLenses },
    ),
    // A change of language closes a document and opens it again.
    vscode.workspace.onDidCloseTextDocument(({ uri }) =>
      setTimeout(() => isOpen(uri) || unsaved.delete(uri.toString())),
    ),
  );
}

/** Beside the workspace's other message files, or else in `fixtures`. */
async function freeFile(name: string): Promise<vscode.Uri> {
  const root = vscode.workspace.workspaceFolders?.[0]?.uri;
  if (!root) throw invalid('A fixture goes into the workspace, and no folder is open.');
  const built = '**/{node_modules,target,build,dist,out,bin}/**';
  const others = await vscode.workspace.findFiles('**/*.message.json', built, 50);
  const [other] = others.sort((a, b) => a.path.localeCompare(b.path));
  const folder = other ? vscode.Uri.joinPath(other, '..') : vscode.Uri.joinPath(root, 'fixtures');
  for (let count = 1; ; count++) {
    const file = vscode.Uri.joinPath(folder, `${name}${count > 1 ? `-${count}` : ''}.message.json`);
    const exists = await vscode.workspace.fs.stat(file).then(Boolean, () => false);
    if (!exists && !isOpen(file.with({ scheme: 'untitled' }))) return file;
  }
}

async function withMasks(message: Message, masker: Masker, reader: BodyReader, decoded: Decoded): Promise<Message> {
  const masked = maskedFixture(message, masker, reader, decoded);
  if (masked) return masked;
  const detail =
    'Masking cannot read it, or cannot write it again. Whoever can read the repository will see all that it holds.';
  if (!(await confirm('Put the real body into the fixture?', detail, 'Use Real Body'))) throw cancelled();
  return maskedButForBody(message, masker);
}

/** A user can remove the "masked" mark from a file, so a cut message must never be marked as only masked. */
function unavailableReason(shown: ShownMessage): string | undefined {
  const { body } = shown.message;
  if (body.kind === 'text' && body.decodedFrom)
    return 'Masking shows only its fields, so a fixture of its bytes needs "content" access.';
  if (isHiddenBody(body)) return 'Masking hides its whole body, so a fixture of it needs "content" access.';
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
