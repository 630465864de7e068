/**
 * What became of retried messages. One has failed once it is listed as a dead letter again. No broker tells that a
 * consumer accepted one, since a bridge or a cluster takes it off its queue in the same way: the most that can be known
 * is that it left, did not expire, and did not come back. Counters tell where to look, and prove no success.
 */
import { unsafe } from '../../base/errors';
import { sleep } from '../../base/waiting';
import type { MessageRow } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import type { ActionContext } from '../../engine/writes/action';
import { isConsumed, reread } from '../../engine/writes/queueLock';
import { singleMessages } from './capability';
import type { SentMessages, Trail } from './sent';

/** Of a target on a broker that lists messages in flight only in a page. */
const mostPaged = 10_000;

/** A message is briefly on no list as it changes state, and an application may send its dead letter after it has acknowledged. */
export const settleMs = 500;

/** The counters that only mean trouble, each with the setting that says where such messages are kept. */
const keptAt = [
  ['expired', 'expiryAddress'],
  ['killed', 'deadLetterAddress'],
] as const;

export interface Loss {
  queue: Queue;
  counter: (typeof keptAt)[number][0];
  own: boolean;
}

/** The address that takes each target's dead letters: `null` where they are discarded, and `undefined` where unknown. */
export async function deadLetterAddresses({ reads, signal }: ActionContext, targets: readonly Queue[]) {
  const details = reads.monitoring.settings ? await reads.monitoring.queueDetails(targets, signal) : [];
  return targets.map(({ deadLettersTo }, at) =>
    deadLettersTo === undefined ? details[at]?.deadLetterAddress : (deadLettersTo?.name ?? null),
  );
}

export class Verdicts {
  /** Each target, as it was before it got the first message. */
  private readonly targets = new Map<string, Queue>();
  /** Of each queue that may get returns, how many messages it had taken in when it was last looked at. */
  private readonly added = new Map<string, number | null>();
  /** The names and addresses of those queues. */
  private readonly homes = new Set<string>();
  /** Set where the broker does not tell which of its dead-letter queues a target has. */
  private watchesAll = false;
  /** Of every queue. */
  private addedAtStart: Map<string, number | null> | undefined;
  /** By counter and target: how much of its growth is known to be from other messages. */
  private readonly explained = new Map<string, number>();

  constructor(
    private readonly context: ActionContext,
    private readonly sent: SentMessages,
  ) {}

  /** Call it before anything is sent to the targets. `homes` are where these messages have been dead letters before. */
  async watch(targets: readonly Queue[], homes: Iterable<string>): Promise<void> {
    const addresses = await deadLetterAddresses(this.context, targets);
    for (const name of [...homes, ...addresses]) if (name) this.homes.add(name);
    this.watchesAll ||= addresses.includes(undefined);
    const names = new Set(targets.map(({ name }) => name));
    const all = await this.queues();
    this.addedAtStart ??= new Map(all.map(({ name, added }) => [name, added]));
    for (const queue of all) {
      if (names.has(queue.name) && !this.targets.has(queue.name)) this.targets.set(queue.name, queue);
      if (this.mayHoldReturns(queue) && !this.added.has(queue.name)) this.added.set(queue.name, queue.added);
    }
  }

  /** How many have come back since the last call, by their target. It rejects where a return could pass unseen. */
  async returns(): Promise<Map<string, number>> {
    const all = await this.queues();
    const isSpotless = ({ name, killed }: Queue) => killed !== null && this.targets.get(name)?.killed === killed;
    // Where the broker makes the dead letters and has made none on the targets, the new ones are from elsewhere.
    if (!this.sent.originProperty && all.filter(isSpotless).length === this.targets.size) return new Map();
    const trails: Trail[][] = [];
    const unseen: string[] = [];
    for (const queue of all.filter((each) => this.mayHoldReturns(each))) {
      const before = this.added.get(queue.name) ?? 0;
      if (queue.added === before) continue;
      const { listed, isWhole } = await this.byArrival(queue);
      const { added } = await reread(this.context, queue, this.context.signal);
      // A restart begins the counter again.
      const since = (now: number | null) => (now === null || now < before ? Infinity : now - before);
      // More may have come during the listing. Where that leaves open whether one is new, only its id can tell.
      const doubtful = listed.slice(since(queue.added), since(added)).map((trail) => ({ ...trail, named: undefined }));
      trails.push(listed.slice(0, since(queue.added)), doubtful);
      if (added === queue.added) this.added.set(queue.name, added);
      if (!isWhole) unseen.push(`${queue.name} has new messages, and is too deep for the broker to list them`);
      else if (isConsumed(queue))
        unseen.push(`${queue.name} has had new messages, and its consumer may have taken some`);
    }
    const returns = this.sent.returnsAmong(trails.flat());
    if (returns.size > 0 || unseen.length === 0) return returns;
    throw unsafe(
      `The retry stopped, since it cannot tell whether its messages came back: ${unseen[0]}.`,
      "Read the consumer's log, then resume the job or retry without steps.",
    );
  }

  /** How many of them the target still has, be they waiting, in flight or due for redelivery. `null` where it cannot tell. */
  async openOn(target: Queue): Promise<{ queue: Queue; open: number | null }> {
    const { signal } = this.context;
    const { browsing } = singleMessages(this.context);
    const queue = await reread(this.context, target, signal);
    const found = new Set<string>();
    const note = (row: MessageRow) => this.sent.includes(row, queue.name) && found.add(row.brokerId);
    let isWhole = true;
    if (queue.listsInFlight) {
      const { rows, more, gaps } = await browsing.page(queue, { offset: 0, limit: mostPaged }, signal);
      rows.forEach(note);
      isWhole = !more && gaps.length === 0;
    } else {
      for await (const rows of browsing.rows(queue, { onGap: () => (isWhole = false) }, signal)) rows.forEach(note);
      for (const { row } of (await browsing.inFlight?.(queue, signal)) ?? []) note(row);
    }
    const { scheduledCount } = await reread(this.context, target, signal);
    for (const { row } of (scheduledCount !== 0 && (await browsing.scheduled?.(queue, signal))) || []) note(row);
    // The broker's own retry can leave a message that has no id with nothing to know it by.
    const departed = this.grown(queue, 'acknowledged') + this.grown(queue, 'expired') + this.grown(queue, 'killed');
    const open = Math.max(found.size, Math.min(queue.messageCount ?? 0, this.sent.countTo(queue.name) - departed));
    return { queue, open: open > 0 || isWhole ? open : null };
  }

  /** For a target that has none of them left: whether too few were acknowledged for all of them to have been taken. */
  hasDropped(now: Queue): boolean {
    const isShort = this.grown(now, 'acknowledged') < this.sent.countTo(now.name);
    return isShort && this.grown(now, 'expired') + this.grown(now, 'killed') > 0;
  }

  /** The first loss on any target. */
  async anyLoss(): Promise<Loss | null> {
    for (const queue of await this.queues()) {
      let loss = this.targets.has(queue.name) ? await this.lossOn(queue) : null;
      // A broker may count a message before it has moved it.
      if (loss?.own === false) loss = await sleep(settleMs, this.context.signal).then(() => this.lossOn(queue));
      if (loss) return loss;
    }
    return null;
  }

  /**
   * Other messages move a target's counters too. So each one that expired or failed there must be found where the broker
   * keeps those, and be another's. `own` says that one of the retried messages was found.
   */
  private async lossOn(now: Queue): Promise<Loss | null> {
    for (const [counter, setting] of keptAt) {
      const [count, key] = [this.grown(now, counter), `${counter} ${now.name}`];
      if (count <= (this.explained.get(key) ?? 0)) continue;
      const { monitoring } = this.context.reads;
      const [details] = monitoring.settings ? await monitoring.queueDetails([now], this.context.signal) : [];
      const keeps = (queue: Queue) =>
        details ? (queue.address ?? queue.name) === details[setting] : this.mayHoldReturns(queue);
      let others = 0;
      for (const keeper of (await this.queues()).filter(keeps)) {
        const trails = (await this.arrivalsOn(keeper)).filter(({ origin }) => origin === now.name);
        if (this.sent.returnsAmong(trails).size > 0) return { queue: now, counter, own: true };
        others = Math.max(others, trails.length);
      }
      if (others < count) return { queue: now, counter, own: false };
      this.explained.set(key, count);
    }
    return null;
  }

  /** What it has taken in since the job began, and still holds. */
  private async arrivalsOn(queue: Queue): Promise<Trail[]> {
    const before = this.addedAtStart?.get(queue.name) ?? 0;
    if (queue.added === before) return [];
    const { listed } = await this.byArrival(queue);
    const { added } = await reread(this.context, queue, this.context.signal);
    return added === null || added < before ? listed : listed.slice(0, added - before);
  }

  private grown(now: Queue, counter: 'acknowledged' | 'expired' | 'killed'): number {
    return (now[counter] ?? 0) - (this.targets.get(now.name)?.[counter] ?? 0);
  }

  private queues(): Promise<Queue[]> {
    return this.context.reads.inventory.queues(this.context.signal);
  }

  private mayHoldReturns({ name, address, holdsDeadLetters }: Queue): boolean {
    return this.homes.has(name) || this.homes.has(address ?? name) || (this.watchesAll && holdsDeadLetters === true);
  }

  /** Newest first. All of the queue is listed, since a priority puts a new message ahead of old ones. */
  private async byArrival(queue: Queue): Promise<{ listed: Trail[]; isWhole: boolean }> {
    const { browsing } = singleMessages(this.context);
    const all: { order: number; trail: Trail }[] = [];
    let isWhole = true;
    for await (const rows of browsing.rows(queue, { onGap: () => (isWhole = false) }, this.context.signal)) {
      for (const row of rows) {
        // Either the broker's ids rise, or it lists messages as they arrived.
        const order = /^\d+$/.test(row.brokerId) ? Number(row.brokerId) : (row.locator?.arrivedAt ?? all.length);
        all.push({ order, trail: this.sent.trailOf(row) });
      }
    }
    all.reverse().sort((a, b) => b.order - a.order);
    // The newest of a head are not the newest of the queue.
    return { listed: isWhole ? all.map(({ trail }) => trail) : [], isWhole };
  }
}
