import * as z from 'zod';
import { type ErrorKind, QueuescopeError, tryTo, unexpectedReply } from '../../base/errors';
import { clip } from '../../base/text';
import { parseJson } from '../../transport/json';
import { nativeOf, objectSchema, type Native } from '../native';

/** SEMP v2's envelope. Only `meta` is sure to be there, and within an object only what identifies it. */

const objects = z.union([z.array(objectSchema), objectSchema.transform((one) => [one])]).optional();

const envelopeSchema = z.object({
  data: objects,
  collections: objects.catch(undefined),
  meta: z.object({
    count: z.number().optional().catch(undefined),
    paging: z.object({ cursorQuery: z.string().optional(), nextPageUri: z.string().optional() }).optional(),
    error: z.object({ code: z.number(), status: z.string().optional(), description: z.string().optional() }).optional(),
  }),
});

export interface SempPage {
  /** `null` where the reply has no `data`. The size of a collection below an object is under "msgs.count" and the like. */
  rows: Native[] | null;
  /** The same objects, as the broker gave them. */
  given: Record<string, unknown>[];
  /** How many there are in all, which only some collections tell. */
  total: number | null;
  cursor: string | null;
}

const countSchema = z.object({ count: z.number() });

function flatten(object: Record<string, unknown>, collections: Record<string, unknown> = {}): Native {
  // Brokers of 2019 nest their counters.
  const nested = [object.counter, object.rate].map((part) => objectSchema.safeParse(part).data);
  const counts = Object.entries(collections).map(
    ([name, part]) => [`${name}.count`, countSchema.safeParse(part).data?.count] as const,
  );
  return nativeOf({ ...nested[0], ...nested[1], ...object, ...Object.fromEntries(counts) });
}

/** Only the cursor is taken from the link, whose host may be one that the login must not go to. */
function cursorOf({ cursorQuery, nextPageUri }: { cursorQuery?: string; nextPageUri?: string }): string | null {
  if (cursorQuery || !nextPageUri) return cursorQuery || null;
  const cursor = new URLSearchParams(nextPageUri.replace(/^[^?]*/, '')).get('cursor');
  if (cursor) return cursor;
  throw unexpectedReply('The broker says that a list goes on, but gave no cursor for the rest.');
}

/** By SEMP's error code, since its words may change and a missing object comes as HTTP 400 or 404. */
const kinds: Record<number, ErrorKind> = {
  6: 'not-found',
  11: 'invalid-input',
  14: 'unsupported',
  27: 'invalid-input',
  72: 'not-permitted',
  89: 'unsafe',
  228: 'invalid-input',
  535: 'unsupported',
  549: 'limit',
};

/** `undefined` where the text is not SEMP's. Throws the error that the reply reports. */
export function readReply(status: number, text: string): SempPage | undefined {
  const envelope = tryTo(() => envelopeSchema.parse(parseJson(text)));
  if (!envelope) return undefined;
  const { data, collections, meta } = envelope;
  if (meta.error) {
    const { code, status: word = 'error', description = '' } = meta.error;
    // The messages of a queue that has gone fail with the general code.
    const kind = code === 2 && /No (queue|topic.endpoint) named/i.test(description) ? 'not-found' : kinds[code];
    // A fault of the server's, unlike a refusal, does not show that nothing was done.
    const said = clip(description, 300).replace(/\.$/, '');
    throw new QueuescopeError(
      kind ?? (status < 500 ? 'broker' : 'unexpected-reply'),
      `The broker answered HTTP ${status}, ${word} (${code})${said && `: ${said}`}.`,
      kind === 'not-permitted' ? 'This login is not permitted to do that in this message VPN.' : undefined,
    );
  }
  if (status < 200 || status > 299) return undefined;
  const paired = collections?.length === data?.length ? collections : undefined;
  return {
    rows: data?.map((object, index) => flatten(object, paired?.[index])) ?? null,
    given: data ?? [],
    total: meta.count ?? null,
    cursor: meta.paging ? cursorOf(meta.paging) : null,
  };
}
