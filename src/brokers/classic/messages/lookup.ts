/** Asks management whether a queue holds a message, at any depth and without fetching it. */
import * as z from 'zod';
import { nativeOf, numberIn } from '../../native';
import { attributesOf, exec, read, valueOf } from '../management';
import type { ClassicNode } from '../node';
import { type QueueMemory, readMemory } from './memory';

/**
 * An empty list of destinations. A copy to it only counts what matches. A move to it is a removal after which the queue
 * and its dead-letter strategy forget the message's key, as after any move.
 */
export const nowhere = ',';

/** A lookup has the broker load the whole queue. It keeps the first page of every queue loaded anyway. */
export function isSearchable({ spareBytes, size, pageSize, mayLook }: QueueMemory): boolean {
  return spareBytes >= 0 || (size <= pageSize && mayLook);
}

/** How many messages have been loaded since the broker started. */
const everLoaded = ({ size, unpaged, departed }: QueueMemory) => size - (unpaged ?? size) + departed;

/** For each selector, whether a waiting or in-flight message matches, or `null` where memory keeps that from being known. */
export async function lookUp(
  node: ClassicNode,
  queue: string,
  selectors: readonly string[],
  signal: AbortSignal,
): Promise<(boolean | null)[]> {
  const { management } = node;
  const mbean = management.destination('Queue', queue);
  const missing = new Set(selectors);
  const verdicts = (ifMissing: false | null) => selectors.map((selector) => (missing.has(selector) ? ifMissing : true));
  let memory = await readMemory(node, queue, signal);
  const all = memory.size + memory.departed;
  for (let before = -1; missing.size > 0 && memory.size > 0; memory = await readMemory(node, queue, signal)) {
    if (everLoaded(memory) <= before || !isSearchable(memory)) return verdicts(null);
    before = everLoaded(memory);
    const asked = [...missing];
    const looks = asked.map((selector) => exec(mbean, 'copyMatchingMessagesTo(S,S,int)', selector, nowhere, 1));
    const answers = await management.bulk(looks, signal);
    asked.forEach((selector, at) => valueOf(answers[at], z.number(), 'count') > 0 && missing.delete(selector));
    // A queue that is read from disk is loaded a few pages at each call.
    if (before >= all || missing.size === 0) break;
  }
  return verdicts(false);
}

/** The broker counts its matches again whenever it loads more, so this gives `null` if it may have. */
export async function countMatches(
  { management }: ClassicNode,
  queue: string,
  selector: string,
  signal: AbortSignal,
): Promise<number | null> {
  const mbean = management.destination('Queue', queue);
  const added = read(mbean, ['EnqueueCount']);
  const count = (selector: string) => exec(mbean, 'copyMatchingMessagesTo(S,S)', selector, nowhere);
  const [before, , unpaged, matches, after] = await management.bulk(
    [added, count('1 = 0'), exec(mbean, 'cursorSize()'), count(selector), added],
    signal,
  );
  const [was, is] = [before, after].map((answer) => numberIn(nativeOf(attributesOf(answer)), 'EnqueueCount'));
  return was === is && unpaged?.ok && unpaged.value === 0 && matches?.ok ? valueOf(matches, z.number(), 'count') : null;
}
