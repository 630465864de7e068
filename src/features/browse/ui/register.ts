import * as z from 'zod';
import type { Workbench } from '../../../workbench/workbench';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Presentation } from '../../../workbench/commands/commands';
import { sharedBodyTabs } from '../../bodies/ui';
import { addressPage } from './pages/address';
import { brokerPage } from './pages/broker';
import { messagePage } from './pages/message';
import { queuePage } from './pages/queue';
import { addMessageCommands, askRef } from './messageCommands';
import { addViewCommands } from './viewCommands';
import { agreeToSize } from './wholeMessage';
import { groupingOf } from '../commands';

/** The pages and commands for looking at a broker. */
export function register(workbench: Workbench): void {
  const { panels } = workbench;
  panels.addPages(brokerPage, addressPage, queuePage, messagePage(workbench.get(sharedBodyTabs)));
  addViewCommands(workbench);
  addMessageCommands(workbench);
  presentReads(workbench);
}

const addressed = z.object({ address: z.string() });

/** The page that each read of the public surface opens when it is not quiet. */
function presentReads({ commands, engine }: Workbench): void {
  const queueTab = (call: Invocation, tab: string, seed?: object) =>
    call.page('queue', { queue: call.text('queue'), tab }, seed);

  const onBrokerOrQueue = (tab: string): Presentation => ({
    ask: (call) => call.scope(),
    opens: (call) => (call.args.queue === undefined ? call.page('broker', { tab }) : queueTab(call, tab)),
  });
  commands.present('listQueues', onBrokerOrQueue('queues'));
  commands.present('listAddresses', onBrokerOrQueue('addresses'));
  commands.present('listDiverts', onBrokerOrQueue('diverts'));
  commands.present('listConsumers', onBrokerOrQueue('consumers'));
  commands.present('listScheduled', { opens: (call) => queueTab(call, 'scheduled') });
  commands.present('listInFlight', { opens: (call) => queueTab(call, 'in-flight') });
  commands.present('listGroups', { opens: (call) => queueTab(call, 'groups') });

  commands.present('browse', {
    opens: (call) =>
      call.args.failure === undefined
        ? queueTab(call, 'messages', { selector: call.text('selector') ?? '', offset: call.args.offset ?? 0 })
        : call.page(
            'failure',
            { queue: call.text('queue'), failure: call.text('failure') },
            { offset: call.args.offset ?? 0 },
          ),
  });

  commands.present('count', {
    opens: (call) => {
      const selector = call.text('selector') ?? '';
      const counting = { grouping: groupingOf(call.text('groupBy') ?? 'origin') };
      return queueTab(call, 'messages', { selector, offset: 0, counting });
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
