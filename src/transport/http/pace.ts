import pLimit, { type LimitFunction } from 'p-limit';
import { inTurn, sleep } from '../../base/waiting';

/**
 * Lets at most `most` requests reach a server in any `windowMs`. A request keeps its slot until a whole window after it
 * has ended, so the limit holds where they arrive, however long each was on its way.
 */
export class RequestPace {
  private readonly limit: LimitFunction;
  /** When each unused slot becomes free, soonest first. */
  private readonly freeAt: number[];
  private half: RequestPace | undefined;

  constructor(
    private readonly most: number,
    private readonly windowMs = 1000,
  ) {
    this.limit = pLimit(most);
    this.freeAt = Array<number>(most).fill(0);
  }

  /** For work of one request that nobody waits for. All such work takes half of the allowance at most. */
  inBackground<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return (this.half ??= new RequestPace(Math.ceil(this.most / 2), this.windowMs)).run(work, signal);
  }

  run<T>(request: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return inTurn(this.limit, signal, async () => {
      const wait = (this.freeAt.shift() ?? 0) - performance.now();
      try {
        if (wait > 0) await sleep(wait, signal);
        return await request();
      } finally {
        this.freeAt.push(performance.now() + this.windowMs);
      }
    });
  }
}
