import { invalid } from '../../base/errors';
import { hasEnded, isHalfMoved, isLeft, type Job, type JobItem, type JobReport } from '../../model/job';
import type { Caller } from '../host';
import type { JobStore } from '../jobs/jobStore';
import { restoredBy, restoresOf } from '../jobs/otherJobs';
import type { PlannedItem, WriteOptions } from './action';
import type { JobRecovery } from './jobRecovery';
import type { BrokerAccess } from './brokerAccess';
import type { JobConnections } from './jobConnections';
import type { WritePipeline } from './writePipeline';

/** `connection` is the id of one that leads to the job's broker, in place of its own. */
type ResumeOptions = WriteOptions & { connection?: string };

/** Finishes jobs that ended early: first by looking at the broker, then by doing what is left. */
export class Resuming {
  constructor(
    private readonly store: JobStore,
    private readonly pipeline: WritePipeline,
    private readonly access: BrokerAccess,
    private readonly recovery: JobRecovery,
    private readonly connections: JobConnections,
  ) {}

  /** Settles what it can of a job's unknown items. It changes nothing on the broker. */
  async reconcile(id: string, caller: Caller, connection?: string): Promise<JobReport> {
    const job = await this.ended(id, 'reconcile');
    if (job.paused || (await this.store.open(id)).itemStates.doubtful().length > 0) {
      const action = this.pipeline.action(job.action);
      const reached = await this.connections.reach(job, connection);
      await this.access.useFor(reached, caller, (context) => this.recovery.reconcile(id, action, context));
    }
    return this.store.report(id);
  }

  /** Whether Resume has anything to do. It asks no broker. */
  async canResume(id: string): Promise<boolean> {
    const { job, itemStates } = await this.store.open(id);
    if (!hasEnded(job) || job.dryRun || job.resumedAs) return false;
    if (job.paused || hasQueuesToMend(job)) return true;
    if (job.status === 'completed') return false;
    const open = [...itemStates.all()].filter((item) => item.outcome === 'unknown' || isLeft(item));
    const way = open.length > 0 && this.pipeline.action(job.action).resume?.(job, open, this.pipeline.argumentsOf(id));
    return Boolean(way);
  }

  /**
   * Reconciles, confirms what is left, and does that. `undefined` where the user declined. The job goes on under its own
   * id, with one report and one safety copy, unless it has to be planned afresh.
   */
  async resume(id: string, { connection, ...options }: ResumeOptions, caller: Caller): Promise<JobReport | undefined> {
    const { dryRun, resumedAs, status, paused, enabled } = await this.ended(id, 'resume');
    if (resumedAs) throw invalid(`This job has been taken up by the job ${resumedAs}.`, 'Resume that one.');
    if (dryRun) throw invalid('This job was a dry run.', 'Run it for real instead.');
    if (status === 'completed' && !paused && !enabled)
      throw invalid('This job is complete, so there is nothing to resume.');
    await this.reconcile(id, caller, connection);
    const { job: stored, itemStates } = await this.store.open(id);
    const job = await this.connections.reach(stored, connection);
    const items = [...itemStates.all()];
    const restored = await restoredBy(this.store, await restoresOf(this.store, id));
    const isRisky = (item: JobItem) => this.store.effectsOf(job).takes === 'move' && item.kind === 'maybe-copied';
    const all = items.filter(
      (item) => (isLeft(item) && !restored.has(`${id}.${item.index}`)) || isSetAside(item) || isRisky(item),
    );
    // A new job would leave alone what this one has copied, so those come first where the rest must be planned afresh.
    const isInTwo = job.request?.inRounds === true && all.some(({ brokerId }) => brokerId === undefined);
    const first = isInTwo ? all.filter((item) => isHalfMoved(item)) : [];
    const left = first.length > 0 ? first : all;
    const scope = { connection: job.connectionId, node: job.node ?? undefined, queueScope: job.scope };
    const given = { ...options, reason: options.reason ?? job.reason ?? undefined };
    given.changeReference ??= job.changeReference ?? undefined;
    if (left.length === 0 && !hasQueuesToMend(job)) {
      const name = this.pipeline.actions.find(({ resumesQueue }) => resumesQueue)?.name ?? '';
      for (const queue of job.paused ?? [])
        if (!(await this.pipeline.run(name, scope, { ...given, queue } as WriteOptions, caller))) return undefined;
      return this.reconcile(id, caller, connection);
    }
    const action = this.pipeline.action(job.action);
    const way = action.resume?.(job, left, this.pipeline.argumentsOf(id));
    if (!way) throw invalid(`${action.words.label} cannot be resumed from what its job has stored.`, 'Start it again.');
    const args = { ratePerSecond: job.ratePerSecond ?? undefined, ...way.args, ...given };
    const open = new Set(left);
    const pin = (isOpen: typeof isLeft) => items.map((item) => pinnedOf(item, open.has(item) && isOpen(item)));
    const risked = left.some(isRisky) ? pin((item) => !isSetAside(item)) : undefined;
    const resumed = { job, ...(!way.afresh && { left: left.map(({ index }) => index), pinned: pin(isLeft), risked }) };
    const report = await this.pipeline.run(way.action ?? job.action, scope, args, caller, resumed);
    if (first.length > 0 && report?.done === job.done + first.length)
      return this.resume(id, { connection, ...options }, caller);
    return report?.id === id && left.some(isSetAside) ? this.reconcile(id, caller, connection) : report;
  }

  private async ended(id: string, verb: string): Promise<Job> {
    const job = await this.store.get(id);
    if (hasEnded(job)) return job;
    throw invalid(`This job has not ended, so there is nothing to ${verb}.`);
  }
}

/** A restore makes queues again and gives them their state, which is all its work where they were empty. */
function hasQueuesToMend({ action, status, planned, enabled }: Job): boolean {
  return Boolean(enabled) || (action === 'restore' && status !== 'completed' && planned === 0);
}

const isSetAside = ({ kind }: Pick<JobItem, 'kind'>) => kind === 'set-aside';

function pinnedOf(item: JobItem, isOpen: boolean): PlannedItem {
  const { ref, messageId, brokerId } = item;
  const why = isSetAside(item) ? 'it has left its queue, and only has to go into the safety copy' : item.reason;
  return { ref, messageId, brokerId, skip: isOpen ? undefined : (why ?? 'it is settled'), isCopied: isHalfMoved(item) };
}
