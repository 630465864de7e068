import { LRUCache } from 'lru-cache';
import type { MessageRow } from '../../../model/message/message';
import { queueId } from '../../../model/queueScope';
import type { Queue } from '../../../model/topology';
import { groupMessageIdOf } from '../rows';
import { mostTied } from './pass';

export const fetchLimits = { messages: 10_000, bytes: 128 * 1024 * 1024, minutes: 60, perMinute: 200 };
export const mostBrowsedBytes = 32 * 1024 * 1024;

const ttl = fetchLimits.minutes * 60_000;
const sizeCalculation = ({ length }: Uint8Array) => length + 256;
const keyOf = (queue: Queue, row: MessageRow) => `${queueId(queue)}\n${row.brokerId} ${groupMessageIdOf(row)}`;

/** What has been learnt of the bodies of rows, in memory only. A spooled message never changes, so it stays true. */
export class KnownBodies {
  private readonly hashes = new LRUCache<string, string>({ maxSize: 2 * mostTied.messages, sizeCalculation: () => 1 });
  private readonly browsed = new LRUCache<string, Uint8Array>({ maxSize: mostBrowsedBytes, sizeCalculation, ttl });
  /** A row's size leaves its headers out, so there is room to spare. */
  private readonly fetched = new LRUCache<string, Uint8Array>({ maxSize: 2 * fetchLimits.bytes, sizeCalculation, ttl });
  private readonly fetchedFrom = new LRUCache<string, true>({ max: 1000, ttl });
  private sweep: NodeJS.Timeout | undefined;

  /** Whether the row has been tied to a body, which may have to be browsed again. */
  has(queue: Queue, row: MessageRow): boolean {
    return this.hashes.has(keyOf(queue, row)) || this.isFetched(queue, row);
  }

  hashOf(queue: Queue, row: MessageRow): string | undefined {
    return this.hashes.get(keyOf(queue, row));
  }

  rawOf(queue: Queue, row: MessageRow): Uint8Array | undefined {
    return this.fetched.get(keyOf(queue, row)) ?? this.browsed.get(this.hashOf(queue, row) ?? '');
  }

  isFetched(queue: Queue, row: MessageRow): boolean {
    return this.fetched.has(keyOf(queue, row));
  }

  hasFetchedFrom(queue: Queue): boolean {
    return this.fetchedFrom.has(queueId(queue));
  }

  tie(queue: Queue, row: MessageRow, hash: string): void {
    this.hashes.set(keyOf(queue, row), hash);
  }

  keepBrowsed(hash: string, raw: Uint8Array): void {
    this.browsed.set(hash, raw);
    this.sweepLater();
  }

  keepFetched(queue: Queue, row: MessageRow, raw: Uint8Array): void {
    this.fetched.set(keyOf(queue, row), raw);
    this.fetchedFrom.set(queueId(queue), true);
    this.sweepLater();
  }

  clear(): void {
    clearInterval(this.sweep);
    for (const cache of [this.hashes, this.browsed, this.fetched, this.fetchedFrom]) cache.clear();
  }

  /** What has expired is freed although nothing more is read. */
  private sweepLater(): void {
    this.sweep ??= setInterval(
      () => [this.browsed, this.fetched].forEach((cache) => cache.purgeStale()),
      ttl / 10,
    ).unref();
  }
}
