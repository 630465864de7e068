import type { Queue } from '../../model/topology';
import { addressLink, type Cell, type Fact } from '../../model/view/cells';
import { counterFacts } from '../../model/view/overviews';
import type { Section } from '../../model/view/sections';
import { onTab, type Contents, type PageReads } from '../../model/view/layout';
import { divertList } from './lists';

/** "groupRebalancePauseDispatch" becomes "Group rebalance pause dispatch". */
function inWords(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (letter) => letter.toUpperCase());
}

function settingCell(value: string): Cell {
  if (value === '-1') return { value: null, hint: 'No limit, or not set.' };
  return value === 'true' ? 'Yes' : value === 'false' ? 'No' : value;
}

/** Of the queues on a dead-letter address, those made for this queue's address come first. */
function deadLettersOf(queue: Queue, deadLetterAddress: string | null, { queues }: Contents) {
  const bound = queues.filter(
    ({ address, name }) => address !== null && address === deadLetterAddress && name !== queue.name,
  );
  const target =
    bound.find(({ filter }) => filter?.includes(`'${queue.address}'`)) ?? bound.find(({ filter }) => filter === null);
  return target && { from: queue.name, in: target.name };
}

function divertsFrom(queue: Queue, { diverts }: Contents): Section[] {
  if (!diverts.ok)
    return [{ type: 'banner', tone: 'warning', text: `Diverts could not be read. ${diverts.error.message}` }];
  const items = diverts.value.filter(({ address }) => address === queue.address);
  const title = 'Diverts that take its messages';
  return items.length > 0 ? [{ type: 'rows', list: divertList, items, title, owned: true }] : [];
}

export async function queueOverview(read: PageReads, queue: Queue): Promise<Section[]> {
  const [contents, [detail]] = await Promise.all([read.contents(), read.details(queue)]);
  if (!detail) return [];
  const { consumers } = contents;
  const noAge = queue.waitingCount ? 'The message at the head has no timestamp.' : 'Nothing is waiting.';
  const parts: Fact[] = [
    { label: 'Waiting', cell: onTab(queue, queue.waitingCount, 'messages') },
    { label: 'Scheduled', cell: onTab(queue, queue.scheduledCount, 'scheduled') },
    { label: 'In flight', cell: onTab(queue, queue.deliveringCount, 'in-flight') },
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
    { label: 'Consumers', cell: onTab(queue, queue.consumerCount, 'consumers') },
  ];
  const browsers = consumers.ok ? consumers.value.filter((each) => each.browser && each.queue === queue.name) : null;
  const now: Fact[] = [
    { label: 'Size', format: 'bytes', cell: detail.size },
    ...detail.facts,
    { label: 'Pinned groups', format: 'count', cell: detail.groupCount },
    { label: 'Browsers', format: 'count', cell: browsers?.length ?? null },
  ];
  const routing: Fact[] = [
    { label: 'Address', cell: addressLink(queue.address) },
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
  const deadLetters = deadLettersOf(queue, detail.deadLetterAddress, contents);
  const sections: Section[] = [
    { type: 'facts', title: 'Routing', facts: routing, deadLetters },
    counterFacts([queue], 'added', 'acknowledged', 'expired', 'killed'),
    { type: 'facts', title: 'Now', facts: now },
    { type: 'facts', title: 'Configuration', facts: configuration },
  ];
  return [
    // A last-value queue leaves what is in flight out of its depth.
    { type: 'stats', stats, sum: queue.lastValueKey === null ? parts.length : parts.length - 1 },
    ...divertsFrom(queue, contents),
    { type: 'columns', sections },
  ];
}
