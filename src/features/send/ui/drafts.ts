import * as vscode from 'vscode';
import type { JobReport } from '../../../model/job';
import { clip } from '../../../base/text';
import type { Arguments } from '../../../workbench/commands/invocation';
import type { CommandName } from '../../../workbench/commands/names';
import { lensOf } from '../../../workbench/prompts/lens';
import { DraftFiles, draftScheme } from './draftFiles';

/** A message that is being edited for a resend. */
export interface ResendDraft {
  uri: vscode.Uri;
  original: vscode.Uri;
  /** The arguments of `editAndResend`, but for the message. */
  args: Arguments;
  /** The connection's name and environment. */
  place: string;
  busy: boolean;
  settle(report: JobReport | undefined): void;
}

function tabsOf(isWanted: (uri: vscode.Uri) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => {
      const uri =
        input instanceof vscode.TabInputText ? input.uri : input instanceof vscode.TabInputTextDiff && input.modified;
      return uri && uri.scheme === draftScheme && isWanted(uri);
    });
}

/** The open drafts, and the lenses above each. A draft lasts for as long as a tab shows it. */
export class Drafts implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly files = new DraftFiles();
  private readonly drafts = new Map<string, ResendDraft>();
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(draftScheme, this.files, { isCaseSensitive: true }),
    vscode.languages.registerCodeLensProvider({ scheme: draftScheme }, this),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => closed.length > 0 && this.release()),
  );
  private readonly opening = new Set<ResendDraft>();

  constructor() {
    // A draft of the last window has lost its message. One with unsaved changes stays, so that no work is lost.
    const stale = tabsOf(() => true).filter(({ isDirty }) => !isDirty);
    if (stale.length > 0) void vscode.window.tabGroups.close(stale, true);
  }

  /** Resolves to the report of the resend, or to nothing where the tab was closed first. */
  async open(name: string, text: string, about: Pick<ResendDraft, 'args' | 'place'>): Promise<JobReport | undefined> {
    const file = `${clip(name.replace(/[^\p{L}\p{N}._-]+/gu, '-'), 60)}.message.json`;
    const uri = this.files.add(file, text);
    const original = this.files.add(file, text, { fixed: true });
    const draft: ResendDraft = { ...about, uri, original, busy: false, settle: () => undefined };
    const ended = new Promise<JobReport | undefined>((resolve) => (draft.settle = resolve));
    this.drafts.set(uri.authority, draft);
    this.opening.add(draft);
    try {
      await vscode.window.showTextDocument(uri, { preview: false });
    } finally {
      this.opening.delete(draft);
    }
    return ended;
  }

  of(uri: vscode.Uri | undefined): ResendDraft | undefined {
    return uri?.scheme === draftScheme ? this.drafts.get(uri.authority) : undefined;
  }

  change(draft: ResendDraft, args: Arguments): void {
    Object.assign(draft.args, args);
    this.changed.fire();
  }

  /** Saving it first, which goes no further than memory, keeps the editor from asking about its changes. */
  async close(draft: ResendDraft): Promise<void> {
    await (await vscode.workspace.openTextDocument(draft.uri)).save();
    await vscode.window.tabGroups.close(tabsOf(({ authority }) => authority === draft.uri.authority));
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const lens = (icon: string, title: string, name: CommandName | '', tooltip?: string) =>
      lensOf({ icon, title, command: name && `queuescope.${name}`, arguments: [uri], tooltip });
    const draft = this.of(uri);
    if (!draft) {
      const orphan = 'This draft is from before a reload. Use Save As to keep it as a message file, and send that.';
      return this.files.has(uri) ? [] : [lens('warning', orphan, '')];
    }
    const { target, removeOriginal } = draft.args;
    const to = typeof target === 'string' ? clip(target, 40) : 'its address';
    return [
      lens('send', 'Resend…', 'resendDraft', `On ${draft.place}. You see the changes and the receiving queues first.`),
      lens('diff', 'Changes', 'showDraftChanges', 'Compare it with the original'),
      removeOriginal
        ? lens('trash', 'Removes original', 'toggleDraftRemoval', 'Only once the copy has arrived. Click to keep it.')
        : lens('pin', 'Keeps original', 'toggleDraftRemoval', 'Click to remove it once the copy has arrived.'),
      lens('inbox', `To ${to}`, 'changeDraftTarget', 'Choose where it goes'),
    ];
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private release(): void {
    for (const [key, draft] of this.drafts) {
      if (this.opening.has(draft) || tabsOf((uri) => uri.authority === key).length > 0) continue;
      this.drafts.delete(key);
      for (const uri of [draft.uri, draft.original]) this.files.delete(uri);
      if (!draft.busy) draft.settle(undefined);
    }
  }
}
