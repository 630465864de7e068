/** What the reports of other jobs, of any window, tell of the messages that one job may have taken. */
import type { Job } from '../../core/jobs/report';
import type { JobStore } from './jobStore';

export const moves = ['move', 'retry', 'park'];
const takers = [...moves, 'delete', 'purge', 'deleteQueue', 'cancelScheduled', 'deadLetter', 'expire', 'editAndResend'];

/** The broker ids of the messages that another job is known to have taken or put back, or found there afterwards. */
export async function accountedForByOthers(store: JobStore, own: Job): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const job of await store.list()) {
    const isOther = job.id !== own.id && job.subject !== own.id && !job.dryRun;
    const overlaps =
      job.broker === own.broker && job.queue === own.queue && (job.endedAt ?? own.createdAt) >= own.createdAt;
    const takes = takers.includes(job.action);
    if (!isOther || !overlaps || !(takes || job.action === 'restore')) continue;
    const isLater = takes && own.endedAt !== null && job.createdAt > own.endedAt;
    for (const { outcome, reason, brokerId } of (await store.open(job.id)).ledger.all()) {
      const isSure = outcome === 'done' && reason === undefined;
      if (brokerId !== undefined && (isSure || (isLater && outcome !== 'skipped'))) ids.add(brokerId);
    }
  }
  return ids;
}
