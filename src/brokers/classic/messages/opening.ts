/** Finds the whole message behind a row: over AMQP where that can be, and otherwise from management. */
import type { GoneMessage, OpenedMessage } from '../../../model/capabilities/browsing';
import { isKind, toQueuescopeError } from '../../../base/errors';
import type { Field, MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { spliceMessage } from '../../../transport/amqp/codec';
import { failureProperty, originAnnotation } from './brokerKeys';
import { decodes, type ListedMessage, rawFromRow } from './browseRow';
import { decodeDelivered } from './delivered';
import { fingerprintOf, fits } from './fingerprint';
import { whyNoBrowse, guardedBrowse } from './guardedBrowse';
import type { Reader } from './messagingPorts';
import { fetchContents, type Fetched } from './contents';
import { list, listIds, pair } from './listing';
import { readBrokerId } from './messageIds';
import { selectIds, selectOne } from './selectors';
import { groupBy } from '../../../base/groupBy';

/** A selector must fit in one AMQP frame, and a batch is held until all of it has come. */
const batch = { rows: 200, idLength: 30_000, bytes: 32 * 1024 * 1024 };

export async function* openRows(
  reader: Reader,
  queue: Queue,
  given: readonly MessageRow[],
  signal: AbortSignal,
): AsyncGenerator<OpenedMessage | GoneMessage, void> {
  const rows = [...new Map(given.map((row) => [row.brokerId, row])).values()];
  if (rows.length === 0) return;
  const ids = rows.map(({ brokerId }) => readBrokerId(brokerId).jmsId);
  const { node } = reader;
  const all =
    rows.length <= batch.rows
      ? await listIds(node, queue, selectIds(ids), signal)
      : (await list(node, queue, signal)).all;
  const pairs = pair(rows, all);
  const rowOf = new Map([...pairs].map(([row, entry]) => [entry, row]));
  const wanted = all.filter((entry) => rowOf.has(entry));
  for await (const [entry, opened] of openListed(reader, queue, wanted, all, signal)) {
    // The caller knows the message by the id that it had when it was first listed.
    yield { ...opened, row: { ...opened.row, brokerId: rowOf.get(entry)?.brokerId ?? entry.row.brokerId } };
  }
  for (const row of rows.filter((each) => !pairs.has(each))) {
    const beyond = readBrokerId(row.brokerId).mark === 'beyond';
    yield beyond ? await openBeyond(reader, queue, row, signal) : { row, join: 'gone' };
  }
}

/** One result for each of `wanted`, in order. `all` holds every listed message that shares an id with one of them. */
export async function* openListed(
  reader: Reader,
  queue: Queue,
  wanted: readonly ListedMessage[],
  all: readonly ListedMessage[],
  signal: AbortSignal,
): AsyncGenerator<[ListedMessage, OpenedMessage | GoneMessage], void> {
  let unavailableReason = whyNoBrowse(reader.node, queue);
  const byId = groupBy(all, ({ jmsId }) => jmsId);
  for (const entries of batchesOf(wanted)) {
    let fetched = new Map<ListedMessage, Fetched>();
    try {
      if (unavailableReason === null) fetched = await fetchAll(reader, queue, entries, byId, signal);
    } catch (error) {
      const rowsSuffice =
        entries.every((entry) => !entry.message.incomplete) && !isKind(error, 'cancelled', 'not-found');
      if (!rowsSuffice && !isKind(error, 'unsafe', 'not-permitted')) throw error;
      unavailableReason = toQueuescopeError(error).message;
    }
    if (unavailableReason !== null) fetched = await fetchContents(reader.node, queue, entries, signal);
    const missed = unavailableReason === null ? entries.filter((entry) => !fetched.has(entry)) : [];
    const still =
      missed.length === 0 ? [] : await listIds(reader.node, queue, selectIds(missed.map(({ jmsId }) => jmsId)), signal);
    const remaining = pair(
      missed.map(({ row }) => row),
      still,
    );
    for (const entry of entries) {
      const left = missed.includes(entry) && !remaining.has(entry.row);
      yield [entry, left ? { row: entry.row, join: 'gone' } : opened(entry, fetched.get(entry), unavailableReason)];
    }
  }
}

function opened(entry: ListedMessage, fetched: Fetched | undefined, unavailableReason: string | null): OpenedMessage {
  const { row } = entry;
  const found = fetched?.raw ?? rawFromRow(entry);
  if (!found) {
    const notice = unavailableReason ?? 'The broker lists this message, but did not deliver it as well-formed AMQP.';
    return { row, message: { ...entry.message, incomplete: 'cut' }, raw: null, join: 'listing', notice };
  }
  const raw = withFailure(found, entry);
  const join = fetched?.join ?? 'matched';
  const notice =
    'Other messages on this queue have the same id and time, so this body was tied to its row by position.';
  return { row, message: decodeDelivered(raw), raw, join, notice: join === 'position' ? notice : null };
}

/** AMQP does not show where a dead letter failed, nor why if it came over AMQP. Its row does. */
export function withFailure(raw: Uint8Array, { cameFrom, row, nativeStart }: ListedMessage): Uint8Array {
  if (cameFrom === null) return raw;
  const origin: Field = { name: originAnnotation, value: { type: 'string', value: cameFrom } };
  const cause = nativeStart ? row.properties.filter(({ name }) => name === failureProperty) : [];
  return spliceMessage(raw, { annotations: { set: [origin] }, properties: { set: cause } });
}

function* batchesOf(entries: readonly ListedMessage[]): Generator<ListedMessage[]> {
  let [rows, idLength, bytes]: [ListedMessage[], number, number] = [[], 0, 0];
  for (const entry of entries) {
    rows.push(entry);
    idLength += entry.jmsId.length;
    bytes += entry.row.size ?? 0;
    if (rows.length < batch.rows && idLength < batch.idLength && bytes < batch.bytes) continue;
    yield rows;
    [rows, idLength, bytes] = [[], 0, 0];
  }
  if (rows.length > 0) yield rows;
}

async function collect(reader: Reader, queue: Queue, filter: string, expected: number, signal: AbortSignal) {
  const raws: Uint8Array[] = [];
  for await (const arrived of guardedBrowse(reader, queue, { filter, expected }, signal)) raws.push(...arrived);
  return raws.filter(decodes);
}

/** One browse for all, and then one for each message that more than one row could be. */
async function fetchAll(
  reader: Reader,
  queue: Queue,
  needed: ListedMessage[],
  byId: Map<string, ListedMessage[]>,
  signal: AbortSignal,
): Promise<Map<ListedMessage, Fetched>> {
  const ids = new Set(needed.map(({ jmsId }) => jmsId));
  const candidates = [...ids].flatMap((id) => byId.get(id) ?? []);
  const fetched = new Map<ListedMessage, Fetched>();
  const raws = await collect(reader, queue, selectIds(ids), candidates.length, signal);
  const owners = raws.map((raw) => {
    const print = fingerprintOf(decodeDelivered(raw));
    return (print.id === null ? candidates : (byId.get(print.id) ?? [])).filter((entry) => fits(entry, print));
  });
  raws.forEach((raw, index) => {
    const [owner, rival] = owners[index] ?? [];
    const sole = owner && !rival && owners.every((others, at) => at === index || !others.includes(owner));
    if (sole) fetched.set(owner, { raw, join: 'matched' });
  });
  if (raws.length === 0) return fetched;

  // Management answers by id, and for many in one request.
  const stored = needed.filter((entry) => entry.nativeStart && !fetched.has(entry));
  for (const [entry, content] of await fetchContents(reader.node, queue, stored, signal)) fetched.set(entry, content);

  for (const entry of needed.filter((each) => !fetched.has(each))) {
    const alike = (byId.get(entry.jmsId) ?? []).filter((twin) => twin.row.timestamp === entry.row.timestamp);
    const arrived = await collect(reader, queue, selectOne(entry), alike.length, signal);
    const raw = arrived.length === alike.length ? arrived[alike.indexOf(entry)] : undefined;
    if (raw) fetched.set(entry, { raw, join: alike.length === 1 ? 'matched' : 'position' });
  }
  return fetched;
}

/** A message that a search met past the rows that management lists. The search has left it in the broker's memory. */
async function openBeyond(
  reader: Reader,
  queue: Queue,
  row: MessageRow,
  signal: AbortSignal,
): Promise<OpenedMessage | GoneMessage> {
  const filter = selectOne({ jmsId: readBrokerId(row.brokerId).jmsId, row, slackMs: 0 });
  const [raw, twin] = whyNoBrowse(reader.node, queue) ? [] : await collect(reader, queue, filter, 2, signal);
  if (!raw) return { row, join: 'gone' };
  const message = decodeDelivered(raw);
  const notice = 'Other messages on this queue have the same id, and this is the first of them.';
  const { messageId, correlationId, properties, priority, durable, body } = message;
  const shown = {
    ...row,
    messageId,
    correlationId,
    properties,
    priority,
    durable,
    bodyKind: body.kind,
    size: raw.length,
  };
  return { row: shown, message, raw, join: twin ? 'position' : 'matched', notice: twin ? notice : null };
}
