/** A message as it is to be sent over OpenWire, from either form in which it was read. */
import { whyNotJms } from '../../../model/message/jmsForm';
import type { Message, OutgoingMessage } from '../../../model/message/message';
import { decodeMessage, spliceMessage } from '../../../transport/amqp/codec';
import { valueNamed } from '../../../transport/jms';
import { toRecord, wrapAmqp } from '../../../transport/openwire/message';
import { type OpenWireRecord, readRecord } from '../../../transport/openwire/record';
import { decodeFields, encodeFields } from '../../../transport/openwire/values';
import { wireFormOf } from '../../../transport/wireForm';
import { failureProperty, originAnnotation, withoutBrokerKeys } from '../messages/brokerKeys';

function originIn({ annotations }: Message): string | null {
  const origin = valueNamed(annotations, originAnnotation);
  return origin?.type === 'string' ? origin.value : null;
}

/** A JMS message, whose origin goes where the broker itself keeps it. */
export function jmsRecord(message: OutgoingMessage): OpenWireRecord {
  const annotations = message.annotations.filter(({ name }) => name !== originAnnotation);
  return { ...toRecord({ ...message, annotations }), originalDestination: originIn(message) };
}

/** Where and why an AMQP message failed goes on its wrapping, since its producer did not send that. */
export function asRecord(raw: Uint8Array): OpenWireRecord {
  if (wireFormOf(raw) === 'openwire') return readRecord(raw);
  const head = decodeMessage(raw, { body: false });
  const originalDestination = originIn(head);
  if (originalDestination === null) return wrapAmqp(raw);
  const record = wrapAmqp(
    spliceMessage(raw, { annotations: { drop: [originAnnotation] }, properties: { drop: [failureProperty] } }),
  );
  const cause = head.properties.filter(({ name }) => name === failureProperty);
  return { ...record, originalDestination, properties: encodeFields([...decodeFields(record.properties), ...cause]) };
}

/** A dead letter has no expiry, whatever its AMQP header still says. */
export function amqpForRestore(raw: Uint8Array): Uint8Array {
  const isDeadLetter = valueNamed(decodeMessage(raw, { body: false }).properties, failureProperty) !== undefined;
  return withoutBrokerKeys(raw, { keepOrigin: true, keepExpiry: !isDeadLetter });
}

/** For a JMS message that was copied over AMQP. `null` where JMS cannot hold it, and so it was none. */
export function jmsForRestore(message: Message): OpenWireRecord | null {
  if (whyNotJms(message, { nested: true }) !== null) return null;
  return jmsRecord({ ...message, timeToLive: message.expiration ? undefined : message.timeToLive });
}
