import { queueArguments, queueId } from '../../model/queueScope';
import { clip, formatCount, plural } from '../../base/text';
import type { Address, Consumer, Divert, Queue } from '../../model/topology';
import { rich, type Badge, type ColumnOf } from '../../model/view/cells';
import { cellText } from '../../model/view/cellText';
import { queueListOf } from '../../model/view/layout';
import { addressMarks, queueMarks } from '../../model/view/marks';
import { briefTime } from '../../model/view/times';
import { setting } from '../settings';
import { known, type Snapshot } from '../../engine/reads/snapshots';
import { Row, type RowKind, type RowLook, type RowSubject } from './row';

/** The rows for what a broker holds. */

type Extras = Pick<RowSubject, 'queue' | 'address'> & { children?: Row['children']; names?: Record<string, string> };

export function rowUnder(parent: Row, kind: RowKind, key: string, look: () => RowLook, extras: Extras = {}): Row {
  const { scope, snapshot } = parent.subject;
  const { children, names, ...about } = extras;
  return new Row(
    `${parent.id}/${kind}:${JSON.stringify(key)}`,
    { kind, scope, snapshot, ...about },
    look,
    children,
    names,
  );
}

const lines = (...all: (string | false | null | undefined)[]) => all.filter((line) => typeof line === 'string');

export function noticeRow(parent: Row, key: string, look: RowLook): Row {
  return rowUnder(parent, 'notice', key, () => look);
}

export function queueRow(parent: Row, queue: Queue, { layout, rates }: Snapshot, favourite: boolean): Row {
  const { name, messageCount, consumerCount, countedAt } = queue;
  const look = (): RowLook => {
    const list = queueListOf(layout, queue);
    const consumers = !!consumerCount && plural(consumerCount, layout.consumers.noun);
    const line = (column: ColumnOf<Queue>) =>
      `${column.label}: ${cellText(rich(column.cell(queue)).value, column.format, 'utc')}`;
    return {
      label: name,
      icon: queue.routingType === 'multicast' ? 'rss' : (list?.icon ?? 'inbox'),
      summary: formatCount(messageCount),
      marks: queueMarks(queue),
      aside: consumers,
      details: lines(
        ...(list?.tooltip?.(queue, rates.get(queueId(queue))) ?? list?.columns.map(line) ?? []),
        countedAt !== undefined && `Counted at ${briefTime(countedAt, setting('timeZone'))}`,
      ),
      context: lines(favourite && 'favourite', queue.paused && 'paused', queue.enabled === false && 'disabled'),
      opens: { page: 'queue', queue: name },
    };
  };
  return rowUnder(parent, 'queue', queueId(queue), look, { queue, names: queueArguments(queueId(queue)) });
}

export function marksOfAddress(address: Address): Badge[] {
  const label = `${formatCount(address.unroutedCount)} unrouted`;
  const hint = 'Sends that no queue of this address took, since the broker started.';
  const unrouted: Badge[] = address.unroutedCount ? [{ label, tone: 'warning', icon: 'warning', hint }] : [];
  return [...addressMarks(address), ...unrouted];
}

export function addressRow(parent: Row, address: Address, children: (row: Row) => Row[]): Row {
  const { name, queueCount } = address;
  const look = (): RowLook => {
    return {
      label: name,
      icon: 'mention',
      summary: queueCount === null ? undefined : plural(queueCount, 'queue'),
      marks: marksOfAddress(address),
      details: lines(`Routing type: ${address.routingTypes.join(', ')}`, `Routed: ${formatCount(address.routedCount)}`),
      context: lines(address.paused && 'paused', address.blocked && 'blocked'),
      opens: { page: 'address', address: name },
    };
  };
  const bound = queueCount !== 0 || divertsFrom(parent.subject.snapshot, name).length > 0;
  const within = bound ? children : undefined;
  return rowUnder(parent, 'address', name, look, { address, children: within, names: { address: name } });
}

/** A topic on a broker where it is no more than its subscriptions. */
export function topicRow(parent: Row, address: Address, queues: Queue[], children: (row: Row) => Row[]): Row {
  const { name } = address;
  const summary = plural(queues.length, queues.find((queue) => queue.address === name)?.noun ?? 'subscription');
  const look = (): RowLook => ({ label: name, icon: 'mention', summary, opens: { page: 'address', address: name } });
  const within = queues.length > 0 ? children : undefined;
  return rowUnder(parent, 'address', name, look, { address, children: within, names: { address: name } });
}

export function divertsFrom(snapshot: Snapshot | undefined, address: string): Divert[] {
  return snapshot ? known(snapshot.diverts).filter((divert) => divert.address === address) : [];
}

export function divertRow(parent: Row, { name, address, forwardingAddress, effect, filter }: Divert): Row {
  const look = (): RowLook => ({
    label: name,
    icon: 'git-branch',
    summary: `${effect} ${address} → ${forwardingAddress}`,
    details: lines(filter !== null && `Filter: ${filter}`),
    opens: { page: 'address', address, tab: 'route' },
  });
  return rowUnder(parent, 'divert', name, look, { names: { divert: name } });
}

export function consumerRow(parent: Row, consumer: Consumer): Row {
  const { id, queue, selector, inFlight, browser } = consumer;
  const orphaned: Badge = { label: 'Orphaned', tone: 'error', icon: 'warning', hint: 'Its connection is gone.' };
  const look = (): RowLook => ({
    label: queue,
    icon: browser ? 'eye' : 'plug',
    summary: lines(
      browser && 'browser',
      !!inFlight && `${formatCount(inFlight)} in flight`,
      selector !== null && clip(selector, 60),
      consumer.clientId ?? consumer.remoteAddress,
    ).join(' · '),
    marks: consumer.status?.toLowerCase() === 'orphaned' ? [orphaned] : [],
    details: lines(
      `Consumer ${id}`,
      selector !== null && `Selector: ${selector}`,
      lines(consumer.user, consumer.protocol, consumer.remoteAddress).join(' · '),
    ),
    opens: { page: 'queue', queue, tab: 'consumers' },
  });
  const names = { ...queueArguments(queueId({ name: queue, scope: consumer.scope })), consumer: id };
  return rowUnder(parent, 'consumer', id, look, { names });
}
