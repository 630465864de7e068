/** What a row and the message that an AMQP browser gets for it have in common, since the latter has no broker id. */
import type { Fingerprint } from '../../../model/capabilities/browsing';
import type { Body, Envelope, Field, Message, MessageRow } from '../../../model/message/message';
import { idKey } from './messageIds';
import { originOf } from './origin';
import { mostWidth, startOfBody } from '../../rows';

/** The broker adds, drops or renames these properties as it converts a message to AMQP. */
const brokersOwn = /^(_AMQ|__AMQ|__HDR|JMS|NATIVE_MESSAGE_ID$)|_AMQ_SCHED_DELIVERY$/;

export function ownProperties(envelope: Envelope): Field[] {
  return envelope.properties.filter(({ name }) => !brokersOwn.test(name));
}

export function fingerprintOf(message: Message): Fingerprint {
  // Of a body in several sections, a row shows one.
  return fingerprint(message, message.incomplete || message.bodyParts ? null : message.body);
}

export function rowFingerprint(row: MessageRow): Fingerprint {
  return fingerprint(row, comparableBody(row));
}

/** How much of every value all these rows show. */
export function sharedWidth(rows: Iterable<MessageRow>): number {
  let width = mostWidth;
  for (const row of rows) {
    for (const { value, cut } of row.properties) {
      if (cut && value.type === 'string') width = Math.min(width, value.value.length);
    }
    if (row.preview?.cut) width = Math.min(width, bodyStart(comparableBody(row))?.length ?? width);
  }
  return width;
}

/** Equal for a row and its message, given the `sharedWidth` of the rows. It leaves the body out. */
export function headKey({ id, timestamp, originId, values }: Fingerprint, width: number): string {
  // At a width of 0 a row does not even show which values are empty.
  const shown = width > 0 ? values.map(([name, text]) => [name, text.slice(0, width)]) : [];
  return JSON.stringify([id, timestamp, originId, shown]);
}

/** Priority is left out: one that an operator changed shows in the row, but not over AMQP. */
function fingerprint(envelope: Envelope, body: Body | null): Fingerprint {
  const values = ownProperties(envelope).flatMap(({ name, value }): [string, string][] => {
    const text = listedText(value);
    return text ? [[name, text.slice(0, mostWidth)]] : [];
  });
  const { correlationId, subject, groupId } = envelope;
  const correlation = correlationId?.type === 'string' ? correlationId.value : null;
  for (const [name, text] of Object.entries({
    JMSCorrelationID: correlation,
    JMSType: subject,
    JMSXGroupID: groupId,
  })) {
    // A long header of a Core message stays among the properties of its row, cut.
    const cut = envelope.properties.find(
      (field) => field.cut && field.name === name.replace('JMSXGroupID', '_AMQ_GROUP_ID'),
    );
    const known = text ?? (cut ? listedText(cut.value) : null);
    if (known) values.push([name, known.slice(0, mostWidth)]);
  }
  return {
    id: idKey(envelope),
    timestamp: envelope.timestamp || null,
    originId: originOf(envelope)?.brokerId ?? null,
    values: values.sort(([a], [b]) => (a < b ? -1 : 1)),
    body: bodyStart(body),
  };
}

/** `null` for the types that a row does not show. */
function listedText(value: Field['value']): string | null {
  switch (value.type) {
    case 'string':
    case 'boolean':
    case 'byte':
    case 'short':
    case 'int':
    case 'long':
    case 'ubyte':
    case 'ushort':
    case 'uint':
      return String(value.value);
    case 'ulong':
      return String(BigInt.asIntN(64, value.value));
    case 'float':
    case 'double':
      return Number.isFinite(value.value) ? String(value.value) : null;
    default:
      return null;
  }
}

function comparableBody(row: MessageRow): Body | null {
  return row.preview?.body.kind === row.bodyKind ? row.preview.body : null;
}

function bodyStart(body: Body | null): string | null {
  return body?.kind === 'none' ? '' : body && startOfBody(body);
}
