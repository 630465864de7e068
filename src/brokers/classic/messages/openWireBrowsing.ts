import type {
  BrowsePage,
  BrowseRequest,
  Count,
  CountRequest,
  GoneMessage,
  OpenedMessage,
  RowsRequest,
  ScheduledMessage,
  StreamPart,
  StreamRequest,
} from '../../../model/capabilities/browsing';
import { notFound, overLimit, recover } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import { yielder } from '../../../base/yielding';
import { formatCount } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import { combined, coverageOf, isWhole, whyPartial } from '../../../model/coverage';
import type { Delivery } from '../../../transport/openwire/browser';
import { isSubscription } from '../inventoryRows';
import { nameProblem } from '../names';
import { ClassicBrowsing } from './browsing';
import { GroupCounter } from './counting';
import { opened, rowOf } from './delivered';
import { Holders } from './inFlight';
import { usualBrowseLimit } from './listing';
import type { Purpose } from './memory';
import { readBrokerId } from './messageIds';
import { fewEnough, QueueBrowser, stayOf, stayOfRow } from './queueBrowser';
import { mostScheduledCopies, readScheduled } from './scheduledBodies';
import { candidateOf, RowSelector } from './selectors';
import { Walk } from './walk';
import { requireRange } from '../../rows';

const previewLength = 256;
/** A search reads a scheduled message through its row. */
const scheduledPreviewLength = 64 * 1024;
/** For more rows than this, reading the queue once costs less than asking for them by id. */
const mostLookedUp = 1000;
const mostListedBytes = 64 * 1024 * 1024;

const overwritten = "The scheduler does not show a waiting message's JMSType, nor whether it is persistent.";

/**
 * Reads whole queues over OpenWire, and tests selectors here, since the broker's own stop at the first stretch without a
 * match. What OpenWire cannot serve is left to management, which shows the head of a queue.
 */
export class OpenWireBrowsing extends ClassicBrowsing {
  override async page(queue: Queue, request: BrowseRequest, signal: AbortSignal): Promise<BrowsePage> {
    requireRange(request);
    const { offset, limit } = request;
    const selector = new RowSelector(request.selector);
    const browser = await this.browserFor(queue, selector, signal);
    if (!browser) return super.page(queue, request, signal);
    const walk = new Walk(browser, selector.matchesAll ? offset + limit + 1 : Infinity);
    const holders = await Holders.of(this.node, queue, signal);
    const hint = 'The broker marks none, but says how many each consumer holds.';
    const facts = [{ label: 'State', cell: { value: 'Probably in flight', hint } }];
    const rows: MessageRow[] = [];
    let matches = 0;
    for await (const batch of walk.batches()) {
      for (const delivery of batch) {
        const bare = rowOf(delivery);
        const isHeld = holders.holds(bare);
        if (!selector.matches(bare, delivery.record) || ++matches <= offset || rows.length === limit) continue;
        rows.push({ ...rowOf(delivery, previewLength), ...(isHeld && { facts }) });
      }
      if (matches > offset + limit) break;
    }
    const more = matches > offset + limit;
    const coverage = combined(walk, coverageOf(selector.doubt));
    const held = rows.filter((row) => row.facts).length;
    const known = selector.matchesAll ? Math.max(walk.size, matches) : null;
    return {
      rows,
      total: more || !isWhole(coverage) ? known : matches,
      more,
      ...coverage,
      ...(!isWhole(walk) && { reached: matches }),
      ...(held > 0 && {
        notice: `${formatCount(held)} of these ${held === 1 ? 'is' : 'are'} in flight to a consumer, going by the broker's counts. Actions leave those alone.`,
      }),
    };
  }

  /** Diagnose counts a consumer's filter this way, and the user has not asked it for a deep read. */
  override async count(queue: Queue, request: CountRequest, signal: AbortSignal): Promise<Count> {
    const selector = new RowSelector(request.selector);
    const isShallow = request.storedFilter !== undefined || (selector.matchesAll && !request.grouping);
    const browser = isShallow ? null : await this.browserFor(queue, selector, signal);
    if (!browser) return super.count(queue, request, signal);
    const tally = request.grouping && new GroupCounter(request.grouping);
    const walk = new Walk(browser);
    let count = 0;
    for await (const rows of this.waiting(browser, walk, selector)) {
      count += rows.length;
      for (const row of rows) tally?.add(candidateOf(row));
    }
    return { count, groups: tally?.groups() ?? [], ...combined(walk, coverageOf(selector.doubt)) };
  }

  override async *rows(queue: Queue, request: RowsRequest, signal: AbortSignal): AsyncGenerator<MessageRow[], void> {
    const selector = new RowSelector(request.selector);
    const browser = await this.browserFor(queue, selector, signal, 'write');
    if (!browser) return yield* super.rows(queue, request, signal);
    const walk = new Walk(browser);
    let left = request.limit ?? Infinity;
    for await (const rows of this.waiting(browser, walk, selector)) {
      yield rows.slice(0, left);
      if ((left -= rows.length) <= 0) return;
    }
    if (selector.doubt !== null) throw overLimit(selector.doubt);
    if (isWhole(walk)) return;
    if (!request.onGap || walk.seen === 0) throw overLimit(whyPartial(walk));
    request.onGap({
      reason: whyPartial(walk),
      count: Math.max(1, walk.size - walk.seen),
      recedes: walk.seen < walk.size,
    });
  }

  override async *openMany(
    queue: Queue,
    given: readonly MessageRow[],
    signal: AbortSignal,
    purpose?: Purpose,
  ): AsyncGenerator<OpenedMessage | GoneMessage> {
    yield* super.openMany(
      queue,
      given.filter(({ locator }) => !locator),
      signal,
    );
    const pending = new Map(given.filter(({ locator }) => locator).map((row) => [stayOfRow(row), row]));
    const browser = new QueueBrowser(this, queue, signal, purpose);
    const yieldIfDue = yielder(signal);
    async function* among(deliveries: readonly Delivery[]) {
      for (const delivery of deliveries) {
        const row = pending.get(stayOf(delivery));
        if (row && pending.delete(stayOf(delivery))) yield opened(delivery, row);
        await yieldIfDue();
      }
    }
    if (pending.size > 0) yield* among(await browser.kept());
    const walk = pending.size > mostLookedUp ? new Walk(browser) : undefined;
    for await (const batch of walk?.batches() ?? []) {
      yield* among(batch);
      if (pending.size === 0) break;
    }
    while (pending.size > 0) {
      const some = fewEnough([...pending.values()]);
      const found = walk && isWhole(walk) ? [] : await browser.someOf(some);
      yield* among(found);
      for (const row of found.length === 0 ? some : []) if (pending.delete(stayOfRow(row))) yield { row, join: 'gone' };
    }
  }

  override async *stream(queue: Queue, request: StreamRequest, signal: AbortSignal): AsyncGenerator<StreamPart, void> {
    const selector = new RowSelector(request.selector);
    const browser = await this.browserFor(queue, selector, signal);
    if (!browser) return yield* super.stream(queue, request, signal);
    const walk = new Walk(browser);
    let seen = 0;
    for await (const batch of walk.batches()) {
      const some = selector.matchesAll ? batch : batch.filter((each) => selector.matches(rowOf(each), each.record));
      seen += some.length;
      if (some.length > 0) yield { messages: some.map(({ raw }) => raw) };
    }
    const unexamined = isWhole(walk) ? 0 : Math.max(0, walk.size - walk.seen);
    yield { summary: { seen, expected: seen + unexamined, ...combined(walk, coverageOf(selector.doubt)) } };
  }

  /** A role that may not ask the scheduler still gets what management lists. */
  override async scheduled(queue: Queue, signal: AbortSignal): Promise<ScheduledMessage[]> {
    const jobs = await super.scheduled(queue, signal);
    if (jobs.length === 0 || this.node.scheduler.jobCount > mostScheduledCopies) return jobs;
    const rows = new Map<string, MessageRow>();
    const take = (job: string, copy: Delivery) => rows.set(job, rowOf(copy, scheduledPreviewLength));
    await readScheduled(this, queue.name, null, take, signal).catch(recover(undefined, 'not-permitted'));
    return jobs.map(({ row: listed, due }) => {
      const { brokerId, facts } = listed;
      const row = rows.get(readBrokerId(brokerId).jmsId);
      const undecided = ['subject', 'durable'] as const;
      return { due, row: row ? { ...row, brokerId, facts, locator: undefined, durable: null, undecided } : listed };
    });
  }

  async openScheduled(queue: Queue, row: MessageRow, signal: AbortSignal): Promise<OpenedMessage | null> {
    const job = (await super.scheduled(queue, signal)).find((each) => each.row.brokerId === row.brokerId);
    if (!job) throw notFound(`That message is no longer scheduled for ${queue.name}.`);
    if (job.due === null && this.node.scheduler.jobCount > mostScheduledCopies) return null;
    const found: OpenedMessage[] = [];
    const { jmsId } = readBrokerId(row.brokerId);
    await readScheduled(this, queue.name, job.due, (id, copy) => id === jmsId && found.push(opened(copy, row)), signal);
    const [whole] = found;
    if (!whole || whole.message.protocol === 'amqp') return whole ?? null;
    const wholeBody = whole.message.incomplete ? undefined : true;
    const message = { ...whole.message, durable: null, incomplete: 'cut', wholeBody } as const;
    return { ...whole, message, raw: null, notice: whole.notice ?? overwritten };
  }

  /** `null` if the read must go through management instead. */
  private async browserFor(
    queue: Queue,
    selector: RowSelector,
    signal: AbortSignal,
    purpose: Purpose = 'read',
  ): Promise<QueueBrowser | null> {
    const { harm, identity } = this.node;
    const isBarred = nameProblem(queue.name) !== null || harm.reasonFor(identity.id, queue.name) !== undefined;
    if (isSubscription(queue) || isBarred || selector.needsBroker) return null;
    const browser = new QueueBrowser(this, queue, signal, purpose);
    const { size, mayLook, mayList, messageBytes } = await browser.memory();
    if (!mayLook) {
      // Management sends every body whole, and to change its rows it loads a page for each.
      const isLight = purpose === 'read' && mayList && usualBrowseLimit * messageBytes <= mostListedBytes;
      return isLight && (await browser.kept()).length === 0 ? null : browser;
    }
    try {
      if (size > 0) await browser.requireHarmless();
    } catch (error) {
      if (harm.reasonFor(identity.id, queue.name) === undefined) throw error;
      return null;
    }
    return browser;
  }

  /** The rows that match and that no consumer holds. */
  private async *waiting(browser: QueueBrowser, walk: Walk, selector: RowSelector): AsyncGenerator<MessageRow[], void> {
    const holders = await Holders.of(this.node, browser.queue, browser.signal);
    const yieldIfDue = yielder(browser.signal);
    for await (const batch of walk.batches()) {
      const rows: MessageRow[] = [];
      for (const delivery of batch) {
        const row = rowOf(delivery);
        if (!holders.holds(row) && selector.matches(row, delivery.record)) rows.push(row);
        const yielding = yieldIfDue();
        if (yielding) await yielding;
      }
      if (rows.length > 0) yield rows;
    }
  }
}
