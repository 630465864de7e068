/** Takes the safety copy that a confirmation promised. */
import type { Keeper } from '../../model/capabilities/messageWrites';
import { unsafe } from '../../base/errors';
import { skipped } from '../../model/job';
import { yielder } from '../../base/yielding';
import { formatCount } from '../../base/text';
import type { Queue } from '../../model/topology';
import { isWhole } from '../../model/coverage';
import type { JobRun } from '../../engine/jobs/runner';
import type { CopiedMessage } from '../../engine/copies/copyFile';
import type { ActionContext } from '../../engine/writes/action';
import { reread } from '../../engine/writes/queueLock';
import { singleMessages } from './capability';
import { isLive, type ChosenMessage } from './entry';
import { stepThrough, type Stepping } from './stepping';
import { offerUndo, type Undo } from './undo';

type Add = (message: CopiedMessage) => Promise<void>;

/** Copies and then removes. What could not be copied is skipped, so that nothing goes uncopied. */
export async function removeWithUndo(context: ActionContext, job: JobRun, undo: Undo) {
  const { entries } = undo;
  if (!entries.some(isLive) && !context.resumed) return;
  await leave(job, entries, await keepCopy(context, job, undo));
  await takeEach(context, job, undo);
}

async function leave(job: JobRun, entries: readonly ChosenMessage[], missed: Map<string, number[]>): Promise<void> {
  for (const [reason, items] of missed) {
    for (const entry of items.map((item) => entries[item])) if (entry) entry.skip = reason;
    await job.settle(items, skipped(reason));
  }
}

/** Removes the entries that have an operation. A scheduled one is added to the copy as it goes. */
export async function takeEach(context: ActionContext, job: JobRun, undo: Undo): Promise<void> {
  const { queues, entries } = undo;
  const keeperOf = keepers(context, job, undo);
  const [first] = queues;
  if (context.resumed && first) await context.writes.messages?.aside?.finish(first, keeperOf(first), job.signal);
  await stepThrough(context, job, entries, { keeperOf });
}

/**
 * Takes a safety copy before a move in which the broker might lose messages. What cannot be copied is not moved. Steps
 * that hold their messages `byStep` take the copy as they go, with what this returns. If no copy is possible, the
 * job copies each to its target first.
 */
export async function copyAsPrecaution(
  context: ActionContext,
  job: JobRun,
  { queue, entries, byStep }: { queue: Queue; entries: readonly ChosenMessage[]; byStep: boolean | undefined },
): Promise<Stepping> {
  const undo = await offerUndo({ ...context, unattended: true }, { queues: [queue], entries, label: '' });
  if (typeof undo === 'string') {
    job.note(`No safety copy could be kept, so each was copied to its target before it was removed. ${undo}`);
    for (const { operation } of entries) if (operation && 'target' in operation) operation.copiesFirst = true;
    return {};
  }
  await leave(job, entries, await keepCopy(context, job, byStep ? { ...undo, entries: [] } : undo));
  return byStep ? { keeperOf: keepers(context, job, undo) } : {};
}

function keepers(context: ActionContext, job: JobRun, { queues, entries }: Undo) {
  const items = new Map<Queue, Map<string, number>>();
  return (queue: Queue): Keeper => ({
    job: job.id,
    keep: (messages) =>
      context.copies.keep(aboutCopy(context, job, queues), async (add) => {
        const own =
          items.get(queue) ??
          new Map(entries.flatMap((each, item) => (each.queue === queue ? [[each.row.brokerId, item]] : [])));
        items.set(queue, own);
        const found = [...messages].map(([id, raw]) => ({ item: own.get(id) ?? -1, raw }));
        for (const { item, raw } of found.sort((a, b) => a.item - b.item))
          if (item >= 0) await add({ item, queue: queues.indexOf(queue), raw });
      }),
  });
}

function aboutCopy({ session }: ActionContext, job: JobRun, queues: readonly Queue[]) {
  const { name: connection, id: connectionId, environment, kind } = session.profile;
  return { job: job.id, connection, connectionId, environment, kind, queues: [...queues] };
}

/** Copies the waiting entries, and gives the items that are not in the copy, by reason. */
export async function keepCopy(
  context: ActionContext,
  job: JobRun,
  { queues, entries, givenUp }: Undo,
): Promise<Map<string, number[]>> {
  const had = await context.copies.itemsOf(job.id);
  const wanted = [...entries.entries()].filter(
    ([item, entry]) => isLive(entry) && entry.place === 'waiting' && !had.has(item),
  );
  const missed = new Map<string, number[]>();
  const keep = (copyQueue: typeof copyJoined) => {
    let count = 0;
    job.busyWith('Keeping a safety copy');
    return context.copies.keep(aboutCopy(context, job, queues), async (add) => {
      const counting: Add = ({ raw, ...message }) => {
        if (++count % 500 === 0)
          job.busyWith(`Keeping a safety copy: ${formatCount(count)} of ${formatCount(wanted.length)}`);
        return add({ ...message, raw: context.writes.messages?.forCopy?.(raw, entries[message.item]?.row) ?? raw });
      };
      for (const [place, queue] of queues.entries()) {
        const own = wanted.filter(([, entry]) => entry.queue === queue);
        if (own.length > 0) await copyQueue(context, { queue, place, own, missed, signal: job.signal }, counting);
      }
    });
  };
  await keep(copyInOrder).catch((error: unknown) => {
    if (error !== shifted) throw error;
    missed.clear();
    return keep(copyJoined);
  });
  await job.keptSafetyCopy();
  for (const copy of givenUp)
    await context.copies.discard(copy.job, `Given up to make room for the copy of the job ${job.id}`);
  return missed;
}

interface Part {
  queue: Queue;
  place: number;
  own: [item: number, entry: ChosenMessage][];
  missed: Map<string, number[]>;
  signal: AbortSignal;
}

const shifted = unsafe('The queue changed while it was being copied.');
const notWhole = 'it was left, because it cannot be read whole for a safety copy';

function miss({ missed }: Part, item: number, reason: string): void {
  if (!missed.get(reason)?.push(item)) missed.set(reason, [item]);
}

/** AMQP messages carry no broker id. But a whole queue that has stood still since the preview arrives in the order of its rows, and needs no joining. */
async function copyInOrder(context: ActionContext, part: Part, add: Add): Promise<void> {
  const { queue, place, own, signal } = part;
  const { browsing } = singleMessages(context);
  const standsStill = async () => {
    const now = await reread(context, queue, signal);
    const isIdle = now.consumerCount === 0 && now.scheduledCount === 0 && now.messageCount === own.length;
    return isIdle && now.added !== null && now.added === queue.added && now.acknowledged === queue.acknowledged;
  };
  const isPlain =
    own.every(([, { row }]) => row.bodyKind !== null && row.protocol === 'AMQP' && !row.locator) &&
    context.pinned === undefined;
  if (!isPlain || queue.messageCount !== own.length || !(await standsStill())) return copyJoined(context, part, add);
  let seen = 0;
  const yieldIfDue = yielder(signal);
  for await (const batch of browsing.stream(queue, {}, signal)) {
    if ('summary' in batch && !isWhole(batch.summary)) throw shifted;
    for (const raw of 'messages' in batch ? batch.messages : []) {
      const [item, entry] = own[seen++] ?? [];
      const message = browsing.decode(raw);
      if (item === undefined || (message.timestamp || null) !== entry?.row.timestamp) throw shifted;
      if (message.incomplete) miss(part, item, notWhole);
      else await add({ item, queue: place, raw });
      await yieldIfDue();
    }
  }
  if (seen !== own.length || !(await standsStill())) throw shifted;
}

async function copyJoined(context: ActionContext, part: Part, add: Add): Promise<void> {
  const { queue, place, own, signal } = part;
  const items = new Map(own.map(([item, { row }]) => [row.brokerId, item]));
  const yieldIfDue = yielder(signal);
  const rows = own.map(([, { row }]) => row);
  for await (const opened of singleMessages(context).browsing.openMany(queue, rows, signal, 'write')) {
    const item = items.get(opened.row.brokerId);
    if (item === undefined) continue;
    items.delete(opened.row.brokerId);
    if (opened.join === 'gone') miss(part, item, 'it was no longer waiting when the safety copy was taken');
    else if (opened.raw) await add({ item, queue: place, raw: opened.raw });
    else miss(part, item, opened.notice ? `${notWhole}. ${opened.notice}` : notWhole);
    await yieldIfDue();
  }
  for (const item of items.values()) miss(part, item, notWhole);
}
