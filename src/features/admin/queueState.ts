import * as z from 'zod';
import { invalid, unsafe } from '../../base/errors';
import { boundTo, forwardingAddresses } from '../../model/routing/bindings';
import { listOf, plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import { queueArgument } from '../../engine/commands/command';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { singleStep } from '../../engine/writes/steps';
import { defineChange, effectsOf, theQueue } from './declaration';
import { diverts, findAddress } from '../../engine/writes/lookups';
import { mayBe } from '../../engine/writes/actionLook';

const onQueue = { on: ['queue'], about: ({ queue }: { queue: string }) => ({ queue }) } as const;

export const persistArgument = z.boolean().optional().describe('Stay paused after a restart.');
export const persistField: FormField = {
  key: 'persist',
  label: 'Stay paused after a restart',
  kind: 'boolean',
  current: false,
};

export function pauseLasts(persist: boolean): string {
  return persist ? 'It stays paused after a restart.' : 'The pause ends if the broker restarts.';
}

/** The broker swallows a failure of these calls, so only the state that is read back counts. */
function stateStep(
  { reads }: ActionContext,
  queue: Queue,
  [key, value]: ['paused' | 'enabled', boolean],
  write: (signal: AbortSignal) => Promise<void>,
) {
  return singleStep({
    label: theQueue(queue),
    write,
    verify: async (signal) =>
      (await reads.inventory.queue(queue.name, signal))[key] === value
        ? null
        : `the broker took the request, but the queue is ${value ? 'not' : 'still'} ${key}`,
  });
}

const holds = ({ messageCount }: Queue) =>
  messageCount === null ? 'its messages' : `its ${plural(messageCount, 'message')}`;

export const pause = defineChange({
  ...onQueue,
  name: 'pause',
  title: 'Pause Queue',
  description: 'Stops delivery from a queue.',
  label: 'Pause',
  icon: 'debug-pause',
  order: 200,
  group: '4_write@1',
  fits: ({ queue }) => mayBe(queue?.paused, false),
  words: { label: 'Pause', verb: 'pause', done: 'paused' },
  urgent: true,
  storable: { anywhere: ['persist'] },
  arguments: { queue: queueArgument, persist: persistArgument },
  uses: (administration) => administration.setPaused?.bind(administration),
  form: ({ writes: { administration: has } }) =>
    Promise.resolve(has?.pauseAlwaysLasts || has?.pauseNeverLasts ? [] : [persistField]),
  async plan(context, { queue: name, persist = false }, setPaused) {
    if (persist && context.writes.administration?.pauseNeverLasts) {
      throw invalid(`On ${context.session.identity.product} a pause ends at a restart.`, 'Leave out "persist".');
    }
    const queue = await context.reads.inventory.queue(name, context.signal);
    return {
      title: `Pause ${theQueue(queue)}`,
      notes: sentences(
        queue.paused && 'It is already paused.',
        ...(effectsOf(context, 'pause', queue) ?? [
          `It stops handing out ${holds(queue)}. New ones keep arriving, and wait.`,
          pauseLasts(persist),
        ]),
      ),
      ...stateStep(context, queue, ['paused', true], (signal) => setPaused(queue, true, persist, signal)),
    };
  },
});

export const resume = defineChange({
  ...onQueue,
  name: 'resume',
  title: 'Resume Queue',
  description: 'Starts delivery again.',
  label: 'Resume',
  icon: 'play',
  order: 210,
  group: '4_write@2',
  fits: ({ queue }) => mayBe(queue?.paused, true),
  resumesQueue: true,
  words: { label: 'Resume', verb: 'resume', done: 'resumed' },
  arguments: { queue: queueArgument },
  uses: (administration) => administration.setPaused?.bind(administration),
  async plan(context, { queue: name }, setPaused) {
    const queue = await context.reads.inventory.queue(name, context.signal);
    const address = queue.address === null ? undefined : await findAddress(context, queue.address, context.signal);
    if (address?.paused) {
      throw unsafe(`${name} would stay paused, because its address ${address.name} is paused.`, 'Resume the address.');
    }
    return {
      title: `Resume ${theQueue(queue)}`,
      notes: sentences(
        queue.paused === false && 'It is not paused.',
        ...(effectsOf(context, 'resume', queue) ?? [`It hands out ${holds(queue)} again.`]),
      ),
      ...stateStep(context, queue, ['paused', false], (signal) => setPaused(queue, false, false, signal)),
    };
  },
});

export const disable = defineChange({
  ...onQueue,
  name: 'disable',
  title: 'Disable Queue',
  description: 'Stops routing to a queue.',
  label: 'Disable',
  icon: 'circle-slash',
  order: 220,
  group: '4_write@3',
  fits: ({ queue }) => mayBe(queue?.enabled, true),
  words: { label: 'Disable', verb: 'disable', done: 'disabled' },
  arguments: { queue: queueArgument },
  uses: (administration) => administration.setEnabled?.bind(administration),
  async plan(context, { queue: name }, setEnabled) {
    const queue = await context.reads.inventory.queue(name, context.signal);
    return {
      title: `Disable ${theQueue(queue)}`,
      notes: sentences(
        queue.enabled === false && 'It is already disabled.',
        ...(effectsOf(context, 'disable', queue) ?? [
          await fateOfNewMessages(context, queue),
          `It keeps ${holds(queue)} and goes on handing them out.`,
          'Disabling holds nothing back. To keep new messages, use Pause. To make producers wait, use Block on the address.',
        ]),
      ),
      ...stateStep(context, queue, ['enabled', false], (signal) => setEnabled(queue, false, signal)),
    };
  },
});

export const enable = defineChange({
  ...onQueue,
  name: 'enable',
  title: 'Enable Queue',
  description: 'Starts routing again.',
  label: 'Enable',
  icon: 'pass',
  order: 230,
  group: '4_write@4',
  fits: ({ queue }) => mayBe(queue?.enabled, false),
  words: { label: 'Enable', verb: 'enable', done: 'enabled' },
  arguments: { queue: queueArgument },
  uses: (administration) => administration.setEnabled?.bind(administration),
  async plan(context, { queue: name }, setEnabled) {
    const queue = await context.reads.inventory.queue(name, context.signal);
    return {
      title: `Enable ${theQueue(queue)}`,
      notes: sentences(
        queue.enabled && 'It is already enabled.',
        ...(effectsOf(context, 'enable', queue) ?? [
          'It takes new messages again. Those that it missed while it was disabled do not come back.',
        ]),
      ),
      ...stateStep(context, queue, ['enabled', true], (signal) => setEnabled(queue, true, signal)),
    };
  },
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
