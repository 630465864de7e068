/** Whether a safety copy can be kept and put back, and what the confirmation says of it. */
import * as z from 'zod';
import { restores } from '../../model/capabilities/messageWrites';
import { allows } from '../../model/connection/access';
import { unsafe } from '../../base/errors';
import { formatBytes, listOf, plural } from '../../base/text';
import { formatTime, type Zone } from '../../base/time';
import type { Queue } from '../../model/topology';
import { sentenceOf } from '../../model/capabilities/unavailable';
import type { SafetyCopy } from '../../engine/copies/safetyCopies';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { isLive, type ChosenMessage } from './entry';

export const safetyCopyArgument = {
  safetyCopy: z.boolean().optional().describe('`false` goes without an undo, and `true` refuses to.'),
};
/** Each is listed, copied and removed by itself, with its row in memory. */
export const mostCopiedMessages = 200_000;
/** A guess at what a message takes in a copy beyond the size that its row gives. */
const headerBytes = 256;
const mostNamed = 8;

/** An undo that can be promised. */
export interface Undo {
  queues: readonly Queue[];
  /** The same array as was offered, unless some cannot be copied. Those are then skipped in this one. */
  entries: readonly ChosenMessage[];
  notes: string[];
  /** Older copies that must go to make room, which `button` then says. */
  givenUp: SafetyCopy[];
  button: string | undefined;
}

/** Why no copy of these queues can be kept and put back, as a sentence, or `null`. */
export async function whyNoCopy(context: ActionContext, queues: readonly Queue[]): Promise<string | null> {
  const { reads, writes, session, signal } = context;
  for (const queue of queues) {
    const unavailable = reads.browsing?.wholeBodiesUnavailable(queue);
    if (unavailable) return unavailable;
    if (!reads.browsing || !restores(writes.messages)) return `${session.identity.product} cannot put messages back.`;
    if (!allows(session.profile, queue.name, 'content'))
      return `A safety copy needs "content" access to ${queue.name}.`;
    const refusal = await writes.messages.unavailableReason('restore', queue, signal);
    if (refusal) return sentenceOf(refusal);
  }
  return null;
}

export function whyNoCount(count: number): string | null {
  return count > mostCopiedMessages ? `A safety copy holds at most ${plural(mostCopiedMessages, 'message')}.` : null;
}

/** The undo, or why there is none. `label` is the first button as it would otherwise read. */
export async function offerUndo(
  context: ActionContext,
  { queues, entries: offered, label }: Pick<Undo, 'queues' | 'entries'> & { label: string },
): Promise<Undo | string> {
  const { settings, session, signal, unlisted = 0 } = context;
  const writes = context.writes.messages;
  const unavailableReason = (await whyNoCopy(context, queues)) ?? whyNoCount(offered.filter(isLive).length + unlisted);
  if (unavailableReason || !restores(writes)) return unavailableReason ?? '';
  let entries = offered;
  const notes: string[] = [];
  for (const queue of queues) {
    const isScheduled = (entry: ChosenMessage) => entry.queue === queue && entry.place === 'scheduled' && isLive(entry);
    const why = entries.some(isScheduled) && (await writes.whyNoScheduled(queue, signal));
    if (why) {
      const skip = 'it is scheduled and cannot be copied, so it stays';
      entries = entries.map((entry) => (isScheduled(entry) ? { ...entry, skip } : entry));
      if (!entries.some(isLive)) return why;
      notes.push(why);
    }
    const rows = entries.filter((entry) => entry.queue === queue && isLive(entry)).map(({ row }) => row);
    const refusal = await writes.whyNoRestore?.(queue, rows, signal);
    if (refusal) return refusal;
    notes.push(...((await writes.restoreCaveats?.(queue, rows, signal)) ?? []));
  }
  const live = entries.filter(isLive);
  const listed = live.reduce((sum, { row }) => sum + (row.size ?? 0) + headerBytes, 0);
  // The room for a job's copy is settled once, at its start.
  const bytes = context.round || context.resumed?.safetyCopy ? 0 : listed * (1 + unlisted / (live.length || 1));
  const { copies } = context;
  const limit = `queuescope.safetyCopies.maxMegabytes allows ${formatBytes(copies.mostBytes)}`;
  if (bytes > copies.mostBytes) return `They take ${formatBytes(bytes)}, and ${limit}.`;
  const givenUp = await copies.inTheWayOf(bytes);
  if (givenUp.length > 0 && context.unattended) return `There is no room beside the other safety copies: ${limit}.`;
  const scheduled = live.filter(({ place }) => place === 'scheduled').length;
  const barred = queues.filter(({ name }) => !allows(session.profile, name, 'manage')).map(({ name }) => name);
  return {
    queues,
    entries,
    givenUp,
    button:
      givenUp.length > 0 ? `${label} and Discard ${plural(givenUp.length, 'Older Copy', 'Older Copies')}` : undefined,
    notes: sentences(
      live.length > 0 &&
        `A safety copy of ${plural(live.length + unlisted, 'message')} is kept first, and can be restored for ${plural(settings.safetyCopyDays, 'day')}.`,
      scheduled > 0 && `A scheduled message comes back with its due time.`,
      barred.length > 0 &&
        `Restoring needs a connection with "manage" access to ${listOf(barred)}, which this one lacks.`,
      ...new Set(notes),
      givenUp.length > 0 &&
        `There is no room for it, since ${limit}. These would be discarded for good:\n${describe(givenUp, settings.zone)}\nTo give up others instead, cancel and run Show Safety Copies.`,
    ),
  };
}

function describe(copies: readonly SafetyCopy[], zone: Zone): string {
  const lineOf = ({ messages, queues, createdAt }: SafetyCopy) =>
    `• the copy of ${plural(messages, 'message')} from ${listOf(queues)}, ${formatTime(Date.parse(createdAt), zone)}`;
  const lines = copies.slice(0, mostNamed).map(lineOf);
  return sentences(...lines, copies.length > mostNamed && `• ${copies.length - mostNamed} more`).join('\n');
}

/** `wanted` is the argument. An explicit `true`, which a scheduled job also has, is a promise that must be kept. */
export function noUndoNote(unavailableReason: string | null, wanted: boolean | undefined): string {
  if (wanted) throw unsafe(`No safety copy can be kept, so nothing was removed. ${unavailableReason}`);
  return `There is no undo. ${wanted === false ? 'No safety copy is kept.' : unavailableReason}`;
}

export async function deadLetterNote({ reads, signal }: ActionContext, queues: readonly Queue[]): Promise<string> {
  const details = await reads.monitoring.queueDetails(queues, signal);
  const own = new Set(queues.map(({ address }) => address));
  const addresses = new Set(details.flatMap(({ deadLetterAddress }) => deadLetterAddress ?? []));
  const missed = [...addresses].filter((address) => !own.has(address));
  return `They are discarded${missed.length > 0 ? `, and will not reach the dead-letter address ${listOf(missed)}` : ', not dead-lettered'}.`;
}
