/** Reads a row of `browse` as its release writes it. Older ones differ only in how they show an AMQP message. */
import type { Field, MessageRow } from '../../../model/message/message';
import { fromJmsId, nativeId } from '../../../transport/core/message';
import { numberNamed } from '../../../transport/jms';
import { has, type Versioned } from '../versions';
import { type BrowseRow, type ListedRow, readBrowseRow } from './browseRow';
import { textOf } from './messageIds';
import { originOf } from './origin';

const annotationPrefix = 'JMS_AMQP_MA_';
/** What a conversion to Core adds. */
const added =
  /^(JMS_AMQP_|_AMQ_(ORIG_|ROUTING_TYPE$|ACTUAL_EXPIRY$|SCHED_DELIVERY$)|NATIVE_MESSAGE_ID$|JMSX(DeliveryCount|GroupSeq|UserID)$)/;
/** Values of `JMS_AMQP_ORIGINAL_ENCODING`. */
const [noBody, dataSection, stringValue] = [1, 2, 5];

export function readRowOfRelease(node: Versioned, listed: BrowseRow, valueLimit: number): ListedRow {
  if (!has(node, 'listsAmqpAsStored')) {
    const read = readBrowseRow({ ...listed, protocol: 'CORE' }, valueLimit);
    return wasConverted(read.row.properties) ? { row: asStored(read.row), whole: false } : read;
  }
  if (listed.protocol !== 'AMQP' || has(node, 'listsIdPrefixOnce')) return readBrowseRow(listed, valueLimit);
  const { row, whole } = readBrowseRow({ ...listed, userID: listed.userID?.replace(/^ID:ID:/, 'ID:') }, valueLimit);
  return { row, whole: whole && has(node, 'listsAmqpCorrelationId') };
}

/** A Core or OpenWire client that passes a converted message on keeps these marks, and adds one of its own. */
function wasConverted(properties: readonly Field[]): boolean {
  const holds = (pattern: RegExp) => properties.some(({ name }) => pattern.test(name));
  return holds(/^JMS_AMQP_(ORIGINAL_ENCODING|HEADER)$/) && !holds(/^(__AMQ_CID$|__HDR_)/);
}

function asStored(row: MessageRow): MessageRow {
  const id = textOf(row.properties, nativeId);
  const annotations = row.properties
    .filter(({ name }) => name.startsWith(annotationPrefix))
    .map((field) => ({ ...field, name: field.name.slice(annotationPrefix.length) }));
  return {
    ...row,
    protocol: 'AMQP',
    messageId: id === null ? null : fromJmsId(id),
    properties: row.properties.filter(({ name }) => !added.test(name)),
    annotations,
    origin: originOf({ annotations, properties: row.properties }),
    ...storedContent(row),
  };
}

function storedContent({ bodyKind, preview, properties }: MessageRow): Pick<MessageRow, 'bodyKind' | 'preview'> {
  const encoding = numberNamed(properties, 'JMS_AMQP_ORIGINAL_ENCODING');
  if (encoding === noBody) return { bodyKind: 'none', preview: { body: { kind: 'none' }, cut: false } };
  if (encoding === dataSection && preview?.body.kind === 'text') {
    return {
      bodyKind: 'bytes',
      preview: { ...preview, body: { kind: 'bytes', bytes: Buffer.from(preview.body.text) } },
    };
  }
  return encoding === dataSection || encoding === stringValue || !preview
    ? { bodyKind, preview }
    : { bodyKind: null, preview: null };
}
