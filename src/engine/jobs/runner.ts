import {
  cancelled,
  isKind,
  settle,
  toQueuescopeError,
  turnedAway,
  unsafe,
  type ErrorKind,
  type QueuescopeError,
} from '../../base/errors';
import { failed, statusOf, unknown, type ItemResult, type Trace } from '../../model/job';
import { waitForLock } from '../../base/storage';
import type { HeldJob, Planned, PlannedItems } from './heldJob';
import type { JobFiles } from './jobFiles';
import { Pace } from './pace';

/** The broker, or a check of ours, answered no: the request did nothing. */
const refusals: ErrorKind[] = [
  'not-permitted',
  ...turnedAway,
  'policy',
  'invalid-input',
  'not-found',
  'unsupported',
  'unsafe',
  'broker',
  'limit',
];
const never = new AbortController().signal;
const cancelPollMs = 500;

/** A running job, as its action sees it. Items are named by their place in the plan. */
export type JobRun = Omit<Runner, 'run'>;

/** Takes one job from its first step to its end. */
export class Runner {
  readonly id: string;
  /** Aborts on Cancel. It is for reads and waits: aborting a write would only make its outcome unknown. */
  readonly signal: AbortSignal;
  private readonly pace: Pace;
  private hasTurn = false;
  private readonly locked = new Set<string>();
  private readonly othersHalfMoved = new Map<string, { bytes: number; ids: string[] }>();

  /** `guard` rejects where the job may no longer write. `describe` words an error, and `redact` any text, so that it can be stored. */
  constructor(
    private readonly held: HeldJob,
    private readonly files: JobFiles,
    private readonly guard: (signal: AbortSignal) => Promise<void>,
    private readonly describe: (error: QueuescopeError) => string,
    private readonly redact: (text: string) => string,
  ) {
    this.id = held.job.id;
    this.signal = held.stop.signal;
    this.pace = new Pace(held.job.ratePerSecond);
  }

  /** Ends the job however `work` ends. */
  async run(work: (job: JobRun) => Promise<void>): Promise<void> {
    const { held } = this;
    const poll = setInterval(() => {
      void this.files.askedToCancel(this.id).then((asked) => asked && held.stop.abort('cancelled'));
    }, cancelPollMs);
    const outcome = await settle(Promise.resolve().then(() => work(this)));
    clearInterval(poll);
    const endAsCounted = (stoppedByFault: boolean, untried: string) =>
      held.end(() => statusOf(held.itemStates.counts, stoppedByFault), untried);
    if (outcome.ok) {
      const stoppedEarly = this.signal.aborted && held.itemStates.counts.pending > 0;
      return stoppedEarly ? this.endStopped() : endAsCounted(false, 'not tried');
    }
    const { error } = outcome;
    if (this.signal.aborted && error.kind === 'cancelled') return this.endStopped();
    this.note(error.kind === 'cancelled' ? 'The connection was closed or changed.' : this.describe(error));
    const { done, unknown } = held.itemStates.counts;
    if (isKind(error, ...refusals) || (error.kind === 'storage' && done + unknown === 0))
      return endAsCounted(true, 'not tried: the job stopped');
    return held.end('interrupted', 'not tried: the job was interrupted');
  }

  /**
   * Waits as the rate demands, checks the policy and that it is still the same broker, and says how many of `most`
   * items the next step may take. It rejects where the job must stop.
   */
  async turn(most: number): Promise<number> {
    if (this.signal.aborted) throw cancelled();
    const count = await this.pace.next(most, this.signal);
    await this.guard(this.signal);
    this.hasTurn = true;
    return count;
  }

  /**
   * Journals the step, runs it once, and journals one result for each item, or one for all. It takes a turn first
   * unless one has just been taken. Where `write` rejects, the items are failed if the error shows that nothing
   * was done and otherwise unknown, and this rejects too.
   */
  async attempt(
    items: readonly number[],
    write: (signal: AbortSignal) => Promise<ItemResult[] | ItemResult>,
    trace?: Trace,
  ): Promise<void> {
    if (!this.hasTurn) await this.turn(items.length);
    this.hasTurn = false;
    if (this.signal.aborted) throw cancelled();
    if (this.held.job.activity !== null) this.held.update({ activity: null });
    await this.held.beginStep(items, trace);
    const startedAt = performance.now();
    let results: ItemResult[] | ItemResult;
    try {
      results = await write(never);
    } catch (cause) {
      const error = toQueuescopeError(cause);
      const problem = this.describe(error);
      const doubt = error.kind === 'unexpected-reply' ? problem : `no answer came: ${problem}`;
      await this.settle(items, isKind(error, ...refusals) ? failed(problem) : unknown(doubt));
      throw error;
    }
    this.pace.took(items.length, startedAt);
    await this.held.results(items, Array.isArray(results) ? results.map(this.storable) : this.storable(results));
  }

  /** Runs `work` while no other job, of any window, is at work on this queue. */
  async alone<T>(queue: string, work: () => Promise<T>, patienceMs = Infinity): Promise<T> {
    if (this.locked.has(queue)) return work();
    const deadline = performance.now() + patienceMs;
    const lock = await waitForLock(async () => {
      const taken = await this.files.queues.lock(this.held.job.broker, queue);
      if (taken) return taken;
      if (performance.now() > deadline)
        throw unsafe(`Another job is working on ${queue}.`, 'Resume this one once that has ended.');
      // The policy may change during the wait, so the next step checks it again.
      this.hasTurn = false;
      this.busyWith(`Waiting for another job on ${queue}`);
      return undefined;
    }, this.signal);
    this.locked.add(queue);
    try {
      return await work();
    } finally {
      this.locked.delete(queue);
      await lock.release();
    }
  }

  /**
   * Within `alone`, runs a step that copies messages of this queue and then removes them. If the step is interrupted,
   * other jobs can tell.
   */
  async copying<T>(queue: string, step: () => Promise<T>): Promise<T> {
    const { broker } = this.held.job;
    await this.files.queues.addCopier(broker, queue, this.id);
    const result = await step();
    if (this.held.itemStates.mayBeHalfMoved().length === 0)
      await this.files.queues.removeCopier(broker, queue, this.id);
    return result;
  }

  /** Within `attempt`, between the copies and the removal of their originals. A consumer may take a copy at once. */
  copied(items: readonly number[]): Promise<void> {
    return this.held.copied(items);
  }

  /** Within `alone`: the broker ids of the messages that other jobs may have left half moved. */
  async halfMovedByOthers(queue: string): Promise<ReadonlySet<string>> {
    const { broker } = this.held.job;
    const found = new Set<string>();
    for (const id of (await this.files.queues.copiers(broker, queue)).filter((each) => each !== this.id)) {
      const ids = await this.halfMovedBy(id);
      if (ids.length === 0) await this.files.queues.removeCopier(broker, queue, id);
      for (const brokerId of ids) found.add(brokerId);
    }
    return found;
  }

  /** The queues that this job has paused and not resumed. */
  get paused(): readonly string[] {
    return this.held.job.paused ?? [];
  }

  /** Resolves once that is on disk, so that it outlives a crash. */
  async setPaused(queues: readonly string[]): Promise<void> {
    this.held.forgetPauses();
    if (queues.length > 0) this.held.update({ paused: [...queues] });
    await this.held.save();
  }

  /** As `setPaused`, for disabled queues that it enables for a while. */
  setEnabled(queues: readonly string[]): Promise<void> {
    return this.held.setEnabled(queues);
  }

  /** Names pending items that were planned with no identity, from this place on. They are already masked. */
  identify(from: number, items: readonly Planned[]): Promise<void> {
    return this.held.identify(from, items);
  }

  /** Before the first step, for a job that chooses its messages again. The items are already masked. */
  async replan(title: string, items: PlannedItems): Promise<void> {
    await this.held.plan(items);
    this.held.update({ title });
  }

  /** For an outcome that took no write. */
  settle(items: readonly number[], result: ItemResult): Promise<void> {
    return this.held.results(items, this.storable(result));
  }

  /** For a write whose count only the broker's answer gives. New items are pending. */
  resize(planned: number): Promise<void> {
    return this.held.record([{ type: 'resize', planned }]);
  }

  /** A sentence for the report. It is stored, so it holds no content. */
  note(sentence: string): void {
    this.held.note(this.redact(sentence));
  }

  /** What it is busy with while no item is being settled. The next step clears it. */
  busyWith(activity: string): void {
    this.held.update({ activity });
  }

  async keptSafetyCopy(): Promise<void> {
    this.held.update({ safetyCopy: true });
    await this.held.save();
  }

  /** A journal can be long, so it is read again only where it has grown. */
  private async halfMovedBy(id: string): Promise<string[]> {
    const bytes = await this.files.journalBytes(id);
    const known = this.othersHalfMoved.get(id);
    if (bytes === 0 || known?.bytes === bytes) return known?.ids ?? [];
    const ids = (await this.files.itemStates(id)).mayBeHalfMoved();
    this.othersHalfMoved.set(id, { bytes, ids });
    return ids;
  }

  private readonly storable = (result: ItemResult): ItemResult =>
    result.reason === undefined ? result : { ...result, reason: this.redact(result.reason) };

  private endStopped(): Promise<void> {
    if (this.signal.reason === 'cancelled') return this.held.end('cancelled', 'not tried: the job was cancelled');
    this.held.note('The editor closed while this job was running.');
    return this.held.end('interrupted', 'not tried: the job was interrupted');
  }
}
