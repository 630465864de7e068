import * as z from 'zod';
import { groupingOf } from '../commands';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { askRef } from './messageCommands';
import { agreeToSize } from './wholeMessage';

const addressed = z.object({ address: z.string() });

/** The page that each read of the public surface opens when it is not quiet. */
export function presentReads({ commands, engine }: Workbench): void {
  const queuePage = (call: Invocation, tab: string, seed?: object) =>
    call.page('queue', { queue: call.text('queue'), tab }, seed);

  const lists = [
    ['listQueues', 'queues'],
    ['listAddresses', 'addresses'],
    ['listDiverts', 'diverts'],
    ['listConsumers', 'consumers'],
  ] as const;
  for (const [name, tab] of lists) {
    commands.present(name, {
      ask: (call) => call.scope(),
      opens: (call) => (call.args.queue === undefined ? call.page('broker', { tab }) : queuePage(call, tab)),
    });
  }

  const held = [
    ['listScheduled', 'scheduled'],
    ['listInFlight', 'in-flight'],
    ['listGroups', 'groups'],
  ] as const;
  for (const [name, tab] of held) commands.present(name, { opens: (call) => queuePage(call, tab) });

  commands.present('browse', {
    opens: (call) =>
      queuePage(call, 'messages', { selector: call.text('selector') ?? '', offset: call.args.offset ?? 0 }),
  });

  commands.present('count', {
    opens: (call) => {
      const selector = call.text('selector') ?? '';
      const counting = { grouping: groupingOf(call.text('groupBy') ?? 'origin'), selector };
      return queuePage(call, 'messages', { selector, offset: 0, counting });
    },
  });

  commands.present('openMessage', {
    ask: async (call) => agreeToSize(call, engine, await askRef(call, engine)),
    opens: (call) => call.page('message', { queue: call.text('queue'), ref: call.text('ref') }, { loadAnyway: true }),
  });

  commands.present('previewRoute', {
    ask: async (call) => {
      await call.scope();
      if (addressed.safeParse(call.args.message).success) return;
      await call.address('address', 'Preview a message to which address?');
    },
    // With no message yet, the page's form asks for it.
    around: async (call, run) => (call.args.message === undefined ? undefined : run(call.caller)),
    opens: (call) => {
      const { message } = call.args;
      const address = call.text('address') ?? addressed.parse(message).address;
      const seed = { asking: true, message: message === undefined ? undefined : JSON.stringify(message, null, 2) };
      return call.page('address', { address, tab: 'route' }, seed);
    },
  });
}
