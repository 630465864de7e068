/** The messages of a queue as SEMP lists them. */
import { recover } from '../../base/errors';
import type { RowsRequest } from '../../model/capabilities/browsing';
import type { MessageRow } from '../../model/message/message';
import { idText } from '../../model/message/valueText';
import { sumOf, type Queue } from '../../model/topology';
import { nativeFacts } from '../../model/view/layout';
import { numberIn, textIn, type Native } from '../native';
import { bareRow } from '../rows';
import { pathOf, requiredIn, timeIn } from './endpoints';
import { rowTest } from './selecting';
import type { Vpn } from './vpn';

/** Up to this many messages are looked up one by one. For more, reading the queue's list takes fewer requests. */
const mostLookups = 5;

const everDelivered = 'Ever delivered';

export function wasNeverDelivered({ facts = [] }: MessageRow): boolean {
  return facts.some(({ label, cell }) => label === everDelivered && cell === 'No');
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
      [everDelivered, 'delivered'],
      ['DMQ eligible', 'dmqEligible'],
      ['Deliverable from', 'deliveryEligibleTime', 'time'],
      ['Attachment size', 'attachmentSize', 'bytes'],
      ['Content size', 'contentSize', 'bytes'],
      ['Publisher id', 'publisherId', 'code'],
      ['Replication', 'replicationState'],
    ]),
  };
}

/** A listed row has it as its message id. A search hit has the producer's there, and this one as its second id. */
export function groupMessageIdOf({ secondId, messageId }: MessageRow): string | null {
  return secondId === undefined ? idText(messageId) : secondId || null;
}

/** A broker's own ids start anew when its spool is reset, so the other id must agree too. */
function isSameMessage(a: MessageRow, b: MessageRow | undefined): boolean {
  return a.brokerId === b?.brokerId && groupMessageIdOf(a) === groupMessageIdOf(b);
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

export async function allRows(vpn: Vpn, queue: Queue, selector: string | undefined, signal: AbortSignal) {
  const rows: MessageRow[] = [];
  for await (const batch of listRows(vpn, queue, { selector }, signal)) rows.push(...batch);
  return rows;
}

/** Those of the rows whose messages are still on the queue, as they are listed now, in its order. */
export async function findRows(vpn: Vpn, queue: Queue, rows: readonly MessageRow[], signal: AbortSignal) {
  const wanted = new Map(rows.map((row) => [row.brokerId, row]));
  if (wanted.size <= mostLookups) {
    const found = await Promise.all([...wanted.values()].map((row) => findRow(vpn, queue, row, signal)));
    return found.filter((row) => row !== null).sort((a, b) => Number(BigInt(a.brokerId) - BigInt(b.brokerId)));
  }
  const found: MessageRow[] = [];
  for await (const batch of listRows(vpn, queue, {}, signal)) {
    found.push(...batch.filter((row) => isSameMessage(row, wanted.get(row.brokerId))));
    if (found.length === wanted.size) break;
  }
  return found;
}
