import type { ItemResult } from '../jobs/report';
import type { MessageRow } from '../message/message';
import type { Queue } from '../topology';

/** What can be done to a message that is named by its broker id. */
export type MessageOperation =
  | { kind: 'remove' | 'dead-letter' | 'expire' | 'deliver-now' }
  /** To that queue alone, whatever else is bound beside it. */
  | { kind: 'move' | 'copy'; target: Queue };

export type MessageWriteKind = MessageOperation['kind'] | 'purge' | 'delete-queue' | 'restore';

/** One request's worth of work, already checked against the broker as it is now. */
export interface PreparedStep {
  /** How many of the leading messages it covers: at least one. */
  count: number;
  /** Writes once, verifies, and gives one result for each. Where it rejects, any number may have gone through. */
  send(signal: AbortSignal): Promise<ItemResult[]>;
}

export interface Assessment {
  /** Sentences for the confirmation. */
  notes: string[];
  /** The queues that the messages will reach. */
  destinations: Queue[];
}

export interface MessageWrites {
  /** What this kind of broker can do. */
  kinds: readonly MessageWriteKind[];
  /** Why this version, connection or role cannot, or `null`. Cheap enough to call while drawing a page. */
  obstacle(kind: MessageWriteKind, queue: Queue | undefined, signal: AbortSignal): Promise<string | null>;
  /** A row with only what finds its message again, so that a job can hold very many. */
  slim(row: MessageRow): MessageRow;
  /** Those of the rows whose messages are still waiting, as they are listed now, in queue order. */
  stillWaiting(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<MessageRow[]>;
  /** Changes nothing. Rejects with `unsafe` where the broker would lose, hide or ignore any of `count` messages. */
  assess(queue: Queue, operation: MessageOperation, count: number, signal: AbortSignal): Promise<Assessment>;
  /** Changes nothing, and rejects as `assess` does. */
  prepare(
    queue: Queue,
    operation: MessageOperation,
    rows: readonly MessageRow[],
    signal: AbortSignal,
  ): Promise<PreparedStep>;
  /** Removes all that is waiting or scheduled at this moment, and says how many that was. */
  purge(queue: Queue, signal: AbortSignal): Promise<number>;
  /** Leaves its address, and refuses a queue that has a consumer. */
  deleteQueue(queue: Queue, signal: AbortSignal): Promise<void>;
  /** Creates a queue as `Inventory.queue` once described it. */
  recreateQueue(queue: Queue, signal: AbortSignal): Promise<void>;
  /** As `assess`, for putting messages back. */
  assessRestore(queue: Queue, count: number, signal: AbortSignal): Promise<Assessment>;
  /** As `prepare`, for encoded messages that `Browsing` gave. They keep their origin. */
  prepareRestore(queue: Queue, messages: readonly Uint8Array[], signal: AbortSignal): Promise<PreparedStep>;
}
