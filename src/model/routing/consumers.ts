import type { Consumer } from '../topology';

export const isOrphaned = (consumer: Consumer): boolean => consumer.status?.toLowerCase() === 'orphaned';

/** Those that take messages from a queue, which browsers do not. */
export function consumersOf(queue: string, consumers: readonly Consumer[], scope?: string): Consumer[] {
  return consumers.filter(
    (each) => each.queue === queue && !each.browser && (scope === undefined || each.scope === scope),
  );
}
