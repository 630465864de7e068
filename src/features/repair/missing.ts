/** Which messages of a safety copy are missing from the broker: those that its job took, and no restore has put back. */
import { isHalfMoved, type Job, type JobItem } from '../../model/job';
import type { ItemStates } from '../../engine/jobs/itemStates';
import { accountedForByOthers } from '../../engine/jobs/otherJobs';
import type { CopyManifest } from '../../engine/copies/safetyCopies';
import type { ActionContext, PlannedItem } from '../../engine/writes/action';
import { ifFound, reread } from '../../engine/writes/queueLock';
import type { ActionEffects } from '../../engine/jobs/jobStore';
import { placesOf } from './reconcile';

/** A message that is to go back. `item` is its place in the job that removed it, and `queue` its queue's in the copy. */
export interface Missing extends PlannedItem {
  item: number;
  queue: number;
  /** It left its queue, but a consumer may have taken it, and not that job. */
  doubtful: boolean;
  /** An earlier restore may have put it back. */
  mayBeBack: boolean;
  /** It is not in the copy yet, but on the queue where its job had set it aside. */
  isAside: boolean;
}

/** A moved message is missing only where the move failed. Reconciling gives a reason with each `done` that it infers. */
export function wasTaken({ takes }: ActionEffects, item: Pick<JobItem, 'outcome' | 'kind'>): boolean {
  if (item.outcome === 'unknown') return true;
  return takes === 'move' ? item.outcome === 'failed' && !isHalfMoved(item) : item.outcome === 'done';
}

export async function missingFrom(
  context: ActionContext,
  { job, itemStates }: { job: Job; itemStates: ItemStates },
  { queues }: CopyManifest,
  restored: ReadonlyMap<string, boolean>,
): Promise<Missing[]> {
  const { copies, store } = context;
  const isHome = job.broker === context.session.identity.id;
  const missing: Missing[] = [];
  const copied = new Set<number>();
  const aside = new Set(isHome ? await context.writes.messages?.aside?.list(job.id, context.signal) : []);
  const add = (item: number, queue: number, isAside: boolean) => {
    const taken = itemStates.item(item);
    const { outcome, reason, messageId, brokerId } = taken;
    const ref = `${job.id}.${item}`;
    if (!(isAside || wasTaken(store.effectsOf(job), taken)) || restored.get(ref)) return;
    const isSure =
      (outcome === 'done' && reason === undefined) || taken.kind === 'dropped' || aside.has(brokerId ?? '');
    const doubtful = !isAside && !isSure;
    missing.push({ item, queue, ref, messageId, brokerId, doubtful, mayBeBack: restored.has(ref), isAside });
  };
  for await (const { item, queue } of copies.read(job.id)) {
    copied.add(item);
    add(item, queue, false);
  }
  for (const { index, brokerId = '', outcome, label } of aside.size > 0 ? itemStates.all() : []) {
    const place = queues.findIndex(({ name }) => label === `in ${name}`);
    if (outcome !== 'skipped' && !copied.has(index) && aside.delete(brokerId)) add(index, Math.max(0, place), true);
  }
  if (!missing.some(({ doubtful }) => doubtful)) return missing;

  const elsewhere = await accountedForByOthers(store, job);
  const stayed = new Set(missing.filter(({ doubtful, brokerId = '' }) => doubtful && elsewhere.has(brokerId)));
  for (const [place, queue] of queues.entries()) {
    // A numeric id means a different message on another broker.
    const doubtful = missing.filter(
      (each) => each.doubtful && each.queue === place && (isHome || !/^\d+$/.test(each.brokerId ?? '')),
    );
    if (doubtful.length === 0 || !(await ifFound(reread(context, queue, context.signal)))) continue;
    const ids = new Set(doubtful.map(({ brokerId = '' }) => brokerId));
    const places = await placesOf(context, queue.name, ids, queue.scope);
    for (const each of doubtful) if (places.has(each.brokerId ?? '')) stayed.add(each);
  }
  return missing.filter((each) => !stayed.has(each));
}
