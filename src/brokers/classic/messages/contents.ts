/**
 * A row shows 255 bytes of a bytes body, and reads them through a cursor that every reader of that message shares, so
 * even those can be wrong. This reads the stored body itself, as a JSON list of numbers.
 */
import { inflateSync } from 'node:zlib';
import * as z from 'zod';
import type { Queue } from '../../../model/topology';
import { isSubscription } from '../inventoryRows';
import { exec } from '../management';
import type { ClassicNode } from '../node';
import { type ListedMessage, rawFromRow, toListed } from './browseRow';
import { selectOne } from './selectors';
import { tryTo } from '../../../base/errors';

export interface Fetched {
  raw: Uint8Array;
  join: 'matched' | 'position';
}

/** The broker builds a list of boxed numbers for it, many times this size. One request asks for no more in all. */
export const mostContentBytes = 1024 * 1024;

const contentSchema = z.tuple([z.object({ data: z.array(z.number()), offset: z.number(), length: z.number() })]);

/** Bodies that cannot be fetched this way are left out. */
export async function fetchContents(
  { management }: ClassicNode,
  queue: Queue,
  entries: readonly ListedMessage[],
  signal: AbortSignal,
): Promise<Map<ListedMessage, Fetched>> {
  const fetched = new Map<ListedMessage, Fetched>();
  const sizeOf = ({ source }: ListedMessage) => source.BodyLength ?? Infinity;
  const wanted = isSubscription(queue) ? [] : entries.filter((entry) => sizeOf(entry) <= mostContentBytes);
  const mbean = management.destination('Queue', queue.name);
  while (wanted.length > 0) {
    let bytes = 0;
    const past = wanted.findIndex((entry) => (bytes += sizeOf(entry)) > mostContentBytes);
    const batch = wanted.splice(0, past < 0 ? wanted.length : past);
    // The path keeps Jolokia from calling any other getter of the broker's own message object.
    const requests = batch.map((entry) => ({
      ...exec(mbean, 'browseMessages(S)', selectOne(entry)),
      path: '*/content',
    }));
    const answers = await management.bulk(requests, signal);
    batch.forEach((entry, index) => {
      const answer = answers[index];
      const [stored] = (answer?.ok && contentSchema.safeParse(answer.value).data) || [];
      const content =
        stored && bodyIn(Buffer.from(stored.data.slice(stored.offset, stored.offset + stored.length)), entry);
      const raw = content && rawFromRow(toListed(entry.source, content));
      if (raw) fetched.set(entry, { raw, join: 'matched' });
    });
  }
  return fetched;
}

/** A client may have compressed it, which puts its length and a zlib stream in its place. */
function bodyIn(stored: Buffer, { source }: ListedMessage): Buffer | undefined {
  const inflated = tryTo(() => inflateSync(stored.subarray(4), { maxOutputLength: mostContentBytes }));
  return [inflated, stored].find((body) => body && body.length === source.BodyLength);
}
