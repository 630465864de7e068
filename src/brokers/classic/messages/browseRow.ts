/** One row of a management browse, and the whole message where the row holds all of it. */
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { type Body, emptyMessage, type Field, type Message, type MessageRow } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import { decodeMessage, encodeMessage } from '../../../transport/amqp/codec';
import { amqpIdOf } from '../../../transport/openwire/message';
import { failureProperty, originAnnotation, originNamed } from './brokerKeys';
import { bareName } from './delivered';
import { isGenerated } from './messageIds';
import { readNativeStart } from './nativePreview';
import { tryTo } from '../../../base/errors';

const text = z.string().nullish();
const whole = z.union([z.number(), z.bigint()]);
/** A record's schema would drop a property named `__proto__`. */
const table = z
  .preprocess(
    (value) => Object.entries(value ?? {}),
    z.array(z.tuple([z.string(), z.union([z.string(), z.boolean(), whole, z.null()])])),
  )
  .default([]);

export const browseRowSchema = z.looseObject({
  JMSMessageID: z.string(),
  JMSTimestamp: z.union([z.string(), z.number()]).nullish(),
  JMSExpiration: whole.nullish(),
  JMSDeliveryMode: text,
  JMSPriority: z.number().nullish(),
  JMSRedelivered: z.boolean().nullish(),
  JMSCorrelationID: text,
  JMSType: text,
  JMSReplyTo: text,
  JMSDestination: text,
  JMSXGroupID: text,
  JMSXGroupSeq: z.number().nullish(),
  OriginalDestination: text,
  PropertiesText: text,
  StringProperties: table,
  BooleanProperties: table,
  ByteProperties: table,
  ShortProperties: table,
  IntProperties: table,
  LongProperties: table,
  FloatProperties: table,
  DoubleProperties: table,
  Text: text,
  BodyLength: z.number().nullish(),
  BodyPreview: z.array(z.number()).nullish(),
  ContentMap: text,
});
export type ClassicBrowseRow = z.infer<typeof browseRowSchema>;

export interface ListedMessage {
  row: MessageRow;
  jmsId: string;
  /** Tells apart messages that share an id, as far as their rows do. */
  contentHash: string;
  /** Where it last was, as the broker words it: `queue://orders`. */
  cameFrom: string | null;
  /** How much later than the row's timestamp the true one may be. Jolokia 1 gives whole seconds. */
  slackMs: number;
  /** The first bytes of a message that is stored as AMQP. */
  nativeStart: Uint8Array | null;
  /** All that the row shows. It is `incomplete` unless that is the whole message. */
  message: Message;
  source: ClassicBrowseRow;
}

const previewLength = 256;
const types = ['String', 'Boolean', 'Byte', 'Short', 'Int', 'Long', 'Float', 'Double'] as const;
const annotationPrefix = 'JMS_AMQP_MA_';

function fieldsOf(source: ClassicBrowseRow): Field[] {
  const fields = types.flatMap((type) =>
    source[`${type}Properties`].map(([name, value]): Field => {
      if (type === 'String') return { name, value: { type: 'string', value: String(value) } };
      if (type === 'Boolean') return { name, value: { type: 'boolean', value: value === true } };
      if (type !== 'Float' && type !== 'Double') {
        return { name, value: { type: type.toLowerCase() as 'long', value: BigInt(value ?? 0) } };
      }
      // JSON has no NaN or Infinity, which come as null.
      const number = Number(value ?? source.PropertiesText?.split(`${name}=`)[1]?.split(/[,}]/)[0]);
      return {
        name,
        value: type === 'Float' ? { type: 'float', value: Math.fround(number) } : { type: 'double', value: number },
      };
    }),
  );
  return fields.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** A char, bytes, a map or null is in the text of the properties, but in none of the typed tables. */
function listsEveryProperty({ PropertiesText: all }: ClassicBrowseRow, fields: Field[]): boolean {
  const signs = (value: string) => value.split('=').length - 1;
  const own = fields.map(({ name, value }) => 1 + signs(name) + (value.type === 'string' ? signs(value.value) : 0));
  return !!all && signs(all) === own.reduce((sum, count) => sum + count, 0);
}

function bodyOf(source: ClassicBrowseRow, bytes: Uint8Array | null): { body: Body | null; cut: boolean } {
  // A message with no text is listed with the text "null".
  if (typeof source.Text === 'string')
    return { body: { kind: 'text', text: source.Text }, cut: source.Text === 'null' };
  if (bytes) return { body: { kind: 'bytes', bytes }, cut: bytes.length !== source.BodyLength };
  return { body: source.ContentMap ? { kind: 'text', text: source.ContentMap } : null, cut: true };
}

/** `content` is the whole of a bytes body, where that was fetched apart. */
export function toListed(source: ClassicBrowseRow, content?: Uint8Array): ListedMessage {
  const jmsId = source.JMSMessageID;
  const fields = fieldsOf(source);
  const valueOf = (name: string) => fields.find((field) => field.name === name)?.value;
  const textOf = (name: string) => (valueOf(name) as { value?: string } | undefined)?.value ?? null;
  const bytes = content ?? (source.BodyPreview ? Uint8Array.from(source.BodyPreview) : null);
  const nativeStart = valueOf('JMS_AMQP_NATIVE') ? bytes : null;
  const native = nativeStart && readNativeStart(nativeStart);
  const overAmqp = fields.some(({ name }) => name.startsWith('JMS_AMQP_'));
  const idOf = (id: string): TypedValue => (overAmqp ? amqpIdOf(id) : { type: 'string', value: id });
  const time = new Date(source.JMSTimestamp ?? 0).getTime() || null;

  const envelope = {
    address: bareName(source.JMSDestination),
    messageId: native?.head.messageId ?? idOf(overAmqp && !isGenerated(jmsId) ? jmsId.replace(/^ID:/, '') : jmsId),
    correlationId: source.JMSCorrelationID ? idOf(source.JMSCorrelationID) : null,
    groupId: source.JMSXGroupID ?? null,
    subject: source.JMSType ?? null,
    replyTo: source.JMSReplyTo ?? null,
    contentType: textOf('JMS_AMQP_ContentType'),
    priority: source.JMSPriority ?? null,
    durable: source.JMSDeliveryMode === 'PERSISTENT',
    timestamp: time,
    expiration: Number(source.JMSExpiration) || null,
    properties: fields.filter(({ name }) => !name.startsWith('JMS_AMQP_')),
    annotations: fields
      .filter(({ name }) => name.startsWith(annotationPrefix))
      .map(({ name, value }) => ({ name: name.slice(annotationPrefix.length), value })),
  };
  const nativeCut = nativeStart?.length !== source.BodyLength || !native || native.bodyStart !== null;
  const { body, cut } = nativeStart
    ? { body: nativeCut ? (native?.bodyStart ?? null) : native.head.body, cut: nativeCut }
    : bodyOf(source, bytes);
  const exact = !cut && (nativeStart !== null || listsEveryProperty(source, fields));
  const cameFrom = source.OriginalDestination ?? textOf(annotationPrefix + originAnnotation);
  return {
    row: {
      ...envelope,
      brokerId: jmsId,
      origin: originNamed(cameFrom),
      ...(valueOf(failureProperty) && { failureProperty }),
      size: source.BodyLength ?? (typeof source.Text === 'string' ? Buffer.byteLength(source.Text) : null),
      protocol: overAmqp ? 'AMQP' : null,
      redelivered: source.JMSRedelivered ?? null,
      bodyKind: source.ContentMap ? 'map' : (body?.kind ?? null),
      preview: body && previewOf(body, cut),
    },
    jmsId,
    contentHash: contentHashOf(source),
    cameFrom,
    slackMs: typeof source.JMSTimestamp === 'string' && !source.JMSTimestamp.includes('.') ? 999 : 0,
    nativeStart,
    source,
    message: {
      ...emptyMessage(),
      ...envelope,
      protocol: nativeStart ? 'amqp' : 'jms',
      contentEncoding: textOf('JMS_AMQP_ContentEncoding'),
      ...(source.JMSXGroupSeq && { groupSequence: source.JMSXGroupSeq }),
      body: body ?? { kind: 'none' },
      ...(!exact && { incomplete: 'cut' as const }),
    },
  };
}

/** A row outlives its listing, so it must not keep a large text alive, as a slice of it would. */
function previewOf(body: Body, cut: boolean): MessageRow['preview'] {
  if (body.kind !== 'text' || body.text.length <= previewLength) return { body, cut };
  const start = body.text.slice(0, previewLength).replace(/[\ud800-\udbff]$/, '');
  return { body: { kind: 'text', text: Buffer.from(start).toString() }, cut: true };
}

function contentHashOf({
  JMSTimestamp,
  PropertiesText,
  Text,
  BodyPreview,
  BodyLength,
  ContentMap,
}: ClassicBrowseRow): string {
  const content = [
    JMSTimestamp,
    PropertiesText,
    Text?.length,
    Text?.slice(0, 4096),
    BodyPreview,
    BodyLength,
    ContentMap,
  ];
  return createHash('sha256').update(JSON.stringify(content)).digest('hex').slice(0, 8);
}

/** The message as AMQP sections, where its row holds all of it. One that did not come over AMQP is marked as the broker would. */
export function rawFromRow({ message, nativeStart, row }: ListedMessage): Uint8Array | null {
  if (message.incomplete) return null;
  if (nativeStart) return decodes(nativeStart) ? nativeStart : null;
  const mark: Field[] = row.protocol ? [] : [{ name: 'x-opt-jms-dest', value: { type: 'byte', value: 0n } }];
  return encodeMessage({ ...message, annotations: [...message.annotations, ...mark] });
}

export function decodes(raw: Uint8Array): boolean {
  return tryTo(() => decodeMessage(raw)) !== undefined;
}
