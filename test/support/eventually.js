import { setTimeout as delay } from 'node:timers/promises';

/** Runs `check` until it stops throwing, and returns its result. Past the deadline its last error is thrown. */
export async function eventually(check, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 20; ; pause = Math.min(pause * 2, 250)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await delay(pause);
    }
  }
}
