import { listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { Change } from '../../model/capabilities/administration';
import { addressArgument } from '../../engine/commands/command';
import { sentences } from '../../engine/writes/confirmation';
import { singleStep } from '../../engine/writes/steps';
import { onAddress } from './addresses';
import { defineChange } from './declaration';
import { manageNeeds, queuesUnder, requireAddress } from '../../engine/writes/lookups';
import { mayBe } from '../../engine/writes/actionLook';
import { pauseLasts, pausing, persistField, resuming, type Switch } from './queueState';

interface AddressSwitch<Name extends Change> extends Switch<Name, 'paused' | 'blocked'> {
  title: string;
  effects: (queues: Queue[], persist: boolean) => string[];
}

function defineSwitch<Name extends Change>({ sets: [flag, value], effects, ...own }: AddressSwitch<Name>) {
  return defineChange({
    ...onAddress,
    ...own,
    fits: ({ address }) => mayBe(address?.[flag], !value),
    arguments: { address: addressArgument, ...own.arguments },
    uses: (administration) => administration[flag === 'paused' ? 'setAddressPaused' : 'setBlocked'] && administration,
    async plan(context, { address: name, persist = false }: { address: string; persist?: boolean }, administration) {
      const address = await requireAddress(context, name);
      const queues = (await queuesUnder(context, name)).filter((queue) => queue.address === name);
      const unreadable =
        address[flag] === null &&
        `This broker does not show whether an address is ${flag}, so only its answer is checked.`;
      const label = `the ${flag === 'paused' ? 'address' : 'producers of'} ${name}`;
      const step = singleStep({
        label,
        async write(signal) {
          if (flag === 'paused') await administration.setAddressPaused?.(address, value, persist, signal);
          else await administration.setBlocked?.(address, value, signal);
        },
        verify: async (signal) =>
          (await requireAddress(context, name, signal))[flag] === !value
            ? `the broker took the request, but the address is ${value ? 'not' : 'still'} ${flag}`
            : null,
      });
      const already = address[flag] === value && `It is ${value ? 'already' : 'not'} ${flag}.`;
      return {
        title: `${own.words.label} ${label}`,
        notes: sentences(already, ...effects(queues, persist), unreadable),
        needs: manageNeeds(queues, 'Changing an address'),
        items: step.items,
        run(job) {
          if (unreadable) job.note(unreadable);
          return step.run(job);
        },
      };
    },
  });
}

const named = (queues: Queue[]) => (queues.length > 0 ? ` (${listOf(queues.map(({ name }) => name))})` : '');

export const pauseAddress = defineSwitch({
  ...pausing,
  name: 'pauseAddress',
  title: 'Pause Address',
  description: 'Pauses every queue of an address.',
  order: 400,
  form: () => [persistField],
  effects: (queues, persist) => [
    `Every queue on it${named(queues)} stops handing out messages, as will any that is added. New messages keep arriving, and wait.`,
    pauseLasts(persist),
  ],
});

export const resumeAddress = defineSwitch({
  ...resuming,
  name: 'resumeAddress',
  title: 'Resume Address',
  description: 'Resumes every queue of an address.',
  order: 410,
  effects: (queues) => [
    `Every queue on it${named(queues)} hands out messages again, even one that was paused on its own.`,
  ],
});

export const block = defineSwitch({
  name: 'block',
  title: 'Block Producers',
  description: 'Makes producers wait.',
  icon: 'circle-slash',
  order: 420,
  group: '4_write@3',
  words: { label: 'Block', verb: 'block', done: 'blocked' },
  sets: ['blocked', true],
  urgent: true,
  effects: () => [
    'Producers wait, with no error, once they have used the credit that they already hold. Consumers go on.',
    'The block ends if the broker restarts.',
  ],
});

export const unblock = defineSwitch({
  name: 'unblock',
  title: 'Unblock Producers',
  description: 'Lets producers go on.',
  icon: 'pass',
  order: 430,
  group: '4_write@4',
  words: { label: 'Unblock', verb: 'unblock', done: 'unblocked' },
  sets: ['blocked', false],
  effects: () => ['Waiting producers go on, unless the address or the disk is full.'],
});
