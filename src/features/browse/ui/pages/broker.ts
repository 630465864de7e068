import { unwrap } from '../../../../base/errors';
import type { Block } from '../../../../model/panel/view';
import { known } from '../../../../engine/reads/snapshots';
import { setting } from '../../../../workbench/settings';
import type { Page } from '../../../../workbench/panels/page';
import { tabbed, type TabOf } from '../../../../workbench/panels/parts';
import { brokerOverview } from './brokerOverview';
import { clusterTab } from './cluster';
import { consumersTab, listTabs, troubleBanners } from './laidOut';
import { addressTable, consumerTable, divertTable, producerTable, queueTable } from './lists';

export function visible<T extends { internal: boolean }>(objects: readonly T[]): T[] {
  const all = setting('showInternal');
  return objects.filter(({ internal }) => all || !internal);
}

export const brokerPage: Page = {
  id: 'broker',
  identity: [],
  heading: () => ({ kind: 'Broker', title: '' }),
  polls: () => true,
  initialState: () => ({}),

  async render(page) {
    const { stats } = page.engine.reads;
    const { scope, caller } = page;
    const snapshot = await page.snapshot();
    const { has, rates, identity, layout } = snapshot;
    const queues = visible(snapshot.queues);
    const subscriptions = queues.filter(({ routingType }) => routingType === 'multicast');
    const tab = (id: string, label: string, count: number | undefined, draw: () => Promise<Block>): TabOf => ({
      id,
      label,
      count,
      draw: async () => [await draw()],
    });

    const usualTabs = () => [
      has.addresses &&
        tab('addresses', 'Addresses', visible(known(snapshot.addresses)).length, () =>
          addressTable(page, visible(unwrap(snapshot.addresses)), { empty: 'This broker has no addresses.' }),
        ),
      tab('queues', 'Queues', queues.length, () =>
        queueTable(page, queues, rates, { empty: 'This broker has no queues.' }),
      ),
      tab('subscriptions', 'Subscriptions', subscriptions.length, () =>
        queueTable(page, subscriptions, rates, {
          empty: 'Nothing subscribes to a topic. A subscription is a multicast queue.',
        }),
      ),
      has.diverts &&
        tab('diverts', 'Diverts', known(snapshot.diverts).length, () =>
          divertTable(page, unwrap(snapshot.diverts), { empty: 'This broker has no diverts.' }),
        ),
      tab('consumers', 'Consumers', known(snapshot.consumers).length, () =>
        consumerTable(page, unwrap(snapshot.consumers), { empty: 'No consumer is attached.' }),
      ),
    ];

    const content = await tabbed(page, [
      { id: 'overview', label: 'Overview', draw: () => brokerOverview(page, snapshot) },
      ...(layout ? [...listTabs(page, layout, snapshot, queues), consumersTab(page, layout, snapshot)] : usualTabs()),
      has.producers &&
        tab('producers', 'Producers', undefined, async () =>
          producerTable(page, await stats.producers(scope, caller), { empty: 'No producer is attached.' }),
        ),
      ...snapshot.listings.map(({ id, title, empty }) =>
        tab(id, title, undefined, async () => ({
          type: 'table',
          id: title,
          empty,
          ...(await stats.listing(scope, id, caller)),
          rowActions: (await page.offers({ at: 'listingRows', listing: id })).actions,
        })),
      ),
      has.cluster && { id: 'cluster', label: 'Cluster', draw: () => clusterTab(page, snapshot) },
    ]);
    const { actions, banners } = await page.offers({ at: 'broker', tab: page.route.tab ?? 'overview' });
    return {
      kind: `${identity.product} ${identity.version}`,
      title: '',
      actions,
      banners: [...troubleBanners(snapshot), ...(banners ?? [])],
      ...content,
    };
  },
};
