import { settle } from '../../base/errors';
import type { AddressSettings, Overview } from '../../model/stats';
import type { Address, Divert } from '../../model/topology';
import type { Cell, Fact } from '../../model/view/cells';
import { producerList, sinceStart } from '../../model/view/lists';
import { failureFacts } from '../../model/view/overviews';
import { filtered, type Section } from '../../model/view/sections';
import type { PageReads } from '../../model/view/layout';
import { divertList, queueList, unroutedCell } from './lists';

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

export async function addressOverview(read: PageReads, address: Address): Promise<Section[]> {
  const { name } = address;
  const [contents, overview, [settings], attached] = await Promise.all([
    read.contents(),
    read.overview(),
    read.settings(name),
    settle(read.producers()),
  ]);
  const queues = contents.queues.filter((queue) => queue.address === name);
  const touches = ({ address: from, forwardingAddress }: Divert) =>
    [from, ...forwardingAddress.split(',')].some((each) => each.trim() === name);
  const diverts = filtered(contents.diverts, touches);
  const producers = filtered(attached, (producer) => producer.address === name);
  const unroutedMeans = overview.unroutedIncludesDropped
    ? 'Unrouted counts the sends that none of this address’s queues took, also where a filter, a disabled queue or a moving divert was the cause.'
    : 'On this version, Unrouted counts only sends made while nothing was bound. What a filter or a disabled queue turned away counts as routed.';
  const stats: Fact[] = [
    { label: 'Routed', cell: address.routedCount, note: sinceStart },
    { label: 'Unrouted', cell: unroutedCell(address), note: unroutedMeans },
    { label: 'Queues', cell: queues.length },
    { label: 'Memory', format: 'bytes', cell: address.size },
    { label: 'Of its limit', format: 'percent', cell: address.limitPercent },
  ];
  const routing: Fact[] = [
    { label: 'Routing type', cell: address.routingTypes.map((type) => sharing[type]).join('\n') || null },
    { label: 'Producers', cell: producerState(address, settings, overview) },
    ...(settings ? failureFacts(settings) : []),
  ];
  const note: Section = { type: 'note', text: `${unroutedMeans} Counters start anew with the broker.` };
  const table = (title: string, lack: string) => ({ type: 'rows', title, empty: `${lack} this address.` }) as const;
  return [
    { type: 'stats', stats },
    ...(address.unroutedCount ? [note] : []),
    { type: 'facts', title: 'Routing', facts: routing },
    { ...table('Queues', 'No queue is bound to'), list: queueList, items: queues, owned: true },
    { ...table('Diverts', 'No divert leads from or to'), list: divertList, items: diverts },
    { ...table('Producers', 'No producer is attached to'), list: producerList, items: producers, owned: true },
  ];
}
