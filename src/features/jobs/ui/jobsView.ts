import * as vscode from 'vscode';
import type { Subscription } from '../../../base/emitter';
import { hasEnded, type Job } from '../../../model/job';
import { clip, listOf, plural, revealControls } from '../../../base/text';
import type { Writes } from '../../../engine/writes/compose';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import { rowIcon } from '../../../workbench/tree/brokerTree';
import { restoredShare } from './copyState';
import type { JobOffer, JobOffers } from './jobOffers';
import type { JobWatch } from '../../../workbench/writes/jobWatch';
import {
  briefOutcome,
  isMissed,
  leftPaused,
  pausedBadge,
  statusBadge,
  tallyOf,
  titleOn,
} from '../../../model/jobWords';
import type { Stubs } from '../../../startup/stubs';
import { timeOf } from './jobQuestions';

/** It is also the argument of the commands in its menu. */
type JobRow = { job: string };

const mostRows = 50;

/** A title is cut off in a narrow view, so the outcome leads. A tally says what was done, and leaves only where. */
function wordsOf(job: Job): { label: string; rest: string[] } {
  const [paused, outcome] = [leftPaused(job), briefOutcome(job)];
  if (paused.length > 0) return { label: `Left ${listOf(paused)} paused: ${job.title}`, rest: [outcome] };
  const place = job.queue ?? job.subject;
  if (hasEnded(job) && job.onMessages && place !== null) return { label: outcome, rest: [place] };
  return { label: `${outcome}: ${job.title}`, rest: job.status === 'scheduled' ? [timeOf(job.at)] : [] };
}

/** The Jobs view: what runs, waits or has left a queue paused first, then the latest that have ended. */
export class JobsView implements vscode.TreeDataProvider<JobRow>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: vscode.TreeView<JobRow>;
  private readonly subscriptions: vscode.Disposable;
  private following: Subscription | undefined;
  private shown = new Map<string, JobOffer>();

  constructor(
    private readonly watch: JobWatch,
    private readonly writes: Pick<Writes, 'pipeline'>,
    private readonly offers: JobOffers,
    stubs: Stubs,
  ) {
    this.view = stubs.treeView('queuescope.jobs', this);
    this.subscriptions = vscode.Disposable.from(
      this.view.onDidChangeVisibility(() => this.followWhileVisible()),
      // The user may have started a job in the window that they come from.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.followWhileVisible()),
      watch.onDidChange(() => this.redraw()),
    );
    this.followWhileVisible();
  }

  async getChildren(): Promise<JobRow[]> {
    const { jobs } = this.watch;
    const isUrgent = (job: Job) => !hasEnded(job) || leftPaused(job).length > 0;
    const listed = [...jobs.filter(isUrgent), ...jobs.filter((job) => !isUrgent(job)).slice(0, mostRows)];
    this.shown = new Map((await this.offers.of(listed, jobs)).map((offer) => [offer.job.id, offer]));
    this.view.description = jobs.length > listed.length ? `latest ${listed.length} of ${jobs.length}` : undefined;
    return listed.map(({ id }) => ({ job: id }));
  }

  getTreeItem(row: JobRow): vscode.TreeItem {
    const offer = this.shown.get(row.job);
    if (!offer) return { label: row.job };
    const { job, copy, copyState } = offer;
    const paused = leftPaused(job);
    const { label: status } = statusBadge(job);
    const { icon, tone } = paused.length > 0 ? pausedBadge : statusBadge(job);
    const said = wordsOf(job);
    const label = withoutIcons(said.label);
    const restored = copyState?.latestRestore && copyState.taken > 0 ? [restoredShare(copyState)] : [];
    const description = withoutIcons([...said.rest, ...restored, job.connection].join(' · '));
    const heading = titleOn(job);
    const lines = [heading, `${status}: ${tallyOf(job)}`, ...restored, timeOf(job.createdAt)];
    const words = [
      'job',
      job.status,
      this.writes.pipeline.canRunForReal(job.id) && 'dryRun',
      hasEnded(job) && job.unknown > 0 && 'unsettled',
      offer.resumable && 'resumable',
      paused.length > 0 && 'leftPaused',
      copy && 'copied',
      copyState?.restorable && 'restorable',
    ];
    return {
      id: job.id,
      label,
      description,
      iconPath: rowIcon(job.status === 'running' ? 'sync~spin' : icon, tone),
      tooltip: [...lines, ...(job.reason ? [`Reason: ${job.reason}`] : []), ...job.notes]
        .map((line) => revealControls(clip(line, 600)))
        .join('\n'),
      accessibilityInformation: { label: `${label}, ${description}` },
      contextValue: words.filter(Boolean).join(' '),
      command: { title: 'Open', command: 'queuescope.readJob', arguments: [row] },
    };
  }

  dispose(): void {
    this.following?.dispose();
    this.subscriptions.dispose();
  }

  private redraw(): void {
    const isOpen = (job: Job) => job.status === 'running' || isMissed(job) || job.paused || job.enabled;
    const value = this.watch.jobs.filter(isOpen).length;
    this.view.badge =
      value > 0 ? { value, tooltip: `${plural(value, 'job')} running, missed or with a queue left paused` } : undefined;
    this.changed.fire();
  }

  private followWhileVisible(): void {
    this.following?.dispose();
    this.following = this.view.visible ? this.watch.follow(undefined, () => undefined) : undefined;
    if (this.view.visible) this.watch.readAll().catch(() => (this.view.message = 'The jobs cannot be read.'));
  }
}
