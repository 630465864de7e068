import type { MessageSender } from '../model/capabilities/sending';
import { settle } from '../base/errors';
import { inBatches } from '../transport/sendPacing';

/**
 * One sender for messages that need different transports. They stay in order, and each transport is opened on first
 * use.
 */
export function senderByTransport<Way>(
  wayOf: (message: Uint8Array) => Way,
  open: (way: Way, signal: AbortSignal) => Promise<MessageSender>,
): MessageSender {
  const senders = new Map<Way, MessageSender>();
  return {
    send(messages, signal) {
      const ways = messages.map(wayOf);
      return inBatches(messages, signal, async (from) => {
        const way = ways[from] as Way;
        let end = from + 1;
        while (end < ways.length && ways[end] === way) end++;
        const sender = await settle(Promise.resolve(senders.get(way) ?? open(way, signal)));
        if (!sender.ok) return { outcomes: [], failure: sender.error };
        senders.set(way, sender.value);
        return sender.value.send(messages.slice(from, end), signal);
      });
    },
    async close() {
      await Promise.all([...senders.values()].map((sender) => sender.close()));
    },
  };
}
