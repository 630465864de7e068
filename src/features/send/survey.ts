import { unsafe } from '../../base/errors';
import type { OutgoingMessage } from '../../model/message/message';
import { idText } from '../../model/message/valueText';
import { clip } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { CheckedMessages } from './files/messageInput';
import type { PlannedItem } from '../../engine/writes/action';
import type { Routes } from '../../model/routing/sendRoutes';

/** Past this many, a report numbers its items rather than naming each. */
const mostNamed = 10_000;
const nameless: PlannedItem = {};

/** Works out where each message would go. One that no queue would take is skipped, and if all are, the send is refused. */
export async function survey(
  checked: CheckedMessages,
  routes: Routes,
  asSent: (message: OutgoingMessage) => OutgoingMessage,
  signal: AbortSignal,
) {
  const named = checked.count <= mostNamed;
  const varies = [...checked.addresses.keys()].map((address) => routes.dependsOnMessage(address ?? '')).includes(true);
  const rounds = named || varies ? checked.repeat : 1;
  const items: PlannedItem[] = [];
  const reach = new Map<string, Queue>();
  let skipped = 0;
  let nextStep: string | undefined;
  for await (const { message: given, label } of checked.envelopes(rounds, signal)) {
    const message = asSent(given);
    const { queues, nowhere, doubt } = routes.of(message);
    nextStep ??= doubt;
    for (const queue of queues) reach.set(queue.name, queue);
    const messageId = idText(message.messageId);
    const target = queues.length === 1 ? queues[0]?.name : undefined;
    const item = named ? { messageId: messageId && clip(messageId, 300), target, label } : nameless;
    items.push(nowhere ? { ...item, skip: nowhere } : item);
    if (nowhere) skipped++;
  }
  if (skipped === items.length) {
    const what = checked.count === 1 ? 'The message was not sent' : 'Nothing was sent. For the first message';
    throw unsafe(`${what}: ${items[0]?.skip}.`, `Preview Route shows where it stops. ${nextStep ?? ''}`.trim());
  }
  const times = checked.count / items.length;
  const all = times === 1 || skipped === 0 ? items : Array.from({ length: times }, () => items).flat();
  return {
    items: named || skipped > 0 ? all : checked.count,
    /** How many are not skipped. */
    sendable: checked.count - skipped * times,
    /** Every queue that any of them could reach. */
    reach: [...reach.values()],
  };
}
