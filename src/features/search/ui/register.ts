import { allows } from '../../../model/connection/access';
import { isKind } from '../../../base/errors';
import { search as searchCommand, type ScreenCaller } from '../commands';
import type { Search } from '../search';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { sharedWriting } from '../../../workbench/writes/writing';
import { plural } from '../../../base/text';
import { sharedOutOfSight, type Activity } from '../../../workbench/outOfSight';
import { draftFromArguments, queuesText } from './draft';
import { exportPresentation } from './exportCommand';
import { offerSearch } from './offers';
import { searchPage } from './page';

/** These say where and how to search. The command's other arguments say what to look for. */
const optionKeys = ['queues', 'mode', 'fields', 'maxScanned', 'maxResults', 'allHeld'];
const criteriaKeys = Object.keys(searchCommand.arguments).filter((key) => !optionKeys.includes(key));

function runningSearches({ panels }: Workbench, page: ReturnType<typeof searchPage>): Activity[] {
  return panels.visitsTo(page).flatMap(({ route, state: { session } }): Activity[] => {
    if (session.search?.status !== 'running') return [];
    const { request, results } = session.search;
    const text = `Searching ${queuesText(request.queues) || 'every queue'}`;
    const progress = plural(results.hits.length, 'match', 'matches');
    return [{ nouns: ['search', 'searches'], icon: 'search', text, progress, route }];
  });
}

export function register(workbench: Workbench): void {
  const { commands, panels, tree, engine } = workbench;
  const page = searchPage(workbench.get(sharedWriting));
  panels.addPages(page);
  workbench.get(sharedOutOfSight).add(() => runningSearches(workbench, page));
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
