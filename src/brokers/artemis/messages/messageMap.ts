/** Reads the flat, untyped and bodiless maps in which the broker lists scheduled and in-flight messages. */
import * as z from 'zod';
import type { Field, MessageRow } from '../../../model/message/message';
import { amqpPropertiesOf, coreHeadersOf, fixedFields, stringField, wholeNumber } from './browseRow';
import { originOf } from './origin';

export const messageMapSchema = z.looseObject({
  messageID: wholeNumber,
  userID: z.string().nullish(),
  address: z.string().nullish(),
  durable: z.boolean(),
  priority: z.number(),
  timestamp: wholeNumber,
  expiration: wholeNumber,
});
export type MessageMap = z.infer<typeof messageMapSchema>;

const fixedKeys = new Set(Object.keys(messageMapSchema.shape));
const amqpHeader =
  /^(correlationId|subject|groupId|groupSequence|content(Type|Encoding)|replyTo(GroupId)?|to|creationTime|absoluteExpiryTime)$/;
/** What the broker keeps beside an AMQP message. */
const amqpExtra = /^_AMQ_(AD|ROUTING_TYPE|ACTUAL_EXPIRY|ORIG_\w+)$/;

export function readMessageMap(map: MessageMap): MessageRow {
  const fields = Object.entries(map).flatMap(([name, value]) => (fixedKeys.has(name) ? [] : untypedField(name, value)));
  // As in `readBrowseRow`, no object starts with a spread.
  const brokerId = String(map.messageID);
  const common = {
    size: null,
    protocol: null,
    redelivered: null,
    bodyKind: null,
    preview: null,
    ...fixedFields(map),
  };
  // Only a Core message has its type among the keys.
  if (typeof map.type === 'number' && !('creationTime' in map || 'to' in map || '_AMQ_AD' in map)) {
    const own = fields.filter(({ name }) => name !== 'type');
    return { brokerId, ...common, ...coreHeadersOf(map.userID ?? '', own) };
  }
  const annotations = fields.filter(({ name }) => name.startsWith('x-opt-'));
  const properties = fields.filter(
    ({ name }) => !name.startsWith('x-opt-') && !amqpHeader.test(name) && !amqpExtra.test(name),
  );
  return {
    brokerId,
    ...common,
    // Unlike a row, a map adds the prefix even to an id that has it.
    messageId: map.userID ? { type: 'string', value: map.userID.replace(/^ID:/, '') } : null,
    ...amqpPropertiesOf(fields),
    properties,
    annotations,
    origin: originOf({ properties: fields, annotations }),
  };
}

/** A delay, unlike a time, leaves no due time in the map. */
export function dueTime(map: MessageMap): number | null {
  return Number(map._AMQ_SCHED_DELIVERY ?? map['x-opt-delivery-time']) || null;
}

function untypedField(name: string, value: unknown): Field {
  if (typeof value === 'string') return stringField(name, value);
  if (typeof value === 'boolean') return { name, value: { type: 'boolean', value } };
  if (typeof value === 'bigint') return { name, value: { type: 'long', value } };
  if (typeof value === 'number') {
    if (!Number.isSafeInteger(value)) return { name, value: { type: 'double', value } };
    return { name, value: { type: value === (value | 0) ? 'int' : 'long', value: BigInt(value) } };
  }
  if (value === null) return { name, value: { type: 'null' } };
  const bytes = z.array(z.number()).safeParse(value).data;
  if (!bytes)
    return stringField(
      name,
      JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? String(item) : item)),
    );
  return { name, value: { type: 'binary', value: Uint8Array.from(bytes) }, ...(bytes.length >= 256 && { cut: true }) };
}
