import * as vscode from 'vscode';
import { LRUCache } from 'lru-cache';
import { Emitter } from '../../base/emitter';
import { hasEnded, type Job, type JobReport } from '../../model/job';
import type { Route } from '../../model/view/cells';
import type { Caller } from '../../engine/host';
import type { ActionName } from '../../engine/manifest';
import type { Action } from '../../engine/writes/action';
import type { Arguments } from '../commands/invocation';
import { nameOf } from '../commands/names';
import type { Workbench, Shared } from '../workbench';
import { inform } from '../prompts/notify';
import { withCancellableProgress } from '../prompts/progress';
import { type JobWatch, sharedJobWatch } from './jobWatch';
import { doneSentence } from '../../model/jobWords';

const rememberedJobs = 50;
const rememberedMessages = 5000;

/**
 * Wraps every write started from a screen: shows progress while it is planned, reports the result, and refreshes the
 * broker's data.
 */
export class Writing implements vscode.Disposable {
  /** In memory only, since arguments can hold content. */
  private readonly requests = new LRUCache<string, Arguments>({ max: rememberedJobs });
  /** By ref: "moved", for each message that a job of this window took out of its queue. */
  readonly fates = new LRUCache<string, string>({ max: rememberedMessages });
  private readonly finished = new Emitter<JobReport>();
  /** Fires with the report of each write that the user started from a screen. */
  readonly onDidEnd = this.finished.event;
  private readonly running = new Set<string>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly workbench: Pick<Workbench, 'engine' | 'panels' | 'tree'>,
    private readonly watch: Pick<JobWatch, 'announce'>,
  ) {
    const { jobs, pipeline } = workbench.engine.writes;
    this.subscriptions = vscode.Disposable.from(
      jobs.onDidStart(({ job, quiet }) => {
        if (!job.dryRun) this.running.add(job.id);
        if (!quiet && (job.onMessages || job.dryRun))
          openJob(workbench.panels, job, { focus: !pipeline.action(job.action).keepsFocus });
      }),
      jobs.onDidChange((id) => {
        if (!this.running.has(id)) return;
        jobs.get(id).then(
          (job) => hasEnded(job) && this.running.delete(id) && this.readAgain(job),
          () => this.running.delete(id),
        );
      }),
    );
  }

  /** For a form or a draft, which shows its own errors. `undefined` where the user declined. */
  run(action: ActionName | Action, args: Arguments): Promise<JobReport | undefined> {
    return this.follow(args, (caller) => this.workbench.engine.api.run(nameOf(action), args, caller));
  }

  /** Planning may read a whole queue, so it shows progress with Cancel. A running job has its own Cancel. */
  async follow(args: Arguments, write: (caller: Caller) => Promise<unknown>): Promise<JobReport | undefined> {
    const { result } = await withCancellableProgress('Working out what this would do', async (signal) => {
      let planned = () => undefined as void;
      const subscription = this.workbench.engine.writes.pipeline.onDidPlan((of) => of === signal && planned());
      const result = write({ signal, interactive: true }) as Promise<JobReport | undefined>;
      const planning = new Promise<void>((resolve) => (planned = resolve));
      await Promise.race([result, planning]).finally(() => subscription.dispose());
      return { result };
    });
    const report = await result;
    if (report) this.ended(report, args);
    return report;
  }

  /** The arguments that a job of this window was started with. */
  requestOf(job: string): Arguments | undefined {
    return this.requests.peek(job);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private ended(report: JobReport, args: Arguments): void {
    const { message, ...request } = args;
    this.requests.set(report.id, request);
    this.watch.announce(report.id);
    this.finished.fire(report);
    if (report.dryRun) return;
    const { takes } = this.workbench.engine.writes.jobs.effectsOf(report);
    if (takes === 'onRequest' ? args.removeOriginal === true : takes) {
      for (const { ref, outcome } of report.items) if (outcome === 'done') this.fates.set(ref, report.doneLabel);
    }
    if (report.status === 'scheduled' || (!report.onMessages && report.status !== 'completed')) {
      openJob(this.workbench.panels, report);
    } else if (!report.onMessages) {
      void inform([`${doneSentence(report)} on "${report.connection}".`, ...report.notes].join(' '));
    }
  }

  private readAgain({ connectionId }: Job): void {
    this.workbench.panels.refresh(connectionId);
    void this.workbench.tree.refresh(connectionId);
  }
}

export const sharedWriting: Shared<Writing> = (workbench) => new Writing(workbench, workbench.get(sharedJobWatch));

export function jobRoute({ id, connectionId, node }: Job): Route {
  return { page: 'job', job: id, connection: connectionId, node: node ?? undefined };
}

/**
 * Beside the page that started it, but never in a third column. It takes the focus, which a modal leaves nowhere,
 * unless the user is likely to go on typing where they are.
 */
export function openJob(panels: Workbench['panels'], job: Job, { focus = true } = {}): void {
  const route = jobRoute(job);
  const beside = vscode.window.tabGroups.activeTabGroup.viewColumn === vscode.ViewColumn.One;
  if (beside) panels.open(route, { beside });
  if (focus || !beside) panels.open(route);
}
