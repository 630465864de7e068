/** An AMQP message does not carry the broker's id, and no filter tests it. So only a listing finds one by it. */
import { unsafe } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import { largePage, listAll, listRange } from './listing';
import { storedProtocolOf, withUnmarked } from './protocolSplit';
import type { QueueControl } from './queueControl';

/** How many rows at each end of a queue tell the range of its ids. */
const endRows = 50;
/** By how much concurrent sends and transactions are taken to put ids out of order. */
const disorder = 10_000n;

/**
 * Listing a deep queue takes far longer than searching it, and most numbers that are searched for are not ids. So unless
 * `thorough`, it is listed only as far as its ids, which rise within one priority, could include this one.
 */
export async function amqpRowWithId(control: QueueControl, id: string, thorough: boolean): Promise<MessageRow | null> {
  const range = thorough ? null : await rangeOfIds(control);
  const wanted = BigInt(id);
  if (range && (wanted < range.least - disorder || wanted > range.most + disorder)) {
    if (range.rises) return null;
    throw unsafe('The ids of this queue are not in order, so only a search in Message id alone looks at them all.');
  }
  for await (const page of listAll(control, withUnmarked('amqp'))) {
    const found = page.find(({ row }) => row.brokerId === id)?.row;
    if (found) return storedProtocolOf(found) === 'amqp' ? found : null;
    if (range?.rises && page.every(({ row }) => BigInt(row.brokerId) > wanted + disorder)) break;
  }
  return null;
}

/** `null` for a queue that one request lists. */
async function rangeOfIds(control: QueueControl): Promise<{ least: bigint; most: bigint; rises: boolean } | null> {
  const depth = control.queue.waitingCount ?? 0;
  if (depth <= largePage) return null;
  const ends = await Promise.all([0, depth - endRows].map((offset) => listRange(control, '', offset, endRows)));
  const rows = ends.flatMap(({ listed }) => listed.map(({ row }) => row));
  const ids = rows.map(({ brokerId }) => BigInt(brokerId)).sort((a, b) => (a < b ? -1 : 1));
  const [least, most] = [ids[0], ids.at(-1)];
  if (least === undefined || most === undefined) return null;
  // Consumers may have taken so many meanwhile that the second end is empty.
  const rises =
    new Set(rows.map(({ priority }) => priority)).size === 1 && ends.every(({ listed }) => listed.length > 0);
  return rises ? { least, most, rises } : { least: least / 2n, most: most * 2n, rises };
}
