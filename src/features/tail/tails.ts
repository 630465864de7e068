import type { ConnectionProfile } from '../../model/connection/profile';
import { Emitter, type Subscription } from '../../base/emitter';
import { cancelled, overLimit, QueuescopeError, settle, toQueuescopeError, unsupported } from '../../base/errors';
import type { RoutingType } from '../../model/topology';
import type { AuditEvent } from '../../engine/audit/entry';
import type { Engine, Service } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import type { Availability } from '../../engine/writes/writePipeline';
import { offered } from '../../engine/reads/readAccess';
import type { Scope } from '../../engine/reads/scope';
import type { ShownMessage } from '../../engine/reads/shown';
import { tailLimits } from './buffer';
import { tailRefusal } from './permission';
import { messageGone, Tail } from './tail';
import { TraceLog } from './traces';

interface RunningTail {
  tail: Tail;
  /** As they were at the start, since the connection may be gone by the end. */
  profile: ConnectionProfile;
  broker: string;
}

const glanceMs = 10_000;

export function tailKey({ connection, node }: Scope, address: string): string {
  return JSON.stringify([connection, node ?? null, address]);
}

/** This window's live tails, one for each address. Starting one is a write: policy, plan, audit, then the change. */
export class Tails {
  private readonly changed = new Emitter<string>();
  /** Fires with a `tailKey`, at each arrival and each change of state. */
  readonly onDidChange = this.changed.event;
  private readonly entries = new Map<string, RunningTail>();
  private readonly starting = new Map<string, Promise<Tail>>();
  private readonly capable = new Set<string>();
  private readonly traces: TraceLog;
  private readonly subscriptions: Subscription[];
  private disposed = false;

  constructor(private readonly engine: Engine) {
    this.traces = new TraceLog(engine);
    this.subscriptions = [
      engine.connections.onDidConnect(({ adapter, ...scope }) => {
        if (adapter.tailing?.unavailable() === null) this.capable.add(scope.connection);
        else this.capable.delete(scope.connection);
        void this.traces.sweep(scope);
      }),
      engine.registry.onDidChange(() => this.endForbidden()),
    ];
  }

  find(scope: Scope, address: string): Tail | undefined {
    return this.entries.get(tailKey(scope, address))?.tail;
  }

  /** The tail, running or ended, of what arrives in this queue. */
  feeding({ connection }: Scope, queue: string): Tail | undefined {
    const tails = [...this.entries.values()].map(({ tail }) => tail);
    return tails.find(({ scope, plan }) => scope.connection === connection && plan.queues.includes(queue));
  }

  running(): Tail[] {
    return [...this.entries.values()].map(({ tail }) => tail).filter(({ ended }) => !ended);
  }

  /** For menus, which cannot wait: as far as is known without a request. */
  offeredOn({ connection }: Scope): boolean {
    const profile = this.engine.registry.find(connection)?.profile;
    return this.capable.has(connection) && profile?.policy === 'open';
  }

  /** It never rejects or prompts. What only a plan can find out is left to `start`. */
  async availability(scope: Scope, address: string): Promise<Availability> {
    const caller = { signal: AbortSignal.timeout(glanceMs), interactive: false };
    try {
      return await this.engine.readAccess.stats<Availability>(scope, caller, ({ adapter: { tailing }, profile }) => {
        if (!tailing) return Promise.resolve({ state: 'absent' });
        const reason = tailRefusal(profile, address)?.message ?? tailing.unavailable();
        return Promise.resolve(reason ? { state: 'refused', reason } : { state: 'available' });
      });
    } catch (error) {
      return { state: 'refused', reason: toQueuescopeError(error).message };
    }
  }

  /** Gives the tail that already runs there, if it is of that routing type. */
  start(scope: Scope, address: string, routingType: RoutingType | undefined, caller: Caller): Promise<Tail> {
    const key = tailKey(scope, address);
    const known = this.find(scope, address);
    if (known && !known.ended && (routingType ?? known.plan.routingType) === known.plan.routingType) {
      return Promise.resolve(known);
    }
    const starting =
      this.starting.get(key) ??
      this.begin(scope, address, routingType, caller).finally(() => this.starting.delete(key));
    this.starting.set(key, starting);
    return starting;
  }

  /** Its messages stay readable until `discard`. */
  async stop(scope: Scope, address: string): Promise<void> {
    const entry = this.entries.get(tailKey(scope, address));
    await entry?.tail.countMissed(AbortSignal.timeout(glanceMs));
    if (entry) await this.end(entry, null);
  }

  async discard(scope: Scope, address: string): Promise<void> {
    const entry = this.entries.get(tailKey(scope, address));
    this.entries.delete(tailKey(scope, address));
    if (entry) await this.end(entry, null);
  }

  async open(scope: Scope, address: string, ref: string): Promise<ShownMessage> {
    const entry = this.entries.get(tailKey(scope, address));
    if (!entry) throw messageGone();
    const message = await entry.tail.message(ref);
    await this.record(entry, { action: 'openMessage', outcome: 'read', counts: { rows: 1 } });
    return message;
  }

  dispose(): void {
    this.disposed = true;
    for (const subscription of this.subscriptions) subscription.dispose();
    for (const entry of this.entries.values()) void this.end(entry, null);
  }

  private async begin(scope: Scope, address: string, type: RoutingType | undefined, caller: Caller): Promise<Tail> {
    const { readAccess, audit } = this.engine;
    const profile = readAccess.profile(scope);
    const permit = (queues?: string[]) => {
      const refusal = tailRefusal(readAccess.profile(scope), address, queues);
      if (refusal) throw refusal;
    };
    let started: RunningTail | undefined;
    try {
      permit();
      await this.stop(scope, address);
      this.makeRoom();
      return await readAccess.stats(scope, caller, async (session) => {
        const tailing = offered(session.adapter.tailing, session, 'live tail');
        const unavailable = tailing.unavailable();
        if (unavailable) throw unsupported(unavailable);
        await this.traces.sweep(scope);
        const plan = await tailing.plan(address, type, caller.signal);
        permit(plan.queues);
        const broker = session.identity.id;
        const tail: Tail = new Tail(scope, plan, tailing, {
          profile: () => readAccess.profile(scope),
          reader: (queue) => this.engine.schemas.reader(readAccess.profile(scope), queue),
          changed: () => this.changed.fire(tailKey(scope, address)),
          failed: (error) => void this.end(entry, error.kind === 'cancelled' ? connectionChanged() : error),
        });
        const entry = { tail, profile, broker };
        await audit.append(profile, { action: 'startTail', queue: null, subject: address, broker, outcome: 'started' });
        started = entry;
        await this.traces.note(broker, plan.traces);
        await tail.open(caller.signal);
        if (this.disposed) throw cancelled();
        permit(plan.queues);
        this.entries.set(tailKey(scope, address), entry);
        this.changed.fire(tailKey(scope, address));
        return tail;
      });
    } catch (cause) {
      const error = toQueuescopeError(cause);
      if (started) await this.end(started, error);
      else if (error.kind !== 'cancelled')
        await this.audit(profile, { action: 'startTail', subject: address, outcome: 'refused', detail: error.problem });
      throw error;
    }
  }

  /** Ended tails give up their messages first. */
  private makeRoom(): void {
    for (const [key, { tail }] of this.entries) {
      if (tail.ended && this.entries.size >= tailLimits.tails) this.entries.delete(key);
    }
    if (this.entries.size < tailLimits.tails) return;
    const problem = `${tailLimits.tails} live tails are running, which is the most that one window keeps.`;
    throw overLimit(problem, 'Stop one of them first.');
  }

  private async end(entry: RunningTail, failure: QueuescopeError | null): Promise<void> {
    const { tail } = entry;
    if (tail.ended) return;
    await tail.close(failure);
    await settle(this.traces.release(entry.broker, tail.plan.traces));
    const outcome = failure ? 'failed' : 'completed';
    await this.record(entry, { action: 'startTail', outcome, counts: { rows: tail.total }, detail: failure?.problem });
    if (!this.disposed) await this.traces.sweep(tail.scope);
  }

  private endForbidden(): void {
    for (const entry of this.entries.values()) {
      const { scope, plan } = entry.tail;
      const profile = this.engine.registry.find(scope.connection)?.profile;
      const refusal = profile ? tailRefusal(profile, plan.address, plan.queues) : connectionChanged();
      if (refusal) void this.end(entry, refusal);
    }
  }

  private record({ tail, profile, broker }: RunningTail, event: Omit<AuditEvent, 'queue'>): Promise<void> {
    return this.audit(profile, { ...event, subject: tail.plan.address, broker });
  }

  private async audit(profile: ConnectionProfile, event: Omit<AuditEvent, 'queue'>): Promise<void> {
    const written = await settle(this.engine.audit.append(profile, { ...event, queue: null }));
    if (!written.ok) this.engine.host.log.warn(written.error.message);
  }
}

function connectionChanged(): QueuescopeError {
  return new QueuescopeError('unreachable', 'Its connection was changed or dialled anew.');
}

export const tailService: Service<Tails> = (engine) => new Tails(engine);
