import type { Address, Consumer, Divert, Queue, WildcardSyntax } from '../topology';
import type { QueueContainer } from '../view/containers';
import type { Coverage, Gap } from '../coverage';

/** A part of a broker that could not be read. */
export interface SurveyGap extends Gap {
  /** The ids of the `QueueList`s that may be short of rows for it. */
  lists: string[];
}

/** A broker's queues, with whatever else the same requests told. */
export interface Survey extends Coverage<SurveyGap> {
  queues: Queue[];
  places: QueueContainer[];
  addresses?: Address[];
  consumers?: Consumer[];
}

export type LateCount = Pick<Queue, 'messageCount' | 'consumerCount'>;

/** Each list takes a fixed number of requests, however long it is, and leaves out what is our own. */
export interface Inventory {
  /** Rejects rather than give a short list. */
  queues(signal: AbortSignal): Promise<Queue[]>;
  /** For a broker that keeps its queues in several places, of which one may fail while the others answer. */
  survey?(signal: AbortSignal): Promise<Survey>;
  /** For a listed queue that has a `countsSign`. It gives way to other requests, and `null` is a count that failed. */
  lateCount?(queue: Queue, signal: AbortSignal): Promise<LateCount>;
  /** Set where the consumers of all queues cost a request for each queue, so that no poll asks for them. */
  consumersAreCostly?: boolean;
  /** Set where these lists do not show which queues a message would reach: a sentence that says why. */
  routingUnknown?: string;
  /**
   * Rejects with `not-found` where there is no such queue, and with `invalid-input` where the name alone fits several.
   * `ScopedSessions` fills in the command's `scope`. `null` is for a second queue, such as a target, which that does
   * not cover.
   */
  queue(name: string, signal: AbortSignal, scope?: string | null): Promise<Queue>;
  /** `scope` is as for `queue`, and means nothing without one. */
  consumers(queue: string | undefined, signal: AbortSignal, scope?: string | null): Promise<Consumer[]>;
  /** The syntax in which to read a match, as far as the last list of queues showed it. Without this, the default. */
  wildcards?(match: string): WildcardSyntax;
  addresses?(signal: AbortSignal): Promise<Address[]>;
  diverts?(signal: AbortSignal): Promise<Divert[]>;
}
