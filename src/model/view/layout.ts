import type { Producer } from '../capabilities/monitoring';
import type { Rates } from '../rates';
import type { Address, Consumer, Divert, Queue } from '../topology';
import {
  queueLink,
  type Badge,
  type Cell,
  type ColumnOf,
  type Fact,
  type FactGroup,
  type Format,
  type Plain,
  type Route,
} from './cells';
import type { PageReads, Section } from './sections';

/** How a broker is shown. Each adapter gives one `Layout`, and one tree and one set of pages draw them all. */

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

export interface QueueList extends List<'queue'> {
  holds(queue: Queue): boolean;
  /** The lines of a queue's tooltip in the tree, in place of its columns. */
  tooltip?(queue: Queue, rates: Rates | undefined): string[];
  /** With `byTopic`, on a broker whose topics exist without a subscription: the tab before this one, and its name in the tree. */
  topics?: List<'address'>;
  /** It is left out while it has no rows. */
  rare?: boolean;
}

/** How a broker's addresses are presented. */
export interface AddressLook {
  noun: string;
  heading(address: Address): { kind: string; badges: Badge[] };
  /** The address that a queue's page leads up to. */
  above(queue: Queue): string | null;
  /** Whether `listAddresses` gives the broker's own without being asked. */
  listsInternal: boolean;
  /** Whether the broker counts the sends that reach no queue. */
  countsUnrouted: boolean;
}

export interface Layout {
  /** The tabs of the broker's page and the groups of the tree, in order. */
  lists: (QueueList | List<'address'> | List<'divert'>)[];
  consumers: List<'consumer'> & { noun: string };
  addresses: AddressLook;
  /** What the Overview tab of each page holds. */
  overviews: {
    broker(read: PageReads): Promise<Section[]>;
    queue(read: PageReads, queue: Queue): Promise<Section[]>;
    address(read: PageReads, address: Address): Promise<Section[]>;
  };
  /** All that a selector can read, on a broker that lists no properties. */
  selectable?: string[];
  /** What a state means on this broker, where the usual words do not fit. */
  explain?(state: 'paused' | 'disabled', queue: Queue): string;
}

export function queueListOf({ lists }: Layout, queue: Queue): QueueList | undefined {
  return lists.find((list): list is QueueList => list.of === 'queue' && list.holds(queue));
}

/** Something that holds queues, or other such places: a cluster, a store. */
export interface QueueContainer {
  /** What `Queue.place` holds. */
  id: string;
  kind: string;
  name: string;
  icon: string;
  summary?: string;
  /** One whose tone is `error` also heads the broker's page, with its hint. */
  marks: Badge[];
  /** The tab of the broker's page that tells more. */
  tab: string;
  children: QueueContainer[];
}

/** The overview of a queue, as an adapter reads it. */
export interface Sheet {
  stats: Fact[];
  groups: FactGroup[];
}

/** A label, the key in `native` that fills it, and how it is shown. */
export type NativeField = [label: string, key: string, format?: Format, hint?: string];

interface Native {
  native?: Record<string, Plain>;
}

export function nameColumn(label: string): ColumnOf<Queue> {
  return { label, width: 22, cell: ({ name, scope }) => queueLink(name, undefined, scope) };
}

/** A value that leads to a tab of its queue's page. */
export function onTab({ name, scope }: Queue, value: number | null, tab: string): Cell {
  return { value, link: { page: 'queue', queue: name, scope, tab } };
}

export function isTopic({ routingTypes }: Address): boolean {
  return routingTypes.includes('multicast');
}

export function nativeColumn<T extends Native>([label, key, format, hint]: NativeField): ColumnOf<T> {
  return { label, format, hint, cell: (item) => item.native?.[key] ?? null };
}

export function nativeFacts({ native }: Native, fields: readonly NativeField[]): Fact[] {
  return fields.map(([label, key, format, hint]) => ({ label, format, cell: { value: native?.[key] ?? null, hint } }));
}

/** What is badly wrong in these places, or in those within them. */
export function troubleIn(places: readonly QueueContainer[]): Badge[] {
  return places.flatMap(({ marks, children }) => [
    ...marks.filter(({ tone }) => tone === 'error'),
    ...troubleIn(children),
  ]);
}
