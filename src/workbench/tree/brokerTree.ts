import * as vscode from 'vscode';
import { clip, revealControls } from '../../base/text';
import type { Badge, Tone } from '../../model/view/cells';
import type { Engine } from '../../engine/engine';
import { readUntil } from '../../base/waiting';
import { withoutIcons, withoutLinks } from '../prompts/plainText';
import { onSettingsChange, setting } from '../settings';
import type { Stubs } from '../../startup/stubs';
import { brokerRows, clock } from './brokerRows';
import { DrawnRows } from './drawnRows';
import { TreePolling } from './polling';
import type { Row, RowLook, RowSubject } from './row';

const colours: Partial<Record<Tone, string>> = {
  error: 'queuescope.errorForeground',
  warning: 'queuescope.warningForeground',
};

/**
 * What a click on a row runs. It has no arguments, as the editor drops those when it redraws the row: a click on a
 * queue whose depth had just changed would fail with "Actual command not found".
 */
const openRow: vscode.Command = { title: 'Open', command: 'queuescope.openRow' };

/** The icon of a tree row, which has a colour only for a warning or an error. */
export function rowIcon(icon: string, tone: Tone | undefined): vscode.ThemeIcon {
  const colour = tone && colours[tone];
  return new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
}

/** The Brokers view. It draws the shared snapshots, and asks for none while it is hidden. */
export class BrokerTree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly markers: ((subject: RowSubject) => Badge[])[] = [];
  private readonly contexts: ((subject: RowSubject) => string[])[] = [];
  /** The editor may ask for a row's children just after it was closed. */
  private readonly closed = new Set<string>();
  private readonly drawn = new DrawnRows(
    (row) => this.childrenOf(row),
    (row) => this.itemOf(row),
  );
  private readonly readings: TreePolling;
  private readonly view: vscode.TreeView<Row>;
  private readonly subscriptions: vscode.Disposable;
  private text = '';

  constructor(
    private readonly engine: Engine,
    stubs: Stubs,
  ) {
    const readings = (this.readings = new TreePolling(engine, () => this.redraw()));
    this.view = stubs.treeView('queuescope.brokers', this);
    readings.setVisible(this.view.visible);
    this.subscriptions = vscode.Disposable.from(
      readings,
      vscode.commands.registerCommand(openRow.command, () => this.openSelected()),
      this.view.onDidChangeVisibility(({ visible }) => {
        readings.setVisible(visible);
        this.redraw();
      }),
      this.view.onDidExpandElement(({ element }) => {
        if (this.closed.delete(element.id)) this.follow(element, true);
      }),
      this.view.onDidCollapseElement(({ element }) => {
        if (!isBroker(element)) return;
        this.closed.add(element.id);
        readings.drop(element.subject.scope);
        this.redraw();
      }),
      onSettingsChange(() => {
        readings.reschedule();
        this.redraw();
      }),
      engine.registry.onDidChange(() => {
        readings.forgetChanged();
        this.redraw();
      }),
      engine.preferences.onDidChange(() => this.redraw()),
      engine.reads.snapshots.onDidChange(() => this.redraw()),
      engine.connections.onDidChange((connection) => {
        const profile = engine.registry.find(connection)?.profile;
        if (profile && !engine.connections.needsLogin(profile)) void readings.refresh(connection, false);
        this.redraw();
      }),
    );
  }

  addMarks(marksOf: (subject: RowSubject) => Badge[]): void {
    this.markers.push(marksOf);
  }

  /** Adds words to a row's `viewItem`, for the `when` clauses of menus. */
  addContext(wordsOf: (subject: RowSubject) => string[]): void {
    this.contexts.push(wordsOf);
  }

  get visible(): boolean {
    return this.view.visible;
  }

  get onDidChangeVisibility(): vscode.Event<{ visible: boolean }> {
    return this.view.onDidChangeVisibility;
  }

  get filter(): string {
    return this.text;
  }

  set filter(text: string) {
    this.text = text.trim();
    void vscode.commands.executeCommand('setContext', 'queuescope.filtered', this.text !== '');
    this.redraw();
  }

  /** Draws what is known, with no request. */
  redraw(): void {
    this.view.message = this.text ? withoutLinks(`Showing names with “${clip(this.text, 100)}”`) : undefined;
    const { readAt } = this.readings;
    const manual = setting('autoRefresh') ? '' : ', auto-refresh off';
    this.view.description = readAt === undefined ? undefined : `read ${clock(readAt)}${manual}`;
    if (!this.view.visible) return;
    const rows = this.drawn.update();
    if (rows.length > 0)
      this.changed.fire(rows.includes(undefined) ? undefined : rows.filter((row) => row !== undefined));
  }

  /** Reads the open rows of one connection again, or of all. */
  refresh(connection?: string, { interactive = false } = {}): Promise<void> {
    return this.readings.refresh(connection, interactive);
  }

  getChildren(row?: Row): Row[] {
    return this.drawn.drewChildren(row, this.childrenOf(row));
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return this.drawn.drewItem(row, this.itemOf(row));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private childrenOf(row: Row | undefined): Row[] {
    if (!row) return brokerRows({ engine: this.engine, readings: this.readings, filter: this.text });
    if (!this.engine.registry.find(row.connectionId)) return [];
    const closed = [...this.closed].some((id) => row.id === id || row.id.startsWith(`${id}/`));
    // A row that opened by itself must not ask for a password.
    if (!closed) this.follow(row, !row.look().expanded);
    return row.children?.(row) ?? [];
  }

  private itemOf(row: Row): vscode.TreeItem {
    const look = row.look();
    const { subject } = row;
    const marks = [...(look.marks ?? []), ...this.markers.flatMap((marksOf) => marksOf(subject))];
    const pressing = marks.find(({ tone, icon }) => tone && icon);
    const label = withoutIcons(look.label.slice(look.prefix?.length));
    const words = [look.summary, ...marks.map((mark) => lowered(mark.label)), look.aside].filter(Boolean);
    const description = withoutIcons(words.join(' · '));
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return {
      id: row.id,
      label,
      description,
      iconPath: rowIcon(pressing?.icon ?? look.icon, pressing?.tone),
      tooltip: tooltipOf(look, marks),
      accessibilityInformation: { label: [label, description].filter(Boolean).join(', ') },
      collapsibleState: row.children ? (look.expanded ? Expanded : Collapsed) : None,
      contextValue: [subject.kind, ...(look.context ?? []), ...this.contexts.flatMap((of) => of(subject))].join(' '),
      command: look.opens === undefined ? undefined : openRow,
    };
  }

  private async openSelected(): Promise<void> {
    // While the rows around it are redrawn, the view does not know its selection.
    const row = await readUntil(() => this.view.selection[0], Boolean, { withinMs: 5000 });
    const opens = row?.look().opens;
    if (!row || opens === undefined) return;
    if (typeof opens === 'string') await vscode.commands.executeCommand(`queuescope.${opens}`, row.args);
    else await vscode.commands.executeCommand('queuescope.openPage', { ...row.args, route: opens });
  }

  private follow(row: Row, interactive: boolean): void {
    if (isBroker(row)) this.readings.follow(row.subject.scope, interactive);
  }
}

function isBroker({ subject: { kind } }: Row): boolean {
  return kind === 'broker' || kind === 'node';
}

/** "No consumer" reads as part of a line; "PROD" stays as it was written. */
function lowered(label: string): string {
  return label.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase());
}

/** A plain string, which the editor never reads as Markdown. */
function tooltipOf({ label, details = [] }: RowLook, marks: Badge[]): string {
  const lines = [label, ...details, ...marks.flatMap(({ label, hint }) => (hint ? `${label}: ${hint}` : []))];
  const distinct = lines.filter((line, index) => line && !lines[index + 1]?.startsWith(line));
  return distinct.map((line) => revealControls(clip(line, 600))).join('\n');
}
