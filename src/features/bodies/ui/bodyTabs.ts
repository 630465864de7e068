import * as vscode from 'vscode';
import { charsets } from '../../../model/body/charset';
import type { Decoded } from '../../../model/body/decoded';
import { notFound } from '../../../base/errors';
import { compact } from '../../../base/compact';
import { comparisonText } from '../comparison';
import { basisOf, formatWords } from '../describing';
import { type BodyView, renderBody } from '../rendering';
import type { Engine } from '../../../engine/engine';
import type { Scope } from '../../../engine/reads/scope';
import type { ShownMessage } from '../../../engine/reads/shown';
import { pick } from '../../../workbench/prompts/ask';
import type { Lens } from '../../../workbench/prompts/lens';
import { showError } from '../../../workbench/prompts/notify';
import type { Shared } from '../../../workbench/workbench';
import { Documents, urisOf } from './documents';
import { bodyMarksOf, marksOf, segment, titleOf } from './marks';
import { canChooseType, OpenBody } from './openBody';
import { saveBody } from './saveBody';
import { schemaCommand } from './schemaFiles';
import { chooseType } from './typeChoice';

interface BodyTab {
  open: OpenBody;
  view?: BodyView;
}

/** Whole bodies in read-only tabs, and two messages in the diff editor. */
export class BodyTabs implements vscode.Disposable {
  private readonly bodies = new WeakMap<ShownMessage, OpenBody>();
  private readonly documents = new Documents<BodyTab>();
  private readonly commands = vscode.Disposable.from(
    this.action('showFormatted', ({ open }, uri) => this.replace(uri, { open, view: 'formatted' })),
    this.action('showAsSent', ({ open }, uri) => this.replace(uri, { open, view: 'sent' })),
    this.action('showHex', ({ open }, uri) => this.replace(uri, { open, view: 'hex' })),
    this.action('chooseCharset', (tab, uri) => this.chooseCharset(uri, tab)),
    this.action('chooseType', ({ open }, uri) => chooseType(open).then(() => this.replace(uri, { open }))),
    this.action('saveAs', ({ open }) => saveBody(open)),
  );

  constructor(private readonly engine: Engine) {}

  bodyOf(scope: Scope, shown: ShownMessage): OpenBody {
    const open = this.bodies.get(shown) ?? new OpenBody(this.engine, scope, shown);
    this.bodies.set(shown, open);
    return open;
  }

  async open(scope: Scope, shown: ShownMessage): Promise<void> {
    await this.show({ open: this.bodyOf(scope, shown) });
  }

  async compare(scope: Scope, left: ShownMessage, right: ShownMessage): Promise<void> {
    const pageOf = async (shown: ShownMessage) => {
      const open = this.bodyOf(scope, shown);
      const { decoded, cautions } = await open.read();
      // The diff editor hides code lenses, so here the marks are part of the text.
      const marks = marksOf(shown).map(({ sentence }) => `! ${sentence}\n`);
      const text = marks.join('') + comparisonText(shown.message, decoded, cautions);
      return { path: pathOf(shown, `${titleOf(shown)}.txt`), text, lenses: [], subject: { open } };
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

  private async show(tab: BodyTab): Promise<vscode.Uri | undefined> {
    const { shown } = tab.open;
    const { decoded, cautions } = await tab.open.read();
    const { text, extension, isDump, view, views, notice } = renderBody(decoded, tab.view);
    const isRead = view !== 'hex';
    const notes = compact<string>(
      isRead && !decoded.certain && decoded.reading && 'guessed',
      isRead && decoded.packing && !decoded.reading && 'unpacked',
      isDump && 'hex',
      view === 'sent' && views.includes('formatted') && 'as sent',
      isRead && decoded.charset !== 'utf-8' && decoded.charset,
    );
    const offers = compact<string>(
      decoded.body.kind === 'bytes' && !(decoded.reading && decoded.certain) && 'charset',
      canChooseType(decoded) && 'type',
    );
    const warnings = compact(...bodyMarksOf(shown).map(({ sentence }) => sentence), ...cautions, notice);
    const page = {
      path: pathOf(shown, `${titleOf(shown, ...notes)}.${extension}`),
      flags: [...views.filter((other) => other !== view), ...offers, 'save'],
      text,
      lenses: [...(isRead ? typeLens(decoded) : []), ...warnings.map((title) => ({ icon: 'warning', title }))],
      subject: tab,
    };
    const [uri] = await this.documents.show([page], (uri) => vscode.window.showTextDocument(uri, { preview: false }));
    return uri;
  }

  /** Each view has its own title and language, so it takes the place of the tab rather than changing it. */
  private async replace(old: vscode.Uri, tab: BodyTab): Promise<void> {
    const uri = await this.show(tab);
    if (uri?.toString() !== old.toString()) await this.documents.close((other) => other.toString() === old.toString());
  }

  private async chooseCharset(uri: vscode.Uri, { open, view }: BodyTab): Promise<void> {
    const choices = charsets.map(({ id, label }) => ({
      label,
      description: id === open.choice.charset ? 'current' : undefined,
      value: id,
    }));
    const charset = await pick([{ label: 'As declared, or UTF-8', value: undefined }, ...choices], {
      placeholder: 'Read the bytes of this body as',
    });
    open.choice = { charset };
    await this.replace(uri, { open, view: view === 'hex' ? undefined : view });
  }

  private action(name: string, run: (tab: BodyTab, uri: vscode.Uri) => Promise<void>): vscode.Disposable {
    return vscode.commands.registerCommand(`queuescope.body.${name}`, async (target: unknown) => {
      try {
        const { activeTab } = vscode.window.tabGroups.activeTabGroup;
        const uri = target instanceof vscode.Uri ? target : activeTab && urisOf(activeTab).at(-1);
        const tab = uri && this.documents.subjectOf(uri);
        if (!uri || !tab) throw notFound('No message body is open.', 'Open one from its queue first.');
        await run(tab, uri);
      } catch (error) {
        void showError(error);
      }
    });
  }
}

export const sharedBodyTabs: Shared<BodyTabs> = ({ engine }) => new BodyTabs(engine);

/** Fields are shown as JSON, so this says what they really are, and leads to their schema. */
function typeLens(decoded: Decoded): Lens[] {
  const { type, schema, reading } = decoded;
  if (!reading && !type) return [];
  const title = compact<string>(type, formatWords(decoded), type && basisOf(decoded)).join(', ');
  return [{ icon: 'symbol-class', title, ...(schema && schemaCommand(schema)) }];
}

function pathOf({ connection, queue }: ShownMessage, name: string): string {
  return `/${segment(connection)}/${segment(queue)}/${name}`;
}
