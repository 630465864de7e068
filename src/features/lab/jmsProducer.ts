/** The shop's Java applications, whose messages the broker stores as Core or OpenWire. */
import { randomUUID } from 'node:crypto';
import rhea, { type Message } from 'rhea';
import type { SendResult } from '../../model/capabilities/sending';
import type { Endpoint } from '../../model/connection/endpoint';
import { QueuescopeError } from '../../base/errors';
import type { OutgoingMessage } from '../../model/message/message';
import { decodeMessage } from '../../transport/amqp/codec/decode';
import { CoreConnection } from '../../transport/core/connection';
import { toRecord as toCoreRecord } from '../../transport/core/message';
import { sendCore } from '../../transport/core/sender';
import { OpenWireConnection } from '../../transport/openwire/connection';
import { toRecord as toOpenWireRecord } from '../../transport/openwire/message';
import { sendOpenWire } from '../../transport/openwire/sender';

/** Resolves once the broker has accepted them all. */
export type LabProducer = (address: string, messages: Message[]) => Promise<void>;

const clientPrefix = 'back-office-';

/** JMS has no content type or encoding, and its client chooses the id. */
function asJms(message: Message): OutgoingMessage {
  return { ...decodeMessage(rhea.message.encode(message)), messageId: null, contentType: null, contentEncoding: null };
}

function requireAccepted({ outcomes, failure }: SendResult): void {
  if (failure) throw failure;
  if (outcomes.some(({ status }) => status !== 'accepted'))
    throw new QueuescopeError('broker', "The lab's broker refused its sample messages.");
}

/** Sends to anycast addresses. */
export function coreProducer(endpoint: Endpoint, signal: AbortSignal): LabProducer {
  return async (address, messages) => {
    const records = messages.map((message) => {
      const messageId = { type: 'string', value: `ID:${randomUUID()}` } as const;
      return toCoreRecord({ ...asJms(message), address, messageId, routingType: 'anycast' });
    });
    const connection = await CoreConnection.open(endpoint, clientPrefix, signal);
    requireAccepted(await sendCore(connection, address, records, signal).finally(() => connection.close()));
  };
}

/** An address is a queue, unless it starts with `topic://`. */
export function openWireProducer(endpoint: Endpoint, signal: AbortSignal): LabProducer {
  return async (address, messages) => {
    const destination = address.includes('://') ? address : `queue://${address}`;
    const unsent = messages.map((message) => toOpenWireRecord(asJms(message)));
    const connection = await OpenWireConnection.open(endpoint, clientPrefix, signal);
    const records = unsent.map((record, index) => {
      const key = { connection: connection.id, session: 1n, producer: 1n, sequence: BigInt(index + 1) };
      return { ...record, key, destination };
    });
    requireAccepted(await sendOpenWire(connection, records, signal).finally(() => connection.close()));
  };
}
