import type { Consumer } from '../topology';

export const isOrphaned = (consumer: Consumer): boolean => consumer.status?.toLowerCase() === 'orphaned';

/** Those that take messages from a queue, which browsers do not. */
export function consumersOf(queue: string, consumers: readonly Consumer[]): Consumer[] {
  return consumers.filter((consumer) => consumer.queue === queue && !consumer.browser);
}
