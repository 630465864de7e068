import type { Browsing, GoneMessage, OpenedMessage } from '../../model/capabilities/browsing';
import { notFound, type QueuescopeError, tryTo, unsupported } from '../../base/errors';
import { emptyMessage, type MessageRow } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import type { Fact } from '../../model/view/cells';
import { whole } from '../../model/coverage';
import { listedSections, wireSections } from '../rawMetadata';
import type { Bodies, RowBody } from './bodies/bodies';
import { decodeDelivered, fingerprintOf } from './bodies/delivered';
import { resolveHits } from './bodies/resolving';
import { streamQueue } from './bodies/streaming';
import { pathOf } from './endpoints';
import { findRows, groupMessageIdOf, listRows } from './rows';
import { metadataOnly, withoutPort } from './selecting';
import type { Vpn } from './vpn';

function notListed(what: string): QueuescopeError {
  return unsupported(`${what} on this broker. ${metadataOnly}`);
}

function refuseBodies(): never {
  throw unsupported(`Whole messages cannot be read. ${withoutPort}`);
}

function opened(found: RowBody): OpenedMessage {
  const { row } = found;
  const message = 'raw' in found ? tryTo(() => decodeDelivered(found.raw)) : undefined;
  if (message && 'raw' in found) {
    // The row shows these as its message id and its time, which the message has its own of.
    const own: Fact[] = [
      { label: 'Stored', format: 'time', cell: row.timestamp },
      { label: 'Replication group id', format: 'code', cell: groupMessageIdOf(row) },
    ];
    return {
      row: { ...row, facts: [...own, ...(row.facts ?? [])] },
      message,
      raw: found.raw,
      join: 'matched',
      notice: null,
    };
  }
  const { messageId, groupId, priority, timestamp, expiration } = row;
  const listed = { ...emptyMessage(), messageId, groupId, priority, timestamp, expiration };
  const notice = 'why' in found ? found.why : 'What the broker delivered for it is not well-formed AMQP.';
  return { row, message: { ...listed, incomplete: 'cut' }, raw: null, join: 'listing', notice };
}

async function* openMany(
  vpn: Vpn,
  bodies: Bodies | undefined,
  queue: Queue,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): AsyncGenerator<OpenedMessage | GoneMessage, void> {
  const present = await findRows(vpn, queue, rows, signal);
  const gone = new Map(rows.map((row) => [row.brokerId, row]));
  for (const { brokerId } of present) gone.delete(brokerId);
  for await (const found of bodies?.of(queue, present, signal) ?? present.map((row) => ({ row, why: withoutPort })))
    yield opened(found);
  for (const row of gone.values()) yield { row, join: 'gone' };
}

function wholeMessages(bodies: Bodies | undefined) {
  if (!bodies)
    return {
      metadataOnly: withoutPort,
      wholeBodiesUnavailable: () => withoutPort,
      stream: refuseBodies,
      resolve: refuseBodies,
    };
  return {
    listsNoContent: true,
    wholeBodiesUnavailable: (queue) => (bodies.known.hasFetchedFrom(queue) ? null : bodies.whyNoBrowse(queue)),
    stream: (queue, request, signal) => streamQueue(bodies, queue, request, signal),
    resolve: (queue, fingerprints, signal, purpose = 'write') =>
      resolveHits(bodies, queue, fingerprints, signal, purpose),
  } satisfies Partial<Browsing>;
}

/** Without `bodies`, the connection has no AMQP port. */
export const solaceBrowsing = (vpn: Vpn, bodies: Bodies | undefined): Browsing => ({
  ...wholeMessages(bodies),
  decode: decodeDelivered,
  fingerprintOf,
  rows: (queue, request, signal) => listRows(vpn, queue, request, signal),
  openMany: (queue, rows, signal) => openMany(vpn, bodies, queue, rows, signal),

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
    const shown = rows.slice(0, limit);
    const isPartlyFetched = bodies?.known.hasFetchedFrom(queue) && shown.some((row) => !bodies.known.has(queue, row));
    const why = isPartlyFetched && bodies?.whyNoBrowse(queue);
    const notice = why ? `Only the messages that were fetched have bodies. ${why}` : undefined;
    return { rows: shown, total: more ? told : seen, more, notice, ...whole };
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
    for await (const found of openMany(vpn, bodies, queue, [listed], signal)) if (found.join !== 'gone') return found;
    throw notFound(`This message is no longer on ${queue.name}.`, 'It was consumed, moved or deleted, or it expired.');
  },

  async rawMetadata(queue, { row, raw }, _place, signal) {
    const listed = row.brokerId ? await vpn.semp.asGiven(pathOf(vpn, queue, 'msgs', row.brokerId), signal) : {};
    return [...listedSections('SEMP', listed), ...(raw ? wireSections(raw) : [])];
  },
});
