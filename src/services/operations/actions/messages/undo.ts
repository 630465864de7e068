/** Whether a safety copy can be kept, what the confirmation says of it, and taking it. */
import * as z from 'zod';
import { restores } from '../../../../core/capabilities/messageWrites';
import { allows } from '../../../../core/connection/access';
import { QueuescopeError } from '../../../../core/errors';
import { skipped } from '../../../../core/jobs/report';
import { breather } from '../../../../core/slices';
import { formatBytes, formatCount, listOf, plural } from '../../../../core/text';
import type { Queue } from '../../../../core/topology';
import type { JobRun } from '../../../jobs/jobRun';
import type { CopiedMessage } from '../../../safety/copyFile';
import type { SafetyCopies } from '../../../safety/safetyCopies';
import type { ActionContext } from '../../action';
import { sentences } from '../../confirmation';
import { singleMessages } from './capability';
import { isLive, type Entry } from './entry';

export const safetyCopyArgument = { safetyCopy: z.boolean().optional() };
/** Each is listed, copied and removed by itself, with its row in memory. */
export const mostCopiedMessages = 200_000;

type Add = (message: CopiedMessage) => Promise<void>;

/** Why no copy of these queues can be kept and put back, as a sentence, or `null`. */
export async function copyObstacle(context: ActionContext, queues: readonly Queue[]): Promise<string | null> {
  const { reads, writes, session, signal } = context;
  for (const queue of queues) {
    const unavailable = reads.browsing?.wholeBodiesUnavailable(queue);
    if (unavailable) return unavailable;
    if (!reads.browsing || !restores(writes.messages)) return `${session.identity.product} cannot put messages back.`;
    if (!allows(session.profile, queue.name, 'content'))
      return `A safety copy needs "content" access to ${queue.name}.`;
    const refusal = await writes.messages.obstacle('restore', queue, signal);
    if (refusal) return refusal;
  }
  return null;
}

export function sizeObstacle(copies: SafetyCopies, count: number, entries: readonly Entry[] = []): string | null {
  if (count > mostCopiedMessages) return `A safety copy holds at most ${plural(mostCopiedMessages, 'message')}.`;
  const bytes = copiedOf(entries).reduce((sum, { row }) => sum + (row.size ?? 0), 0);
  if (bytes <= copies.mostBytes) return null;
  return `They take ${formatBytes(bytes)}, and queuescope.safetyCopies.maxMegabytes allows ${formatBytes(copies.mostBytes)}.`;
}

/** `wanted` is the argument. An explicit `true`, which a scheduled job also has, is a promise that must be kept. */
export function noUndoNote(obstacle: string | null, wanted: boolean | undefined): string {
  if (wanted) throw new QueuescopeError('unsafe', `No safety copy can be kept, so nothing was removed. ${obstacle}`);
  return `There is no undo. ${wanted === false ? 'No safety copy is kept.' : obstacle}`;
}

export async function undoNotes(
  { settings, writes, signal }: ActionContext,
  entries: readonly Entry[],
): Promise<string[]> {
  const waiting = copiedOf(entries);
  const caveats: string[] = [];
  for (const queue of new Set(waiting.map((entry) => entry.queue))) {
    const rows = waiting.filter((entry) => entry.queue === queue).map(({ row }) => row);
    caveats.push(...((await writes.messages?.restoreCaveats?.(queue, rows, signal)) ?? []));
  }
  const copied = waiting.length;
  const scheduled = entries.filter(isLive).length - copied;
  return sentences(
    copied > 0 &&
      `A safety copy of ${plural(copied, 'message')} is kept first, and can be restored for ${plural(settings.safetyCopyDays, 'day')}.`,
    ...new Set(caveats),
    scheduled > 0 && `There is no undo for ${plural(scheduled, 'scheduled message')}, since those cannot be read.`,
  );
}

export async function deadLetterNote({ reads, signal }: ActionContext, queues: readonly Queue[]): Promise<string> {
  const details = await reads.monitoring.queueDetails(queues, signal);
  const own = new Set(queues.map(({ address }) => address));
  const addresses = [...new Set(details.map(({ deadLetterAddress }) => deadLetterAddress))].filter(
    (each) => each !== null,
  );
  const missed = addresses.filter((address) => !own.has(address));
  return `They are discarded${missed.length > 0 ? `, and will not reach the dead-letter address ${listOf(missed)}` : ', not dead-lettered'}.`;
}

export const copiedOf = (entries: readonly Entry[]): Entry[] =>
  entries.filter((entry) => isLive(entry) && entry.place === 'waiting');

/** Copies the waiting entries, and skips each that it could not, so that nothing goes uncopied. */
export async function copyOrSkip(
  context: ActionContext,
  copies: SafetyCopies,
  job: JobRun,
  queues: readonly Queue[],
  entries: readonly Entry[],
): Promise<void> {
  for (const [reason, items] of await keepCopy(context, copies, job, queues, entries)) {
    for (const entry of items.map((item) => entries[item])) if (entry) entry.skip = reason;
    await job.settle(items, skipped(reason));
  }
}

/** For a move that the broker might turn into a loss. What cannot be copied is moved all the same, as its confirmation says. */
export async function copyAsPrecaution(
  context: ActionContext,
  copies: SafetyCopies,
  job: JobRun,
  queue: Queue,
  entries: readonly Entry[],
): Promise<void> {
  const obstacle = (await copyObstacle(context, [queue])) ?? sizeObstacle(copies, entries.length, entries);
  if (obstacle) job.note(`No safety copy was kept. ${obstacle}`);
  else await keepCopy(context, copies, job, [queue], entries);
}

/** Gives the items that are not in the copy, by reason. */
export async function keepCopy(
  context: ActionContext,
  copies: SafetyCopies,
  job: JobRun,
  queues: readonly Queue[],
  entries: readonly Entry[],
): Promise<Map<string, number[]>> {
  const { name: connection, id: connectionId, environment } = context.session.profile;
  const total = formatCount(copiedOf(entries).length);
  const missed = new Map<string, number[]>();
  const keep = (copyQueue: typeof copyJoined) => {
    let count = 0;
    job.busyWith('Keeping a safety copy');
    return copies.keep({ job: job.id, connection, connectionId, environment, queues: [...queues] }, async (add) => {
      const counting: Add = (message) => {
        if (++count % 500 === 0) job.busyWith(`Keeping a safety copy: ${formatCount(count)} of ${total}`);
        return add(message);
      };
      for (const [place, queue] of queues.entries()) {
        const own = [...entries.entries()].filter(
          ([, entry]) => entry.queue === queue && isLive(entry) && entry.place === 'waiting',
        );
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
  return missed;
}

interface Part {
  queue: Queue;
  place: number;
  own: [item: number, entry: Entry][];
  missed: Map<string, number[]>;
  signal: AbortSignal;
}

const shifted = new QueuescopeError('unsafe', 'The queue changed while it was being copied.');
const notWhole = 'it was left, because it cannot be read whole for a safety copy';

function miss({ missed }: Part, item: number, reason: string): void {
  if (!missed.get(reason)?.push(item)) missed.set(reason, [item]);
}

/** AMQP messages carry no broker id. But a whole queue that has stood still since the preview arrives in the order of its rows, and needs no joining. */
async function copyInOrder(context: ActionContext, part: Part, add: Add): Promise<void> {
  const { queue, place, own, signal } = part;
  const { browsing } = singleMessages(context);
  const standsStill = async () => {
    const now = await context.reads.inventory.queue(queue.name, signal, queue.scope ?? null);
    const isIdle = now.consumerCount === 0 && now.scheduledCount === 0 && now.messageCount === own.length;
    return isIdle && now.added !== null && now.added === queue.added && now.acknowledged === queue.acknowledged;
  };
  const isPlain =
    own.every(([, { row }]) => row.bodyKind !== null && row.protocol === 'AMQP' && !row.locator) &&
    context.pinned === undefined;
  if (!isPlain || queue.messageCount !== own.length || !(await standsStill())) return copyJoined(context, part, add);
  let seen = 0;
  const breathe = breather(signal);
  for await (const batch of browsing.stream(queue, {}, signal)) {
    if ('summary' in batch && batch.summary.partial !== null) throw shifted;
    for (const raw of 'messages' in batch ? batch.messages : []) {
      const [item, entry] = own[seen++] ?? [];
      const message = browsing.decode(raw);
      if (item === undefined || (message.timestamp || null) !== entry?.row.timestamp) throw shifted;
      if (message.incomplete) miss(part, item, notWhole);
      else await add({ item, queue: place, raw });
      await breathe();
    }
  }
  if (seen !== own.length || !(await standsStill())) throw shifted;
}

async function copyJoined(context: ActionContext, part: Part, add: Add): Promise<void> {
  const { queue, place, own, signal } = part;
  const items = new Map(own.map(([item, { row }]) => [row.brokerId, item]));
  const breathe = breather(signal);
  for await (const opened of singleMessages(context).browsing.openMany(
    queue,
    own.map(([, { row }]) => row),
    signal,
  )) {
    const item = items.get(opened.row.brokerId);
    if (item === undefined) continue;
    items.delete(opened.row.brokerId);
    if (opened.join === 'gone') miss(part, item, 'it was no longer waiting when the safety copy was taken');
    else if (opened.raw) await add({ item, queue: place, raw: opened.raw });
    else miss(part, item, opened.notice ? `${notWhole}. ${opened.notice}` : notWhole);
    await breathe();
  }
  for (const item of items.values()) miss(part, item, notWhole);
}
