import type {
  BrowsePage,
  BrowseRequest,
  Browsing,
  Count,
  CountRequest,
  Fingerprint,
  GoneMessage,
  MessageGroup,
  MessagePlace,
  OpenedMessage,
  Resolution,
  RowsRequest,
  ScheduledMessage,
  StreamPart,
  StreamRequest,
} from '../../../model/capabilities/browsing';
import { notFound, overLimit } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import type { Candidate } from '../../../model/selector/messageValues';
import { formatCount, plural } from '../../../base/text';
import { formatDuration } from '../../../base/time';
import type { Queue } from '../../../model/topology';
import { whyPartial, whole } from '../../../model/coverage';
import { amqpIdOf } from '../../../transport/openwire/message';
import { nativeOf, objectSchema } from '../../native';
import { provenRow } from '../destination';
import { fullPagesOf } from '../fullPage';
import { isSubscription, undispatched } from '../inventoryRows';
import { attributesOf, read } from '../management';
import type { ClassicNode } from '../node';
import { GroupCounter } from './counting';
import { decodeDelivered } from './delivered';
import { fingerprintOf, fits } from './fingerprint';
import { list } from './listing';
import { brokerIdOf, isGenerated } from './messageIds';
import { ClassicPorts, type Reader } from './messagingPorts';
import { openRows } from './opening';
import { rawMetadataOf } from './rawListing';
import { jobsFor } from './scheduledBodies';
import { filterOf, storedFilterOf } from './selectors';
import { streamMessages } from './streaming';
import { bareRow, requireRange } from '../../rows';
import { groupBy } from '../../../base/groupBy';

/** For a connection without `brokerUrl`. Rows come from management, which shows the head of a queue. AMQP adds only the bodies that rows cut. */
export class ClassicBrowsing implements Browsing, Reader {
  readonly ports: ClassicPorts;

  constructor(readonly node: ClassicNode) {
    this.ports = new ClassicPorts(node);
  }

  async page(queue: Queue, { selector, offset, limit }: BrowseRequest, signal: AbortSignal): Promise<BrowsePage> {
    requireRange({ offset, limit });
    const filter = filterOf(selector);
    const { matches, held, unexamined, gaps } = await list(this.node, queue, signal, [filter]);
    const hint = 'The broker marks none, but lists them last and says how many there are.';
    const facts = [{ label: 'State', cell: { value: `${unexamined ? 'Possibly' : 'Probably'} in flight`, hint } }];
    const shown = matches.filter((entry) => held.has(entry)).length;
    return {
      rows: matches
        .slice(offset, offset + limit)
        .map((entry) => (held.has(entry) ? { ...entry.row, facts } : entry.row)),
      total: unexamined > 0 && filter ? null : matches.length + unexamined,
      more: matches.length > offset + limit,
      gaps,
      ...(shown > 0 && {
        notice: `Of the ${plural(matches.length, 'message')} listed, the last ${formatCount(shown)} ${unexamined ? 'may be' : shown === 1 ? 'is' : 'are'} in flight to a consumer, going by the broker's counts. Actions leave those alone.`,
      }),
    };
  }

  async count(queue: Queue, request: CountRequest, signal: AbortSignal): Promise<Count> {
    const filters = [filterOf(request.selector), storedFilterOf(request.storedFilter)];
    if (!request.grouping && filters.every((filter) => !filter) && queue.waitingCount !== null) {
      return { count: undispatched(queue) ?? 0, groups: [], ...whole };
    }
    if (
      request.storedFilter !== undefined &&
      !isSubscription(queue) &&
      (await fullPagesOf(this.node, [queue], signal)).size > 0
    ) {
      const reason = `A look at ${queue.name} would hand out messages that its maxPageSize holds back.`;
      return { count: 0, groups: [], gaps: [{ reason }] };
    }
    const { matches, held, unexamined, gaps } = await list(this.node, queue, signal, filters);
    // In the head of a longer queue, the last rows need not be the ones in flight.
    const waiting = unexamined > 0 ? matches : matches.filter((entry) => !held.has(entry));
    const tally = request.grouping && new GroupCounter(request.grouping);
    for (const entry of waiting) tally?.add(entry);
    return { count: waiting.length, groups: tally?.groups() ?? [], gaps };
  }

  async *rows(queue: Queue, request: RowsRequest, signal: AbortSignal): AsyncGenerator<MessageRow[], void> {
    const { selector, limit = Infinity } = request;
    const { matches, held, unexamined, gaps } = await list(this.node, queue, signal, [filterOf(selector)]);
    const rows = matches.filter((entry) => !held.has(entry)).slice(0, limit);
    if (gaps.length > 0 && !(rows.length === limit && unexamined > 0)) {
      const reason = whyPartial({ gaps });
      if (!request.onGap || unexamined === 0) throw overLimit(reason);
      request.onGap({ reason, count: unexamined });
    }
    if (rows.length > 0) yield rows.map(({ row }) => row);
  }

  async open(queue: Queue, row: MessageRow, signal: AbortSignal): Promise<OpenedMessage> {
    for await (const result of this.openMany(queue, [row], signal)) if (result.join !== 'gone') return result;
    throw notFound(
      `That message is no longer waiting on ${queue.name}.`,
      'It was consumed, moved or expired. Refresh the list.',
    );
  }

  openMany(
    queue: Queue,
    rows: readonly MessageRow[],
    signal: AbortSignal,
  ): AsyncGenerator<OpenedMessage | GoneMessage> {
    return openRows(this, queue, rows, signal);
  }

  rawMetadata(queue: Queue, opened: OpenedMessage, place: MessagePlace, signal: AbortSignal) {
    return rawMetadataOf(this.node, queue, opened, place, signal);
  }

  async *stream(
    queue: Queue,
    { selector, ...sought }: StreamRequest,
    signal: AbortSignal,
  ): AsyncGenerator<StreamPart, void> {
    yield* streamMessages(this, queue, { filter: filterOf(selector), ...sought }, signal);
  }

  readonly decode = (raw: Uint8Array) => decodeDelivered(raw);
  readonly fingerprintOf = fingerprintOf;

  async resolve(queue: Queue, fingerprints: readonly Fingerprint[], signal: AbortSignal): Promise<Resolution[]> {
    const { all, unexamined } = await list(this.node, queue, signal);
    const byId = groupBy(all, ({ jmsId }) => jmsId);
    return fingerprints.map((print): Resolution => {
      const { id, timestamp } = print;
      const candidates = (id === null ? all : (byId.get(id) ?? []))
        .filter((entry) => fits(entry, print))
        .map(({ row }) => row);
      const [only, second] = candidates;
      // Without an id, one that lies beyond the head can look just like one within it.
      if (only && !second && (id !== null || unexamined === 0)) return { status: 'one', row: only };
      if (!only && unexamined === 0) return { status: 'gone' };
      if (only || id === null) return { status: 'ambiguous', candidates };
      const messageId = amqpIdOf(isGenerated(id) ? id : id.slice('ID:'.length));
      return { status: 'one', row: { ...bareRow(brokerIdOf(id, 'beyond')), messageId, timestamp } };
    });
  }

  /** Management gives text and bytes whole, so availability is decided for each message as it is opened. */
  wholeBodiesUnavailable(): null {
    return null;
  }

  /** The scheduler tells only when a job runs, and nothing of its message. */
  async scheduled(queue: Queue, signal: AbortSignal): Promise<ScheduledMessage[]> {
    if (isSubscription(queue)) return [];
    return (await jobsFor(this, queue.name, signal)).map(({ jobId, due, next, cronEntry, period, repeat }) => {
      const times = repeat < 0 ? 'for ever' : `${formatCount(repeat)} more times`;
      const repeats =
        cronEntry && cronEntry !== 'null' ? cronEntry : repeat ? `Every ${formatDuration(period)}, ${times}` : 'No';
      const facts = [
        { label: 'Job', cell: jobId, format: 'code' as const },
        { label: "Due by the broker's clock", cell: next },
        { label: 'Repeats', cell: repeats },
      ];
      const row: MessageRow & Candidate = {
        ...bareRow(brokerIdOf(jobId, 'scheduled')),
        address: queue.name,
        facts,
        unlisted: true,
      };
      return { row, due };
    });
  }

  async groups(queue: Queue, signal: AbortSignal): Promise<MessageGroup[]> {
    if (isSubscription(queue)) return [];
    const { management } = this.node;
    const [answer] = await management.bulk(
      [read(management.destination('Queue', queue.name), ['Name', 'MessageGroups'])],
      signal,
    );
    provenRow(answer, 'Queue', queue.name);
    const groups = nativeOf(objectSchema.safeParse(attributesOf(answer).MessageGroups).data ?? {});
    return Object.entries(groups)
      .sort()
      .map(([group, id]) => {
        const session = String(id).replace(/:[^:]*$/, '');
        return {
          group,
          consumer: String(id),
          connection: session.replace(/:[^:]*$/, ''),
          session,
          consumerSince: null,
        };
      });
  }
}
