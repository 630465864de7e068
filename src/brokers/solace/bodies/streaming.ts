/** All the messages of a queue, for a search or an export. Each takes its row along where that is known. */
import { isKind, toQueuescopeError, tryTo, unsafe } from '../../../base/errors';
import { formatCount, plural } from '../../../base/text';
import type { StreamPart } from '../../../model/capabilities/browsing';
import type { ScanRequest } from '../../../model/capabilities/scanning';
import { combined, coverageOf } from '../../../model/coverage';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { allRows } from '../rows';
import type { Bodies } from './bodies';
import { decodeDelivered, withRow } from './delivered';
import { mostBrowsedBytes } from './knownBodies';
import { type Delivery, Pass } from './pass';

/** SEMP lists a thousand rows a second, so only this many are tied before anything is shown. */
export const mostTiedAtOnce = 2000;
const batchBytes = 1024 * 1024;

export async function* streamQueue(
  bodies: Bodies,
  queue: Queue,
  request: ScanRequest,
  signal: AbortSignal,
): AsyncGenerator<StreamPart, void> {
  const { known, parts } = bodies;
  const { selector, soughtId = '' } = request;
  const hasFetched = known.hasFetchedFrom(queue);
  const why = bodies.whyNoBrowse(queue);
  if (why && !hasFetched) throw unsafe(why);
  const needsRows = selector !== undefined || (/^rmid1:/i.test(soughtId) && (queue.messageCount ?? 0) > mostTiedAtOnce);
  const rows = needsRows || hasFetched ? await allRows(parts.vpn, queue, selector, signal) : undefined;
  if (rows && (needsRows || why || rows.every((row) => known.isFetched(queue, row))))
    return yield* streamRows(bodies, queue, rows, signal);
  let hasStarted = false;
  try {
    for await (const part of streamBrowsed(bodies, queue, request, signal)) {
      hasStarted = true;
      yield part;
    }
  } catch (error) {
    if (hasStarted || !isKind(error, 'unsafe', 'broker', 'invalid-input')) throw error;
    if (!rows) throw unsafe(bodies.withWayOut(toQueuescopeError(error).message), { cause: error });
    yield* streamRows(bodies, queue, rows, signal);
  }
}

async function* streamRows(bodies: Bodies, queue: Queue, rows: readonly MessageRow[], signal: AbortSignal) {
  const messages: Uint8Array[] = [];
  let [seen, bytes] = [0, 0];
  let why: string | undefined;
  for await (const found of bodies.of(queue, rows, signal)) {
    if ('why' in found) why ??= found.why;
    else {
      seen++;
      messages.push(withRow(found.raw, found.row));
      if ((bytes += found.raw.length) < batchBytes) continue;
      bytes = 0;
      yield { messages: messages.splice(0) };
    }
  }
  if (why && seen === 0) throw unsafe(why);
  yield { messages };
  const gap = why && `Only ${formatCount(seen)} of ${plural(rows.length, 'message')} could be read. ${why}`;
  yield { summary: { seen, expected: rows.length, ...coverageOf(gap) } };
}

async function* streamBrowsed({ parts, known }: Bodies, queue: Queue, request: ScanRequest, signal: AbortSignal) {
  const pass = new Pass(parts, queue, signal);
  const held: Delivery[] = [];
  let [bytes, untied, timeless] = [0, 0, 0];
  const hasWindow = (request.from ?? request.to) !== undefined;
  const asTheyAre = (deliveries: Delivery[]) => {
    const messages = deliveries.map(({ raw }) => raw);
    untied += messages.length;
    if (hasWindow)
      timeless += messages.filter((raw) => !tryTo(() => decodeDelivered(raw, { body: false }).timestamp)).length;
    return { messages };
  };
  for await (const batch of pass.batches()) {
    held.push(...batch);
    for (const { raw } of batch) bytes += raw.length;
    const isDeep = Math.max(held.length, queue.messageCount ?? 0) > mostTiedAtOnce || bytes > mostBrowsedBytes;
    if (untied > 0 || isDeep) yield asTheyAre(held.splice(0));
  }
  const tied = untied === 0 ? await pass.tie(() => false) : [];
  const messages = tied.flatMap(([row], place) => {
    const delivery = held[place];
    if (!delivery) return [];
    known.tie(queue, row, delivery.hash);
    known.keepBrowsed(delivery.hash, delivery.raw);
    return withRow(delivery.raw, row);
  });
  yield { messages: messages.concat(asTheyAre(held.slice(tied.length)).messages) };
  const { summary } = pass;
  const unsearched = coverageOf(
    untied > 0 &&
      mayBeInBrokersId(request.soughtId) &&
      `The broker's own ids were not searched for ${plural(untied, 'message')}, since a browse does not give them. A selector can read msgId.`,
    timeless > 0 &&
      `The time window left out ${plural(timeless, 'message')} with no time from the sender. A selector on JMSTimestamp reads the broker's.`,
  );
  yield { summary: { ...summary, ...combined(summary, unsearched) } };
}

/** Whether the text could be part of a `msgId` or of a replication group message id. */
function mayBeInBrokersId(text: string | undefined): boolean {
  const shapeOf = (id: string) => id.toLowerCase().replace(/[0-9a-f]/g, '0');
  return !!text && (/^\d+$/.test(text) || shapeOf('rmid1:00000-00000000000-00000000-00000000').includes(shapeOf(text)));
}
