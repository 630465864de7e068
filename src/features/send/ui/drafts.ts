import * as vscode from 'vscode';
import type { JobReport } from '../../../model/job';
import { compact } from '../../../base/compact';
import type { Decoded } from '../../../model/body/decoded';
import type { BodyReader } from '../../../model/body/reader';
import { formOf } from '../differences';
import { clip } from '../../../base/text';
import type { Arguments } from '../../../workbench/commands/invocation';
import type { CommandName } from '../../../workbench/commands/names';
import { lensOf } from '../../../workbench/prompts/lens';
import { DraftFiles, draftScheme } from './draftFiles';

/** One tab of a draft, and its text as it was. */
export interface DraftFile {
  uri: vscode.Uri;
  original: vscode.Uri;
}

/** A body that has a tab of its own. */
export interface DraftBody {
  reader: BodyReader;
  decoded: Decoded;
  text: string;
  extension: string;
}

/** A message that is being edited for a resend. Its file holds the headers, and a body that has no tab. */
export interface ResendDraft extends DraftFile {
  body?: DraftBody & DraftFile;
  /** The arguments of `editAndResend`, but for the message. */
  args: Arguments;
  /** The connection's name and environment. */
  place: string;
  busy: boolean;
  settle(report: JobReport | undefined): void;
}

const filesOf = (draft: ResendDraft): DraftFile[] => compact<DraftFile>(draft.body, draft);
const holds = (draft: ResendDraft, { authority }: vscode.Uri) =>
  filesOf(draft).some(({ uri }) => uri.authority === authority);

function tabsOf(isWanted: (uri: vscode.Uri) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => {
      const uri =
        input instanceof vscode.TabInputText ? input.uri : input instanceof vscode.TabInputTextDiff && input.modified;
      return uri && uri.scheme === draftScheme && isWanted(uri);
    });
}

/** Whatever encoding the user has set for files, a draft is UTF-8. */
async function show(uri: vscode.Uri, options: vscode.TextDocumentShowOptions): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri, { encoding: 'utf8' });
  await vscode.window.showTextDocument(document, { preview: false, ...options });
}

/** The open drafts, and the lenses above each. A draft lasts for as long as a tab shows it. */
export class Drafts implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly files = new DraftFiles();
  private readonly drafts = new Set<ResendDraft>();
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(draftScheme, this.files, { isCaseSensitive: true }),
    vscode.languages.registerCodeLensProvider({ scheme: draftScheme }, this),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => closed.length > 0 && this.release()),
  );
  /** Those of which one tab has been closed. */
  private readonly halved = new WeakSet<ResendDraft>();
  private readonly opening = new Set<ResendDraft>();

  constructor() {
    // A draft of the last window has lost its message. One with unsaved changes stays, so that no work is lost.
    const stale = tabsOf(() => true).filter(({ isDirty }) => !isDirty);
    if (stale.length > 0) void vscode.window.tabGroups.close(stale, true);
  }

  /** Resolves to the report of the resend, or to nothing where the tab was closed first. */
  async open(
    name: string,
    text: string,
    body: DraftBody | null,
    about: Pick<ResendDraft, 'args' | 'place'>,
  ): Promise<JobReport | undefined> {
    const add = (ending: string, content: string): DraftFile => {
      const file = `${clip(name.replace(/[^\p{L}\p{N}._-]+/gu, '-'), 60)}.${ending}`;
      return { uri: this.files.add(file, content), original: this.files.add(file, content, { fixed: true }) };
    };
    const draft: ResendDraft = { ...about, ...add('message.json', text), busy: false, settle: () => undefined };
    if (body) draft.body = { ...body, ...add(`body.${body.extension}`, body.text) };
    const ended = new Promise<JobReport | undefined>((resolve) => (draft.settle = resolve));
    this.drafts.add(draft);
    this.opening.add(draft);
    try {
      const { One, Two } = vscode.ViewColumn;
      await show(draft.uri, body ? { viewColumn: Two, preserveFocus: true } : {});
      if (draft.body) await show(draft.body.uri, { viewColumn: One });
    } finally {
      this.opening.delete(draft);
    }
    return ended;
  }

  of(uri: vscode.Uri | undefined): ResendDraft | undefined {
    return uri?.scheme === draftScheme ? [...this.drafts].find((draft) => holds(draft, uri)) : undefined;
  }

  /** Where this is the tab of a draft's body. */
  bodyAt(uri: vscode.Uri | undefined): ResendDraft['body'] {
    const body = this.of(uri)?.body;
    return body?.uri.authority === uri?.authority ? body : undefined;
  }

  change(draft: ResendDraft, args: Arguments): void {
    Object.assign(draft.args, args);
    this.changed.fire();
  }

  /** Saving it first, which goes no further than memory, keeps the editor from asking about its changes. */
  async close(draft: ResendDraft): Promise<void> {
    for (const { uri } of filesOf(draft)) await (await vscode.workspace.openTextDocument(uri)).save();
    await vscode.window.tabGroups.close(tabsOf((uri) => holds(draft, uri)));
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const lens = (icon: string, title: string, name: CommandName | '', tooltip?: string) =>
      lensOf({ icon, title, command: name && `queuescope.${name}`, arguments: [uri], tooltip });
    const draft = this.of(uri);
    if (!draft) {
      const orphan = 'This draft is from before a reload. Use Save As to keep it as a file, and send that.';
      return this.files.has(uri) ? [] : [lens('warning', orphan, '')];
    }
    const { target, removeOriginal } = draft.args;
    const to = typeof target === 'string' ? clip(target, 40) : 'its address';
    const actions = [
      lens('send', 'Resend…', 'resendDraft', `On ${draft.place}. You see the changes and the receiving queues first.`),
      lens('diff', 'Changes', 'showDraftChanges', 'Compare it with the original'),
    ];
    const choices = [
      removeOriginal
        ? lens('trash', 'Removes original', 'toggleDraftRemoval', 'Only once the copy has arrived. Click to keep it.')
        : lens('pin', 'Keeps original', 'toggleDraftRemoval', 'Click to remove it once the copy has arrived.'),
      lens('inbox', `To ${to}`, 'changeDraftTarget', 'Choose where it goes'),
    ];
    // Half a window is too narrow for all of them, so two tabs share them.
    if (!draft.body || this.halved.has(draft)) return [...actions, ...choices];
    return this.bodyAt(uri) ? [...actions, lens('file-code', formOf(draft.body.decoded), '')] : choices;
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private release(): void {
    if (this.drafts.size > 0) this.changed.fire();
    for (const draft of this.drafts) {
      if (this.opening.has(draft)) continue;
      const open = filesOf(draft).filter(
        ({ uri }) => tabsOf(({ authority }) => authority === uri.authority).length > 0,
      );
      if (open.length === 1) this.halved.add(draft);
      if (open.length > 0) continue;
      this.drafts.delete(draft);
      for (const uri of filesOf(draft).flatMap(({ uri, original }) => [uri, original])) this.files.delete(uri);
      if (!draft.busy) draft.settle(undefined);
    }
  }
}
