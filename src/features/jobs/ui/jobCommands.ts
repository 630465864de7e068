import * as vscode from 'vscode';
import { placeOf } from '../../../model/connection/writePolicy';
import { hasEnded, type Job } from '../../../model/job';
import { titleOn } from '../../../model/jobWords';
import { actionCommand } from '../../../engine/commands/actionCommand';
import { copyAsCommand } from '../../../workbench/commands/copyAsCommand';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { confirm, inform, showError, warn } from '../../../workbench/prompts/notify';
import { type Writing, openJob } from '../../../workbench/writes/writing';
import type { Presentation } from '../../../workbench/commands/commands';
import { markdownOf } from './jobMarkdown';
import type { JobOffers } from './jobOffers';
import { askConnection, askJob, timeOf } from './jobQuestions';
import type { JobWatch } from '../../../workbench/writes/jobWatch';

const fullTitle = (job: Job) => titleOn(job, placeOf({ name: job.connection, environment: job.environment }));

export function addJobCommands(
  { commands, panels, engine }: Workbench,
  writing: Writing,
  watch: JobWatch,
  offers: JobOffers,
): vscode.Disposable {
  const { writes } = engine;
  const { jobs, pipeline, schedule } = writes;

  const askAmong = (call: Invocation, placeholder: string, none: string, fits: (job: Job) => boolean = () => true) =>
    askJob(call, placeholder, none, async () => (await jobs.list()).filter(fits));
  /** The page's links use the connection that now reaches the job's broker. */
  const show = async (call: Invocation) => {
    const job = await jobs.get(call.text('job') ?? '');
    const found = await writes.connections.find(job);
    openJob(panels, found === undefined ? job : await writes.connections.reach(job, found));
  };
  const runNow = (job: Job) => {
    openJob(panels, job);
    return schedule.runNow(job.id, { signal: new AbortController().signal, interactive: true });
  };
  const noJobs = 'There are no jobs yet.';
  const directly: Presentation = { around: (call, run) => run(call.caller) };
  const opens = (page: string) => ({ ask: () => Promise.resolve(), opens: () => ({ route: { page } }), ...directly });

  commands.present('listJobs', opens('jobs'));
  commands.present('listSafetyCopies', opens('copies'));
  commands.present('readJob', { ...directly, ask: (call) => askAmong(call, 'Open which job?', noJobs), show });
  commands.present('cancelJob', {
    ...directly,
    ask: (call) => askAmong(call, 'Cancel which job?', 'No job is running or scheduled.', (job) => !hasEnded(job)),
  });
  commands.present('reconcileJob', {
    async ask(call) {
      const isUnsettled = (job: Job) => hasEnded(job) && job.unknown > 0;
      const id = await askAmong(call, 'Reconcile which job?', 'No job has an unknown outcome.', isUnsettled);
      await askConnection(call, writes, id);
    },
    show,
  });
  commands.present('resumeJob', {
    async ask(call) {
      const isUnfinished = (job: Job) => job.status !== 'completed';
      const resumable = () => offers.jobsWith(isUnfinished, (offer) => offer.resumable);
      const id = await askJob(call, 'Resume which job?', 'No job has anything left to do.', resumable);
      await askConnection(call, writes, id);
    },
    around: (call, run) => writing.follow(writing.requestOf(call.text('job') ?? '') ?? {}, run),
  });

  const askDryRun = (call: Invocation, placeholder: string) =>
    askAmong(call, placeholder, 'No dry run has been made in this window.', (job) => pipeline.canRunForReal(job.id));
  commands.add('copyDryRun', async (call) => {
    const { name, scope, args } = pipeline.dryRunOf(await askDryRun(call, 'Copy which dry run?'));
    return copyAsCommand(engine, actionCommand(pipeline.action(name)), scope, args);
  });
  commands.add('runForReal', async (call) => {
    const id = await askDryRun(call, 'Run which dry run for real?');
    return writing.follow({ ...writing.requestOf(id), dryRun: undefined }, (caller) => pipeline.runForReal(id, caller));
  });
  commands.add('runJobNow', async (call) => {
    const id = await askAmong(call, 'Run which job now?', 'No job is scheduled.', (job) => job.status === 'scheduled');
    const job = await jobs.get(id);
    const agreed = await confirm(`${fullTitle(job)} now?`, `It was scheduled for ${timeOf(job.at)}.`, 'Run Now');
    return agreed && runNow(job);
  });
  commands.add('copyJobReport', async (call) => {
    const near = panels.activeRoute;
    if (near?.page === 'job') call.args.job ??= near.job;
    const id = await askAmong(call, 'Copy the report of which job?', noJobs);
    const text = markdownOf(await jobs.report(id), await jobs.causes(id));
    await vscode.env.clipboard.writeText(text);
    if (!call.quiet) void inform('The report is on the clipboard, as Markdown.');
    return text;
  });

  const asked = new Set<string>();
  const askAboutMissed = async (job: Job) => {
    if (asked.has(job.id)) return;
    asked.add(job.id);
    watch.touch(job.id);
    const text = `A job missed its time, ${timeOf(job.at)}, and has not run: ${fullTitle(job)}.`;
    const answer = await warn(text, 'Show Job', 'Run Now', 'Cancel Job');
    if (answer === 'Show Job') openJob(panels, job);
    else if (answer === 'Run Now') await runNow(job);
    else if (answer === 'Cancel Job') await writes.cancel(job.id);
  };
  const onMissed = (job: Job) => void askAboutMissed(job).catch(showError);
  // The schedule may have found missed jobs before these screens started listening.
  schedule.missedJobs().then(
    (missed) => missed.filter((job) => !hasEnded(job)).forEach(onMissed),
    () => undefined,
  );
  return schedule.onDidMiss(onMissed);
}
