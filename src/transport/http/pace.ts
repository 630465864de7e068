import { setMaxListeners } from 'node:events';
import { cancelled } from '../../base/errors';

/**
 * Lets at most `most` requests reach a server in any `windowMs`. A request keeps its place until a whole window after
 * it has ended, so the limit holds where they arrive, however long each was on its way.
 */
export class RequestPace {
  private free: number;
  private readonly waiting = new Set<() => void>();
  private readonly timers = new Set<NodeJS.Timeout>();

  constructor(
    most: number,
    private readonly windowMs = 1000,
  ) {
    this.free = most;
  }

  async run<T>(request: () => Promise<T>, signal: AbortSignal): Promise<T> {
    await this.take(signal);
    try {
      return await request();
    } finally {
      const timer = setTimeout(() => this.release(timer), this.windowMs);
      this.timers.add(this.waiting.size > 0 ? timer : timer.unref());
    }
  }

  private async take(signal: AbortSignal): Promise<void> {
    if (signal.aborted) throw cancelled();
    if (this.free > 0) return void this.free--;
    // A timer keeps the process alive only while someone waits for it.
    for (const timer of this.timers) timer.ref();
    await new Promise<void>((resolve, reject) => {
      const admit = () => resolve(signal.removeEventListener('abort', leave));
      const leave = () => {
        this.waiting.delete(admit);
        reject(cancelled());
      };
      this.waiting.add(admit);
      setMaxListeners(0, signal);
      signal.addEventListener('abort', leave, { once: true });
    });
  }

  private release(timer: NodeJS.Timeout): void {
    this.timers.delete(timer);
    const [next] = this.waiting;
    if (!next) return void this.free++;
    this.waiting.delete(next);
    next();
  }
}
