import { formatCount, plural } from '../../../base/text';
import { askText } from '../../../workbench/prompts/ask';
import { withCancellableProgress } from '../../../workbench/prompts/progress';
import type { Workbench } from '../../../workbench/workbench';
import { askRef } from '../../browse/ui';
import { requestIn } from '../commands';
import { followPage } from './followPage';
import { offerFollow } from './offers';

export function register({ commands, panels, engine }: Workbench): void {
  panels.addPages(followPage);
  panels.addActions(offerFollow);
  commands.present('follow', {
    async ask(call) {
      const near = panels.activeRoute;
      const { connection } = await call.scope();
      const { args } = call;
      if (args.term !== undefined) return;
      if (args.queue !== undefined || args.ref !== undefined) return askRef(call, engine);
      const open = near?.page === 'message' && near.connection === connection ? near : undefined;
      const prompt = `An order number, or a message, correlation or trace id.${open ? ' Blank for the open message.' : ''}`;
      const validate = (text: string) => (open || text.trim() ? undefined : 'Type what to follow.');
      const term = (await askText({ title: 'Follow', prompt, validate })).trim();
      return Object.assign(args, term ? { term } : { queue: open?.queue, ref: open?.ref });
    },
    around: (_, run) =>
      withCancellableProgress('Following', (signal, report) => {
        const onProgress = (read: number, total: number | null) => {
          if (total) report(`${formatCount(read)} of ${plural(total, 'message')}`, read / total);
          else report(plural(read, 'message'));
        };
        return run({ signal, interactive: true, onProgress });
      }),
    opens: (call) => call.page('follow', {}, { request: requestIn(call.args) }),
  });
}
