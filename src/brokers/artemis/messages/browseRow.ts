/** Reads one row of management's `browse`. */
import * as z from 'zod';
import type { BodyKind, Field, MessageRow } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import { fromJmsId } from '../../../transport/core/message';
import { binaryFromText, javaText, uncut } from './javaText';
import { amqpRowId, coreRowId, textOf } from './messageIds';
import { originOf } from './origin';

export const wholeNumber = z.union([z.number(), z.bigint()]);
const table = z.custom<Record<string, unknown> | null | undefined>((value) => !value || typeof value === 'object');

const tableTypes = {
  StringProperties: 'string',
  BooleanProperties: 'boolean',
  ByteProperties: 'byte',
  ShortProperties: 'short',
  IntProperties: 'int',
  LongProperties: 'long',
  FloatProperties: 'float',
  DoubleProperties: 'double',
} as const;
type TableName = keyof typeof tableTypes;
const tableNames = Object.keys(tableTypes) as TableName[];

export const browseRowSchema = z.object({
  messageID: z.string(),
  userID: z.string().nullish(),
  address: z.string().nullish(),
  protocol: z.string().nullish(),
  type: z.number().nullish(),
  durable: z.boolean(),
  priority: z.number(),
  timestamp: wholeNumber,
  expiration: wholeNumber,
  redelivered: z.boolean().nullish(),
  largeMessage: z.boolean().nullish(),
  persistentSize: z.number().nullish(),
  PropertiesText: z.string().nullish(),
  text: z.string().nullish(),
  BodyPreview: z.array(z.number()).nullish(),
  ...(Object.fromEntries(tableNames.map((name) => [name, table.optional()])) as Record<
    TableName,
    z.ZodOptional<typeof table>
  >),
});
export type BrowseRow = z.infer<typeof browseRowSchema>;

export interface ListedRow {
  row: MessageRow;
  /** Whether the row provably shows all of the message, with its types. */
  whole: boolean;
}

type Content = Pick<MessageRow, 'bodyKind' | 'preview'>;

const kinds: Record<number, BodyKind> = { 2: 'object', 3: 'text', 4: 'bytes', 5: 'map', 6: 'list' };
/** The property in which Core keeps each header of AMQP's. */
const coreNames = new Map([
  ['correlationId', 'JMSCorrelationID'],
  ['subject', 'JMSType'],
  ['replyTo', 'JMSReplyTo'],
  ['groupId', '_AMQ_GROUP_ID'],
  ['contentType', 'JMS_AMQP_ContentType'],
]);
const coreHeaders = new Set(coreNames.values());

/** `valueLimit` is the length at which the broker cuts bytes. */
export function readBrowseRow(listed: BrowseRow, valueLimit: number): ListedRow {
  const fields = tableNames.flatMap((name) =>
    Object.entries(listed[name] ?? {}).map(([key, value]) => typedField(key, tableTypes[name], value)),
  );
  const isAmqp = listed.protocol === 'AMQP';
  const content = isAmqp ? amqpContent(listed, fields) : coreContent(listed, fields, valueLimit);
  // With a spread first, V8 would make a hidden class for each row, which doubles the cost of a long listing.
  const row: MessageRow = {
    brokerId: listed.messageID,
    ...fixedFields(listed),
    size: (listed.persistentSize ?? -1) < 0 ? null : (listed.persistentSize ?? null),
    protocol: listed.protocol ?? null,
    redelivered: listed.redelivered ?? null,
    ...(isAmqp ? amqpHeaders(listed.userID ?? '', fields) : coreHeadersOf(listed.userID ?? '', fields)),
    ...content,
  };
  // A row shows null as an empty string, and every unsigned AMQP number as a long.
  const vague = ({ value }: Field) => (value.type === 'string' ? value.value === '' : isAmqp && value.type === 'long');
  const whole =
    content.preview?.cut === false &&
    content.bodyKind !== null &&
    // AMQP bytes can come in several sections, of which a row shows one.
    !(isAmqp && 'bytes' in content.preview.body) &&
    !fields.some((field) => field.cut) &&
    !row.properties.some(vague) &&
    showsEveryField(listed, fields);
  return { row, whole };
}

export function fixedFields(listed: Pick<BrowseRow, 'address' | 'durable' | 'priority' | 'timestamp' | 'expiration'>) {
  return {
    address: listed.address || null,
    durable: listed.durable,
    priority: listed.priority,
    timestamp: Number(listed.timestamp) || null,
    expiration: Number(listed.expiration) || null,
  };
}

export function stringField(name: string, listed: string): Field {
  const { text, cut } = uncut(listed);
  return { name, value: { type: 'string', value: text }, ...(cut && { cut }) };
}

function typedField(name: string, type: (typeof tableTypes)[TableName], value: unknown): Field {
  if (type === 'string') return stringField(name, String(value));
  if (type === 'boolean') return { name, value: { type, value: value === true } };
  if (type === 'float') return { name, value: { type, value: Math.fround(Number(value ?? NaN)) } };
  if (type === 'double') return { name, value: { type, value: Number(value ?? NaN) } };
  return { name, value: { type, value: BigInt(String(value)) } };
}

/**
 * A binary, UUID or timestamp value is in none of the typed tables, only in `{a=1, b=2}`.
 * That text is cut too, but its length is known, and so tells whether anything is missing.
 */
function showsEveryField(listed: BrowseRow, fields: readonly Field[]): boolean {
  const length = fields.reduce((sum, { name, value }) => sum + name.length + javaText(value).length + 3, 0);
  return uncut(listed.PropertiesText ?? '').length === Math.max(length, 2);
}

export function coreHeadersOf(userId: string, fields: Field[]) {
  const properties = fields.filter(({ name, cut }) => cut || !coreHeaders.has(name));
  const header = (name: string) =>
    properties.some((field) => field.name === name) ? null : textOf(fields, name) || null;
  const correlationId = header('JMSCorrelationID');
  return {
    messageId: coreRowId(userId, fields),
    correlationId: correlationId === null ? null : fromJmsId(correlationId),
    groupId: header('_AMQ_GROUP_ID'),
    subject: header('JMSType'),
    replyTo: header('JMSReplyTo')?.replace(/^(temp-)?(queue|topic):\/\//, '') ?? null,
    contentType: header('JMS_AMQP_ContentType'),
    properties,
    annotations: [],
    origin: originOf({ properties, annotations: [] }),
  };
}

function amqpHeaders(userId: string, fields: Field[]) {
  const section = (prefix: string) =>
    fields
      .filter(({ name }) => name.startsWith(prefix))
      .map((field) => ({ ...field, name: field.name.slice(prefix.length) }));
  const headers = section('properties.');
  // As in a Core row, a header that is cut stays among the properties, where it is marked.
  const cut = headers.flatMap((field) => {
    const name = field.cut && coreNames.get(field.name);
    return name ? { ...field, name } : [];
  });
  const properties = [...section('applicationProperties.'), ...cut];
  const annotations = section('messageAnnotations.');
  return {
    messageId: amqpRowId(userId, annotations),
    ...amqpPropertiesOf(headers.filter((field) => !field.cut)),
    properties,
    annotations,
    origin: originOf({ properties, annotations }, section('extraProperties.')),
  };
}

/** What a listing shows of an AMQP message's properties section. */
export function amqpPropertiesOf(fields: readonly Field[]) {
  const correlationId: TypedValue | null = fields.find(({ name }) => name === 'correlationId')?.value ?? null;
  return {
    correlationId,
    groupId: textOf(fields, 'groupId'),
    subject: textOf(fields, 'subject'),
    replyTo: textOf(fields, 'replyTo'),
    contentType: textOf(fields, 'contentType'),
  };
}

function coreContent(listed: BrowseRow, fields: Field[], valueLimit: number): Content {
  const bodyKind = kinds[listed.type ?? 0] ?? null;
  if (listed.largeMessage || textOf(fields, '_AMQ_LARGE_COMPRESSED') !== null) return { bodyKind, preview: null };
  if (bodyKind === 'text') {
    const { text, cut } = uncut(listed.text ?? '');
    return { bodyKind, preview: { body: { kind: 'text', text }, cut } };
  }
  const bytes = Uint8Array.from(listed.BodyPreview ?? []);
  const cut = bytes.length >= valueLimit;
  if (bodyKind === null && bytes.length === 0 && !cut)
    return { bodyKind: 'none', preview: { body: { kind: 'none' }, cut } };
  // The bytes of a map, stream or object are the broker's own encoding of it.
  return {
    bodyKind,
    preview: bodyKind === 'bytes' || bodyKind === null ? { body: { kind: 'bytes', bytes }, cut } : null,
  };
}

/** `text` is Java's rendering of the body section, or of the value in it. */
function amqpContent(listed: BrowseRow, fields: Field[]): Content {
  if (listed.largeMessage) return { bodyKind: null, preview: null };
  const kind = kinds[listed.type ?? 0];
  if (!kind) return { bodyKind: 'none', preview: { body: { kind: 'none' }, cut: false } };
  const { text, cut } = uncut(listed.text ?? '');
  const mayBeData = kind !== 'text' || textOf(fields, 'properties.contentType') !== null;
  if (mayBeData && text.startsWith('Data{') && (cut || text.endsWith('}'))) {
    const bodyKind = kind === 'object' ? kind : 'bytes';
    const bytes = binaryFromText(text.slice('Data{'.length, cut ? undefined : -1));
    return { bodyKind, preview: { body: { kind: bodyKind, bytes }, cut } };
  }
  if (kind === 'text') return { bodyKind: kind, preview: { body: { kind, text }, cut } };
  if (text === 'AmqpValue{null}') return { bodyKind: null, preview: null };
  // A binary value and a number both count as bytes here. The rendering serves as a hint, never as the body.
  return { bodyKind: kind === 'bytes' ? null : kind, preview: { body: { kind: 'text', text }, cut: true } };
}
