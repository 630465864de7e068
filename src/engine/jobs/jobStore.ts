import { LRUCache } from 'lru-cache';
import { Emitter } from '../../base/emitter';
import { notFound, QueuescopeError, toQueuescopeError } from '../../base/errors';
import { allNotesOf, hasEnded, mostReportItems, wentWrong, type Job, type JobReport } from '../../model/job';
import type { AuditTrail } from '../audit/trail';
import { storageFailure, type Lock } from '../../base/storage';
import { asReceived, auditEventOf, type AuditEvent } from '../audit/entry';
import { HeldJob } from './heldJob';
import type { JobFiles } from './jobFiles';
import { ItemStates, type ItemQuery } from './itemStates';

/** What others must know of a job, given the name of its action. */
export interface ActionEffects {
  /**
   * How it takes messages out of the queue that `about` gives. A `move` keeps a safety copy only as a precaution, and
   * `onRequest` takes them with the argument `removeOriginal`.
   */
  takes?: 'move' | 'remove' | 'onRequest';
  /** It deletes a queue, topic or address. */
  deletesDestination?: boolean;
  /** It resumes the paused `queue`, so Resume Job runs it for a queue that a job left paused. */
  resumesQueue?: boolean;
  /** It puts back what a job took. Its command takes that `job`, which gives the connection and the `queue` argument. */
  onJob?: boolean;
}

const keptInMemory = 3;

/** The jobs of every window. A running job whose window has gone is marked as interrupted. */
export class JobStore {
  private readonly changed = new Emitter<string>();
  /** Fires with a job's id, at every step of a job in this window. Those of other windows must be polled. */
  readonly onDidChange = this.changed.event;
  /** `quiet` says that no panel is wanted: the command was quiet, or a schedule started the job. */
  readonly started = new Emitter<{ job: Job; quiet: boolean }>();
  /** Fires for a dry run too, which has ended by then. */
  readonly onDidStart = this.started.event;
  private readonly held = new Map<string, HeldJob>();
  /** Ended jobs, whose journals may be large, or may have failed to take the last results. */
  private readonly recent = new LRUCache<string, { job: Job; itemStates: ItemStates }>({ max: keptInMemory });
  private readonly recovering = new Map<string, Promise<Job>>();

  constructor(
    readonly files: JobFiles,
    private readonly audit: AuditTrail,
    /** Nothing is known of an action that this version lacks. */
    readonly effectsOf: (job: Pick<Job, 'action'>) => ActionEffects,
  ) {}

  /** Newest first. */
  async list(): Promise<Job[]> {
    const jobs: Job[] = [];
    for (const id of await this.files.ids()) {
      const job = await this.find(id);
      if (job) jobs.push(job);
    }
    return jobs.sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
  }

  async get(id: string): Promise<Job> {
    const job = await this.find(id);
    if (job) return job;
    throw new QueuescopeError('not-found', `There is no job "${id}".`, {
      nextStep: 'List the jobs for their ids.',
      suggests: 'listJobs',
    });
  }

  async open(id: string): Promise<{ job: Job; itemStates: ItemStates }> {
    const job = await this.get(id);
    const known = this.held.get(id) ?? this.recent.peek(id);
    const isCurrent = known && (known instanceof HeldJob || stateOf(known.job) === stateOf(job));
    const itemStates = isCurrent ? known.itemStates : await this.itemStatesOf(job);
    const opened = { job: { ...job, ...itemStates.counts }, itemStates };
    if (!isCurrent) this.remember(opened);
    return opened;
  }

  async report(id: string, offset = 0): Promise<JobReport> {
    return reportOf(await this.open(id), offset);
  }

  /** Problems first. `total` is how many match. */
  async items(id: string, query: ItemQuery = {}) {
    return (await this.open(id)).itemStates.find(query);
  }

  /** Why its items were not done, commonest first. */
  async causes(id: string) {
    return (await this.open(id)).itemStates.causes();
  }

  /** Adds the job as it is now to the audit trail, once for each of its connections. */
  async record(job: Job, changes?: Partial<AuditEvent>): Promise<void> {
    const event = { ...auditEventOf(job), ...changes };
    await this.audit.append({ name: job.connection, environment: job.environment }, event);
    if (!job.destination) return;
    const { connection: name, environment, broker, node } = job.destination;
    await this.audit.append({ name, environment }, { ...asReceived(event), broker, node: node ?? undefined });
  }

  /** The broker has already changed, so a trail that fails now can only be reported. */
  async recordEnd(held: HeldJob): Promise<void> {
    await this.record(held.job).catch((error: unknown) => held.note(toQueuescopeError(error).message));
  }

  /** True once, in one window, for a job that went wrong: that window is to tell the user. */
  async takeNews(job: Job): Promise<boolean> {
    return wentWrong(job) && this.files.takeUntold(job.id);
  }

  heldHere(): HeldJob[] {
    return [...this.held.values()];
  }

  async create(job: Job): Promise<HeldJob> {
    const lock = await this.lock(job.id);
    if (!lock) throw new QueuescopeError('internal', 'A new job is already locked.');
    return this.hold(job, new ItemStates(job.id), lock);
  }

  /** The job as it is once its lock is ours, or `undefined` where someone holds it. */
  async claim(id: string): Promise<HeldJob | undefined> {
    const lock = this.held.has(id) ? undefined : await this.lock(id);
    return lock && this.load(id, lock);
  }

  /** Removes the jobs that ended before then, but for those that concern the `kept` ones. */
  async prune(before: number, kept: ReadonlySet<string | null>): Promise<void> {
    for (const job of await this.list()) {
      if (kept.has(job.id) || kept.has(job.subject)) continue;
      if (job.endedAt !== null && Date.parse(job.endedAt) < before) await this.files.remove(job.id);
    }
  }

  private async find(id: string): Promise<Job | undefined> {
    const recovery = this.recovering.get(id);
    if (recovery) return recovery;
    const live = this.held.get(id);
    if (live) return live.job;
    const stored = await this.files.read(id);
    if (stored && hasEnded(stored)) return stored;
    // Another window may have resumed a job that this one remembers as ended.
    const remembered = this.recent.peek(id);
    const known =
      this.held.get(id) ?? (stored?.startedAt === remembered?.job.startedAt || !stored ? remembered : undefined);
    if (known || stored?.status !== 'running') return known?.job ?? stored;
    const started = this.recovering.get(id) ?? this.recover(stored).finally(() => this.recovering.delete(id));
    this.recovering.set(id, started);
    return started;
  }

  private async recover(stored: Job): Promise<Job> {
    const lock = (await this.lock(stored.id)) ?? (await this.files.lockFromDead(stored.id));
    if (!lock) return stored;
    const held = await this.load(stored.id, lock);
    try {
      if (held.job.status === 'running') {
        held.note('The editor or command stopped while this job was running.');
        await held.end('interrupted', 'not tried: the job was interrupted');
        await this.record(held.job).catch(() => undefined);
      }
      return held.job;
    } finally {
      await held.release();
    }
  }

  private async load(id: string, lock: Lock): Promise<HeldJob> {
    try {
      const job = await this.files.read(id);
      if (!job) throw notFound(`There is no job "${id}".`);
      return this.hold(job, await this.itemStatesOf(job), lock);
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  /** On a full disk, the summary of a job can come to say that it ended although its journal does not. */
  private async itemStatesOf(job: Job): Promise<ItemStates> {
    const itemStates = await this.files.itemStates(job.id);
    if (hasEnded(job) && itemStates.counts.pending > 0)
      itemStates.apply({ type: 'end', reason: 'not tried: the job stopped' });
    return itemStates;
  }

  private lock(id: string): Promise<Lock | undefined> {
    return this.files.lock(id).catch((error: unknown) => {
      throw storageFailure("The job's journal cannot be written", this.files.folder, error);
    });
  }

  private hold(job: Job, itemStates: ItemStates, lock: Lock): HeldJob {
    const held: HeldJob = new HeldJob(job, itemStates, this.files, lock, {
      changed: () => this.changed.fire(job.id),
      released: () => {
        this.held.delete(job.id);
        this.remember({ job: held.job, itemStates });
        this.changed.fire(job.id);
      },
    });
    this.held.set(job.id, held);
    return held;
  }

  private remember(entry: { job: Job; itemStates: ItemStates }): void {
    this.recent.delete(entry.job.id);
    if (hasEnded(entry.job)) this.recent.set(entry.job.id, entry);
  }
}

/** Whatever changes an ended job's journal changes this too. */
function stateOf({ notes, startedAt, endedAt, unknown }: Job): string {
  return JSON.stringify([notes, startedAt, endedAt, unknown]);
}

export function reportOf({ job, itemStates }: { job: Job; itemStates: ItemStates }, offset = 0): JobReport {
  const items = itemStates.find({ offset, limit: mostReportItems }).items.map(({ kind, ...item }) => item);
  return { ...job, notes: allNotesOf(job), items };
}
