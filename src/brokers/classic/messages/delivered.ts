import type { Message } from '../../../core/message/message';
import { decodeMessage } from '../../../transport/amqp/codec';

/** The broker addresses a JMS message as `queue://orders`, and every command here takes the bare name. */
export function bareName(destination: string | null | undefined): string | null {
  return destination?.replace(/^(queue|topic):\/\//, '') ?? null;
}

export function decodeDelivered(raw: Uint8Array): Message {
  const message = decodeMessage(raw);
  return { ...message, address: bareName(message.address) };
}
