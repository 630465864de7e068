import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { LimitFunction } from 'p-limit';
import { cancelled } from './errors';

export interface Patience {
  withinMs: number;
  everyMs?: number;
  /** A shorter first pause, which doubles until it reaches `everyMs`. */
  firstMs?: number;
  signal?: AbortSignal;
}

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal }).catch(() => Promise.reject(cancelled()));
}

/** Reads until `isDone` holds or time is up, and gives the last reading either way. It reads at least once. */
export async function readUntil<T>(
  read: () => T | Promise<T>,
  isDone: (reading: T) => boolean,
  { withinMs, everyMs = 50, firstMs = everyMs, signal }: Patience,
): Promise<T> {
  const deadline = performance.now() + withinMs;
  for (let pause = firstMs; ; pause = Math.min(everyMs, pause * 2)) {
    const reading = await read();
    if (isDone(reading) || performance.now() > deadline) return reading;
    await sleep(pause, signal);
  }
}

/**
 * Queues `work` behind `limit`. A cancel rejects at once while the work is queued; running work must check the signal
 * itself.
 */
export function inTurn<T>(limit: LimitFunction, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = () => reject(cancelled());
    if (signal.aborted) return leave();
    setMaxListeners(0, signal);
    signal.addEventListener('abort', leave);
    limit(async () => {
      signal.removeEventListener('abort', leave);
      if (!signal.aborted) resolve(await work());
    }).catch(reject);
  });
}
