import { queueId } from '../../../model/queueScope';
import { publicScope } from '../../../engine/reads/scope';
import { routeSchema } from '../../../model/panel/messages';
import type { Workbench } from '../../../workbench/workbench';
import { askText } from '../../../workbench/prompts/ask';
import { changeSetting } from '../../../workbench/settings';
import type { Invocation } from '../../../workbench/commands/invocation';
import { pickAnyQueue } from './goToQueue';

/** The commands that open pages and arrange the tree. */
export function addViewCommands({ commands, panels, engine, tree }: Workbench): void {
  commands.add('openPage', async (call) =>
    panels.open({ ...routeSchema.parse(call.args.route), ...publicScope(await call.scope()) }),
  );
  const open = async (call: Invocation, page: string, parameters?: Record<string, string | undefined>) =>
    panels.open(await call.route(page, parameters));
  commands.add('openBroker', (call) => open(call, 'broker'));
  commands.add('openQueue', async (call) => open(call, 'queue', { queue: await call.queue(), tab: call.text('tab') }));
  commands.add('openAddress', async (call) => open(call, 'address', { address: await call.address() }));
  commands.add('showRoute', async (call) => open(call, 'address', { address: await call.address(), tab: 'route' }));
  commands.add('goToQueue', async () => panels.open(await pickAnyQueue(engine)));

  commands.add('refresh', async (call) => {
    const named = call.args.connection ?? call.args.connectionId;
    await tree.refresh(named === undefined ? undefined : (await call.scope()).connection, { interactive: !call.quiet });
  });
  commands.add('filter', async (call) => {
    const question = { prompt: 'Show only the names that hold each of these words', value: tree.filter };
    tree.filter = await call.ask('text', () => askText(question));
  });
  commands.add('clearFilter', () => void (tree.filter = ''));
  commands.add('sortByName', () => changeSetting('sortBy', 'name'));
  commands.add('sortByDepth', () => changeSetting('sortBy', 'depth'));
  commands.add('foldNames', () => changeSetting('foldNames', true));
  commands.add('unfoldNames', () => changeSetting('foldNames', false));
  commands.add('showInternal', () => changeSetting('showInternal', true));
  commands.add('hideInternal', () => changeSetting('showInternal', false));
  commands.add('startAutoRefresh', () => changeSetting('autoRefresh', true));
  commands.add('stopAutoRefresh', () => changeSetting('autoRefresh', false));

  const setFavourite = async (call: Invocation, favourite: boolean) => {
    const name = await call.queue();
    const { connection, queueScope: scope } = await call.scope();
    await engine.preferences.setFavourite(connection, queueId({ name, scope }), favourite);
  };
  commands.add('addFavourite', (call) => setFavourite(call, true));
  commands.add('removeFavourite', (call) => setFavourite(call, false));
}
