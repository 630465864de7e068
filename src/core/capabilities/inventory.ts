import type { Address, Consumer, Divert, Queue } from '../topology';

/** Each list takes a fixed number of requests, however long it is, and leaves out what is our own. */
export interface Inventory {
  queues(signal: AbortSignal): Promise<Queue[]>;
  /**
   * Rejects with `not-found` where there is no such queue, and with `invalid-input` where the name alone fits several.
   * The gate fills in the command's `scope`. `null` is for a second queue, such as a target, which that does not cover.
   */
  queue(name: string, signal: AbortSignal, scope?: string | null): Promise<Queue>;
  /** `scope` is as for `queue`, and means nothing without one. */
  consumers(queue: string | undefined, signal: AbortSignal, scope?: string | null): Promise<Consumer[]>;
  addresses?(signal: AbortSignal): Promise<Address[]>;
  diverts?(signal: AbortSignal): Promise<Divert[]>;
}
