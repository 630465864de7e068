import * as vscode from 'vscode';
import { toQueuescopeError } from '../../../base/errors';
import type { Job } from '../../../model/job';
import { sharedOutOfSight, type Activity } from '../../../workbench/outOfSight';
import { warn } from '../../../workbench/prompts/notify';
import type { Workbench } from '../../../workbench/workbench';
import type { JobWatch } from '../../../workbench/writes/jobWatch';
import { leftPaused, percentOf, tallyOf, titleOn } from '../../../model/jobWords';
import { jobRoute } from '../../../workbench/writes/writing';

function activityOf(job: Job): Activity {
  return { nouns: ['job', 'jobs'], icon: 'sync', text: job.title, progress: percentOf(job), route: jobRoute(job) };
}

function newsOf(job: Job): string {
  const fate =
    job.status === 'failed' ? 'failed' : job.status === 'interrupted' ? 'was interrupted' : 'did not do it all';
  const subject = job.at === null ? 'A job' : 'A scheduled job';
  return [`${subject} ${fate}: ${titleOn(job)} (${tallyOf(job)}).`, ...job.notes.slice(-1)].join(' ');
}

/** Tells of the jobs whose page is not on screen: in the status bar while they run, and once if they go wrong. */
export function tellOfJobs(workbench: Workbench, watch: JobWatch): vscode.Disposable {
  const { engine, panels, log } = workbench;
  const running = () => watch.jobs.filter(({ status, dryRun }) => status === 'running' && !dryRun).map(activityOf);
  workbench.get(sharedOutOfSight).add(running, watch.onDidChange);

  const tell = async (job: Job) => {
    if (!(await engine.writes.jobs.takeNews(job)) || panels.isOnScreen(jobRoute(job))) return;
    // What it left paused or enabled has a notice of its own, which leads to the job too.
    if (leftPaused(job).length > 0 || job.enabled) return;
    if (await warn(newsOf(job), 'Show Job'))
      await vscode.commands.executeCommand('queuescope.readJob', { job: job.id });
  };
  const failed = (error: unknown) => log.warn(`Telling of a job: ${toQueuescopeError(error).message}`);
  return watch.onDidChange((ids) => {
    for (const job of watch.jobs) if (ids.has(job.id)) tell(job).catch(failed);
  });
}
