import type { Outcome } from '../../../../base/errors';
import { isTopic, type Layout } from '../../../../model/view/layout';
import { filtered, type List, type Listed } from '../../../../model/view/sections';
import { troubleIn } from '../../../../model/view/containers';
import { producerList } from '../../../../model/view/lists';
import { gapBanners } from '../../../../model/view/overviews';
import type { Block, Button } from '../../../../model/panel/view';
import type { Gap } from '../../../../model/coverage';
import type { Snapshot } from '../../../../engine/reads/snapshots';
import { setting } from '../../../../workbench/settings';
import { listed } from '../../../../workbench/commands/pickers';
import type { Drawing, Page } from '../../../../workbench/panels/page';
import { banner, tabbed, type TabOf } from '../../../../workbench/panels/parts';
import { ShownCounts } from '../../../../workbench/panels/shownCounts';
import { clusterTab } from './cluster';
import { drawSections, readsOf, tableOf } from './sections';

/** `items` is a function for a list that is not read until its tab is opened. `gaps` are why it may be short. */
function listTab<Kind extends keyof Listed>(
  page: Drawing,
  list: List<Kind>,
  items: Outcome<Listed[Kind][]> | (() => Promise<{ value: Listed[Kind][]; reread?: Button[] }>),
  gaps: readonly Gap[] = [],
  emptyWithGaps = 'This list is unavailable.',
): TabOf {
  const unread = typeof items === 'function';
  const empty = gaps.length > 0 ? emptyWithGaps : list.empty;
  return {
    id: list.id,
    label: list.title,
    count: !unread && items.ok && gaps.length === 0 ? items.value.length : null,
    draw: async () => {
      const { value, reread } = unread ? await items() : { value: items, reread: undefined };
      return [...gapBanners(gaps), { ...(await tableOf(page, { list, items: value, empty })), actions: reread }];
    },
  };
}

function tabsOf(page: Drawing, list: Layout['lists'][number], { queues, addresses, diverts, gaps }: Snapshot): TabOf[] {
  const showInternal = setting('showInternal');
  const visible = ({ internal }: { internal: boolean }) => showInternal || !internal;
  if (list.of === 'divert') return [listTab(page, list, diverts)];
  if (list.of === 'address') return [listTab(page, list, filtered(addresses, visible))];
  const value = queues.filter((queue) => visible(queue) && list.holds(queue));
  const missing = gaps.filter((gap) => gap.lists.includes(list.id));
  if (list.rare && value.length === 0 && missing.every(({ lists }) => lists.length > 1)) return [];
  const own = listTab(page, list, { ok: true, value }, missing);
  if (!list.topics) return [own];
  const topics = filtered(addresses, (address) => visible(address) && isTopic(address));
  return [listTab(page, list.topics, topics), own];
}

/** An open list of queues has the counts that the broker left out of it, as far as they have come. */
async function snapshotFor(page: Drawing, counts: ShownCounts): Promise<Snapshot> {
  const snapshot = await counts.snapshot(page);
  const list = snapshot.layout.lists.find(({ id }) => id === page.route.tab);
  counts.isShown = false;
  if (list?.of !== 'queue') return snapshot;
  const lacking = snapshot.queues.filter((queue) => queue.countsSign !== undefined && list.holds(queue));
  return counts.fill(page, snapshot, listed(lacking));
}

export const brokerPage: Page<{ counts: ShownCounts }> = {
  id: 'broker',
  heading: () => ({ kind: 'Broker', title: '' }),
  polls: () => true,
  initialState: () => ({ counts: new ShownCounts() }),
  follow: ({ route, state, engine }, redraw) => state.counts.follow(engine, route, redraw),

  async render(page) {
    const { stats } = page.engine.reads;
    const { scope, caller } = page;
    const snapshot = await snapshotFor(page, page.state.counts);
    const { has, identity, layout, gaps } = snapshot;
    // A list that costs a request for each queue is read when it is opened, and a poll only tells that it has changed.
    const tracked = () => ({ subject: 'List', signs: snapshot.queues.map(({ consumerCount }) => consumerCount) });
    const consumers = has.consumerList
      ? snapshot.consumers
      : () => page.track('consumers', tracked(), () => stats.consumers(scope, undefined, caller));
    const overview = async () => drawSections(page, await layout.overviews.broker(readsOf(page)));
    const content = await tabbed(page, [
      { id: 'overview', label: 'Overview', draw: overview },
      ...layout.lists.flatMap((list) => tabsOf(page, list, snapshot)),
      listTab(page, layout.consumers, consumers, gaps, 'None could be listed.'),
      has.producers && {
        ...listTab(page, producerList, async () => ({ value: await stats.producers(scope, caller) })),
        count: undefined,
      },
      ...snapshot.listings.map(({ id, title, empty }) => ({
        id,
        label: title,
        draw: async (): Promise<Block[]> => {
          const grid = await stats.listing(scope, id, caller);
          const { actions } = await page.offers({ at: 'listingRows', listing: id });
          return [{ type: 'table', id: title, empty, ...grid, rowActions: actions }];
        },
      })),
      has.cluster && { id: 'cluster', label: 'Cluster', draw: () => clusterTab(page, snapshot) },
    ]);
    const { actions, banners = [] } = await page.offers({ at: 'broker', tab: page.route.tab ?? 'overview' });
    const trouble = troubleIn(snapshot.places).map(({ label, hint }) => banner('error', hint ?? label));
    const kind = `${identity.product} ${identity.version}`;
    return {
      kind,
      title: '',
      actions,
      banners: [...trouble, ...banners],
      ...content,
      ...(page.state.counts.isShown && { readAt: snapshot.readAt }),
    };
  },
};
