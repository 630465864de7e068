import * as vscode from 'vscode';
import { toQueuescopeError } from '../../../base/errors';
import { enabledWarning, hasEnded, type Job } from '../../../model/job';
import type { Workbench } from '../../../workbench/workbench';
import { inform, warn } from '../../../workbench/prompts/notify';
import { withCancellableProgress } from '../../../workbench/prompts/progress';
import type { Writing } from '../../../workbench/writes/writing';
import { askConnection, askJob } from './jobQuestions';
import type { JobWatch } from '../../../workbench/writes/jobWatch';
import { leftPaused, pausedSentence } from '../../../model/jobWords';

/** A job whose window has died reads as running until its lock lapses. */
const lookAgainMs = 5000;

/** Tells of each queue that a job has left paused or enabled, at start-up and when the job ends, and resumes it on request. */
export function watchPauses(
  { commands, engine, log }: Workbench,
  writing: Writing,
  watch: JobWatch,
): vscode.Disposable {
  const { jobs, resuming, connections } = engine.writes;
  const told = new Set<string>();
  const failed = (error: unknown) => log.warn(`Looking for paused queues: ${toQueuescopeError(error).message}`);
  const pausing = async () => (await jobs.list()).filter((job) => leftPaused(job).length > 0);
  let timer: NodeJS.Timeout | undefined;

  const tell = async (job: Job) => {
    const key = `${job.id} ${job.startedAt}`;
    const enabled = hasEnded(job) && job.enabled;
    if ((leftPaused(job).length === 0 && !enabled) || told.has(key)) return;
    told.add(key);
    const answer = await (enabled
      ? warn(enabledWarning(enabled), 'Resume Job…', 'Show Job')
      : warn(pausedSentence(job, 'A job'), 'Resume Queue', 'Show Job'));
    const command = answer === 'Show Job' ? 'readJob' : answer && (enabled ? 'resumeJob' : 'resumeJobQueues');
    if (command) await vscode.commands.executeCommand(`queuescope.${command}`, { job: job.id });
  };
  const lookAgain = () => {
    for (const { id, status } of watch.jobs) if (status === 'running') watch.touch(id);
  };
  const look = () => {
    for (const job of watch.jobs) tell(job).catch(failed);
    const isRunning = watch.jobs.some(({ status }) => status === 'running');
    if (isRunning) timer ??= setInterval(lookAgain, lookAgainMs);
    else timer = void clearInterval(timer);
  };

  commands.add('resumeJobQueues', async (call) => {
    const id = await askJob(call, 'Resume the queues of which job?', 'No job has left a queue paused.', pausing);
    await askConnection(call, engine.writes, id);
    const given = (call.args.connection ?? call.args.connectionId) ? (await call.scope()).connection : undefined;
    // Once consumers are back, nothing shows any more which messages of the job's last step arrived.
    const report = await withCancellableProgress('Asking the broker', (signal) =>
      resuming.reconcile(id, { signal, interactive: true }, given),
    );
    const { connectionId, node, scope, paused = [] } = await connections.reach(report, given);
    if (paused.length === 0) void inform('No queue of that job is paused any more.');
    for (const queue of paused)
      if (!(await writing.run('resume', { connectionId, node: node ?? undefined, scope, queue }))) break;
  });

  /** However the user resumed the queue, the job that paused it loses its mark. */
  const unmark = async ({ queue, broker, connectionId }: Job) => {
    for (const job of await pausing()) {
      if (job.broker === broker && job.paused?.includes(queue ?? ''))
        await resuming.reconcile(job.id, { signal: AbortSignal.timeout(60_000), interactive: false }, connectionId);
    }
  };

  watch.readAll().catch(failed);
  return vscode.Disposable.from(
    watch.onDidChange(look),
    // Another window may have died since this one was last looked at.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && watch.readAll().catch(failed)),
    writing.onDidEnd((job) => void (job.action === 'resume' && !job.dryRun && unmark(job).catch(failed))),
    { dispose: () => clearInterval(timer) },
  );
}
