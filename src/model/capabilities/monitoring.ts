import type { Queue } from '../topology';
import type { AddressSettings, Cluster, History, Overview, Producer, QueueDetail, Sheet } from '../stats';
import type { Grid } from '../view/cells';
import type { Layout } from '../view/layout';

/** A list that only some brokers have, described by the adapter. */
export interface Listing {
  id: string;
  title: string;
  empty: string;
  read(signal: AbortSignal): Promise<Grid>;
}

/** A list under a queue that only some brokers have. */
export interface QueueListing extends Omit<Listing, 'read'> {
  appliesTo(queue: Queue): boolean;
  read(queue: Queue, signal: AbortSignal): Promise<Grid>;
}

export interface Monitoring {
  layout: Layout;
  /** For a layout whose overview of a queue is `reportedQueue`. */
  sheet?(queue: Queue, signal: AbortSignal): Promise<Sheet>;
  queueListings?: QueueListing[];
  overview(signal: AbortSignal): Promise<Overview>;
  /** In one round trip, in the order asked. */
  queueDetails(queues: readonly Queue[], signal: AbortSignal): Promise<QueueDetail[]>;
  listings: Listing[];
  /** A selector for the dead letters that failed in one queue. */
  failedIn?(name: string, isAddress?: boolean): string;
  producers?(signal: AbortSignal): Promise<Producer[]>;
  /** In one round trip, in the order asked. `null` asks for the broker-wide defaults. */
  settings?(addresses: readonly (string | null)[], signal: AbortSignal): Promise<AddressSettings[]>;
  /** `null` where the broker keeps no history. */
  history?(queue: Queue, signal: AbortSignal): Promise<History | null>;
  cluster?(signal: AbortSignal): Promise<Cluster>;
}
