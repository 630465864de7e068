import { compact } from '../../../base/compact';
import { formatDuration } from '../../../base/time';
import { itemOutcomes, type ItemOutcome, type Job } from '../../../model/job';
import type { OutcomeBlock } from '../../../model/panel/view';
import type { Tone } from '../../../model/view/cells';
import type { Cause } from '../../../engine/jobs/itemStates';
import { capitalised, headlineOf, outcomeWord, rateOf, statusBadge } from '../../../model/jobWords';

const mostCauses = 5;

const tones: Record<ItemOutcome, Tone | undefined> = {
  done: 'good',
  skipped: 'warning',
  failed: 'error',
  unknown: 'error',
  pending: undefined,
};

/** The causes that are said once, above the items: those that several share, and the only one. */
export function sharedCauses(causes: readonly Cause[]): Cause[] {
  return causes.filter(({ count }) => count > 1 || causes.length === 1).slice(0, mostCauses);
}

export function isAmong(shared: readonly Cause[], { outcome, reason }: Pick<Cause, 'outcome' | 'reason'>): boolean {
  return shared.some((cause) => cause.outcome === outcome && cause.reason === reason);
}

/** A fault that stops a job is both its note and the reason of the step that met it. */
export function notesBeside(shared: readonly Cause[], { notes }: Job): string[] {
  return notes.filter((note) => !shared.some(({ reason }) => reason?.includes(note)));
}

function sharesOf(job: Job, shared: readonly Cause[]): NonNullable<OutcomeBlock['shares']> {
  const done = { count: job.done, tone: job.dryRun || job.status === 'running' ? 'info' : tones.done } as const;
  const problems = itemOutcomes
    .filter((outcome) => outcome !== 'done' && outcome !== 'pending')
    .flatMap((outcome) => {
      const look = { tone: tones[outcome], label: job.dryRun ? 'would be skipped' : outcomeWord(job, outcome) };
      const causes = shared.filter((cause) => cause.outcome === outcome);
      const rest = causes.reduce((left, { count }) => left - count, job[outcome]);
      return [
        ...causes.map(({ count, kind, reason = '' }) => ({
          ...look,
          ...(kind === 'untried' && { tone: undefined }),
          count,
          why: capitalised(reason),
        })),
        { ...look, count: rest, why: causes.length > 0 ? 'For other reasons, which are given below' : undefined },
      ];
    });
  return [done, ...problems, { count: job.pending }].filter(({ count }) => count > 0);
}

function progressLines(job: Job, now: number): string[] {
  if (job.status !== 'running') return [];
  const rate = rateOf(job, now);
  const left = rate && job.pending > 0 && `About ${formatDuration(Math.max(1000, (job.pending / rate) * 1000))} left.`;
  const cancel = 'Cancel Job stops after the step under way, and undoes nothing.';
  return [compact(job.activity && `${capitalised(job.activity)}.`, left, cancel).join(' ')];
}

/** What became of a job that has run or is running, with each shared cause once. */
export function outcomeOf(job: Job, shared: readonly Cause[], now: number): OutcomeBlock {
  const { icon, tone = 'info' } = statusBadge(job);
  const lines = [...notesBeside(shared, job), ...progressLines(job, now)];
  return { type: 'outcome', tone, icon, title: headlineOf(job), lines, shares: sharesOf(job, shared) };
}
