import type { PreparedStep } from '../../../model/capabilities/messageWrites';
import { settle } from '../../../base/errors';
import { done, hasExpired, type ItemResult, skipped, unknown } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import { plural } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import { encodeRecord, readRecord } from '../../../transport/openwire/record';
import { wireFormOf } from '../../../transport/wireForm';
import { resultOfSend } from '../../afterWrite';
import { decodeDelivered } from '../messages/delivered';
import type { ClassicNode } from '../node';
import { goesAsText } from './managementSending';
import { amqpForRestore, jmsForRestore } from './outgoing';
import { isScheduled, rescheduled } from './scheduledJobs';
import type { ClassicSending } from './sending';

const needsOpenWire = skipped('it can be put back as it was only through a connection with "brokerUrl"');

/** What a connection without `brokerUrl` cannot do for these rows. */
export function restoreCaveats({ endpoint, connectors }: ClassicNode, rows?: readonly MessageRow[]): string[] {
  if (rows?.some((row) => isScheduled(row) && row.protocol !== 'AMQP'))
    return [
      'The scheduler hides the JMSMessageID, JMSType and persistence of a JMS message. So a scheduled one comes back with a new id, no JMSType, and persistent.',
    ];
  if (endpoint.brokerUrl || (endpoint.amqpUrl && !connectors.framesAmqp)) return [];
  const count = rows?.filter(({ protocol }) => protocol !== 'AMQP' || !endpoint.amqpUrl).length;
  if (count === 0) return [];
  return [
    `Putting ${count === undefined ? 'JMS messages' : plural(count, 'message')} back exactly needs "brokerUrl" in the connection. Without it, those of plain text get a new id and time, and the others stay in the safety copy.`,
  ];
}

/** The same for the messages of a safety copy. Those that were sent over AMQP go back over it as they were. */
export async function copyCaveats(node: ClassicNode, copy: AsyncIterable<{ raw: Uint8Array }>): Promise<string[]> {
  const caveats = restoreCaveats(node);
  if (caveats.length === 0 || !node.endpoint.amqpUrl) return caveats;
  for await (const { raw } of copy)
    if (wireFormOf(raw) !== 'amqp' || decodeDelivered(amqpForRestore(raw)).protocol !== 'amqp') return caveats;
  return [];
}

/** The message as it is to be sent, or why it is left in the copy. */
function forRestore({ endpoint, connectors, scheduler }: ClassicNode, raw: Uint8Array): Uint8Array | ItemResult {
  if (wireFormOf(raw) === 'openwire') {
    if (!endpoint.brokerUrl) return needsOpenWire;
    const record = readRecord(raw);
    const later = rescheduled(record);
    if (!later) return hasExpired({ expiration: Number(record.expiration) }) ?? raw;
    return scheduler.running === false
      ? skipped("the broker's scheduler is off, so it would not wait")
      : encodeRecord(later);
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

export function restoreStep(
  node: ClassicNode,
  sending: ClassicSending,
  queue: Queue,
  messages: readonly Uint8Array[],
): PreparedStep {
  const ways = messages.slice(0, node.endpoint.brokerUrl ? 1000 : 200).map((raw) => forRestore(node, raw));
  const sendable = ways.filter((way) => way instanceof Uint8Array);
  // The queue counts a scheduled message only when it is due.
  const later = new Set<unknown>(
    ways.filter((way, at) => way !== messages[at] && wireFormOf(messages[at] ?? new Uint8Array()) === 'openwire'),
  );
  return {
    count: ways.length,
    async send(signal) {
      const [before = 0] = await sending.added([queue], signal);
      const watch = await sending.watchForwarding([{ queue }], signal);
      const sender = sending.open({ queue });
      const { outcomes } = await sender.send(sendable, signal).finally(() => sender.close());
      const after = await settle(sending.added([queue], signal));
      const accepted = outcomes.filter(({ status }, at) => status === 'accepted' && !later.has(sendable[at])).length;
      // The broker's acknowledgement proves the arrival of a message with a new key, unless the queue forwards.
      // `assessForwarding` has seen to it that some queue takes every message from one that is known to.
      const forwarded = queue.forwardsOnly ? done : (await watch?.([accepted]))?.result;
      const isShort = after.ok && (after.value[0] ?? 0) - before < accepted;
      const doubt = unknown(`the broker accepted it, but ${queue.name} did not grow by as many as were sent`);
      const results = outcomes.map(resultOfSend).values();
      return ways.map((way) => {
        const result = way instanceof Uint8Array ? (results.next().value ?? doubt) : way;
        return result === done ? (forwarded ?? (isShort ? doubt : done)) : result;
      });
    },
  };
}
