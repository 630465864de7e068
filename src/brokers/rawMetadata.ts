/** What a broker gave of a message apart from its body, under the broker's own names. */
import { tryTo } from '../base/errors';
import type { Field } from '../model/message/message';
import type { RawField, RawSection } from '../model/message/rawMetadata';
import type { TypedValue } from '../model/message/typedValue';
import { valueText } from '../model/message/valueText';
import { sectionBounds, type SectionName, ValueReader } from '../transport/amqp/codec';
import { readRecord as readCoreRecord } from '../transport/core/record';
import { contentOf, holdsAmqp } from '../transport/openwire/message';
import { keyText, readRecord as readOpenWireRecord } from '../transport/openwire/record';
import { decodeFields } from '../transport/openwire/values';
import { wireFormOf } from '../transport/wireForm';

/** What brokers put before the name of a header, a property or an annotation. */
const prefix =
  /^(JMS_AMQP_([MD]A_|FT_)?|__HDR_|_AMQ_|((application|extra)P|p)roperties\.|(message|delivery)Annotations\.|footer\.)/;

/** Each header's names in any protocol, in lower case and with letters alone. Core calls the message id its user id. */
const headerNames = Object.entries({
  messageId: /^((jms|native)?messageid|userid|textview|replicationgroupmsgid)$/,
  correlationId: /^(jms)?correlationid$/,
  groupId: /^((jmsx)?groupid|partitionkey)$/,
  subject: /^(subject|jmstype)$/,
  replyTo: /^(jms)?replyto$/,
  replyToGroupId: /^replytogroupid$/,
  userId: /^((jmsx)?userid|validateduser)$/,
  contentType: /^contenttype$/,
  contentEncoding: /^contentencoding$/,
});

function named(field: RawField): RawField {
  const bare = field.name.replace(prefix, '');
  const letters = bare.toLowerCase().replace(/[^a-z]/g, '');
  const headers = headerNames.flatMap(([header, names]) => (names.test(letters) ? header : []));
  return { ...field, knownAs: [bare, ...headers, ...(field.knownAs ?? [])] };
}

const section = (title: string, fields: readonly RawField[]): RawSection[] =>
  fields.length > 0 ? [{ title, fields: fields.map(named) }] : [];

function typed(value: unknown): TypedValue {
  if (typeof value === 'string') return { type: 'string', value };
  if (typeof value === 'boolean') return { type: 'boolean', value };
  if (typeof value === 'bigint') return { type: 'long', value };
  if (typeof value === 'number')
    return Number.isSafeInteger(value) ? { type: 'long', value: BigInt(value) } : { type: 'double', value };
  if (value instanceof Uint8Array) return { type: 'binary', value };
  if (typeof value !== 'object' || value === null) return { type: 'null' };
  if (!Array.isArray(value))
    return { type: 'map', value: Object.entries(value).map(([key, item]) => [typed(key), typed(item)]) };
  // JSON has no bytes, and masking must read them as the text that they may spell.
  const isBytes = value.length > 0 && value.every((item) => Number.isInteger(item) && item >= -128 && item <= 255);
  return isBytes
    ? { type: 'binary', value: Uint8Array.from(value as number[]) }
    : { type: 'list', value: value.map(typed) };
}

const untyped = (name: string, value: unknown): RawField => ({ name, value: typed(value), untyped: true });
const fieldsOf = (values: object) => Object.entries(values).map(([name, value]) => untyped(name, value));

const bodyKeys = new Set(['text', 'Text', 'BodyPreview', 'ContentMap']);
const isTable = (name: string) => /^(String|Boolean|Byte|Short|Int|Long|Float|Double)Properties$/.test(name);

/** A row of a management browse on Artemis or Classic. `mark` says which values the broker has cut. */
export function browseRowSections(row: object, mark: (field: Field) => Field = (field) => field): RawSection[] {
  const entries = Object.entries(row) as [string, unknown][];
  const own = entries.filter(([name]) => !bodyKeys.has(name) && !isTable(name));
  const fields = own.map(([name, value]): RawField => ({
    ...mark(untyped(name, value)),
    ...(name === 'PropertiesText' && { opaque: true }),
  }));
  const tables = entries.flatMap(([name, table]) =>
    isTable(name) && table ? section(name, fieldsOf(table).map(mark)) : [],
  );
  return [...section('Management’s listing', fields), ...tables];
}

/** An object of a management reply that holds no body. */
export function listedSections(title: string, object: object, mark: (field: Field) => Field = (field) => field) {
  return section(title, fieldsOf(object).map(mark));
}

/** In the words of the AMQP specification. A list section names its fields by their position. */
const amqpSections: Partial<Record<SectionName, [title: string, names?: string[]]>> = {
  header: ['header', ['durable', 'priority', 'ttl', 'first-acquirer', 'delivery-count']],
  deliveryAnnotations: ['delivery-annotations'],
  annotations: ['message-annotations'],
  properties: [
    'properties',
    [
      ...['message-id', 'user-id', 'to', 'subject', 'reply-to', 'correlation-id', 'content-type', 'content-encoding'],
      ...['absolute-expiry-time', 'creation-time', 'group-id', 'group-sequence', 'reply-to-group-id'],
    ],
  ],
  applicationProperties: ['application-properties'],
  footer: ['footer'],
};

function ofAmqp(raw: Uint8Array): RawSection[] {
  return sectionBounds(raw).flatMap(({ name, valueStart }) => {
    const [title, names = []] = amqpSections[name] ?? [];
    if (title === undefined) return [];
    const read = new ValueReader(raw, valueStart).read();
    const entries = read.type === 'map' ? read.value.map(([key, value]) => ({ name: valueText(key), value })) : [];
    const items = read.type === 'list' ? read.value : [];
    const set = items.flatMap((value, at): RawField[] => {
      const known = names[at];
      return value.type === 'null' ? [] : [known ? { name: known, value } : { name: `#${at}`, value, opaque: true }];
    });
    return section(`AMQP ${title}`, [...entries, ...set]);
  });
}

function ofCore(raw: Uint8Array): RawSection[] {
  const { id, address, userId, properties, body, ...head } = readCoreRecord(raw);
  const userID =
    userId &&
    Buffer.from(userId)
      .toString('hex')
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  const fields = fieldsOf({ messageID: id, address, userID, ...head, bodySize: body.length });
  return [...section('Core message', fields), ...section('Core properties', properties)];
}

function ofOpenWire(raw: Uint8Array): RawSection[] {
  const record = readOpenWireRecord(raw);
  const fields = fieldsOf({
    dataStructureType: record.type,
    messageId: keyText(record.key),
    textView: record.textId,
    destination: record.destination,
    originalDestination: record.originalDestination,
    groupID: record.groupId,
    groupSequence: record.groupSequence,
    correlationId: record.correlationId,
    persistent: record.persistent,
    expiration: record.expiration,
    priority: record.priority,
    replyTo: record.replyTo,
    timestamp: record.timestamp,
    type: record.jmsType,
    contentLength: record.content?.length ?? 0,
    compressed: record.compressed,
    redeliveryCounter: record.redeliveries,
    userID: record.userId,
    brokerInTime: record.arrivedAt,
    brokerOutTime: record.dispatchedAt,
  }).map((field) => (field.name === 'type' ? { ...field, knownAs: ['subject'] } : field));
  // The page of a malformed message says what is wrong with it, and its head is still worth reading.
  const properties = tryTo(() => decodeFields(record.properties)) ?? [];
  const inner = holdsAmqp(record) ? tryTo(() => ofAmqp(contentOf(record) ?? new Uint8Array())) : undefined;
  return [...section('OpenWire message', fields), ...section('OpenWire properties', properties), ...(inner ?? [])];
}

/** Of an encoded message, in whichever protocol it came. */
export function wireSections(raw: Uint8Array): RawSection[] {
  return { amqp: ofAmqp, core: ofCore, openwire: ofOpenWire }[wireFormOf(raw)](raw);
}
