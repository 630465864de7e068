/** A message's id as its producer set it, as a row shows it, and as a filter finds it. */
import type { Envelope, Field } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import { valueText } from '../../../model/message/valueText';
import { stringLiteral } from '../../../model/selector/literal';
import { fromJmsId, nativeId, openWireId } from '../../../transport/core/message';
import { binaryText } from './javaText';
import { has, type Versioned } from '../versions';

export const isBrokerId = (text: string): boolean => /^[1-9]\d{0,18}$/.test(text);

export function textOf(fields: readonly Field[], name: string): string | null {
  const value = fields.find((field) => field.name === name)?.value;
  return value && value.type !== 'null' ? valueText(value) : null;
}

function wholeString(fields: readonly Field[], name: string): string | null {
  const field = fields.find((candidate) => candidate.name === name);
  return field?.value.type === 'string' && !field.cut && field.value.value !== '' ? field.value.value : null;
}

export function openWireMessageId(properties: readonly Field[]): TypedValue | null {
  const id = wholeString(properties, openWireId);
  return id === null ? null : { type: 'string', value: id };
}

export function coreRowId(userId: string, properties: readonly Field[]): TypedValue | null {
  const id = wholeString(properties, openWireId) ?? wholeString(properties, nativeId) ?? userId;
  return id === '' ? null : fromJmsId(id);
}

/**
 * A row puts `ID:` before an AMQP id that lacks it, so `x` and `ID:x` look alike.
 * The prefix is taken for the producer's own only where the id has the shape that a JMS client gives it.
 */
export function amqpRowId(userId: string, annotations: readonly Field[]): TypedValue | null {
  if (userId === '') return null;
  const fromJms = annotations.some(({ name }) => name.startsWith('x-opt-jms-'));
  const keep = /:\d+:\d+:\d+[-:]\d+$/.test(userId) || (fromJms && /[0-9a-f]{8}-[0-9a-f]{4}-/.test(userId));
  return { type: 'string', value: keep ? userId : userId.replace(/^ID:/, '') };
}

/** The id in the one spelling that a row and its whole message share. */
export function idKey({ messageId, properties }: Envelope): string | null {
  const openWire = wholeString(properties, openWireId);
  if (openWire !== null) return openWire.replace(/^ID:/, '');
  if (messageId === null || messageId.type === 'null') return null;
  return (messageId.type === 'binary' ? binaryText(messageId.value) : valueText(messageId)).replace(/^ID:/, '');
}

/** The name and value by which a filter finds a row's id. */
export function storedId(row: Envelope): [name: string, value: string] | null {
  for (const name of [openWireId, nativeId]) {
    const value = wholeString(row.properties, name);
    if (value !== null) return [name, value];
  }
  const key = idKey(row);
  return key === null ? null : ['AMQUserID', `ID:${key}`];
}

/** `storedId`, where a filter may test it on any message. */
export function idCondition(node: Versioned, row: Envelope): [name: string, value: string] | null {
  const id = storedId(row);
  return id?.[0] === 'AMQUserID' && !has(node, 'filtersMissingId') ? null : id;
}

/** Finds messages by `idKey`, however the broker stores them. */
export function anyIdFilter(keys: readonly string[]): string {
  const list = (...prefixes: string[]) =>
    keys.flatMap((key) => prefixes.map((prefix) => stringLiteral(prefix + key))).join(',');
  const converted = list('ID:', 'ID:AMQP_NO_PREFIX:', 'ID:AMQP_UUID:', 'ID:AMQP_ULONG:', 'ID:AMQP_STRING:ID:');
  return [
    `AMQUserID IN (${list('ID:')})`,
    `${openWireId} IN (${list('ID:', '')})`,
    `${nativeId} IN (${converted})`,
    `${nativeId} LIKE 'ID:AMQP_BINARY:%'`,
  ].join(' OR ');
}
