import type { ConnectionProfile } from '../../core/connection/profile';
import { Emitter } from '../../core/emitter';
import { cancelled, isKind, type QueuescopeError, toQueuescopeError } from '../../core/errors';
import type { Criteria } from '../../core/search/criteria';
import type { Queue } from '../../core/topology';
import type { Caller } from '../host';
import type { Reads } from '../reads';
import type { Place, Refs } from '../reads/refs';
import type { Scans } from '../reads/scans';
import type { Scope } from '../reads/scope';
import { Censor } from '../reads/shown';
import type { ScanConsent } from './consent';
import { type Gap, gapSentences, unsearchedReason } from './coverage';
import { type Limit, limitSentence, mostHeld, restMs, type SearchLimits } from './limits';
import { planQueue, type QueuePlan } from './plan';
import { searchQueue } from './queueSearch';
import { Results } from './results';
import type { ScanThread, ScanThreads } from './scanThread';
import { findTargets } from './targets';
import type { Flaw, Step } from './threadProtocol';
import { ThreadReader } from './threadReader';

export interface SearchRequest {
  scope: Scope;
  /** Names and globs. */
  queues: string[];
  /** Already checked. */
  criteria: Criteria;
  limits: SearchLimits;
  /** Reads the scheduled and in-flight messages however many there are. */
  allHeld?: boolean;
  /** Whether it keeps its place at a limit, for Continue. */
  rests: boolean;
  interactive: boolean;
}

export interface SearchParts {
  reads: Reads;
  scans: Scans;
  refs: Refs;
  threads: ScanThreads;
  consent: ScanConsent;
}

/** One run over the chosen queues. It can be read at any time, and says how far it has looked. */
export class Search {
  status: 'running' | 'resting' | 'ended' = 'running';
  readonly results: Results;
  /** The connection as it was when the search began. */
  readonly profile: ConnectionProfile;
  readonly gaps: Gap[] = [];
  /** How many messages there are to scan, or `null` while that is not known. */
  total: number | null = null;
  queueCount = 0;
  /** The queue in hand. */
  current: Queue | null = null;
  /** What stopped it short of the end. */
  stop: Limit | 'cancelled' | 'declined' | null = null;
  /** Set where nothing at all could be searched. */
  failure: QueuescopeError | null = null;
  /** Scheduled and in-flight messages that were too many to ask for. */
  heldLeft = 0;
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly controller = new AbortController();
  private readonly caller: Caller;
  private clock = { ms: 0, since: performance.now() };
  private wake: ((goOn: boolean) => void) | undefined;

  constructor(
    private readonly parts: SearchParts,
    readonly request: SearchRequest,
  ) {
    this.results = new Results(parts.refs, request.limits);
    this.profile = parts.reads.profile(request.scope);
    this.caller = { signal: this.controller.signal, interactive: request.interactive };
    void this.run();
  }

  get complete(): boolean {
    return this.status === 'ended' && !this.stop && !this.failure && this.gaps.length === 0;
  }

  /** Time spent at rest is not counted. */
  get elapsedMs(): number {
    return this.clock.ms + (this.status === 'running' ? performance.now() - this.clock.since : 0);
  }

  /** Why it stopped short, as a sentence. */
  get stopReason(): string | null {
    const { stop } = this;
    if (stop === 'cancelled' || stop === 'declined') return 'The search was cancelled.';
    return stop && limitSentence(stop, this.request.limits);
  }

  get shortfalls(): string[] {
    return [...(this.stopReason ? [this.stopReason] : []), ...gapSentences(this.gaps)];
  }

  /** Resolves once it has ended or come to rest. */
  async settled(): Promise<void> {
    while (this.status === 'running') {
      await new Promise<void>((resolve) => {
        const watch = this.onDidChange(() => (watch.dispose(), resolve()));
      });
    }
  }

  /** It takes effect at once, and the hits stay. */
  cancel(): void {
    if (this.status === 'resting') return this.wake?.(false);
    if (this.status === 'ended') return;
    this.stop = 'cancelled';
    this.controller.abort();
    this.become('ended');
  }

  continue(): void {
    this.wake?.(true);
  }

  private async run(): Promise<void> {
    const thread = this.parts.threads.take();
    try {
      await this.searchAll(thread, await this.plan());
    } catch (error) {
      if (!isKind(error, 'cancelled')) this.failure = toQueuescopeError(error);
      else this.stop ??= 'declined';
    }
    this.current = null;
    await this.parts.threads.giveBack(thread);
    this.become('ended');
  }

  private async plan(): Promise<QueuePlan[]> {
    const { reads, scans, consent } = this.parts;
    const { scope, queues, criteria } = this.request;
    const selectorNeeds = reads.messages.needsOf(criteria.selector);
    const { targets, gaps } = await findTargets(reads.figures, scans, scope, queues, this.caller);
    this.gaps.push(...gaps);
    const plans = targets.map((target) => planQueue(this.profile, target, criteria, selectorNeeds));
    const allowed = plans.filter(({ refusal }) => !refusal);
    const [first] = plans;
    if (first?.refusal && allowed.length === 0) {
      await this.admit(first);
      throw first.refusal;
    }
    const leftOut = new Set(
      await consent.ask(
        'Search',
        this.profile,
        allowed.map(({ target }) => target),
        this.caller,
      ),
    );
    for (const { target, refusal } of plans) {
      const reason = refusal?.message ?? (leftOut.has(target) && 'You left it out, as it has no dead-letter queue.');
      if (reason) this.gaps.push({ queue: target.queue.name, node: target.node, skipped: true, reason });
    }
    this.clock.since = leftOut.size > 0 || this.profile.policy !== 'open' ? performance.now() : this.clock.since;
    return allowed.filter(({ target }) => !leftOut.has(target));
  }

  private admit({ target, needs }: QueuePlan): Promise<void> {
    return this.parts.scans.admit(target, { action: 'search', queue: target.queue.name, needs }, this.caller);
  }

  private async searchAll(thread: ScanThread, plans: QueuePlan[]): Promise<void> {
    const { results, profile, caller } = this;
    const { criteria, limits, allHeld } = this.request;
    const sizeOf = ({ target }: QueuePlan, place: Place) =>
      Math.max(0, target.queue[counts[place]] ?? (place === 'waiting' ? (target.queue.messageCount ?? 0) : 0));
    let total = plans.reduce((sum, plan) => places.reduce((more, place) => more + sizeOf(plan, place), sum), 0);
    const countable = plans.every(({ target }) => (target.queue.waitingCount ?? target.queue.messageCount) !== null);
    const report = () => {
      this.total = countable ? Math.max(total, results.scanned) : null;
      this.changed.fire();
    };
    let expected = 0;
    let take: (step: Step) => void = () => undefined;
    const reader = new ThreadReader(
      thread,
      {
        budget: () => results.budget,
        expect: (count) => {
          total += count - expected;
          expected = count;
          report();
        },
        take: (step) => take(step),
        rest: () => this.rest(),
      },
      caller.signal,
    );
    const shared = { scans: this.parts.scans, reader, caller, profile, criteria, deadPorts: new Map() };
    const failures: QueuescopeError[] = [];
    this.queueCount = plans.length;
    report();

    for (const plan of plans) {
      const { target, fields, narrowed } = plan;
      const { queue, node } = target;
      if (queue.messageCount === 0 && (queue.deliveringCount ?? 0) >= 0) continue;
      const gap = (reason: string, skipped = false) =>
        void this.gaps.push({ queue: queue.name, node, reason, skipped });
      const censor = new Censor(profile, queue.name);
      const flaws = new Map<Flaw, { count: number; gap: Gap }>();
      const before = results.scanned;
      const enter = (place: Place) => {
        const start = results.scanned;
        expected = sizeOf(plan, place);
        take = (step) => {
          results.add(step, target, place, censor);
          this.noteFlaws(step, flaws, { queue: queue.name, node, reason: '' });
          report();
        };
        return () => results.scanned - start;
      };
      this.current = queue;
      try {
        await this.admit(plan);
        const source = { profile, queue: queue.name, address: queue.address ?? queue.name };
        await reader.begin({ kind: 'search', ...source, criteria, fields, previewBytes: limits.previewBytes });
        if (narrowed) gap(narrowed);
        const leftHeld = (count: number) => (this.heldLeft += count);
        await searchQueue({ ...shared, mostHeld: allHeld ? Infinity : mostHeld, enter, gap, leftHeld }, plan);
      } catch (cause) {
        const error = toQueuescopeError(cause);
        if (error.kind === 'cancelled') throw error;
        failures.push(error);
        gap(error.message, results.scanned === before);
        // These would only happen again, each time after the same wait.
        if (
          !thread.ended &&
          !isKind(error, 'storage', 'timeout') &&
          !(error.kind === 'limit' && criteria.mode === 'regex')
        )
          continue;
        for (const { target: rest } of plans.slice(plans.indexOf(plan) + 1)) {
          if (rest.queue.messageCount === 0) continue;
          this.gaps.push({ queue: rest.queue.name, node: rest.node, skipped: true, reason: 'The search had ended.' });
        }
        break;
      }
    }
    if (failures[0] && results.scanned === 0) throw failures[0];
  }

  private noteFlaws(step: Step, known: Map<Flaw, { count: number; gap: Gap }>, blank: Gap): void {
    for (const [flaw, count] of Object.entries(step.flaws) as [Flaw, number][]) {
      const entry = known.get(flaw) ?? { count: 0, gap: { ...blank } };
      if (entry.count === 0) this.gaps.push(entry.gap);
      entry.count += count;
      entry.gap.reason = unsearchedReason(flaw, entry.count);
      known.set(flaw, entry);
    }
  }

  private async rest(): Promise<void> {
    if (this.caller.signal.aborted) throw cancelled();
    this.stop = this.results.limit;
    if (!this.request.rests) throw cancelled();
    await new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => this.wake?.(false), restMs).unref();
      this.wake = (goOn) => {
        clearTimeout(timer);
        this.wake = undefined;
        if (goOn) {
          this.stop = null;
          this.results.renew();
          resolve();
        } else reject(cancelled());
        this.become(goOn ? 'running' : 'ended');
      };
      this.become('resting');
    });
  }

  private become(status: Search['status']): void {
    this.clock = { ms: this.elapsedMs, since: performance.now() };
    this.status = status;
    this.changed.fire();
  }
}

const counts = { waiting: 'waitingCount', scheduled: 'scheduledCount', 'in-flight': 'deliveringCount' } as const;
const places = Object.keys(counts) as Place[];
