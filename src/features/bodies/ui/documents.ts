import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { type Lens, lensOf } from '../../../workbench/prompts/lens';

export const scheme = 'queuescope-body';

export interface BodyDocument<T> {
  /** Its last segment is the tab's title, and its extension sets the language. */
  path: string;
  /** Words that menus test for in the address. */
  flags?: string[];
  text: string;
  /** Shown above the first line, so that they are not copied with the text. */
  lenses: Lens[];
  subject: T;
}

/** Read-only documents that live in memory for as long as a tab shows them. */
export class Documents<T> implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider, vscode.Disposable {
  private readonly pages = new Map<string, BodyDocument<T>>();
  private readonly opening = new Set<string>();
  private readonly didChangeLenses = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.didChangeLenses.event;
  private readonly registrations = vscode.Disposable.from(
    this.didChangeLenses,
    vscode.workspace.registerTextDocumentContentProvider(scheme, this),
    vscode.languages.registerCodeLensProvider({ scheme }, this),
    vscode.window.tabGroups.onDidChangeTabs(() => this.release()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.release()),
  );

  constructor() {
    // Content is never stored, so a tab restored from the last window has nothing to show.
    void this.close((uri) => !this.pages.has(uri.authority));
  }

  subjectOf(uri: vscode.Uri): T | undefined {
    return uri.scheme === scheme ? this.pages.get(uri.authority)?.subject : undefined;
  }

  /** An open page with the same title and text is shown again, rather than a duplicate. */
  async show(pages: BodyDocument<T>[], reveal: (...uris: vscode.Uri[]) => Thenable<unknown>): Promise<vscode.Uri[]> {
    const uris = pages.map((page) => {
      const query = page.flags?.join('.') ?? '';
      const twin = [...this.pages].find(([, { path, text }]) => path === page.path && text === page.text);
      const authority = twin && pages.length === 1 ? twin[0] : randomUUID();
      this.pages.set(authority, page);
      this.opening.add(authority);
      return vscode.Uri.from({ scheme, authority, path: page.path, query });
    });
    this.didChangeLenses.fire();
    try {
      await reveal(...uris);
    } catch (error) {
      for (const { authority } of uris) this.opening.delete(authority);
      throw error;
    } finally {
      this.release();
    }
    return uris;
  }

  async close(which: (uri: vscode.Uri) => boolean): Promise<void> {
    const tabs = allTabs().filter((tab) => urisOf(tab).some(which));
    if (tabs.length) await vscode.window.tabGroups.close(tabs, true);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    const page = this.pages.get(uri.authority);
    if (!page) throw new Error('This message is no longer in memory. Open it again from its queue.');
    return page.text;
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    return (this.pages.get(uri.authority)?.lenses ?? []).map((lens) => lensOf(lens));
  }

  dispose(): void {
    this.registrations.dispose();
    this.pages.clear();
  }

  /** A page is kept until its tab has been seen, since the editor reports a new tab some time after opening it. */
  private release(): void {
    const shown = new Set(allTabs().flatMap((tab) => urisOf(tab).map(({ authority }) => authority)));
    for (const key of this.pages.keys()) {
      if (shown.has(key)) this.opening.delete(key);
      else if (!this.opening.has(key)) this.pages.delete(key);
    }
  }
}

function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

/** The documents of ours that a tab shows. */
export function urisOf({ input }: vscode.Tab): vscode.Uri[] {
  const sides = input instanceof vscode.TabInputTextDiff ? [input.original, input.modified] : [];
  const uris = input instanceof vscode.TabInputText ? [input.uri] : sides;
  return uris.filter((uri) => uri.scheme === scheme);
}
