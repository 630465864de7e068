import type { Outcome } from '../../core/errors';
import { formatCount } from '../../core/text';
import type { Address, Queue } from '../../core/topology';
import type { Layout, Place } from '../../core/view/layout';
import { known, type Snapshot } from '../../services/reads/snapshots';
import { byName } from '../commands/pickers';
import { addressRow, consumerRow, divertRow, divertsFrom, groupRow, noticeRow, queueRow, topicRow } from './objectRows';
import type { Row } from './row';

/** How the user has chosen to see the tree. */
export interface Arrangement {
  filter: string;
  sortBy: 'name' | 'depth';
  showInternal: boolean;
  favourites: ReadonlySet<string>;
}

/** The editor redraws every row of an open group at each refresh. The rest are a click away, in a table. */
export const mostRows = 500;

interface Group<T> {
  /** The broker page's tab that lists the same. */
  tab: string;
  label: string;
  icon: string;
  items: Outcome<T[]>;
  names(item: T): (string | null)[];
  order?(items: T[]): T[];
  row(parent: Row, item: T): Row;
  expanded?: boolean;
}

/** Each word of the filter must be in one of the names, in any case. */
function matcher(filter: string): (names: (string | null)[]) => boolean {
  const words = filter
    .toLowerCase()
    .split(/[\s*]+/)
    .filter(Boolean);
  return (names) => words.every((word) => names.some((name) => name?.toLowerCase().includes(word)));
}

function capped<T>(parent: Row, items: T[], tab: string, row: (parent: Row, item: T) => Row): Row[] {
  const rows = items.slice(0, mostRows).map((item) => row(parent, item));
  if (items.length <= mostRows) return rows;
  const label = `${formatCount(items.length - mostRows)} more`;
  const look = { label, icon: 'ellipsis', summary: 'open the list, or filter', opens: { page: 'broker', tab } };
  return [...rows, noticeRow(parent, 'more', look)];
}

function rowOf<T>(parent: Row, group: Group<T>, { filter }: Arrangement): Row {
  const { tab, label, icon, items, expanded } = group;
  if (!items.ok) {
    const marks = [{ label: 'Could not be read', tone: 'error', icon: 'error', hint: items.error.message } as const];
    return noticeRow(parent, label, { label, icon, marks, opens: { page: 'broker', tab } });
  }
  const matches = matcher(filter);
  const shown = items.value.filter((item) => matches(group.names(item)));
  const summary = (filter ? `${formatCount(shown.length)} of ` : '') + formatCount(items.value.length);
  const children = (row: Row) =>
    shown.length > 0
      ? capped(row, group.order?.(shown) ?? shown, tab, (under, item) => group.row(under, item))
      : [noticeRow(row, 'none', { label: items.value.length > 0 ? 'None matches the filter' : 'None', icon: 'blank' })];
  return groupRow(parent, label, () => ({ label, icon, summary, expanded, context: [tab] }), children);
}

interface LaidOut {
  snapshot: Snapshot;
  layout: Layout;
  arrangement: Arrangement;
  /** Every queue that is visible, and how to order and draw one. */
  queues: Group<Queue>;
}

function listRows(parent: Row, place: Place, { snapshot, layout, arrangement, queues }: LaidOut): Row[] {
  const here = known(queues.items).filter((queue) => queue.place === place.id);
  const rows = layout.lists.flatMap((list) => {
    const value = here.filter((queue) => list.holds(queue));
    if (value.length === 0) return [];
    const group = { ...queues, tab: list.id, label: list.title, icon: list.icon };
    if (!list.byTopic) return rowOf(parent, { ...group, items: { ok: true, value } }, arrangement);
    const byTopic = new Map<string | null, Queue[]>();
    for (const queue of value) byTopic.set(queue.address, [...(byTopic.get(queue.address) ?? []), queue]);
    const on = ({ name }: Address) => queues.order?.(byTopic.get(name) ?? []) ?? [];
    const topics: Group<Address> = {
      ...group,
      items: { ok: true, value: known(snapshot.addresses).filter(({ name }) => byTopic.has(name)) },
      names: (topic) => [topic, ...on(topic)].map(({ name }) => name),
      order: (items) => items.toSorted((a, b) => byName.compare(a.name, b.name)),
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

function placeRow(parent: Row, place: Place, tree: LaidOut): Row {
  const { id, kind, name, icon, summary, marks, tab, children } = place;
  const look = { label: name, icon, summary, marks, details: [kind], expanded: true, opens: { page: 'broker', tab } };
  return groupRow(
    parent,
    `place ${id}`,
    () => look,
    (row) => (children.length > 0 ? children.map((child) => placeRow(row, child, tree)) : listRows(row, place, tree)),
  );
}

export function groupRows(parent: Row, snapshot: Snapshot, arrangement: Arrangement): Row[] {
  const { showInternal, sortBy, favourites } = arrangement;
  const visible = <T extends { internal: boolean }>(all: T[]) =>
    all.filter(({ internal }) => showInternal || !internal);
  const ordered = <T extends { name: string }>(items: T[], depth: (item: T) => number) =>
    items.toSorted((a, b) => (sortBy === 'depth' ? depth(b) - depth(a) : 0) || byName.compare(a.name, b.name));
  const queues = (label: string, icon: string, value: Queue[]): Group<Queue> => ({
    tab: 'queues',
    label,
    icon,
    items: { ok: true, value },
    names: ({ name }) => [name],
    order: (items) => ordered(items, ({ messageCount }) => messageCount ?? -1),
    row: (under, queue) => queueRow(under, queue, favourites.has(queue.name)),
    expanded: true,
  });
  const all = queues('Queues', 'inbox', visible(snapshot.queues));
  const starred = snapshot.queues.filter(({ name }) => favourites.has(name));
  const byAddress = new Map<string | null, Queue[]>();
  for (const queue of visible(snapshot.queues)) {
    const siblings = byAddress.get(queue.address);
    if (siblings) siblings.push(queue);
    else byAddress.set(queue.address, [queue]);
  }
  const queuesOn = (address: string) => byAddress.get(address) ?? [];
  const group = <T>(declared: Group<T>) => rowOf(parent, declared, arrangement);
  if (snapshot.layout) {
    const { layout, places, gaps } = snapshot;
    const notices = gaps.map(({ reason, lists: [tab] }, index) =>
      noticeRow(parent, `gap ${index}`, { label: reason, icon: 'warning', opens: { page: 'broker', tab } }),
    );
    const tree = { snapshot, layout, arrangement, queues: all };
    const favourite = starred.length > 0 ? [group(queues('Favourites', 'star-full', starred))] : [];
    return [...favourite, ...places.map((place) => placeRow(parent, place, tree)), ...notices];
  }

  return [
    starred.length > 0 && group(queues('Favourites', 'star-full', starred)),
    snapshot.has.addresses &&
      group({
        tab: 'addresses',
        label: 'Addresses',
        icon: 'mention',
        items: snapshot.addresses.ok ? { ok: true, value: visible(known(snapshot.addresses)) } : snapshot.addresses,
        names: ({ name }) => [name],
        order: (items) =>
          ordered(items, ({ name }) => queuesOn(name).reduce((sum, queue) => sum + (queue.messageCount ?? 0), 0)),
        row: (under, address) =>
          addressRow(under, address, (row) => [
            ...divertsFrom(snapshot, address.name).map((divert) => divertRow(row, divert)),
            ...capped(row, all.order?.(queuesOn(address.name)) ?? [], 'queues', (at, queue) => all.row(at, queue)),
          ]),
      }),
    group(all),
    snapshot.has.diverts &&
      group({
        tab: 'diverts',
        label: 'Diverts',
        icon: 'git-branch',
        items: snapshot.diverts,
        names: ({ name, address, forwardingAddress }) => [name, address, forwardingAddress],
        row: divertRow,
      }),
    group({
      tab: 'consumers',
      label: 'Consumers',
      icon: 'plug',
      items: snapshot.consumers,
      names: ({ queue, clientId }) => [queue, clientId],
      order: (items) => items.toSorted((a, b) => byName.compare(a.queue, b.queue)),
      row: consumerRow,
    }),
  ].filter((row) => row !== false);
}
