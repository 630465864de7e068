import * as z from 'zod';
import { invalid, notFound, QueuescopeError, unsafe } from '../../base/errors';
import { addressMatches, boundTo, forwardingAddresses, splitAddress } from '../../model/routing/bindings';
import { listOf } from '../../base/text';
import type { Divert, Queue } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import { addressArgument, nameArgument } from '../../engine/commands/command';
import { visibilityOf } from '../../engine/reads/shown';
import { needsOn, type ActionContext, type Plan } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { defineChange, requireUnchanged } from './declaration';
import { diverts, queuesUnder, requireAddress } from '../../engine/writes/lookups';
import { differing, diffText, readBackProblem, storedFilter, withShownFilter } from './settingChanges';

const effects = ['copies', 'moves'] as const;
const routingTypes = ['strip', 'pass', 'anycast', 'multicast'] as const;
const divertArgument = nameArgument.describe("The divert's name.");
const editable = {
  filter: z.string().nullable().optional().describe('The selector that a message must match. `null` clears it.'),
  routingType: z.enum(routingTypes).optional().describe('The routing type that a diverted message gets.'),
};
const onDivert = {
  on: ['divert'],
  about: ({ divert }: { divert: string }) => ({ queue: null, subject: divert }),
} as const;

const editableFields = ({ forwardingAddress: to, filter, routingType }: Partial<Divert> = {}): FormField[] => [
  { key: 'forwardingAddress', label: 'To address', kind: 'address', required: true, current: to },
  { key: 'filter', label: 'Filter', kind: 'selector', hint: 'Blank for every message', current: filter },
  {
    key: 'routingType',
    label: 'Routing type',
    kind: 'choice',
    choices: routingTypes,
    descriptions: {
      strip: 'Any queue there may take it',
      pass: 'It keeps its own type',
      anycast: 'Anycast queues only',
      multicast: 'Multicast queues only',
    },
    current: routingType ?? 'strip',
  },
];

/** How its address is read is the broker's setting, not the divert's. */
type Configured = Omit<Divert, 'wildcards'>;

async function findDivert(context: ActionContext, name: string, signal: AbortSignal): Promise<Configured | undefined> {
  const all = (await diverts(context, signal)).map(({ wildcards, ...divert }) => divert);
  return all.find((divert) => divert.name === name);
}

async function requireDivert(context: ActionContext, name: string): Promise<Configured> {
  const divert = await findDivert(context, name, context.signal);
  if (divert) return divert;
  throw notFound(`The divert ${name} does not exist on this broker.`);
}

async function sourcesOf(context: ActionContext, { address }: Divert): Promise<string[]> {
  return (await queuesUnder(context, address)).map(({ name }) => name);
}

function readsBack(context: ActionContext, wanted: Configured) {
  return async (signal: AbortSignal) => {
    const found = await findDivert(context, wanted.name, signal);
    return found ? readBackProblem({ ...wanted }, { ...found }) : 'the broker took the request, but has no such divert';
  };
}

/** The broker accepts a divert that loops or leads nowhere, and then fails or drops every message that it matches. */
async function assess(context: ActionContext, divert: Divert): Promise<Pick<Plan, 'notes' | 'needs'>> {
  const { reads, session, signal } = context;
  const queues = await reads.inventory.queues(signal);
  const others = (await diverts(context, signal)).filter(({ name }) => name !== divert.name);
  const reached = new Set<Queue>();
  const addresses = new Set(forwardingAddresses(divert));
  const type = divert.routingType === 'anycast' || divert.routingType === 'multicast' ? divert.routingType : undefined;
  for (const target of addresses) {
    const { address } = splitAddress(target);
    if (addressMatches(divert.address, address, reads.inventory.wildcards?.(divert.address)))
      throw invalid(`The divert would send messages round in a loop, back to ${address}.`);
    const takers = boundTo(address, queues).filter(
      (queue) => queue.enabled !== false && (!type || queue.routingType === type),
    );
    for (const queue of takers) reached.add(queue);
    for (const next of boundTo(address, others).flatMap(forwardingAddresses)) addresses.add(next);
  }
  const to = listOf(forwardingAddresses(divert));
  if (addresses.size === 0) throw invalid('The argument "forwardingAddress" names no address.');
  if (reached.size === 0 && divert.effect === 'moves') {
    throw unsafe(
      `No queue would take what is moved to ${to}, so those messages would be lost.`,
      'Create or enable a queue there first.',
    );
  }
  const sources = await sourcesOf(context, divert);
  const targets = [...reached].map(({ name }) => name);
  const openness = (name: string) => ['ids', 'masked', 'exact'].indexOf(visibilityOf(session.profile, name));
  const least = Math.min(...[divert.address, ...sources].map(openness));
  const leak = targets.find((name) => openness(name) > least);
  if (leak !== undefined) {
    const problem = `The access rules make ${leak} easier to read than ${divert.address}, so nothing may be diverted there.`;
    throw new QueuescopeError('policy', problem);
  }

  const what = divert.filter === null ? 'Every message' : 'Each matching message';
  const purpose = 'Diverting messages';
  return {
    notes: [
      divert.effect === 'moves'
        ? `${what} sent to ${divert.address} will go to ${to} instead${sources.length > 0 ? `, and no longer reach ${listOf(sources)}` : ''}.`
        : `${what} sent to ${divert.address} will also be copied to ${to}.`,
      targets.length > 0 ? `From there it can reach ${listOf(targets)}.` : 'No queue there would take the copies.',
    ],
    needs: [...needsOn([divert.address, ...sources], 'manage', purpose), ...needsOn(targets, 'send', purpose)],
  };
}

export const createDivert = defineChange({
  ...onDivert,
  on: ['broker', 'address'],
  name: 'createDivert',
  title: 'Create Divert…',
  description: 'Creates a divert.',
  icon: 'add',
  order: 320,
  group: '5_edit@3',
  folder: 'diverts',
  buttonAt: { diverts: true },
  words: { label: 'Create', verb: 'create', done: 'created' },
  storable: { anywhere: ['divert', 'forwardingAddress', 'effect', 'routingType'] },
  arguments: {
    divert: divertArgument,
    address: addressArgument,
    forwardingAddress: nameArgument.describe('Where the messages go.'),
    effect: z.enum(effects).describe("Whether the address's own queues lose the message."),
    ...editable,
  },
  uses: ({ diverts }) => diverts,
  form: (_, { address }) => [
    { key: 'divert', label: 'Name', kind: 'text', required: true },
    { key: 'address', label: 'From address', kind: 'address', required: true, current: address },
    {
      key: 'effect',
      label: 'Effect',
      kind: 'choice',
      choices: effects,
      descriptions: { copies: 'Both addresses get the message', moves: 'The first address no longer gets it' },
      required: true,
    },
    ...editableFields(),
  ],
  async plan(context, { divert: name, address, forwardingAddress, effect, filter, routingType = 'strip' }, editing) {
    const { reads, signal } = context;
    // The broker keeps one set of names for both, and only logs a clash.
    const bindings = [...(await diverts(context, signal)), ...(await reads.inventory.queues(signal))];
    if (bindings.some((binding) => binding.name === name))
      throw invalid(`A divert or queue named ${name} already exists.`);
    await requireAddress(context, address);
    const divert = {
      name,
      routingName: name,
      address,
      forwardingAddress,
      effect,
      filter: storedFilter(context, filter),
      routingType,
      transformer: null,
    };
    const { notes, needs } = await assess(context, divert);
    return {
      title: `Create the divert ${name}`,
      notes: sentences(...notes, divert.filter && `Filter: ${divert.filter}`),
      needs,
      label: `the divert ${name}`,
      write: (signal) => editing.create(divert, signal),
      verify: readsBack(context, divert),
    };
  },
});

export const editDivert = defineChange({
  ...onDivert,
  name: 'editDivert',
  title: 'Edit Divert…',
  description: 'Changes a divert.',
  icon: 'edit',
  order: 500,
  group: '5_edit@7',
  words: { label: 'Save', verb: 'change', done: 'changed' },
  storable: { anywhere: ['divert', 'forwardingAddress', 'routingType'] },
  arguments: {
    divert: divertArgument,
    forwardingAddress: nameArgument.optional().describe('Where the messages go from now on.'),
    ...editable,
  },
  uses: ({ diverts }) => diverts,
  form: async (context, { divert }) =>
    editableFields(withShownFilter(context, await requireDivert(context, divert), null)),
  async plan(context, { divert: name, forwardingAddress, filter, routingType }, editing) {
    const before = await requireDivert(context, name);
    if (before.transformer) {
      throw unsafe(
        `The divert ${name} has a transformer, which a change from here would drop.`,
        "Change it in the broker's configuration.",
      );
    }
    const shown = withShownFilter(context, before, null);
    const after = {
      ...before,
      forwardingAddress: forwardingAddress ?? before.forwardingAddress,
      filter: filter === undefined || filter === shown.filter ? before.filter : storedFilter(context, filter),
      routingType: routingType ?? before.routingType,
    };
    const changes = differing(after, { ...before });
    if (Object.keys(changes).length === 0) throw invalid(`The divert ${name} already has those settings.`);
    const { notes, needs } = await assess(context, after);
    return {
      title: `Change the divert ${name}`,
      notes: [diffText(changes, { ...shown }), ...notes],
      needs,
      label: `the divert ${name}`,
      check: async (signal) => requireUnchanged(`the divert ${name}`, before, await findDivert(context, name, signal)),
      write: (signal) => editing.update(after, signal),
      verify: readsBack(context, after),
    };
  },
});

export const deleteDivert = defineChange({
  ...onDivert,
  name: 'deleteDivert',
  title: 'Delete Divert',
  description: 'Deletes a divert.',
  icon: 'trash',
  order: 510,
  group: '9_remove@6',
  destructive: true,
  words: { label: 'Delete', verb: 'delete', done: 'deleted' },
  reason: 'always',
  storable: { anywhere: ['divert'] },
  arguments: { divert: divertArgument },
  uses: ({ diverts }) => diverts,
  async plan(context, { divert: name }, editing) {
    const divert = await requireDivert(context, name);
    const sources = await sourcesOf(context, divert);
    return {
      title: `Delete the divert ${name}`,
      notes: sentences(
        `It ${divert.effect} messages from ${divert.address} to ${divert.forwardingAddress}, which will get no more of them.`,
        divert.effect === 'moves' && sources.length > 0 && `They will reach ${listOf(sources)} instead.`,
        sources.length === 0 &&
          `No queue is bound to ${divert.address}, so they will be lost unless another divert takes them.`,
        "A divert that the broker's configuration declares comes back at a restart.",
      ),
      needs: needsOn([divert.address, ...sources], 'manage', 'Deleting a divert'),
      label: `the divert ${name}`,
      check: async (signal) => requireUnchanged(`the divert ${name}`, divert, await findDivert(context, name, signal)),
      write: (signal) => editing.delete(divert, signal),
      verify: async (signal) =>
        (await findDivert(context, name, signal)) ? 'the broker took the request, but the divert still exists' : null,
    };
  },
});
