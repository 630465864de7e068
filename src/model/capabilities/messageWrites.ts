import type { ItemResult } from '../job';
import type { MessageRow } from '../message/message';
import type { Queue } from '../topology';
import type { Unavailable } from './unavailable';

/** What can be done to a message that is named by its broker id. `remove` also serves for a scheduled one. */
export type MessageOperation =
  | { kind: 'remove' | 'dead-letter' | 'expire' | 'deliver-now' }
  /**
   * To that queue alone, whatever else is bound beside it. With `retry`, it is the queue where they failed.
   * Any other move keeps origin and expiry, unless the user has agreed to a `lossy` one.
   * `prepare` turns `copiesFirst` on, for the rest of the job, where the broker's own move has ceased to be safe.
   */
  | {
      kind: 'move' | 'copy';
      target: Queue;
      retry?: boolean;
      /** Of a retry: a property names the target, and the broker's record of the origin may name another queue. */
      byProperty?: boolean;
      lossy?: boolean;
      copiesFirst?: boolean;
      pausesTarget?: boolean;
    };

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
  /** The whole messages by broker id, where preparing had to read them anyway. */
  contents?: ReadonlyMap<string, Uint8Array>;
  /**
   * Writes once, verifies, and gives one result for each. Where it rejects, any number may have gone through.
   * The job stops after a step with a failed or unknown result.
   */
  send(signal: AbortSignal): Promise<StepResult[]>;
}

export interface Assessment {
  /** Sentences for the confirmation. */
  notes: string[];
  /** Those of `notes` that say which messages the broker may not reach. A purge repeats them. */
  reach?: string[];
  /** The queues that the messages will reach. */
  destinations: Queue[];
  /** By broker id, why a message must be left where it is. */
  skips?: Map<string, string>;
  /** Why a move could lose a message unseen. Each is then copied first. */
  safetyCopy?: string;
  /** Each step will have `contents`, from which that copy can be taken. */
  stepsHaveContents?: boolean;
  /** A move sends some of them anew and then removes the originals, so no consumer may take one in between. */
  copiesFirst?: boolean;
  /** Each message is looked for on the target, so no consumer there may take one during a step. */
  pausesTarget?: boolean;
}

/** Takes the messages that a step removes, by their broker ids. It resolves once they are on disk. */
export interface Keeper {
  /** The job's id. */
  job: string;
  keep(messages: ReadonlyMap<string, Uint8Array>): Promise<void>;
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
  /** Why a move of these rows cannot keep their origin or expiry, as a sentence, or `null`. `target` may not exist yet. */
  moveLoss?(
    queue: Queue,
    rows: readonly MessageRow[],
    target: Queue | undefined,
    signal: AbortSignal,
  ): Promise<string | null>;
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
  /** Why these rows could be copied but not put back, as a sentence, or `null`. */
  whyNoRestore?(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string | null>;
  /** A waiting message as a copy is to hold it, with what only its row shows. */
  forCopy?(raw: Uint8Array, row?: MessageRow): Uint8Array;
  /** Why the queue's scheduled messages cannot be copied, as a sentence, or `null`. */
  whyNoScheduled(queue: Queue, signal: AbortSignal): Promise<string | null>;
  /** As `prepare`, for removing scheduled messages. None goes before `keeper` has it, with its due time. */
  prepareTaking(queue: Queue, rows: readonly MessageRow[], keeper: Keeper, signal: AbortSignal): Promise<PreparedStep>;
  /** For a broker on which such a step, when it is cut off, leaves messages on a queue of the job's own. */
  aside?: {
    /** Their broker ids as they were. It changes nothing. */
    list(job: string, signal: AbortSignal): Promise<string[]>;
    finish(queue: Queue, keeper: Keeper, signal: AbortSignal): Promise<void>;
  };
  /** What a confirmation must say of the copy and the restore of these rows on this connection, a sentence each. */
  restoreCaveats?(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string[]>;
  /** As `assess`, for putting messages back. `copy` reads them, for a broker whose notes depend on their form. */
  assessRestore(
    queue: Queue,
    count: number,
    signal: AbortSignal,
    copy: () => AsyncIterable<{ raw: Uint8Array }>,
  ): Promise<Assessment>;
  /** As `prepare`, for encoded messages that `Browsing` gave. They keep their ids, times and origin. */
  prepareRestore(queue: Queue, messages: readonly Uint8Array[], signal: AbortSignal): Promise<PreparedStep>;
}

/** A broker has all of `SingleMessageWrites` or none, and likewise `Restoring`. Without that, there are no safety copies. */
export interface MessageWrites extends Partial<SingleMessageWrites>, Partial<Restoring> {
  /** What this kind of broker can do. */
  kinds: readonly MessageWriteKind[];
  /** Why this version, connection or role cannot, or `null`. Cheap enough to call while drawing a page. */
  unavailableReason(kind: MessageWriteKind, queue: Queue | undefined, signal: AbortSignal): Promise<Unavailable | null>;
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
