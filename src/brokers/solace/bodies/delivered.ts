/** Messages as Solace delivers them over AMQP. The scan thread runs this too. */
import { createHash } from 'node:crypto';
import { tryTo } from '../../../base/errors';
import type { Fingerprint } from '../../../model/capabilities/browsing';
import type { RowIdentity } from '../../../model/capabilities/scanning';
import type { Message, MessageRow } from '../../../model/message/message';
import { idText, valueText } from '../../../model/message/valueText';
import {
  decodeMessage,
  sectionBounds,
  sectionPayload,
  spliceMessage,
  ValueReader,
} from '../../../transport/amqp/codec';
import { startOfBody } from '../../rows';

/** The delivery annotation in which a message takes its row to the scan thread. It is never sent to a broker. */
const rowKey = 'x-opt-queuescope-row';
/** What a broker may count in a message's size beyond its AMQP encoding. */
const overheadBytes = 256;

export function decodeDelivered(raw: Uint8Array, options?: { body: boolean }): Message {
  const message = decodeMessage(raw, options);
  return { ...message, address: message.address?.replace(/^(queue|topic):\/\//, '') ?? null };
}

/** Less what belongs to one delivery alone, so that no producer can pass a row off either. */
export function withoutHop(raw: Uint8Array): Uint8Array {
  const hasAny = tryTo(() => sectionBounds(raw).some(({ name }) => name === 'deliveryAnnotations'));
  return hasAny ? spliceMessage(raw, { deliveryAnnotations: { drop: (name) => name === rowKey } }) : raw;
}

export function withRow(raw: Uint8Array, { brokerId, messageId, timestamp, size }: MessageRow): Uint8Array {
  const value = [brokerId, idText(messageId), timestamp, size].join(' ');
  const set = [{ name: rowKey, value: { type: 'string', value } } as const];
  return tryTo(() => spliceMessage(raw, { deliveryAnnotations: { set } })) ?? raw;
}

/** Reads what `withRow` added. */
export function identityOf(raw: Uint8Array, message: Message): RowIdentity | null {
  const section = sectionBounds(raw).find(({ name }) => name === 'deliveryAnnotations');
  const map = section && new ValueReader(raw, section.valueStart).read();
  const entry = map?.type === 'map' ? map.value.find(([key]) => valueText(key) === rowKey) : undefined;
  if (!entry) return null;
  const [brokerId = '', id = '', storedAt, size] = valueText(entry[1]).split(' ');
  const timestamp = message.timestamp || Number(storedAt) || null;
  return { brokerId, secondId: id, protocol: null, timestamp, size: size ? Number(size) : null };
}

/** What is kept of each delivery, to hold it against a row and to know it again. */
export interface Traits {
  /** The same for every delivery of one message. */
  hash: string;
  priority: number | null;
  /** Of a body that is one string or run of bytes. */
  bodyBytes: number | null;
  bytes: number;
}

export function traitsOf(raw: Uint8Array): Traits {
  const sections = tryTo(() => sectionBounds(raw)) ?? [];
  const header = sections.find(({ name }) => name === 'header');
  const head = header && tryTo(() => decodeMessage(raw.subarray(header.start, header.end)));
  const start = sections.find(({ name }) => name !== 'header' && name !== 'deliveryAnnotations')?.start ?? 0;
  const [body, more] = sections.filter(({ name }) => name === 'data' || name === 'value');
  return {
    hash: createHash('sha256')
      .update(`${head?.durable} ${head?.priority}`)
      .update(raw.subarray(start))
      .digest('base64'),
    priority: head?.priority ?? null,
    bodyBytes: (body && !more ? sectionPayload(raw, body)?.length : null) ?? null,
    bytes: raw.length,
  };
}

/** False where the row's priority or size rules the delivery out. Being true shows nothing. */
export function mayBeOf({ priority, bodyBytes, bytes }: Traits, row: MessageRow): boolean {
  if (priority !== null && row.priority !== null && Math.min(priority, 9) !== row.priority) return false;
  return bodyBytes === null || row.size === null || (bodyBytes <= row.size && row.size <= bytes + overheadBytes);
}

/** Solace's clients set no id or time unless asked to, so the topic or another header may be all that tells two apart. */
export function fingerprintOf(message: Message): Fingerprint {
  const { messageId, correlationId, timestamp, properties, body } = message;
  const { address, replyTo, subject, groupId, contentType, priority } = message;
  const own = properties.filter(({ name }) => !name.startsWith('JMSX'));
  const values = own.map(({ name, value }): [string, string] => [name, valueText(value)]);
  values.push(['', JSON.stringify([idText(correlationId), address, replyTo, subject, groupId, contentType, priority])]);
  values.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
  return { id: idText(messageId), timestamp, originId: null, values, body: startOfBody(body) };
}
