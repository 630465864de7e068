import { hasEnded, type Job } from '../../../model/job';
import { formatBytes, formatCount, plural } from '../../../base/text';
import { formatAge } from '../../../base/time';
import type { Tone } from '../../../model/view/cells';
import type { Button, Block } from '../../../model/panel/view';
import { pauseWarning } from '../../../engine/jobs/heldJob';
import type { ActionLook, Drawing } from '../../../workbench/panels/page';
import type { CopyState } from './copyState';
import type { JobOffer } from './jobOffers';
import { timeOf } from './jobQuestions';
import { isMissed, leftPaused, pausedSentence } from '../../../workbench/writes/jobWords';
import type { CommandName } from '../../../workbench/commands/names';

const banner = (tone: Tone, text: string, ...actions: (Button | false | undefined)[]): Block => ({
  type: 'banner',
  tone,
  text,
  actions: actions.filter((action) => !!action),
});

/** The command names no connection, since the page's own may have been renamed. */
export function onJob(page: Drawing, { id }: Pick<Job, 'id'>, look: ActionLook, name: CommandName): Button {
  return page.command(look, name, { job: id, connectionId: undefined, node: undefined, scope: undefined });
}

function restoredBanner(page: Drawing, { taken, restored, expired, restorable, latestRestore }: CopyState): Block[] {
  if (!latestRestore) return [];
  const isWhole = restored === taken && latestRestore.status === 'completed';
  const text = [
    !hasEnded(latestRestore) && 'A restore is running.',
    isWhole && taken === 0
      ? `Restored at ${timeOf(latestRestore.endedAt)}.`
      : `${formatCount(restored)} of ${plural(taken, 'message')} restored${isWhole ? ` at ${timeOf(latestRestore.endedAt)}` : ''}.`,
    expired > 0 && `${formatCount(expired)} expired in the copy.`,
    !isWhole && !restorable && latestRestore.status === 'completed' && 'This job did not remove the others.',
  ];
  const show = onJob(page, latestRestore, { label: 'Show the Restore' }, 'readJob');
  const tone = latestRestore.status === 'completed' && !restorable ? 'good' : 'warning';
  return [banner(tone, text.filter(Boolean).join(' '), show)];
}

function copyBanners(page: Drawing, { job, copy, copyState, resumable }: JobOffer): Block[] {
  if (!copyState) return [];
  const restored = restoredBanner(page, copyState);
  if (!copy) return [...restored, banner('muted', 'There is no safety copy of this job any more.')];
  const { restorable, latestRestore } = copyState;
  const needless = restorable || latestRestore ? '' : ' None of them is missing, so there is nothing to restore.';
  const text = `A safety copy of ${plural(copy.messages, 'message')} (${formatBytes(copy.bytes)}) is kept until ${timeOf(copy.expiresAt)}.${needless}`;
  const label = copyState.restored > 0 ? 'Restore the Rest…' : 'Restore…';
  return [
    ...restored,
    banner(
      restorable ? 'info' : 'muted',
      text,
      restorable && onJob(page, job, { label, icon: 'discard', look: resumable ? undefined : 'primary' }, 'restore'),
      restorable && onJob(page, job, { label: 'Restore To…', hint: 'Another connection or queue' }, 'restoreTo'),
      copy.messages > 0 && onJob(page, job, { label: 'Export…' }, 'exportSafetyCopy'),
      onJob(page, job, { label: 'Discard Copy…' }, 'discardSafetyCopy'),
    ),
  ];
}

function unfinishedBanners(page: Drawing, { job, resumable }: JobOffer): Block[] {
  const noun = job.onMessages ? 'message' : 'item';
  const resume =
    resumable && onJob(page, job, { label: 'Resume Job…', icon: 'debug-continue', look: 'primary' }, 'resumeJob');
  const blocks: Block[] = [];
  if (job.unknown > 0 && hasEnded(job)) {
    const advice = resumable
      ? 'Resume Job does that too, and then what is left.'
      : 'Do that before you repeat anything.';
    const text = `The outcome of ${plural(job.unknown, noun)} is unknown. Reconcile looks at the broker and changes nothing. ${advice}`;
    const reconcile = onJob(page, job, { label: 'Reconcile', look: resumable ? undefined : 'primary' }, 'reconcileJob');
    blocks.push(banner('error', text, resume, reconcile));
  } else if (resume) {
    blocks.push(banner('warning', 'This job is unfinished. Resume it to do what is left.', resume));
  }
  if (job.resumedAs) {
    const show = onJob(page, { id: job.resumedAs }, { label: 'Show That Job' }, 'readJob');
    blocks.push(banner('info', 'Another job took up what this one left.', show));
  }
  return blocks;
}

function waitingBanners(page: Drawing, job: Job): Block[] {
  if (job.dryRun) {
    const real =
      page.engine.writes.pipeline.canRunForReal(job.id) &&
      job.done > 0 &&
      onJob(page, job, { label: 'Run for Real…', look: 'primary' }, 'runForReal');
    return [banner('info', 'This was a dry run: nothing was changed.', real)];
  }
  if (job.status !== 'scheduled' || job.at === null) return [];
  const when = `${timeOf(job.at)} (${formatAge(Date.parse(job.at), Date.now())})`;
  const run = onJob(page, job, { label: 'Run Now…', look: isMissed(job) ? 'primary' : undefined }, 'runJobNow');
  if (isMissed(job)) return [banner('warning', `It was due at ${when}, and will not run late by itself.`, run)];
  return [banner('info', `It runs at ${when}, if the editor is open.`, run)];
}

/** What the job's state asks of its reader, with the button that does it. */
export function bannersOf(page: Drawing, offer: JobOffer): Block[] {
  const { job } = offer;
  const tone = job.status === 'completed' ? 'info' : job.status === 'failed' ? 'error' : 'warning';
  const paused = leftPaused(job);
  const resume = onJob(page, job, { label: 'Resume Queue…', icon: 'play' }, 'resumeJobQueues');
  return [
    ...(paused.length > 0 ? [banner('error', pausedSentence(job, 'This job'), resume)] : []),
    ...job.notes.filter((note) => note !== pauseWarning(paused)).map((note) => banner(tone, note)),
    ...waitingBanners(page, job),
    ...unfinishedBanners(page, offer),
    ...copyBanners(page, offer),
  ];
}
