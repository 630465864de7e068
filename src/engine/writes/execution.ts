import { compact } from '../../base/compact';
import { isKind, QueuescopeError, settle, unsafe } from '../../base/errors';
import { done, statusOf, type Job, type JobReport } from '../../model/job';
import { formatCount } from '../../base/text';
import type { ReadSession } from '../connections/session';
import type { Caller } from '../host';
import type { HeldJob } from '../jobs/heldJob';
import { newJobId } from '../jobs/jobFiles';
import { reportOf, type JobStore } from '../jobs/jobStore';
import { Runner, type JobRun } from '../jobs/runner';
import type { ReadAccess } from '../reads/readAccess';
import { storageFailure } from '../../base/storage';
import { requireSchedulable, storableArguments, storableText } from './storable';
import type { Action, ActionContext, Plan, WriteOptions } from './action';
import type { JobRecovery } from './jobRecovery';
import { requireBroker } from './brokerAccess';
import { requireJustification, type Justification } from './justification';
import { jobTargetOf, onTarget, targetRefusal } from './otherConnection';
import { refusalOf, subjectOf } from './permission';
import { JobRedactor } from './redactor';
import { indices } from './steps';

/** A write that has been planned and agreed to. */
export interface Write {
  action: Action;
  args: WriteOptions;
  context: ActionContext;
  plan: Plan;
  justification: Justification;
}

/** The part of the write pipeline after the confirmation: journal, audit, run, report. */
export class Execution {
  constructor(
    private readonly readAccess: ReadAccess,
    private readonly store: JobStore,
    private readonly recovery: JobRecovery,
  ) {}

  dryRun(write: Write, caller: Caller): Promise<JobReport> {
    return this.withNewJob(write, null, async (held) => {
      await held.plan(await storableItems(write));
      const { itemStates } = held;
      const isPending = (index: number) => itemStates.outcomeOf(index) === 'pending';
      await held.results(indices(0, itemStates.counts.planned ?? 0).filter(isPending), done);
      const { counts } = itemStates;
      await held.end(counts.planned === null ? 'completed' : statusOf(counts, false), 'not tried');
      await this.store.record(held.job);
      this.announce(held, write, caller);
    });
  }

  schedule(write: Write, at: number): Promise<JobReport> {
    const { action, plan } = write;
    const given = { ...write.args, ...plan.promised };
    requireSchedulable(action, given);
    const args = storableArguments(action, given, 'forSchedule');
    return this.withNewJob(write, at, async (held) => {
      const selectsLater = plan.selectsLater ?? false;
      await held.plan(selectsLater ? null : await storableItems(write));
      await held.save();
      await this.store.record(held.job);
      await this.store.files.writeRequest(held.job.id, { args, selectsLater });
    });
  }

  start(write: Write, caller: Caller): Promise<JobReport> {
    return this.withNewJob(write, null, (held) => this.run(held, write, caller));
  }

  /** Rejects only where the job could not start. After that, whatever happens is in its report. */
  async run(held: HeldJob, write: Write, caller: Caller): Promise<void> {
    await this.check(write, caller.signal);
    await held.plan(await storableItems(write));
    held.update({ status: 'running', title: write.plan.title, missed: false, startedAt: new Date().toISOString() });
    await held.save();
    await this.store.record(held.job, { outcome: 'started' });
    await this.recovery.handOver(write.plan.continues ?? [], held);
    await this.drive(held, write, caller);
  }

  /** Takes up those items of an ended job that are `left`. */
  resume({ id, endedAt }: Job, left: readonly number[], write: Write, caller: Caller): Promise<JobReport> {
    return this.recovery.holding(id, async (held) => {
      if (held.job.endedAt !== endedAt) throw unsafe('This job has been resumed elsewhere since the preview.');
      await this.check(write, caller.signal);
      const { profile, node } = write.context.session;
      const place = {
        connection: profile.name,
        connectionId: profile.id,
        environment: profile.environment,
        node,
        ...destinationOf(write.context),
      };
      await this.store.record({ ...held.job, ...place, ...write.justification }, { outcome: 'resumed' });
      await this.store.files.forgetCancel(id);
      held.update({ ...place, status: 'running', startedAt: new Date().toISOString(), endedAt: null, notes: [] });
      held.note(`It was resumed with ${formatCount(left.length)} left to do.`);
      await held.save();
      await held.reopen(left, await storableItems(write));
      await this.drive(held, write, caller);
      return reportOf(held);
    });
  }

  private async drive(held: HeldJob, write: Write, caller: Caller): Promise<void> {
    const cancel = () => held.stop.abort('cancelled');
    caller.signal.addEventListener('abort', cancel);
    if (caller.signal.aborted) cancel();
    this.announce(held, write, caller);
    const guard = (signal: AbortSignal) => this.check(write, signal);
    const describe = (error: QueuescopeError) => storableText(error, write.action, write.args);
    const { text } = new JobRedactor(write.context.session.profile);
    const work = (job: JobRun) => write.plan.run(job).finally(() => this.recovery.release(held, write.action));
    await new Runner(held, this.store.files, guard, describe, text).run(work);
    caller.signal.removeEventListener('abort', cancel);
    await this.store.recordEnd(held);
  }

  /** Checks the policies as they are now, and that each broker is the one that was previewed. */
  async check({ action, args, context, plan, justification }: Write, signal: AbortSignal): Promise<void> {
    const { session, other } = context;
    const profileOf = ({ profile }: ReadSession) => this.readAccess.profile({ connection: profile.id });
    const [now, target] = [profileOf(session), other && profileOf(other.session)];
    const refusal = refusalOf(now, action, subjectOf(action, args), plan) ?? (target && targetRefusal(target, plan));
    if (refusal) throw refusal;
    for (const profile of compact(now, target)) requireJustification(profile, action, justification);
    await Promise.all([
      this.requireSameBroker(session, signal),
      other && onTarget(other.session.profile, this.requireSameBroker(other.session, signal)),
    ]);
  }

  private async requireSameBroker(
    { profile, adapter, identity, node }: ReadSession,
    signal: AbortSignal,
  ): Promise<void> {
    const scope = { connection: profile.id, node: node ?? undefined };
    const answer = await settle(adapter.identify(signal));
    if (answer.ok) return requireBroker(identity.id, answer.value);
    if (!isKind(answer.error, 'unreachable')) throw answer.error;
    // The session of the preview may have been closed since, which the one that replaced it can explain.
    const current = await settle(this.readAccess.stats(scope, { signal, interactive: false }, (session) => session));
    if (!current.ok || current.value.adapter.reads.monitoring === adapter.reads.monitoring) throw answer.error;
    requireBroker(identity.id, current.value.identity);
    const problem = 'The connection was lost or changed since this was previewed.';
    throw new QueuescopeError('unreachable', problem, 'Start again.');
  }

  private announce({ job }: HeldJob, { args }: Write, caller: Caller): void {
    try {
      this.store.started.fire({ job, quiet: args.quiet === true || !caller.interactive });
    } catch {
      // A screen that fails to open must not decide the fate of a write.
    }
  }

  /** A job that did not get as far as starting leaves nothing behind. */
  private async withNewJob(write: Write, at: number | null, work: (held: HeldJob) => Promise<void>) {
    const held = await this.store.create(newJob(write, at));
    try {
      await work(held);
      return reportOf(held);
    } catch (error) {
      await this.store.files.remove(held.job.id).catch(() => undefined);
      held.update({ status: 'running' });
      throw storageFailure('The job cannot be stored', this.store.files.folder, error);
    } finally {
      await held.release();
    }
  }
}

function destinationOf({ other }: ActionContext): Pick<Job, 'destination'> {
  return other ? { destination: jobTargetOf(other.session) } : {};
}

function storableItems({ plan, context }: Write): Promise<Plan['items']> {
  return new JobRedactor(context.session.profile).items(plan, context.signal);
}

function newJob({ action, args, context, plan, justification }: Write, at: number | null): Job {
  const { profile, node, identity } = context.session;
  const { queue, subject = null } = action.about(args);
  const dryRun = args.dryRun ?? false;
  return {
    id: newJobId(),
    action: action.name,
    dryRun,
    status: at === null ? 'running' : 'scheduled',
    ...{ planned: null, done: 0, skipped: 0, failed: 0, unknown: 0, pending: 0 },
    title: plan.title,
    doneLabel: dryRun ? `would ${action.words.verb}` : action.words.done,
    connection: profile.name,
    connectionId: profile.id,
    environment: profile.environment,
    node,
    broker: identity.id,
    queue,
    ...(context.scope !== undefined && { scope: context.scope }),
    subject,
    ...destinationOf(context),
    chosen: new JobRedactor(profile).chosen(plan),
    ...justification,
    ratePerSecond: args.ratePerSecond ?? null,
    createdAt: new Date().toISOString(),
    at: at === null ? null : new Date(at).toISOString(),
    startedAt: null,
    endedAt: null,
    missed: false,
    onMessages: action.onMessages ?? false,
    safetyCopy: false,
    activity: null,
    notes: [],
    ...(plan.request && { request: storableArguments(action, plan.request, 'forResume') }),
  };
}
