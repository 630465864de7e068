import type { SendOutcome } from '../model/capabilities/sending';
import { isKind, type QueuescopeError, settle, turnedAway, unexpectedReply } from '../base/errors';
import { readUntil } from '../base/waiting';
import { done, failed, type ItemResult, unknown } from '../model/job';

/** How long to wait for the effect of a write that the broker has acknowledged. */
const effectWithinMs = 2000;

/** Reads until `look` gives something, and gives `undefined` when time is up. */
export function lookFor<T>(look: () => Promise<T | undefined>): Promise<T | undefined> {
  return readUntil(look, (seen) => seen !== undefined, { withinMs: effectWithinMs, everyMs: 200 });
}

/**
 * Waits for `shows` to become true, or rejects with an error that jobs report as an unknown outcome. `lack` says what
 * is seen instead.
 */
export async function requireEffect(shows: () => Promise<boolean>, lack: string): Promise<void> {
  const seen = await settle(lookFor(async () => (await shows()) || undefined));
  if (seen.ok && seen.value) return;
  const problem = seen.ok ? `${lack}. It may still be at work.` : `the result could not be read. ${seen.error.problem}`;
  throw unexpectedReply(`The broker took the request, but ${problem}`, 'Look at it before you try again.');
}

/** Whether every message on a queue may have arrived since `before`. `null` if the queue's depth is unknown. */
export function holdsOnlyNewer(
  before: { added: number | null },
  after: { count: number | null; added: number | null },
): boolean | null {
  if (after.count === null) return null;
  return after.count <= (before.added === null || after.added === null ? 0 : Math.max(0, after.added - before.added));
}

/** A send through management that got no answer may still have arrived. */
export function statusAfter(error: QueuescopeError): 'rejected' | 'unknown' {
  return isKind(error, 'broker', 'not-permitted', 'not-found', 'unsupported', ...turnedAway) ? 'rejected' : 'unknown';
}

export function resultOfSend(outcome: SendOutcome | undefined): ItemResult {
  if (outcome?.status === 'accepted') return done;
  if (outcome?.status === 'unknown') return unknown(outcome.reason);
  return failed(outcome?.status === 'rejected' ? outcome.reason : `it was not sent: ${outcome?.reason}`);
}
