import { invalid, notFound } from '../base/errors';
import { listOf } from '../base/text';
import type { QueueKey } from './topology';

/** Finding a queue on a broker where one name can occur in several scopes. */

type Named = Pick<QueueKey, 'name' | 'scope'>;

/** Tells a queue from every other on its broker. It is the name itself where there is no scope. */
export function queueId({ name, scope }: Named): string {
  return scope === undefined ? name : `${name}\u0000${scope}`;
}

/** The `queue` and `scope` of a command or a route, from a `queueId`. */
export function queueArguments(id: string): { queue: string; scope?: string } {
  const [queue = '', scope] = id.split('\u0000');
  return scope === undefined ? { queue } : { queue, scope };
}

/**
 * The one queue that a name means. Without a scope that is the queue that has none, or else the only one of that name.
 * `word` is what this broker calls a scope: "store".
 */
export function queueNamed<T extends Named>(
  queues: readonly T[],
  name: string,
  scope?: string | null,
  word = 'scope',
): T {
  const namesakes = queues.filter((queue) => queue.name === name);
  const exact = namesakes.filter((queue) => queue.scope === (scope ?? undefined));
  const [only, second] = exact.length > 0 || typeof scope === 'string' ? exact : namesakes;
  if (only && !second) return only;
  const scopes = listOf(namesakes.flatMap((queue) => queue.scope ?? []));
  if (only) {
    throw invalid(`More than one queue is named ${name}.`, `Give its ${word} as the argument "scope": ${scopes}.`);
  }
  const place = typeof scope === 'string' ? `in the ${word} ${scope}` : 'on this broker';
  throw notFound(
    `The queue ${name} does not exist ${place}.`,
    scopes ? `There is one of that name in ${scopes}.` : 'Check its name, which is case-sensitive.',
  );
}
