/** Purge and delete, of one queue or of every subscription of a topic. */
import type { MessageWriteKind } from '../../model/capabilities/messageWrites';
import { notFound, settle } from '../../base/errors';
import type { Job } from '../../model/job';
import { listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import { errorOf } from '../../model/capabilities/unavailable';
import { addressArgument, queueArgument } from '../../engine/commands/command';
import { defineAction, type ActionContext, type Plan } from '../../engine/writes/action';
import { messageWrites, needing } from './capability';
import { resumption } from './declaration';
import { nameOf } from './entry';
import { planPurge } from './purge';
import { fullNameOf, planDeletion } from './queueDeletion';
import { reconcileDeparture, reconcileQueueDeletion } from './reconcile';
import { safetyCopyArgument } from './undo';

const removing = { reason: 'always', destructive: true } as const;
const purging = {
  ...needing('purge'),
  ...removing,
  icon: 'clear-all',
  words: { label: 'Purge', verb: 'purge', done: 'purged' },
  flag: 'delete',
} as const;
const deleting = {
  ...needing('delete-queue'),
  ...removing,
  icon: 'trash',
  words: { label: 'Delete', verb: 'delete', done: 'deleted' },
  flag: 'manage',
  deletesDestination: true,
} as const;

const onQueue = {
  on: ['queue'],
  takes: 'remove',
  arguments: { queue: queueArgument, ...safetyCopyArgument },
  about: ({ queue }: { queue: string }) => ({ queue }),
  typedName: ({ queue }: { queue: string }) => queue,
  resume: ({ queue }: Job) => ({ args: { queue }, afresh: true }),
} as const;

const onTopic = {
  on: ['address'],
  onTopic: true,
  arguments: { address: addressArgument, ...safetyCopyArgument },
  about: ({ address }: { address: string }) => ({ queue: null, subject: address }),
  typedName: ({ address }: { address: string }) => address,
  resume: ({ subject }: Job) => ({ args: { address: subject }, afresh: true }),
} as const;

export const purge = defineAction({
  ...purging,
  ...onQueue,
  name: 'purge',
  title: 'Purge Queue',
  description: 'Empties a queue.',
  label: 'Purge {Queue}',
  order: 280,
  group: '9_remove@1',
  withoutNoun: { name: 'purgeDestination', title: 'Purge' },
  reconcile: reconcileDeparture('removed'),
  resume(job, left) {
    const byId = resumption(job, left, false);
    return byId ? { ...byId, action: 'delete' } : onQueue.resume(job);
  },
  async plan(context, { queue: name, safetyCopy }) {
    const queue = await context.reads.inventory.queue(name, context.signal);
    return planPurge(context, { queues: [queue], place: nameOf(queue), safetyCopy });
  },
});

export const deleteQueue = defineAction({
  ...deleting,
  ...onQueue,
  name: 'deleteQueue',
  title: 'Delete Queue',
  description: 'Deletes a queue and its messages.',
  label: 'Delete {Queue}',
  order: 290,
  group: '9_remove@2',
  withoutNoun: { name: 'deleteDestination', title: 'Delete' },
  reconcile: reconcileQueueDeletion,
  async plan(context, { queue: name, safetyCopy }) {
    const queue = await context.reads.inventory.queue(name, context.signal);
    return planDeletion(context, { queues: [queue], place: fullNameOf(queue), safetyCopy });
  },
});

export const purgeTopic = defineAction({
  ...purging,
  ...onTopic,
  name: 'purgeTopic',
  title: 'Purge Topic',
  description: 'Empties every subscription of a topic.',
  order: 470,
  group: '9_remove@3',
  async plan(context, { address, safetyCopy }) {
    const queues = await subscriptionsOf(context, address, 'purge');
    const plan = await planPurge(context, { queues, place: `the topic ${address}`, safetyCopy });
    return overTopic(plan, queues, 'delete');
  },
});

export const deleteTopic = defineAction({
  ...deleting,
  ...onTopic,
  name: 'deleteTopic',
  title: 'Delete Topic',
  description: 'Deletes a topic and its subscriptions.',
  order: 480,
  group: '9_remove@4',
  async plan(context, { address, safetyCopy }) {
    const queues = await subscriptionsOf(context, address, 'delete-queue');
    const plan = await planDeletion(context, { queues, place: `the topic ${address}`, safetyCopy });
    return overTopic(plan, queues, 'manage', async (signal) => {
      await context.writes.administration?.addresses?.delete(address, signal);
    });
  },
});

async function subscriptionsOf(context: ActionContext, address: string, kind: MessageWriteKind): Promise<Queue[]> {
  const { reads, scope, signal } = context;
  const listed = (await reads.inventory.queues(signal)).filter(
    (queue) =>
      queue.address === address && queue.routingType !== 'anycast' && (scope === undefined || queue.scope === scope),
  );
  if (listed.length === 0) throw notFound(`There is no topic ${address} with a subscription on this broker.`);
  const queues: Queue[] = [];
  for (const { name, scope } of listed) {
    const queue = await reads.inventory.queue(name, signal, scope ?? null);
    const unavailableReason = await messageWrites(context).unavailableReason(kind, queue, signal);
    if (unavailableReason) throw errorOf(unavailableReason);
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
  const purpose = 'Changing a whole topic';
  return {
    ...plan,
    notes: [`This takes every subscription: ${listOf(queues.map(nameOf), 10)}.`, ...plan.notes],
    needs: [...(plan.needs ?? []), ...queues.map(({ name }) => ({ on: name, flag, purpose }))],
    otherwise: otherwise && { ...otherwise, plan: overTopic(otherwise.plan, queues, flag, finish) },
    async run(job) {
      await plan.run(job);
      if (!finish) return;
      const finished = await settle(job.attempt([], (signal) => finish(signal).then(() => [])));
      if (!finished.ok)
        job.note('Its subscriptions are gone, but the address stays. It may have a divert, or a new queue.');
    },
  };
}
