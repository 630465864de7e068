/** Waiting messages through management's `browse`, the one call that covers a whole queue and gives the broker's ids. */
import * as z from 'zod';
import { overLimit, QueuescopeError, toQueuescopeError, unsafe } from '../../../base/errors';
import { groupsOf, inSlices } from '../../../base/yielding';
import { plural } from '../../../base/text';
import { CutReply } from '../../../transport/jolokia/replyLimits';
import { type BrowseRow, browseRowSchema, type ListedRow } from './browseRow';
import { messageMapSchema, readMessageMap } from './messageMap';
import { readRowOfRelease } from './olderRows';
import { type QueueControl, readJsonReply, readReply } from './queueControl';
import { has, releaseWith } from '../versions';

export interface Range {
  listed: ListedRow[];
  /** Messages in the range that the broker can neither list nor name. */
  unreadable: number;
}

const pageSchema = z.array(browseRowSchema);
/** A longer page takes over 100 ms to read, and the broker walks the queue from its head for each one. */
export const largePage = 2000;
const overlap = 100;
const mostArrivals = 10_000;
const mostRows = 2 ** 31 - 1;

/** The rows from `offset` on. Fewer than `limit` means that the queue ends there. */
export async function listRange(control: QueueControl, filter: string, offset: number, limit: number): Promise<Range> {
  if (offset + limit > mostRows) return { listed: [], unreadable: 0 };
  if (limit > (control.node.management.mostRows ?? Infinity)) return inHalves(control, filter, offset, limit);
  // The broker takes a page number and a size, so find the smallest page that holds the whole range.
  let size = limit;
  while (Math.floor(offset / size) !== Math.floor((offset + limit - 1) / size)) size++;
  const start = offset - (offset % size);
  const page = await browsePage(control, filter, start / size + 1, size).catch((error: unknown) => {
    if (!(error instanceof CutReply) || limit === 1) throw error;
    return 'cut' as const;
  });
  if (page === 'cut') return inHalves(control, filter, offset, limit);
  if (page === 'malformed') {
    return limit === 1 ? describeMalformed(control, filter, offset) : inHalves(control, filter, offset, limit);
  }
  return read(control, page.slice(offset - start, offset - start + limit));
}

export async function hasRowAt(control: QueueControl, filter: string, index: number): Promise<boolean> {
  return (await browsePage(control, filter, index + 1, 1)).length > 0;
}

/**
 * Every row, once. Pages are counted from the head, so consumers shift unread rows into pages already read.
 * Each page therefore starts among rows already seen, and steps further back until it does.
 */
export async function* listAll(
  control: QueueControl,
  filter: string,
  limit = Infinity,
): AsyncGenerator<ListedRow[], void> {
  const seen = new Set<string>();
  const most = Math.min(largePage, control.node.management.mostRows ?? Infinity);
  let ceiling = Infinity;
  for (let next = 0, back = 0; seen.size < limit;) {
    const { offset, size } = pageFrom(Math.max(0, next - back), most, limit - seen.size + back);
    const { listed, unreadable } = await listRange(control, filter, offset, size);
    if (unreadable > 0) {
      throw unsafe(unreadableNote(unreadable), 'Use a selector that leaves it out.');
    }
    if (offset > 0 && !seen.has(listed[0]?.row.brokerId ?? '')) {
      back *= 4;
      continue;
    }
    const fresh = listed.filter(({ row }) => !seen.has(row.brokerId)).slice(0, limit - seen.size);
    for (const { row } of fresh) seen.add(row.brokerId);
    if (fresh.length > 0) yield fresh;
    if (listed.length < size) return;
    next = offset + size;
    back = Math.min(overlap, size - 1, Math.floor(most / 8)) || 1;
    if (ceiling === Infinity && seen.size < limit) ceiling = 2 * (await control.state()).waiting + mostArrivals;
    if (seen.size > ceiling) {
      throw overLimit(
        `Messages arrive on ${control.queue.name} faster than they can be listed.`,
        'Narrow the selection, or block its producers first.',
      );
    }
  }
}

/** The broker takes a page number and a size, so where it can, the size is chosen to make a page start just before `from`. */
function pageFrom(from: number, most: number, wanted: number): { offset: number; size: number } {
  const pagesBefore = Math.ceil(from / most);
  const size = Math.floor(from / pagesBefore);
  const offset = size * pagesBefore;
  const fits = size >= most / 2 && from - offset < size / 2;
  return fits ? { offset, size } : { offset: from, size: Math.min(most, wanted) };
}

export async function collect(pages: AsyncIterable<ListedRow[]>): Promise<ListedRow[]> {
  const all: ListedRow[][] = [];
  for await (const page of pages) all.push(page);
  return all.flat();
}

export function unreadableNote(count: number): string {
  return `The broker cannot list ${plural(count, 'message')} here, because of a malformed body or, before ${releaseWith('listsNullValues')}, a property with no value.`;
}

async function browsePage(
  control: QueueControl,
  filter: string,
  page: number,
  size: number,
): Promise<BrowseRow[] | 'malformed'> {
  try {
    const reply = await control.call('browse(int,int,java.lang.String)', page, size, filter);
    const check = (rows: unknown) => readReply(pageSchema, rows, 'list of messages');
    return await inSlices(Array.isArray(reply) ? groupsOf(reply, 200) : [reply], check, control.signal);
  } catch (error) {
    if (failsOnValue(control, error)) return 'malformed';
    const { kind, fault } = toQueuescopeError(error);
    if (kind !== 'broker' || fault !== 'malformed-message') throw error;
    control.node.holdsMalformed.add(control.queue.name);
    return 'malformed';
  }
}

/** An older broker cannot list a property with no value, nor an AMQP message that it cannot convert. */
function failsOnValue({ node }: QueueControl, error: unknown): boolean {
  const { kind, message } = toQueuescopeError(error);
  const signs = /NullPointerException|Cannot invoke|ConversionException|not a valid property type|Invalid object type/;
  return !has(node, 'listsNullValues') && kind === 'broker' && signs.test(message);
}

async function read(control: QueueControl, page: BrowseRow[]): Promise<Range> {
  const valueLimit = page.some((row) => row.BodyPreview) ? await control.valueLimit() : 0;
  return {
    listed: await inSlices(page, (row) => [readRowOfRelease(control.node, row, valueLimit)], control.signal),
    unreadable: 0,
  };
}

async function inHalves(control: QueueControl, filter: string, offset: number, limit: number): Promise<Range> {
  const half = Math.ceil(limit / 2);
  const first = await listRange(control, filter, offset, half);
  if (first.listed.length + first.unreadable < half) return first;
  const second = await listRange(control, filter, offset + half, limit - half);
  const ids = new Set(first.listed.map(({ row }) => row.brokerId));
  if (second.listed.some(({ row }) => ids.has(row.brokerId))) {
    throw new QueuescopeError('broker', `${control.queue.name} changed while it was being listed.`, 'Try again.');
  }
  return { listed: [...first.listed, ...second.listed], unreadable: first.unreadable + second.unreadable };
}

/** This other listing reads no body, but covers only the head of the queue. */
async function describeMalformed(control: QueueControl, filter: string, index: number): Promise<Range> {
  const reply = await control.call('listMessagesAsJSON(java.lang.String)', filter).catch((error: unknown) => {
    if (!failsOnValue(control, error)) throw error;
    return '[]';
  });
  const map = readJsonReply(z.array(messageMapSchema), reply, 'list of messages')[index];
  return map ? { listed: [{ row: readMessageMap(map), whole: false }], unreadable: 0 } : { listed: [], unreadable: 1 };
}
