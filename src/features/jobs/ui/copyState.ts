import { hasEnded, type Job } from '../../../model/job';
import { formatCount } from '../../../base/text';
import type { Writes } from '../../../engine/writes/compose';
import type { SafetyCopy } from '../../../engine/copies/safetyCopies';
import { wasTaken } from '../../repair';

/** How far a job has been undone, by the reports alone. */
export interface CopyState {
  /** The messages that the job took from the broker, or may have. */
  taken: number;
  restored: number;
  /** Their time to live ran out in the copy. */
  expired: number;
  /** Whether Restore has anything to do. */
  restorable: boolean;
  latestRestore: Job | undefined;
}

type Reports = Pick<Writes['jobs'], 'items' | 'effectsOf'>;

async function takenBy(reports: Reports, job: Job, copy: SafetyCopy | undefined): Promise<number> {
  const effects = reports.effectsOf(job);
  const failed = job.failed > 0 ? (await reports.items(job.id, { outcomes: ['failed'] })).items : [];
  const sure =
    (wasTaken(effects, { outcome: 'done' }) ? job.done : 0) + failed.filter((item) => wasTaken(effects, item)).length;
  // A job that was cut off may have set messages aside on the broker, which its copy does not hold yet.
  return Math.min(sure, copy?.messages ?? sure) + job.unknown;
}

async function expiredIn(reports: Reports, restore: Job | undefined): Promise<number> {
  if (!restore?.skipped) return 0;
  return (await reports.items(restore.id, { outcomes: ['skipped'], kind: 'expired', limit: 0 })).total;
}

/** `all` is every job, newest first. */
export async function copyStateOf(
  reports: Reports,
  all: readonly Job[],
  job: Job,
  copy: SafetyCopy | undefined,
): Promise<CopyState> {
  const restores = all.filter((each) => each.subject === job.id && !each.dryRun && reports.effectsOf(each).onJob);
  const [latestRestore] = restores;
  const restored = restores.reduce((sum, { done }) => sum + done, 0);
  const [taken, expired] = [await takenBy(reports, job, copy), await expiredIn(reports, latestRestore)];
  // A job that was resumed after its restore has taken more since.
  const isFinished = latestRestore?.status === 'completed' && latestRestore.createdAt >= (job.endedAt ?? '');
  // A restore makes a deleted queue again, even where it has no message for it.
  const lacksQueue = reports.effectsOf(job).deletesDestination === true && job.done + job.unknown > 0 && restored === 0;
  const isIdle = [job, ...restores].every(hasEnded);
  const restorable = copy !== undefined && isIdle && !isFinished && (taken > restored + expired || lacksQueue);
  return { taken: Math.max(taken, restored), restored, expired, restorable, latestRestore };
}

/** "3 of 9 restored". */
export function restoredShare({ restored, taken }: CopyState): string {
  return `${formatCount(restored)} of ${formatCount(taken)} restored`;
}
