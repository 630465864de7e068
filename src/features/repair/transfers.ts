/** Resubmit, dead-letter and expire: to one queue that the user or the broker's settings name. */
import type { Queue } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import { nameArgument } from '../../engine/commands/command';
import type { Action, ActionContext, Plan } from '../../engine/writes/action';
import { reconcileArrival } from '../../engine/writes/tracing';
import { assign, defineMessageAction } from './declaration';
import { howMany, nameOf } from './entry';
import { reconcileDeparture } from './reconcile';

const targetField: FormField = { key: 'target', label: 'Target queue', kind: 'queue', required: true };

/** The command's scope is that of its source. */
export function findTarget({ reads, signal }: ActionContext, name: string): Promise<Queue> {
  return reads.inventory.queue(name, signal, null);
}

export function sendingTo(targets: readonly Queue[], purpose: string): Pick<Plan, 'needs' | 'destinations'> {
  const destinations = targets.map(({ name }) => name);
  return { destinations, needs: destinations.map((on) => ({ on, flag: 'send', purpose })) };
}

export const toTarget = {
  arguments: { target: nameArgument },
  subject: ({ target }: { target: string }) => target,
  form: () => Promise.resolve([targetField]),
};

export const resubmit = defineMessageAction({
  ...toTarget,
  name: 'resubmit',
  kind: 'copy',
  words: { label: 'Resubmit', verb: 'resubmit', done: 'resubmitted' },
  flag: 'resubmit',
  reason: 'guarded',
  reconcile: reconcileArrival,
  check: (context, _, { target }) => findTarget(context, target),
  async intend(context, queue, { entries }, args) {
    const target = await findTarget(context, args.target);
    const { notes } = await assign(context, queue, entries, { kind: 'copy', target });
    return {
      title: `Resubmit ${howMany(context, entries)} from ${nameOf(queue)} to ${nameOf(target)}`,
      notes: [`${target.name} gets a copy of each. The originals stay on ${queue.name}.`, ...notes],
      ...sendingTo([target], 'Resubmitting messages'),
    };
  },
});

function failing(kind: 'dead-letter' | 'expire', name: string, words: Action['words']): Action {
  return defineMessageAction({
    name,
    kind,
    words,
    arguments: {},
    flag: 'manage',
    reason: 'guarded',
    reconcile: reconcileDeparture('moved'),
    async intend(context, queue, { entries }) {
      const { notes, destinations } = await assign(context, queue, entries, { kind });
      const title = `${words.label} ${howMany(context, entries)} from ${nameOf(queue)}`;
      return { title, notes, destinations: destinations.map((destination) => destination.name) };
    },
  });
}

export const deadLetter = failing('dead-letter', 'deadLetter', {
  label: 'Dead-letter',
  verb: 'dead-letter',
  done: 'dead-lettered',
});
export const expire = failing('expire', 'expire', { label: 'Expire', verb: 'expire', done: 'expired' });
