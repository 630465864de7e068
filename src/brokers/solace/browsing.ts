import type {
  BrowsePage,
  BrowseRequest,
  Browsing,
  Count,
  CountRequest,
  GoneMessage,
  OpenedMessage,
} from '../../model/capabilities/browsing';
import { notFound, type QueuescopeError, recover, unsupported } from '../../base/errors';
import { emptyMessage, type MessageRow } from '../../model/message/message';
import { idText } from '../../model/message/valueText';
import { sumOf, type Queue } from '../../model/topology';
import { nativeFacts } from '../../model/view/layout';
import { whole } from '../../model/coverage';
import { numberIn, textIn, type Native } from '../native';
import { pathOf, requiredIn, timeIn } from './endpoints';
import { metadataOnly, rowTest } from './selecting';
import type { Vpn } from './vpn';
import { bareRow } from '../rows';

function notListed(what: string): QueuescopeError {
  return unsupported(`${what} on this broker. ${metadataOnly}`);
}

export function toRow(native: Native): MessageRow {
  const id = textIn(native, 'replicationGroupMsgId');
  const sizes = [numberIn(native, 'attachmentSize'), numberIn(native, 'contentSize')];
  const redeliveries = numberIn(native, 'redeliveryCount');
  const undelivered = native.undelivered;
  const shown = {
    ...native,
    delivered: undelivered === undefined ? null : undelivered === 'Yes' ? 'No' : 'Yes',
    deliveryEligibleTime: timeIn(native, 'deliveryEligibleTime'),
  };
  return {
    ...bareRow(requiredIn(native, 'msgId')),
    messageId: id === null ? null : { type: 'string', value: id },
    groupId: textIn(native, 'partitionKey'),
    priority: numberIn(native, 'priority'),
    timestamp: timeIn(native, 'spooledTime'),
    expiration: timeIn(native, 'expiryTime'),
    size: sumOf(sizes),
    redelivered: redeliveries === null ? null : redeliveries > 0,
    facts: nativeFacts({ native: shown }, [
      ['Redeliveries', 'redeliveryCount', 'count'],
      ['Ever delivered', 'delivered'],
      ['DMQ eligible', 'dmqEligible'],
      ['Deliverable from', 'deliveryEligibleTime', 'time'],
      ['Attachment size', 'attachmentSize', 'bytes'],
      ['Content size', 'contentSize', 'bytes'],
      ['Publisher id', 'publisherId', 'code'],
      ['Replication', 'replicationState'],
    ]),
  };
}

/** A broker's own ids start anew when its spool is reset, so the other id must agree too. */
export function isSameMessage(a: MessageRow, b: MessageRow | undefined): boolean {
  return a.brokerId === b?.brokerId && idText(a.messageId) === idText(b.messageId);
}

export class SolaceBrowsing implements Browsing {
  readonly metadataOnly = metadataOnly;

  constructor(private readonly vpn: Vpn) {}

  /** SEMP has no offsets, so the pages before the one asked for are read too. */
  async page(queue: Queue, { selector, offset, limit }: BrowseRequest, signal: AbortSignal): Promise<BrowsePage> {
    const rows: MessageRow[] = [];
    let seen = 0;
    for await (const batch of this.rows(queue, { selector, limit: offset + limit + 1 }, signal)) {
      rows.push(...batch.slice(Math.max(0, offset - seen)));
      seen += batch.length;
    }
    const more = rows.length > limit;
    const total = !more
      ? seen
      : queue.messageCount === null || selector !== undefined
        ? null
        : Math.max(queue.messageCount, seen);
    return { rows: rows.slice(0, limit), total, more, ...whole };
  }

  async count(queue: Queue, { selector, storedFilter, grouping }: CountRequest, signal: AbortSignal): Promise<Count> {
    if (storedFilter !== undefined) throw notListed('A consumer’s selector cannot be tested');
    if (grouping) throw notListed('Messages cannot be grouped');
    const told = selector === undefined ? queue.messageCount : null;
    let count = told ?? 0;
    if (told === null) for await (const batch of this.rows(queue, { selector }, signal)) count += batch.length;
    return { count, groups: [], ...whole };
  }

  async *rows(
    queue: Queue,
    { selector, limit = Infinity }: { selector?: string; limit?: number },
    signal: AbortSignal,
  ): AsyncIterable<MessageRow[]> {
    const matches = rowTest(selector);
    const seen = new Set<string>();
    for await (const page of this.vpn.semp.pages(pathOf(this.vpn, queue, 'msgs'), signal)) {
      const fresh = page.rows.flatMap((native) => {
        const row = toRow(native);
        if (seen.size >= limit || seen.has(row.brokerId) || !matches(row, native)) return [];
        seen.add(row.brokerId);
        return [row];
      });
      if (fresh.length > 0) yield fresh;
      if (seen.size >= limit) return;
    }
  }

  /** The row as it is listed now, or `null` where its message has left the queue. */
  async find(queue: Queue, row: MessageRow, signal: AbortSignal): Promise<MessageRow | null> {
    const path = pathOf(this.vpn, queue, 'msgs', row.brokerId);
    const now = await this.vpn.semp.one(path, signal).then(toRow, recover(null, 'not-found'));
    return now && isSameMessage(now, row) ? now : null;
  }

  async open(queue: Queue, listed: MessageRow, signal: AbortSignal): Promise<OpenedMessage> {
    const row = await this.find(queue, listed, signal);
    if (row) return opened(row);
    throw notFound(`This message is no longer on ${queue.name}.`, 'It was consumed, moved or deleted, or it expired.');
  }

  async *openMany(
    queue: Queue,
    rows: readonly MessageRow[],
    signal: AbortSignal,
  ): AsyncIterable<OpenedMessage | GoneMessage> {
    for (const listed of new Map(rows.map((row) => [row.brokerId, row])).values()) {
      const row = await this.find(queue, listed, signal);
      yield row ? opened(row) : { row: listed, join: 'gone' };
    }
  }

  wholeBodiesUnavailable(): string {
    return metadataOnly;
  }

  stream = refuseBodies;
  decode = refuseBodies;
  fingerprintOf = refuseBodies;
  resolve = refuseBodies;
}

function refuseBodies(): never {
  throw notListed('Whole messages cannot be read');
}

function opened(row: MessageRow): OpenedMessage {
  const { messageId, groupId, priority, timestamp, expiration } = row;
  const message = {
    ...emptyMessage(),
    messageId,
    groupId,
    priority,
    timestamp,
    expiration,
    incomplete: 'cut' as const,
  };
  return { row, message, raw: null, join: 'listing', notice: metadataOnly };
}
