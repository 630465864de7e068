/** The broker acknowledges messages that it drops, and other producers move its counters. So what was sent is looked for. */
import * as z from 'zod';
import type { SendOutcome, SendResult } from '../../../../model/capabilities/sending';
import { recover, settle, unwrap } from '../../../../base/errors';
import type { Envelope } from '../../../../model/message/message';
import { groupsOf, inSlices } from '../../../../base/yielding';
import type { QueueKey } from '../../../../model/topology';
import { blankQueue } from '../../../native';
import { lookFor } from '../../../afterWrite';
import { allOf } from '../../filter';
import { queueResource } from '../../management';
import { wholeNumber } from '../../messages/browseRow';
import { countMatching } from '../../messages/counting';
import { headOfSent } from '../../messages/delivered';
import { listScheduled } from '../../messages/heldMessages';
import { listAll } from '../../messages/listing';
import { idCondition, idKey } from '../../messages/messageIds';
import { filterForIds } from '../../messages/narrowFilter';
import { QueueControl, readReply } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { has } from '../../versions';
import { readQueueFacts } from '../messages/queueFacts';

const countersSchema = z.object({
  ID: wholeNumber,
  Enabled: z.boolean(),
  LastValue: z.boolean(),
  RingSize: z.number(),
  MessagesAdded: z.number(),
  MessagesAcknowledged: z.number(),
  MessagesExpired: z.number(),
  MessagesKilled: z.number(),
  DeliveringCount: z.number(),
  ScheduledCount: z.number(),
});
export type QueueCounters = z.infer<typeof countersSchema>;

const perFilter = 1000;

export async function readQueueCounters(
  { management }: ArtemisNode,
  queue: QueueKey,
  signal: AbortSignal,
): Promise<QueueCounters> {
  const reply = await management.read(queueResource(queue), Object.keys(countersSchema.shape), signal);
  return readReply(countersSchema, reply, 'state of a queue');
}

const keyOf = (message: Envelope) => `${message.timestamp ?? 0} ${idKey(message)}`;

function filterFor(node: ArtemisNode, messages: readonly Envelope[]): string {
  const times = messages.map(({ timestamp }) => timestamp ?? 0);
  return allOf(`AMQTimestamp BETWEEN ${Math.min(...times)} AND ${Math.max(...times)}`, filterForIds(node, messages));
}

/** Whether the queue holds exactly as many with their ids and times as were sent. A count costs far less than rows. */
async function countsAll(node: ArtemisNode, queue: QueueKey, messages: readonly Envelope[], signal: AbortSignal) {
  if (!has(node, 'countsWholeQueue') || messages.some((message) => idCondition(node, message) === null)) return false;
  const control = new QueueControl(node, { ...blankQueue, ...queue }, signal);
  const groups = [...groupsOf(messages, perFilter)];
  if (groups.some((some) => filterForIds(node, some) === '')) return false;
  const filter = groups.map((some) => `(${filterFor(node, some)})`).join(' OR ');
  return (await countMatching(control, filter)) === messages.length;
}

/** For each message, whether one with its id and time is waiting. Of several alike, as many count as are there. */
export async function findWaiting(
  node: ArtemisNode,
  queue: QueueKey,
  messages: readonly Envelope[],
  signal: AbortSignal,
): Promise<boolean[]> {
  const control = new QueueControl(node, { ...blankQueue, ...queue }, signal);
  const waiting = new Map<string, Set<string>>();
  for (const some of groupsOf(messages, perFilter)) {
    for await (const page of listAll(control, filterFor(node, some))) {
      for (const { row } of page)
        waiting.set(keyOf(row), (waiting.get(keyOf(row)) ?? new Set<string>()).add(row.brokerId));
    }
  }
  const left = new Map([...waiting].map(([key, ids]) => [key, ids.size]));
  return messages.map((message) => {
    const count = left.get(keyOf(message)) ?? 0;
    left.set(keyOf(message), count - 1);
    return count > 0;
  });
}

/** Marks as unknown each accepted message that the queue may have dropped. */
export async function readBack(
  node: ArtemisNode,
  queue: QueueKey,
  before: QueueCounters,
  sent: readonly Uint8Array[],
  { outcomes, failure }: SendResult,
): Promise<SendResult> {
  const accepted = sent.filter((_, at) => outcomes[at]?.status === 'accepted');
  const heads = await inSlices(accepted, (raw) => [headOfSent(raw)]);
  const doubts = (await doubtsAbout(node, queue, before, heads)).values();
  const judge = (outcome: SendOutcome): SendOutcome => {
    const reason = outcome.status === 'accepted' && doubts.next().value;
    return reason ? { status: 'unknown', reason } : outcome;
  };
  return { outcomes: outcomes.map(judge), failure };
}

/**
 * A reason for each message that is not on the queue, unless it may have left in the ordinary way.
 * Where the queue's own counter is short too, that is left to the caller, who knows the likely cause.
 */
export async function doubtsAbout(
  node: ArtemisNode,
  queue: QueueKey,
  before: QueueCounters,
  messages: readonly Envelope[],
): Promise<(string | null)[]> {
  if (messages.length === 0) return [];
  const signal = AbortSignal.timeout(10 * node.endpoint.timeoutMs);
  let found = messages.map(() => false);
  let isShort = false;
  const look = async () => {
    const hasAll = await countsAll(node, queue, messages, signal).catch(
      recover(false, 'not-permitted', 'broker', 'limit'),
    );
    if (hasAll) return true;
    found = await findWaiting(node, queue, messages, signal);
    const missing = found.filter((each) => !each).length;
    const now = await readQueueCounters(node, queue, signal);
    const grown = (key: Exclude<keyof QueueCounters, 'ID' | 'Enabled' | 'LastValue'>) => now[key] - before[key];
    const departed = grown('MessagesAcknowledged') + grown('MessagesExpired') + grown('MessagesKilled');
    const displaces = now.LastValue || now.RingSize >= 0;
    const elsewhere = displaces ? Infinity : departed + now.DeliveringCount + now.ScheduledCount;
    isShort = grown('MessagesAdded') < messages.length;
    const hasTaken = now.ID === before.ID && before.Enabled && now.Enabled && !isShort;
    return missing === 0 || (hasTaken && missing <= elsewhere) || undefined;
  };
  const seen = await settle(lookFor(look));
  if (seen.ok ? seen.value || isShort : seen.error.kind === 'not-permitted') return messages.map(() => null);
  const reason = seen.ok ? `it is not on ${queue.name}` : `${queue.name} could not be read afterwards`;
  return found.map((each) => (each ? null : `the broker accepted it, but ${reason}`));
}

/**
 * For each message that the broker has just accepted, whether the queue may have dropped it. A queue drops only in
 * states that management shows, so only in those are the messages looked for, and then one that is not seen counts.
 */
export async function mayHaveDropped(
  node: ArtemisNode,
  queue: QueueKey,
  messages: readonly Envelope[],
  { duplicate = false, signal }: { duplicate?: boolean; signal: AbortSignal },
): Promise<boolean[]> {
  const look = async () => {
    const [now] = await readQueueFacts(node, [{ ...blankQueue, ...queue }], signal);
    const isUnread = now.ConsumerCount === 0;
    const drops = now.fullPolicy === 'DROP' || now.settings.text('pageFullMessagePolicy') === 'DROP';
    const isFull =
      now.store.Paging || now.store.AddressSize > 0.8 * (now.settings.positive('maxSizeBytes') ?? Infinity);
    const mayDrop =
      !now.Enabled || (isUnread && (duplicate || now.PurgeOnNoConsumers)) || (drops && (isFull || isUnread));
    if (!mayDrop) return [];
    const scheduled = now.ScheduledCount > 0 ? await listScheduled(new QueueControl(node, now.queue, signal)) : [];
    const later = new Set(scheduled.map(({ row }) => keyOf(row)));
    const found = await findWaiting(node, queue, messages, signal);
    return messages.map((message, at) => !found[at] && !later.has(keyOf(message)));
  };
  const dropped = await settle(look());
  return !dropped.ok && dropped.error.kind === 'not-permitted' ? [] : unwrap(dropped);
}
