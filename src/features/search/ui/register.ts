import { allows } from '../../../model/connection/access';
import { isKind } from '../../../base/errors';
import { search as searchCommand, type ScreenCaller } from '../commands';
import type { Search } from '../search';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { sharedWriting } from '../../../workbench/writes/writing';
import { draftFromArguments } from './draft';
import { exportPresentation } from './exportCommand';
import { offerSearch } from './offers';
import { searchPage } from './page';

/** These say where and how to search. The command's other arguments say what to look for. */
const optionKeys = ['queues', 'mode', 'fields', 'maxScanned', 'maxResults', 'allHeld'];
const criteriaKeys = Object.keys(searchCommand.arguments).filter((key) => !optionKeys.includes(key));

export function register(workbench: Workbench): void {
  const { commands, panels, tree, engine } = workbench;
  panels.addPages(searchPage(workbench.get(sharedWriting)));
  panels.addActions(offerSearch);
  commands.present('export', exportPresentation());

  /** With no arguments to put into the form, a page that is open keeps its draft and results. */
  const open = async (call: Invocation, args: object | undefined, search?: Search) =>
    panels.open(await call.route('search'), { seed: args && { arrival: { draft: draftFromArguments(args), search } } });

  commands.add('searchHere', (call) => {
    const queue = call.text('queue');
    return open(call, queue === undefined ? undefined : { queues: [queue] });
  });

  commands.present('search', {
    ask: (call) => call.scope(),
    // Where the queues are missing, the page asks for them.
    async around(call, run) {
      const { args } = call;
      if (args.queues === undefined) return open(call, criteriaKeys.some((key) => key in args) ? args : undefined);
      let shown: Promise<void> | undefined;
      const caller: ScreenCaller = { ...call.caller, adopt: (search) => void (shown = open(call, args, search)) };
      const result = await run(caller).catch((error: unknown) => {
        // Once the search is on the page, so is its failure.
        if (!shown || isKind(error, 'internal')) throw error;
      });
      await shown;
      return result;
    },
  });

  tree.addContext(({ snapshot, queue, scope }) => {
    const profile = engine.registry.find(scope.connection)?.profile;
    if (!profile || snapshot?.has.browsing === false) return [];
    if (!queue) return ['searchable'];
    const exportable = snapshot?.metadataOnly === undefined && allows(profile, queue.name, 'payload');
    return allows(profile, queue.name, 'browse') ? ['searchable', ...(exportable ? ['exportable'] : [])] : [];
  });
}
