import { requireWhole, type Message, type OutgoingMessage } from '../../../../core/message/message';
import { valueText } from '../../../../core/message/valueText';
import type { RoutingType } from '../../../../core/topology';
import { decodeMessage, encodeMessage, spliceMessage } from '../../../../transport/amqp/codec';
import { spliceEdits } from '../../../../transport/amqp/codec/edit';
import { toRecord } from '../../../../transport/core/message';
import { encodeRecord, readRecord } from '../../../../transport/core/record';
import { wireFormOf } from '../../../../transport/wireForm';
import { withoutBrokerKeys } from '../../brokerKeys';
import { decodeDelivered, decodeHead } from '../../messages/delivered';
import { originOf } from '../../messages/origin';

/** The annotations by which a message asks for one kind of queue. The first that it has decides. */
const routingMarks: [name: string, meanings: RoutingType[]][] = [
  ['x-opt-routing-type', ['multicast', 'anycast']],
  ['x-opt-jms-dest', ['anycast', 'multicast', 'anycast', 'multicast']],
];

function marksOn({ annotations }: Message): { name: string; type: RoutingType }[] {
  return routingMarks.flatMap(([name, meanings]) => {
    const mark = annotations.find((field) => field.name === name);
    const type = mark && meanings[Number(valueText(mark.value))];
    return type ? [{ name, type }] : [];
  });
}

export function routingTypeOf(message: OutgoingMessage): RoutingType | null {
  return message.routingType ?? marksOn(message)[0]?.type ?? null;
}

export function hasDuplicateId({ properties, annotations }: Message): boolean {
  return [...properties, ...annotations].some(({ name }) => name === '_AMQ_DUPL_ID');
}

/** A schedule or a duplicate id is the author's wish in a new message, and a leftover in one that a queue has held. */
export function encodeNew(message: OutgoingMessage, overCore: boolean, routingType?: RoutingType | null): Uint8Array {
  const stamp = /^(_AMQ_ORIG_|x-opt-ORIG-|_AMQ_LARGE_|JMSXDeliveryCount$)/;
  const held = [...message.properties, ...message.annotations].some(({ name }) => stamp.test(name));
  const own = held ? { ...withoutBrokerKeys(message), timeToLive: message.timeToLive } : message;
  if (overCore) return encodeRecord(toRecord(own));
  const wrong = routingType ? marksOn(own).filter(({ type }) => type !== routingType) : [];
  const annotations = own.annotations.filter(({ name }) => !wrong.some((mark) => mark.name === name));
  return encodeMessage(withDueTime({ ...own, annotations }));
}

/** The broker lists no due time for a message that asks for a delay. So it is sent as a time, as JMS clients do. */
function withDueTime({ delay, ...message }: OutgoingMessage): OutgoingMessage {
  if (!delay) return message;
  const due = { name: 'x-opt-delivery-time', value: { type: 'long', value: BigInt(Date.now() + delay) } } as const;
  return { ...message, annotations: [...message.annotations.filter(({ name }) => name !== due.name), due] };
}

export function forResend(raw: Uint8Array): Uint8Array {
  if (wireFormOf(raw) !== 'core') return withoutBrokerKeys(raw);
  return encodeRecord(toRecord(withoutBrokerKeys(decodeDelivered(raw))));
}

/** The message as it was, but for what would have the broker drop it or hold it back. */
export function forRestore(raw: Uint8Array, routingType: RoutingType | null): Uint8Array {
  if (wireFormOf(raw) === 'core') {
    const record = readRecord(raw);
    const properties = record.properties.filter(({ name }) => name !== '_AMQ_DUPL_ID');
    return properties.length === record.properties.length ? raw : encodeRecord({ ...record, properties });
  }
  // The broker ends a message's expiry as it moves it, but leaves the time to live in its header.
  const head = decodeMessage(raw, { body: false });
  const keepExpiry = Boolean(head.expiration) || originOf(head) === null;
  return forQueuesOf(routingType, withoutBrokerKeys(raw, { keepOrigin: true, keepExpiry }));
}

function forQueuesOf(routingType: RoutingType | null | undefined, raw: Uint8Array): Uint8Array {
  if (!routingType) return raw;
  const drop = marksOn(decodeMessage(raw, { body: false })).filter(({ type }) => type !== routingType);
  return drop.length === 0 ? raw : spliceMessage(raw, { annotations: { drop: drop.map(({ name }) => name) } });
}

export function withEdits(
  original: Uint8Array,
  edited: OutgoingMessage,
  overCore: boolean,
  routingType: RoutingType | null,
): Uint8Array {
  requireWhole(edited);
  // A time to live that was only carried along would make an expired message expire again.
  const carried = edited.timeToLive === decodeHead(original).timeToLive;
  const own = { ...withoutBrokerKeys(edited), timeToLive: carried ? undefined : edited.timeToLive };
  if (overCore || wireFormOf(original) === 'core') return encodeNew(own, overCore, routingType);
  return forQueuesOf(routingType, spliceEdits(withoutBrokerKeys(original), encodeMessage(own)));
}
