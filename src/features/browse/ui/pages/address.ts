import type { SettingValue } from '../../../../model/stats';
import { notFound, QueuescopeError, unwrap } from '../../../../base/errors';
import { column, gridOf, type ColumnOf } from '../../../../model/view/cells';
import { addressMarks } from '../../../../model/view/marks';
import { failureFacts } from '../../../../model/view/overviews';
import type { Block } from '../../../../model/panel/view';
import type { Snapshot } from '../../../../engine/reads/snapshots';
import type { Drawing, Page } from '../../../../workbench/panels/page';
import { banner, refusalNote, tabbed } from '../../../../workbench/panels/parts';
import { routeTab, type RouteState } from './route';
import { diagnoseButton, drawSections, readsOf } from './sections';

async function settingsTab(page: Drawing, address: string): Promise<Block[]> {
  const [own, defaults] = await page.engine.reads.stats.settings(page.scope, [address, null], page.caller);
  if (!own || !defaults) return [];
  const shown = (value: SettingValue | undefined) =>
    value === undefined ? { value: null, hint: 'Nobody set it.' } : { value: String(value) };
  const differs = (key: string) => own.values[key] !== defaults.values[key];
  const keys = Object.keys({ ...defaults.values, ...own.values }).sort(
    (a, b) => Number(differs(b)) - Number(differs(a)) || a.localeCompare(b),
  );
  const columns: ColumnOf<string>[] = [
    { label: 'Setting', format: 'code', cell: (key) => key, width: 32 },
    {
      label: 'Applies here',
      format: 'code',
      cell: (key) => ({ ...shown(own.values[key]), badges: differs(key) ? [{ label: 'Differs', tone: 'info' }] : [] }),
      width: 24,
    },
    column('Default', (key: string) => shown(defaults.values[key]), {
      format: 'code',
      hint: 'What applies to every address',
    }),
  ];
  const offered = await page.offers({ at: 'settings', address });
  const empty = 'Nothing is set, so built-in values apply.';
  return [
    { type: 'facts', title: 'Where failures go', facts: failureFacts(own) },
    ...refusalNote(offered),
    { type: 'table', id: 'Settings', empty, actions: offered.actions, ...gridOf(columns, keys, (key) => key) },
  ];
}

function absence({ engine, scope }: Drawing, { gaps: [gap], layout }: Snapshot, name: string): QueuescopeError {
  if (gap) return new QueuescopeError('broker', gap.reason);
  return (
    engine.readAccess.explainMissing(scope, { kind: 'topic', name }) ??
    engine.readAccess.explainMissing(scope, { kind: 'address', name }) ??
    notFound(`The ${layout.addresses.noun} ${name} does not exist on this broker.`)
  );
}

export const addressPage: Page<RouteState> = {
  id: 'address',
  identity: ['address'],
  heading: (route) => ({ kind: 'Address', title: route.address ?? '' }),
  polls: () => true,
  initialState: () => ({}),

  async render(page) {
    const name = page.route.address ?? '';
    const snapshot = await page.snapshot();
    const address = unwrap(snapshot.addresses).find((candidate) => candidate.name === name);
    // A preview may be of a send to an address that is not there, and says what would come of it.
    if (!address && page.state.message !== undefined)
      return { kind: 'Address', title: name, blocks: await routeTab(page, name) };
    if (!address) throw absence(page, snapshot, name);
    const offered = await page.offers({ at: 'address', address });
    const { actions, banners } = offered;
    const { layout, routingUnknown } = snapshot;
    const overview = async () => [
      ...(await drawSections(page, await layout.overviews.address(readsOf(page), address))),
      ...refusalNote(offered),
    ];
    if (routingUnknown !== undefined) {
      const why = page.route.tab === 'route' ? [banner('info', `There is no route map. ${routingUnknown}`)] : [];
      return { kind: 'Topic', title: name, actions, banners, blocks: [...why, ...(await overview())] };
    }
    const { kind, badges } = layout.addresses.heading(address);
    return {
      kind,
      title: name,
      badges: [...badges, ...addressMarks(address)],
      actions: [diagnoseButton(page, { address: name }), ...actions],
      banners,
      ...(await tabbed(page, [
        { id: 'overview', label: 'Overview', draw: overview },
        { id: 'route', label: 'Route', draw: () => routeTab(page, name) },
        snapshot.has.settings && { id: 'settings', label: 'Settings', draw: () => settingsTab(page, name) },
      ])),
    };
  },
};
