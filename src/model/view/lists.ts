import { formatAge } from '../../base/time';
import type { Producer } from '../stats';
import type { Address, Consumer, Queue } from '../topology';
import { addressLink, column, countColumn, queueLink, type Cell, type ColumnOf } from './cells';
import type { Layout } from './layout';
import type { List } from './sections';
import { addressMarks, queueMarks } from './marks';

/** The lists and columns that several brokers share. */

export const sinceStart = 'Since the broker started';

export const stateColumn: ColumnOf<Queue> = {
  label: 'State',
  width: 32,
  cell: (queue) => {
    const badges = queueMarks(queue);
    return badges.length > 0 ? { value: null, badges } : { value: 'Running', tone: 'muted' };
  },
};

/** A count that is older than this is dimmed. */
const currentMs = 30_000;

/** For a count that the queue's list may have left out, to be read on its own later. */
export function lateCountCell({ countsSign, countedAt }: Queue, value: number | null): Cell {
  if (countsSign === undefined) return value;
  if (countedAt === undefined)
    return value ?? { value, hint: 'The broker’s list leaves this out, so it is being counted.' };
  if (value === null) return { value, hint: 'The broker did not give this count. Refresh to ask again.' };
  const now = Date.now();
  return now - countedAt <= currentMs
    ? value
    : { value, tone: 'muted', hint: `Counted ${formatAge(countedAt, now, 1)}` };
}

export function addressColumn(label: string): ColumnOf<Address> {
  const link = ({ name }: Address) => ({ page: 'address', address: name });
  return { label, width: 26, cell: (each) => ({ value: each.name, link: link(each), badges: addressMarks(each) }) };
}

export function queueColumn(label: string): ColumnOf<Consumer> {
  return column(label, ({ queue, scope }) => queueLink(queue, undefined, scope), { width: 20, owner: true });
}

export function consumerList(title: string, noun: string, columns: ColumnOf<Consumer>[]): Layout['consumers'] {
  return { of: 'consumer', id: 'consumers', icon: 'plug', title, noun, empty: `No ${noun} is attached.`, columns };
}

export const clientColumns: ColumnOf<Consumer | Producer>[] = [
  column('Client id', 'clientId', { width: 14 }),
  column('User', 'user', { width: 8 }),
  column('Protocol', 'protocol'),
  column('From', 'remoteAddress', { width: 18 }),
  column('Since', 'createdAt', { format: 'time' }),
];

const anywhere = { value: null, hint: 'It names an address in each message.' };

export const producerList: List<'producer'> = {
  of: 'producer',
  id: 'producers',
  title: 'Producers',
  empty: 'No producer is attached.',
  columns: [
    column('Producer', 'id', { format: 'code' }),
    column('Address', ({ address }) => addressLink(address) ?? anywhere, { width: 20, owner: true }),
    countColumn('Sent', 'sent'),
    column('Size sent', 'sentBytes', { format: 'bytes' }),
    ...clientColumns,
  ],
};
