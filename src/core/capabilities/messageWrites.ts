import type { ItemResult } from '../jobs/report';
import type { MessageRow } from '../message/message';
import type { Queue } from '../topology';

/** What can be done to a message that is named by its broker id. `remove` also serves for a scheduled one. */
export type MessageOperation =
  | { kind: 'remove' | 'dead-letter' | 'expire' | 'deliver-now' }
  /** To that queue alone, whatever else is bound beside it. With `retry`, it is the queue where they failed. */
  | { kind: 'move' | 'copy'; target: Queue; retry?: boolean };

/** `retry` says that rows carry an origin to move them back to, and `cancel-scheduled` that `remove` takes scheduled rows. */
export type MessageWriteKind =
  MessageOperation['kind'] | 'retry' | 'cancel-scheduled' | 'purge' | 'delete-queue' | 'restore';

export interface StepResult extends ItemResult {
  /** Nothing was done to it, and it may come within reach once the messages ahead of it have gone. */
  outOfReach?: boolean;
}

/** One request's worth of work, already checked against the broker as it is now. */
export interface PreparedStep {
  /** How many of the leading messages it covers: at least one. */
  count: number;
  /**
   * Writes once, verifies, and gives one result for each. Where it rejects, any number may have gone through.
   * The job stops after a step with a failed or unknown result.
   */
  send(signal: AbortSignal): Promise<StepResult[]>;
}

export interface Assessment {
  /** Sentences for the confirmation. */
  notes: string[];
  /** The queues that the messages will reach. */
  destinations: Queue[];
  /** By broker id, why a message must be left where it is. */
  skips?: Map<string, string>;
  /** Why a move could lose a message unseen. Those that can be read whole are then copied first. */
  safetyCopy?: string;
}

/** Every `queue` is as it was at the preview. */
export interface SingleMessageWrites {
  /** A row with only what finds its message again, and its id and origin, so that a job can hold very many. A spread of it may lack fields. */
  slim(row: MessageRow): MessageRow;
  /** Those of the rows whose messages are still waiting, as they are listed now, in queue order. */
  stillWaiting(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<MessageRow[]>;
  /** Changes nothing. Rejects with `unsafe` where the broker would lose, hide or ignore any of `count` messages. */
  assess(
    queue: Queue,
    operation: MessageOperation,
    count: number,
    signal: AbortSignal,
    rows?: readonly MessageRow[],
  ): Promise<Assessment>;
  /** Changes nothing, and rejects as `assess` does. */
  prepare(
    queue: Queue,
    operation: MessageOperation,
    rows: readonly MessageRow[],
    signal: AbortSignal,
  ): Promise<PreparedStep>;
}

export interface Restoring {
  /** Creates a queue as `Inventory.queue` once described it. */
  recreateQueue(queue: Queue, signal: AbortSignal): Promise<void>;
  /** What a confirmation must say of the copy and the restore of these rows on this connection, a sentence each. */
  restoreCaveats?(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string[]>;
  /** As `assess`, for putting messages back. */
  assessRestore(queue: Queue, count: number, signal: AbortSignal): Promise<Assessment>;
  /** As `prepare`, for encoded messages that `Browsing` gave. They keep their ids, times and origin. */
  prepareRestore(queue: Queue, messages: readonly Uint8Array[], signal: AbortSignal): Promise<PreparedStep>;
}

/** A broker has all of `SingleMessageWrites` or none, and likewise `Restoring`. Without that, there are no safety copies. */
export interface MessageWrites extends Partial<SingleMessageWrites>, Partial<Restoring> {
  /** What this kind of broker can do. */
  kinds: readonly MessageWriteKind[];
  /** Why this version, connection or role cannot, or `null`. Cheap enough to call while drawing a page. */
  obstacle(kind: MessageWriteKind, queue: Queue | undefined, signal: AbortSignal): Promise<string | null>;
  /** What the confirmation must say on this broker, a sentence each. */
  caveats?(kind: MessageWriteKind, queue: Queue): string[];
  /** Removes all that is waiting or scheduled at this moment, and says how many that was where the broker tells. */
  purge(queue: Queue, signal: AbortSignal): Promise<number | null>;
  /** Without this, a purge takes scheduled messages and leaves those in flight. */
  purgeTakes?: { inFlight: boolean; scheduled: boolean };
  /** Leaves its address. It rejects unless the queue has gone. */
  deleteQueue(queue: Queue, signal: AbortSignal): Promise<void>;
  /** Those of the queues that dead letters are sent to. A retry never returns a message to one. */
  deadLetterQueues?(queues: readonly Queue[], signal: AbortSignal): Promise<Queue[]>;
  /** Delivers the scheduled messages that the broker itself finds to match. */
  deliverMatching?(queue: Queue, selector: string, signal: AbortSignal): Promise<void>;
}

export function writesSingleMessages(writes?: MessageWrites): writes is MessageWrites & SingleMessageWrites {
  return writes?.prepare !== undefined;
}

export function restores(writes?: MessageWrites): writes is MessageWrites & SingleMessageWrites & Restoring {
  return writesSingleMessages(writes) && writes.kinds.includes('restore');
}
