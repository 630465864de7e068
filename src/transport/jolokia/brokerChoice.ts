import { QueuescopeError } from '../../base/errors';
import { listOf } from '../../base/text';

/**
 * The one broker that a connection means, of those that an agent serves. `nameOf` reads a name from an object name.
 * A named broker that is absent is never replaced by another, even by the only one that is left.
 */
export function chooseBroker(
  objectNames: readonly string[],
  wanted: string | undefined,
  nameOf: (objectName: string) => string,
): string {
  const [chosen, rival] = objectNames.filter((each) => wanted === undefined || nameOf(each) === wanted);
  if (chosen !== undefined && rival === undefined) return chosen;
  const brokers = [...new Set(objectNames.map(nameOf))].sort();
  const all = listOf(brokers, brokers.length);
  if (chosen === undefined) {
    throw new QueuescopeError('not-management', `That Jolokia agent serves no broker named ${wanted}, only ${all}.`, {
      nextStep: 'It may be stopped. Otherwise correct "broker" in the connection.',
      suggests: 'testConnection',
      brokers,
    });
  }
  if (wanted !== undefined || brokers.length === 1) {
    throw new QueuescopeError(
      'unsupported',
      `That Jolokia agent serves several brokers named ${nameOf(chosen)}, in different JMX domains.`,
      'Give each a name of its own.',
    );
  }
  throw new QueuescopeError('unsupported', `That Jolokia agent serves several brokers: ${all}.`, {
    nextStep: 'Set "broker" in the connection to one of them.',
    suggests: 'testConnection',
    brokers,
  });
}
