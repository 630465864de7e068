import type { PreparedStep } from '../../../core/capabilities/messageWrites';
import type { SendOutcome } from '../../../core/capabilities/sending';
import { settle } from '../../../core/errors';
import { done, failed, hasExpired, type ItemResult, skipped, unknown } from '../../../core/jobs/report';
import type { MessageRow } from '../../../core/message/message';
import { plural } from '../../../core/text';
import type { Queue } from '../../../core/topology';
import { encodeRecord, readRecord } from '../../../transport/openwire/record';
import { wireFormOf } from '../../../transport/wireForm';
import { decodeDelivered } from '../messages/delivered';
import type { ClassicNode } from '../node';
import { goesAsText } from './managementSending';
import { amqpForRestore, jmsForRestore } from './outgoing';
import type { ClassicSending } from './sending';

const needsOpenWire = skipped('it can be put back as it was only through a connection with "brokerUrl"');

/** What a connection without `brokerUrl` cannot do for these rows. */
export function restoreCaveats({ endpoint, connectors }: ClassicNode, rows?: readonly MessageRow[]): string[] {
  if (endpoint.brokerUrl || (endpoint.amqpUrl && !connectors.framesAmqp)) return [];
  const count = rows?.filter(({ protocol }) => protocol !== 'AMQP' || !endpoint.amqpUrl).length;
  if (count === 0) return [];
  return [
    `Putting ${count === undefined ? 'JMS messages' : plural(count, 'message')} back exactly needs "brokerUrl" in the connection. Without it only plain text goes back, with a new id and time, and the rest stays in the safety copy.`,
  ];
}

/** The message as it is to be sent, or why it is left in the copy. */
function forRestore({ endpoint, connectors }: ClassicNode, raw: Uint8Array): Uint8Array | ItemResult {
  if (wireFormOf(raw) === 'openwire') {
    return endpoint.brokerUrl ? (hasExpired({ expiration: Number(readRecord(raw).expiration) }) ?? raw) : needsOpenWire;
  }
  const sections = amqpForRestore(raw);
  const message = decodeDelivered(sections);
  const expired = hasExpired(message);
  if (expired) return expired;
  const asJms = message.protocol === 'jms' || !connectors.framesAmqp ? jmsForRestore(message) : null;
  if (endpoint.brokerUrl) return asJms ? encodeRecord(asJms) : sections;
  if (endpoint.amqpUrl && (message.protocol === 'amqp' || !connectors.framesAmqp)) return sections;
  const text = goesAsText(message, { anyId: true }) && jmsForRestore(message);
  return text ? encodeRecord(text) : needsOpenWire;
}

export function resultOfSend(outcome: SendOutcome | undefined): ItemResult {
  if (outcome?.status === 'accepted') return done;
  if (outcome?.status === 'unknown') return unknown(outcome.reason);
  return failed(outcome?.status === 'rejected' ? outcome.reason : `it was not sent: ${outcome?.reason}`);
}

export function restoreStep(
  node: ClassicNode,
  sending: ClassicSending,
  queue: Queue,
  messages: readonly Uint8Array[],
): PreparedStep {
  const ways = messages.slice(0, node.endpoint.brokerUrl ? 1000 : 200).map((raw) => forRestore(node, raw));
  const sendable = ways.filter((way) => way instanceof Uint8Array);
  return {
    count: ways.length,
    async send(signal) {
      const [before = 0] = await sending.added([queue], signal);
      const outlet = sending.open({ queue });
      const { outcomes } = await outlet.send(sendable, signal).finally(() => outlet.close());
      const after = await settle(sending.added([queue], signal));
      const accepted = outcomes.filter(({ status }) => status === 'accepted').length;
      // The broker's yes to a message with a new key is the proof. A queue that only forwards shows here.
      const isShort = after.ok && (after.value[0] ?? 0) - before < accepted;
      const doubt = unknown(`the broker accepted it, but ${queue.name} did not grow by as many as were sent`);
      const results = outcomes.map(resultOfSend).values();
      return ways.map((way) => {
        const result = way instanceof Uint8Array ? (results.next().value ?? doubt) : way;
        return result === done && isShort ? doubt : result;
      });
    },
  };
}
