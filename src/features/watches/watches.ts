import { randomUUID } from 'node:crypto';
import { Emitter, type Subscription } from '../../base/emitter';
import { isKind, settle, toQueuescopeError } from '../../base/errors';
import { watchRules, type Watch, type Watched } from './watch';
import type { Engine, Service } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { BrokerPoller } from '../../engine/connections/health';
import { afterRename } from '../../engine/connections/renames';
import { onActiveNodes } from '../../engine/reads/activeNodes';
import { WatchReading } from './watchReading';
import { WatchStore } from './watchStore';

/** Something that a watch has found, for as long as it stays so. */
export interface Alert {
  key: string;
  connection: string;
  node?: string;
  /** Missing where a broker, node or cluster member could not be read. */
  watch?: Watch;
  /** The watch's condition holds. Any other alert says that it could not be checked. */
  isCrossed?: boolean;
  text: string;
}

/** For a connection whose automatic refresh is off. */
const usualIntervalMs = 30_000;

/** Checks the watches of each connection at its refresh interval, whether or not anything is on screen. */
export class Watches {
  private readonly raised = new Emitter<Alert>();
  /** Fires once each time that a threshold is crossed. */
  readonly onDidRaise = this.raised.event;
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly store: WatchStore;
  private readonly reading: WatchReading;
  private readonly pollers = new Map<string, BrokerPoller>();
  private readonly found = new Map<string, Alert[]>();
  /** The latest counters of the watches on what is new, by watch and node. */
  private readonly counters = new Map<string, Watch['seen']>();
  private readonly subscriptions: Subscription[];
  private arranged = '';

  constructor(private readonly parts: Pick<Engine, 'registry' | 'renames' | 'connections' | 'reads' | 'host'>) {
    const { registry, renames, connections } = parts;
    this.store = new WatchStore(parts.host.state);
    this.reading = new WatchReading(parts.reads);
    this.subscriptions = [
      renames.onDidRename((rename) => {
        // What is raised stays raised, so that it is not announced again.
        this.found.set(rename.to, afterRename(this.found.get(rename.from) ?? [], rename));
        void settle(this.store.change((watches) => afterRename(watches, rename)));
      }),
      registry.onDidChange(() => this.arrange()),
      connections.health.onDidChange((connection) => {
        const outage = connections.health.outage({ connection });
        if (outage && this.pollers.has(connection)) this.publishFailure(connection, outage);
      }),
      connections.onDidChange((connection) => {
        const profile = registry.find(connection)?.profile;
        if (profile && !connections.needsLogin(profile)) this.pollers.get(connection)?.start({ now: true });
      }),
    ];
  }

  /** Those whose connection is loaded. */
  list(): Watch[] {
    return this.store.list().filter(({ connection }) => this.parts.registry.find(connection));
  }

  alerts(): Alert[] {
    return [...this.found.values()].flat();
  }

  /** Its own, and those that tell that its broker could not be read. */
  alertsOn({ id, connection }: Watch): Alert[] {
    return this.alerts().filter((alert) => alert.connection === connection && (alert.watch?.id ?? id) === id);
  }

  /** It takes the place of a watch on the same thing for the same condition. */
  async add(wanted: Omit<Watch, 'id' | 'seen'>): Promise<Watch> {
    const watch = { ...wanted, id: randomUUID(), seen: {} };
    const same = (other: Watch) =>
      (['connection', 'kind', 'name', 'scope', 'condition'] as const).every((key) => other[key] === watch[key]);
    await this.store.change((watches) => [...watches.filter((other) => !same(other)), watch]);
    // What is new counts from this moment.
    await settle(this.checkNow(watch.connection, { signal: new AbortController().signal, interactive: false }));
    this.arrange({ now: false });
    return watch;
  }

  async remove(id: string): Promise<void> {
    await this.store.change((watches) => watches.filter((watch) => watch.id !== id));
    this.forget(id);
    this.arrange({ now: false });
  }

  /** Takes up what another process has added or removed. */
  reread(): void {
    if (this.arranged !== this.ids()) this.arrange();
  }

  checkNow(connection: string, caller: Caller): Promise<void> {
    return this.check(connection, caller, 0);
  }

  /** Marks what was new as seen. A watch on a level stays raised until the level falls. */
  async acknowledge(id: string): Promise<void> {
    const seen = this.counters.get(id);
    if (!seen) return;
    await this.remember(id, seen);
    this.forget(id);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
    for (const poller of this.pollers.values()) poller.stop();
  }

  private ids(): string {
    return this.list()
      .map(({ id }) => id)
      .join();
  }

  private arrange({ now = true } = {}): void {
    this.arranged = this.ids();
    const wanted = new Set(this.list().map(({ connection }) => connection));
    for (const [connection, poller] of this.pollers) {
      if (wanted.has(connection)) continue;
      poller.stop();
      this.pollers.delete(connection);
      this.found.delete(connection);
    }
    for (const connection of wanted) {
      const intervalMs = () =>
        (this.parts.registry.find(connection)?.profile.refreshSeconds ?? 0) * 1000 || usualIntervalMs;
      const check = (signal: AbortSignal) => this.check(connection, { signal, interactive: false }, intervalMs() / 2);
      const poller =
        this.pollers.get(connection) ??
        new BrokerPoller(this.parts.connections.health, () => ({ connection }), check, intervalMs);
      this.pollers.set(connection, poller);
      poller.start({ now });
    }
    this.changed.fire();
  }

  private async check(connection: string, caller: Caller, maxAgeMs: number): Promise<void> {
    const { reads } = this.parts;
    const { name } = reads.profile({ connection });
    const watches = this.list().filter((watch) => watch.connection === connection);
    try {
      const { read, gaps } = await onActiveNodes(reads.stats, { connection }, caller, async (scope) => {
        const snapshot = await reads.snapshots.read(scope, caller, maxAgeMs);
        return Promise.all(watches.map((watch) => this.reading.read(watch, scope, snapshot, caller)));
      });
      const alerts: Alert[] = gaps.map(({ part, reason }) => ({
        key: part,
        connection,
        text: `The watches on ${name} see only a part. ${reason}`,
      }));
      for (const [index, watch] of watches.entries()) {
        const nodes = read.flatMap(({ node, value }) => (value[index] ? [{ node, watched: value[index] }] : []));
        alerts.push(...(await this.judge(watch, name, nodes)));
      }
      this.publish(connection, alerts);
    } catch (error) {
      if (!isKind(error, 'cancelled')) this.publishFailure(connection, error);
      throw error;
    }
  }

  /** Raised alerts stay raised, since nothing shows that they have cleared. */
  private publishFailure(connection: string, error: unknown): void {
    const name = this.parts.registry.find(connection)?.profile.name;
    if (name === undefined) return;
    const stillRaised = (this.found.get(connection) ?? []).filter(({ watch }) => watch);
    const text = `The watches on ${name} cannot be checked. ${toQueuescopeError(error).message}`;
    this.publish(connection, [{ key: 'unreachable', connection, text }, ...stillRaised]);
  }

  private async judge(watch: Watch, place: string, nodes: { node: string | null; watched: Watched }[]) {
    const rule = watchRules[watch.condition];
    const alert = (state: string, node: string | null, words: string): Alert => ({
      key: JSON.stringify([watch.id, node, state]),
      connection: watch.connection,
      node: node ?? undefined,
      watch,
      isCrossed: state === 'crossed',
      text: `${watch.name}${watch.scope === undefined ? '' : ` in ${watch.scope}`} on ${node === null ? place : `${place} (${node})`} ${words}.`,
    });
    if (nodes.length === 0) return [alert('gone', null, 'does not exist')];

    const stored = this.store.list().find(({ id }) => id === watch.id)?.seen ?? {};
    const seen = { ...stored };
    const alerts: Alert[] = [];
    for (const { node, watched } of nodes) {
      let figure = rule.figure(watched);
      if (figure === null) {
        const words = `cannot be watched for "${rule.label}" now: the broker gives no such figure`;
        alerts.push(alert('unknown', node, words));
        continue;
      }
      if (rule.rising) {
        const at = node ?? '';
        this.counters.set(watch.id, { ...this.counters.get(watch.id), [at]: figure });
        const before = seen[at] ?? figure;
        // A counter that fell was reset by a broker restart.
        figure -= seen[at] = figure < before ? 0 : before;
      }
      if (figure >= watch.threshold) alerts.push(alert('crossed', node, rule.says(figure)));
    }
    if (JSON.stringify(seen) !== JSON.stringify(stored)) await this.remember(watch.id, seen);
    return alerts;
  }

  private remember(id: string, seen: Watch['seen']): Promise<void> {
    return this.store.change((all) => all.map((watch) => (watch.id === id ? { ...watch, seen } : watch)));
  }

  private forget(id: string): void {
    const isOther = ({ watch }: Alert) => watch?.id !== id;
    for (const [connection, alerts] of this.found) this.found.set(connection, alerts.filter(isOther));
    this.changed.fire();
  }

  private publish(connection: string, alerts: Alert[]): void {
    const watches = this.list().filter((watch) => watch.connection === connection);
    const current = alerts.filter(({ watch }) => watches.some(({ id }) => id === (watch?.id ?? id)));
    const before = new Set(this.found.get(connection)?.map(({ key }) => key));
    this.found.set(connection, current);
    for (const alert of current) if (!before.has(alert.key)) this.raised.fire(alert);
    this.changed.fire();
  }
}

export const watchService: Service<Watches> = (engine) => new Watches(engine);
