import { formatCount } from '../../../core/text';
import type { Delivery, Reading } from '../../../transport/openwire/browser';
import { jmsMessageId, type MessageKey } from '../../../transport/openwire/record';
import { arrival, Frontier } from './frontier';
import { examined } from './listing';
import { pageMessages, type QueueMemory } from './memory';
import type { QueueBrowser } from './queueBrowser';

const watchEveryMs = 1000;
/** Where memory is short, one browse takes no more than this, since the broker loads on while it lasts. */
const meteredStep = { count: 2000, bytes: 16 * 1024 * 1024 };
/** Where the broker does not tell its cap, a browse that gives more than this is taken to have none. */
const highestCap = 100_000;

type Batches<Result = void> = AsyncGenerator<Delivery[], Result>;

/**
 * Reads a queue from its head, each message once, as far as the broker's memory allows. Where a policy entry caps
 * browsers it takes many browses, and then keeps the order of each producer's messages.
 */
export class Walk {
  seen = 0;
  /** How many the queue held at the start, those in flight included. */
  size = 0;
  /** Why it ended short. It is set once all batches have been taken. */
  partial: string | null = null;
  private readonly sequences = new Map<string, Set<number | bigint>>();
  private frontier: Frontier | null = new Frontier();
  private cap = highestCap;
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
    this.cap = start.browseCap ?? highestCap;
    yield* start.fits ? this.freely(isWhole) : this.metered(start);
    if (this.partial !== null) return;
    if (this.seen >= this.limit && isWhole) {
      this.partial = 'Messages arrived faster than they were read, so the newest are left out.';
    } else if (this.seen < Math.min(this.limit, start.size))
      this.partial = this.shortfall(start, await browser.memory());
  }

  private async *freely(isWhole: boolean): Batches {
    yield* this.once({ limit: this.limit });
    if (this.seen >= Math.min(this.limit, this.size) || !this.frontier) return;
    if (isWhole) this.stopped = await this.browser.loadPast(Number.MAX_SAFE_INTEGER);
    yield* this.inSteps(this.frontier, Infinity, () => Promise.resolve(Infinity));
  }

  /** What an earlier walk has loaded can be read again at little cost, up to the time that it reached. */
  private async *metered(start: QueueMemory): Batches {
    const { reached } = this.browser.reader.node;
    const { name } = this.browser.queue;
    const frontier = (this.frontier ??= new Frontier());
    this.cap = Infinity;
    const stepIf = (allowed: (memory: QueueMemory) => number) => async () => {
      const memory = await this.browser.memory();
      const count = Math.min(allowed(memory), meteredStep.count, Math.ceil(meteredStep.bytes / memory.messageBytes));
      this.stopped = count > 0 ? null : memory.why;
      return count;
    };
    const known = reached.get(name);
    if (known !== undefined)
      yield* this.inSteps(
        frontier,
        known + 1,
        stepIf(({ mayLook }) => (mayLook ? Infinity : 0)),
      );
    // The broker keeps the head of every queue loaded, to look for expired messages.
    if (this.seen === 0 && start.mayLook) yield* this.once({ limit: Math.min(this.limit, pageMessages) });
    const room = ({ fits, room }: QueueMemory) => (fits ? Infinity : room < 2 * pageMessages ? 0 : Math.ceil(room / 4));
    yield* this.inSteps(frontier, Infinity, stepIf(room));
    reached.set(name, Math.max(known ?? 0, this.latest));
  }

  /** Browses for what has not been seen and arrived before `ceiling`. `stepSize` gives 0 to stop. */
  private async *inSteps(frontier: Frontier, ceiling: number, stepSize: () => Promise<number>): Batches {
    for (let strict = false; this.seen < this.limit;) {
      const next = frontier.nextBound();
      if (next === null) {
        this.stopped = `Too many arrived in one millisecond to be told apart by ${arrival}.`;
        return;
      }
      const [bound, limit] = [Math.min(next, ceiling), await stepSize()];
      if (limit === 0) return;
      const before = this.seen;
      const came: number = yield* this.once({ selector: frontier.selector(bound, strict), limit });
      strict = this.seen === before && came > 0 && !strict;
      if (this.seen > before || strict) continue;
      if (bound === ceiling) return;
      frontier.raise(bound);
    }
  }

  /** One browse. It gives how many came, those seen before included. */
  private async *once({ selector, limit = Infinity }: Pick<Reading, 'selector' | 'limit'>): Batches<number> {
    let [came, watchedAt] = [0, Date.now()];
    for await (const batch of this.browser.browse({ selector, limit: limit === Infinity ? undefined : limit })) {
      came += batch.length;
      // That shows that no cap applies, so no second browse will be needed.
      if (came > this.cap && selector === undefined) this.frontier = null;
      const fresh = batch.filter((delivery) => this.seen < this.limit && this.admit(delivery));
      if (fresh.length > 0) yield fresh;
      if (this.seen >= this.limit) break;
      if (Date.now() - watchedAt < watchEveryMs) continue;
      const memory = await this.browser.memory();
      watchedAt = Date.now();
      if (memory.mayLook) continue;
      this.limit = this.seen;
      this.partial = `${examined(this.seen, this.size)} ${memory.why}`;
      break;
    }
    return came;
  }

  private admit({ record }: Delivery): boolean {
    if (!this.isNew(record.key)) return false;
    this.seen++;
    this.latest = Math.max(this.latest, record.arrivedAt);
    this.frontier?.add({ id: jmsMessageId(record), arrivedAt: record.arrivedAt });
    return true;
  }

  private isNew({ connection, session, producer, sequence }: MessageKey): boolean {
    const sender = `${connection}:${session}:${producer}`;
    const own = this.sequences.get(sender) ?? new Set();
    if (own.size === 0) this.sequences.set(sender, own);
    return own.size < own.add(sequence < 2n ** 30n ? Number(sequence) : sequence).size;
  }

  private shortfall(start: QueueMemory, end: QueueMemory): string | null {
    const why = this.stopped ?? (end.isFull ? end.why : null);
    if (why !== null) return `${examined(this.seen, start.size)} ${why}`;
    const missing = start.size - this.seen - (end.departed - start.departed);
    return missing > 0 ? `${examined(this.seen, start.size)} The broker did not show ${formatCount(missing)}.` : null;
  }
}
