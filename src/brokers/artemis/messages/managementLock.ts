import { cancelled } from '../../../base/errors';
import type { Management } from '../management';

const lastInLine = new WeakMap<Management, Promise<unknown>>();

/**
 * Browses, counts and message writes share one broker-wide lock, and a call that waits for it for a minute fails.
 * So ours wait here instead, where a cancel is immediate. `work` must not come back here.
 */
export function underManagementLock<T>(
  management: Management,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  if (signal.aborted) return Promise.reject(cancelled());
  return new Promise((resolve, reject) => {
    const abort = () => reject(cancelled());
    signal.addEventListener('abort', abort);
    const turn = (lastInLine.get(management) ?? Promise.resolve()).then(() => {
      signal.removeEventListener('abort', abort);
      return signal.aborted ? undefined : work().then(resolve);
    });
    lastInLine.set(management, turn.catch(reject));
  });
}
