import { Emitter } from '../../base/emitter';
import { settle } from '../../base/errors';
import { groupsOf } from '../../base/yielding';
import type { LateCount } from '../../model/capabilities/inventory';
import { queueId } from '../../model/queueScope';
import type { Queue } from '../../model/topology';
import type { Engine } from '../engine';
import type { Caller } from '../host';
import { scopeKey, type Scope } from './scope';
import type { Snapshot } from './snapshots';

interface Counted {
  counts: LateCount;
  at: number;
  /** The queue's `countsSign` when it was counted. */
  sign: string | undefined;
}

interface Slot {
  broker: string;
  byQueue: Map<string, Counted>;
  /** What was counted before this time is due. */
  renewedAt: number;
  isReading: boolean;
}

/** A list is drawn again after each batch. */
const batchSize = 10;
/** How long a count serves. A long list takes long to count, so each of its queues adds to that. */
const servesMs = { changed: 10_000, least: 60_000, perQueue: 1000 };

const lacksCounts = ({ countsSign }: Queue) => countsSign !== undefined;

function withCounts(queue: Queue, { messageCount, consumerCount }: LateCount): Queue {
  return {
    ...queue,
    messageCount: queue.messageCount ?? messageCount,
    waitingCount: queue.waitingCount ?? messageCount,
    consumerCount: queue.consumerCount ?? consumerCount,
  };
}

/**
 * The counts that a broker leaves out of its list of queues, and that cost a request each. They are older than the
 * list, so they are for showing only: no snapshot holds them, and no write, watch or diagnosis goes by them.
 */
export class LateCounts {
  private readonly changed = new Emitter<Scope>();
  readonly onDidChange = this.changed.event;
  private readonly slots = new Map<string, Slot>();
  private readonly lifetime = new AbortController();

  constructor(private readonly engine: Pick<Engine, 'readAccess'>) {}

  /** The snapshot with what has been counted so far. It sends no request. */
  over(scope: Scope, snapshot: Snapshot): Snapshot {
    if (!snapshot.queues.some(lacksCounts)) return snapshot;
    const { byQueue } = this.slotOf(scope, snapshot);
    const queues = snapshot.queues.map((queue) => {
      const counted = lacksCounts(queue) && byQueue.get(queueId(queue));
      return counted ? { ...withCounts(queue, counted.counts), countedAt: counted.at } : queue;
    });
    return { ...snapshot, queues };
  }

  /**
   * Counts the next few queues that are due, and then tells of a change. Whoever still shows the list calls this again,
   * so nothing is asked for a list that is out of sight.
   */
  advance(scope: Scope, snapshot: Snapshot, shown: readonly Queue[] = snapshot.queues): void {
    const lacking = shown.filter(lacksCounts);
    if (lacking.length === 0) return;
    const slot = this.slotOf(scope, snapshot);
    if (slot.isReading) return;
    const longest = Math.max(servesMs.least, lacking.length * servesMs.perQueue);
    const at = (queue: Queue) => slot.byQueue.get(queueId(queue))?.at ?? 0;
    const isDue = (queue: Queue) => {
      const serves = slot.byQueue.get(queueId(queue))?.sign === queue.countsSign ? longest : servesMs.changed;
      // Measured to the list's own reading, so that a list that is not refreshed is not counted again either.
      return at(queue) <= slot.renewedAt || snapshot.readAt - at(queue) > serves;
    };
    const due = lacking.filter(isDue).sort((a, b) => at(a) - at(b));
    if (due.length > 0) void this.take(scope, slot, snapshot, due.slice(0, batchSize));
  }

  /** For Refresh: every count is due, those that failed too, and shows until it is read again. */
  renew(scope: Scope): void {
    const slot = this.slots.get(scopeKey(scope));
    if (slot) slot.renewedAt = Date.now();
  }

  /** For a command's result, which cannot be added to later. */
  async all(scope: Scope, queues: readonly Queue[], caller: Caller): Promise<Queue[]> {
    const lacking = queues.filter(lacksCounts);
    const filled = new Map<Queue, Queue>();
    for (const some of groupsOf(lacking, batchSize)) {
      for (const { queue, counts } of await this.read(scope, some, caller))
        filled.set(queue, withCounts(queue, counts));
      caller.onProgress?.(filled.size, lacking.length);
    }
    return queues.map((queue) => filled.get(queue) ?? queue);
  }

  dispose(): void {
    this.lifetime.abort();
  }

  private slotOf(scope: Scope, { identity }: Snapshot): Slot {
    const key = scopeKey(scope);
    const known = this.slots.get(key);
    if (known?.broker === identity.id) return known;
    const slot: Slot = { broker: identity.id, byQueue: new Map(), renewedAt: 0, isReading: false };
    this.slots.set(key, slot);
    return slot;
  }

  /** A failure is the connection's, which its health reports. The list's next reading tries again. */
  private async take(scope: Scope, slot: Slot, { queues }: Snapshot, due: Queue[]): Promise<void> {
    slot.isReading = true;
    const read = await settle(this.read(scope, due, { signal: this.lifetime.signal, interactive: false }, slot.broker));
    slot.isReading = false;
    if (!read.ok || read.value.length === 0) return;
    const listed = new Set(queues.map(queueId));
    for (const id of slot.byQueue.keys()) if (!listed.has(id)) slot.byQueue.delete(id);
    const at = Date.now();
    for (const { queue, counts } of read.value)
      slot.byQueue.set(queueId(queue), { counts, at, sign: queue.countsSign });
    this.changed.fire(scope);
  }

  private read(scope: Scope, queues: readonly Queue[], caller: Caller, broker?: string) {
    return this.engine.readAccess.stats(scope, caller, ({ adapter, identity }) => {
      const { inventory } = adapter.reads;
      const count = (broker ?? identity.id) === identity.id && inventory.lateCount?.bind(inventory);
      return Promise.all(
        count ? queues.map(async (queue) => ({ queue, counts: await count(queue, caller.signal) })) : [],
      );
    });
  }
}

export const lateCounts = (engine: Engine) => new LateCounts(engine);
