/** Purge and delete, of one queue or of every subscription of a topic. */
import type { MessageWriteKind } from '../../model/capabilities/messageWrites';
import { QueuescopeError } from '../../base/errors';
import type { Job } from '../../model/job';
import { listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import { nameArgument } from '../../engine/commands/command';
import type { SafetyCopies } from '../../engine/copies/safetyCopies';
import { defineAction, type Action, type ActionContext, type Plan } from '../../engine/writes/action';
import { messageWrites, needing } from './capability';
import { resumption } from './declaration';
import { nameOf } from './entry';
import { planPurge } from './purge';
import { planDeletion } from './queueDeletion';
import { reconcileDeparture, reconcileQueueDeletion } from './reconcile';
import { safetyCopyArgument } from './undo';

const purging = { ...needing('purge'), flag: 'delete', reason: 'always' } as const;
const deleting = { ...needing('delete-queue'), flag: 'manage', reason: 'always' } as const;
const purged = { label: 'Purge', verb: 'purge', done: 'purged' };
const deleted = { label: 'Delete', verb: 'delete', done: 'deleted' };

const onQueue = {
  appliesTo: 'queue',
  arguments: { queue: nameArgument, ...safetyCopyArgument },
  about: ({ queue }: { queue: string }) => ({ queue }),
  typedName: ({ queue }: { queue: string }) => queue,
  resume: ({ queue }: Job) => ({ args: { queue }, afresh: true }),
} as const;

const onTopic = {
  appliesTo: 'address',
  arguments: { address: nameArgument, ...safetyCopyArgument },
  about: ({ address }: { address: string }) => ({ queue: null, subject: address }),
  typedName: ({ address }: { address: string }) => address,
  resume: ({ subject }: Job) => ({ args: { address: subject }, afresh: true }),
} as const;

export function wholeQueueActions(copies: SafetyCopies): Action[] {
  return [
    defineAction({
      ...purging,
      ...onQueue,
      name: 'purge',
      words: purged,
      reconcile: reconcileDeparture('removed'),
      resume(job, left) {
        const byId = resumption(job, left, false);
        return byId ? { ...byId, action: 'delete' } : onQueue.resume(job);
      },
      async plan(context, { queue: name, safetyCopy }) {
        const queue = await context.reads.inventory.queue(name, context.signal);
        return planPurge(context, copies, { queues: [queue], place: nameOf(queue), safetyCopy });
      },
    }),
    defineAction({
      ...deleting,
      ...onQueue,
      name: 'deleteQueue',
      words: deleted,
      reconcile: reconcileQueueDeletion,
      async plan(context, { queue: name, safetyCopy }) {
        const queue = await context.reads.inventory.queue(name, context.signal);
        const place = queue.noun ? nameOf(queue) : `the queue ${nameOf(queue)}`;
        return planDeletion(context, copies, { queues: [queue], place, safetyCopy });
      },
    }),
    defineAction({
      ...purging,
      ...onTopic,
      name: 'purgeTopic',
      words: purged,
      async plan(context, { address, safetyCopy }) {
        const queues = await subscriptionsOf(context, address, 'purge');
        const plan = await planPurge(context, copies, { queues, place: `the topic ${address}`, safetyCopy });
        return overTopic(plan, queues, 'delete');
      },
    }),
    defineAction({
      ...deleting,
      ...onTopic,
      name: 'deleteTopic',
      words: deleted,
      async plan(context, { address, safetyCopy }) {
        const queues = await subscriptionsOf(context, address, 'delete-queue');
        const plan = await planDeletion(context, copies, { queues, place: `the topic ${address}`, safetyCopy });
        return overTopic(plan, queues, 'manage', async (signal) => {
          await context.writes.administration?.addresses?.delete(address, signal);
        });
      },
    }),
  ];
}

async function subscriptionsOf(context: ActionContext, address: string, kind: MessageWriteKind): Promise<Queue[]> {
  const { reads, scope, signal } = context;
  const listed = (await reads.inventory.queues(signal)).filter(
    (queue) =>
      queue.address === address && queue.routingType !== 'anycast' && (scope === undefined || queue.scope === scope),
  );
  if (listed.length === 0)
    throw new QueuescopeError('not-found', `There is no topic ${address} with a subscription on this broker.`);
  const queues: Queue[] = [];
  for (const { name, scope } of listed) {
    const queue = await reads.inventory.queue(name, signal, scope ?? null);
    const unavailableReason = await messageWrites(context).unavailableReason(kind, queue, signal);
    if (unavailableReason) throw new QueuescopeError('unsupported', unavailableReason);
    queues.push(queue);
  }
  return queues;
}

/** Access rules name queues, so each subscription needs the flag. `finish` deals with the address once they have gone. */
function overTopic(
  plan: Plan,
  queues: readonly Queue[],
  flag: 'delete' | 'manage',
  finish?: (signal: AbortSignal) => Promise<void>,
): Plan {
  const { otherwise } = plan;
  return {
    ...plan,
    notes: [`This takes every subscription: ${listOf(queues.map(nameOf), 10)}.`, ...plan.notes],
    needs: [
      ...(plan.needs ?? []),
      ...queues.map(({ name }) => ({ on: name, flag, purpose: 'Changing a whole topic' })),
    ],
    otherwise: otherwise && { ...otherwise, plan: overTopic(otherwise.plan, queues, flag, finish) },
    async run(job) {
      await plan.run(job);
      if (!finish) return;
      await job
        .attempt([], (signal) => finish(signal).then(() => []))
        .catch(() =>
          job.note('Its subscriptions are gone, but the address stays. It may have a divert, or a new queue.'),
        );
    },
  };
}
