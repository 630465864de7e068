import { settle } from '../../base/errors';
import { sumOf } from '../../model/topology';
import {
  brokerFacts,
  brokerSections,
  counterFacts,
  factSections,
  failureFacts,
  summedStats,
} from '../../model/view/overviews';
import type { Section } from '../../model/view/sections';
import type { Layout, PageReads } from '../../model/view/layout';
import { addressOverview } from './addressOverview';
import { addressList, consumers, divertList, queueList, subscriptionList, unroutedHint } from './lists';
import { queueOverview } from './queueOverview';

async function brokerOverview(read: PageReads): Promise<Section[]> {
  const [contents, overview, defaults] = await Promise.all([
    read.contents(),
    read.overview(),
    settle(read.settings(null)),
  ]);
  const { addresses, identity, queues } = contents;
  const value = addresses.ok
    ? sumOf(addresses.value.filter(({ internal }) => !internal).map((each) => each.unroutedCount))
    : null;
  const cell = { value, link: { page: 'broker', tab: 'addresses' }, tone: value ? ('warning' as const) : undefined };
  const failures = defaults.ok
    ? { facts: defaults.value.flatMap(failureFacts) }
    : { facts: [], empty: defaults.error.message };
  return brokerSections([...summedStats(contents), { label: 'Unrouted', cell, note: unroutedHint }], overview, [
    brokerFacts(contents, overview, { label: 'Node id', format: 'code', cell: identity.id }),
    { type: 'facts', title: 'Default dead-letter settings', ...failures },
    counterFacts(queues, 'added', 'acknowledged', 'expired', 'killed'),
    ...factSections(overview.groups),
  ]);
}

export const layout: Layout = {
  lists: [addressList, queueList, subscriptionList, divertList],
  consumers,
  addresses: {
    noun: 'address',
    heading: ({ routingTypes }) => ({
      kind: 'Address',
      badges: routingTypes.map((label) => ({ label, tone: 'muted' })),
    }),
    above: ({ address }) => address,
    listsInternal: true,
    countsUnrouted: true,
  },
  overviews: { broker: brokerOverview, queue: queueOverview, address: addressOverview },
};
