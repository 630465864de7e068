import { notFound, type QueuescopeError } from '../../base/errors';
import { type Native, nativeOf } from '../native';
import { hiddenBy } from './inventory';
import { required } from './inventoryRows';
import { type ManagementAnswer, attributesOf, isMissing, type ClassicManagement, read } from './management';
import type { DestinationType } from './names';

export function gone(name: string, noun = 'queue'): QueuescopeError {
  return notFound(`The ${noun} ${name} does not exist on this broker.`);
}

/**
 * The attributes that a read gave, once its `Name` shows that they belong to this destination and not to one with a
 * similar name.
 */
export function provenRow(answer: ManagementAnswer, type: DestinationType, name: string): Native {
  if (isMissing(answer)) throw gone(name, type.toLowerCase());
  const row = nativeOf(attributesOf(answer));
  if (required(row, 'Name') !== name) throw hiddenBy(required(row, 'Name'), name);
  return row;
}

/** Every write and every AMQP link starts here, since the broker would create what is missing, or act on a look-alike. */
export async function requireDestination(
  management: ClassicManagement,
  type: DestinationType,
  name: string,
  signal: AbortSignal,
  attributes: readonly string[] = [],
): Promise<Native> {
  const request = read(management.destination(type, name), [...new Set(['Name', ...attributes])]);
  const [answer] = await management.bulk([request], signal);
  return provenRow(answer, type, name);
}
