import type { Address, Consumer, Divert, Queue } from '../topology';

/** Each list takes a fixed number of requests, however long it is, and leaves out what is our own. */
export interface Inventory {
  queues(signal: AbortSignal): Promise<Queue[]>;
  /** Rejects with `not-found` where there is no such queue. */
  queue(name: string, signal: AbortSignal): Promise<Queue>;
  consumers(queue: string | undefined, signal: AbortSignal): Promise<Consumer[]>;
  addresses?(signal: AbortSignal): Promise<Address[]>;
  diverts?(signal: AbortSignal): Promise<Divert[]>;
}
