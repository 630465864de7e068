/** A retry is a move to the one queue where each message failed. Routing it anew would reach every subscriber. */
import type { Assessment } from '../../model/capabilities/messageWrites';
import { isKind, toQueuescopeError } from '../../base/errors';
import { cutNameMark, type Origin } from '../../model/message/message';
import { formatCount, listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { singleMessages } from './capability';
import { watchReturns } from './returns';
import { copyAsPrecaution } from './copying';
import { assign, defineMessageAction } from './declaration';
import { howMany, isLive, nameOf, type ChosenMessage } from './entry';
import { reconcileDeparture } from './reconcile';
import { stepThrough } from './stepping';
import { sendingTo } from './transfers';

const mostTargetsNamed = 10;

export const retry = defineMessageAction({
  name: 'retry',
  title: 'Retry Messages…',
  description: 'Returns dead letters to where they failed.',
  icon: 'debug-restart',
  order: 20,
  group: '1_waiting@1',
  buttonAt: { matching: true, message: true, messageRows: true },
  needsOrigin: true,
  takes: 'move',
  kind: 'retry',
  words: { label: 'Retry', verb: 'retry', done: 'retried' },
  arguments: {},
  flag: 'resubmit',
  reason: 'guarded',
  reconcile: reconcileDeparture('moved'),
  async intend(context, queue, { entries }, { ratePerSecond }) {
    const notes: string[] = [];
    const counts = new Map<Queue, number>();
    const reached: Queue[] = [];
    let precaution: Assessment | undefined;
    for (const [target, own] of await byTarget(context, queue, entries)) {
      try {
        const assessment = await assign(context, queue, own, { kind: 'move', target, retry: true });
        notes.push(...assessment.notes);
        reached.push(target, ...assessment.destinations);
        if (assessment.safetyCopy) precaution ??= assessment;
        counts.set(target, own.filter(isLive).length);
      } catch (error) {
        if (!isKind(error, 'unsafe')) throw error;
        for (const entry of own) entry.skip = toQueuescopeError(error).problem.replace(/\.$/, '');
      }
    }
    const shares = [...counts]
      .sort((a, b) => b[1] - a[1])
      .map(([{ name }, count]) => `${formatCount(count)} to ${name}`);
    return {
      title: `Retry ${howMany(context, entries)} from ${nameOf(queue)}`,
      notes: sentences(
        counts.size > 0 && `Each goes back to the one queue where it failed: ${listOf(shares, mostTargetsNamed)}.`,
        ...new Set(notes),
        precaution?.safetyCopy,
      ),
      ...sendingTo(reached, 'Retrying messages'),
      async run(job) {
        const byStep = precaution?.stepsHaveContents;
        const keeping = precaution && (await copyAsPrecaution(context, job, { queue, entries, byStep }));
        const how = { isPaced: ratePerSecond !== undefined, signal: job.signal };
        const watch = watchReturns(context, queue, [...counts.keys()], how);
        await stepThrough(context, job, entries, { ...keeping, watch });
      },
    };
  },
});

/** Skips the entries whose origin is not a queue that they can return to. Moves and diverts stamp origins too. */
async function byTarget(context: ActionContext, source: Queue, entries: readonly ChosenMessage[]) {
  const { reads, signal } = context;
  const names = new Set(entries.map(({ row }) => row.origin?.queue));
  const queues = (await reads.inventory.queues(signal)).filter(({ name }) => names.has(name));
  const deadEnds = new Set(await singleMessages(context).writes.deadLetterQueues?.(queues, signal));
  const byName = new Map(queues.map((queue) => [queue.name, queue]));
  const isMissing = [...names].some((name) => name && !byName.has(name));
  const diverts = new Set((isMissing ? await reads.inventory.diverts?.(signal) : [])?.map(({ name }) => name));

  const targetOf = (origin: Origin | null): Queue | string => {
    if (!origin) return 'it has no origin, so nothing says where it failed';
    if (origin.queue === null) return `it names the address ${origin.address}, but no queue where it failed`;
    const queue = byName.get(origin.queue);
    if (diverts.has(origin.queue)) return `its origin, ${origin.queue}, is a divert and not a queue where it failed`;
    if (!queue && origin.queue.endsWith(cutNameMark)) {
      return `the broker lists only the start of its origin, ${origin.queue}: raise management-message-attribute-size-limit`;
    }
    if (!queue) return `its queue, ${origin.queue}, no longer exists`;
    if (deadEnds.has(queue)) return `its origin, ${queue.name}, is a dead-letter queue`;
    if (queue.name === source.name) return 'its origin is the queue that it is on';
    return queue.internal ? `its origin, ${queue.name}, is one of the broker's own queues` : queue;
  };
  const groups = new Map<Queue, ChosenMessage[]>();
  for (const entry of entries.filter(isLive)) {
    const target = targetOf(entry.row.origin);
    if (typeof target === 'string') entry.skip = target;
    else if (!groups.get(target)?.push(entry)) groups.set(target, [entry]);
  }
  return groups;
}
