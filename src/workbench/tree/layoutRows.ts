import type { Address, Queue } from '../../model/topology';
import { isTopic, type Layout, type QueueContainer } from '../../model/view/layout';
import { known, type Snapshot } from '../../engine/reads/snapshots';
import { compareNames } from '../commands/pickers';
import { capped, rowOf, type Arrangement, type Group } from './group';
import { groupRow, noticeRow, topicRow } from './objectRows';
import type { Row } from './row';

interface LaidOut {
  snapshot: Snapshot;
  layout: Layout;
  arrangement: Arrangement;
  /** Every queue that is visible, and how to order and draw one. */
  queues: Group<Queue>;
}

function listRows(
  parent: Row,
  place: QueueContainer | undefined,
  { snapshot, layout, arrangement, queues }: LaidOut,
): Row[] {
  const here = known(queues.items).filter((queue) => queue.place === place?.id);
  const rows = layout.lists.flatMap((list) => {
    const value = here.filter((queue) => list.holds(queue));
    if (value.length === 0 && (place || list.rare)) return [];
    const group = { ...queues, tab: list.id, label: list.title, icon: list.icon };
    if (!list.byTopic) return rowOf(parent, { ...group, items: { ok: true, value } }, arrangement);
    const byTopic = new Map<string | null, Queue[]>();
    const bind = (topic: string | null, queue: Queue) => byTopic.set(topic, [...(byTopic.get(topic) ?? []), queue]);
    for (const queue of value) bind(queue.address, queue);
    for (const queue of here) for (const topic of queue.fedBy ?? []) bind(topic, queue);
    const on = ({ name }: Address) => queues.order?.(byTopic.get(name) ?? []) ?? [];
    const topics: Group<Address> = {
      ...group,
      items: {
        ok: true,
        value: known(snapshot.addresses).filter(
          (address) =>
            (byTopic.has(address.name) && isTopic(address)) ||
            (list.everyTopic && isTopic(address) && (arrangement.showInternal || !address.internal)),
        ),
      },
      names: (topic) => [topic, ...on(topic)].map(({ name }) => name),
      order: (items) => items.toSorted((a, b) => compareNames(a.name, b.name)),
      row: (under, topic) =>
        topicRow(under, topic, on(topic), (row) =>
          capped(row, on(topic), list.id, (at, queue) => queues.row(at, queue)),
        ),
    };
    return rowOf(parent, topics, arrangement);
  });
  const label = snapshot.gaps.length > 0 ? 'Nothing could be listed' : 'Empty';
  return rows.length > 0 ? rows : [noticeRow(parent, 'none', { label, icon: 'blank' })];
}

function placeRow(parent: Row, place: QueueContainer, tree: LaidOut): Row {
  const { id, kind, name, icon, summary, marks, tab, children } = place;
  const look = { label: name, icon, summary, marks, details: [kind], expanded: true, opens: { page: 'broker', tab } };
  return groupRow(
    parent,
    `place ${id}`,
    () => look,
    (row) => (children.length > 0 ? children.map((child) => placeRow(row, child, tree)) : listRows(row, place, tree)),
  );
}

/** The rows of a broker whose adapter describes its own places and lists, and what could not be read of them. */
export function layoutRows(parent: Row, tree: LaidOut): Row[] {
  const { places, gaps } = tree.snapshot;
  return [
    ...(places.length > 0 ? places.map((place) => placeRow(parent, place, tree)) : listRows(parent, undefined, tree)),
    ...gaps.map(({ reason, lists: [tab] }, index) =>
      noticeRow(parent, `gap ${index}`, { label: reason, icon: 'warning', opens: { page: 'broker', tab } }),
    ),
  ];
}
