/** Reads all that a filter matches: the AMQP messages and the Core messages, each over its own protocol. */
import type { StreamPart, StreamSummary } from '../../../model/capabilities/browsing';
import type { Scanner, ScanProtocol } from '../../../model/capabilities/scanning';
import { isKind, type QueuescopeError, recover, settle } from '../../../base/errors';
import { formatCount, plural } from '../../../base/text';
import { coverageOf } from '../../../model/coverage';
import { brokerIdIn } from '../../../transport/core/record';
import { wireFormOf } from '../../../transport/wireForm';
import { allOf } from '../filter';
import { countMatching } from './counting';
import { guardedBrowse, guardedScan, type Pass } from './guardedBrowse';
import {
  inseparable,
  halfFilters,
  storedProtocolOf,
  isStray,
  unmarkedFilter,
  withUnmarked,
  otherHalf,
  protocolFor,
  queueProblem,
} from './protocolSplit';
import { hasRowAt, listAll, listRange } from './listing';
import { merged } from './merging';
import type { MessagingPorts } from './messagingPorts';
import type { QueueControl } from './queueControl';

/** Interleaved messages are yielded in batches of this size. */
const mergedBatch = { count: 500, bytes: 4 * 1024 * 1024 };

export class WholeQueue {
  private halves = halfFilters;
  private expected = 0;
  private seen = 0;
  private leftOut = 0;
  private outrun = false;
  private readonly notes: string[] = [];

  constructor(
    private readonly control: QueueControl,
    private readonly ports: MessagingPorts,
    private readonly filter: string,
  ) {
    const unavailableReason = queueProblem(ports, control.queue);
    if (unavailableReason) throw unavailableReason;
  }

  /** In the order of the queue. */
  async *stream(): AsyncGenerator<StreamPart, void> {
    const first = await this.begin();
    for await (const messages of first ? this.inOrder(first, await this.isMixed(first)) : []) yield { messages };
    yield { summary: this.summary() };
  }

  /**
   * Streams messages straight to the scan thread, with as few management calls as possible, since they take longer than
   * most scans.
   */
  async scan(scanner: Scanner, inOrder: boolean): Promise<StreamSummary> {
    const { control, ports } = this;
    const first = await this.begin();
    scanner.expect(this.expected);
    if (!first) return this.summary();
    if (inOrder && (await this.isMixed(first))) {
      for await (const messages of this.inOrder(first, true)) await scanner.read(messages);
      return this.summary();
    }
    const scanHalf = async (half: ScanProtocol, part = this.halves[half]) => {
      const pass = await this.passFor(half, undefined, part);
      const result = pass && (await guardedScan(control, ports, scanner, pass));
      if (pass && result) this.count(pass, result.seen);
      return result?.before;
    };
    const before = await scanHalf(first);
    // Later arrivals count among those seen, so the number alone does not show that the other half is empty.
    const isAll = before && this.seen >= this.expected && before.MessagesAdded === control.queue.added;
    const isStill = isAll && (await control.state()).MessagesAdded === before.MessagesAdded;
    const second = otherHalf(first);
    if (inOrder || isStill || !(await this.holds(withUnmarked(second)))) return this.summary();
    const owner = await this.ownerOfUnmarked();
    if (owner) await scanHalf(owner, unmarkedFilter);
    if (!owner || (await this.holds(halfFilters[second]))) await scanHalf(second);
    return this.summary();
  }

  /** Gives the protocol that stores the first message, or `undefined` if no message matches. */
  private async begin(): Promise<ScanProtocol | undefined> {
    const { control, filter } = this;
    if (filter === '' && control.queue.waitingCount === 0) return undefined;
    const [expected, head] = await Promise.all([
      countMatching(control, filter),
      unlessUnlistable(listRange(control, filter, 0, 1)),
    ]);
    this.expected = expected;
    if (expected === 0) return undefined;
    const row = head?.listed[0]?.row;
    return row ? storedProtocolOf(row) : (await this.holds(halfFilters.core)) ? 'core' : 'amqp';
  }

  /** Whether any message needs the other protocol. It also puts the unmarked ones in their half. */
  private async isMixed(first: ScanProtocol): Promise<boolean> {
    const second = otherHalf(first);
    if (!(await this.holds(withUnmarked(second)))) return false;
    const owner = await this.ownerOfUnmarked();
    if (owner) this.halves = { ...halfFilters, [owner]: withUnmarked(owner) };
    return owner !== first || this.holds(halfFilters[second]);
  }

  /** The protocol that stores the unmarked messages. `undefined` where there are none, or they must be left out. */
  private async ownerOfUnmarked(): Promise<ScanProtocol | undefined> {
    const owners = new Set<ScanProtocol>();
    const list = async () => {
      for await (const page of listAll(this.control, allOf(unmarkedFilter, this.filter))) {
        for (const { row } of page) owners.add(isStray(row) ? 'core' : 'amqp');
        if (owners.size > 1) throw inseparable;
      }
    };
    const listing = await settle(list());
    if (listing.ok) return [...owners][0];
    if (!isKind(listing.error, ...unlistable)) throw listing.error;
    return void (await this.leaveOut(unmarkedFilter, 'whose protocol could not be told', listing.error));
  }

  private async holds(part: string): Promise<boolean> {
    return (await unlessUnlistable(hasRowAt(this.control, allOf(part, this.filter), 0))) ?? true;
  }

  private async passFor(half: ScanProtocol, expected?: number, part = this.halves[half]): Promise<Pass | undefined> {
    const protocol = await protocolFor(this.control, this.ports, half);
    if (typeof protocol !== 'string')
      return void (await this.leaveOut(part, `stored as ${half === 'core' ? 'Core' : 'AMQP'}`, protocol));
    // A browser also gets what arrives later, so with a fast producer it would never end.
    const limit = 2 * this.expected + 1000;
    expected ??= Math.max(1, this.expected - this.seen - this.leftOut);
    return { half, protocol, filter: allOf(part, this.filter), expected, limit };
  }

  private async leaveOut(part: string, which: string, why: QueuescopeError): Promise<void> {
    const count = await countMatching(this.control, allOf(part, this.filter));
    this.leftOut += count;
    if (count > 0)
      this.notes.push(`${plural(count, 'message')} ${which} ${count === 1 ? 'was' : 'were'} left out. ${why.message}`);
  }

  private count(pass: Pass, seen: number): void {
    this.seen += seen;
    this.outrun ||= seen >= pass.limit;
  }

  private async *read(pass: Pass | undefined): AsyncGenerator<Buffer[], void> {
    if (!pass) return;
    let seen = 0;
    for await (const batch of guardedBrowse(this.control, this.ports, pass)) {
      seen += batch.length;
      yield batch;
    }
    this.count(pass, seen);
  }

  /** Only management knows how the halves interleave. On a queue that moves meanwhile, each half still keeps its order. */
  private async *inOrder(first: ScanProtocol, isMixed: boolean): AsyncGenerator<Buffer[], void> {
    if (!isMixed) return yield* this.read(await this.passFor(first));
    const order = await unlessUnlistable(this.listOrder());
    if (!order) {
      this.notes.push(
        'The broker could not list this queue, so Core and AMQP messages are each in order, but not together.',
      );
      for (const half of [first, otherHalf(first)]) yield* this.read(await this.passFor(half));
      return;
    }
    const { places, placeOfId } = order;
    const core = await this.passFor('core', Math.max(1, places.core.length));
    const amqp = await this.passFor('amqp', Math.max(1, places.amqp.length));
    const unplaced = [places.core.values(), places.amqp.values()];
    const placeOf = (raw: Buffer, source: number) =>
      (wireFormOf(raw) === 'core' ? placeOfId.get(brokerIdIn(raw)) : unplaced[source]?.next().value) ?? Infinity;
    const batch: Buffer[] = [];
    let bytes = 0;
    for await (const raw of merged([oneByOne(this.read(core)), oneByOne(this.read(amqp))], placeOf)) {
      bytes += raw.length;
      if (batch.push(raw) < mergedBatch.count && bytes < mergedBatch.bytes) continue;
      bytes = 0;
      yield batch.splice(0);
    }
    if (batch.length > 0) yield batch;
  }

  private async listOrder() {
    const places: Record<ScanProtocol, number[]> = { core: [], amqp: [] };
    const placeOfId = new Map<string, number>();
    for await (const page of listAll(this.control, this.filter)) {
      for (const { row } of page) {
        const place = places.core.length + places.amqp.length;
        places[storedProtocolOf(row)].push(place);
        if (storedProtocolOf(row) === 'core') placeOfId.set(row.brokerId, place);
      }
    }
    return { places, placeOfId };
  }

  private summary(): StreamSummary {
    const { seen, expected, leftOut } = this;
    const notes = [...this.notes];
    if (seen + leftOut < expected) {
      const share = `${formatCount(seen)} of ${plural(expected - leftOut, 'message')} arrived.`;
      notes.push(`${share} The rest left the queue meanwhile, or the broker could not deliver them.`);
    } else if (this.outrun) notes.push('Messages arrived faster than they were read, so the newest are left out.');
    return { seen, expected, ...coverageOf(...notes) };
  }
}

/** Management decodes each message that it lists, and fails on some that a browser delivers whole. */
const unlistable = ['broker', 'invalid-input', 'unexpected-reply', 'unsafe', 'limit'] as const;

function unlessUnlistable<T>(listing: Promise<T>): Promise<T | undefined> {
  return listing.catch(recover(undefined, ...unlistable));
}

async function* oneByOne(batches: AsyncGenerator<Buffer[], void>): AsyncGenerator<Buffer, void> {
  for await (const batch of batches) yield* batch;
}
