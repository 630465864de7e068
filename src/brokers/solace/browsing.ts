import type { Browsing, OpenedMessage, RowsRequest } from '../../model/capabilities/browsing';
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
import { listedSections, wireSections } from '../rawMetadata';
import { bareRow } from '../rows';

function notListed(what: string): QueuescopeError {
  return unsupported(`${what} on this broker. ${metadataOnly}`);
}

function toRow(native: Native): MessageRow {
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

export async function* listRows(vpn: Vpn, queue: Queue, request: RowsRequest, signal: AbortSignal) {
  const { selector, limit = Infinity } = request;
  const matches = rowTest(selector);
  const seen = new Set<string>();
  for await (const page of vpn.semp.pages(pathOf(vpn, queue, 'msgs'), signal)) {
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
export async function findRow(vpn: Vpn, queue: Queue, row: MessageRow, signal: AbortSignal) {
  const path = pathOf(vpn, queue, 'msgs', row.brokerId);
  const now = await vpn.semp.one(path, signal).then(toRow, recover(null, 'not-found'));
  return now && isSameMessage(now, row) ? now : null;
}

export const solaceBrowsing = (vpn: Vpn): Browsing => ({
  metadataOnly,
  wholeBodiesUnavailable: () => metadataOnly,
  stream: refuseBodies,
  decode: refuseBodies,
  fingerprintOf: refuseBodies,
  resolve: refuseBodies,
  rows: (queue, request, signal) => listRows(vpn, queue, request, signal),

  /** SEMP has no offsets, so the pages before the one asked for are read too. */
  async page(queue, { selector, offset, limit }, signal) {
    const rows: MessageRow[] = [];
    let seen = 0;
    for await (const batch of listRows(vpn, queue, { selector, limit: offset + limit + 1 }, signal)) {
      rows.push(...batch.slice(Math.max(0, offset - seen)));
      seen += batch.length;
    }
    const more = rows.length > limit;
    const told = selector === undefined && queue.messageCount !== null ? Math.max(queue.messageCount, seen) : null;
    return { rows: rows.slice(0, limit), total: more ? told : seen, more, ...whole };
  },

  async count(queue, { selector, storedFilter, grouping }, signal) {
    if (storedFilter !== undefined) throw notListed('A consumer’s selector cannot be tested');
    if (grouping) throw notListed('Messages cannot be grouped');
    const told = selector === undefined ? queue.messageCount : null;
    let count = told ?? 0;
    if (told === null) for await (const batch of listRows(vpn, queue, { selector }, signal)) count += batch.length;
    return { count, groups: [], ...whole };
  },

  async open(queue, listed, signal) {
    const row = await findRow(vpn, queue, listed, signal);
    if (row) return opened(row);
    throw notFound(`This message is no longer on ${queue.name}.`, 'It was consumed, moved or deleted, or it expired.');
  },

  async rawMetadata(queue, { row, raw }, _place, signal) {
    const listed = await vpn.semp.asGiven(pathOf(vpn, queue, 'msgs', row.brokerId), signal);
    return [...listedSections('SEMP', listed), ...(raw ? wireSections(raw) : [])];
  },

  async *openMany(queue, rows, signal) {
    for (const listed of new Map(rows.map((row) => [row.brokerId, row])).values()) {
      const row = await findRow(vpn, queue, listed, signal);
      yield row ? opened(row) : { row: listed, join: 'gone' };
    }
  },
});

function refuseBodies(): never {
  throw notListed('Whole messages cannot be read');
}

function opened(row: MessageRow): OpenedMessage {
  const { messageId, groupId, priority, timestamp, expiration } = row;
  const listed = { ...emptyMessage(), messageId, groupId, priority, timestamp, expiration };
  return { row, message: { ...listed, incomplete: 'cut' }, raw: null, join: 'listing', notice: metadataOnly };
}
