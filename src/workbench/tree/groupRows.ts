import { queueId } from '../../model/queueScope';
import type { Queue } from '../../model/topology';
import { known, type Snapshot } from '../../engine/reads/snapshots';
import { compareNames } from '../commands/pickers';
import { capped, rowOf, type Arrangement, type Group } from './group';
import { layoutRows } from './layoutRows';
import { addressRow, consumerRow, divertRow, divertsFrom, queueRow } from './objectRows';
import type { Row } from './row';

export function groupRows(parent: Row, snapshot: Snapshot, arrangement: Arrangement): Row[] {
  const { showInternal, sortBy, favourites } = arrangement;
  const visible = <T extends { internal: boolean }>(all: T[]) =>
    all.filter(({ internal }) => showInternal || !internal);
  const ordered = <T extends { name: string }>(items: T[], depth: (item: T) => number) =>
    items.toSorted((a, b) => (sortBy === 'depth' ? depth(b) - depth(a) : 0) || compareNames(a.name, b.name));
  const queues = (label: string, icon: string, value: Queue[]): Group<Queue> => ({
    tab: 'queues',
    label,
    icon,
    items: { ok: true, value },
    names: ({ name }) => [name],
    order: (items) => ordered(items, ({ messageCount }) => messageCount ?? -1),
    row: (under, queue) => queueRow(under, queue, favourites.has(queueId(queue))),
    expanded: true,
  });
  const all = queues('Queues', 'inbox', visible(snapshot.queues));
  const starred = snapshot.queues.filter((queue) => favourites.has(queueId(queue)));
  const byAddress = new Map<string | null, Queue[]>();
  for (const queue of visible(snapshot.queues)) {
    const siblings = byAddress.get(queue.address);
    if (siblings) siblings.push(queue);
    else byAddress.set(queue.address, [queue]);
  }
  const queuesOn = (address: string) => byAddress.get(address) ?? [];
  const group = <T>(declared: Group<T>) => rowOf(parent, declared, arrangement);
  const favourite = starred.length > 0 && group(queues('Favourites', 'star-full', starred));
  const consumers = () =>
    group({
      tab: 'consumers',
      label: 'Consumers',
      icon: 'plug',
      items: snapshot.consumers,
      names: ({ queue, clientId }) => [queue, clientId],
      order: (items) => [...items].sort((a, b) => compareNames(a.queue, b.queue)),
      row: consumerRow,
    });
  const { layout, places, has } = snapshot;
  if (layout) {
    const rows = layoutRows(parent, { snapshot, layout, arrangement, queues: all });
    return [favourite, ...rows, places.length === 0 && has.consumerList && consumers()].filter((row) => row !== false);
  }

  return [
    favourite,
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
    consumers(),
  ].filter((row) => row !== false);
}
