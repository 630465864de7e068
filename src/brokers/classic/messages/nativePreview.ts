import { bytesBody, type Body, type Message } from '../../../model/message/message';
import { decodeMessage, ValueReader } from '../../../transport/amqp/codec';

/**
 * By default the broker keeps an AMQP message as the bytes that arrived, and management shows the first 255 of them.
 * This reads the sections that are whole there, and the start of a text or binary body that is not.
 */
export function readNativeStart(bytes: Uint8Array): { head: Message; bodyStart: Body | null } | null {
  const reader = new ValueReader(bytes);
  let end = 0;
  try {
    while (end < bytes.length) {
      reader.skip();
      end = reader.position;
    }
  } catch {
    // The next section is cut.
  }
  try {
    const head = decodeMessage(bytes.subarray(0, end));
    return { head, bodyStart: end < bytes.length ? startOf(bytes.subarray(end), head.contentType) : null };
  } catch {
    return null;
  }
}

function startOf(section: Uint8Array, contentType: string | null): Body | null {
  const [, , code, format = 0] = section;
  const payload = section.subarray(format >= 0xb0 ? 8 : 5);
  if (code !== 0x75 && code !== 0x77) return null;
  if (format === 0xa0 || format === 0xb0) return bytesBody(payload, contentType);
  if (format !== 0xa1 && format !== 0xb1) return null;
  return { kind: 'text', text: new TextDecoder('utf-8', { ignoreBOM: true }).decode(payload, { stream: true }) };
}
