import { unsafe } from '../../../base/errors';
import { formatCount } from '../../../base/text';
import { yielder } from '../../../base/yielding';
import type { StreamSummary } from '../../../model/capabilities/browsing';
import { coverageOf } from '../../../model/coverage';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import type { HeldReceiver } from '../../../transport/amqp/heldReceiver';
import { flagIn, numberIn, textIn } from '../../native';
import { readAgain } from '../inventory';
import { listRows, wasNeverDelivered } from '../rows';
import type { Vpn } from '../vpn';
import type { ClientPort } from './clientPort';
import { attachBrowser, type Verdict, whyNoBrowse } from './copyLink';
import { mayBeOf, traitsOf, withoutHop, type Traits } from './delivered';

export interface BrowseParts {
  vpn: Vpn;
  port: ClientPort;
  verdict: Verdict;
}

export interface Delivery extends Traits {
  raw: Uint8Array;
}

/** Beyond this, telling which body belongs to which row would take minutes. */
export const mostTied = { messages: 100_000, bytes: 512 * 1024 * 1024 };

const mostCredit = 200;
const windowBytes = 16 * 1024 * 1024;
/** For a broker that does not answer a drain. */
const patienceMs = 2000;
/** How often a pass goes on, for messages that have arrived or that a drain overlooked. */
const mostRounds = 4;

/** How many messages have ever left the queue, where the broker tells. */
const departedFrom = ({ added, messageCount }: Queue) =>
  added === null || messageCount === null ? null : added - messageCount;

function hasLostNone(before: Queue, now: Queue): boolean {
  const signsOf = ({ native }: Queue) =>
    [textIn(native, 'deletedMsgCount'), textIn(native, 'highestAckedMsgId')].join();
  return (
    departedFrom(before) !== null && departedFrom(before) === departedFrom(now) && signsOf(before) === signsOf(now)
  );
}

/** A delivery may leave its priority out, but those that give the same one must have rows that do. */
function priorityCheck() {
  const listed = new Map<number | null, number | null>();
  return ({ priority }: Traits, row: MessageRow): boolean => {
    if (!listed.has(priority)) listed.set(priority, row.priority);
    return listed.get(priority) === row.priority;
  };
}

/**
 * One browse of a queue from its head. A delivery does not name its row. But a browser gets the oldest first, as SEMP
 * lists them, so if it got as many as the queue holds and none left meanwhile, each is the row in its place.
 * The exception is a message that a consumer held for a while, which may have come late.
 */
export class Pass {
  /** Of the first `mostTied` deliveries. */
  private readonly traits: Traits[] = [];
  private seen = 0;
  private expected = 0;
  private hadConsumers = true;
  private first: Queue;
  private last: Queue;

  constructor(
    private readonly parts: BrowseParts,
    queue: Queue,
    private readonly signal: AbortSignal,
  ) {
    this.first = this.last = queue;
  }

  async *batches(): AsyncGenerator<Delivery[], void> {
    const { parts, signal } = this;
    const requireBrowsable = (queue: Queue) => {
      const why = whyNoBrowse(queue, parts.verdict.get());
      if (why) throw unsafe(why);
    };
    requireBrowsable(this.first);
    const connection = await parts.port.pool.take(signal);
    let link: HeldReceiver | undefined;
    try {
      this.first = this.last = await readAgain(parts.vpn, this.first, signal);
      requireBrowsable(this.first);
      this.expected = this.first.messageCount ?? (await this.countRows());
      if (this.expected === 0) return;
      ({ link, hadConsumers: this.hadConsumers } = await attachBrowser(parts, connection, this.first, signal));
      yield* this.read(link);
    } finally {
      await link?.close();
      parts.port.pool.giveBack(connection);
    }
  }

  /** Once `batches` has ended. */
  get summary(): StreamSummary {
    const { seen, expected, last } = this;
    // Where consumers hold some, a message that has left cannot be told from one that was passed over.
    const isShort = seen < (last.deliveringCount ? expected : this.due);
    const cause = last.deliveringCount ? ' Consumers may hold the rest.' : '';
    const gap = `The broker gave ${formatCount(seen)} of ${formatCount(expected)} messages.${cause}`;
    return { seen, expected, ...coverageOf(isShort && gap) };
  }

  /**
   * Once `batches` has ended: the rows of the leading deliveries, each with its traits, until `isEnough`. It gives none
   * where the evidence falls short.
   */
  async tie(isEnough: (row: MessageRow, place: number) => boolean): Promise<[MessageRow, Traits][]> {
    const { parts, first, last, traits, signal } = this;
    if (traits.length === 0 || traits.length !== last.messageCount || !hasLostNone(first, last)) return [];
    if (this.seen !== traits.length) return [];
    const binds =
      (numberIn(last.native, 'bindSuccessCount') ?? NaN) - (numberIn(first.native, 'bindSuccessCount') ?? NaN);
    const wasAlone = !this.hadConsumers && !first.deliveringCount && binds <= 1;
    const tied: [MessageRow, Traits][] = [];
    // Such a queue may deliver by priority, which any row may be the first to show.
    const isInOrder = flagIn(first.native, 'respectMsgPriorityEnabled') ? priorityCheck() : undefined;
    for await (const rows of listRows(parts.vpn, first, { limit: traits.length }, signal)) {
      let isDone = false;
      for (const row of rows) {
        if (!wasAlone && !wasNeverDelivered(row)) return [];
        const [own, previous] = [traits[tied.length], tied.at(-1)?.[0]];
        if (!own || !mayBeOf(own, row) || (previous && BigInt(previous.brokerId) >= BigInt(row.brokerId))) return [];
        if (isInOrder?.(own, row) === false) return [];
        isDone = isEnough(row, tied.push([row, own]) - 1) || isDone;
      }
      if (isDone && !isInOrder) break;
    }
    return hasLostNone(first, await readAgain(parts.vpn, first, signal)) ? tied : [];
  }

  /** How many of those that were there at the start still are, at the least. */
  private get due(): number {
    const [before, now] = [departedFrom(this.first), departedFrom(this.last)];
    return this.expected - (before === null || now === null ? 0 : Math.max(0, now - before));
  }

  private async *read(link: HeldReceiver): AsyncGenerator<Delivery[], void> {
    const { signal, first } = this;
    const typicalBytes = (numberIn(first.native, 'msgSpoolUsage') ?? 0) / this.expected;
    const window = Math.max(1, Math.min(mostCredit, Math.floor(windowBytes / (typicalBytes || 1))));
    const yieldIfDue = yielder(signal);
    for (let round = 1, goal = this.expected; ; round++) {
      while (this.seen < goal) {
        const raws = await link.take(Math.min(window, goal - this.seen), { patienceMs, drain: true }, signal);
        if (raws.length === 0) break;
        const batch: Delivery[] = [];
        for (const raw of raws.map(withoutHop)) {
          const traits = traitsOf(raw);
          if (this.seen++ < mostTied.messages) this.traits.push(traits);
          batch.push({ ...traits, raw });
          await yieldIfDue();
        }
        yield batch;
      }
      this.last = await readAgain(this.parts.vpn, first, signal);
      if (hasLostNone(first, this.last)) goal = this.last.messageCount ?? goal;
      else if (this.seen >= this.due) return;
      if (this.seen >= goal || round === mostRounds) return;
    }
  }

  private async countRows(): Promise<number> {
    let count = 0;
    for await (const rows of listRows(this.parts.vpn, this.first, {}, this.signal)) count += rows.length;
    return count;
  }
}
