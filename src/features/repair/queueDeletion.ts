import { unsafe } from '../../base/errors';
import { done } from '../../model/job';
import { plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import { sentenceOf } from '../../model/capabilities/unavailable';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext, Plan } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { reread } from '../../engine/writes/queueLock';
import { indices } from '../../engine/writes/steps';
import { messageWrites } from './capability';
import { itemCounts, listForUndo, purgeTakes, total } from './contents';
import { keepCopy, takeEach } from './copying';
import { isLive, itemsOf, nameOf, type ChosenMessage } from './entry';
import { plainRefusals, type WholeQueues } from './purge';
import { scheduled, waiting } from './selection';
import { uncertainUnless } from './stepping';
import { deadLetterNote, noUndoNote } from './undo';

const goWithout = 'Stop its producers and try again, or go without a safety copy.';

export const fullNameOf = (queue: Queue) => (queue.noun ? nameOf(queue) : `the queue ${nameOf(queue)}`);

/** The items are the messages, or where there are none to count, the queues themselves. */
export async function planDeletion(context: ActionContext, request: WholeQueues): Promise<Plan> {
  const { queues, place, safetyCopy } = request;
  const unit = queues[0]?.unit ?? 'message';
  const counts = queues.map(({ messageCount }) => messageCount);
  const titleOf = (count: number | null) =>
    `Delete ${place} with ${count === null ? `all its ${unit}s` : plural(count, unit)}`;
  const fate = sentences(total(counts) !== 0 && unit === 'message' && (await deadLetterNote(context, queues)));
  const caveats = new Set(queues.flatMap((queue) => messageWrites(context).caveats?.('delete-queue', queue) ?? []));
  const themselves = queues.map((queue) => ({ label: fullNameOf(queue) }));
  const needs = queues.map(({ name }) => ({ on: name, flag: 'delete' as const, purpose: 'Deleting a queue' }));
  const counted = total(counts) === 0 ? null : itemCounts(counts);
  const blind = (note: string): Plan => ({
    title: titleOf(total(counts)),
    notes: [...fate, note, `Any ${unit} that arrives before it runs goes too.`, ...caveats],
    items: counted ? total(counted) : themselves,
    messages: total(counts),
    chosen: 'all',
    needs,
    run: (job) => deleteEach(context, job, queues, counted),
  });
  const button = 'Delete Without Undo';
  const undo = safetyCopy === false ? '' : await listForUndo(context, queues, { byId: false, label: 'Delete' });
  if (typeof undo === 'string') return { ...blind(noUndoNote(undo, safetyCopy)), button };
  const { entries } = undo;
  // Whatever cannot be copied would go with its queue.
  if (!entries.every(isLive))
    return { ...blind(noUndoNote('Some of its messages cannot be copied.', safetyCopy)), button };
  return {
    title: titleOf(entries.length),
    notes: [
      ...fate,
      ...undo.notes,
      'Restore creates the queue again. If another message arrives before this job runs, the queue is not deleted.',
      ...caveats,
    ],
    items: entries.length > 0 ? await itemsOf(context, entries) : themselves,
    chosen: 'all',
    needs,
    button: undo.button,
    otherwise: safetyCopy ? undefined : { button, plan: blind(noUndoNote(null, false)) },
    async run(job) {
      const uncopied = new Set([...(await keepCopy(context, job, undo)).values()].flat());
      const itemsOn = (queue: Queue, place?: ChosenMessage['place']) =>
        [...entries.keys()].filter(
          (item) => entries[item]?.queue === queue && (!place || entries[item].place === place),
        );
      const check = (queue: Queue, place?: ChosenMessage['place']) => {
        const covered = itemsOn(queue, place).flatMap((item) => (uncopied.has(item) ? [] : (entries[item] ?? [])));
        return requireCovered({ ...context, signal: job.signal }, queue, covered, uncopied.size === 0);
      };
      if (entries.some(({ place }) => place === 'scheduled')) {
        for (const queue of queues) await check(queue);
        await takeEach(context, job, undo);
      }
      for (const [index, queue] of queues.entries()) {
        await job.alone(queue.name, async () => {
          await requireDeletable(context, job, queue);
          await check(queue, 'waiting');
          const claimed = await job.halfMovedByOthers(queue.name);
          if (entries.some((entry) => entry.queue === queue && claimed.has(entry.row.brokerId)))
            throw unsafe(
              `An interrupted job may have copied messages of ${queue.name}, which a restore would double.`,
              'Resume that job first.',
            );
          await deleteOne(context, job, queue, entries.length > 0 ? itemsOn(queue, 'waiting') : [index]);
        });
      }
    },
  };
}

async function deleteEach(context: ActionContext, job: JobRun, queues: readonly Queue[], counts: number[] | null) {
  let from = 0;
  for (const [index, queue] of queues.entries()) {
    let count = counts?.[index] ?? 1;
    const now = await requireDeletable(context, job, queue);
    if (now.messageCount !== null && now.messageCount !== queue.messageCount) {
      job.note(`${queue.name} held ${plural(now.messageCount, queue.unit ?? 'message')} by then.`);
      if (counts) await job.resize(from + (count = now.messageCount) + (total(counts.slice(index + 1)) ?? 0));
    }
    await deleteOne(context, job, queue, indices(from, count));
    from += count;
  }
}

/** Gives the queue as it is now. */
async function requireDeletable(context: ActionContext, job: JobRun, queue: Queue): Promise<Queue> {
  await job.turn(1);
  const now = await reread(context, queue, job.signal);
  const refusal = await messageWrites(context).unavailableReason('delete-queue', now, job.signal);
  if (refusal) throw unsafe(sentenceOf(refusal));
  return now;
}

function deleteOne(context: ActionContext, job: JobRun, queue: Queue, items: readonly number[]): Promise<void> {
  return job.attempt(items, async (signal) => {
    await uncertainUnless(plainRefusals, messageWrites(context).deleteQueue(queue, signal));
    return done;
  });
}

/** Rejects where the queue holds a message that is not among those `covered`. */
async function requireCovered(
  context: ActionContext,
  queue: Queue,
  covered: readonly ChosenMessage[],
  isWhole: boolean,
) {
  const now = await reread(context, queue, context.signal);
  if (isWhole && now.added !== null && now.added === queue.added && now.messageCount === covered.length) return;
  const ids = new Set(covered.map(({ row }) => row.brokerId));
  const { entries, gap } = await waiting(context, queue);
  const later = now.scheduledCount && purgeTakes(context).scheduled ? (await scheduled(context, queue)).entries : [];
  const strangers =
    entries.concat(later).filter(({ row }) => !ids.has(row.brokerId)).length + (now.deliveringCount ?? 0);
  if (strangers === 0 && !gap) return;
  const which = gap ? 'messages' : plural(strangers, 'message');
  throw unsafe(`${queue.name} was not deleted: it holds ${which} that the safety copy does not.`, goWithout);
}
