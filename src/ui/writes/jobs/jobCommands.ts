import * as vscode from 'vscode';
import { placeOf } from '../../../core/connection/writePolicy';
import { QueuescopeError } from '../../../core/errors';
import { hasEnded, type Job } from '../../../core/jobs/report';
import { formatTime } from '../../../core/time';
import type { Invocation } from '../../commands/invocation';
import type { Ui } from '../../feature';
import { pick } from '../../prompts/ask';
import { confirm, inform, showError, warn } from '../../prompts/notify';
import { setting } from '../../settings';
import type { Writing } from '../writing';
import { markdownOf } from './jobMarkdown';
import { openJob } from './jobRoute';
import type { JobWatch } from './jobWatch';
import { statusBadge, tallyOf } from './jobWords';

const timeOf = (iso: string | null) => formatTime(Date.parse(iso ?? ''), setting('timeZone'));
const titleOn = (job: Job) => `${job.title} on ${placeOf({ name: job.connection, environment: job.environment })}`;

export function addJobCommands(
  { commands, panels, services }: Ui,
  writing: Writing,
  watch: JobWatch,
): vscode.Disposable {
  const { jobs, copies } = services.writes;

  /** The newest job that fits comes first, so that Enter takes it. */
  const askJob = (call: Invocation, placeholder: string, none: string, fits: (job: Job) => boolean = () => true) =>
    call.ask('job', async () => {
      const fitting = (await jobs.list()).filter(fits);
      if (fitting.length === 0) throw new QueuescopeError('not-found', none);
      const choices = fitting.map((job) => ({
        label: job.title,
        icon: statusBadge(job).icon,
        description: `${statusBadge(job).label} · ${tallyOf(job)} · ${job.connection} · ${timeOf(job.createdAt)}`,
        value: job.id,
      }));
      return pick(choices, { placeholder });
    });
  const askCopy = async (call: Invocation, placeholder: string) => {
    const kept = new Set((await copies.list()).map(({ job }) => job));
    const none = 'There is no safety copy. One is kept before a delete or a purge.';
    return askJob(call, placeholder, none, ({ id }) => kept.has(id));
  };
  const show = async (call: Invocation) => openJob(panels, await jobs.get(call.text('job') ?? ''));
  const runNow = (job: Job) => {
    openJob(panels, job);
    return jobs.runNow(job.id, { signal: new AbortController().signal, interactive: true });
  };
  const noJobs = 'There are no jobs yet.';
  const directly = {
    around: (call: Invocation, run: (caller: Invocation['caller']) => Promise<unknown>) => run(call.caller),
  };
  const opens = (page: string) => ({ ask: () => Promise.resolve(), show: () => panels.open({ page }), ...directly });

  commands.present('listJobs', opens('jobs'));
  commands.present('listSafetyCopies', opens('copies'));
  commands.present('readAudit', opens('audit'));
  commands.present('readJob', { ...directly, ask: (call) => askJob(call, 'Open which job?', noJobs), show });
  commands.present('cancelJob', {
    ...directly,
    ask: (call) => askJob(call, 'Cancel which job?', 'No job is running or scheduled.', (job) => !hasEnded(job)),
  });
  commands.present('reconcileJob', {
    ask: (call) =>
      askJob(call, 'Reconcile which job?', 'No job has an unknown outcome.', (job) => hasEnded(job) && job.unknown > 0),
    show,
  });
  commands.present('restore', {
    ask: (call) => askCopy(call, 'Undo which job?'),
    around: (call, run) => writing.follow(call.args, run),
  });
  commands.present('discardSafetyCopy', {
    ...directly,
    ask: (call) => askCopy(call, 'Discard the copy of which job?'),
  });

  commands.add('runForReal', async (call) => {
    const none = 'No dry run has been made in this window.';
    const id = await askJob(call, 'Run which dry run for real?', none, (job) => jobs.canRunForReal(job.id));
    return writing.follow({ ...writing.requestOf(id), dryRun: undefined }, (caller) => jobs.runForReal(id, caller));
  });
  commands.add('runJobNow', async (call) => {
    const id = await askJob(call, 'Run which job now?', 'No job is scheduled.', (job) => job.status === 'scheduled');
    const job = await jobs.get(id);
    const agreed = await confirm(`${titleOn(job)} now?`, `It was scheduled for ${timeOf(job.at)}.`, 'Run Now');
    return agreed && runNow(job);
  });
  commands.add('copyJobReport', async (call) => {
    const near = panels.activeRoute;
    if (near?.page === 'job') call.args.job ??= near.job;
    const text = markdownOf(await jobs.report(await askJob(call, 'Copy the report of which job?', noJobs)));
    await vscode.env.clipboard.writeText(text);
    if (!call.quiet) void inform('The report is on the clipboard, as Markdown.');
    return text;
  });

  const asked = new Set<string>();
  const askAboutMissed = async (job: Job) => {
    if (asked.has(job.id)) return;
    asked.add(job.id);
    watch.touch(job.id);
    const text = `A job missed its time, ${timeOf(job.at)}, and has not run: ${titleOn(job)}.`;
    const answer = await warn(text, 'Show Job', 'Run Now', 'Cancel Job');
    if (answer === 'Show Job') openJob(panels, job);
    else if (answer === 'Run Now') await runNow(job);
    else if (answer === 'Cancel Job') await jobs.cancel(job.id);
  };
  const onMissed = (job: Job) => void askAboutMissed(job).catch(showError);
  // The schedule may have found some before these screens were there to hear of it.
  jobs.missed().then(
    (missed) => missed.filter((job) => !hasEnded(job) && services.registry.find(job.connectionId)).forEach(onMissed),
    () => undefined,
  );
  return jobs.onDidMiss(onMissed);
}
