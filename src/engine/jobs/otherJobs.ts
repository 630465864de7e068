/** What the reports of other jobs, of any window, tell of the messages that one job may have taken. */
import { done, hasEnded, skipped, type ItemResult, type Job, type TracedItem } from '../../model/job';
import { plural } from '../../base/text';
import type { JobStore } from './jobStore';

/** The broker ids of the messages that another job is known to have taken or put back, or found there afterwards. */
export async function accountedForByOthers(store: JobStore, own: Job): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const job of await store.list()) {
    const isOther = job.id !== own.id && job.subject !== own.id && !job.dryRun;
    const overlaps =
      job.broker === own.broker && job.queue === own.queue && (job.endedAt ?? own.createdAt) >= own.createdAt;
    const { takes, onJob } = store.effectsOf(job);
    if (!isOther || !overlaps || !(takes || onJob)) continue;
    const isLater = takes && own.endedAt !== null && job.createdAt > own.endedAt;
    for (const { outcome, reason, brokerId } of (await store.open(job.id)).itemStates.all()) {
      const isSure = outcome === 'done' && reason === undefined;
      if (brokerId !== undefined && (isSure || (isLater && outcome !== 'skipped'))) ids.add(brokerId);
    }
  }
  return ids;
}

/** For the confirmation of a write on this queue, a sentence for each ended job that holds some of its messages back. */
export async function halfMovedNotes(store: JobStore, broker: string, queue: string): Promise<string[]> {
  const copiers = await store.files.queues.copiers(broker, queue);
  const notes: string[] = [];
  for (const job of copiers.length > 0 ? await store.list() : []) {
    const count =
      copiers.includes(job.id) && hasEnded(job) && (await store.open(job.id)).itemStates.mayBeHalfMoved().length;
    if (!count) continue;
    notes.push(
      `The job "${job.title}" was cut off, and may have copied ${plural(count, 'message')} already. Until it is resumed, no other job moves those or deletes them with an undo.`,
    );
  }
  return notes;
}

export async function restoresOf(store: JobStore, id: string): Promise<Job[]> {
  return (await store.list()).filter((job) => store.effectsOf(job).onJob && job.subject === id && !job.dryRun);
}

/** By ref, whether an earlier restore is sure to have put it back. One that none may have is absent. */
export async function restoredBy(store: JobStore, restores: readonly Job[]): Promise<Map<string, boolean>> {
  const refs = new Map<string, boolean>();
  for (const job of restores) {
    const { itemStates } = await store.open(job.id);
    for (const { ref, outcome } of itemStates.find({ outcomes: ['done', 'unknown'] }).items)
      refs.set(ref, outcome === 'done' || refs.get(ref) === true);
  }
  return refs;
}

/**
 * Corrects a reconciliation with other jobs' reports: a missing message may have been taken by another job, and a
 * present one may have been restored.
 */
export async function inLightOfOthers(
  store: JobStore,
  own: Job,
  items: readonly TracedItem[],
  results: readonly ItemResult[],
): Promise<ItemResult[]> {
  const { takes } = store.effectsOf(own);
  if (!takes) return [...results];
  const restored = await restoredBy(store, await restoresOf(store, own.id));
  const others = await accountedForByOthers(store, own);
  return results.map((result, at) => {
    const { index, brokerId = '', isCopied } = items[at] ?? {};
    const reason = 'it has since been restored';
    if (restored.get(`${own.id}.${index}`)) return takes === 'move' ? skipped(reason) : { ...done, reason };
    const isInferred = result.outcome === 'done' && result.reason !== undefined && !isCopied;
    return isInferred && others.has(brokerId) ? skipped('another job has dealt with it') : result;
  });
}
