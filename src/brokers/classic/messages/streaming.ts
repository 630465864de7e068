import type { StreamPart, StreamRequest } from '../../../model/capabilities/browsing';
import { unsupported } from '../../../base/errors';
import { plural } from '../../../base/text';
import { idText } from '../../../model/message/valueText';
import type { Queue } from '../../../model/topology';
import { combined, coverageOf } from '../../../model/coverage';
import { decodeMessage } from '../../../transport/amqp/codec';
import { decodes, type ListedMessage } from './browseRow';
import { fingerprintOf, fits } from './fingerprint';
import { whyNoBrowse, guardedBrowse } from './guardedBrowse';
import { examined, list, type MessageListing } from './listing';
import { readMemory } from './memory';
import { isGenerated } from './messageIds';
import type { Reader } from './messagingPorts';
import { openListed, withFailure } from './opening';
import type { Filter } from './selectors';
import { groupBy } from '../../../base/groupBy';

const batchSize = 100;

/**
 * Every message that can be had whole, those in flight included.
 * An AMQP browser with a selector stops at the first stretch without a match, and does not say where that was.
 * So a selector is applied to the head alone, whose length is known.
 */
export async function* streamMessages(
  reader: Reader,
  queue: Queue,
  { filter, soughtId, messageId }: Omit<StreamRequest, 'selector'> & { filter: Filter | null },
  signal: AbortSignal,
): AsyncGenerator<StreamPart, void> {
  const listing = await list(reader.node, queue, signal, [filter]);
  const gainedPrefix = ({ row }: ListedMessage) => messageId === undefined && idText(row.messageId) !== row.brokerId;
  if (listing.matches.some((entry) => entry.row.brokerId === soughtId && (isOnRowAlone(entry) || gainedPrefix(entry))))
    throw unsupported('That id is the broker\'s own for an AMQP message, which only a listing or "brokerUrl" shows.');
  const reachesFurther =
    !filter &&
    listing.unexamined > 0 &&
    whyNoBrowse(reader.node, queue) === null &&
    (await readMemory(reader.node, queue.name, signal)).fits;
  yield* (reachesFurther ? streamAll : streamHead)(reader, queue, listing, signal);
}

/** The broker makes up an id for an AMQP message that has none, and spells out the type of one that is no string. */
function isOnRowAlone({ row, jmsId, nativeStart }: ListedMessage): boolean {
  return row.brokerId !== jmsId || row.messageId?.type !== 'string' || (nativeStart !== null && isGenerated(jmsId));
}

/** `maxBrowsePageSize` binds an AMQP browser only where a policy entry matches the queue. */
async function* streamAll(
  reader: Reader,
  queue: Queue,
  { all, size }: MessageListing,
  signal: AbortSignal,
): AsyncGenerator<StreamPart> {
  const moved = all.filter(({ cameFrom }) => cameFrom !== null);
  const byId = groupBy(moved, ({ jmsId }) => jmsId);
  const withOrigin = (raw: Uint8Array) => {
    if (moved.length === 0 || !decodes(raw)) return raw;
    const print = fingerprintOf(decodeMessage(raw));
    const [entry, ...rivals] = (print.id === null ? moved : (byId.get(print.id) ?? [])).filter((each) =>
      fits(each, print),
    );
    return entry && rivals.every(({ cameFrom }) => cameFrom === entry.cameFrom) ? withFailure(raw, entry) : raw;
  };
  let seen = 0;
  for await (const messages of guardedBrowse(reader, queue, {}, signal)) {
    seen += messages.length;
    yield { messages: messages.map(withOrigin) };
  }
  const cause = 'The broker gave no more. To reach past maxBrowsePageSize, add "brokerUrl" to the connection.';
  const reason =
    seen < size
      ? `${examined(seen, size)} ${cause}`
      : seen >= 2 * size + 1000
        ? 'Messages arrived faster than they were read, so the newest are left out.'
        : null;
  yield { summary: { seen, expected: size, ...coverageOf(reason) } };
}

async function* streamHead(
  reader: Reader,
  queue: Queue,
  listing: MessageListing,
  signal: AbortSignal,
): AsyncGenerator<StreamPart> {
  const { all, matches, unexamined } = listing;
  let [seen, left, cut, why] = [0, 0, 0, ''];
  const messages: Uint8Array[] = [];
  let bytes = 0;
  for await (const [, result] of openListed(reader, queue, matches, all, signal)) {
    if (result.join === 'gone') left++;
    else if (!result.raw) [cut, why] = [cut + 1, result.notice ?? ''];
    else {
      seen++;
      bytes += result.raw.length;
      if (messages.push(result.raw) < batchSize && bytes < 2 ** 24) continue;
      bytes = 0;
      yield { messages: messages.splice(0) };
    }
  }
  if (seen === 0 && cut > 0) throw unsupported(why);
  if (messages.length > 0) yield { messages };
  const unread = coverageOf(
    cut > 0 && `${plural(cut, 'message')} could not be read whole. ${why}`,
    left > 0 && `${plural(left, 'message')} left the queue meanwhile.`,
  );
  yield { summary: { seen, expected: matches.length + unexamined, ...combined(listing, unread) } };
}
