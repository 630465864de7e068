import { formatCount } from '../../../base/text';
import { coverageOf, type Coverage, type Gap } from '../../../model/coverage';
import type { Delivery, BrowseOptions } from '../../../transport/openwire/browser';
import { hasExpired, jmsMessageId, type MessageKey } from '../../../transport/openwire/record';
import { arrival, BrowseCursor } from './browseCursor';
import { extend } from './headCache';
import { examined } from './listing';
import { pageMessages, type QueueMemory } from './memory';
import type { QueueBrowser } from './queueBrowser';

const mostSmall = 2n ** 30n;
const watchEveryMs = 1000;
/**
 * The broker keeps loading while a browse lasts. A browse of this size ends by itself, however slowly its caller reads.
 */
const meteredStep = { count: 1000, bytes: 16 * 1024 * 1024 };
/** Where the broker does not tell its cap, a browse that gives more than this is taken to have none. */
const highestCap = 100_000;

type Batches<Result = void> = AsyncGenerator<Delivery[], Result>;

/**
 * Reads a queue from its head, each message once, as far as the broker's memory allows. Where a policy entry caps
 * browsers it takes many browses, and then keeps the order of each producer's messages.
 */
export class Walk implements Coverage {
  seen = 0;
  /** How many the queue held at the start, those in flight included. */
  size = 0;
  /** Why it ended short. It is set once all batches have been taken. */
  gaps: readonly Gap[] = [];
  /** Those that were seen, and those that expired as they were read. */
  private met = 0;
  private readonly sequences = new Map<string, Set<number | bigint>>();
  /** Most messages come from the same producer as the one before. */
  private last: { key: MessageKey; own: Set<number | bigint> } | undefined;
  private cursor: BrowseCursor | null = new BrowseCursor();
  private cap: number | null = null;
  private latest = 0;
  private stopped: string | null = null;

  /** With `limit`, it reads no further than that many. */
  constructor(
    private readonly browser: QueueBrowser,
    private limit = Infinity,
  ) {}

  async *batches(): Batches {
    const { browser } = this;
    const start = await browser.memory();
    this.size = start.size;
    if (start.size === 0) return;
    const isWhole = this.limit === Infinity;
    // A browser follows a fast producer for ever.
    this.limit = Math.min(this.limit, 2 * start.size + 1000);
    this.cap = start.browseCap;
    yield* start.fits ? this.freely(isWhole) : this.sparingly(start);
    if (this.gaps.length > 0) return;
    if (this.seen >= this.limit && isWhole) {
      this.gaps = [{ reason: 'Messages arrived faster than they were read, so the newest are left out.' }];
    } else if (this.seen < Math.min(this.limit, start.size))
      this.gaps = coverageOf(this.whyShort(start, await browser.memory())).gaps;
  }

  private async *freely(isWhole: boolean): Batches {
    yield* this.once({ limit: this.limit });
    if (this.seen >= Math.min(this.limit, this.size) || !this.cursor) return;
    if (isWhole) this.stopped = await this.browser.loadPast(Number.MAX_SAFE_INTEGER);
    yield* this.inSteps(this.cursor, Infinity, () => Promise.resolve(isWhole ? Infinity : this.limit));
  }

  /** Starts from the cached head, and adds what it reads to the cache. */
  private async *sparingly(start: QueueMemory): Batches {
    const { headCache } = this.browser.reader.node;
    const head = headCache.get(this.browser.queue.name, start.headStamp);
    const cursor = (this.cursor = new BrowseCursor(head.floor));
    const { deliveries } = head;
    for (let at = 0; at < deliveries.length && this.seen < this.limit; at += pageMessages)
      yield this.fresh(deliveries.slice(at, at + pageMessages));
    if (this.seen >= this.limit) return;
    let hasRoom = true;
    try {
      for await (const batch of this.metered(start, cursor)) {
        hasRoom &&= extend(head, batch, cursor.floor);
        yield batch;
      }
    } finally {
      headCache.keep(head);
    }
  }

  /** What an earlier walk has loaded can be read again at little cost, up to the time that it reached. */
  private async *metered(start: QueueMemory, cursor: BrowseCursor): Batches {
    const { reached } = this.browser.reader.node;
    const { name } = this.browser.queue;
    const stepOf = (allowed: (memory: QueueMemory) => number) => async () => {
      const memory = await this.browser.memory();
      const count = allowed(memory);
      this.stopped = count > 0 ? null : memory.why;
      return count;
    };
    const known = reached.get(name) ?? 0;
    const again = stepOf(({ mayLook }) => (mayLook ? this.limit : 0));
    if (known > this.latest) yield* this.inSteps(cursor, known + 1, again);
    // The broker keeps the head of every queue loaded, to look for expired messages.
    if (this.met === 0 && start.mayLook) yield* this.once({ limit: Math.min(this.limit, pageMessages) });
    yield* this.inSteps(
      cursor,
      Infinity,
      stepOf((memory) => this.nextStep(memory)),
    );
    reached.set(name, Math.max(known, this.latest));
  }

  /** A step loads about three pages, whatever it reads. A write may go past the first mark for what is loaded already. */
  private nextStep({ fits, room, mayLook, size, unpaged, pageSize, messageBytes }: QueueMemory): number {
    if (fits) return this.limit;
    const unread = size - (unpaged ?? size) - this.met;
    const isWorthIt = this.browser.purpose === 'write' && mayLook && unread >= meteredStep.count;
    if (room < 3 * pageSize && !isWorthIt) return 0;
    const most = Math.min(meteredStep.count, Math.ceil(meteredStep.bytes / messageBytes), this.limit);
    return Math.min(most, Math.max(unread, Math.ceil(room / 4)));
  }

  /** Browses for what has not been seen and arrived before `ceiling`. `stepSize` gives 0 to stop. */
  private async *inSteps(cursor: BrowseCursor, ceiling: number, stepSize: () => Promise<number>): Batches {
    for (let strict = false; this.seen < this.limit;) {
      const next = cursor.nextBound();
      if (next === null) {
        this.stopped = `Too many arrived in one millisecond to be told apart by ${arrival}.`;
        return;
      }
      const [bound, limit] = [Math.min(next, ceiling), await stepSize()];
      if (limit === 0) return;
      const before = this.met;
      const came: number = yield* this.once({ selector: cursor.selector(bound, strict), limit });
      if (this.seen >= this.limit) return;
      const gaveAll = this.cap !== null && came !== this.cap && came < limit && bound !== Infinity;
      strict = !gaveAll && this.met === before && came > 0 && !strict;
      if (!gaveAll && (this.met > before || strict)) continue;
      if (bound !== Infinity) cursor.raise(bound);
      if (bound === ceiling) return;
    }
  }

  /** One browse. It gives how many came, those seen before included. */
  private async *once({ selector, limit = Infinity }: Pick<BrowseOptions, 'selector' | 'limit'>): Batches<number> {
    let [came, watchedAt] = [0, Date.now()];
    for await (const batch of this.browser.browse({ selector, limit: limit === Infinity ? undefined : limit })) {
      came += batch.length;
      // That shows that no cap applies, so no second browse will be needed.
      if (came > (this.cap ?? highestCap) && selector === undefined && limit > this.size) this.cursor = null;
      const fresh = this.fresh(batch);
      if (fresh.length > 0) yield fresh;
      if (this.seen >= this.limit) break;
      if (Date.now() - watchedAt < watchEveryMs) continue;
      const memory = await this.browser.memory();
      watchedAt = Date.now();
      if (memory.mayLook) continue;
      this.limit = this.seen;
      this.gaps = [{ reason: `${examined(this.seen, this.size)} ${memory.why}` }];
      break;
    }
    return came;
  }

  private fresh(batch: readonly Delivery[]): Delivery[] {
    return batch.filter(({ record }) => {
      if (this.seen >= this.limit || !this.isNew(record.key)) return false;
      this.met++;
      this.latest = Math.max(this.latest, record.arrivedAt);
      this.cursor?.add({ id: jmsMessageId(record), arrivedAt: record.arrivedAt });
      if (hasExpired(record)) return false;
      this.seen++;
      return true;
    });
  }

  private isNew(key: MessageKey): boolean {
    const { connection, session, producer, sequence } = key;
    const last = this.last?.key;
    if (!this.last || last?.connection !== connection || last.session !== session || last.producer !== producer) {
      const sender = `${connection}:${session}:${producer}`;
      this.last = { key, own: this.sequences.get(sender) ?? new Set() };
      this.sequences.set(sender, this.last.own);
    }
    const { own } = this.last;
    return own.size < own.add(sequence < mostSmall ? Number(sequence) : sequence).size;
  }

  private whyShort(start: QueueMemory, end: QueueMemory): string | null {
    const why = this.stopped ?? (end.isFull ? end.why : null);
    if (why !== null) return `${examined(this.seen, start.size)} ${why}`;
    const missing = start.size - this.seen - Math.max(end.departed - start.departed, this.met - this.seen);
    return missing > 0 ? `${examined(this.seen, start.size)} The broker did not show ${formatCount(missing)}.` : null;
  }
}
