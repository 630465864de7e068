import type { Outcome } from '../../base/errors';
import type { Survey } from '../capabilities/inventory';
import type { AddressSettings, Overview, Producer, QueueDetail } from '../capabilities/monitoring';
import type { Block, FactsBlock } from '../panel/view';
import type { Rates } from '../rates';
import type { Address, BrokerIdentity, Consumer, Divert, Queue } from '../topology';
import type { Layout, List, Listed, Sheet } from './layout';

/** What a `Layout` makes an overview from, and what it makes: plain data, to which the editor adds the buttons. */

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
