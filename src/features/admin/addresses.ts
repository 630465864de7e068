import * as z from 'zod';
import { invalid, unsafe } from '../../base/errors';
import { forwardingAddresses } from '../../model/routing/bindings';
import { listOf } from '../../base/text';
import type { RoutingType } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import { addressArgument } from '../../engine/commands/command';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { defineChange } from './declaration';
import {
  diverts,
  findAddress,
  manageNeeds,
  queuesUnder,
  requireAddress,
  requireUsableName,
} from '../../engine/writes/lookups';
import { routingTypes } from './queues';

export const onAddress = {
  on: ['address'],
  about: ({ address }: { address: string }) => ({ queue: null, subject: address }),
} as const;

const typesArgument = z
  .array(z.enum(routingTypes))
  .min(1)
  .transform((given) => routingTypes.filter((type) => given.includes(type)))
  .describe('The ways in which it routes.');

const typesField = (current: RoutingType[]): FormField => ({
  key: 'routingTypes',
  label: 'Routing types',
  kind: 'choices',
  choices: routingTypes,
  descriptions: { anycast: 'Its queues share the messages', multicast: 'Each of its queues gets a copy' },
  required: true,
  current,
});

function hasTypes(context: ActionContext, name: string, wanted: RoutingType[]) {
  return async (signal: AbortSignal) => {
    const found = (await findAddress(context, name, signal))?.routingTypes;
    if (found?.join() === wanted.join()) return null;
    return `the broker took the request, but the address ${found ? `is ${listOf(found)}` : 'does not exist'}`;
  };
}

export const createAddress = defineChange({
  ...onAddress,
  on: ['broker'],
  name: 'createAddress',
  title: 'Create Address…',
  description: 'Creates an address.',
  icon: 'add',
  order: 310,
  group: '5_edit@2',
  folder: 'addresses',
  buttonAt: { addresses: true },
  words: { label: 'Create', verb: 'create', done: 'created' },
  storable: { anywhere: ['routingTypes'] },
  arguments: { address: addressArgument, routingTypes: typesArgument },
  uses: ({ addresses }) => addresses,
  form: () => [{ key: 'address', label: 'Name', kind: 'text', required: true }, typesField(['anycast'])],
  async plan(context, { address: name, routingTypes: types }, addresses) {
    requireUsableName(context, name);
    if (await findAddress(context, name, context.signal)) throw invalid(`The address ${name} already exists.`);
    return {
      title: `Create the address ${name}`,
      notes: [`It will be ${listOf(types)}. It keeps no message until a queue is bound to it.`],
      label: `the address ${name}`,
      write: (signal) => addresses.create(name, types, signal),
      verify: hasTypes(context, name, types),
    };
  },
});

export const editAddress = defineChange({
  ...onAddress,
  name: 'editAddress',
  title: 'Edit Address…',
  description: 'Changes the routing types.',
  icon: 'edit',
  order: 440,
  group: '5_edit@5',
  words: { label: 'Save', verb: 'change', done: 'changed' },
  storable: { anywhere: ['routingTypes'] },
  arguments: { address: addressArgument, routingTypes: typesArgument },
  uses: ({ addresses }) => addresses?.update?.bind(addresses),
  form: async (context, { address }) => [typesField((await requireAddress(context, address)).routingTypes)],
  async plan(context, { address: name, routingTypes: types }, update) {
    const address = await requireAddress(context, name);
    if (address.routingTypes.join() === types.join()) throw invalid(`The address ${name} is already ${listOf(types)}.`);
    const queues = await queuesUnder(context, name);
    const stranded = queues.filter(
      (queue) => queue.address === name && queue.routingType && !types.includes(queue.routingType),
    );
    if (stranded.length > 0) {
      const names = listOf(stranded.map((queue) => queue.name));
      throw invalid(`The address ${name} must stay ${stranded[0]?.routingType} for the sake of ${names}.`);
    }
    return {
      title: `Change the address ${name}`,
      notes: [`Routing types: ${listOf(address.routingTypes)} → ${listOf(types)}`],
      needs: manageNeeds(queues, 'Changing an address'),
      label: `the address ${name}`,
      write: (signal) => update(name, types, signal),
      verify: hasTypes(context, name, types),
    };
  },
});

export const deleteAddress = defineChange({
  ...onAddress,
  name: 'deleteAddress',
  title: 'Delete Address',
  description: 'Deletes an address that has nothing bound.',
  icon: 'trash',
  order: 490,
  group: '9_remove@5',
  destructive: true,
  deletesDestination: true,
  words: { label: 'Delete', verb: 'delete', done: 'deleted' },
  reason: 'always',
  arguments: { address: addressArgument },
  uses: ({ addresses }) => addresses,
  async plan(context, { address: name }, addresses) {
    const requireUnbound = async (signal: AbortSignal) => {
      const bound = [...(await queuesUnder(context, name, signal)), ...(await diverts(context, signal))];
      const names = bound.filter(({ address }) => address === name).map((binding) => binding.name);
      if (names.length === 0) return;
      throw unsafe(
        `The address ${name} still has ${listOf(names)} bound to it.`,
        'Delete its queues and diverts first. Delete Topic takes all its subscriptions, with a safety copy.',
      );
    };
    await requireAddress(context, name);
    await requireUnbound(context.signal);
    const all = await diverts(context, context.signal);
    const feeders = all.filter((divert) => forwardingAddresses(divert).includes(name));
    return {
      title: `Delete the address ${name}`,
      notes: sentences(
        'No queue is bound to it, so no message is deleted. Where the broker creates addresses on demand, a client can bring it back.',
        feeders.length > 0 && `The divert ${listOf(feeders.map((divert) => divert.name))} still forwards to it.`,
      ),
      label: `the address ${name}`,
      check: requireUnbound,
      write: (signal) => addresses.delete(name, signal),
      verify: async (signal) =>
        (await findAddress(context, name, signal)) ? 'the address still exists, or a client created it again' : null,
    };
  },
});
