import { listOf } from '../../base/text';
import type { Address, Queue } from '../../model/topology';
import { addressArgument } from '../../engine/commands/command';
import type { ActionContext, Plan } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { singleStep } from '../../engine/writes/steps';
import { onAddress } from './addresses';
import { defineChange } from './declaration';
import { manageNeeds, queuesUnder, requireAddress } from '../../engine/writes/lookups';
import { mayBe } from '../../engine/writes/actionLook';
import { pauseLasts, persistArgument, persistField } from './queueState';

interface StateChange {
  title: string;
  state: ['paused' | 'blocked', boolean];
  notes(queues: Queue[]): string[];
  write(address: Address, signal: AbortSignal): Promise<void>;
}

async function statePlan(context: ActionContext, name: string, change: StateChange): Promise<Plan> {
  const [key, value] = change.state;
  const address = await requireAddress(context, name);
  const queues = (await queuesUnder(context, name)).filter((queue) => queue.address === name);
  const unreadable =
    address[key] === null && `This broker does not show whether an address is ${key}, so only its answer is checked.`;
  const step = singleStep({
    label: `the address ${name}`,
    write: (signal) => change.write(address, signal),
    verify: async (signal) =>
      (await requireAddress(context, name, signal))[key] === !value
        ? `the broker took the request, but the address is ${value ? 'not' : 'still'} ${key}`
        : null,
  });
  return {
    title: change.title,
    notes: sentences(
      address[key] === value && `It is ${value ? 'already' : 'not'} ${key}.`,
      ...change.notes(queues),
      unreadable,
    ),
    needs: manageNeeds(queues, 'Changing an address'),
    items: step.items,
    run(job) {
      if (unreadable) job.note(unreadable);
      return step.run(job);
    },
  };
}

const named = (queues: Queue[]) => (queues.length > 0 ? ` (${listOf(queues.map(({ name }) => name))})` : '');

export const pauseAddress = defineChange({
  ...onAddress,
  name: 'pauseAddress',
  title: 'Pause Address',
  description: 'Pauses every queue of an address.',
  icon: 'debug-pause',
  order: 400,
  group: '4_write@1',
  fits: ({ address }) => mayBe(address?.paused, false),
  words: { label: 'Pause', verb: 'pause', done: 'paused' },
  urgent: true,
  storable: { anywhere: ['persist'] },
  arguments: { address: addressArgument, persist: persistArgument },
  uses: (administration) => administration.setAddressPaused?.bind(administration),
  form: () => Promise.resolve([persistField]),
  plan: (context, { address: name, persist = false }, setPaused) =>
    statePlan(context, name, {
      title: `Pause the address ${name}`,
      state: ['paused', true],
      notes: (queues) => [
        `Every queue on it${named(queues)} stops handing out messages, as will any that is added. New messages keep arriving, and wait.`,
        pauseLasts(persist),
      ],
      write: (address, signal) => setPaused(address, true, persist, signal),
    }),
});

export const resumeAddress = defineChange({
  ...onAddress,
  name: 'resumeAddress',
  title: 'Resume Address',
  description: 'Resumes every queue of an address.',
  icon: 'play',
  order: 410,
  group: '4_write@2',
  fits: ({ address }) => mayBe(address?.paused, true),
  words: { label: 'Resume', verb: 'resume', done: 'resumed' },
  arguments: { address: addressArgument },
  uses: (administration) => administration.setAddressPaused?.bind(administration),
  plan: (context, { address: name }, setPaused) =>
    statePlan(context, name, {
      title: `Resume the address ${name}`,
      state: ['paused', false],
      notes: (queues) => [
        `Every queue on it${named(queues)} hands out messages again, even one that was paused on its own.`,
      ],
      write: (address, signal) => setPaused(address, false, false, signal),
    }),
});

export const block = defineChange({
  ...onAddress,
  name: 'block',
  title: 'Block Producers',
  description: 'Makes producers wait.',
  icon: 'circle-slash',
  order: 420,
  group: '4_write@3',
  fits: ({ address }) => mayBe(address?.blocked, false),
  words: { label: 'Block', verb: 'block', done: 'blocked' },
  urgent: true,
  arguments: { address: addressArgument },
  uses: (administration) => administration.setBlocked?.bind(administration),
  plan: (context, { address: name }, setBlocked) =>
    statePlan(context, name, {
      title: `Block the producers of ${name}`,
      state: ['blocked', true],
      notes: () => [
        'Producers wait, with no error, once they have used the credit that they already hold. Consumers go on.',
        'The block ends if the broker restarts.',
      ],
      write: (address, signal) => setBlocked(address, true, signal),
    }),
});

export const unblock = defineChange({
  ...onAddress,
  name: 'unblock',
  title: 'Unblock Producers',
  description: 'Lets producers go on.',
  icon: 'pass',
  order: 430,
  group: '4_write@4',
  fits: ({ address }) => mayBe(address?.blocked, true),
  words: { label: 'Unblock', verb: 'unblock', done: 'unblocked' },
  arguments: { address: addressArgument },
  uses: (administration) => administration.setBlocked?.bind(administration),
  plan: (context, { address: name }, setBlocked) =>
    statePlan(context, name, {
      title: `Unblock the producers of ${name}`,
      state: ['blocked', false],
      notes: () => ['Waiting producers go on, unless the address or the disk is full.'],
      write: (address, signal) => setBlocked(address, false, signal),
    }),
});
