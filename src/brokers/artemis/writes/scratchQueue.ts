/** A queue of our own, on an address of the same name, through which messages pass. */
import { setTimeout as sleep } from 'node:timers/promises';
import { QueuescopeError, unwrap } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { blankQueue } from '../../native';
import { broker } from '../management';
import { collect, listAll } from '../messages/listing';
import { QueueControl } from '../messages/queueControl';
import type { ArtemisNode } from '../node';
import { createQueue } from './admin/queues';
import { roleProblem } from './role';

export const destroyQueue = 'destroyQueue(java.lang.String,boolean,boolean)';
export const deliverMatching = 'deliverScheduledMessages(java.lang.String)';

export function scratchQueue(name: string, routingType: Queue['routingType'] = 'anycast'): Queue {
  return { ...blankQueue, name, address: name, routingType };
}

export async function whyNoScratchQueue({ management }: ArtemisNode, signal: AbortSignal): Promise<string | null> {
  return (
    (await roleProblem(management, broker, 'createQueue(java.lang.String,boolean)', signal)) ??
    roleProblem(management, broker, destroyQueue, signal)
  );
}

/** Whatever the broker's defaults for a new queue are, this one keeps all that it gets. */
export function createScratch(node: ArtemisNode, queue: Queue, durable: boolean, signal: AbortSignal): Promise<void> {
  const settings = { durable, ringSize: -1, lastValue: false, purgeOnNoConsumers: false, autoDelete: false };
  return createQueue(node, { ...queue, settings }, signal);
}

/** Its rows, once the scheduled messages among them are waiting too. Each keeps the due time that it carries. */
export async function listScratch(node: ArtemisNode, queue: Queue, signal: AbortSignal): Promise<MessageRow[]> {
  const control = new QueueControl(node, queue, signal);
  for (let looks = 0; (await control.state()).ScheduledCount > 0; looks++) {
    if (looks > 100) throw new QueuescopeError('unexpected-reply', `The messages on ${queue.name} stay scheduled.`);
    await control.call(deliverMatching, '');
    if (looks > 0) await sleep(50);
  }
  return (await collect(listAll(control, ''))).map(({ row }) => row);
}

export async function removeScratch({ management }: ArtemisNode, { name }: Queue, signal: AbortSignal): Promise<void> {
  const [removed] = await management.batch(
    [
      { resource: broker, signature: destroyQueue, args: [name, true, true] },
      { resource: broker, signature: 'deleteAddress(java.lang.String,boolean)', args: [name, false] },
    ],
    signal,
  );
  if (removed) unwrap(removed);
}
