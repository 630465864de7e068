import { Emitter, type Subscription } from '../../base/emitter';
import { isKind, settle, toQueuescopeError, type QueuescopeError } from '../../base/errors';
import { Poller } from '../../base/poller';
import { scopeKey, type Scope } from '../reads/scope';

/** From the start of one try of a broker that is away to the start of the next. It never backs off. */
const tryAgainMs = 10_000;

/** Whether a failure may mean that the broker is away. It may also be of one port, or of one slow request. */
export function soundsLikeOutage(error: unknown): boolean {
  return isKind(error, 'refused', 'timeout', 'unreachable', 'name-not-found');
}

interface Follower {
  scope: Scope;
  recovered(): void;
}

/**
 * Whether each connection answers. Every use of a broker reports here, and everything that shows its data follows this.
 * It sends requests of its own only for a connection that has followers, and only once that has failed.
 */
export class Health {
  private readonly changed = new Emitter<string>();
  /** Fires with a connection's id when an outage of it or of one of its nodes begins, ends, or gets another cause. */
  readonly onDidChange = this.changed.event;
  private readonly outages = new Map<string, { scope: Scope; error: QueuescopeError }>();
  private readonly followers = new Set<Follower>();
  private readonly tries = new Map<string, Poller>();

  /** `ask` opens a session without a prompt, and so reports back. */
  constructor(private readonly ask: (scope: Scope, signal: AbortSignal) => Promise<unknown>) {}

  /** Why the broker cannot be read, or `undefined` where nothing says that it cannot. It makes no request. */
  outage({ connection, node }: Scope): QueuescopeError | undefined {
    return (this.outages.get(scopeKey({ connection, node })) ?? this.outages.get(scopeKey({ connection })))?.error;
  }

  /** For what is on screen or watched. Until it is disposed, an outage is tried again, unless it needs a login. */
  follow(scope: Scope, recovered: () => void): Subscription {
    const follower = { scope, recovered };
    this.followers.add(follower);
    this.arrange();
    return { dispose: () => this.followers.delete(follower) && this.arrange() };
  }

  /** An active node has answered, and so has its connection. */
  answered({ connection, node }: Scope): void {
    this.end(connection, (scope) => scope.node === undefined || scope.node === node);
  }

  /** No session could be had. */
  failed(scope: Scope, failure: unknown): void {
    if (isKind(failure, 'cancelled', 'not-found')) return;
    const error = toQueuescopeError(failure);
    const before = this.outages.get(scopeKey(scope))?.error;
    // The words vary as a broker goes down and comes up, which is no news.
    if (before && (before.kind === error.kind || (soundsLikeOutage(before) && soundsLikeOutage(error)))) return;
    this.outages.set(scopeKey(scope), { scope, error });
    this.arrange();
    this.changed.fire(scope.connection);
  }

  /** Work in a session has failed. Whether the broker still tells who it is decides if that was an outage. */
  suspect(scope: Scope, failure: unknown): void {
    const isFollowed = [...this.followers].some((each) => each.scope.connection === scope.connection);
    if (isFollowed && soundsLikeOutage(failure)) void settle(this.ask(scope, new AbortController().signal));
  }

  /** For a connection that has been changed or removed. */
  forget(connection: string): void {
    this.end(connection, () => true);
  }

  dispose(): void {
    this.followers.clear();
    this.arrange();
  }

  private end(connection: string, covers: (scope: Scope) => boolean): void {
    const over = [...this.outages].filter(([, { scope }]) => scope.connection === connection && covers(scope));
    if (over.length === 0) return;
    const waiting = [...this.followers].filter(({ scope }) => this.outage(scope));
    for (const [key] of over) this.outages.delete(key);
    this.arrange();
    this.changed.fire(connection);
    for (const follower of waiting) if (!this.outage(follower.scope)) follower.recovered();
  }

  private arrange(): void {
    const isAway = ({ scope }: Follower) => this.outage(scope) && !isKind(this.outage(scope), 'login');
    const wanted = new Map([...this.followers].filter(isAway).map(({ scope }) => [scopeKey(scope), scope]));
    for (const [key, poller] of this.tries) {
      if (wanted.delete(key)) continue;
      poller.stop();
      this.tries.delete(key);
    }
    for (const [key, scope] of wanted) {
      let triedAt = performance.now();
      const tryOnce = (signal: AbortSignal) => {
        triedAt = performance.now();
        return settle(this.ask(scope, signal));
      };
      const poller = new Poller(tryOnce, () => Math.max(1, tryAgainMs - (performance.now() - triedAt)));
      this.tries.set(key, poller);
      poller.start();
    }
  }
}

/** What the rest of the product may do with it. */
export type KnownHealth = Pick<Health, 'outage' | 'follow' | 'onDidChange'>;

/** Polls one broker. From `start` until `stop` it follows that broker's health, and runs at once when it is back. */
export class BrokerPoller extends Poller {
  private following: Subscription | undefined;

  constructor(
    private readonly health: KnownHealth,
    private readonly scope: () => Scope | undefined,
    work: (signal: AbortSignal) => Promise<unknown>,
    intervalMs: () => number,
  ) {
    super(work, intervalMs);
  }

  override start(options?: { now?: boolean }): void {
    const [before, scope] = [this.following, this.scope()];
    this.following = scope && this.health.follow(scope, () => super.start({ now: true }));
    before?.dispose();
    super.start(options);
  }

  override stop(): void {
    this.following?.dispose();
    super.stop();
  }
}
