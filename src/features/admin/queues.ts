import * as z from 'zod';
import type { Settings } from '../../model/capabilities/administration';
import { invalid, unsafe } from '../../base/errors';
import { isWildcard } from '../../model/routing/bindings';
import { listOf, plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import { nameArgument, queueArgument } from '../../engine/commands/command';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { defineChange, onQueue, requireUnchanged } from './declaration';
import { findAddress, manageNeeds, queuesUnder, requireUsableName } from '../../engine/writes/lookups';
import {
  checkSettings,
  differing,
  diffText,
  readBackProblem,
  settingsArgument,
  settingsForm,
  withShownFilter,
} from './settingChanges';

export const routingTypes = ['anycast', 'multicast'] as const;

/** The settings by which a queue discards messages without a dead letter. */
function discards({ purgeOnNoConsumers, ringSize }: Settings): string[] {
  return sentences(
    purgeOnNoConsumers === true &&
      'It will discard all that it holds when its last consumer leaves, and take nothing while it has none.',
    typeof ringSize === 'number' &&
      ringSize >= 0 &&
      `Past ${plural(ringSize, 'message')} it will discard the oldest, without dead-lettering them.`,
  );
}

/** Such settings also take what the queue already holds, of which no copy would be kept. */
function requireNothingDiscarded({ name, messageCount }: Queue, { purgeOnNoConsumers, ringSize }: Settings): void {
  const room = purgeOnNoConsumers === true ? 0 : typeof ringSize === 'number' && ringSize >= 0 ? ringSize : Infinity;
  if (!messageCount || messageCount <= room) return;
  const problem = `${name} holds ${plural(messageCount, 'message')}, and that setting would discard some or all of them for good.`;
  throw unsafe(problem, 'Move or purge them first, which can be undone.');
}

function bindsToAddress({ reads, writes }: ActionContext): boolean {
  return reads.inventory.addresses !== undefined && !writes.administration?.queuesHaveNoAddress;
}

export const createQueue = defineChange({
  name: 'createQueue',
  title: 'Create Queue…',
  description: 'Creates a queue, and its address if need be.',
  icon: 'add',
  order: 300,
  group: '5_edit@1',
  folder: 'queues',
  buttonAt: { queues: true, subscriptions: true },
  on: ['broker', 'address'],
  words: { label: 'Create', verb: 'create', done: 'created' },
  storable: { anywhere: ['routingType'] },
  arguments: {
    queue: queueArgument,
    address: nameArgument.optional().describe('Its address, where that is not named like the queue.'),
    routingType: z.enum(routingTypes).optional().describe('How the address routes to it.'),
    settings: settingsArgument.optional().describe('The settings that differ from the defaults, by name.'),
  },
  about: ({ queue, address }) => ({ queue, subject: address }),
  uses: (administration) => administration.createQueue?.bind(administration),
  form(context, { address }) {
    const binding: FormField[] = [
      { key: 'address', label: 'Address', kind: 'address', hint: "The queue's name, unless given", current: address },
      { key: 'routingType', label: 'Routing type', kind: 'choice', choices: routingTypes },
    ];
    return [
      { key: 'queue', label: 'Name', kind: 'text', required: true },
      ...(bindsToAddress(context) ? binding : []),
      ...settingsForm((context.writes.administration?.queues?.fields ?? []).map(({ fixed, ...field }) => field)),
    ];
  },
  async plan(context, args, create) {
    const { reads, writes, signal } = context;
    const { queue: name, address: home = name } = args;
    const editing = writes.administration?.queues;
    for (const each of [name, home]) requireUsableName(context, each);
    const settings = differing(checkSettings(context, editing?.fields ?? [], args.settings ?? {}), {});
    if ((await reads.inventory.queues(signal)).some((queue) => queue.name === name)) {
      throw invalid(`The queue ${name} already exists.`);
    }
    const addressed = bindsToAddress(context);
    if (!addressed && (home !== name || args.routingType === 'multicast')) {
      throw invalid(`${context.session.identity.product} does not bind a new queue to an address.`);
    }
    const address = addressed ? await findAddress(context, home, signal) : undefined;
    const routingType = args.routingType ?? (address?.routingTypes.join() === 'multicast' ? 'multicast' : 'anycast');
    const siblings = addressed ? await queuesUnder(context, home) : [];
    const sharers = siblings.filter((queue) => queue.address === home && queue.routingType === 'anycast');
    const binding = addressed ? { address: home, routingType } : { address: null, routingType: null };
    return {
      title: `Create the queue ${name}`,
      notes: sentences(
        addressed && `It will be ${routingType}, on the address ${home}${address ? '' : ', which is created too'}.`,
        address && !address.routingTypes.includes(routingType) && `The address becomes ${routingType} as well.`,
        addressed &&
          isWildcard(home, context.reads.inventory.wildcards?.(home)) &&
          'That address is a wildcard, so the queue takes messages sent to all that it matches.',
        routingType === 'anycast' &&
          sharers.length > 0 &&
          `It will take a share of the messages that now go to ${listOf(sharers.map((queue) => queue.name))}.`,
        diffText(settings),
        ...discards(settings),
      ),
      needs: manageNeeds(siblings, 'Adding a queue to an address'),
      label: `the queue ${name}`,
      write: (signal) => create({ name, ...binding, settings }, signal),
      async verify(signal) {
        const queue = await reads.inventory.queue(name, signal);
        if (addressed && (queue.address !== home || queue.routingType !== routingType)) {
          return `the broker made it ${queue.routingType}, on the address ${queue.address}`;
        }
        return editing ? readBackProblem(settings, await editing.read(queue, signal)) : null;
      },
    };
  },
});

export const editQueue = defineChange({
  ...onQueue,
  name: 'editQueue',
  title: 'Edit Queue…',
  description: 'Changes the given settings.',
  label: 'Edit {Queue}…',
  icon: 'settings',
  order: 240,
  group: '5_edit@4',
  words: { label: 'Save', verb: 'change', done: 'changed' },
  arguments: { queue: queueArgument, settings: settingsArgument },
  uses: ({ queues }) => queues,
  async form(context, args) {
    const { reads, writes, signal } = context;
    const editing = writes.administration?.queues;
    const queue = await reads.inventory.queue(args.queue, signal);
    if (!editing) return [];
    return settingsForm(editing.fields, withShownFilter(context, await editing.read(queue, signal), queue.name));
  },
  async plan(context, { queue: name, settings }, editing) {
    const queue = await context.reads.inventory.queue(name, context.signal);
    const current = await editing.read(queue, context.signal);
    const shown = withShownFilter(context, current, name);
    // A stored filter that is given back as it was shown must not be translated, or refused, a second time.
    const changes = differing(checkSettings(context, editing.fields, differing(settings, shown)), current);
    for (const { key, kind, fixed } of editing.fields.filter((field) => field.key in changes)) {
      const setting = `The setting "${key}"`;
      if (fixed)
        throw invalid(`${setting} cannot be changed: ${fixed}.`, 'Create another queue and move the messages.');
      if (changes[key] === null && kind !== 'selector') throw invalid(`${setting} can be changed, but not unset.`);
    }
    if (Object.keys(changes).length === 0) throw invalid(`The queue ${name} already has those settings.`);
    requireNothingDiscarded(queue, changes);
    const losses = discards(changes);
    return {
      title: `Change the queue ${name}`,
      notes: sentences(
        diffText(changes, shown),
        'filter' in changes &&
          'The filter applies to new messages. Those that it turns away are lost unless another queue takes them.',
        ...losses,
        'Every other setting stays as it is.',
      ),
      needs: losses.length > 0 ? [{ on: name, flag: 'delete', purpose: 'Making a queue discard messages' }] : [],
      label: `the queue ${name}`,
      async check(signal) {
        requireUnchanged(`the queue ${name}`, current, await editing.read(queue, signal));
        requireNothingDiscarded(await context.reads.inventory.queue(name, signal), changes);
      },
      write: (signal) => editing.update(queue, changes, signal),
      verify: async (signal) => readBackProblem({ ...current, ...changes }, await editing.read(queue, signal)),
    };
  },
});
