import type { AddressSettings, Overview, ResourceUse } from '../stats';
import { sumOf, type Address, type Queue } from '../topology';
import { addressLink, type Cell, type Fact, type FactGroup } from './cells';
import { cellText } from './cellText';
import { sinceStart } from './lists';
import type { Gauge } from '../panel/view';
import type { Section } from './sections';
import { isTopic, type AddressLook, type Contents, type LocatedOverview, type PageReads } from './layout';
import type { Gap } from '../coverage';

/** The overviews that several brokers share, and their parts. */

const nearlyFull = 0.85;

function gauge({ label, unit, used, limit, atLimit }: ResourceUse): Gauge {
  const shown = (value: number | null) => cellText(value, unit, 'utc');
  if (used === null || limit === null) {
    const note = limit === null ? 'No limit is set.' : atLimit;
    return { label, fraction: null, text: used === null ? 'Not measured' : shown(used), note };
  }
  const fraction = used / limit;
  const tone = fraction >= 1 ? 'error' : fraction >= nearlyFull ? 'warning' : undefined;
  const verdict = fraction >= 1 ? 'Full: ' : tone ? 'Nearly full: ' : '';
  const text =
    unit === 'percent'
      ? `${shown(used)} used${limit === 100 ? '' : `, limit ${shown(limit)}`}`
      : `${shown(used)} of ${shown(limit)}`;
  return { label, fraction, tone, text: verdict + text, note: atLimit };
}

export function failureFacts({ deadLetterAddress, expiryAddress, maxDeliveryAttempts }: AddressSettings): Fact[] {
  const fact = (label: string, cell: Cell, hint: string): Fact => ({ label, cell: cell ?? { value: null, hint } });
  return [
    fact('Dead-letter address', addressLink(deadLetterAddress), 'None is set, so a message that fails is discarded.'),
    { ...fact('Delivery attempts', maxDeliveryAttempts, 'Not set, so the built-in limit applies.'), format: 'count' },
    fact('Expiry address', addressLink(expiryAddress), 'None is set, so a message that expires is discarded.'),
  ];
}

export function factSections(groups: readonly FactGroup[]): Section[] {
  return groups.map((group) => ({ type: 'facts', ...group }));
}

export function gapBanners(gaps: readonly Gap[]): Extract<Section, { type: 'banner' }>[] {
  return gaps.map(({ reason }) => ({ type: 'banner', tone: 'warning', text: reason }));
}

function rateFacts(rate: (way: 'in' | 'out') => number | null): Fact[] {
  const note = 'Between the last two readings';
  return [
    { label: 'In', format: 'rate', cell: rate('in'), note },
    { label: 'Out', format: 'rate', cell: rate('out'), note },
  ];
}

const counters = {
  added: 'Added',
  acknowledged: 'Acknowledged',
  expired: 'Expired',
  killed: 'Out of delivery attempts',
};

export function counterFacts(queues: readonly Queue[], ...keys: (keyof typeof counters)[]): Section {
  const sum = (key: keyof typeof counters) => sumOf(queues.map((queue) => queue[key]));
  return {
    type: 'facts',
    title: sinceStart,
    facts: keys.map((key) => ({ label: counters[key], format: 'count', cell: sum(key) })),
  };
}

/** The headline of a broker that gives none of its own. */
export function summedStats({ queues, rates }: Contents): Fact[] {
  const sum = (key: `${'message' | 'delivering' | 'scheduled' | 'consumer'}Count`) =>
    sumOf(queues.map((queue) => queue[key]));
  return [
    { label: 'Messages', cell: { value: sum('messageCount'), link: { page: 'broker', tab: 'queues' } } },
    { label: 'In flight', cell: sum('deliveringCount') },
    { label: 'Scheduled', cell: sum('scheduledCount') },
    { label: 'Consumers', cell: { value: sum('consumerCount'), link: { page: 'broker', tab: 'consumers' } } },
    ...rateFacts((way) => (rates.size === 0 ? null : sumOf([...rates.values()].map((both) => both[way])))),
  ];
}

export function brokerFacts({ identity }: Contents, overview: LocatedOverview, ...own: Fact[]): Section {
  const facts: Fact[] = [
    { label: 'Name', cell: identity.name },
    { label: 'Version', cell: identity.version },
    { label: 'Uptime', format: 'duration', cell: overview.uptimeMs },
    { label: 'Its clock', format: 'time', cell: overview.now },
    ...own,
    { label: 'Reached at', cell: overview.location },
  ];
  return { type: 'facts', title: 'Broker', facts };
}

export function brokerSections(stats: Fact[], { resources }: Overview, sections: Section[]): Section[] {
  const gauges: Section[] =
    resources.length > 0 ? [{ type: 'gauges', title: 'Resources', gauges: resources.map(gauge) }] : [];
  return [
    { type: 'stats', stats },
    { type: 'columns', sections: [...gauges, ...sections] },
  ];
}

/** For a broker whose `Overview` has `stats`. */
export async function reportedBroker(read: PageReads): Promise<Section[]> {
  const [{ identity }, overview] = await Promise.all([read.contents(), read.overview()]);
  const facts: Fact[] = [
    { label: 'Product', cell: identity.product },
    { label: 'Version', cell: identity.version },
    { label: 'Reached at', cell: overview.location },
  ];
  return brokerSections(overview.stats ?? [], overview, factSections([...overview.groups, { title: 'Broker', facts }]));
}

/** For an adapter that has `sheet`. */
export async function reportedQueue(read: PageReads, queue: Queue): Promise<Section[]> {
  const { stats, groups } = await read.sheet(queue);
  return [
    { type: 'stats', stats },
    { type: 'columns', sections: factSections(groups) },
  ];
}

/** For a broker where a topic is no more than its subscriptions. */
export async function topicOverview(read: PageReads, { name }: Address): Promise<Section[]> {
  const { layout, queues, gaps } = await read.contents();
  const bound = queues.filter(({ address, fedBy }) => address === name || fedBy?.includes(name));
  const tables = layout.lists.flatMap((list): Section[] => {
    if (list.of !== 'queue') return [];
    const items = bound.filter((queue) => list.holds(queue));
    return items.length > 0 ? [{ type: 'rows', list, items, title: list.byTopic ? 'Subscriptions' : list.title }] : [];
  });
  const none: Section = { type: 'state', icon: 'rss', title: 'Nothing subscribes to this topic.' };
  return [...gapBanners(gaps), ...(tables.length > 0 ? tables : [none])];
}

export const asTopics: AddressLook = {
  noun: 'topic',
  heading: (address) => ({ kind: isTopic(address) ? 'Topic' : 'Destination', badges: [] }),
  above: ({ address, routingType }) => (routingType === 'anycast' ? null : address),
  // The broker may keep several of its own for each queue.
  listsInternal: false,
  countsUnrouted: false,
};
