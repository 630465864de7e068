/** The broker offers consumers `maxPageSize` messages at a time. This tells from counts alone, since a browse loads more. */
import { setTimeout as sleep } from 'node:timers/promises';
import { recover } from '../../base/errors';
import type { FullPage } from '../../model/stats';
import type { Consumer, Queue } from '../../model/topology';
import { numberIn } from '../native';
import { ClassicInventory } from './inventory';
import { isOnTopic } from './inventoryRows';
import { readMemory } from './messages/memory';
import { covers } from './names';
import type { ClassicNode } from './node';

/** A consumer that has just made room gets its next message well within this. */
const dispatchMs = 100;

/** A queue whose consumers have no selectors is left out, since the order in which they get messages is then fixed. */
export async function fullPagesOf(
  node: ClassicNode,
  queues: readonly Queue[],
  signal: AbortSignal,
): Promise<Map<Queue, FullPage>> {
  const pages = new Map<Queue, FullPage>();
  const consumed = queues.filter(({ consumerCount, waitingCount }) => consumerCount && waitingCount);
  if (consumed.length === 0) return pages;
  // `null` where the broker hides them.
  const readChoosers = async () => {
    const all = await new ClassicInventory(node).consumers(undefined, signal).catch(recover(null, 'unsupported'));
    return all && all.filter(({ selector, native = {} }) => selector && !isOnTopic(native));
  };
  const before = await readChoosers();
  for (const queue of consumed) {
    if (before?.some((each) => covers(each.queue, queue.name)) === false) continue;
    const { size, unpaged: behind, pageSize } = await readMemory(node, queue.name, signal);
    const offered = size - (behind ?? 0) - (queue.deliveringCount ?? 0);
    if (behind && offered >= pageSize)
      pages.set(queue, { setting: 'maxPageSize', size: pageSize, offered, behind, starved: [] });
  }
  if (pages.size === 0 || !before) return pages;
  await sleep(dispatchMs, undefined, { signal });
  const idle = new Map(before.filter(hasRoom).map(({ id, delivered }) => [id, delivered]));
  const starved = (await readChoosers())?.filter((each) => hasRoom(each) && idle.get(each.id) === each.delivered) ?? [];
  for (const [{ name }, page] of pages)
    page.starved = starved.filter(({ queue }) => covers(queue, name)).map(({ id }) => id);
  return pages;
}

function hasRoom({ inFlight, native }: Consumer): boolean {
  return (inFlight ?? 0) < Math.max(1, numberIn(native, 'PrefetchSize') ?? 0);
}
