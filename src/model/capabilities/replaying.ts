import type { Queue } from '../topology';
import type { Unavailable } from './unavailable';

/** Refilling a queue from a log of what was published. Unlike a rewind, it first deletes all that is on the queue. */
export interface Replaying {
  /** Why this queue, version or login cannot, or `null`. It sends no request. */
  unavailableReason(queue: Queue | undefined): Unavailable | null;
  /** The name of the log that would be read. Rejects, saying what to configure, where none can be. */
  log(signal: AbortSignal): Promise<string>;
  /** Rejects unless the broker shows that it has begun. `null` is for all that the log holds. */
  start(queue: Queue, log: string, from: number | null, signal: AbortSignal): Promise<void>;
}
