import { invalid } from '../../base/errors';
import type { Envelope, OutgoingMessage } from '../message/message';
import type { HeaderKey } from '../selector/headers';
import type { RoutedMessage } from './route';

type Source = Envelope & Pick<OutgoingMessage, 'routingType' | 'timeToLive' | 'incomplete'>;

/**
 * A typed message, one from a file or one from the broker, as it would be sent to `address`.
 * Senders fill in an id, a timestamp and a delivery mode, so a filter on one that is missing cannot be predicted.
 */
export function toRoutedMessage(message: Source, address = message.address): RoutedMessage {
  if (!address) {
    throw invalid('The message has no address.', 'Give it one, as in "address": "orders".');
  }
  const undecided: HeaderKey[] = (['messageId', 'timestamp', 'durable'] as const).filter(
    (key) => message[key] === null,
  );
  if (message.timeToLive) undecided.push('expiration');
  if (message.incomplete === 'masked') undecided.push('groupId', 'correlationId', 'subject');
  return { ...message, address, routingType: message.routingType ?? null, undecided };
}
