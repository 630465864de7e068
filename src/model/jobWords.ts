import { hasEnded, type ItemOutcome, type Job, type JobItem, type JobReport, type JobStatus } from './job';
import { formatCount, listOf } from '../base/text';
import type { Badge } from './view/cells';

/** How a job reads, the same in the Jobs view, its panel, a copied report and a terminal. */

const statuses: Record<JobStatus, Badge & { icon: string }> = {
  scheduled: { label: 'Scheduled', icon: 'calendar', tone: 'info' },
  running: { label: 'Running', icon: 'sync', tone: 'info' },
  completed: { label: 'Completed', icon: 'pass', tone: 'good' },
  partial: { label: 'Partly done', icon: 'warning', tone: 'warning' },
  failed: { label: 'Failed', icon: 'error', tone: 'error' },
  cancelled: { label: 'Cancelled', icon: 'circle-slash', tone: 'muted' },
  interrupted: { label: 'Interrupted', icon: 'debug-disconnect', tone: 'error' },
};

export function isMissed({ status, missed }: Job): boolean {
  return missed && status === 'scheduled';
}

export function statusBadge(job: Job): Badge & { icon: string } {
  if (job.dryRun) return { label: 'Dry run', icon: 'beaker', tone: 'info' };
  if (isMissed(job)) return { label: 'Missed', icon: 'bell-dot', tone: 'warning' };
  if (job.status === 'partial' && job.done + job.unknown === 0) return { ...statuses.partial, label: 'Nothing done' };
  return statuses[job.status];
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A dry run reads "would move", and never "moved". */
export function outcomeWord(job: Job, outcome: ItemOutcome): string {
  if (outcome === 'done') return job.doneLabel;
  return outcome === 'skipped' && job.dryRun ? 'would skip' : outcome;
}

export const pausedBadge: Badge & { icon: string } = { label: 'Queue left paused', icon: 'debug-pause', tone: 'error' };

/** "12 moved, 1 skipped". */
export function tallyOf(job: Job): string {
  return (['done', 'skipped', 'failed', 'unknown'] as const)
    .filter((outcome) => job[outcome] > 0 || outcome === 'done')
    .map((outcome) => {
      const parts = [formatCount(job[outcome]), outcomeWord(job, outcome)];
      return (job.dryRun ? parts.reverse() : parts).join(' ');
    })
    .join(', ');
}

/** How a job ended or stands, to be read under its title, which says what it is about. */
export function headlineOf(job: Job): string {
  const { planned, done, unknown, doneLabel, dryRun } = job;
  const [some, all] = [formatCount(done), formatCount(planned)];
  if (dryRun && planned === null) return 'Nothing was changed';
  if (dryRun)
    return `Nothing was changed. It ${doneLabel} ${done === planned ? (done > 1 ? `all ${all}` : some) : `${some} of ${all}`}.`;
  if (job.status === 'running')
    return planned === null || planned === 1 ? 'Under way' : `${some} of ${all} ${doneLabel} so far`;
  if (done === 0 && unknown > 0)
    return planned === 1 ? 'Its outcome is unknown' : `None is known to have been ${doneLabel}`;
  if (done === 0) return job.onMessages ? `Nothing was ${doneLabel}` : 'Nothing was done';
  if (done !== planned)
    return `${unknown > 0 ? 'At least ' : ''}${some} of ${all} ${done === 1 ? 'was' : 'were'} ${doneLabel}`;
  if (done > 1) return `${done === 2 ? 'Both' : `All ${all}`} were ${doneLabel}`;
  return job.onMessages ? `It was ${doneLabel}` : 'Done';
}

/** The outcome in a few words, for a list of jobs: "30 purged", "Cancelled: 24 moved, 376 skipped". */
export function briefOutcome(job: Job): string {
  const { label } = statusBadge(job);
  if (job.status === 'running') return percentOf(job) ?? label;
  if (job.status === 'scheduled' || (!job.onMessages && job.planned === 1))
    return job.status === 'completed' && !job.dryRun ? 'Done' : label;
  return job.status === 'completed' && !job.dryRun ? tallyOf(job) : `${label}: ${tallyOf(job)}`;
}

/** "Paused the queue orders", for a completed job whose items are not messages. */
export function doneSentence({ items, doneLabel, title }: JobReport): string {
  const labels = items.flatMap(({ label }) => label ?? []);
  return labels.length > 0 ? `${capitalised(doneLabel)} ${listOf(labels, 3)}` : `Done: ${title}`;
}

/** How far it has got, where its size is known. */
export function percentOf({ planned, pending }: Job): string | undefined {
  return planned ? `${Math.floor(((planned - pending) / planned) * 100)}%` : undefined;
}

export function elapsedMs(job: Job, now: number): number | null {
  if (job.startedAt === null || (hasEnded(job) && job.endedAt === null)) return null;
  return Math.max(0, (job.endedAt === null ? now : Date.parse(job.endedAt)) - Date.parse(job.startedAt));
}

/** Items a second, once there is enough to go by. */
export function rateOf(job: Job, now: number): number | null {
  const elapsed = elapsedMs(job, now);
  if (job.dryRun || job.status === 'interrupted' || elapsed === null || elapsed < 1000 || job.done < 2) return null;
  return (job.done / elapsed) * 1000;
}

/** The queues that a job paused, and did not resume before it ended. */
export function leftPaused(job: Job): string[] {
  return (hasEnded(job) && job.paused) || [];
}

export function pausedSentence(job: Job, subject: string): string {
  const queues = leftPaused(job);
  return `${subject} left ${listOf(queues)} paused on "${job.connection}", so ${queues.length > 1 ? 'their' : 'its'} consumers may be getting nothing.`;
}

export function nameOfItem({ label, messageId, brokerId, index }: JobItem): string {
  return label ?? messageId ?? (brokerId === undefined ? `Message ${formatCount(index + 1)}` : `#${brokerId}`);
}

/** The title with the connection, as `place` words that. One of a job between two connections names them already. */
export function titleOn(job: Job, place = `"${job.connection}"`): string {
  return job.destination ? job.title : `${job.title} on ${place}`;
}
