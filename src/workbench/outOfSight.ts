import * as vscode from 'vscode';
import type { Event } from '../base/emitter';
import { groupBy } from '../base/groupBy';
import { clip, plural } from '../base/text';
import type { Route } from '../model/view/cells';
import type { Workbench, Shared } from './workbench';
import { pick } from './prompts/ask';
import { inform } from './prompts/notify';
import { withoutIcons } from './prompts/plainText';

/** Something that goes on whether or not its page is on screen. */
export interface Activity {
  /** What sort it is, in the singular and the plural: "search", "searches". */
  nouns: [one: string, many: string];
  /** A codicon's name. */
  icon: string;
  text: string;
  /** Never cut from the end of `text`: "40%". */
  progress?: string;
  route: Route;
}

/** The status bar item for what runs while its page is out of sight. It has no timer. */
export class OutOfSight implements vscode.Disposable {
  private readonly sources: (() => Activity[])[] = [];
  private readonly item = vscode.window.createStatusBarItem('queuescope.running', vscode.StatusBarAlignment.Left);
  private readonly subscriptions: vscode.Disposable[];
  private drawn = '[]';

  constructor(private readonly workbench: Pick<Workbench, 'engine' | 'panels' | 'commands'>) {
    this.item.name = 'Queuescope Running Out of Sight';
    this.item.command = 'queuescope.showRunning';
    this.subscriptions = [this.item, workbench.panels.onDidChange(() => this.draw())];
    workbench.commands.add('showRunning', () => this.show());
  }

  /** `running` is asked at each `changed`, and whenever a panel changes. It must make no request. */
  add(running: () => Activity[], changed?: Event<unknown>): void {
    this.sources.push(running);
    if (changed) this.subscriptions.push(changed(() => this.draw()));
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private hidden(): Activity[] {
    return this.sources.flatMap((running) => running()).filter(({ route }) => !this.workbench.panels.isOnScreen(route));
  }

  private lineOf({ text, progress, route }: Activity): string {
    const place = this.workbench.engine.registry.find(route.connection ?? '')?.profile.name;
    return `${clip(text, 200)}${place === undefined ? '' : ` on ${place}`}${progress ? `: ${progress}` : ''}`;
  }

  private draw(): void {
    const all = this.hidden();
    const lines = all.map((each) => withoutIcons(this.lineOf(each)));
    // A tail has news at every arrival.
    if (JSON.stringify(lines) === this.drawn) return;
    this.drawn = JSON.stringify(lines);
    const [first] = all;
    if (!first) return this.item.hide();
    const sorts = [...groupBy(all, ({ nouns }) => nouns[0]).values()];
    const counts = sorts.map((same) => plural(same.length, ...(same[0] ?? first).nouns));
    const words =
      all.length > 1 ? counts.join(', ') : [clip(first.text, 40), first.progress].filter(Boolean).join(' · ');
    this.item.text = `$(${sorts.length > 1 ? 'sync' : first.icon}) ${withoutIcons(words)}`;
    this.item.tooltip = ['Running out of sight. Click to show.', ...lines].join('\n');
    this.item.accessibilityInformation = { label: `Running out of sight: ${lines.join('; ')}`, role: 'button' };
    this.item.show();
  }

  private async show(): Promise<void> {
    const all = this.hidden();
    const choices = all.map((each) => ({ label: this.lineOf(each), icon: each.icon, value: each }));
    const chosen = all.length > 1 ? await pick(choices, { placeholder: 'Show which one?' }) : all[0];
    if (chosen) this.workbench.panels.reveal(chosen.route);
    else void inform('Nothing is running out of sight.');
  }
}

export const sharedOutOfSight: Shared<OutOfSight> = (workbench) => new OutOfSight(workbench);
