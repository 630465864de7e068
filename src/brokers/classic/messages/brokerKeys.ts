import type { Death, RowIdentity } from '../../../model/capabilities/scanning';
import { withoutPolicy } from '../../../model/failure/failure';
import type { Envelope, Field, Message, Origin } from '../../../model/message/message';
import { spliceMessage } from '../../../transport/amqp/codec';

export const failureProperty = 'dlqDeliveryFailureCause';

/** AMQP neither shows nor sets where a dead letter failed, so a whole message and a restored one carry it under this name. */
export const originAnnotation = 'x-opt-original-destination';

const failureKeys = [failureProperty, 'originalExpiration', 'originalDeliveryMode', originAnnotation];

/** What the broker stamps on a message, and what would schedule it a second time. */
function isBrokerKey(name: string, keepOrigin: boolean): boolean {
  if (failureKeys.includes(name)) return !keepOrigin;
  return /^(AMQ_SCHEDULED_|scheduledJobId$|redeliveryDelay$|x-opt-delivery-|x-opt-routing-type$)/.test(name);
}

export function isStamped({ properties, annotations }: Message): boolean {
  return [...properties, ...annotations].some(({ name }) => name === 'scheduledJobId' || failureKeys.includes(name));
}

export function withoutBrokerKeys(raw: Uint8Array, { keepOrigin = false, keepExpiry = false } = {}): Uint8Array {
  const drop = (name: string) => isBrokerKey(name, keepOrigin);
  return spliceMessage(raw, {
    fields: { ...(!keepExpiry && { timeToLive: null, expiration: null }), deliveryCount: null },
    properties: { drop },
    annotations: { drop },
    deliveryAnnotations: { drop: () => true },
  });
}

export function messageWithoutBrokerKeys<T extends Message>(message: T): T {
  const own = (fields: Field[]) => fields.filter(({ name }) => !isBrokerKey(name, false));
  const cleared = { expiration: null, deliveryCount: null };
  return { ...message, ...cleared, properties: own(message.properties), annotations: own(message.annotations) };
}

/** A topic has no queue to go back to: a retry would publish the message to every subscriber again. */
export function originNamed(destination: string | null | undefined): Origin | null {
  const [, type, name] = /^([a-z-]+):\/\/(.*)$/s.exec(destination ?? '') ?? [];
  return name === undefined ? null : { address: name, queue: type === 'queue' ? name : null, brokerId: null };
}

export function originOf({ annotations }: Pick<Message, 'annotations'>): Origin | null {
  const value = annotations.find(({ name }) => name === originAnnotation)?.value;
  return value?.type === 'string' ? originNamed(value.value) : null;
}

/** A dead letter gets a new time of arrival, which is when it failed unless it is a copy that we made since. */
export function deathOf({ properties }: Envelope, identity: RowIdentity | null): Death | null {
  const value = properties.find(({ name }) => name === failureProperty)?.value;
  if (value?.type !== 'string') return null;
  const at = (!identity?.origin?.brokerId && identity?.locator?.arrivedAt) || null;
  const record = withoutPolicy(value.value);
  if (record.startsWith('Message Expired')) return { how: 'expired', at, property: failureProperty };
  const how = /exceeds redelivery ?policy/i.test(record) ? 'redelivery limit' : null;
  const cause = how ? /, cause: ?(.+)/s.exec(record)?.[1] : record;
  return { how, at, cause: cause || undefined, property: failureProperty };
}
