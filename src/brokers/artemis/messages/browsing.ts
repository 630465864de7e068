import type {
  BrowsePage,
  BrowseRequest,
  Browsing,
  Count,
  CountRequest,
  Fingerprint,
  GoneMessage,
  InFlightMessage,
  MessageGroup,
  MessagePlace,
  OpenedMessage,
  Resolution,
  ScheduledMessage,
  StreamPart,
  StreamSummary,
} from '../../../model/capabilities/browsing';
import type { Scanner, ScanRequest } from '../../../model/capabilities/scanning';
import { notFound, unsafe } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { combined, coverageOf, whole } from '../../../model/coverage';
import { allOf } from '../filter';
import type { ArtemisNode } from '../node';
import { amqpRowWithId } from './brokerIdLookup';
import { countGroups, countMatching } from './counting';
import { decodeDelivered } from './delivered';
import { fingerprintOf } from './fingerprint';
import { halfFilters, storedProtocolOf, queueProblem } from './protocolSplit';
import { listGroups, listInFlight, listScheduled } from './heldMessages';
import { storedFilter, waitingFilter } from './idSelectors';
import { hasRowAt, listAll, listRange, unreadableNote } from './listing';
import { isBrokerId } from './messageIds';
import { MessagingPorts } from './messagingPorts';
import { miscountNote } from './miscount';
import { filtersForScan } from './narrowFilter';
import { openRows } from './opening';
import { QueueControl } from './queueControl';
import { rawHeld, rawListing } from './rawListing';
import { resolveFingerprints } from './resolving';
import { WholeQueue } from './wholeQueue';
import { wireSections } from '../../rawMetadata';
import { requireRange } from '../../rows';

/** Rows come from management, which has the broker's ids, and whole messages from a browser of the protocol that stored them. */
export class ArtemisBrowsing implements Browsing {
  readonly ports: MessagingPorts;

  constructor(private readonly node: ArtemisNode) {
    this.ports = new MessagingPorts(node);
  }

  async page(queue: Queue, { selector, offset, limit }: BrowseRequest, signal: AbortSignal): Promise<BrowsePage> {
    requireRange({ offset, limit });
    const control = this.control(queue, signal);
    const filter = await waitingFilter(control, selector);
    const { listed, unreadable } = await listRange(control, filter, offset, limit + 1);
    const miscount = await miscountNote(control);
    const found = listed.length + unreadable;
    const more = found > limit;
    const endsHere = !more && (found > 0 || offset === 0);
    const atLeast = found > 0 ? offset + found : 0;
    const counted = filter === '' && queue.waitingCount !== null ? Math.max(queue.waitingCount, atLeast) : null;
    return {
      rows: listed.slice(0, more ? Math.max(0, limit - unreadable) : limit).map(({ row }) => row),
      total: endsHere && !miscount ? offset + found : counted,
      more,
      ...coverageOf(miscount ?? (unreadable > 0 && unreadableNote(unreadable))),
    };
  }

  async count(queue: Queue, request: CountRequest, signal: AbortSignal): Promise<Count> {
    const control = this.control(queue, signal);
    const filter = allOf(
      await waitingFilter(control, request.selector),
      await storedFilter(control, request.storedFilter),
    );
    const count = request.grouping
      ? await countGroups(control, filter, request.grouping)
      : { count: await countMatching(control, filter), groups: [], ...whole };
    return { ...count, ...combined(coverageOf(await miscountNote(control)), count) };
  }

  async *rows(
    queue: Queue,
    request: { selector?: string; limit?: number },
    signal: AbortSignal,
  ): AsyncGenerator<MessageRow[]> {
    const control = await this.soundControl(queue, signal);
    const filter = await waitingFilter(control, request.selector);
    for await (const page of listAll(control, filter, request.limit)) yield page.map(({ row }) => row);
  }

  async open(queue: Queue, row: MessageRow, signal: AbortSignal): Promise<OpenedMessage> {
    for await (const result of this.openMany(queue, [row], signal)) if (result.join !== 'gone') return result;
    const miscount = await miscountNote(this.control(queue, signal));
    throw notFound(
      `That message is no longer waiting on ${queue.name}.`,
      miscount ?? 'It was consumed, moved or expired, or a consumer holds it. Refresh the list.',
    );
  }

  openMany(
    queue: Queue,
    rows: readonly MessageRow[],
    signal: AbortSignal,
  ): AsyncGenerator<OpenedMessage | GoneMessage> {
    return openRows(this.control(queue, signal), this.ports, rows);
  }

  async rawMetadata(queue: Queue, { row, raw }: OpenedMessage, place: MessagePlace, signal: AbortSignal) {
    if (raw) return wireSections(raw);
    const control = this.control(queue, signal);
    return place === 'waiting' ? rawListing(control, row) : rawHeld(control, row, place);
  }

  async *stream(queue: Queue, request: { selector?: string }, signal: AbortSignal): AsyncGenerator<StreamPart> {
    const control = this.control(queue, signal);
    yield* new WholeQueue(control, this.ports, await waitingFilter(control, request.selector)).stream();
  }

  async scan(queue: Queue, request: ScanRequest, scanner: Scanner, signal: AbortSignal): Promise<StreamSummary> {
    const control = this.control(queue, signal);
    const filter = allOf(await waitingFilter(control, request.selector), ...filtersForScan(this.node, request));
    return new WholeQueue(control, this.ports, filter).scan(scanner, request.inOrder ?? false);
  }

  async withBrokerId(queue: Queue, id: string, thorough: boolean, signal: AbortSignal): Promise<OpenedMessage | null> {
    const row = isBrokerId(id) ? await amqpRowWithId(this.control(queue, signal), id, thorough) : null;
    for await (const result of row ? this.openMany(queue, [row], signal) : [])
      if (result.join !== 'gone') return result;
    return null;
  }

  async needsConversion(queue: Queue, signal: AbortSignal, rows?: readonly MessageRow[]): Promise<boolean> {
    if (
      queueProblem(this.ports, queue) ||
      rows?.every((row) => row.brokerId === '' || storedProtocolOf(row) === 'amqp')
    )
      return false;
    if (await this.ports.serves('core', signal)) return false;
    return rows !== undefined || hasRowAt(this.control(queue, signal), halfFilters.core, 0);
  }

  readonly decode = (raw: Uint8Array) => decodeDelivered(raw);
  readonly fingerprintOf = fingerprintOf;

  async resolve(queue: Queue, fingerprints: readonly Fingerprint[], signal: AbortSignal): Promise<Resolution[]> {
    return resolveFingerprints(await this.soundControl(queue, signal), fingerprints);
  }

  wholeBodiesUnavailable(queue: Queue): string | null {
    return queueProblem(this.ports, queue)?.message ?? null;
  }

  scheduled(queue: Queue, signal: AbortSignal): Promise<ScheduledMessage[]> {
    return listScheduled(this.control(queue, signal));
  }

  inFlight(queue: Queue, signal: AbortSignal): Promise<InFlightMessage[]> {
    return listInFlight(this.control(queue, signal));
  }

  groups(queue: Queue, signal: AbortSignal): Promise<MessageGroup[]> {
    return listGroups(this.control(queue, signal));
  }

  private control(queue: Queue, signal: AbortSignal): QueueControl {
    return new QueueControl(this.node, queue, signal);
  }

  /** For results that cannot be marked as partial. */
  private async soundControl(queue: Queue, signal: AbortSignal): Promise<QueueControl> {
    const control = this.control(queue, signal);
    const miscount = await miscountNote(control);
    if (miscount !== null) throw unsafe(miscount);
    return control;
  }
}
