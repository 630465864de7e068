/** The broker acknowledges messages that it drops, and other producers move its counters. So what was sent is looked for. */
import * as z from 'zod';
import type { SendOutcome, SendResult } from '../../../../core/capabilities/sending';
import { settle } from '../../../../core/errors';
import type { Envelope } from '../../../../core/message/message';
import { groupsOf, inSlices } from '../../../../core/slices';
import type { QueueKey } from '../../../../core/topology';
import { blankQueue } from '../../../native';
import { lookFor } from '../../../afterWrite';
import { allOf } from '../../filter';
import { queueResource } from '../../management';
import { wholeNumber } from '../../messages/browseRow';
import { decodeHead } from '../../messages/delivered';
import { listAll } from '../../messages/listing';
import { idKey } from '../../messages/messageIds';
import { filterForIds } from '../../messages/narrowFilter';
import { QueueControl, readReply } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';

const intakeSchema = z.object({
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
export type Intake = z.infer<typeof intakeSchema>;

const perFilter = 1000;

export async function readIntake({ management }: ArtemisNode, queue: QueueKey, signal: AbortSignal): Promise<Intake> {
  const reply = await management.read(queueResource(queue), Object.keys(intakeSchema.shape), signal);
  return readReply(intakeSchema, reply, 'state of a queue');
}

const keyOf = (message: Envelope) => `${message.timestamp ?? 0} ${idKey(message)}`;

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
    const times = some.map(({ timestamp }) => timestamp ?? 0);
    const filter = allOf(`AMQTimestamp BETWEEN ${Math.min(...times)} AND ${Math.max(...times)}`, filterForIds(some));
    for await (const page of listAll(control, filter)) {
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

/**
 * Makes unknown each accepted message that is not on the queue, unless it may have left in the ordinary way.
 * Where the queue's own counter is short too, that is left to the caller, who knows the likely cause.
 */
export async function readBack(
  node: ArtemisNode,
  queue: QueueKey,
  before: Intake,
  sent: readonly Uint8Array[],
  { outcomes, failure }: SendResult,
): Promise<SendResult> {
  const signal = AbortSignal.timeout(10 * node.endpoint.timeoutMs);
  const accepted = [...sent.entries()].filter(([at]) => outcomes[at]?.status === 'accepted');
  if (accepted.length === 0) return { outcomes, failure };
  let missing = accepted.map(([at]) => at);
  let isShort = false;
  const heads = await inSlices(accepted, ([, raw]) => [decodeHead(raw)], signal);
  const look = async () => {
    const found = await findWaiting(node, queue, heads, signal);
    missing = accepted.filter((_, index) => !found[index]).map(([at]) => at);
    const now = await readIntake(node, queue, signal);
    const grown = (key: Exclude<keyof Intake, 'ID' | 'Enabled' | 'LastValue'>) => now[key] - before[key];
    const departed = grown('MessagesAcknowledged') + grown('MessagesExpired') + grown('MessagesKilled');
    const displaces = now.LastValue || now.RingSize >= 0;
    const elsewhere = displaces ? Infinity : departed + now.DeliveringCount + now.ScheduledCount;
    isShort = grown('MessagesAdded') < accepted.length;
    const hasTaken = now.ID === before.ID && before.Enabled && now.Enabled && !isShort;
    return missing.length === 0 || (hasTaken && missing.length <= elsewhere) || undefined;
  };
  const seen = await settle(lookFor(look));
  if (seen.ok ? seen.value || isShort : seen.error.kind === 'not-permitted') return { outcomes, failure };
  const reason = seen.ok ? `it is not on ${queue.name}` : `${queue.name} could not be read afterwards`;
  const doubt: SendOutcome = { status: 'unknown', reason: `the broker accepted it, but ${reason}` };
  const doubted = new Set(missing);
  return { outcomes: outcomes.map((outcome, at) => (doubted.has(at) ? doubt : outcome)), failure };
}
