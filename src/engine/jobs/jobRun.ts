import type { ItemIdentity, ItemResult, Trace } from '../../model/job';

/** A running job, as its action sees it. Items are named by their place in the plan. */
export interface JobRun {
  readonly id: string;
  /** Aborts on Cancel. It is for reads and waits: aborting a write would only make its outcome unknown. */
  readonly signal: AbortSignal;
  /**
   * Waits as the rate demands, checks the policy and that it is still the same broker, and says how many of `most`
   * items the next step may take. It rejects where the job must stop.
   */
  turn(most: number): Promise<number>;
  /**
   * Journals the step, runs it once, and journals one result for each item, or one for all. It takes a turn first
   * unless one has just been taken. Where `write` rejects, the items are failed if the error shows that nothing
   * was done and otherwise unknown, and this rejects too.
   */
  attempt(
    items: readonly number[],
    write: (signal: AbortSignal) => Promise<ItemResult[] | ItemResult>,
    trace?: Trace,
  ): Promise<void>;
  /** Runs `work` while no other job, of any window, is at work on this queue. */
  alone<T>(queue: string, work: () => Promise<T>): Promise<T>;
  /**
   * Within `alone`, runs a step that copies messages of this queue and then removes them. If the step is interrupted,
   * other jobs can tell.
   */
  copying<T>(queue: string, step: () => Promise<T>): Promise<T>;
  /** Within `alone`: the broker ids of the messages that other jobs may have left half moved. */
  halfMovedByOthers(queue: string): Promise<ReadonlySet<string>>;
  /** The queues that this job has paused and not resumed. */
  readonly paused: readonly string[];
  /** Resolves once that is on disk, so that it outlives a crash. */
  setPaused(queues: readonly string[]): Promise<void>;
  /** As `setPaused`, for disabled queues that it enables for a while. */
  setEnabled(queues: readonly string[]): Promise<void>;
  /** Names pending items that were planned with no identity, from this place on. They are already masked. */
  identify(from: number, items: readonly (ItemIdentity & { skip?: string })[]): Promise<void>;
  /** Before the first step, for a job that chooses its messages again. The items are already masked. */
  replan(title: string, items: readonly (ItemIdentity & { skip?: string })[] | number | null): Promise<void>;
  /** For an outcome that took no write. */
  settle(items: readonly number[], result: ItemResult): Promise<void>;
  /** For a write whose count only the broker's answer gives. New items are pending. */
  resize(planned: number): Promise<void>;
  /** A sentence for the report. It is stored, so it holds no content. */
  note(sentence: string): void;
  /** What it is busy with while no item is being settled. The next step clears it. */
  busyWith(activity: string): void;
  keptSafetyCopy(): Promise<void>;
}
