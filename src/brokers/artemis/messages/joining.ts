/** Matches listed rows, which have the broker's ids, to whole AMQP messages, which have none. */
import type { GoneMessage, OpenedMessage } from '../../../model/capabilities/browsing';
import type { ScanProtocol } from '../../../model/capabilities/scanning';
import { isKind, toQueuescopeError } from '../../../base/errors';
import type { Message, MessageRow } from '../../../model/message/message';
import { yielder } from '../../../base/yielding';
import { formatCount } from '../../../base/text';
import { decodeInSlices } from '../../../transport/amqp/codec';
import { allOf } from '../filter';
import type { ListedRow } from './browseRow';
import { asDelivered, fromDelivery, fromListing } from './delivered';
import { fingerprintOf, rowFingerprint } from './fingerprint';
import { guardedBrowse } from './guardedBrowse';
import { halfFilters, halfFor, inseparable, isStray, whyBrowseHarms } from './protocolSplit';
import { collect, largePage, listAll } from './listing';
import type { MessagingPorts } from './messagingPorts';
import { filterForRows } from './narrowFilter';
import type { QueueControl, QueueState } from './queueControl';
import { LookalikeIndex, unlisted } from './lookalikes';

type Lookalikes = readonly MessageRow[];

interface Arrival {
  listed: ListedRow;
  lookalikes: Lookalikes;
  raw: Uint8Array;
  message: Message;
}

/** Each check that the queue stood still can cost a listing, so results wait until there are this many bytes. */
const releaseBytes = 32 * 1024 * 1024;
/** Room for messages that arrive ahead of the listed ones. */
const headroom = 1000;
const moved = 'The queue changed while it was read, so no body could be tied to this row with certainty. Try again.';

/**
 * Lists the rows that a filter matches, and browses with the same filter. A message goes to the row that agrees with
 * it. Among indistinguishable rows it goes by position, and only if as many arrive as were listed, and the same ones
 * are listed afterwards.
 */
export class Joining {
  private filter: string;
  private readonly pending = new Map<string, ListedRow>();
  private readonly arrivedOf = new Map<Lookalikes, number>();
  private readonly held: Arrival[] = [];
  private heldBytes = 0;
  private listed: MessageRow[] = [];
  private index = new LookalikeIndex([], () => false);
  private start: QueueState | undefined;
  /** Whether `listed` stops short of the end of the queue. */
  private headOnly = false;

  constructor(
    private readonly control: QueueControl,
    private readonly ports: MessagingPorts,
    private readonly half: ScanProtocol,
    private readonly wanted: readonly MessageRow[],
  ) {
    this.filter = allOf(halfFor(half, wanted), filterForRows(control.node, wanted));
  }

  /** With an `unavailableReason`, it yields only what the listing shows. */
  async *run(unavailableReason: string | null): AsyncGenerator<OpenedMessage | GoneMessage, void> {
    const wanted = new Map(this.wanted.map((row) => [row.brokerId, row]));
    if (wanted.size === 0) return;
    this.start = await this.control.state();
    let listed = await this.list();
    for (const entry of listed) if (wanted.has(entry.row.brokerId)) this.pending.set(entry.row.brokerId, entry);
    for (const [id, row] of wanted) if (!this.pending.has(id)) yield { row, join: 'gone' };
    if (this.wouldConvert(listed)) {
      this.filter = allOf(halfFilters.amqp, filterForRows(this.control.node, this.wanted));
      listed = await this.list();
      const readable = new Set((this.wouldConvert(listed) ? [] : listed).map(({ row }) => row.brokerId));
      for (const [id, entry] of this.pending) {
        if (!readable.has(id) && this.pending.delete(id)) yield fromListing(entry, inseparable.message);
      }
    }
    this.listed = listed.map(({ row }) => row);
    this.index = new LookalikeIndex(this.listed, unlisted(this.control.node, this.half));

    let why = unavailableReason;
    if (why === null && this.pending.size > 0) {
      try {
        why = yield* this.fetch();
      } catch (error) {
        if (!isKind(error, 'unsafe', 'not-permitted')) throw error;
        why = toQueuescopeError(error).message;
      }
    }
    for (const entry of this.pending.values()) yield fromListing(entry, why ?? moved);
  }

  private wouldConvert(listed: readonly ListedRow[]): boolean {
    return this.half === 'amqp' && listed.some(({ row }) => isStray(row));
  }

  /**
   * No filter narrows down a message with no id or timestamp, and there can be a million of them.
   * So for one row, the head of the queue will do, as long as the broker can skip none of it.
   */
  private async list(): Promise<ListedRow[]> {
    const [only] = this.wanted.length === 1 ? this.wanted : [];
    const listed: ListedRow[] = [];
    for await (const page of listAll(this.control, this.filter)) {
      listed.push(...page);
      const reached = listed.length >= largePage && page.some(({ row }) => row.brokerId === only?.brokerId);
      this.headOnly = reached && listed.every(({ row }) => alwaysArrives(row));
      if (this.headOnly) break;
    }
    return listed;
  }

  /** Returns why the rows that are still pending got no body. */
  private async *fetch(): AsyncGenerator<OpenedMessage | GoneMessage, string> {
    const expected = this.listed.length;
    const unfinished = new Set(
      [...this.pending.values()].map(({ row }) => this.index.lookalikesOf(rowFingerprint(row))),
    );
    const typicalBytes = this.listed.reduce((sum, row) => sum + (row.size ?? 0), 1) / expected;
    const limit = expected + (this.headOnly ? 0 : headroom);
    const pass = { half: this.half, protocol: 'amqp', filter: this.filter, expected, limit, typicalBytes } as const;
    let seen = 0;
    let undecodable = false;
    const yieldIfDue = yielder(this.control.signal);
    for await (const batch of guardedBrowse(this.control, this.ports, pass)) {
      seen += batch.length;
      for (const raw of batch) {
        await yieldIfDue();
        try {
          const lookalikes = this.accept(raw, asDelivered(await decodeInSlices(raw, this.control.signal)));
          if (this.isComplete(lookalikes)) unfinished.delete(lookalikes);
        } catch (error) {
          if (!isKind(error, 'unexpected-reply', 'invalid-input', 'limit')) throw error;
          undecodable = true;
        }
      }
      if (unfinished.size === 0) break;
      const [first] = this.held;
      if (this.heldBytes > releaseBytes && first && this.isComplete(first.lookalikes))
        yield* this.release(await this.relist(), false);
    }

    const now = await this.relist();
    yield* this.release(now, true);
    if (this.pending.size === 0) return moved;
    const ids = new Set((now ?? this.listed).map((row) => row.brokerId));
    for (const [id, { row }] of this.pending) {
      if (!ids.has(id) && this.pending.delete(id)) yield { row, join: 'gone' };
    }
    if (now && (now.length !== expected || this.listed.some((row) => !ids.has(row.brokerId)))) return moved;
    // A consumer can take a message and give it back between two listings, which is no sign of harm.
    const converts = this.half === 'core';
    if (converts && unfinished.size > 0 && seen < expected && (now === null || this.start?.ConsumerCount === 0)) {
      this.control.recordHarm('a listed message did not arrive, which is how a malformed Core message shows');
    }
    const mismatch = undecodable
      ? 'It is not well-formed AMQP.'
      : 'No message that arrived over AMQP agrees with its row.';
    return (converts && whyBrowseHarms(this.control.node, this.control.queue)?.message) || mismatch;
  }

  private accept(delivered: Buffer, message: Message): Lookalikes {
    const lookalikes = this.index.lookalikesOf(fingerprintOf(message));
    const position = this.arrivedOf.get(lookalikes) ?? 0;
    if (lookalikes.length > 0) this.arrivedOf.set(lookalikes, position + 1);
    const listed = this.pending.get(lookalikes[position]?.brokerId ?? '');
    if (listed) {
      this.held.push({ listed, lookalikes, raw: delivered, message });
      this.heldBytes += delivered.length;
    }
    return lookalikes;
  }

  private isComplete(lookalikes: Lookalikes): boolean {
    return (this.arrivedOf.get(lookalikes) ?? 0) >= lookalikes.length;
  }

  /** The rows as they are now, or `null` where the queue's counters show that nothing came, went or could have. */
  private async relist(): Promise<MessageRow[] | null> {
    const [before, now] = [this.start, await this.control.state()];
    const idle = (state: QueueState) => state.ConsumerCount + state.DeliveringCount + state.ScheduledCount === 0;
    const same = before?.MessagesAdded === now.MessagesAdded && before.MessageCount === now.MessageCount;
    if (same && idle(before) && idle(now)) return null;
    const limit = this.headOnly ? this.listed.length : Infinity;
    return (await collect(listAll(this.control, this.filter, limit))).map(({ row }) => row);
  }

  /** Yields, in order, the messages whose row is certain. The others stay pending. */
  private *release(now: MessageRow[] | null, last: boolean): Generator<OpenedMessage, void> {
    const current = now && this.index.alike(now);
    const verdicts = new Map<Lookalikes, boolean>();
    const waitFrom = last ? -1 : this.held.findIndex(({ lookalikes }) => !this.isComplete(lookalikes));
    for (const { listed, lookalikes, raw, message } of this.held.splice(
      0,
      waitFrom < 0 ? this.held.length : waitFrom,
    )) {
      this.heldBytes -= raw.length;
      if (!verdicts.has(lookalikes)) {
        const still = current?.lookalikesOf(rowFingerprint(listed.row)) ?? lookalikes;
        const unchanged =
          still.length === lookalikes.length && still.every((row, at) => row.brokerId === lookalikes[at]?.brokerId);
        verdicts.set(lookalikes, unchanged && this.arrivedOf.get(lookalikes) === lookalikes.length);
      }
      if (!verdicts.get(lookalikes)) continue;
      this.pending.delete(listed.row.brokerId);
      yield fromDelivery(listed, raw, message, this.positionNotice(lookalikes));
    }
  }

  private positionNotice(lookalikes: Lookalikes): string | null {
    if (lookalikes.length === 1 && !this.headOnly) return null;
    const alike = this.headOnly
      ? 'Other messages on this queue may'
      : `${formatCount(lookalikes.length)} messages on this queue`;
    return `${alike} look alike, so this body was tied to its row by position.`;
  }
}

/** A Core map, stream or object is skipped if it is malformed. */
function alwaysArrives({ protocol, bodyKind }: MessageRow): boolean {
  return protocol === 'AMQP' || bodyKind === 'text' || bodyKind === 'bytes';
}
