import type { StepResult } from '../../../../model/capabilities/messageWrites';
import type { Outcome, QueuescopeError } from '../../../../base/errors';
import { done, failed, skipped, unknown } from '../../../../model/job';
import type { MessageRow } from '../../../../model/message/message';
import type { Queue } from '../../../../model/topology';
import { type Argument, queueResource } from '../../management';
import { underManagementLock } from '../../messages/managementLock';
import type { ArtemisNode } from '../../node';

export const signatures = {
  remove: 'removeMessage(long)',
  move: 'moveMessage(long,java.lang.String,boolean)',
  copy: 'copyMessage(long,java.lang.String)',
  retry: 'retryMessage(long)',
  expire: 'expireMessage(long)',
  'dead-letter': 'sendMessageToDeadLetterAddress(long)',
  'deliver-now': 'deliverScheduledMessage(long)',
  'cancel-scheduled': 'removeMessage(long)',
  purge: 'removeAllMessages()',
};

export const gone = skipped('it was no longer there: it was consumed, moved or expired, or a consumer holds it');

/** The target is missing, and the management lock was not to be had. */
const beforeAnyChange = ['AMQ229049', 'AMQ229245'];

/** One call for each message, in one round trip. `notFound` is the result where the broker answers false. */
export async function callById(
  { management }: ArtemisNode,
  queue: Queue,
  call: { signature: string; rows: readonly MessageRow[]; args?: Argument[]; notFound?: StepResult },
  signal: AbortSignal,
): Promise<StepResult[]> {
  const { signature, rows, args = [], notFound = gone } = call;
  if (rows.length === 0) return [];
  const resource = queueResource(queue);
  const requests = rows.map(({ brokerId }) => ({ resource, signature, args: [BigInt(brokerId), ...args] }));
  const outcomes = await underManagementLock(management, signal, () => management.batch(requests, signal));
  return outcomes.map((outcome: Outcome<unknown>) =>
    outcome.ok ? (outcome.value === false ? notFound : done) : resultOfError(outcome.error),
  );
}

/** An exception can print the message that it concerns, so only its code is kept. */
export function resultOfError({ kind, code }: QueuescopeError): StepResult {
  if (kind === 'not-permitted') return failed('it is not permitted to your user on the broker');
  if (kind === 'not-found') return failed('its queue no longer exists');
  if (kind === 'unsupported') return failed('this version of the broker cannot do it');
  if (code && beforeAnyChange.includes(code)) return failed(`the broker refused it (${code})`);
  return unknown(`the broker answered with an error${code ? ` (${code})` : ''}, which its log explains`);
}

/** Runs `send` on the entries that have no result yet, and gives all results in order. */
export async function exceptSettled<T>(
  entries: readonly T[],
  settled: readonly (StepResult | null)[],
  send: (open: T[]) => Promise<StepResult[]>,
): Promise<StepResult[]> {
  const results = (await send(entries.filter((_, index) => !settled[index]))).values();
  return entries.map((_, index) => settled[index] ?? results.next().value ?? unknown('the broker gave no answer'));
}
