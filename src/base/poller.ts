import { isKind } from './errors';

const longestWaitMs = 5 * 60_000;

/** Repeats work with a pause between runs. Runs never overlap, errors back it off, and a failed login ends it. */
export class Poller {
  private timer: NodeJS.Timeout | undefined;
  private running: AbortController | undefined;
  private active = false;
  private failures = 0;

  /** `intervalMs` is called before each pause. A result of 0 stops the polling. */
  constructor(
    private readonly work: (signal: AbortSignal) => Promise<unknown>,
    private readonly intervalMs: () => number,
  ) {}

  /** Restarts the pause. With `now`, the work runs first. */
  start({ now = false } = {}): void {
    this.active = true;
    this.failures = 0;
    if (this.running) return;
    clearTimeout(this.timer);
    if (now) void this.run();
    else this.schedule();
  }

  stop(): void {
    this.active = false;
    clearTimeout(this.timer);
    this.running?.abort();
  }

  private schedule(): void {
    const interval = this.active ? this.intervalMs() : 0;
    if (interval <= 0) return;
    const wait = Math.min(interval * 2 ** this.failures, Math.max(interval, longestWaitMs));
    this.timer = setTimeout(() => void this.run(), wait);
  }

  private async run(): Promise<void> {
    this.running = new AbortController();
    try {
      await this.work(this.running.signal);
      this.failures = 0;
    } catch (error) {
      if (isKind(error, 'login', 'policy')) this.active = false;
      else if (!isKind(error, 'cancelled')) this.failures++;
    }
    this.running = undefined;
    this.schedule();
  }
}
