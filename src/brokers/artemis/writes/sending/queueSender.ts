/** Sends to one queue and no other. Where no send can do that, the broker copies the messages over from a scratch queue. */
import type { MessageSender, SendOutcome, SendResult } from '../../../../model/capabilities/sending';
import { type QueuescopeError, settle, unsafe } from '../../../../base/errors';
import type { Message } from '../../../../model/message/message';
import type { Queue, QueueKey } from '../../../../model/topology';
import { wireFormOf } from '../../../../transport/wireForm';
import { senderByTransport } from '../../../senderByTransport';
import { headOfSent } from '../../messages/delivered';
import type { MessagingPorts } from '../../messages/messagingPorts';
import type { ArtemisNode } from '../../node';
import { callById, signatures } from '../messages/byId';
import { listScratch, withTemporaryQueue } from '../scratchQueue';
import type { ArtemisTarget } from './linkTarget';
import { has } from '../../versions';

/** `route` gives the address to send a message to, or `null` for the detour. */
export function queueSender(
  node: ArtemisNode,
  ports: MessagingPorts,
  queue: QueueKey,
  route: (message: Message, overCore: boolean) => string | null,
  open: (target: ArtemisTarget) => MessageSender,
): MessageSender {
  // An older broker drops what is marked for the other kind of queue, and a newer one puts no queue on a temporary topic.
  const multicast = !has(node, 'sendMeetsDiverts') && queue.routingType === 'multicast';
  const detour: MessageSender = {
    async send(messages, signal) {
      const sent = await settle(
        withTemporaryQueue(ports, multicast, signal, (scratch) =>
          sendByDetour(node, { scratch, queue }, messages, open, signal),
        ),
      );
      return sent.ok
        ? sent.value
        : { outcomes: messages.map(() => ({ status: 'unsent', reason: sent.error.problem })), failure: sent.error };
    },
    close: () => Promise.resolve(),
  };
  return senderByTransport(
    (raw) => route(headOfSent(raw), wireFormOf(raw) === 'core'),
    (via) => Promise.resolve(via === null ? detour : open({ queue, via })),
  );
}

/** It rejects only before anything has left the scratch queue. */
async function sendByDetour(
  node: ArtemisNode,
  { scratch, queue }: { scratch: Queue; queue: QueueKey },
  messages: readonly Uint8Array[],
  open: (target: ArtemisTarget) => MessageSender,
  cancel: AbortSignal,
): Promise<SendResult> {
  const signal = AbortSignal.timeout(10 * node.endpoint.timeoutMs);
  const all = (outcome: SendOutcome, failure: QueuescopeError | null) => ({
    outcomes: messages.map(() => outcome),
    failure,
  });
  const sender = open({ queue: scratch });
  const { failure } = await sender.send(messages, cancel).finally(() => sender.close());
  const rows = await listScratch(node, scratch, signal);
  if (rows.length !== messages.length) throw failure ?? unsafe('The scratch queue on the way did not keep them all.');
  const call = has(node, 'copyById')
    ? { signature: signatures.copy, args: [queue.name] }
    : { signature: signatures.move, args: [queue.name, false] };
  const results = await settle(callById(node, scratch, { ...call, rows }, signal));
  if (!results.ok) return all({ status: 'unknown', reason: results.error.problem }, results.error);
  if (results.value.every(({ outcome }) => outcome === 'done')) return all({ status: 'accepted' }, null);
  // The scratch queue sorts by priority, so a result that differs from the others cannot be tied to its message.
  const refused = results.value.every(({ outcome }) => outcome === 'failed');
  const reason = (refused && results.value[0]?.reason) || 'the broker passed on only some from the scratch queue';
  return all({ status: refused ? 'rejected' : 'unknown', reason }, null);
}
