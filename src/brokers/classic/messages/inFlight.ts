/** The broker marks no message as in flight. It says how many each consumer holds, and lists first those that none does. */
import * as z from 'zod';
import { recover } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { ClassicInventory } from '../inventory';
import { exec } from '../management';
import type { ClassicNode } from '../node';
import { readMemory } from './memory';
import { candidateOf, type Filter, testLocally } from './selectors';

/** Where the broker hides its consumers, they count as one that holds all that is in flight. */
async function holdings(node: ClassicNode, queue: string, signal: AbortSignal) {
  const inventory = new ClassicInventory(node);
  const listed = await inventory.consumers(queue, signal, null).catch(recover(null, 'unsupported'));
  return listed ?? [{ selector: null, inFlight: (await inventory.queue(queue, signal, null)).deliveringCount }];
}

/** How many messages the queue's consumers hold now. */
export async function heldCount(node: ClassicNode, queue: string, signal: AbortSignal): Promise<number> {
  return (await holdings(node, queue, signal)).reduce((sum, { inFlight }) => sum + (inFlight ?? 0), 0);
}

/** Tells of each row in turn, from the head of the queue on, whether a consumer probably holds it. */
export class Holders {
  /** How many in-flight messages have not been met yet. */
  left: number;

  private constructor(
    private readonly consumers: { filter: Filter | null; left: number }[],
    private readonly free: Set<string>,
  ) {
    this.left = consumers.reduce((sum, { left }) => sum + left, 0);
  }

  static async of(node: ClassicNode, queue: Queue, signal: AbortSignal): Promise<Holders> {
    const all = queue.consumerCount === 0 ? [] : await holdings(node, queue.name, signal);
    const consumers = all
      .filter(({ inFlight }) => inFlight)
      .map(({ selector, inFlight }) => ({ filter: selector ? { broker: selector } : null, left: inFlight ?? 0 }))
      .sort((a, b) => Number(a.filter === null) - Number(b.filter === null));
    if (consumers.length === 0) return new Holders([], new Set());
    const listing = { ...exec(node.management.destination('Queue', queue.name), 'browse()'), path: '*/JMSMessageID' };
    const [answer] = await node.management.bulk([listing], signal);
    const { size, unpaged } = await readMemory(node, queue.name, signal);
    const ids = (answer?.ok && z.array(z.string()).safeParse(answer.value).data) || [];
    const undispatched = size - (unpaged ?? 0) - consumers.reduce((sum, { left }) => sum + left, 0);
    return new Holders(consumers, new Set(ids.slice(0, Math.max(0, undispatched))));
  }

  holds(row: MessageRow): boolean {
    if (this.left === 0 || this.free.has(row.locator?.id ?? '')) return false;
    const takes = (filter: Filter | null) => !filter || testLocally(filter, candidateOf(row)).matches !== false;
    const consumer = this.consumers.find(({ filter, left }) => left > 0 && takes(filter));
    if (!consumer) return false;
    consumer.left--;
    this.left--;
    return true;
  }
}
