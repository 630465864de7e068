import type { Subscription } from '../../base/emitter';
import { isKind, settle, toQueuescopeError, type QueuescopeError } from '../../base/errors';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { BrokerPoller } from '../../engine/connections/health';
import type { NodeState } from '../../engine/connections/session';
import { lateCounts } from '../../engine/reads/lateCounts';
import { scopeKey, type Scope } from '../../engine/reads/scope';
import { refreshIntervalMs } from '../settings';

interface Followed {
  scope: Scope;
  poller: BrokerPoller;
  /** For a connection with nodes, whose own row shows them rather than queues. */
  nodes?: NodeState[];
  error?: QueuescopeError;
}

/** Keeps the brokers whose rows are open up to date, for as long as the tree is visible. */
export class TreePolling {
  private readonly followed = new Map<string, Followed>();
  private readonly lifetime = new AbortController();
  private readonly subscriptions: Subscription[];
  private visible = false;

  constructor(
    private readonly engine: Engine,
    private readonly changed: () => void,
  ) {
    this.subscriptions = [
      engine.connections.health.onDidChange(changed),
      engine.reads.snapshots.onDidChange((scope) => this.countMore(scope)),
      engine.get(lateCounts).onDidChange((scope) => {
        changed();
        this.countMore(scope);
      }),
    ];
  }

  /** With `interactive`, the first reading may ask for a password. */
  follow(scope: Scope, interactive: boolean): void {
    if (this.followed.has(scopeKey(scope))) return;
    const followed: Followed = {
      scope,
      poller: new BrokerPoller(
        this.engine.connections.health,
        () => (this.visible ? scope : undefined),
        (signal) => this.read(followed, { signal, interactive: false }, this.intervalMs(scope) / 2),
        () => (this.visible ? this.intervalMs(scope) : 0),
      ),
    };
    this.followed.set(scopeKey(scope), followed);
    void this.readNow(followed, interactive, 1000);
  }

  /** A connection takes its nodes with it. */
  drop({ connection, node }: Scope): void {
    for (const [key, { scope, poller }] of this.followed) {
      if (scope.connection !== connection || (node !== undefined && scope.node !== node)) continue;
      poller.stop();
      this.followed.delete(key);
    }
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    this.reschedule({ now: true });
    for (const { scope } of this.followed.values()) this.countMore(scope);
  }

  /** For a change in whether or how often to refresh. */
  reschedule({ now = false } = {}): void {
    for (const { scope, poller } of this.followed.values()) {
      if (!this.visible) poller.stop();
      else poller.start({ now: now && this.intervalMs(scope) > 0 });
    }
  }

  /** Reads one connection again, or all. */
  async refresh(connection: string | undefined, interactive: boolean): Promise<void> {
    const isChosen = ({ scope }: Followed) => connection === undefined || scope.connection === connection;
    const chosen = [...this.followed.values()].filter(isChosen);
    if (interactive) for (const { scope } of chosen) this.engine.get(lateCounts).renew(scope);
    if (this.visible) await Promise.all(chosen.map((followed) => this.readNow(followed, interactive, 0)));
  }

  /** A connection that has changed starts anew when its row is next drawn. */
  forgetChanged(): void {
    for (const { scope, nodes } of this.followed.values()) {
      const { snapshot, error } = this.engine.reads.snapshots.peek(scope);
      if (nodes || !(snapshot ?? error)) this.drop(scope);
    }
  }

  node({ connection, node }: Scope): NodeState | undefined {
    return this.followed.get(scopeKey({ connection }))?.nodes?.find(({ name }) => name === node);
  }

  failure(scope: Scope): QueuescopeError | undefined {
    return this.engine.connections.health.outage(scope) ?? this.followed.get(scopeKey(scope))?.error;
  }

  /** When the oldest of what the tree shows was read. */
  get readAt(): number | undefined {
    const { snapshots } = this.engine.reads;
    const times = [...this.followed.values()].flatMap(({ scope }) => snapshots.peek(scope).snapshot?.readAt ?? []);
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  dispose(): void {
    for (const each of this.subscriptions) each.dispose();
    this.lifetime.abort();
    this.setVisible(false);
  }

  private countMore(scope: Scope): void {
    const { snapshot, error } = this.engine.reads.snapshots.peek(scope);
    if (snapshot && !error && this.visible && this.followed.has(scopeKey(scope)))
      this.engine.get(lateCounts).advance(scope, snapshot);
  }

  private intervalMs({ connection }: Scope): number {
    return refreshIntervalMs(this.engine.registry.find(connection)?.profile);
  }

  private async readNow(followed: Followed, interactive: boolean, maxAgeMs: number): Promise<void> {
    const { signal } = this.lifetime;
    let outcome = await settle(this.read(followed, { signal, interactive }, maxAgeMs));
    // A dismissed password prompt leaves no error to show, and a reading that may not ask does.
    if (!outcome.ok && outcome.error.kind === 'cancelled' && !signal.aborted) {
      outcome = await settle(this.read(followed, { signal, interactive: false }, maxAgeMs));
    }
    const ended = !outcome.ok && isKind(outcome.error, 'login', 'policy');
    if (ended || this.followed.get(scopeKey(followed.scope)) !== followed) followed.poller.stop();
    else followed.poller.start();
  }

  private async read(followed: Followed, caller: Caller, maxAgeMs: number): Promise<unknown> {
    const { scope } = followed;
    const { reads } = this.engine;
    const profile = reads.profile(scope);
    if (scope.node !== undefined || profile.nodes.length === 0 || profile.policy === 'disabled') {
      return reads.snapshots.read(scope, caller, maxAgeMs);
    }
    try {
      followed.nodes = await this.engine.connections.nodes(profile, caller, { afresh: true });
      const active = followed.nodes.filter(({ identity }) => identity?.role === 'active');
      for (const { name } of followed.nodes.filter((node) => !active.includes(node)))
        this.drop({ ...scope, node: name ?? '' });
      const failure = active.length === 0 && followed.nodes.find(({ error }) => error)?.error;
      if (failure) throw failure;
      return (followed.error = undefined);
    } catch (error) {
      if (!isKind(error, 'cancelled')) followed.error = toQueuescopeError(error);
      throw error;
    } finally {
      this.changed();
    }
  }
}
