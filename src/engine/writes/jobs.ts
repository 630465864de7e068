import type { Event } from '../../base/emitter';
import { invalid } from '../../base/errors';
import { readUntil } from '../../base/waiting';
import { hasEnded, type Job, type JobItem, type JobReport } from '../../model/job';
import type { AuditTrail } from '../audit/trail';
import type { Caller } from '../host';
import { auditEventOf } from '../jobs/jobAudit';
import type { JobStore } from '../jobs/jobStore';
import type { ItemQuery } from '../jobs/itemStates';
import type { ActionEffects, WriteOptions } from './action';
import type { Execution, JobStart } from './execution';
import { justificationIn } from './justification';
import type { WritePipeline } from './writePipeline';
import type { ResumeOptions, Resuming } from './resuming';
import type { Schedule } from './schedule';

const cancelWaitMs = 15_000;

/** What the Jobs view, the job panel and the commands on jobs need. It covers the jobs of every window. */
export class Jobs {
  /** Fires with a job's id, at every step of a job in this window. Those of other windows must be polled. */
  readonly onDidChange: Event<string>;
  /** Fires for a dry run too, which has ended by then. */
  readonly onDidStart: Event<JobStart>;
  /** Fires for a scheduled job that missed its time. Ask the user, then call `runNow` or `cancel`. */
  readonly onDidMiss: Event<Job>;

  constructor(
    private readonly store: JobStore,
    private readonly schedule: Schedule,
    private readonly pipeline: WritePipeline,
    private readonly resuming: Resuming,
    private readonly execution: Execution,
    private readonly audit: AuditTrail,
  ) {
    this.onDidChange = store.onDidChange;
    this.onDidStart = execution.onDidStart;
    this.onDidMiss = schedule.onDidMiss;
  }

  effectsOf(job: Job): ActionEffects {
    return this.store.effectsOf(job);
  }

  /** Newest first. */
  list(): Promise<Job[]> {
    return this.store.list();
  }

  get(id: string): Promise<Job> {
    return this.store.get(id);
  }

  report(id: string, offset = 0): Promise<JobReport> {
    return this.store.report(id, offset);
  }

  /** Problems first. `total` is how many match. */
  async items(id: string, query: ItemQuery = {}): Promise<{ items: JobItem[]; total: number }> {
    return (await this.store.open(id)).itemStates.find(query);
  }

  async missed(): Promise<Job[]> {
    await this.schedule.look();
    return (await this.list()).filter((job) => job.missed);
  }

  /** For a scheduled job, missed or not. It asks nothing: the job was confirmed when it was scheduled. */
  async runNow(id: string, caller: Caller): Promise<JobReport> {
    await this.get(id);
    if (await this.schedule.runNow(id, caller)) return this.report(id);
    throw invalid('This job is no longer waiting to be run.');
  }

  canRunForReal(id: string): boolean {
    return this.pipeline.remembers(id);
  }

  runForReal(id: string, caller: Caller): Promise<JobReport | undefined> {
    return this.pipeline.runForReal(id, caller);
  }

  /**
   * No policy, broker or audit failure can block a cancel. The step under way finishes, so that its outcome is known.
   */
  async cancel(id: string, options: WriteOptions = {}): Promise<JobReport> {
    const job = await this.get(id);
    if (hasEnded(job)) return this.report(id);
    const here = this.store.heldHere().find((held) => held.job.id === id);
    here?.stop.abort('cancelled');
    await this.store.files.askToCancel(id).catch(() => undefined);
    await here?.released;
    const isOver = async () => hasEnded(await this.get(id)) || (await this.cancelWaiting(id));
    await readUntil(isOver, Boolean, { withinMs: cancelWaitMs, everyMs: 100 });
    const { reason, changeReference } = justificationIn(options);
    const report = await this.report(id);
    const event = {
      ...auditEventOf(report),
      action: 'cancelJob',
      reason,
      changeReference: changeReference ?? undefined,
    };
    await this.audit.append({ name: job.connection, environment: job.environment }, event).catch(() => undefined);
    return report;
  }

  /** Looks at the broker and settles what it can of a job's unknown items. It changes nothing there. */
  reconcile(id: string, caller: Caller, connection?: string): Promise<JobReport> {
    return this.resuming.reconcile(id, caller, connection);
  }

  canResume(id: string): Promise<boolean> {
    return this.resuming.canResume(id);
  }

  /** Reconciles, confirms what is left, and does that. `undefined` where the user declined. */
  resume(id: string, options: ResumeOptions, caller: Caller): Promise<JobReport | undefined> {
    return this.resuming.resume(id, options, caller);
  }

  private async cancelWaiting(id: string): Promise<boolean> {
    const held = await this.store.claim(id);
    try {
      if (held?.job.status !== 'scheduled') return false;
      await held.end('cancelled', 'not tried: the job was cancelled');
      await this.execution.recordEnd(held);
      return true;
    } finally {
      await held?.release();
    }
  }
}
