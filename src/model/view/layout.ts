import type { Outcome } from '../../base/errors';
import type { Survey } from '../capabilities/inventory';
import type { Rates } from '../rates';
import type { AddressSettings, Overview, Producer, QueueDetail, Sheet } from '../stats';
import type { Address, BrokerIdentity, Consumer, Divert, Queue } from '../topology';
import { queueLink, type Badge, type Cell, type ColumnOf, type Fact, type Format, type Plain } from './cells';
import type { List, Section } from './sections';

/** How a broker is shown. Each adapter gives one `Layout`, and one tree and one set of pages draw them all. */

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

/**
 * What a broker holds at one moment. Each list fails by itself if the role may not read it, and is empty if this broker
 * has no such list.
 */
export interface Contents extends Pick<Survey, 'queues' | 'gaps' | 'places'> {
  identity: BrokerIdentity;
  layout: Layout;
  addresses: Outcome<Address[]>;
  diverts: Outcome<Divert[]>;
  consumers: Outcome<Consumer[]>;
  /** By `queueId`. */
  rates: Map<string, Rates>;
}

/** With the location at which the broker was reached. */
export type LocatedOverview = Overview & { location: string };

/** Each goes through read access, so filters come masked. A page costs only the reads that it asks for. */
export interface PageReads {
  contents(): Promise<Contents>;
  overview(): Promise<LocatedOverview>;
  /** `null` asks for the broker-wide defaults. */
  settings(address: string | null): Promise<AddressSettings[]>;
  details(queue: Queue): Promise<QueueDetail[]>;
  sheet(queue: Queue): Promise<Sheet>;
  producers(): Promise<Producer[]>;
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
