import type { AddressSettings, ResourceUse } from '../../../../model/capabilities/monitoring';
import { settle } from '../../../../base/errors';
import type { Queue } from '../../../../model/topology';
import { addressLink, type Fact } from '../../../../model/view/cells';
import { cellText } from '../../../../model/view/cellText';
import type { Block, Gauge } from '../../../../model/panel/view';
import type { Snapshot } from '../../../../engine/reads/snapshots';
import type { Drawing } from '../../../../workbench/panels/page';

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

/** Unknown where any part of it is. */
function total(stats: readonly (number | null)[]): number | null {
  return stats.reduce((sum, figure) => (sum === null || figure === null ? null : sum + figure), 0);
}

export function failureFacts({ deadLetterAddress, expiryAddress, maxDeliveryAttempts }: AddressSettings): Fact[] {
  const unset = (hint: string) => ({ value: null, hint });
  return [
    {
      label: 'Dead-letter address',
      cell: addressLink(deadLetterAddress) ?? unset('None is set, so a message that fails is discarded.'),
    },
    {
      label: 'Delivery attempts',
      format: 'count',
      cell: maxDeliveryAttempts ?? unset('Not set, so the built-in limit applies.'),
    },
    {
      label: 'Expiry address',
      cell: addressLink(expiryAddress) ?? unset('None is set, so a message that expires is discarded.'),
    },
  ];
}

export async function brokerOverview(page: Drawing, snapshot: Snapshot): Promise<Block[]> {
  const { stats } = page.engine.reads;
  const { identity, queues, rates, has, layout } = snapshot;
  const [overview, defaults] = await Promise.all([
    stats.overview(page.scope, page.caller),
    settle(has.settings ? stats.settings(page.scope, [null], page.caller) : Promise.resolve([])),
  ]);
  if (overview.stats) {
    const about: Fact[] = [
      { label: 'Product', cell: identity.product },
      { label: 'Version', cell: identity.version },
      { label: 'Reached at', cell: snapshot.node ?? page.profile.location },
    ];
    const gauges = overview.resources.map(gauge);
    const blocks: Block[] = [
      ...(gauges.length > 0 ? [{ type: 'gauges', title: 'Resources', gauges } as const] : []),
      ...[...overview.groups, { title: 'Broker', facts: about }].map((group): Block => ({ type: 'facts', ...group })),
    ];
    return [
      { type: 'stats', stats: overview.stats },
      { type: 'columns', blocks },
    ];
  }
  const sum = (figure: (queue: Queue) => number | null) => total(queues.map(figure));
  const rate = (way: 'in' | 'out') => (rates.size === 0 ? null : total([...rates.values()].map((both) => both[way])));
  const linked = (value: number | null, tab: string) => ({ value, link: { page: 'broker', tab } });
  const unrouted = snapshot.addresses.ok
    ? total(snapshot.addresses.value.filter(({ internal }) => !internal).map((address) => address.unroutedCount))
    : null;

  const facts: Fact[] = [
    {
      label: 'Messages',
      cell: linked(
        sum((queue) => queue.messageCount),
        'queues',
      ),
    },
    { label: 'In flight', cell: sum((queue) => queue.deliveringCount) },
    { label: 'Scheduled', cell: sum((queue) => queue.scheduledCount) },
    {
      label: 'Consumers',
      cell: linked(
        sum((queue) => queue.consumerCount),
        'consumers',
      ),
    },
    { label: 'In', format: 'rate', cell: rate('in'), note: 'Between the last two readings' },
    { label: 'Out', format: 'rate', cell: rate('out'), note: 'Between the last two readings' },
  ];
  if (has.addresses && !layout) {
    const cell = { ...linked(unrouted, 'addresses'), tone: unrouted ? ('warning' as const) : undefined };
    facts.push({ label: 'Unrouted', cell, note: 'Accepted and put in no queue, since the broker started' });
  }
  const about: Fact[] = [
    { label: 'Name', cell: identity.name },
    { label: 'Version', cell: identity.version },
    { label: 'Uptime', format: 'duration', cell: overview.uptimeMs },
    { label: 'Its clock', format: 'time', cell: overview.now },
    ...(layout ? [] : [{ label: 'Node id', format: 'code', cell: identity.id } as const]),
    { label: 'Reached at', cell: snapshot.node ?? page.profile.location },
  ];
  const totals: Fact[] = [
    { label: 'Added', format: 'count', cell: sum((queue) => queue.added) },
    { label: 'Acknowledged', format: 'count', cell: sum((queue) => queue.acknowledged) },
    { label: 'Expired', format: 'count', cell: sum((queue) => queue.expired) },
    ...(layout
      ? []
      : [{ label: 'Out of delivery attempts', format: 'count', cell: sum((queue) => queue.killed) } as const]),
  ];
  const title = 'Default dead-letter settings';
  const failures: Block[] = defaults.ok
    ? defaults.value.map((settings) => ({ type: 'facts', title, facts: failureFacts(settings) }))
    : [{ type: 'facts', title, facts: [], empty: defaults.error.message }];
  return [
    { type: 'stats', stats: facts },
    {
      type: 'columns',
      blocks: [
        { type: 'gauges', title: 'Resources', gauges: overview.resources.map(gauge) },
        { type: 'facts', title: 'Broker', facts: about },
        ...failures,
        { type: 'facts', title: 'Since the broker started', facts: totals },
        ...overview.groups.map((group): Block => ({ type: 'facts', ...group })),
      ],
    },
  ];
}
