import * as vscode from 'vscode';
import { charsets } from '../../../model/body/charset';
import { notFound } from '../../../base/errors';
import { compact } from '../../../base/compact';
import { comparisonText } from '../comparison';
import { renderBody, type ViewChoice } from '../rendering';
import type { ShownMessage } from '../../../engine/reads/shown';
import { pick } from '../../../workbench/prompts/ask';
import { showError } from '../../../workbench/prompts/notify';
import type { Shared } from '../../../workbench/workbench';
import { Documents, urisOf } from './documents';
import { bodyMarksOf, marksOf, segment, titleOf } from './marks';
import { saveBody } from './saveBody';

interface OpenBody extends ViewChoice {
  shown: ShownMessage;
}

/** Whole bodies in read-only tabs, and two messages in the diff editor. */
export class BodyTabs implements vscode.Disposable {
  private readonly documents = new Documents<OpenBody>();
  private readonly commands = vscode.Disposable.from(
    this.action('showFormatted', (open, uri) => this.replace(uri, { ...open, view: 'formatted' })),
    this.action('showAsSent', (open, uri) => this.replace(uri, { ...open, view: 'sent' })),
    this.action('showHex', (open, uri) => this.replace(uri, { ...open, view: 'hex' })),
    this.action('chooseCharset', (open, uri) => this.chooseCharset(uri, open)),
    this.action('saveAs', ({ shown }) => saveBody(shown)),
  );

  async open(shown: ShownMessage): Promise<void> {
    await this.show({ shown });
  }

  async compare(left: ShownMessage, right: ShownMessage): Promise<void> {
    const pageOf = async (shown: ShownMessage) => {
      // The diff editor hides code lenses, so here the marks are part of the text.
      const marks = marksOf(shown).map(({ sentence }) => `! ${sentence}\n`);
      const text = marks.join('') + (await comparisonText(shown.message));
      return { path: pathOf(shown, `${titleOf(shown)}.txt`), text, notices: [], subject: { shown } };
    };
    const pages = await Promise.all([left, right].map(pageOf));
    const title = `${titleOf(left)} ↔ ${titleOf(right)}`;
    await this.documents.show(pages, (...uris) =>
      vscode.commands.executeCommand('vscode.diff', ...uris, title, { preview: false }),
    );
  }

  dispose(): void {
    this.commands.dispose();
    this.documents.dispose();
  }

  private async show(open: OpenBody): Promise<vscode.Uri | undefined> {
    const { shown } = open;
    const rendered = await renderBody(shown.message, open);
    const { text, extension, isDump, view, views, charset, decodable, unpacked, notice } = rendered;
    const notes = compact<string>(
      unpacked && 'unpacked',
      isDump && 'hex',
      view === 'sent' && views.includes('formatted') && 'as sent',
      charset !== 'utf-8' && charset,
    );
    const page = {
      path: pathOf(shown, `${titleOf(shown, ...notes)}.${extension}`),
      flags: [...views.filter((other) => other !== view), ...(decodable ? ['charset'] : []), 'save'],
      text,
      notices: [...bodyMarksOf(shown).map(({ sentence }) => sentence), ...(notice ? [notice] : [])],
      subject: open,
    };
    const [uri] = await this.documents.show([page], (uri) => vscode.window.showTextDocument(uri, { preview: false }));
    return uri;
  }

  /** Each view has its own title and language, so it takes the place of the tab rather than changing it. */
  private async replace(old: vscode.Uri, open: OpenBody): Promise<void> {
    const uri = await this.show(open);
    if (uri?.toString() !== old.toString()) await this.documents.close((other) => other.toString() === old.toString());
  }

  private async chooseCharset(uri: vscode.Uri, open: OpenBody): Promise<void> {
    const choices = charsets.map(({ id, label }) => ({
      label,
      description: id === open.charset ? 'current' : undefined,
      value: id,
    }));
    const charset = await pick([{ label: 'As declared, or UTF-8', value: undefined }, ...choices], {
      placeholder: 'Read the bytes of this body as',
    });
    await this.replace(uri, { shown: open.shown, charset, view: open.view === 'hex' ? undefined : open.view });
  }

  private action(name: string, run: (open: OpenBody, uri: vscode.Uri) => Promise<void>): vscode.Disposable {
    return vscode.commands.registerCommand(`queuescope.body.${name}`, async (target: unknown) => {
      try {
        const { activeTab } = vscode.window.tabGroups.activeTabGroup;
        const uri = target instanceof vscode.Uri ? target : activeTab && urisOf(activeTab).at(-1);
        const open = uri && this.documents.subjectOf(uri);
        if (!uri || !open) throw notFound('No message body is open.', 'Open one from its queue first.');
        await run(open, uri);
      } catch (error) {
        void showError(error);
      }
    });
  }
}

export const sharedBodyTabs: Shared<BodyTabs> = () => new BodyTabs();

function pathOf({ connection, queue }: ShownMessage, name: string): string {
  return `/${segment(connection)}/${segment(queue)}/${name}`;
}
