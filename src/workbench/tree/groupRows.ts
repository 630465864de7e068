import { queueId } from '../../model/queueScope';
import type { Address, Consumer, Divert, Queue } from '../../model/topology';
import { isTopic, type Layout, type QueueList } from '../../model/view/layout';
import { queueMarks } from '../../model/view/marks';
import { filtered, type List } from '../../model/view/sections';
import type { QueueContainer } from '../../model/view/containers';
import { known, type Snapshot } from '../../engine/reads/snapshots';
import { compareNames } from '../commands/pickers';
import { capped, rowOf, type Arrangement, type Group, type Heading } from './group';
import {
  addressRow,
  consumerRow,
  divertRow,
  divertsFrom,
  marksOfAddress,
  noticeRow,
  queueRow,
  topicRow,
  rowUnder,
} from './objectRows';
import type { Row } from './row';

/** The rows under a broker, as its `Layout` lists them. */

interface Tree extends Arrangement {
  snapshot: Snapshot;
}

const nameOf = ({ name }: { name: string }) => name;

function ordered<T extends { name: string }>({ sortBy }: Tree, items: T[], depth: (item: T) => number): T[] {
  return items.toSorted((a, b) => (sortBy === 'depth' ? depth(b) - depth(a) : 0) || compareNames(a.name, b.name));
}

/** Looks queues up by any of the addresses that `keys` gives for each. */
function byAddress(queues: Queue[], keys: (queue: Queue) => (string | null)[]): (address: Address) => Queue[] {
  const bound = new Map<string | null, Queue[]>();
  for (const queue of queues) for (const key of keys(queue)) if (!bound.get(key)?.push(queue)) bound.set(key, [queue]);
  return ({ name }) => bound.get(name) ?? [];
}

function queueGroup(tree: Tree, list: Heading, value: Queue[]) {
  return {
    list,
    items: { ok: true, value },
    names: ({ name }) => [name],
    order: (items) => ordered(tree, items, ({ messageCount }) => messageCount ?? -1),
    row: (under, queue) => queueRow(under, queue, tree.snapshot, tree.favourites.has(queueId(queue))),
    expanded: true,
    folds: { noun: ['queue', 'queues'], nameOf, marksOf: queueMarks },
  } satisfies Group<Queue>;
}

function queueRows(parent: Row, tree: Tree, list: Heading, queues: Queue[]): Row[] {
  const { order, row } = queueGroup(tree, list, queues);
  return capped(parent, order(queues), list.id, row);
}

function addressGroup(tree: Tree, list: List<'address'>, queues: Queue[]): Group<Address> {
  const on = byAddress(queues, ({ address }) => [address]);
  const depth = (address: Address) => on(address).reduce((sum, queue) => sum + (queue.messageCount ?? 0), 0);
  return {
    list,
    items: filtered(tree.snapshot.addresses, ({ internal }) => tree.showInternal || !internal),
    names: ({ name }) => [name],
    order: (items) => ordered(tree, items, depth),
    folds: { noun: ['address', 'addresses'], nameOf, marksOf: marksOfAddress },
    row: (under, address) =>
      addressRow(under, address, (row) => [
        ...divertsFrom(tree.snapshot, address.name).map((divert) => divertRow(row, divert)),
        ...queueRows(row, tree, { ...list, id: 'queues' }, on(address)),
      ]),
  };
}

function topicGroup(tree: Tree, own: QueueList, queues: Queue[]): Group<Address> {
  const list = { ...(own.topics ?? own), icon: own.icon };
  const on = byAddress(queues, (queue) => [...(own.holds(queue) ? [queue.address] : []), ...(queue.fedBy ?? [])]);
  const isShown = (topic: Address) => on(topic).length > 0 || (own.topics && (tree.showInternal || !topic.internal));
  return {
    list,
    items: { ok: true, value: known(tree.snapshot.addresses).filter((each) => isTopic(each) && isShown(each)) },
    names: (topic) => [topic, ...on(topic)].map(({ name }) => name),
    order: (items) => ordered(tree, items, () => 0),
    folds: { noun: ['topic', 'topics'], nameOf, marksOf: (topic) => on(topic).flatMap(queueMarks) },
    row: (under, topic) => topicRow(under, topic, on(topic), (row) => queueRows(row, tree, list, on(topic))),
    expanded: true,
  };
}

function listRows(parent: Row, tree: Tree, place?: QueueContainer): Row[] {
  const { layout, queues, diverts, gaps } = tree.snapshot;
  const here = queues.filter((queue) => queue.place === place?.id && (tree.showInternal || !queue.internal));
  const rowsOf = (list: Layout['lists'][number]): Row | Row[] => {
    if (list.of === 'address') return rowOf(parent, addressGroup(tree, list, here), tree);
    if (list.of === 'divert') {
      const names = ({ name, address, forwardingAddress }: Divert) => [name, address, forwardingAddress];
      return rowOf(parent, { list, items: diverts, names, row: divertRow }, tree);
    }
    const held = here.filter((queue) => list.holds(queue));
    if (held.length === 0 && (place || list.rare)) return [];
    return list.byTopic
      ? rowOf(parent, topicGroup(tree, list, here), tree)
      : rowOf(parent, queueGroup(tree, list, held), tree);
  };
  const rows = layout.lists.filter(({ icon }) => icon).flatMap(rowsOf);
  const label = gaps.length > 0 ? 'Nothing could be listed' : 'Empty';
  return rows.length > 0 ? rows : [noticeRow(parent, 'none', { label, icon: 'blank' })];
}

function placeRow(parent: Row, tree: Tree, place: QueueContainer): Row {
  const { id, kind, name, icon, summary, marks, tab, children } = place;
  const look = { label: name, icon, summary, marks, details: [kind], expanded: true, opens: { page: 'broker', tab } };
  const within = (row: Row) =>
    children.length > 0 ? children.map((child) => placeRow(row, tree, child)) : listRows(row, tree, place);
  return rowUnder(parent, 'group', `place ${id}`, () => look, { children: within });
}

export function groupRows(parent: Row, snapshot: Snapshot, arrangement: Arrangement): Row[] {
  const tree = { ...arrangement, snapshot };
  const { layout, queues, places, gaps, has } = snapshot;
  const starred = queues.filter((queue) => tree.favourites.has(queueId(queue)));
  const favourites = queueGroup(tree, { id: 'queues', title: 'Favourites', icon: 'star-full' }, starred);
  const consumers: Group<Consumer> = {
    list: layout.consumers,
    items: snapshot.consumers,
    names: ({ queue, clientId }) => [queue, clientId],
    order: (items) => items.toSorted((a, b) => compareNames(a.queue, b.queue)),
    row: consumerRow,
  };
  return [
    ...(starred.length > 0 ? [rowOf(parent, favourites, { ...tree, foldNames: false })] : []),
    ...(places.length > 0 ? places.map((place) => placeRow(parent, tree, place)) : listRows(parent, tree)),
    ...gaps.map(({ reason, lists: [tab] }, index) =>
      noticeRow(parent, `gap ${index}`, { label: reason, icon: 'warning', opens: { page: 'broker', tab } }),
    ),
    ...(places.length === 0 && has.consumerList ? [rowOf(parent, consumers, tree)] : []),
  ];
}
