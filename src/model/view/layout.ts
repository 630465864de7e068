import type { Address, Consumer, Queue } from '../topology';
import { queueLink, type Badge, type ColumnOf, type Fact, type FactGroup, type Format, type Plain } from './cells';

/** How a broker that is not made of addresses and queues wants to be shown. One tree and one set of pages draw it. */

/** A tab of the broker's page, and a group in the tree. */
export interface QueueList {
  id: string;
  title: string;
  /** A codicon's name, for its rows. */
  icon: string;
  empty: string;
  holds(queue: Queue): boolean;
  /** One of them is a `nameColumn`. */
  columns: ColumnOf<Queue>[];
  /** Its rows are subscriptions, which the tree puts under their topics. */
  byTopic?: boolean;
  /** With `byTopic`, on a broker whose topics exist without a subscription: those are listed too. */
  everyTopic?: boolean;
  /** It is left out while it has no rows. */
  rare?: boolean;
  /** Each row also shows whether it is paused, disabled or unattended. */
  showsState?: boolean;
  /** Each row also shows what the connection's access rules allow on its messages. */
  showsAccess?: boolean;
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

/** The overview of a broker or a queue. */
export interface Sheet {
  stats: Fact[];
  groups: FactGroup[];
}

export interface Layout {
  lists: QueueList[];
  consumers: { title: string; noun: string; columns: ColumnOf<Consumer>[] };
  /** All that a selector can read, on a broker that lists no properties. */
  selectable?: string[];
  /** What a state means on this broker, for the banner on a queue's page. */
  explain?(state: 'paused' | 'disabled', queue: Queue): string;
}

/** A label, the key in `native` that fills it, and how it is shown. */
export type NativeField = [label: string, key: string, format?: Format, hint?: string];

interface Native {
  native?: Record<string, Plain>;
}

export function nameColumn(label: string): ColumnOf<Queue> {
  return { label, width: 22, cell: ({ name, scope }) => queueLink(name, undefined, scope) };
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
