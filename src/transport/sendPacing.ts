/** The waits that every sender shares. */
import type { SendOutcome, SendResult } from '../model/capabilities/sending';
import { cancelled, QueuescopeError } from '../base/errors';

/** A broker lets a producer send at once unless it holds it back, so this need not be as long as other time-outs. */
export const creditWaitMs = 10_000;
/** How long the answers that are still due are waited for after a cancel. */
export const cancelGraceMs = 2000;
/** The slowest upload that still counts as progress, in bytes a millisecond. */
export const slowestUpload = 128;

export function heldBack(address: string, waitedMs: number): QueuescopeError {
  const problem = `The broker took no message for ${address} within ${Math.round(waitedMs / 100) / 10} s: it is holding its producers back.`;
  return new QueuescopeError(
    'timeout',
    problem,
    "Check whether the address is blocked or full, and whether the broker's disk is.",
  );
}

/** Runs `work` with a signal that aborts a little after `signal` does. */
export async function withGrace<T>(signal: AbortSignal, work: (late: AbortSignal) => Promise<T>): Promise<T> {
  const late = new AbortController();
  const start = () => setTimeout(() => late.abort(), cancelGraceMs).unref();
  signal.addEventListener('abort', start);
  try {
    return await work(late.signal);
  } finally {
    signal.removeEventListener('abort', start);
  }
}

/** Sends batch after batch until one fails. A batch gives an outcome for each message that it tried, at least one. */
export async function inBatches<T>(
  messages: readonly T[],
  signal: AbortSignal,
  sendBatch: (from: number) => Promise<SendResult>,
): Promise<SendResult> {
  const outcomes: SendOutcome[] = [];
  let failure: QueuescopeError | null = null;
  let isRefused = false;
  while (outcomes.length < messages.length && !failure && !isRefused) {
    const batch = signal.aborted ? { outcomes: [], failure: cancelled() } : await sendBatch(outcomes.length);
    outcomes.push(...batch.outcomes);
    failure = batch.failure;
    isRefused = batch.outcomes.some(({ status }) => status !== 'accepted');
  }
  const reason = failure?.problem ?? 'an earlier one failed';
  return { outcomes: messages.map((_, at) => outcomes[at] ?? { status: 'unsent', reason }), failure };
}

/** The leading items that fit both limits, and at least one. */
export function leading<T>(
  items: readonly T[],
  from: number,
  most: { count: number; bytes: number },
  sizeOf: (item: T) => number,
): T[] {
  let bytes = 0;
  const some = items.slice(from, from + most.count);
  const past = some.findIndex((item) => (bytes += sizeOf(item)) > most.bytes);
  return past < 0 ? some : some.slice(0, Math.max(1, past));
}
