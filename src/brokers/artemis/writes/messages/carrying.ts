import { unsupported } from '../../../../base/errors';
import type { Carrying, PortableMessage } from '../../../../model/capabilities/carrying';
import { whyNotJms } from '../../../../model/message/jmsForm';
import { decodeMessage, spliceMessage } from '../../../../transport/amqp/codec';
import { fromRecord, nativeId, toRecord } from '../../../../transport/core/message';
import { encodeRecord, readRecord } from '../../../../transport/core/record';
import { fitsPacket } from '../../../../transport/core/sender';
import { wireFormOf } from '../../../../transport/wireForm';
import { isBrokerKey, withoutBrokerKeys } from '../../brokerKeys';
import { originOf } from '../../messages/origin';
import type { ArtemisNode } from '../../node';
import { originFields } from '../sending/outgoing';
import type { ArtemisSending } from '../sending/sending';
import { KeepingMove } from './keepingMove';

/** Beside its stamps, the broker keeps in properties the headers of what it converted to Core. */
const isOwn = (name: string) => isBrokerKey(name) || name === nativeId || name.startsWith('__HDR_');

export function artemisCarrying(node: ArtemisNode, sending: ArtemisSending): Carrying {
  const { ports } = sending;
  return {
    whyUnreadable: (queue, rows, signal) => new KeepingMove(node, sending).whyNoSend(queue, rows, undefined, signal),
    portable,
    async receiver(_, signal) {
      const unavailableReason = sending.exactUnavailable();
      if (unavailableReason) throw unsupported(unavailableReason);
      const served = { core: await ports.serves('core', signal), amqp: await ports.serves('amqp', signal) };
      return {
        isSelective: !served.core || !served.amqp,
        caveats: [`A JMS message keeps its id in the property ${nativeId}: Core clients see a new JMSMessageID.`],
        accept(message) {
          const raw = message instanceof Uint8Array ? message : inOwnForm(message);
          if (typeof raw === 'string') return raw;
          const form = wireFormOf(raw) === 'core' ? 'core' : 'amqp';
          if (!served[form]) return `no port of the target's connection serves ${form === 'core' ? 'Core' : 'AMQP'}`;
          return form === 'amqp' || fitsPacket(raw) ? raw : 'its properties take more than a Core packet holds';
        },
      };
    },
  };
}

function portable(raw: Uint8Array): PortableMessage {
  if (wireFormOf(raw) === 'core') {
    const message = fromRecord(readRecord(raw));
    const properties = message.properties.filter(({ name }) => !isOwn(name));
    return { jms: { ...message, properties }, origin: originOf(message) };
  }
  // The broker ends a message's expiry as it moves it, but leaves the time to live in its header.
  const head = decodeMessage(raw, { body: false });
  return { sections: withoutBrokerKeys(raw, { keepExpiry: Boolean(head.expiration) }), origin: originOf(head) };
}

function inOwnForm(message: PortableMessage): Uint8Array | string {
  const origin = message.origin && { address: message.origin.address, queue: message.origin.queue };
  if ('sections' in message)
    return spliceMessage(message.sections, { annotations: { set: originFields(origin, false) } });
  const { jms } = message;
  const why = whyNotJms(jms, { nested: false });
  if (why) return `${why}, which Core lacks`;
  return encodeRecord(toRecord({ ...jms, properties: [...jms.properties, ...originFields(origin, true)] }));
}
