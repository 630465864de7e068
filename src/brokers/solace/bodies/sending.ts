import { settle, unsupported } from '../../../base/errors';
import type { MessageSender, Sending, SendOutcome, SendTarget } from '../../../model/capabilities/sending';
import type { OutgoingMessage } from '../../../model/message/message';
import type { QueueKey } from '../../../model/topology';
import { encodeMessage, spliceMessage } from '../../../transport/amqp/codec';
import { spliceEdits } from '../../../transport/amqp/codec/edit';
import { openAmqpSender } from '../../../transport/amqp/openSender';
import { senderByTransport } from '../../senderByTransport';
import { requireReceptive, turnedAway } from '../copying';
import { readQueue } from '../inventory';
import { addressOf } from './clientPort';
import { decodeDelivered } from './delivered';
import type { BrowseParts } from './pass';

const queuesOnly = () =>
  unsupported(
    'On Solace a message is sent to a queue only, since nothing shows whom its topic would reach.',
    'Send it to a queue, and move it from there to a topic endpoint.',
  );

const nameOf = (target: SendTarget) => ('queue' in target ? target.queue.name : target.address);

function encode({ delay, routingType, address, ...message }: OutgoingMessage): Uint8Array {
  if (routingType === 'multicast') throw queuesOnly();
  if (delay) throw unsupported('Solace delays delivery by queue, and not by message.', 'Remove "delay".');
  return encodeMessage({ ...message, address: address && addressOf(address) });
}

/** The link says where it goes, whatever its `to` is. */
export const forResend = (raw: Uint8Array): Uint8Array =>
  spliceMessage(raw, {
    fields: { deliveryCount: null, firstAcquirer: null },
    deliveryAnnotations: { drop: () => true },
  });

/** A queue can be set to discard without telling the publisher, so its counters are read around each batch. */
export function queueSender({ vpn, port }: BrowseParts, name: string): MessageSender {
  const read = (signal: AbortSignal) => readQueue(vpn, name, signal, 'queues');
  const open = async (signal: AbortSignal): Promise<MessageSender> => {
    const sender = await openAmqpSender(
      port.pool,
      async () => ({ address: addressOf((await read(signal)).name) }),
      signal,
    );
    return {
      close: () => sender.close(),
      async send(messages, signal) {
        const before = await settle(read(signal).then((queue) => (requireReceptive(null, queue), queue)));
        if (!before.ok) {
          return {
            outcomes: messages.map(() => ({ status: 'unsent', reason: before.error.problem })),
            failure: before.error,
          };
        }
        const { outcomes, failure } = await sender.send(messages, signal);
        const after = await settle(read(AbortSignal.timeout(30_000)));
        const refused = outcomes.filter(({ status }) => status === 'rejected').length;
        const discarded = after.ok ? (turnedAway(after.value.native) ?? 0) - (turnedAway(before.value.native) ?? 0) : 0;
        if (after.ok && discarded <= refused) return { outcomes, failure };
        const sign = after.ok ? 'discarded a message just then, which may be this one' : 'could not be read afterwards';
        const doubt: SendOutcome = { status: 'unknown', reason: `the broker accepted it, but ${name} ${sign}` };
        return { outcomes: outcomes.map((each) => (each.status === 'accepted' ? doubt : each)), failure };
      },
    };
  };
  return senderByTransport(
    () => 'amqp',
    (_, signal) => open(signal),
  );
}

export function solaceSending(parts: BrowseParts): Sending {
  const read = ({ name, scope }: QueueKey, signal: AbortSignal) =>
    readQueue(parts.vpn, name, signal, scope ?? 'queues');
  return {
    exactUnavailable: () => null,
    targetProblem: (target) => ('queue' in target && target.queue.scope !== undefined ? queuesOnly() : null),
    open: (target) => queueSender(parts, nameOf(target)),
    added: (queues, signal) => Promise.all(queues.map(async (queue) => (await read(queue, signal)).added ?? 0)),
    // SEMP lists a message under ids of the broker's own.
    keepsId: () => false,
    encode,
    forResend,
    edited: (raw, edited) => spliceEdits(forResend(raw), encode(edited)),
    decode: decodeDelivered,
    routingTypeOf: () => null,
    mayBeDuplicate: () => false,

    async caveats(queues, signal) {
      if (queues.some(({ scope }) => scope !== undefined)) throw queuesOnly();
      for (const queue of queues) requireReceptive(null, await read(queue, signal));
      return [];
    },
  };
}
