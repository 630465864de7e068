import type { Schemas } from '../../model/body/schema';
import type { BrowsePlan, DialledPort, Scanner, ScanProtocol } from '../../model/capabilities/scanning';
import type { Endpoint } from '../../model/connection/endpoint';
import { groupsOf } from '../../base/yielding';
import type { ScanThread } from './scanThread';
import { type Budget, fromFailure, type Item, type Step, type Task } from './threadProtocol';

/** Counts the messages of a scan. */
export interface ScanTally {
  budget(): Budget;
  /** How many messages the current queue will give. */
  expect(count: number): void;
  take(step: Step): void;
}

const checkMs = 2000;
/** Items are copied to the thread, and the host does nothing else meanwhile. */
const feedItems = 250;

/** Drives the scan thread through the messages of one queue after another. */
export class ThreadReader implements Scanner {
  private readonly proven = new Map<ScanProtocol, Endpoint>();
  private sent: Schemas | undefined;

  constructor(
    private readonly thread: ScanThread,
    private readonly tally: ScanTally,
    private readonly signal: AbortSignal,
    /** Called when the budget is spent. It resolves once there is a new one, and rejects to end the scan. */
    private readonly rest?: () => Promise<void>,
  ) {}

  /** The schemas are copied to the thread once, however many queues follow. */
  async begin(task: Task, schemas: Schemas): Promise<void> {
    await this.thread.call(this.signal, 'begin', task, schemas === this.sent ? undefined : schemas);
    this.sent = schemas;
  }

  async dial(
    protocol: ScanProtocol,
    endpoint: Endpoint,
    clientPrefix: string,
    prove: (port: DialledPort) => Promise<void>,
  ): Promise<void> {
    if (this.proven.get(protocol) === endpoint) return;
    this.proven.delete(protocol);
    await prove(await this.thread.call(this.signal, 'dial', protocol, endpoint, clientPrefix));
    this.proven.set(protocol, endpoint);
  }

  async browse(protocol: ScanProtocol, plan: BrowsePlan, check?: () => Promise<void>): Promise<number> {
    try {
      await this.thread.call(this.signal, 'attach', protocol, plan);
      return await this.drain(check);
    } catch (error) {
      this.proven.clear();
      await this.thread.call(this.signal, 'hangUp').catch(() => undefined);
      throw error;
    }
  }

  expect(count: number): void {
    this.tally.expect(count);
  }

  async read(items: readonly Item[]): Promise<void> {
    for (const some of groupsOf(items, feedItems)) {
      await this.thread.call(this.signal, 'feed', some);
      await this.drain();
    }
  }

  private async drain(check?: () => Promise<void>): Promise<number> {
    let checkedAt = Date.now();
    for (let seen = 0; ;) {
      const step = await this.thread.call(this.signal, 'step', this.tally.budget());
      seen += step.seen;
      this.tally.take(step);
      if (step.failure) throw fromFailure(step.failure);
      if (step.state === 'end') return seen;
      if (step.state === 'full' || Date.now() - checkedAt > checkMs) {
        await check?.();
        checkedAt = Date.now();
      }
      if (step.state === 'full') await this.rest?.();
    }
  }
}
