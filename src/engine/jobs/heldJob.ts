import { QueuescopeError } from '../../base/errors';
import {
  skipped,
  unknown,
  wentWrong,
  type ItemIdentity,
  type ItemResult,
  type Job,
  type JobStatus,
  type Trace,
} from '../../model/job';
import { storageFailure, type Lock } from '../../base/storage';
import type { JobFiles } from './jobFiles';
import { runsOf, type Journal, type JournalRecord } from './journal';
import type { ItemStates } from './itemStates';

/** `skip` says why the preview already leaves it out. */
export type Planned = ItemIdentity & { skip?: string };
export type PlannedItems<Item = Planned> = readonly Item[] | number | null;

/** None where a plan only counts its items. */
export function listedIn<Item>(items: PlannedItems<Item>): readonly Item[] {
  return typeof items === 'number' || items === null ? [] : items;
}

type Settled = [item: number, result: ItemResult];

const unanswered = unknown('the broker gave no answer for it');
const itemsPerLine = 1000;
const summaryEveryMs = 1000;

/** A job whose lock this window holds, and which it alone may therefore change. */
export class HeldJob {
  /** Its reason is the status that the job ends with. */
  readonly stop = new AbortController();
  readonly released: Promise<void>;
  private markReleased: () => void = () => undefined;
  private readonly journal: Journal;
  private savedAt = 0;

  constructor(
    private summary: Job,
    readonly itemStates: ItemStates,
    private readonly files: JobFiles,
    private readonly lock: Lock,
    private readonly events: { changed(): void; released(): void },
  ) {
    this.journal = files.journal(summary.id);
    this.released = new Promise((resolve) => (this.markReleased = resolve));
  }

  get job(): Job {
    return { ...this.summary, ...this.itemStates.counts };
  }

  update(changes: Partial<Job>): void {
    this.summary = { ...this.summary, ...changes };
    this.events.changed();
  }

  note(sentence: string): void {
    if (!this.summary.notes.includes(sentence)) this.update({ notes: [...this.summary.notes, sentence] });
  }

  /** Call it once those queues are known to run again, or another job has taken them over. */
  forgetPauses(): void {
    this.update({ paused: undefined });
  }

  async setEnabled(queues: readonly string[]): Promise<void> {
    this.update({ enabled: queues.length > 0 ? [...queues] : undefined });
    await this.save();
  }

  async plan(items: PlannedItems): Promise<void> {
    const planned = typeof items === 'number' ? items : (items?.length ?? null);
    await this.record([{ type: 'plan', version: 3, planned }]);
    await this.identify(0, listedIn(items));
  }

  async identify(first: number, listed: readonly Planned[]): Promise<void> {
    for (let from = first; from < first + listed.length; from += itemsPerLine) {
      const some = listed.slice(from - first, from - first + itemsPerLine);
      const skips = some.flatMap(({ skip }, offset): Settled[] => (skip ? [[from + offset, skipped(skip)]] : []));
      await this.record([{ type: 'items', from, items: some.map(identityOf) }, ...resultRecords(skips)]);
      // The plan outlives this anyway, so `itemStates` shares its objects.
      this.itemStates.apply({ type: 'items', from, items: some });
    }
  }

  /** Takes up again those of `left` that the new plan of a resumed job does not skip. All else keeps its outcome. */
  async reopen(left: readonly number[], items: PlannedItems): Promise<void> {
    const listed = listedIn(items);
    const open = left.filter((index) => !listed[index]?.skip);
    const gone = left.filter((index) => listed[index]?.skip && this.itemStates.outcomeOf(index) === 'skipped');
    await this.record(resultRecords(gone.map((index) => [index, skipped(listed[index]?.skip ?? '')])));
    for (const [from, count] of listed.length > 0 ? runsOf(open) : [])
      await this.record([{ type: 'items', from, items: listed.slice(from, from + count).map(identityOf) }]);
    await this.record([{ type: 'reopen', runs: runsOf(open) }]);
  }

  /** Resolves once the step is on disk. Where it rejects, the step has not begun. */
  async beginStep(items: readonly number[], trace?: Trace): Promise<void> {
    if (this.lock.lost) {
      throw new QueuescopeError('storage', 'This window lost its hold on the job, as happens when the machine sleeps.');
    }
    const record: JournalRecord = { type: 'step', runs: runsOf(items), trace };
    await this.guarded(this.journal.append([record], { sync: true }));
    this.itemStates.apply(record);
  }

  /** Resolves once it is on disk that the target has these items of the step. */
  async copied(items: readonly number[]): Promise<void> {
    const record: JournalRecord = { type: 'copied', runs: runsOf(items) };
    this.itemStates.apply(record);
    await this.guarded(this.journal.append([record], { sync: true }));
  }

  /** One result for each item, or one for all. */
  results(items: readonly number[], results: readonly ItemResult[] | ItemResult): Promise<void> {
    if ('outcome' in results) return this.record([resultRecord(items, results)]);
    return this.record(resultRecords(items.map((item, at) => [item, results[at] ?? unanswered])));
  }

  /** Applies the records in memory even if writing them to disk then fails. */
  async record(records: JournalRecord[]): Promise<void> {
    for (const record of records) this.itemStates.apply(record);
    this.events.changed();
    await this.guarded(this.journal.append(records));
    if (this.savedAt > 0 && Date.now() - this.savedAt > summaryEveryMs) await this.save({ sync: false });
  }

  async save(options?: { sync: boolean }): Promise<void> {
    this.savedAt = Date.now();
    await this.guarded(this.files.write(this.job, options));
  }

  /** It never rejects: a failure to store the end becomes a note. `untried` is the reason for what is still pending. */
  async end(status: JobStatus | (() => JobStatus), untried: string): Promise<void> {
    const tolerate = (error: unknown) =>
      this.note(storageFailure('The report cannot be stored', this.files.folder, error).message);
    const records: JournalRecord[] = [{ type: 'end', reason: untried }];
    if (this.itemStates.counts.planned === null && !this.summary.dryRun)
      records.unshift({ type: 'resize', planned: 0 });
    for (const record of records) this.itemStates.apply(record);
    await this.journal.append(records, { sync: true }).catch(tolerate);
    const ending = { status: typeof status === 'string' ? status : status(), endedAt: new Date().toISOString() };
    if (wentWrong({ ...this.summary, ...ending })) await this.files.markUntold(this.summary.id).catch(() => undefined);
    this.update({ ...ending, activity: null, missed: false });
    await this.save().catch(tolerate);
    await this.files.removeRequest(this.summary.id).catch(tolerate);
  }

  async release(): Promise<void> {
    await this.journal.close().catch(() => undefined);
    await this.lock.release();
    this.events.released();
    this.markReleased();
  }

  private guarded(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      throw storageFailure("The job's journal cannot be written", this.files.folder, error);
    });
  }
}

function identityOf({ ref, messageId, brokerId, brokerIdMasked, target, label }: ItemIdentity): ItemIdentity {
  return { ref, messageId, brokerId, brokerIdMasked, target, label };
}

function resultRecord(items: readonly number[], { outcome, reason, kind }: ItemResult): JournalRecord {
  return { type: 'result', runs: runsOf(items), outcome, reason, kind };
}

function resultRecords(settled: readonly Settled[]): JournalRecord[] {
  const groups = new Map<string, { result: ItemResult; items: number[] }>();
  for (const [item, result] of settled) {
    const key = `${result.outcome} ${result.kind} ${result.reason}`;
    if (!groups.get(key)?.items.push(item)) groups.set(key, { result, items: [item] });
  }
  return [...groups.values()].map((group) => resultRecord(group.items, group.result));
}
