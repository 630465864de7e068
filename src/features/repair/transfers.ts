/** Resubmit, dead-letter and expire: to one queue that the user or the broker's settings name. */
import type { Queue } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import { nameArgument } from '../../engine/commands/command';
import { needsOn, type Action, type ActionContext, type Plan } from '../../engine/writes/action';
import { reconcileArrival } from '../../engine/writes/tracing';
import type { ActionLook } from '../../engine/writes/actionLook';
import { checkCrossing, crossTo, targetConnectionArgument } from './crossing';
import { assign, defineMessageAction } from './declaration';
import { howMany, nameOf } from './entry';
import { reconcileDeparture } from './reconcile';

/** The command's scope applies to its source queue, not to the target. */
export function findTarget({ reads, signal }: ActionContext, name: string): Promise<Queue> {
  return reads.inventory.queue(name, signal, null);
}

export function sendingTo(targets: readonly Queue[], purpose: string): Pick<Plan, 'needs' | 'destinations'> {
  const destinations = [...new Set(targets.map(({ name }) => name))];
  return { destinations, needs: needsOn(destinations, 'send', purpose) };
}

export const toTarget = {
  arguments: { target: nameArgument.describe('The queue that they go to.'), ...targetConnectionArgument },
  subject: ({ target }: { target: string }) => target,
  form: (): FormField[] => [{ key: 'target', label: 'Target queue', kind: 'queue', required: true }],
};

export const resubmit = defineMessageAction({
  ...toTarget,
  name: 'resubmit',
  title: 'Resubmit Messages…',
  description: 'Copies messages to a queue.',
  icon: 'copy',
  order: 70,
  group: '1_waiting@4',
  kind: 'copy',
  words: { label: 'Resubmit', verb: 'resubmit', done: 'resubmitted' },
  flag: 'resubmit',
  reason: 'guarded',
  reconcile: reconcileArrival,
  check: (context, queue, { target }) =>
    context.other ? checkCrossing(context, 'copy', queue, target) : findTarget(context, target),
  async intend(context, queue, { entries }, args) {
    if (context.other) return crossTo(context, { kind: 'copy', queue, entries }, args.target);
    const target = await findTarget(context, args.target);
    const { notes, destinations } = await assign(context, queue, entries, { kind: 'copy', target });
    return {
      title: `Resubmit ${howMany(context, entries)} from ${nameOf(queue)} to ${nameOf(target)}`,
      notes: [`${target.name} gets a copy of each. The originals stay on ${queue.name}.`, ...notes],
      ...sendingTo([target, ...destinations], 'Resubmitting messages'),
    };
  },
});

function failing<Name extends string>(
  kind: 'dead-letter' | 'expire',
  own: Omit<ActionLook, 'on'> & Pick<Action<never, Name>, 'name' | 'words'>,
) {
  return defineMessageAction({
    ...own,
    kind,
    takes: 'remove',
    arguments: {},
    flag: 'manage',
    reason: 'guarded',
    reconcile: reconcileDeparture('moved'),
    async intend(context, queue, { entries }) {
      const { notes, destinations } = await assign(context, queue, entries, { kind });
      const title = `${own.words.label} ${howMany(context, entries)} from ${nameOf(queue)}`;
      return { title, notes, destinations: destinations.map((destination) => destination.name) };
    },
  });
}

export const deadLetter = failing('dead-letter', {
  name: 'deadLetter',
  title: 'Dead-Letter Messages…',
  description: 'Dead-letters messages.',
  label: 'Dead-Letter',
  icon: 'error',
  order: 80,
  group: '1_waiting@5',
  words: { label: 'Dead-letter', verb: 'dead-letter', done: 'dead-lettered' },
});
export const expire = failing('expire', {
  name: 'expire',
  title: 'Expire Messages…',
  description: 'Expires messages now.',
  icon: 'watch',
  order: 90,
  group: '1_waiting@6',
  words: { label: 'Expire', verb: 'expire', done: 'expired' },
});
