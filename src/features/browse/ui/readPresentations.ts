import * as z from 'zod';
import { known, type Snapshot } from '../../../engine/reads/snapshots';
import { groupingOf } from '../commands';
import type { Engine } from '../../../engine/engine';
import type { Invocation } from '../../../workbench/commands/invocation';
import { describeQueue, listed } from '../../../workbench/commands/pickers';
import type { Ui } from '../../../workbench/feature';
import { pick, type Choice } from '../../../workbench/prompts/ask';
import { askRef } from './messageCommands';
import { agreeToSize } from './wholeMessage';

export type QueueOrAddress = { queue: string; scope?: string } | { address: string };

/** Puts `queue` or `address` into the arguments, where neither is there. */
export async function askQueueOrAddress(call: Invocation, { reads }: Engine, placeholder: string): Promise<void> {
  const scope = await call.scope();
  if (call.quiet || call.args.queue !== undefined || call.args.address !== undefined) return;
  const choices = reads.snapshots.read(scope, call.caller, 5000).then(targetChoices);
  Object.assign(call.args, await pick(choices, { placeholder }));
}

export function targetChoices({ queues, addresses }: Snapshot): Choice<QueueOrAddress>[] {
  return [
    ...listed(queues).map((queue) => ({
      label: queue.name,
      icon: 'inbox',
      description: `queue · ${describeQueue(queue)}`,
      value: { queue: queue.name, scope: queue.scope },
    })),
    ...listed(known(addresses)).map(({ name }) => ({
      label: name,
      icon: 'mention',
      description: 'address',
      value: { address: name },
    })),
  ];
}

const addressed = z.object({ address: z.string() });

/** The page that each read of the public surface opens when it is not quiet. */
export function presentReads({ commands, panels, engine }: Ui): void {
  const openQueue = async (call: Invocation, tab: string, seed?: object) =>
    panels.open(await call.route('queue', { queue: await call.queue(), tab }), { seed });

  const lists = {
    listQueues: 'queues',
    listAddresses: 'addresses',
    listDiverts: 'diverts',
    listConsumers: 'consumers',
  };
  for (const [name, tab] of Object.entries(lists)) {
    commands.present(name, {
      ask: (call) => call.scope(),
      show: async (call) =>
        call.args.queue === undefined ? panels.open(await call.route('broker', { tab })) : openQueue(call, tab),
    });
  }

  for (const [name, tab] of Object.entries({
    listScheduled: 'scheduled',
    listInFlight: 'in-flight',
    listGroups: 'groups',
  })) {
    commands.present(name, { show: (call) => openQueue(call, tab) });
  }

  commands.present('browse', {
    show: (call) =>
      openQueue(call, 'messages', { selector: call.text('selector') ?? '', offset: call.args.offset ?? 0 }),
  });

  commands.present('count', {
    show: (call) => {
      const selector = call.text('selector') ?? '';
      const counting = { grouping: groupingOf(call.text('groupBy') ?? 'origin'), selector };
      return openQueue(call, 'messages', { selector, offset: 0, counting });
    },
  });

  commands.present('openMessage', {
    ask: async (call) => agreeToSize(call, engine, await askRef(call, engine)),
    show: async (call) =>
      panels.open(await call.route('message', { queue: call.text('queue'), ref: call.text('ref') }), {
        seed: { loadAnyway: true },
      }),
  });

  commands.present('diagnose', {
    ask: (call) => askQueueOrAddress(call, engine, 'Diagnose which queue or address?'),
    show: async (call, report) => {
      const route = await call.route('diagnosis', { queue: call.text('queue'), address: call.text('address') });
      panels.open(route, { seed: { fresh: report } });
    },
  });

  commands.present('previewRoute', {
    ask: async (call) => {
      await call.scope();
      if (addressed.safeParse(call.args.message).success) return;
      await call.address('address', 'Preview a message to which address?');
    },
    // With no message yet, the page's form asks for it.
    around: async (call, run) => (call.args.message === undefined ? undefined : run(call.caller)),
    show: async (call) => {
      const { message } = call.args;
      const address = call.text('address') ?? addressed.parse(message).address;
      const seed = { asking: true, message: message === undefined ? undefined : JSON.stringify(message, null, 2) };
      panels.open(await call.route('address', { address, tab: 'route' }), { seed });
    },
  });
}
