/** What the broker's list of transport connectors tells. A URI can hold a password, so none leaves this file. */
import { nativeOf, objectSchema } from '../native';

export interface Connectors {
  /** Whether a consumer that does not speak AMQP could get what is sent over AMQP as bytes, framing and all. */
  framesAmqp: boolean;
  /** The names of those that serve AMQP, or may. */
  amqp: string[];
  /** The names of those that serve STOMP, or may, as a WebSocket connector does. */
  stomp: string[];
}

const mayServeAmqp = /^(amqp|auto|ws)/i;

export function readConnectors(attribute: unknown): Connectors {
  const all = Object.entries(nativeOf(objectSchema.safeParse(attribute).data ?? {}));
  const uris = all.map(([, uri]) => String(uri));
  const named = (scheme: RegExp) => all.filter(([, uri]) => scheme.test(String(uri))).map(([name]) => name);
  const amqp = uris.filter((uri) => mayServeAmqp.test(uri));
  const converts = amqp.length > 0 && amqp.every((uri) => /[?&]transport\.transformer=jms(&|$)/i.test(uri));
  const isAmqpAlone = uris.length > 0 && uris.every((uri) => /^amqp/i.test(uri));
  return {
    framesAmqp: !converts && !isAmqpAlone,
    amqp: named(mayServeAmqp),
    stomp: named(/^(stomp|ws)/i),
  };
}
