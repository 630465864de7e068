/** What the broker's list of transport connectors tells. A URI can hold a password, so none leaves this file. */
import { nativeOf, objectSchema } from '../native';

export interface Connectors {
  /** Whether a consumer that does not speak AMQP could get what is sent over AMQP as bytes, framing and all. */
  framesAmqp: boolean;
  /** The names of those that serve STOMP, or may, as a WebSocket connector does. */
  stomp: string[];
}

export function readConnectors(attribute: unknown): Connectors {
  const all = Object.entries(nativeOf(objectSchema.safeParse(attribute).data ?? {}));
  const uris = all.map(([, uri]) => String(uri));
  const amqp = uris.filter((uri) => /^(amqp|auto|ws)/i.test(uri));
  const converts = amqp.length > 0 && amqp.every((uri) => /[?&]transport\.transformer=jms(&|$)/i.test(uri));
  const isAmqpAlone = uris.length > 0 && uris.every((uri) => /^amqp/i.test(uri));
  return {
    framesAmqp: !converts && !isAmqpAlone,
    stomp: all.filter(([, uri]) => /^(stomp|ws)/i.test(String(uri))).map(([name]) => name),
  };
}
