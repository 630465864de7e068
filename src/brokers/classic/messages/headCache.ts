/**
 * Every browse has the broker load another page or two, and keep them. So where a queue does not fit in its memory,
 * what was read from the head serves again for as long as no message leaves.
 */
import type { Delivery } from '../../../transport/openwire/browser';

const mostBytes = 32 * 1024 * 1024;
const keptMs = 5 * 60 * 1000;

export interface Head {
  queue: string;
  /** The queue's `headStamp` before the first of these messages was read. */
  stamp: string;
  deliveries: Delivery[];
  bytes: number;
  /** Every message that arrived before this is among them. */
  floor: number;
}

/** Adds the batch that was read next. It gives false, and adds nothing, where that would be too much to keep. */
export function extend(head: Head, batch: readonly Delivery[], floor: number): boolean {
  const bytes = batch.reduce((sum, { raw }) => sum + raw.length, head.bytes);
  if (bytes > mostBytes) return false;
  for (const delivery of batch) head.deliveries.push(delivery);
  Object.assign(head, { bytes, floor });
  return true;
}

/** Caches the head of one queue, the last that was read. */
export class HeadCache {
  private head: Head | null = null;
  private timer: NodeJS.Timeout | undefined;

  isOf(queue: string): boolean {
    return this.head?.queue === queue;
  }

  /** A copy of the cached head, which is empty if the cache is missing or out of date. */
  get(queue: string, stamp: string): Head {
    const { head } = this;
    return head?.queue === queue && head.stamp === stamp
      ? { ...head, deliveries: [...head.deliveries] }
      : { queue, stamp, deliveries: [], bytes: 0, floor: 0 };
  }

  keep(head: Head): void {
    if (head.deliveries.length <= this.get(head.queue, head.stamp).deliveries.length) return;
    this.head = head;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (this.head = null), keptMs).unref();
  }
}
