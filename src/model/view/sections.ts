import type { Outcome } from '../../base/errors';
import type { Block, FactsBlock } from '../panel/view';
import type { Producer } from '../stats';
import type { Address, Consumer, Divert, Queue } from '../topology';
import type { ColumnOf, Route } from './cells';

/** What a `Layout` makes of a broker: plain data, to which the editor adds the buttons. */

export interface Listed {
  queue: Queue;
  address: Address;
  divert: Divert;
  consumer: Consumer;
  producer: Producer;
}

/** A table of one kind of object. */
export interface List<Kind extends keyof Listed> {
  of: Kind;
  /** The id of its tab on the broker's page. */
  id: string;
  title: string;
  /** A codicon's name, for its group in the tree. With none, the tree leaves the list out. */
  icon?: string;
  empty: string;
  columns: ColumnOf<Listed[Kind]>[];
  /** Where a click on a row leads, in place of the object's own page. */
  link?(item: Listed[Kind]): Route;
  /** Its table keeps the adapter's order, and is not sorted by name. */
  keepsOrder?: boolean;
  /** Extra columns for a list of queues, whose values need more data than the queue itself. */
  extras?: ('state' | 'rates' | 'access')[];
  /** The broker treats these rows as subscriptions, not queues. The tree puts them under their topics. */
  byTopic?: boolean;
}

export interface Rows<Kind extends keyof Listed> {
  type: 'rows';
  list: List<Kind>;
  /** A failure is shown in the table's place. */
  items: Listed[Kind][] | Outcome<Listed[Kind][]>;
  title?: string;
  empty?: string;
  /** The page is about what the rows belong to, so the `owner` column is left out. */
  owned?: boolean;
}

export type Section =
  | Extract<Block, { type: 'stats' | 'gauges' | 'note' | 'banner' | 'state' }>
  /** With `deadLetters`, it leads to the messages that failed in one queue and lie in another. */
  | (FactsBlock & { deadLetters?: { from: string; in: string } })
  | { type: 'columns'; sections: Section[] }
  | { [Kind in keyof Listed]: Rows<Kind> }[keyof Listed];

/** A list that could not be read stays a failure. */
export function filtered<T>(all: Outcome<T[]>, keeps: (item: T) => boolean): Outcome<T[]> {
  return all.ok ? { ok: true, value: all.value.filter(keeps) } : all;
}
