import { LRUCache } from 'lru-cache';
import { compact } from '../../base/compact';
import { Emitter } from '../../base/emitter';
import { invalid, notFound, type QueuescopeError, toQueuescopeError, unsupported } from '../../base/errors';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { Job, JobReport } from '../../model/job';
import { formatCount, listOf } from '../../base/text';
import { parseTime } from '../../base/time';
import type { Queue } from '../../model/topology';
import type { FormField } from '../../model/view/form';
import { errorOf, sentenceOf } from '../../model/capabilities/unavailable';
import { requireSchedulable, storableText } from './storable';
import { asReceived } from '../audit/entry';
import type { AuditTrail } from '../audit/trail';
import type { Caller, Host } from '../host';
import type { JobStore } from '../jobs/jobStore';
import { halfMovedNotes } from '../jobs/otherJobs';
import type { ReadAccess } from '../reads/readAccess';
import type { ReadSide } from '../readSide';
import type { Scope } from '../reads/scope';
import {
  riskingDuplicates,
  type Action,
  type ActionContext,
  type Plan,
  type PlannedItem,
  type WriteOptions,
} from './action';
import { requireBroker, type BrokerAccess } from './brokerAccess';
import { confirmationOf, sentences } from './confirmation';
import { ifFound } from './queueLock';
import type { Execution, Write } from './execution';
import { justificationIn, JustificationPrompts, requireJustification } from './justification';
import type { KnownBrokers } from './knownBrokers';
import { onTarget, targetOf, targetRefusal, targetsFor } from './otherConnection';
import { refusalOf, requireKnownReach, subjectOf } from './permission';
import { JobRedactor } from './redactor';
import type { Schedule } from './schedule';
import { requireTerms } from './terms';

export type Availability =
  | { state: 'available' }
  /** This kind of broker has no such thing: show nothing. */
  | { state: 'absent' }
  /** Show the reason in the action's place. */
  | { state: 'refused'; reason: string };

export interface PipelineParts {
  engine: ReadSide;
  readAccess: ReadAccess;
  access: BrokerAccess;
  execution: Execution;
  store: JobStore;
  audit: AuditTrail;
  known: KnownBrokers;
  host: Host;
  schedule: Schedule;
}

/** An ended job that a write takes up. With `left`, which are places among its `pinned` items, that job itself goes on. */
export interface Resumed {
  job: Job;
  left?: readonly number[];
  pinned?: readonly PlannedItem[];
  /** For a second button: `pinned`, with those messages open too that may have been copied already. */
  risked?: readonly PlannedItem[];
}

const rememberedRequests = 50;
const unattended = (): Caller => ({ signal: AbortSignal.timeout(10_000), interactive: false });

/** Every write goes through here: policy, plan, preview, reason, confirm, and then on to `Execution`. */
export class WritePipeline {
  private readonly planned = new Emitter<AbortSignal>();
  /** Fires with the caller's signal, once its write is planned and before anything is asked. */
  readonly onDidPlan = this.planned.event;
  private readonly prompts: JustificationPrompts;
  /** What dry runs and unfinished jobs were asked to do. In memory only, since arguments can hold content. */
  private readonly requests = new LRUCache<string, { name: string; scope: Scope; args: WriteOptions }>({
    max: rememberedRequests,
  });

  constructor(
    readonly actions: readonly Action[],
    private readonly parts: PipelineParts,
  ) {
    this.prompts = new JustificationPrompts(parts.host);
  }

  action(name: string): Action {
    const action = this.actions.find((each) => each.name === name);
    if (!action) throw invalid(`There is no action "${name}".`);
    return action;
  }

  /** `args` have been read by the action's schema, as its command does. `undefined` where the user declined. */
  async run(
    name: string,
    scope: Scope,
    given: WriteOptions,
    caller: Caller,
    resumed?: Resumed,
  ): Promise<JobReport | undefined> {
    const action = this.action(name);
    const { access, engine } = this.parts;
    const args = { ...(action.withDefaults?.(given) ?? given) };
    const profile = this.parts.readAccess.profile(scope);
    const subject = action.about(args);
    let broker: string | undefined;
    let target: ConnectionProfile | undefined;
    try {
      const reached = resumed?.job.destination && (await access.reach(resumed.job.destination, caller));
      target = reached?.session.profile ?? targetOf(engine, action, profile, args);
      if (target) args.targetConnection ??= engine.registry.nameOf(target);
      else delete args.targetConnection;
      const refusal = refusalOf(profile, action, subjectOf(action, args)) ?? (target && targetRefusal(target));
      if (refusal) throw refusal;
      const asks = caller.interactive && !args.quiet;
      for (const each of asks || args.dryRun ? [] : compact(profile, target))
        requireJustification(each, action, justificationIn(args));
      const at = timeOf(args);
      if (at !== null) requireSchedulable(action, args);
      const home = access.homeOf(scope, subject.queue, args);
      const other = reached ?? (target && (await access.target(target, caller)));
      const work = async (found: ActionContext) => {
        broker = found.session.identity.id;
        if (resumed) requireBroker(resumed.job.broker, found.session.identity);
        const context = { ...found, other, ...(resumed?.pinned && { pinned: resumed.pinned, resumed: resumed.job }) };
        const own = await this.plan(action, args, context);
        if (resumed?.risked) {
          const plan = await this.plan(action, args, { ...context, pinned: resumed.risked });
          own.otherwise = { button: riskingDuplicates(plan.button ?? action.words.label), plan };
        }
        if (action.onMessages && subject.queue !== null && !resumed)
          own.notes = [...(await halfMovedNotes(this.parts.store, broker, subject.queue)), ...own.notes];
        const plan = resumed ? takingUp(own, resumed) : own;
        this.planned.fire(caller.signal);
        const write = { action, args, context, plan, justification: justificationIn(args) };
        return args.dryRun
          ? this.parts.execution.dryRun(write, caller)
          : this.confirmAndRun(write, { at, asks, resumed }, caller);
      };
      const report = await (other
        ? access.useWithOther(home, caller, work)
        : access.use(home, caller, { afresh: true }, work));
      if (report && (report.dryRun || report.status !== 'completed'))
        this.requests.set(report.id, { name, scope, args });
      return report;
    } catch (cause) {
      const error = toQueuescopeError(cause);
      if (error.kind === 'cancelled') throw error;
      const { reason, changeReference } = justificationIn(args);
      const detail = new JobRedactor(profile).text(storableText(error, action, args));
      const refused = { action: name, ...subject, broker, outcome: 'refused', detail };
      const event = { ...refused, reason, changeReference: changeReference ?? undefined };
      const { audit, host } = this.parts;
      await Promise.all([audit.append(profile, event), target && audit.append(target, asReceived(event))]).catch(
        (failure: unknown) => host.log.warn(toQueuescopeError(failure).message),
      );
      throw error;
    }
  }

  /** Only in the window that made the dry run. */
  canRunForReal(dryRun: string): boolean {
    return this.requests.peek(dryRun)?.args.dryRun === true;
  }

  /** The arguments of a job that did not complete, in the window that ran it. */
  argumentsOf(job: string): WriteOptions | undefined {
    return this.requests.peek(job)?.args;
  }

  /** What a dry run of this window was asked to do. */
  dryRunOf(dryRun: string) {
    const request = this.requests.peek(dryRun);
    if (!request?.args.dryRun) {
      throw notFound(
        `This dry run was made before a reload or in another window, or is not among the last ${rememberedRequests}.`,
        'Start the action again.',
      );
    }
    return request;
  }

  /** Plans afresh, and asks as any write does. */
  async runForReal(dryRun: string, caller: Caller): Promise<JobReport | undefined> {
    const { name, scope, args } = this.dryRunOf(dryRun);
    return this.run(name, scope, { ...args, dryRun: false, quiet: !caller.interactive }, caller);
  }

  /** The other connections that an action could send to. It dials none. */
  targetsFor(action: Action, scope: Scope): ConnectionProfile[] {
    return targetsFor(this.parts.engine, action, this.parts.readAccess.profile(scope));
  }

  /** The names of the actions that this kind of broker has. It never prompts. */
  offered(scope: Scope): Promise<string[]> {
    return this.parts.access.use(scope, unattended(), { afresh: false }, ({ writes }) =>
      this.actions.filter((action) => action.offered(writes)).map(({ name }) => name),
    );
  }

  /** `on` is the queue, or the name of the address or divert, that the action would concern. It never rejects or prompts. */
  async availability(name: string, scope: Scope, on?: Queue | string): Promise<Availability> {
    const action = this.actions.find((each) => each.name === name);
    if (!action) return { state: 'absent' };
    const queue = typeof on === 'string' ? undefined : on;
    const subject = { queue: typeof on === 'string' ? on : (on?.name ?? null) };
    let refusal: QueuescopeError | null = null;
    try {
      const canLeave = this.targetsFor(action, scope).length > 0;
      if (action.targetConnections && !canLeave) return { state: 'absent' };
      const onlyReads = action.copies && canLeave;
      refusal = refusalOf(this.parts.readAccess.profile(scope), action, { ...subject, onlyReads });
      return await this.parts.access.use(scope, unattended(), { afresh: false }, async (context) => {
        if (!action.offered(context.writes)) return { state: 'absent' };
        const reason = refusal?.message ?? sentenceOf(await action.unavailableReason?.(context, queue));
        return reason ? { state: 'refused', reason } : { state: 'available' };
      });
    } catch (error) {
      return { state: 'refused', reason: (refusal ?? toQueuescopeError(error)).message };
    }
  }

  /** What an action asks for beyond its target, with the values that apply now. */
  async form(name: string, scope: Scope, args: object, caller: Caller): Promise<FormField[]> {
    const action = this.action(name);
    const refusal = refusalOf(this.parts.readAccess.profile(scope), action, subjectOf(action, args));
    if (refusal) throw refusal;
    return this.parts.access.use(scope, caller, { afresh: false }, (context) => action.form?.(context, args) ?? []);
  }

  /** Everything that can refuse a write before anyone is asked. */
  async plan(action: Action, args: WriteOptions, context: ActionContext): Promise<Plan> {
    const { session, reads, signal, other } = context;
    if (!action.offered(context.writes)) {
      throw unsupported(`${action.words.label} is not something that ${session.identity.product} can do.`);
    }
    const subject = subjectOf(action, args);
    if (action.unavailableReason) {
      // An action that creates or restores a queue has none to look at yet.
      const queue = subject.queue === null ? undefined : await ifFound(reads.inventory.queue(subject.queue, signal));
      const unavailableReason = await action.unavailableReason(context, queue);
      if (unavailableReason) throw errorOf(unavailableReason);
    }
    const plan = await action.plan(context, args);
    const refusal =
      refusalOf(session.profile, action, subject, plan) ?? (other && targetRefusal(other.session.profile, plan));
    if (refusal) throw refusal;
    // Finding that out takes a send that is rolled back, which can make the broker create those queues.
    if (args.dryRun) return plan;
    await requireKnownReach(context, plan.needs);
    if (other) await onTarget(other.session.profile, requireKnownReach(other, plan.targetNeeds));
    return plan;
  }

  private async confirmAndRun(
    planned: Write,
    { at, asks, resumed }: { at: number | null; asks: boolean; resumed: Resumed | undefined },
    caller: Caller,
  ): Promise<JobReport | undefined> {
    const { host, known, execution, schedule } = this.parts;
    const { action, args } = planned;
    const { session, other } = planned.context;
    requireTerms(planned.context, action, args, asShown(planned.plan, resumed));
    const justification = asks
      ? await this.prompts.complete(session.profile, other?.session.profile, action, args, planned.plan)
      : planned.justification;
    if (!justification) return undefined;
    let { plan } = planned;
    if (!action.unconfirmedWhenOpen || session.profile.policy !== 'open' || resumed || host.writeTerms) {
      const shown = { ...planned, plan: asShown(plan, resumed), justification };
      const warnings = sentences(
        known.warning(session),
        other && known.warning(other.session, 'the target connection'),
      );
      const confirmation = confirmationOf(shown, at, warnings.join(' '));
      const pressed = confirmation.buttons.indexOf((await host.confirm(confirmation)) ?? '');
      const chosen = [plan, plan.otherwise?.plan][pressed];
      if (!chosen) return undefined;
      plan = chosen;
      requireTerms(planned.context, action, args, asShown(plan, resumed));
      for (const each of compact(session, other?.session)) known.accept(each);
    }
    const write = { ...planned, plan, justification };
    if (resumed?.left) return execution.resume(resumed.job, resumed.left, write, caller);
    if (at === null) return execution.start(write, caller);
    await execution.check(write, caller.signal);
    const report = await execution.schedule(write, at);
    schedule.arm(report);
    return report;
  }
}

function takingUp(plan: Plan, resumed: Resumed): Plan {
  const { job, left } = resumed;
  const { otherwise, continues = [] } = plan;
  if (continues.includes(job.id)) return plan;
  return {
    ...plan,
    notes: sentences(
      `This finishes the job, which has done ${formatCount(job.done)} of ${formatCount(job.planned)}.`,
      job.unknown > 0 &&
        `Nothing shows what became of ${formatCount(job.unknown)}, which are not tried again${resumed.risked ? ' unless you choose to risk duplicates' : ''}.`,
      job.paused && `That job left ${listOf(job.paused)} paused. It is resumed once no message can be on two queues.`,
      ...plan.notes,
    ),
    continues: left ? continues : [...continues, job.id],
    otherwise: otherwise && { ...otherwise, plan: takingUp(otherwise.plan, resumed) },
  };
}

/** What a resumed job has settled is not among what it "will skip". */
function asShown(plan: Plan, resumed: Resumed | undefined): Plan {
  const { items } = plan;
  if (!resumed?.left) return plan;
  const isListed = typeof items !== 'number' && items !== null;
  return { ...plan, items: isListed ? resumed.left.flatMap((index) => items[index] ?? []) : resumed.left.length };
}

function timeOf({ at }: WriteOptions): number | null {
  const time = at === undefined ? null : parseTime(at);
  if (time === null || time > Date.now()) return time;
  throw invalid(`The time ${at} has already passed.`, 'Give a later one, or none to run it now.');
}
