import type { AddressSettings, Overview, SettingValue } from '../../../../model/capabilities/monitoring';
import { QueuescopeError, unwrap } from '../../../../base/errors';
import type { Address } from '../../../../model/topology';
import { gridOf, type Cell, type ColumnOf } from '../../../../model/view/cells';
import { isTopic } from '../../../../model/view/layout';
import { addressMarks } from '../../../../model/view/marks';
import type { Block } from '../../../../model/panel/view';
import type { Snapshot } from '../../../../engine/reads/snapshots';
import type { Drawing, Page } from '../../../../workbench/panels/page';
import { attempt, refusalNote, tabbed } from '../../../../workbench/panels/parts';
import { failureFacts } from './brokerOverview';
import { topicBlocks } from './laidOut';
import { divertTable, producerTable, queueTable, unroutedCell } from './lists';
import { routeTab, type RouteState } from './route';

const sharing = {
  anycast: 'Anycast: its queues share the messages, and one of them gets each.',
  multicast: 'Multicast: each of its queues gets its own copy.',
};

function producerState(address: Address, settings: AddressSettings | undefined, { resources }: Overview): Cell {
  const blocked = (why: string): Cell => ({ value: `Blocked: ${why}`, tone: 'error' });
  const full = (kind: string) =>
    resources.some((use) => use.kind === kind && (use.used ?? 0) >= (use.limit ?? Infinity));
  if (address.blocked) return blocked('an operator blocked this address');
  if (full('disk')) return blocked('the broker’s disk is over its limit');
  if ((address.limitPercent ?? 0) >= 100 || full('memory')) {
    if (settings?.whenFull === 'block') return blocked('the address is full');
    if (settings?.whenFull === 'fail') return { value: 'Refused: the address is full', tone: 'error' };
    if (settings?.whenFull === 'drop')
      return { value: 'Their messages are dropped: the address is full', tone: 'error' };
  }
  return address.blocked === null
    ? 'Not blocked by a limit. The broker does not tell whether an operator blocked them.'
    : 'Not blocked';
}

async function overviewTab(page: Drawing, address: Address, snapshot: Snapshot): Promise<Block[]> {
  const { stats } = page.engine.reads;
  const { scope, caller } = page;
  const [overview, [settings]] = await Promise.all([
    stats.overview(scope, caller),
    snapshot.has.settings ? stats.settings(scope, [address.name], caller) : [],
  ]);
  const queues = snapshot.queues.filter((queue) => queue.address === address.name);
  const unroutedMeans = overview.unroutedIncludesDropped
    ? 'Unrouted counts the sends that none of this address’s queues took, also where a filter, a disabled queue or a moving divert was the cause.'
    : 'On this version, Unrouted counts only sends made while nothing was bound. What a filter or a disabled queue turned away counts as routed.';
  return [
    {
      type: 'stats',
      stats: [
        { label: 'Routed', cell: address.routedCount, note: 'Since the broker started' },
        { label: 'Unrouted', cell: unroutedCell(address), note: unroutedMeans },
        { label: 'Queues', cell: queues.length },
        { label: 'Memory', format: 'bytes', cell: address.size },
        { label: 'Of its limit', format: 'percent', cell: address.limitPercent },
      ],
    },
    ...(address.unroutedCount
      ? [{ type: 'note', text: `${unroutedMeans} Counters start anew with the broker.` } as const]
      : []),
    {
      type: 'facts',
      title: 'Routing',
      facts: [
        { label: 'Routing type', cell: address.routingTypes.map((type) => sharing[type]).join('\n') || null },
        { label: 'Producers', cell: producerState(address, settings, overview) },
        ...(settings ? failureFacts(settings) : []),
      ],
    },
    await queueTable(page, queues, snapshot.rates, {
      title: 'Queues',
      omit: ['Address'],
      empty: 'No queue is bound to this address.',
    }),
    ...(await attempt(page, async () => {
      const touches = ({ address: from, forwardingAddress }: { address: string; forwardingAddress: string }) =>
        [from, ...forwardingAddress.split(',')].some((name) => name.trim() === address.name);
      const options = { title: 'Diverts', empty: 'No divert leads from or to this address.' };
      return snapshot.has.diverts ? [await divertTable(page, unwrap(snapshot.diverts).filter(touches), options)] : [];
    })),
    ...(await attempt(page, async () => {
      if (!snapshot.has.producers) return [];
      const producers = (await stats.producers(scope, caller)).filter((producer) => producer.address === address.name);
      return [
        await producerTable(page, producers, {
          title: 'Producers',
          omit: ['Address'],
          empty: 'No producer is attached to this address.',
        }),
      ];
    })),
  ];
}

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
    {
      label: 'Default',
      format: 'code',
      hint: 'What applies to every address',
      cell: (key) => shown(defaults.values[key]),
    },
  ];
  const offered = await page.offers({ at: 'settings', address });
  return [
    { type: 'facts', title: 'Where failures go', facts: failureFacts(own) },
    ...refusalNote(offered),
    {
      type: 'table',
      id: 'Settings',
      empty: 'Nothing is set, so built-in values apply.',
      actions: offered.actions,
      ...gridOf(columns, keys, (key) => key),
    },
  ];
}

function absence({ engine, scope }: Drawing, { gaps: [gap], layout }: Snapshot, name: string): QueuescopeError {
  if (gap) return new QueuescopeError('broker', gap.reason);
  return (
    engine.readAccess.explainMissing(scope, { kind: 'topic', name }) ??
    engine.readAccess.explainMissing(scope, { kind: 'address', name }) ??
    new QueuescopeError('not-found', `The ${layout ? 'topic' : 'address'} ${name} does not exist on this broker.`)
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
    const { layout, routingUnknown } = snapshot;
    const overview = async () => [
      ...(await (layout ? topicBlocks(page, layout, snapshot, name) : overviewTab(page, address, snapshot))),
      ...refusalNote(offered),
    ];
    if (routingUnknown !== undefined) {
      const why: Block[] =
        page.route.tab === 'route'
          ? [{ type: 'banner', tone: 'info', text: `There is no route map. ${routingUnknown}` }]
          : [];
      return {
        kind: 'Topic',
        title: name,
        actions: offered.actions,
        banners: offered.banners,
        blocks: [...why, ...(await overview())],
      };
    }
    return {
      kind: !layout ? 'Address' : isTopic(address) ? 'Topic' : 'Destination',
      title: name,
      badges: [
        ...(layout ? [] : address.routingTypes).map((label) => ({ label, tone: 'muted' as const })),
        ...addressMarks(address),
      ],
      actions: [
        page.action({ label: 'Diagnose', icon: 'pulse' }, () => page.go({ page: 'diagnosis', address: name })),
        ...offered.actions,
      ],
      banners: offered.banners,
      ...(await tabbed(page, [
        {
          id: 'overview',
          label: 'Overview',
          draw: overview,
        },
        { id: 'route', label: 'Route', draw: () => routeTab(page, name) },
        snapshot.has.settings && { id: 'settings', label: 'Settings', draw: () => settingsTab(page, name) },
      ])),
    };
  },
};
