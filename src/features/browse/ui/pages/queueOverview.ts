import type { QueueDetail } from '../../../../model/capabilities/monitoring';
import { queueId } from '../../../../model/queueScope';
import type { Queue } from '../../../../model/topology';
import { addressLink, type Cell, type Fact } from '../../../../model/view/cells';
import type { Button, Block } from '../../../../model/panel/view';
import { known, type Snapshot } from '../../../../engine/reads/snapshots';
import type { Drawing } from '../../../../workbench/panels/page';
import { divertTable } from './lists';

/** "groupRebalancePauseDispatch" becomes "Group rebalance pause dispatch". */
function inWords(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (letter) => letter.toUpperCase());
}

function settingCell(value: string): Cell {
  if (value === '-1') return { value: null, hint: 'No limit, or not set.' };
  return value === 'true' ? 'Yes' : value === 'false' ? 'No' : value;
}

/** Of the queues on a dead-letter address, those made for this queue's address come first. */
function deadLetterAction(page: Drawing, queue: Queue, detail: QueueDetail, { queues }: Snapshot): Button[] {
  const bound = queues.filter(
    ({ address, name }) => address !== null && address === detail.deadLetterAddress && name !== queue.name,
  );
  const target =
    bound.find(({ filter }) => filter?.includes(`'${queue.address}'`)) ?? bound.find(({ filter }) => filter === null);
  if (!target) return [];
  const show = async () => {
    const caller = { signal: new AbortController().signal, interactive: true };
    const selector = (await page.engine.reads.messages.failedIn(page.scope, queue.name, caller)) ?? '';
    page.go({ page: 'queue', queue: target.name, tab: 'messages' }, { selector, offset: 0 });
  };
  return [page.action({ label: 'Show Its Dead Letters', hint: `In ${target.name}` }, show)];
}

export async function queueOverview(page: Drawing, queue: Queue): Promise<Block[]> {
  const [snapshot, [detail]] = await Promise.all([
    page.snapshot(),
    page.engine.reads.stats.queueDetails(page.scope, [queue], page.caller),
  ]);
  if (!detail) return [];
  const rates = snapshot.rates.get(queueId(queue));
  const onTab = (value: number | null, tab: string): Cell => ({
    value,
    link: { page: 'queue', queue: queue.name, tab },
  });
  const noAge = queue.waitingCount ? 'The message at the head has no timestamp.' : 'Nothing is waiting.';
  const parts: Fact[] = [
    { label: 'Waiting', cell: onTab(queue.waitingCount, 'messages') },
    { label: 'Scheduled', cell: onTab(queue.scheduledCount, 'scheduled') },
    { label: 'In flight', cell: onTab(queue.deliveringCount, 'in-flight') },
  ];
  const stats: Fact[] = [
    { label: 'Depth', cell: queue.messageCount },
    ...parts,
    {
      label: 'Oldest message',
      format: 'duration',
      cell: detail.oldestAgeMs ?? { value: null, hint: noAge },
      note: 'How long the message at the head has waited, by the broker’s clock',
    },
    { label: 'Consumers', cell: onTab(queue.consumerCount, 'consumers') },
    { label: 'In', format: 'rate', cell: rates?.in ?? null, note: 'Between the last two readings' },
    { label: 'Out', format: 'rate', cell: rates?.out ?? null, note: 'Between the last two readings' },
  ];
  const browsers = known(snapshot.consumers).filter((consumer) => consumer.browser && consumer.queue === queue.name);
  const now: Fact[] = [
    { label: 'Size', format: 'bytes', cell: detail.size },
    ...detail.facts,
    { label: 'Pinned groups', format: 'count', cell: detail.groupCount },
    { label: 'Browsers', format: 'count', cell: snapshot.consumers.ok ? browsers.length : null },
  ];
  const totals: Fact[] = [
    { label: 'Added', format: 'count', cell: queue.added },
    { label: 'Acknowledged', format: 'count', cell: queue.acknowledged },
    { label: 'Expired', format: 'count', cell: queue.expired },
    { label: 'Out of delivery attempts', format: 'count', cell: queue.killed },
  ];
  const routing: Fact[] = [
    { label: 'Address', cell: snapshot.has.addresses ? addressLink(queue.address) : queue.address },
    { label: 'Routing type', cell: queue.routingType },
    { label: 'Filter', format: 'code', cell: queue.filter ?? { value: null, hint: 'It takes every message.' } },
    {
      label: 'Dead-letter address',
      cell: addressLink(detail.deadLetterAddress) ?? { value: 'None: failed messages are discarded', tone: 'warning' },
    },
    { label: 'Expiry address', cell: addressLink(detail.expiryAddress) },
  ];
  const configuration = Object.entries(queue.configuration).map(([key, value]) => ({
    label: inWords(key),
    cell: settingCell(value),
  }));
  const diverts = known(snapshot.diverts).filter(({ address }) => address === queue.address);
  const divertBlocks: Block[] = snapshot.diverts.ok
    ? diverts.length > 0
      ? [await divertTable(page, diverts, { title: 'Diverts that take its messages', omit: ['From'], empty: '' })]
      : []
    : [{ type: 'banner', tone: 'warning', text: `Diverts could not be read. ${snapshot.diverts.error.message}` }];

  return [
    // A last-value queue leaves what is in flight out of its depth.
    { type: 'stats', stats, sum: queue.lastValueKey === null ? parts.length : parts.length - 1 },
    ...divertBlocks,
    {
      type: 'columns',
      blocks: [
        { type: 'facts', title: 'Routing', facts: routing, actions: deadLetterAction(page, queue, detail, snapshot) },
        { type: 'facts', title: 'Since the broker started', facts: totals },
        { type: 'facts', title: 'Now', facts: now },
        { type: 'facts', title: 'Configuration', facts: configuration },
      ],
    },
  ];
}
