import pLimit, { type LimitFunction } from 'p-limit';
import { inTurn } from '../../../base/waiting';
import type { Management } from '../management';

const locks = new WeakMap<Management, LimitFunction>();

/**
 * Browses, counts and message writes share one broker-wide lock, and a call that waits for it for a minute fails. So
 * ours wait here instead, where a cancel is immediate. Not reentrant: `work` must not take the lock again.
 */
export function underManagementLock<T>(
  management: Management,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const lock = locks.get(management) ?? pLimit(1);
  locks.set(management, lock);
  return inTurn(lock, signal, work);
}
