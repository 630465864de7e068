import type { Field, Message, MessageRow, Origin, OutgoingMessage } from '../../../../model/message/message';
import { requireWhole } from '../../../../model/message/message';
import { valueText } from '../../../../model/message/valueText';
import type { RoutingType } from '../../../../model/topology';
import { decodeMessage, encodeMessage, spliceMessage } from '../../../../transport/amqp/codec';
import { spliceEdits } from '../../../../transport/amqp/codec/edit';
import { dueTime, toRecord } from '../../../../transport/core/message';
import { encodeRecord, mayHaveProperty, readRecord } from '../../../../transport/core/record';
import { longField, numberNamed, stringField, valueNamed } from '../../../../transport/jms';
import { wireFormOf } from '../../../../transport/wireForm';
import { withoutBrokerKeys } from '../../brokerKeys';
import { decodeDelivered, decodeHead } from '../../messages/delivered';
import { originNames, originOf } from '../../messages/origin';

const dueAnnotation = 'x-opt-delivery-time';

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

/** A schedule or a duplicate id is intended in a new message, and a leftover in one that a queue has held. */
export function encodeNew(message: OutgoingMessage, overCore: boolean, routingType?: RoutingType | null): Uint8Array {
  const stamp = /^(_AMQ_ORIG_|x-opt-ORIG-|_AMQ_LARGE_|JMSXDeliveryCount$)/;
  const held = [...message.properties, ...message.annotations].some(({ name }) => stamp.test(name));
  const own = held ? { ...withoutBrokerKeys(message), timeToLive: message.timeToLive } : message;
  const origin = originFields(message.origin, overCore);
  if (overCore) return encodeRecord(toRecord({ ...own, properties: [...own.properties, ...origin] }));
  const wrong = routingType ? marksOn(own).filter(({ type }) => type !== routingType) : [];
  const annotations = own.annotations.filter(({ name }) => !wrong.some((mark) => mark.name === name));
  return encodeMessage(withDueTime({ ...own, annotations: [...annotations, ...origin] }));
}

/** The broker lists no due time for a message that asks for a delay. So it is sent as a time, as JMS clients do. */
function withDueTime({ delay, ...message }: OutgoingMessage): OutgoingMessage {
  if (!delay) return message;
  const due = longField(dueAnnotation, Date.now() + delay);
  return { ...message, annotations: [...message.annotations.filter(({ name }) => name !== due.name), due] };
}

export function forResend(raw: Uint8Array): Uint8Array {
  if (wireFormOf(raw) !== 'core') return withoutBrokerKeys(raw);
  return encodeRecord(toRecord(withoutBrokerKeys(decodeDelivered(raw))));
}

/** The message as it was, but for what would have the broker drop it. A due time stays while it lies ahead. */
export function forRestore(raw: Uint8Array, routingType: RoutingType | null): Uint8Array {
  if (wireFormOf(raw) === 'core') {
    if (!mayHaveProperty(raw, '_AMQ_DUPL_ID')) return raw;
    const record = readRecord(raw);
    const properties = record.properties.filter(({ name }) => name !== '_AMQ_DUPL_ID');
    return properties.length === record.properties.length ? raw : encodeRecord({ ...record, properties });
  }
  // The broker ends a message's expiry as it moves it, but leaves the time to live in its header.
  const head = decodeMessage(raw, { body: false });
  const keepExpiry = Boolean(head.expiration) || originOf(head) === null;
  const own = forQueuesOf(routingType, withoutBrokerKeys(raw, { keepOrigin: true, keepExpiry }));
  if (!isAhead(head.annotations, dueAnnotation)) return own;
  return spliceMessage(own, { annotations: { set: head.annotations.filter(({ name }) => name === dueAnnotation) } });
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

/** A waiting message that is to come back as one: not held by a due time that was overruled, and with its real expiry. */
export function forCopy(raw: Uint8Array, row?: MessageRow): Uint8Array {
  if (wireFormOf(raw) === 'core') {
    if (!mayHaveProperty(raw, dueTime)) return raw;
    const record = readRecord(raw);
    if (!isAhead(record.properties, dueTime)) return raw;
    return encodeRecord({ ...record, properties: record.properties.filter(({ name }) => name !== dueTime) });
  }
  const head = decodeMessage(raw, { body: false });
  // A time to live alone would start again.
  const expiration = !head.expiration && row?.expiration ? row.expiration : undefined;
  const drop = isAhead(head.annotations, dueAnnotation) ? [dueAnnotation] : [];
  return expiration || drop.length > 0 ? spliceMessage(raw, { fields: { expiration }, annotations: { drop } }) : raw;
}

/** What the broker's move takes from a scheduled message, or what it never carried. */
export interface ScheduledRow extends Pick<MessageRow, 'address' | 'origin' | 'expiration'> {
  due: number;
}

/** A scheduled message as it was before the move by which it was read. */
export function asScheduled(raw: Uint8Array, { address, origin, expiration, due }: ScheduledRow): Uint8Array {
  const isCore = wireFormOf(raw) === 'core';
  const isStamp = (name: string) => /^(_AMQ_ORIG_|x-opt-ORIG-|x-opt-delivery-delay$)/.test(name);
  const set = [...originFields(origin, isCore), longField(isCore ? dueTime : dueAnnotation, due)];
  if (!isCore) {
    const fields = { address, expiration: expiration ?? undefined };
    return spliceMessage(raw, { fields, annotations: { drop: isStamp, set } });
  }
  const record = readRecord(raw);
  const own = record.properties.filter(({ name }) => !isStamp(name) && !valueNamed(set, name));
  return encodeRecord({ ...record, address, expiration: BigInt(expiration ?? 0), properties: [...own, ...set] });
}

function isAhead(fields: readonly Field[], name: string): boolean {
  return (numberNamed(fields, name) ?? 0) > Date.now();
}

/** As properties of a Core message, or annotations of an AMQP one. */
export function originFields(origin: Partial<Origin> | null | undefined, isCore: boolean): Field[] {
  if (!origin) return [];
  const nameOf = (key: keyof typeof originNames) => originNames[key][isCore ? 'property' : 'annotation'];
  const { queue, address = queue, brokerId } = origin;
  return [
    ...((address ?? queue) ? [stringField(nameOf('address'), address ?? queue ?? '')] : []),
    ...(queue ? [stringField(nameOf('queue'), queue)] : []),
    ...(brokerId && /^\d{1,18}$/.test(brokerId) ? [longField(nameOf('brokerId'), BigInt(brokerId))] : []),
  ];
}
