import * as z from 'zod';
import { invalid, unsafe } from '../../base/errors';
import { boundTo, forwardingAddresses } from '../../model/routing/bindings';
import { listOf, plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import type { Change } from '../../model/capabilities/administration';
import { queueArgument } from '../../engine/commands/command';
import type { Action, ActionContext, WriteOptions } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { defineChange, effectsOf, onQueue, theQueue } from './declaration';
import { diverts, findAddress } from '../../engine/writes/lookups';
import { mayBe } from '../../engine/writes/actionLook';

const persistLabel = 'Stay paused after a restart';
export const persistField: FormField = { key: 'persist', label: persistLabel, kind: 'boolean', current: false };

/** These two are alike for a queue and an address. */
export const pausing = {
  icon: 'debug-pause',
  group: '4_write@1',
  words: { label: 'Pause', verb: 'pause', done: 'paused' },
  sets: ['paused', true],
  urgent: true,
  storable: { anywhere: ['persist'] },
  arguments: { persist: z.boolean().optional().describe(`${persistLabel}.`) },
} as const;
export const resuming = {
  icon: 'play',
  group: '4_write@2',
  words: { label: 'Resume', verb: 'resume', done: 'resumed' },
  sets: ['paused', false],
} as const;

export function pauseLasts(persist: boolean): string {
  return persist ? 'It stays paused after a restart.' : 'The pause ends if the broker restarts.';
}

/** An action that turns one flag of a queue or an address on or off. */
export interface Switch<Name extends Change, Flag> extends Pick<
  Action<WriteOptions, Name>,
  'name' | 'description' | 'icon' | 'order' | 'group' | 'words' | 'urgent' | 'resumesQueue' | 'storable' | 'form'
> {
  sets: readonly [Flag, boolean];
  /** Beyond the name of the queue or address. */
  arguments?: z.ZodRawShape;
}

interface QueueSwitch<Name extends Change> extends Switch<Name, 'paused' | 'enabled'> {
  /** What is said where the queue is in that state now. */
  already: string;
  check?: (context: ActionContext, queue: Queue) => Promise<void>;
  /** Unless the broker describes its own. */
  effects: (queue: Queue, persist: boolean, context: ActionContext) => string[] | Promise<string[]>;
}

function defineSwitch<Name extends Change>({
  sets: [flag, value],
  already,
  check,
  effects,
  ...own
}: QueueSwitch<Name>) {
  const { label } = own.words;
  return defineChange({
    ...onQueue,
    ...own,
    title: `${label} Queue`,
    label,
    fits: ({ queue }) => mayBe(queue?.[flag], !value),
    arguments: { queue: queueArgument, ...own.arguments },
    uses: (administration) => administration[flag === 'paused' ? 'setPaused' : 'setEnabled'] && administration,
    async plan(context, { queue: name, persist = false }: { queue: string; persist?: boolean }, administration) {
      if (persist && administration.pauseNeverLasts) {
        throw invalid(`On ${context.session.identity.product} a pause ends at a restart.`, 'Leave out "persist".');
      }
      const queue = await context.reads.inventory.queue(name, context.signal);
      await check?.(context, queue);
      const notes = effectsOf(context, own.name, queue) ?? (await effects(queue, persist, context));
      return {
        title: `${label} ${theQueue(queue)}`,
        notes: sentences(queue[flag] === value && already, ...notes),
        label: theQueue(queue),
        async write(signal) {
          if (flag === 'paused') await administration.setPaused?.(queue, value, persist, signal);
          else await administration.setEnabled?.(queue, value, signal);
        },
        // The broker swallows a failure of these calls, so only the state that is read back counts.
        verify: async (signal) =>
          (await context.reads.inventory.queue(queue.name, signal))[flag] === value
            ? null
            : `the broker took the request, but the queue is ${value ? 'not' : 'still'} ${flag}`,
      };
    },
  });
}

const holds = ({ messageCount }: Queue) =>
  messageCount === null ? 'its messages' : `its ${plural(messageCount, 'message')}`;

export const pause = defineSwitch({
  ...pausing,
  name: 'pause',
  description: 'Stops delivery from a queue.',
  order: 200,
  form: ({ writes: { administration: has } }) => (has?.pauseAlwaysLasts || has?.pauseNeverLasts ? [] : [persistField]),
  already: 'It is already paused.',
  effects: (queue, persist) => [
    `It stops handing out ${holds(queue)}. New ones keep arriving, and wait.`,
    pauseLasts(persist),
  ],
});

export const resume = defineSwitch({
  ...resuming,
  name: 'resume',
  description: 'Starts delivery again.',
  order: 210,
  resumesQueue: true,
  async check(context, queue) {
    const address = queue.address === null ? undefined : await findAddress(context, queue.address, context.signal);
    if (!address?.paused) return;
    throw unsafe(
      `${queue.name} would stay paused, because its address ${address.name} is paused.`,
      'Resume the address.',
    );
  },
  already: 'It is not paused.',
  effects: (queue) => [`It hands out ${holds(queue)} again.`],
});

export const disable = defineSwitch({
  name: 'disable',
  description: 'Stops routing to a queue.',
  icon: 'circle-slash',
  order: 220,
  group: '4_write@3',
  words: { label: 'Disable', verb: 'disable', done: 'disabled' },
  sets: ['enabled', false],
  already: 'It is already disabled.',
  effects: async (queue, _, context) => [
    await fateOfNewMessages(context, queue),
    `It keeps ${holds(queue)} and goes on handing them out.`,
    'Disabling holds nothing back. To keep new messages, use Pause. To make producers wait, use Block on the address.',
  ],
});

export const enable = defineSwitch({
  name: 'enable',
  description: 'Starts routing again.',
  icon: 'pass',
  order: 230,
  group: '4_write@4',
  words: { label: 'Enable', verb: 'enable', done: 'enabled' },
  sets: ['enabled', true],
  already: 'It is already enabled.',
  effects: () => ['It takes new messages again. Those that it missed while it was disabled do not come back.'],
});

async function fateOfNewMessages(context: ActionContext, queue: Queue): Promise<string> {
  const { reads, signal } = context;
  const address = queue.address ?? queue.name;
  const [queues, allDiverts, settings, overview] = await Promise.all([
    reads.inventory.queues(signal),
    diverts(context, signal),
    reads.monitoring.settings?.([address], signal),
    reads.monitoring.overview(signal),
  ]);
  const others = boundTo(address, queues).filter(
    ({ name, enabled, routingType }) => name !== queue.name && enabled !== false && routingType === queue.routingType,
  );
  const { deadLettersUnrouted, deadLetterAddress } = settings?.[0] ?? {};
  const rescue = deadLettersUnrouted && overview.unroutedIncludesDropped && deadLetterAddress;
  const lost = rescue ? `go to the dead-letter address ${rescue}` : 'be lost, with no error for their producers';
  const forwards = boundTo(address, allDiverts).flatMap(forwardingAddresses);
  const diverted = forwards.length > 0 ? ` Diverts still forward what they match to ${listOf(forwards)}.` : '';
  if (others.length === 0)
    return `No other queue takes messages sent to ${address}, so new ones will ${lost}.${diverted}`;
  const names = listOf(others.map(({ name }) => name));
  if (queue.routingType === 'anycast' && queue.enabled !== false && !rescue) {
    const problem = `${queue.name} would keep its turn beside ${names}, and that share of the messages would be lost.`;
    throw unsafe(problem, 'Pause it, or give it a filter that nothing matches, such as 1 = 0.');
  }
  const reach = `New messages sent to ${address} will reach only ${names}.`;
  const rest =
    queue.routingType === 'anycast'
      ? `This queue keeps its turn among them, and the messages that fall to it will ${lost}.`
      : `This subscription will never get its copies${others.every(({ filter }) => filter) ? `, and those that match no other filter will ${lost}` : ''}.`;
  return `${reach} ${rest}${diverted}`;
}
