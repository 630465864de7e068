import { setTimeout as sleep } from 'node:timers/promises';
import type { Event } from '../../core/emitter';
import { QueuescopeError } from '../../core/errors';
import { hasEnded, type Job, type JobItem, type JobReport } from '../../core/jobs/report';
import { formatCount, plural } from '../../core/text';
import type { AuditTrail } from '../audit/trail';
import type { Caller } from '../host';
import { auditEventOf } from '../jobs/jobAudit';
import { reportOf, type JobStore } from '../jobs/jobStore';
import type { ItemQuery } from '../jobs/ledger';
import type { WriteOptions } from './action';
import type { BrokerAccess } from './brokerAccess';
import { useBrokerOf } from './dueJob';
import type { Execution, JobStart } from './execution';
import { justificationIn } from './justification';
import type { Operations } from './operations';
import type { Schedule } from './schedule';

const cancelWaitMs = 15_000;

/** What the Jobs view, the job panel and the commands on jobs need. It covers the jobs of every window. */
export class Jobs {
  /** With a job's id, at every step of a job in this window. Those of other windows must be polled. */
  readonly onDidChange: Event<string>;
  /** Also for a dry run, which has ended by then. */
  readonly onDidStart: Event<JobStart>;
  /** Ask the user, then call `runNow` or `cancel`. */
  readonly onDidMiss: Event<Job>;

  constructor(
    private readonly store: JobStore,
    private readonly schedule: Schedule,
    private readonly operations: Operations,
    private readonly access: BrokerAccess,
    private readonly execution: Execution,
    private readonly audit: AuditTrail,
  ) {
    this.onDidChange = store.onDidChange;
    this.onDidStart = execution.onDidStart;
    this.onDidMiss = schedule.onDidMiss;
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
    return (await this.store.open(id)).ledger.find(query);
  }

  async missed(): Promise<Job[]> {
    await this.schedule.look();
    return (await this.list()).filter((job) => job.missed);
  }

  /** For a scheduled job, missed or not. It asks nothing: the job was confirmed when it was scheduled. */
  async runNow(id: string, caller: Caller): Promise<JobReport> {
    await this.get(id);
    if (await this.schedule.runNow(id, caller)) return this.report(id);
    throw new QueuescopeError('invalid-input', 'This job is no longer waiting to be run.');
  }

  canRunForReal(id: string): boolean {
    return this.operations.remembers(id);
  }

  runForReal(id: string, caller: Caller): Promise<JobReport | undefined> {
    return this.operations.runForReal(id, caller);
  }

  /** No policy, broker or audit trail can stand in its way. The step under way finishes, so that its outcome is known. */
  async cancel(id: string, options: WriteOptions = {}): Promise<JobReport> {
    const job = await this.get(id);
    if (hasEnded(job)) return this.report(id);
    const here = this.store.heldHere().find((held) => held.job.id === id);
    here?.stop.abort('cancelled');
    await this.store.files.askToCancel(id).catch(() => undefined);
    await here?.released;
    for (const until = Date.now() + cancelWaitMs; !hasEnded(await this.get(id)) && Date.now() < until;) {
      if (!(await this.cancelWaiting(id))) await sleep(100);
    }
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
  async reconcile(id: string, caller: Caller): Promise<JobReport> {
    const before = await this.get(id);
    if (!hasEnded(before))
      throw new QueuescopeError('invalid-input', 'This job has not ended, so there is nothing to reconcile.');
    if (before.unknown === 0) return this.report(id);
    const action = this.operations.action(before.action);
    const held = await this.store.claim(id);
    if (!held)
      throw new QueuescopeError('invalid-input', 'Another window holds this job.', {
        nextStep: 'Try again in ten seconds.',
      });
    try {
      const { job } = held;
      const items = [...held.ledger.all()].filter(({ outcome }) => outcome === 'unknown');
      const results = await useBrokerOf(
        this.access,
        job,
        caller,
        async (context) => (await action.reconcile?.(context, job, items)) ?? [],
      );
      await held.results(
        items.slice(0, results.length).map(({ index }) => index),
        results,
      );
      const { unknown: left, done, planned } = held.job;
      const advice =
        left > 0 ? ' The broker shows nothing that settles the rest: look for them before you repeat anything.' : '';
      held.note(
        `Reconciled: ${formatCount(items.length - left)} of ${plural(items.length, 'unknown outcome')} settled.${advice}`,
      );
      if (done === planned) held.update({ status: 'completed' });
      await held.save();
      await this.execution.recordEnd(held, 'reconciled');
      return reportOf(held);
    } finally {
      await held.release();
    }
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
