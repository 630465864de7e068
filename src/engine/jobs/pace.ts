import { setTimeout as sleep } from 'node:timers/promises';

const firstStep = 20;
const largestStep = 2000;
/** A job that has fallen behind its rate makes up no more than this, so that consumers get no burst. */
const mostCatchUpMs = 500;
const stepsPerSecond = 10;

const systemClock = {
  now: () => performance.now(),
  sleep: (ms: number, signal: AbortSignal): Promise<void> => sleep(ms, undefined, { signal }),
};

/**
 * Decides when a job's next step goes, and how large it is. An interruption leaves at most one step's outcome unknown.
 */
export class Pace {
  private size = firstStep;
  /** When the next item is due. */
  private due: number | undefined;

  constructor(
    private readonly ratePerSecond: number | null,
    private readonly clock = systemClock,
  ) {}

  async next(most: number, signal: AbortSignal): Promise<number> {
    if (this.ratePerSecond === null) return Math.min(most, this.size);
    if (this.due === undefined) return Math.min(most, 1);
    const gap = 1000 / this.ratePerSecond;
    this.due = Math.max(this.due, this.clock.now() - mostCatchUpMs);
    const least = Math.min(most, this.size, Math.ceil(this.ratePerSecond / stepsPerSecond));
    const wait = this.due + (least - 1) * gap - this.clock.now();
    if (wait > 0) await this.clock.sleep(wait, signal);
    return Math.min(most, this.size, Math.max(least, Math.floor((this.clock.now() - this.due) / gap) + 1));
  }

  /** Steps grow while they are quick, and shrink well before one could time out. */
  took(count: number, startedAt: number): void {
    const elapsed = this.clock.now() - startedAt;
    if (elapsed > 2000) this.size = Math.ceil(count / 2);
    else if (elapsed < 700 && count >= this.size) this.size = Math.min(largestStep, this.size * 3);
    if (this.ratePerSecond !== null) this.due = (this.due ?? startedAt) + (count * 1000) / this.ratePerSecond;
  }
}
