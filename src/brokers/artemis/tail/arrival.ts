import { toQueuescopeError } from '../../../base/errors';
import { asBuffer } from '../../../base/bytes';
import { emptyMessage, type Message } from '../../../model/message/message';
import { wireFormOf } from '../../../transport/wireForm';
import { decodeDelivered, decodeHead } from '../messages/delivered';

/** Where the body was not kept or cannot be read, this gives the headers and properties, marked as cut. */
export function decodeArrival(bytes: Uint8Array, size: number): { message: Message; notice?: string } {
  const head = (): Message => ({ ...decodeHead(bytes), incomplete: 'cut' });
  if (bytes.length < size) return { message: wireFormOf(bytes) === 'core' ? head() : beforeBody(bytes) };
  try {
    return { message: decodeDelivered(bytes) };
  } catch (error) {
    return { message: head(), notice: `Its body is unreadable. ${toQueuescopeError(error).problem}` };
  }
}

/** An AMQP body section starts with the bytes 00 53 and one of 75 to 77. Cut there, what precedes it is a whole message. */
function beforeBody(start: Uint8Array): Message {
  const bytes = asBuffer(start);
  const marker = Buffer.from([0x00, 0x53]);
  for (let at = bytes.indexOf(marker), tries = 0; at >= 0 && tries < 100; at = bytes.indexOf(marker, at + 1), tries++) {
    if (![0x75, 0x76, 0x77].includes(bytes[at + 2] ?? 0)) continue;
    try {
      return { ...decodeDelivered(bytes.subarray(0, at)), incomplete: 'cut' };
    } catch {
      // Those bytes were part of a property's value.
    }
  }
  return { ...emptyMessage(), incomplete: 'cut' };
}
