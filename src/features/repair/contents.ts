/** All that some queues hold, for a write that takes them whole. */
import { isKind, toQueuescopeError } from '../../base/errors';
import { unlistedInFlight, type Queue } from '../../model/topology';
import type { ActionContext } from '../../engine/writes/action';
import { messageWrites } from './capability';
import { assign } from './declaration';
import type { ChosenMessage } from './entry';
import { scheduled, waiting } from './selection';
import { whyNoCopy, whyNoCount, offerUndo, type Undo } from './undo';

export function purgeTakes(context: ActionContext): { inFlight: boolean; scheduled: boolean } {
  return messageWrites(context).purgeTakes ?? { inFlight: false, scheduled: true };
}

/** `null` where the broker does not say. */
export function purgeCount(context: ActionContext, queue: Queue): number | null {
  if (queue.waitingCount === null) return queue.messageCount;
  const { inFlight, scheduled } = purgeTakes(context);
  const later = scheduled ? (queue.scheduledCount ?? 0) : 0;
  return queue.waitingCount + later + (inFlight ? (unlistedInFlight(queue) ?? 0) : 0);
}

export function total(counts: readonly (number | null)[]): number | null {
  return counts.reduce<number | null>((sum, count) => (sum === null || count === null ? null : sum + count), 0);
}

/** A report has an item for each message, and beyond this many, one for each queue. */
export const mostCounted = 1_000_000;

/** The counts, where each message is to be an item of the job. */
export function itemCounts(counts: readonly (number | null)[]): number[] | null {
  return (total(counts) ?? Infinity) <= mostCounted ? counts.map((count) => count ?? 0) : null;
}

/** Every message, where a safety copy can be kept, and otherwise why not. With `byId`, each is to be removed by itself, as a scheduled one always is. */
export async function listForUndo(
  context: ActionContext,
  queues: readonly Queue[],
  { byId, label }: { byId: boolean; label: string },
): Promise<(Undo & { rest: number }) | string> {
  const count = queues.reduce((sum, { messageCount }) => sum + (messageCount ?? 0), 0);
  const unavailableReason = (await whyNoCopy(context, queues)) ?? whyNoCount(count);
  if (unavailableReason) return unavailableReason;
  const all: ChosenMessage[][] = [];
  const reach: string[] = [];
  let unlisted = 0;
  try {
    for (const queue of queues) {
      const { entries, gap, rest = 0 } = await waiting(context, queue, { inRounds: byId && queues.length === 1 });
      unlisted += rest;
      if (gap) return gap.reason;
      const later =
        queue.scheduledCount && purgeTakes(context).scheduled ? (await scheduled(context, queue)).entries : [];
      const own = entries.concat(later);
      if (byId) reach.push(...((await assign(context, queue, own, { kind: 'remove' })).reach ?? []));
      else if (later.length > 0) await assign(context, queue, later, { kind: 'remove' });
      all.push(own);
    }
  } catch (error) {
    if (!isKind(error, 'unsafe', 'limit', 'unsupported', 'not-permitted')) throw error;
    return toQueuescopeError(error).problem;
  }
  const entries = new Array<ChosenMessage>().concat(...all);
  const undo = await offerUndo({ ...context, unlisted }, { queues, entries, label });
  return typeof undo === 'string' ? undo : { ...undo, notes: [...undo.notes, ...reach], rest: unlisted };
}
