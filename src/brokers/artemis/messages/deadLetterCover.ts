import { isKind } from '../../../core/errors';
import type { Queue } from '../../../core/topology';
import { ArtemisInventory } from '../inventory';
import { ArtemisMonitoring } from '../monitoring';
import type { ArtemisNode } from '../node';

/** Where a dead letter would be deleted. A role that may not read the settings cannot be told otherwise of any queue. */
export async function withoutDeadLetterQueue(
  node: ArtemisNode,
  queues: readonly Queue[],
  signal: AbortSignal,
): Promise<Queue[]> {
  const addresses = queues.map(({ address, name }) => address ?? name);
  try {
    const [settings, all] = await Promise.all([
      new ArtemisMonitoring(node).settings(addresses, signal),
      new ArtemisInventory(node).queues(signal),
    ]);
    const takesAll = (queue: Queue) => !queue.filter && queue.enabled !== false && !queue.purgeOnNoConsumers;
    const served = new Set(all.filter(takesAll).map(({ address }) => address));
    return queues.filter((_, at) => {
      const { deadLetterAddress, values } = settings[at] ?? {};
      return !deadLetterAddress || !(served.has(deadLetterAddress) || values?.autoCreateDeadLetterResources === true);
    });
  } catch (error) {
    if (isKind(error, 'not-permitted')) return [...queues];
    throw error;
  }
}
