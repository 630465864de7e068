import { compact } from '../../../base/compact';
import { enabledWarning, hasEnded, type Job } from '../../../model/job';
import { copyAsCommandLook } from '../../../workbench/commands/copyAsCommand';
import { formatBytes, formatCount, plural } from '../../../base/text';
import { formatAge } from '../../../base/time';
import type { Tone } from '../../../model/view/cells';
import type { Button, Block, OutcomeBlock } from '../../../model/panel/view';
import type { Cause } from '../../../engine/jobs/itemStates';
import type { ActionLook, Drawing } from '../../../workbench/panels/page';
import type { CopyState } from './copyState';
import type { JobOffer } from './jobOffers';
import { outcomeOf } from './jobOutcome';
import { timeOf } from './jobQuestions';
import { isMissed, leftPaused, pausedSentence, statusBadge } from '../../../model/jobWords';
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

/** What the job's state asks of its reader, and the buttons that do it. */
function nextStep(page: Drawing, { job, resumable }: JobOffer): { advice?: string; actions: Button[] } {
  if (job.dryRun) {
    const can = page.engine.writes.pipeline.canRunForReal(job.id) && job.done > 0;
    const copy = onJob(page, job, copyAsCommandLook, 'copyDryRun');
    return { actions: can ? [onJob(page, job, { label: 'Run for Real…', look: 'primary' }, 'runForReal'), copy] : [] };
  }
  if (job.resumedAs && job.unknown === 0) {
    const show = onJob(page, { id: job.resumedAs }, { label: 'Show That Job' }, 'readJob');
    return { advice: 'Another job took up what this one left.', actions: [show] };
  }
  const resume =
    resumable && onJob(page, job, { label: 'Resume Job…', icon: 'debug-continue', look: 'primary' }, 'resumeJob');
  if (job.unknown === 0 || !hasEnded(job)) return { actions: compact(resume) };
  const reconcile = onJob(page, job, { label: 'Reconcile', look: resumable ? undefined : 'primary' }, 'reconcileJob');
  const then = resumable ? 'Resume Job does that too, and then what is left.' : 'Do that before you repeat anything.';
  const heir = job.resumedAs && onJob(page, { id: job.resumedAs }, { label: 'Show the Job That Went On' }, 'readJob');
  return {
    advice: `Reconcile looks at the broker to settle what is unknown, and changes nothing. ${then}`,
    actions: compact(resume, reconcile, heir),
  };
}

function waiting(page: Drawing, job: Job): OutcomeBlock {
  const when = `${timeOf(job.at)} (${formatAge(Date.parse(job.at ?? ''), Date.now())})`;
  const { icon, tone = 'info' } = statusBadge(job);
  const [title, line] = isMissed(job)
    ? [`It was due at ${when}`, 'It will not run late by itself.']
    : [`It runs at ${when}`, 'The editor must be open then.'];
  const run = onJob(page, job, { label: 'Run Now…', look: isMissed(job) ? 'primary' : undefined }, 'runJobNow');
  return { type: 'outcome', icon, tone, title, lines: [line, ...job.notes], actions: [run] };
}

/** The outcome first, then what the job left behind: a paused or enabled queue, and its safety copy. */
export function bannersOf(page: Drawing, offer: JobOffer, shared: readonly Cause[]): Block[] {
  const { job } = offer;
  const outcome = outcomeOf(job, shared, Date.now());
  const { advice, actions } = nextStep(page, offer);
  const resume = onJob(page, job, { label: 'Resume Queue…', icon: 'play' }, 'resumeJobQueues');
  return compact(
    job.status === 'scheduled' ? waiting(page, job) : { ...outcome, lines: compact(...outcome.lines, advice), actions },
    leftPaused(job).length > 0 && banner('error', pausedSentence(job, 'This job'), resume),
    hasEnded(job) && job.enabled && banner('error', enabledWarning(job.enabled)),
    ...copyBanners(page, offer),
  );
}
