import type { ItemResult } from '../job';
import type { MessageRow } from '../message/message';
import type { Queue } from '../topology';
import type { Unavailable } from './unavailable';

/** Reads messages through one scratch queue. */
export interface Fetcher {
  /** Copies a message there and reads it. `Browsing` then has its body. Nothing may follow a result that is `failed`. */
  fetch(row: MessageRow, signal: AbortSignal): Promise<ItemResult>;
  /** It leaves the queue for `Fetching.remove`. */
  close(): Promise<void>;
}

/** For a broker that is not known to let its queues be browsed. Each way to a body takes a scratch queue of ours. */
export interface Fetching {
  /** Why this version, login or queue cannot, or `null`. It sends no request. */
  unavailableReason(what: 'fetch' | 'prove', source?: Queue): Unavailable | null;
  /** How much one fetch may read, for how long that is kept in memory, and about how many it reads in a minute. */
  limits: { messages: number; bytes: number; minutes: number; perMinute: number };
  /** A name that no queue has. It is stored before the queue is made, so that a crash leaves it known. */
  scratchName(): string;
  /** Makes the scratch queue, with room for these rows. */
  open(scratch: string, source: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<Fetcher>;
  /** Makes the scratch queue and browses it. It remembers the answer, and gives `null` or why browsing is not safe. */
  prove(scratch: string, signal: AbortSignal): Promise<string | null>;
  /** Whether it was there. It rejects unless it has gone, and for a name that `scratchName` cannot have given. */
  remove(scratch: string, signal: AbortSignal): Promise<boolean>;
}
