import type { Field, Message } from '../../model/message/message';
import { decodeMessage, spliceMessage } from '../../transport/amqp/codec';

/** A message stored as Core carries its origin as properties, and one stored as AMQP as annotations. */
export const originAnnotations = new Map([
  ['_AMQ_ORIG_ADDRESS', 'x-opt-ORIG-ADDRESS'],
  ['_AMQ_ORIG_QUEUE', 'x-opt-ORIG-QUEUE'],
  ['_AMQ_ORIG_MESSAGE_ID', 'x-opt-ORIG-MESSAGE-ID'],
  ['_AMQ_ORIG_ROUTING_TYPE', 'x-opt-ORIG-ROUTING-TYPE'],
  ['_AMQ_ACTUAL_EXPIRY', 'x-opt-ACTUAL-EXPIRY'],
]);

const brokerKeys = new Set([
  ...originAnnotations.keys(),
  ...originAnnotations.values(),
  'x-opt-delivery-time',
  'x-opt-delivery-delay',
  '_AMQ_SCHED_DELIVERY',
  'AMQ_SCHEDULED_TIME',
  'AMQ_SCHEDULED_DELAY',
  'JMSXDeliveryCount',
  // The broker accepts a second message with this id and then drops it.
  '_AMQ_DUPL_ID',
]);

export function isBrokerKey(name: string): boolean {
  return brokerKeys.has(name) || name.startsWith('_AMQ_LARGE_');
}

export interface BrokerKeyOptions {
  /** For a restore. The origin stays as annotations only, because a property would shadow the next real one in filters. */
  keepOrigin?: boolean;
  /** For a restore too. */
  keepExpiry?: boolean;
}

/** Drops what the broker stamped on a message during its last stay: origin, schedule, expiry and delivery count. */
export function withoutBrokerKeys(message: Message, options?: BrokerKeyOptions): Message;
export function withoutBrokerKeys(raw: Uint8Array, options?: BrokerKeyOptions): Uint8Array;
export function withoutBrokerKeys(
  source: Message | Uint8Array,
  { keepOrigin, keepExpiry }: BrokerKeyOptions = {},
): Message | Uint8Array {
  if (source instanceof Uint8Array) {
    return spliceMessage(source, {
      fields: { ...(!keepExpiry && { timeToLive: null, expiration: null }), deliveryCount: null },
      properties: { drop: isBrokerKey },
      annotations: { drop: isBrokerKey, set: keepOrigin ? originOf(decodeMessage(source, { body: false })) : [] },
      deliveryAnnotations: { drop: () => true },
    });
  }
  const { timeToLive, ...message } = source;
  const own = (fields: Field[]) => fields.filter(({ name }) => !isBrokerKey(name));
  return {
    ...message,
    expiration: null,
    deliveryCount: null,
    properties: own(message.properties),
    annotations: [...own(message.annotations), ...(keepOrigin ? originOf(message) : [])],
  };
}

function originOf({ properties, annotations }: Message): Field[] {
  return [...originAnnotations].flatMap(([property, annotation]) => {
    const field =
      annotations.find(({ name }) => name === annotation) ?? properties.find(({ name }) => name === property);
    return field ? [{ ...field, name: annotation }] : [];
  });
}
