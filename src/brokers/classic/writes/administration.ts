import type { Administration, Change } from '../../../model/capabilities/administration';
import type { Queue } from '../../../model/topology';
import { requireDestination } from '../destination';
import { isSubscription } from '../inventoryRows';
import { exec } from '../management';
import { nameProblem } from '../names';
import type { ClassicNode } from '../node';
import { createDestination, removeDestination } from './destinations';

const operations: Partial<Record<Change, string[]>> = {
  pause: ['pause'],
  resume: ['resume'],
  unpinGroup: ['removeMessageGroup', 'removeAllMessageGroups'],
  createQueue: ['addQueue'],
  createAddress: ['addTopic'],
  deleteAddress: ['removeTopic'],
};

export function classicAdministration(node: ClassicNode): Administration {
  const { management } = node;
  const call = async ({ name }: Queue, signal: AbortSignal, signature: string, ...args: string[]) => {
    await requireDestination(management, 'Queue', name, signal);
    await management.one(exec(management.destination('Queue', name), signature, ...args), signal);
  };
  return {
    unavailableReason(change, queue) {
      if (queue && isSubscription(queue))
        return Promise.resolve('The broker can do this to a queue, but not to a subscription.');
      const refusals = (operations[change] ?? []).map((operation) => management.refusalOf(operation));
      return Promise.resolve(refusals.every(Boolean) ? (refusals[0] ?? null) : null);
    },
    pauseNeverLasts: true,
    queuesHaveNoAddress: true,
    nameProblem,
    setPaused: (queue, paused, _persist, signal) => call(queue, signal, paused ? 'pause()' : 'resume()'),
    unpinGroup: (queue, group, signal) =>
      group === null
        ? call(queue, signal, 'removeAllMessageGroups()')
        : call(queue, signal, 'removeMessageGroup(S)', group),
    createQueue: ({ name }, signal) => createDestination(node, 'Queue', name, signal),
    addresses: {
      async create(name, routingTypes, signal) {
        for (const type of routingTypes)
          await createDestination(node, type === 'anycast' ? 'Queue' : 'Topic', name, signal);
      },
      delete: (name, signal) => removeDestination(node, 'Topic', name, signal),
    },
  };
}
