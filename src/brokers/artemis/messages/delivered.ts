/** Builds an `OpenedMessage` from what the broker delivered, or from a listed row alone. */
import type { OpenedMessage } from '../../../model/capabilities/browsing';
import type { RowIdentity } from '../../../model/capabilities/scanning';
import { isKind, toQueuescopeError } from '../../../base/errors';
import type { Message, MessageRow } from '../../../model/message/message';
import { formatCount } from '../../../base/text';
import { decodeMessage } from '../../../transport/amqp/codec';
import { fromRecord } from '../../../transport/core/message';
import { brokerIdIn, readRecord } from '../../../transport/core/record';
import { wireFormOf } from '../../../transport/wireForm';
import type { ListedRow } from './browseRow';
import { openWireMessageId, textOf } from './messageIds';

export function decodeDelivered(raw: Uint8Array): Message {
  return wireFormOf(raw) === 'core' ? fromRecord(readRecord(raw)) : asDelivered(decodeMessage(raw));
}

/** Headers and properties alone, which even a message with a malformed body has. */
export function decodeHead(raw: Uint8Array): Message {
  const head = { body: false };
  return wireFormOf(raw) === 'core' ? fromRecord(readRecord(raw), head) : asDelivered(decodeMessage(raw, head));
}

const heads = new WeakMap<Uint8Array, Message>();

/** `decodeHead` for a message that is being sent, which each stage of the send looks at. */
export function headOfSent(raw: Uint8Array): Readonly<Message> {
  const head = heads.get(raw) ?? decodeHead(raw);
  heads.set(raw, head);
  return head;
}

export function decodeCoreHead(raw: Uint8Array): Message | null {
  return wireFormOf(raw) === 'core' ? decodeHead(raw) : null;
}

export function identityOf(raw: Uint8Array): RowIdentity | null {
  return wireFormOf(raw) === 'core' ? { brokerId: brokerIdIn(raw), protocol: 'CORE' } : null;
}

/** A body that cannot be read is shown as the bytes that are stored, and those can still be copied and put back. */
export function fromCore(row: MessageRow, raw: Uint8Array): OpenedMessage {
  const record = readRecord(raw);
  try {
    return { row, message: fromRecord(record), raw, join: 'matched', notice: null };
  } catch (error) {
    if (!isKind(error, 'unexpected-reply', 'limit')) throw error;
    const body = { kind: 'bytes', bytes: record.body } as const;
    const notice = `The body is unreadable, so these are its stored bytes. ${toQueuescopeError(error).problem}`;
    const message: Message = { ...fromRecord(record, { body: false }), body, incomplete: 'cut' };
    return { row, message, raw, join: 'matched', notice };
  }
}

export function asDelivered(decoded: Message): Message {
  const message: Message = {
    ...decoded,
    protocol: 'amqp',
    messageId: openWireMessageId(decoded.properties) ?? decoded.messageId,
  };
  return shortfall(message) === null ? message : { ...message, incomplete: 'cut' };
}

const conversionError = 'Conversion to AMQP error';
const largeSize = Buffer.from('_AMQ_LARGE_SIZE');

/** Whether `shortfall` could find anything, told from the bytes. */
export function mayBeCut(raw: Uint8Array, content: number, body: 'text' | 'bytes'): boolean {
  if (body === 'bytes') return Buffer.from(raw.buffer, raw.byteOffset, content).includes(largeSize);
  for (let at = 0; at < conversionError.length; at++)
    if (raw[content + at] !== conversionError.charCodeAt(at)) return false;
  return true;
}

/** `byPosition` says why the body had to be matched to its row by position. */
export function fromDelivery(
  listed: ListedRow,
  raw: Uint8Array,
  message: Message,
  byPosition: string | null,
): OpenedMessage {
  const { row } = listed;
  if (isUntypedCoreBody(row) && (message.body.kind === 'none' || isConversionError(message))) {
    return fromListing(listed, 'Its body has no type, and the broker cannot convert it to AMQP.');
  }
  const cut = shortfall(message);
  return {
    row,
    message,
    raw: cut === null ? raw : null,
    join: byPosition ? 'position' : 'matched',
    notice: [cut, byPosition].filter(Boolean).join(' ') || null,
  };
}

export function fromListing({ row, whole }: ListedRow, why: string): OpenedMessage {
  const { brokerId, origin, size, protocol, redelivered, bodyKind, preview, ...envelope } = row;
  const message: Message = {
    ...envelope,
    protocol: protocol === 'AMQP' ? 'amqp' : 'jms',
    contentEncoding: null,
    deliveryCount: null,
    body: preview?.body ?? { kind: 'none' },
    ...(!whole && { incomplete: 'cut' }),
  };
  const worth = whole
    ? "The broker's listing shows all of this message."
    : preview
      ? "This is what the broker's listing shows, which may be only part of the message."
      : "The broker's listing does not show this message's body.";
  return { row, message, raw: null, join: 'listing', notice: `${worth} ${why}` };
}

/** Why a delivered message is incomplete compared with the stored one. */
function shortfall(message: Message): string | null {
  if (isConversionError(message))
    return 'The broker could not convert this body to AMQP, and sent an error in its place.';
  const size = Number(textOf(message.properties, '_AMQ_LARGE_SIZE'));
  if (message.body.kind !== 'bytes' || !(message.body.bytes.length < size)) return null;
  const share = `${formatCount(message.body.bytes.length)} of its ${formatCount(size)} bytes`;
  return `The broker delivers only ${share}: it cuts a compressed Core body when it converts it to AMQP.`;
}

function isUntypedCoreBody(row: MessageRow): boolean {
  return row.protocol !== 'AMQP' && row.bodyKind === null;
}

function isConversionError({ annotations, body }: Message): boolean {
  return (
    body.kind === 'text' && body.text.startsWith(conversionError) && textOf(annotations, 'x-opt-jms-msg-type') === '0'
  );
}
