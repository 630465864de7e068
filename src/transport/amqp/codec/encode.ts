import { concatBytes } from '../../../base/bytes';
import { bodyValue } from '../../../model/body/snippet';
import { requireWhole, type Field, type OutgoingMessage } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import type { SectionName } from './sections';
import { encodeSection, spliceMessage } from './splice';
import { encodeValue } from './writer';

/** Refuses a cut or masked message. The delivery count is the broker's to keep, and is not sent. */
export function encodeMessage(message: OutgoingMessage): Uint8Array {
  requireWhole(message);
  const head = spliceMessage(new Uint8Array(), {
    fields: { ...message, deliveryCount: null },
    annotations: { set: [...message.annotations, ...deliveryRequests(message)] },
    properties: { set: message.properties },
  });
  return concatBytes([head, ...bodySections(message).map(([name, value]) => encodeSection(name, encodeValue(value)))]);
}

/** AMQP has no field for these. Brokers take them as annotations, and the delay only as a long. */
function deliveryRequests({ delay, routingType }: OutgoingMessage): Field[] {
  const fields: Field[] = [];
  if (delay) fields.push({ name: 'x-opt-delivery-delay', value: { type: 'long', value: BigInt(delay) } });
  if (routingType)
    fields.push({ name: 'x-opt-routing-type', value: { type: 'byte', value: routingType === 'anycast' ? 1n : 0n } });
  return fields;
}

function bodySections({ body, bodySection, bodyParts }: OutgoingMessage): [SectionName, TypedValue][] {
  switch (body.kind) {
    case 'none':
      return bodySection === 'value' ? [['value', { type: 'null' }]] : [];
    case 'text':
      return [['value', { type: 'string', value: body.text }]];
    case 'bytes':
    case 'object':
      if (bodySection === 'value') return [['value', { type: 'binary', value: body.bytes }]];
      return ranges(body.bytes.length, bodyParts).map((range) => [
        'data',
        { type: 'binary', value: body.bytes.subarray(...range) },
      ]);
    default:
      if (body.kind !== 'list' || bodySection !== 'sequence') return [['value', bodyValue(body)]];
      return ranges(body.items.length, bodyParts).map((range) => [
        'sequence',
        { type: 'list', value: body.items.slice(...range) },
      ]);
  }
}

/** A body that was edited no longer adds up to its parts, and goes as one. */
function ranges(length: number, parts: number[] = []): [number, number][] {
  let end = 0;
  const found = parts.map((part): [number, number] => [end, (end += part)]);
  return found.length && end === length ? found : [[0, length]];
}
