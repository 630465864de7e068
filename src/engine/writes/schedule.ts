import { Emitter, type Subscription } from '../../base/emitter';
import { notFound, toQueuescopeError, invalid } from '../../base/errors';
import { hasEnded, type Job, type JobReport } from '../../model/job';
import type { Caller, Log } from '../host';
import type { HeldJob } from '../jobs/heldJob';
import type { JobStore } from '../jobs/jobStore';
import type { ReadSide } from '../readSide';

const lookEveryMs = 10_000;
/** A timer that fires later than this means that the machine slept. */
const graceMs = 30_000;
/** How long a job that has just come due is left to the window that has its timer. */
const headStartMs = 2000;

/** Starts scheduled jobs on time, in one window, and never late. */
export class Schedule {
  private readonly missed = new Emitter<Job>();
  /** Fires once in each window, for a job whose time passed while nothing could run it, and that waits for the user. */
  readonly onDidMiss = this.missed.event;
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly announced = new Set<string>();
  private poll: NodeJS.Timeout | undefined;
  private subscription: Subscription | undefined;
  private disposed = false;
  private lookedAt = Infinity;

  /** `run` takes a job that is due to its end. */
  constructor(
    private readonly store: JobStore,
    private readonly engine: Pick<ReadSide, 'registry' | 'renames'>,
    private readonly run: (held: HeldJob, caller: Caller, onRequest: boolean) => Promise<void>,
    private readonly log: Log,
  ) {}

  /** Watches for what other windows schedule, and for connections that load. It asks no broker. */
  start(): void {
    const look = () => this.inBackground(this.look());
    this.poll = setInterval(look, lookEveryMs).unref();
    this.subscription = this.engine.registry.onDidChange(look);
    look();
  }

  async missedJobs(): Promise<Job[]> {
    await this.look();
    return (await this.store.list()).filter((job) => job.missed && this.profileOf(job));
  }

  /**
   * For a scheduled job, missed or not. It asks nothing: the job was confirmed when it was scheduled. One that cannot
   * start is refused, and goes on waiting.
   */
  async runNow(id: string, caller: Caller): Promise<JobReport> {
    await this.store.get(id);
    if (await this.runWaiting(id, caller, true)) return this.store.report(id);
    throw invalid('This job is no longer waiting to be run.');
  }

  /** Sets a timer for each job that has none. */
  async look(): Promise<void> {
    const { lookedAt } = this;
    this.lookedAt = Date.now();
    for (const id of await this.store.files.scheduledIds()) {
      if (this.timers.has(id)) continue;
      const job = await this.store.files.read(id);
      if (!job || hasEnded(job)) await this.store.files.removeRequest(id);
      else if (job.status !== 'scheduled' || !this.profileOf(job)) continue;
      // A command line may have scheduled it since the last look, and has no timer of its own.
      else if (dueTime(job) > Math.min(lookedAt, Date.now())) this.arm(job);
      else if (Date.now() - dueTime(job) > headStartMs) await this.miss(id);
      else setTimeout(() => this.disposed || this.inBackground(this.look()), headStartMs).unref();
    }
  }

  /** It waits in short stretches, since a timer does not count the time that the machine sleeps. */
  arm(job: Job): void {
    if (this.disposed || !this.poll) return;
    clearTimeout(this.timers.get(job.id));
    const fire = () => {
      if (dueTime(job) > Date.now()) return this.arm(job);
      this.inBackground(this.fire(job).finally(() => this.timers.delete(job.id)));
    };
    this.timers.set(job.id, setTimeout(fire, Math.min(lookEveryMs, dueTime(job) - Date.now())).unref());
  }

  dispose(): void {
    this.disposed = true;
    clearInterval(this.poll);
    this.subscription?.dispose();
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private profileOf({ connectionId }: Job) {
    return this.engine.registry.find(this.engine.renames.current(connectionId))?.profile;
  }

  private runWaiting(id: string, caller: Caller, onRequest = false): Promise<Job | undefined> {
    return ifWaiting(this.store, id, async (held) => {
      const profile = this.profileOf(held.job);
      if (!profile) throw notFound(`This job belongs to "${held.job.connection}", which this window has not loaded.`);
      held.update({ connection: profile.name, connectionId: profile.id });
      return this.run(held, caller, onRequest);
    });
  }

  private async fire(job: Job): Promise<void> {
    if (!this.profileOf(job)) return;
    if (Date.now() - dueTime(job) > graceMs || (await this.store.files.read(job.id))?.missed) return this.miss(job.id);
    await this.runWaiting(job.id, { signal: new AbortController().signal, interactive: false });
  }

  private async miss(id: string): Promise<void> {
    if (this.announced.has(id) || this.disposed) return;
    const job = await ifWaiting(this.store, id, (held) => {
      held.update({ missed: true });
      return held.save();
    });
    if (!job) return;
    this.announced.add(id);
    this.missed.fire(job);
  }

  private inBackground(work: Promise<void>): void {
    work.catch((error: unknown) => this.log.warn(`Scheduled jobs: ${toQueuescopeError(error).message}`));
  }
}

/** Gives the job as `work` left it, or `undefined` where another window has it, or it no longer waits. */
export async function ifWaiting(store: JobStore, id: string, work: (held: HeldJob) => Promise<void>) {
  const held = await store.claim(id);
  try {
    if (held?.job.status !== 'scheduled') return undefined;
    await work(held);
    return held.job;
  } finally {
    await held?.release();
  }
}

function dueTime({ at }: Job): number {
  return Date.parse(at ?? '');
}
