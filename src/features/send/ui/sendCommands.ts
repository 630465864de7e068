import * as z from 'zod';
import { bodyArguments } from '../input';
import type { Workbench } from '../../../workbench/workbench';
import { askDestination, askOnce } from './sendDestination';
import { requireAvailable } from '../../../workbench/writes/presentations';
import type { Writing } from '../../../workbench/writes/writing';
import { openForm } from '../../../workbench/writes/openForm';
import { askQueueOrAddress } from '../../../workbench/commands/queueOrAddress';

export function presentSend(workbench: Workbench, writing: Writing): void {
  workbench.commands.present('send', {
    ask: (call) => call.scope(),
    async around(call, run) {
      const file = call.text('file');
      const isSettled = ['queue', 'address', 'toOrigin', 'dryRun'].some((key) => call.args[key]);
      if (file !== undefined && !isSettled) {
        const input = { file, ...z.object(bodyArguments).safeParse(call.args).data };
        await askOnce(() => askDestination(call, workbench.engine, input));
      }
      if (call.args.message !== undefined || file !== undefined) return writing.follow(call.args, run);
      await askQueueOrAddress(call, workbench.engine, 'Send to which queue or address?');
      await requireAvailable(workbench, 'send', call);
      return openForm(workbench.panels, 'send', 'send', call);
    },
  });
}
