import * as vscode from 'vscode';
import type { ConnectionProfile } from '../../../model/connection/profile';
import { largestFileBytes } from '../discovery/fileKinds';
import { clip, revealControls } from '../../../base/text';
import { briefTime } from '../../../model/view/times';
import { sourceGlob, type Usage } from '../usages/usage';
import type { ConnectionRegistry } from '../../../engine/connections/registry';
import type { Snapshot } from '../../../engine/reads/snapshots';
import { DestinationStates } from '../usages/destinationState';
import type { UsageFinder } from '../usages/usageFinder';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import { refreshIntervalMs, setting } from '../../../workbench/settings';
import { factsOf } from './hoverText';
import type { LensConnection } from '../../../workbench/lensConnection';
import { failuresLens, lensesOf, type Lens } from './lensText';

const switchKey = 'queuescope.lenses';
const clock = (time: number) => briefTime(time, setting('timeZone'));
const rangeOf = (document: vscode.TextDocument, { start, end }: Usage) =>
  new vscode.Range(document.positionAt(start), document.positionAt(end));

function toCommand(
  { icon, text, hint, opens, args: own = {} }: Lens,
  profile: ConnectionProfile | undefined,
): vscode.Command {
  const [name, args] = typeof opens === 'string' ? [opens, own] : ['openPage', { route: opens, scope: opens.scope }];
  return {
    // The editor trims a plain space after an icon.
    title: `${icon ? `$(${icon})\u00a0` : ''}${withoutIcons(text)}`,
    tooltip: hint && revealControls(clip(hint, 600)),
    command: `queuescope.${name}`,
    arguments: [{ connectionId: profile?.id, ...args }],
  };
}

/** Lenses and hovers on the names of queues in code. They draw the shared snapshot, so typing sends no request. */
export class SourceLenses implements vscode.CodeLensProvider, vscode.HoverProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly subscriptions: vscode.Disposable;
  private found = new WeakMap<vscode.TextDocument, { key: string; usages: Promise<Usage[]> }>();
  private states: DestinationStates | undefined;

  constructor(
    private readonly finder: UsageFinder,
    private readonly connection: LensConnection,
    private readonly registry: ConnectionRegistry,
  ) {
    const selector = { scheme: 'file', pattern: sourceGlob };
    this.subscriptions = vscode.Disposable.from(
      vscode.languages.registerCodeLensProvider(selector, this),
      vscode.languages.registerHoverProvider(selector, this),
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration('queuescope') && this.changed.fire(),
      ),
      connection.onDidChange(() => this.changed.fire()),
      finder.onDidChange(() => {
        this.found = new WeakMap();
        this.changed.fire();
      }),
    );
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const usages = await this.usagesIn(document);
    this.connection.showsIn(document, 'source', usages.length > 0);
    const { profile, declined } = this.connection;
    const { snapshot } = this.connection.peek();
    const at = (usage: Usage, lenses: Lens[]) =>
      lenses.map((lens) => new vscode.CodeLens(rangeOf(document, usage), toCommand(lens, profile)));
    if (!profile || !snapshot) return declined || !usages[0] ? [] : at(usages[0], [this.unavailableReason(profile)]);

    const states = this.statesOf(snapshot);
    const age = this.age(profile, snapshot);
    const drawn = new Set<string>();
    return usages.flatMap((usage) => {
      const key = `${document.positionAt(usage.start).line} ${usage.name}`;
      if (drawn.has(key)) return [];
      drawn.add(key);
      const state = states.of(usage);
      const hasFailed = usage.role === 'listens' && state.is === 'queue' && states.mayHaveFailed(state.queue);
      return at(usage, [
        ...lensesOf(usage, state, profile.name),
        ...(hasFailed ? [failuresLens(state.queue)] : []),
        ...age,
      ]);
    });
  }

  async provideHover(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.Hover | undefined> {
    const offset = document.offsetAt(position);
    const usage = (await this.usagesIn(document)).find(({ start, end }) => start <= offset && offset <= end);
    const { profile } = this.connection;
    const { snapshot, error } = this.connection.peek();
    if (!usage || !profile || !snapshot) return undefined;

    const text = new vscode.MarkdownString();
    // A code span is the one place where Markdown links nothing, not even a bare URL.
    const literal = (plain: string) => `\`\` ${revealControls(clip(plain, 600)).replace(/``+/g, '`')} \`\``;
    const prose = (plain: string) =>
      text.appendText(revealControls(clip(plain, 600)).replace(/(?<=:|www)(?=\/\/|\.)|(?=@)/gi, '\u200b'));
    text.appendMarkdown(`${literal(usage.name)} on `);
    prose(`${profile.name}, ${error ? 'stale since' : 'read at'} ${clock(snapshot.readAt)}`).appendMarkdown('\n');
    for (const [label, fact] of factsOf(this.statesOf(snapshot).of(usage), snapshot)) {
      text.appendMarkdown(`\n- **${label}:** `);
      prose(fact);
    }
    if (usage.source) {
      const { key, file, line } = usage.source;
      text.appendMarkdown(`\n\nNamed by ${literal(key)} in `);
      prose(`${vscode.workspace.asRelativePath(vscode.Uri.file(file))}:${line + 1}`);
    }
    return new vscode.Hover(text, rangeOf(document, usage));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Why there are no counts. It is said once in a file, above the first name. */
  private unavailableReason(profile: ConnectionProfile | undefined): Lens {
    if (!profile) {
      const opens = this.registry.list().length > 0 ? 'chooseLensConnection' : 'addConnection';
      return {
        icon: 'plug',
        text: opens === 'addConnection' ? 'Connect to a broker' : 'Choose a broker',
        hint: 'Show the live state of the queues in this file',
        opens,
      };
    }
    const { error } = this.connection.peek();
    if (!error) return { text: `Reading ${profile.name}…`, opens: 'openBroker' };
    if (error.kind === 'login')
      return { icon: 'key', text: `Sign in to ${profile.name}`, hint: error.message, opens: 'signIn' };
    return {
      icon: 'debug-disconnect',
      text: `Cannot read ${profile.name}`,
      hint: error.message,
      opens: 'testConnection',
    };
  }

  /** Counts that are polled need no time beside them. */
  private age(profile: ConnectionProfile, { readAt }: Snapshot): Lens[] {
    const { error } = this.connection.peek();
    if (error) {
      const [remedy, opens] = error.kind === 'login' ? ['Sign In', 'signIn'] : ['Try Again', 'refreshLenses'];
      return [{ icon: 'history', text: `Stale since ${clock(readAt)}: ${remedy}`, hint: error.message, opens }];
    }
    if (refreshIntervalMs(profile) > 0) return [];
    return [
      { icon: 'refresh', text: `Read at ${clock(readAt)}`, hint: 'Read the broker again', opens: 'refreshLenses' },
    ];
  }

  private statesOf(snapshot: Snapshot): DestinationStates {
    if (this.states?.snapshot !== snapshot) this.states = new DestinationStates(snapshot);
    return this.states;
  }

  private async usagesIn(document: vscode.TextDocument): Promise<Usage[]> {
    if (vscode.workspace.getConfiguration(undefined, document).get(switchKey) === false) return [];
    const environment = this.connection.profile?.environment ?? null;
    const key = `${document.version} ${environment}`;
    const known = this.found.get(document);
    if (known?.key === key) return known.usages;
    const text = document.getText();
    const usages = this.finder.inText(document.uri.path, text.length > largestFileBytes ? '' : text, environment);
    this.found.set(document, { key, usages });
    return usages;
  }
}
