/**
 * The prefilter for Core and OpenWire messages. Plain text and bytes messages are tested on their bytes, and all others
 * pass.
 */
import type { Message } from '../../../model/message/message';
import { textsOf } from '../matching/texts';
import { asBuffer } from '../../../base/bytes';
import * as core from '../../../transport/core/message';
import { bodyAt, bodyEndAt, brokerIdIn, coreTypes, readRecord as readCoreRecord } from '../../../transport/core/record';
import * as openWire from '../../../transport/openwire/message';
import {
  keyText,
  messageTypes,
  readPayload,
  readRecord as readOpenWireRecord,
} from '../../../transport/openwire/record';
import { wireFormOf } from '../../../transport/wireForm';
import type { SectionOffsets } from './layout';
import type { PlainBody } from './pathPrefilter';
import type { Prefilter } from './prefilter';

const wide = (text: string) => Buffer.from(text, 'utf16le').toString('latin1');
const compressedFlag = wide(core.compressedFlag);
/** An id that was binary in AMQP is stored in hex, and searched as the text that its bytes hold too. */
const binaryId = wide('ID:AMQP_BINARY:');
const headFields = ['messageId', 'correlationId', 'properties'] as const;

/** It may throw for a malformed message. */
export function mayMatchJms(raw: Buffer, prefilters: readonly Prefilter[], layout: SectionOffsets): boolean {
  return wireFormOf(raw) === 'core' ? mayMatchCore(raw, prefilters) : mayMatchOpenWire(raw, prefilters, layout);
}

/** `null` for any other message. It may throw for a malformed one. */
export function plainJmsBody(raw: Buffer): PlainBody | null {
  if (wireFormOf(raw) === 'core') {
    const { isPlain, isText, bodyEnd } = coreParts(raw);
    if (!isPlain) return null;
    return isText ? { text: raw.toString('utf16le', bodyAt + 5, bodyEnd) } : { bytes: raw.subarray(bodyAt, bodyEnd) };
  }
  const record = readPayload(raw);
  const content = plainContent(record);
  if (!content || openWire.holdsAmqp(record)) return null;
  return record.type === messageTypes.text ? { text: content.toString('latin1', 4) } : { bytes: content };
}

function coreParts(raw: Buffer) {
  const bodyEnd = raw.readInt32BE(bodyEndAt);
  // The id comes first, and then the address and the user id, either of which may be missing.
  let at = bodyEnd + 8;
  at += raw[at] ? 5 + raw.readInt32BE(at + 1) : 1;
  const type = raw[at + (raw[at] ? 17 : 1)];
  const isText = type === coreTypes.text && raw[bodyAt] !== 0 && raw.readInt32BE(bodyAt + 1) === bodyEnd - bodyAt - 5;
  const head = raw.toString('latin1', bodyEnd);
  return { isPlain: (isText || type === coreTypes.bytes) && !head.includes(compressedFlag), isText, bodyEnd, head };
}

function plainContent({ type, compressed, content }: ReturnType<typeof readPayload>): Buffer | null {
  if (compressed || !content || (type !== messageTypes.text && type !== messageTypes.bytes)) return null;
  const bytes = asBuffer(content);
  return type === messageTypes.text && bytes.readInt32BE(0) !== bytes.length - 4 ? null : bytes;
}

function mayMatchCore(raw: Buffer, prefilters: readonly Prefilter[]): boolean {
  const { isPlain, isText, bodyEnd, head } = coreParts(raw);
  if (!isPlain) return true;
  return prefilters.every((prefilter) => {
    if (prefilter.wants.payload) {
      const body = isText ? raw.toString('utf16le', bodyAt + 5, bodyEnd) : raw.toString('latin1', bodyAt, bodyEnd);
      if ((isText ? prefilter.inText : prefilter.inUtf8).test(body)) return true;
      if (!isText && prefilter.bytesMayHide(raw.subarray(bodyAt, bodyEnd), raw.subarray(bodyEnd), body)) return true;
    }
    if (!prefilter.wants.head) return false;
    if (prefilter.wants.messageId && prefilter.mayBeScalar && prefilter.inText.test(brokerIdIn(raw))) return true;
    if (prefilter.inWideBytes(head) || prefilter.inUtf8.test(head)) return true;
    const isUnspelt = mayBeUnspelt(prefilter) || head.includes(binaryId);
    return isUnspelt && inHead(prefilter, core.fromRecord(readCoreRecord(raw), { body: false }));
  });
}

function mayMatchOpenWire(raw: Buffer, prefilters: readonly Prefilter[], layout: SectionOffsets): boolean {
  const record = readPayload(raw);
  const content = plainContent(record);
  if (!content) return true;
  const isAmqp = openWire.holdsAmqp(record);
  if (isAmqp && !layout.read(content)) return true;
  const text = raw.toString('latin1');
  return prefilters.every((prefilter) => {
    if (!prefilter.isSameInJava || prefilter.inUtf8.test(text)) return true;
    // A row shows its key as the broker's id, and as the message's own where it has none.
    if (
      prefilter.wants.messageId &&
      mayBeUnspelt(prefilter) &&
      prefilter.inText.test(keyText(readOpenWireRecord(raw).key))
    )
      return true;
    if (isAmqp) return prefilter.passes(content, layout);
    const properties = asBuffer(record.properties ?? new Uint8Array());
    if (
      record.type === messageTypes.bytes &&
      prefilter.wants.payload &&
      prefilter.bytesMayHide(content, properties, text)
    )
      return true;
    // A binary id is searched as text too, but is stored in hex.
    const isUnspelt = mayBeUnspelt(prefilter) || text.includes('AMQP_BINARY:');
    if (!prefilter.wants.head || !isUnspelt) return false;
    return inHead(prefilter, openWire.fromRecord(readOpenWireRecord(raw), { body: false }));
  });
}

const mayBeUnspelt = ({ mayBeScalar, mayBeInId }: Prefilter) => mayBeScalar || mayBeInId;

function inHead({ inText }: Prefilter, message: Message): boolean {
  const searchable = Object.assign(message, { origin: null, brokerId: '' });
  for (const field of headFields) {
    for (const { text } of textsOf(searchable, field)) if (inText.test(text)) return true;
  }
  return false;
}
