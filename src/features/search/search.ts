import type { ConnectionProfile } from '../../model/connection/profile';
import { compact } from '../../base/compact';
import { Emitter } from '../../base/emitter';
import { cancelled, isKind, toQueuescopeError, tryTo, type QueuescopeError } from '../../base/errors';
import { coverageOf, type Coverage } from '../../model/coverage';
import { allKeys } from '../../model/message/businessKeys';
import type { Criteria } from './matching/criteria';
import type { Caller } from '../../engine/host';
import type { Scans } from '../../engine/reads/scans';
import type { Scope } from '../../engine/reads/scope';
import { Redactor } from '../../engine/reads/shown';
import type { Engine } from '../../engine/engine';
import { type SearchGap, gapSentences } from './coverage';
import type { SearchLimits } from './settings';
import { planQueue, type QueuePlan } from './plan';
import { SearchProgress } from './progress';
import { limitSentence, Results, type Limit, type SearchHit } from './results';
import type { ScanThreads } from './scanThread';
import { findTargets } from './targets';
import type { LinkOrder } from './threadProtocol';
import { ThreadReader } from './threadReader';
import { SearchWalk } from './walk';

/** How long a search that has met a limit keeps its place on the queue, for Continue. */
const restMs = 10 * 60 * 1000;
/** A broker sends its scheduled or in-flight messages all at once, so more than this are read only when asked for. */
export const mostHeld = 10_000;

/** Makes a search a pass of Follow, whose hits are the messages with a wanted link. */
export interface LinkRequest extends LinkOrder {
  /** Gets the links of every message, as in `Step.links`. */
  take?: (queue: string, links: number[]) => void;
}

export interface SearchRequest {
  scope: Scope;
  /** Names and globs. */
  queues: string[];
  /** Already checked. */
  criteria: Criteria;
  limits: SearchLimits;
  links?: LinkRequest;
  /** Reads the scheduled and in-flight messages however many there are. */
  allHeld?: boolean;
  /** Whether the search pauses at a limit, so that Continue can go on from there. */
  rests: boolean;
  interactive: boolean;
}

export type SearchParts = Pick<Engine, 'host' | 'readAccess' | 'reads' | 'refs' | 'schemas'> & {
  scans: Scans;
  threads: ScanThreads;
};

/** One run over the chosen queues. It can be read at any time, and says how far it has looked. */
export class Search {
  status: 'running' | 'resting' | 'ended' = 'running';
  readonly results: Results;
  /** The connection as it was when the search began. */
  readonly profile: ConnectionProfile;
  readonly progress: SearchProgress;
  /** What stopped it short of the end. */
  stop: Limit | 'cancelled' | 'declined' | null = null;
  /** Set where nothing at all could be searched. */
  failure: QueuescopeError | null = null;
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
    this.progress = new SearchProgress(this.results, this.profile, () => this.changed.fire(), request.links?.take);
    this.caller = { signal: this.controller.signal, interactive: request.interactive };
    void this.run();
  }

  /** Time spent paused at a limit is not counted. */
  get elapsedMs(): number {
    return this.clock.ms + (this.status === 'running' ? performance.now() - this.clock.since : 0);
  }

  /** Why it stopped short, as a sentence. */
  get stopReason(): string | null {
    const { stop } = this;
    if (stop === 'cancelled' || stop === 'declined') return 'The search was cancelled.';
    return stop && limitSentence(stop, this.request.limits);
  }

  get coverage(): Coverage {
    const unfinished = this.status !== 'ended' && 'The search has not ended.';
    return coverageOf(this.failure?.message ?? this.stopReason ?? unfinished, ...gapSentences(this.progress.gaps));
  }

  /** Whether the connection's rules are still those that it ran under. If not, its hits must not be shown. */
  get isCurrent(): boolean {
    const rulesOf = ({ access, masking, policy, location, bodies }: ConnectionProfile) =>
      JSON.stringify([access, masking, policy, location, allKeys({ bodies })]);
    return tryTo(() => rulesOf(this.parts.reads.profile(this.request.scope))) === rulesOf(this.profile);
  }

  /** Resolves once the search has ended or paused at a limit. `signal` cancels it. */
  async settled(signal?: AbortSignal): Promise<void> {
    const cancel = () => this.cancel();
    signal?.addEventListener('abort', cancel);
    if (signal?.aborted) cancel();
    while (this.status === 'running') {
      await new Promise<void>((resolve) => {
        const watch = this.onDidChange(() => (watch.dispose(), resolve()));
      });
    }
    signal?.removeEventListener('abort', cancel);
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

  /** The broker's ids of those hits of one queue that came without one, where its listing tells. */
  async brokerIdsOf(hits: readonly SearchHit[], signal: AbortSignal): Promise<(string | undefined)[]> {
    const target = hits[0]?.target;
    if (!target) return [];
    const { refs, scans } = this.parts;
    const refTargets = hits.map(({ row }) => refs.peek(row.ref));
    const found = await scans.brokerIds(target, compact(...refTargets), { signal, interactive: false });
    const redactor = new Redactor(this.profile, target.queue.name);
    return refTargets.map((each) => {
      const brokerId = each && found.get(each);
      return brokerId && redactor.row({ ...each.row, preview: null, brokerId }, '').brokerId;
    });
  }

  private async run(): Promise<void> {
    const { progress, caller, profile } = this;
    const { criteria, limits, allHeld, links } = this.request;
    const { scans, threads } = this.parts;
    const thread = threads.take();
    try {
      const [{ plans, unread }, schemas] = await Promise.all([this.plan(), this.parts.schemas.current()]);
      progress.start(plans.map(({ target }) => target));
      const reader = new ThreadReader(thread, progress, caller.signal, () => this.rest());
      const order = {
        profile,
        criteria,
        schemas,
        links: links && { wanted: links.wanted, mostHits: links.mostHits },
        previewBytes: limits.previewBytes,
        mostHeld: allHeld ? Infinity : mostHeld,
      };
      const noted = unread.then((gaps) => progress.gaps.unshift(...gaps));
      await new SearchWalk(scans, reader, progress, order, caller).through(plans).finally(() => noted);
    } catch (error) {
      if (!isKind(error, 'cancelled')) this.failure = toQueuescopeError(error);
      else this.stop ??= 'declined';
    }
    await threads.giveBack(thread);
    this.become('ended');
  }

  private async plan(): Promise<{ plans: QueuePlan[]; unread: Promise<SearchGap[]> }> {
    const { reads, scans } = this.parts;
    const { progress, caller, profile } = this;
    const { scope, queues, criteria, links } = this.request;
    const selectorNeeds = reads.messages.needsOf(criteria.selector, scope);
    const { targets, missing, unread } = await findTargets(reads, scans, scope, queues, caller);
    progress.gaps.push(...missing);
    const plans = targets.map((target) => planQueue(profile, target, criteria, selectorNeeds));
    const allowed = plans.filter(({ refusal }) => !refusal).map(({ target }) => target);
    const [first] = plans;
    if (first?.refusal && allowed.length === 0) {
      // `admit` records the refusal in the audit trail.
      await scans.admit(
        first.target,
        { action: links ? 'follow' : 'search', queue: first.target.queue.name, needs: first.needs },
        caller,
      );
      throw first.refusal;
    }
    const askedAt = performance.now();
    await scans.askToConvert(allowed, caller);
    this.clock.since += performance.now() - askedAt;
    for (const { target, refusal } of plans) {
      if (refusal) progress.gap(target, refusal.message, { skipped: true, namesQueue: true });
    }
    return { plans: plans.filter(({ refusal }) => !refusal), unread };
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
