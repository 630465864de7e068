import { done } from '../../model/job';
import { turnedAway } from '../../base/errors';
import { formatCount, plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext, Plan } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { isConsumed, reread } from '../../engine/writes/queueLock';
import { indices } from '../../engine/writes/steps';
import { keepingUp } from './busyQueues';
import { messageWrites } from './capability';
import { itemCounts, listForUndo, purgeCount, purgeTakes, total } from './contents';
import { removeWithUndo } from './copying';
import { isLive, itemsOf, nameOf } from './entry';
import { inRounds, type Round } from './rounds';
import { uncertainUnless } from './stepping';
import { deadLetterNote, noUndoNote } from './undo';

/** What the broker itself says no to, before it has changed anything. */
export const plainRefusals = ['not-permitted', 'not-found', 'unsafe', 'unsupported', ...turnedAway] as const;

const withoutUndo = 'Purge Without Undo';

/** `place` ends the title: "orders", "the 3 subscriptions of prices". */
export interface WholeQueues {
  queues: readonly Queue[];
  place: string;
  safetyCopy: boolean | undefined;
}

/** With an undo it removes the listed messages one by one. Without, the broker's own purge takes whatever is there. */
export async function planPurge(context: ActionContext, request: WholeQueues): Promise<Plan> {
  const { plan } = await planNow(context, request);
  const planAgain = async (now: ActionContext) => (await planAfresh(now, request)).plan;
  if (plan.button === withoutUndo) return plan;
  const kept = await keepingUp(context, plan, { queues: request.queues, planAgain });
  if (!plan.otherwise || !request.queues.some(isConsumed)) return kept;
  return { ...kept, notes: [...kept.notes, `${withoutUndo} keeps no copy, and pauses nothing.`] };
}

async function planAfresh(context: ActionContext, request: WholeQueues): Promise<Round> {
  const queues = await Promise.all(request.queues.map((queue) => reread(context, queue, context.signal)));
  return planNow(context, { ...request, queues });
}

async function planNow(context: ActionContext, request: WholeQueues): Promise<Round> {
  const { queues, place, safetyCopy } = request;
  const unit = queues[0]?.unit ?? 'message';
  const counts = queues.map((queue) => purgeCount(context, queue));
  const titleOf = (count: number | null) =>
    `Purge ${count === null ? `every ${unit}` : plural(count, unit)} from ${place}`;
  const held = purgeTakes(context).inFlight ? 0 : total(queues.map(({ deliveringCount }) => deliveringCount));
  const fate = sentences(
    unit === 'message' && (await deadLetterNote(context, queues)),
    held && `Consumers keep the ${formatCount(held)} that they hold.`,
  );
  const caveats = new Set(queues.flatMap((queue) => messageWrites(context).caveats?.('purge', queue) ?? []));
  const blind = (note: string): Plan => ({
    title: titleOf(total(counts)),
    notes: [...fate, note, `It also takes any ${unit} that arrives before it runs.`, ...caveats],
    items: itemCounts(counts) ? total(counts) : queues.map((queue) => ({ label: `all of ${nameOf(queue)}` })),
    messages: total(counts),
    chosen: 'all',
    run: (job) => purgeBlindly(context, job, queues, itemCounts(counts)),
  });
  const undo = safetyCopy === false ? '' : await listForUndo(context, queues, { byId: true, label: 'Purge' });
  if (typeof undo === 'string')
    return { plan: { ...blind(noUndoNote(undo, safetyCopy)), button: withoutUndo }, entries: [] };
  const otherwise = safetyCopy ? undefined : { button: withoutUndo, plan: blind(noUndoNote(null, false)) };
  const blindToo = otherwise ? ` ${withoutUndo} keeps no copy, and takes those too.` : '';
  const arrivals = !queues.some(isConsumed) && `Messages that arrive from now on are left alone.${blindToo}`;
  const plan: Plan = {
    title: titleOf(undo.entries.filter(isLive).length + undo.rest),
    notes: sentences(...fate, ...undo.notes, arrivals, ...caveats),
    items: await itemsOf(context, undo.entries),
    chosen: 'all',
    button: undo.button,
    otherwise,
    run: (job) => removeWithUndo(context, job, undo),
  };
  const round = { plan, entries: undo.entries };
  if (undo.rest === 0 || context.round) return round;
  return { ...round, plan: inRounds(context, round, undo.rest, (later) => planAfresh(later, request)) };
}

async function purgeBlindly(context: ActionContext, job: JobRun, queues: readonly Queue[], counts: number[] | null) {
  let from = 0;
  for (const [index, queue] of queues.entries()) {
    const expected = counts?.[index] ?? 1;
    let removed = expected;
    await job.attempt(indices(from, expected), async (signal) => {
      const count = await uncertainUnless(plainRefusals, messageWrites(context).purge(queue, signal));
      if (count !== null && count !== counts?.[index])
        job.note(`The broker removed ${formatCount(count)} from ${queue.name}.`);
      if (counts) removed = count ?? expected;
      return done;
    });
    if (counts && removed !== expected) {
      await job.resize(from + removed);
      await job.settle(indices(from + expected, Math.max(0, removed - expected)), done);
      await job.resize(from + removed + (total(counts.slice(index + 1)) ?? 0));
    }
    from += removed;
  }
}
