import { Emitter } from '../../base/emitter';
import { cancelled, isKind, settle, toQueuescopeError, type Outcome, type QueuescopeError } from '../../base/errors';
import { ratesBetween, type Rates, type RateSample } from '../../model/rates';
import { Trends } from '../../model/trend';
import type { Address, Queue } from '../../model/topology';
import type { Contents } from '../../model/view/layout';
import type { KnownHealth } from '../connections/health';
import type { ConnectionRegistry } from '../connections/registry';
import type { Caller } from '../host';
import type { StatsReads, Offer } from './statsReads';
import { Keepers } from './keepers';
import { hasRead, once } from './once';
import { scopeKey, type Scope } from './scope';

export interface Snapshot extends Offer, Contents {
  readAt: number;
  /** The readings since the broker has been followed without a break. Later snapshots add to it. */
  trends: Trends;
}

/** With both a snapshot and an error, the snapshot is stale. */
export interface SnapshotState {
  snapshot?: Snapshot;
  error?: QueuescopeError;
}

interface Slot extends SnapshotState {
  scope: Scope;
  /** The connection as it was configured, as JSON. */
  profile: string;
  keepers?: Keepers;
  /** Whether `error` is an outage, which ends whoever finds the broker back. */
  isAway?: boolean;
  sample?: RateSample & { broker: string };
  reading?: { result: Promise<Snapshot>; interactive: boolean; startedAt: number };
}

/** Readings closer together than this give rates that are mostly noise, and ones further apart are no longer current. */
const rateWindowMs = { least: 900, most: 10 * 60_000 };

/** The latest snapshot of each broker, shared by everything that shows stats, so that together they cost one read. */
export class Snapshots {
  private readonly changed = new Emitter<Scope>();
  readonly onDidChange = this.changed.event;
  private readonly slots = new Map<string, Slot>();
  private readonly lifetime = new AbortController();

  constructor(
    private readonly reads: StatsReads,
    private readonly registry: ConnectionRegistry,
    private readonly health: KnownHealth,
  ) {
    registry.onDidChange(() => this.forgetChanged());
    health.onDidChange((connection) => this.followHealth(connection));
  }

  /** What is known, with no request. */
  peek(scope: Scope): SnapshotState {
    return this.slots.get(scopeKey(scope)) ?? {};
  }

  /** A snapshot that was started at most `maxAgeMs` ago. One caller's cancel does not end another's wait. */
  read(scope: Scope, caller: Caller, maxAgeMs = 0): Promise<Snapshot> {
    const key = scopeKey(scope);
    // A list that this caller has just read goes into a new snapshot, since an older one would contradict it.
    const hasList = ['survey', 'addresses', 'diverts', 'consumers'].some((name) => hasRead(caller, [name, key]));
    return once(caller, ['snapshot', key], () => this.latest(scope, caller, hasList ? 0 : maxAgeMs));
  }

  dispose(): void {
    this.lifetime.abort();
  }

  private async latest(scope: Scope, caller: Caller, maxAgeMs: number): Promise<Snapshot> {
    const key = scopeKey(scope);
    const slot = this.slots.get(key) ?? { scope, profile: JSON.stringify(this.registry.byId(scope.connection)) };
    this.slots.set(key, slot);
    const oldest = Date.now() - maxAgeMs;
    if (slot.snapshot && !slot.error && slot.snapshot.readAt > oldest) return slot.snapshot;
    while (slot.reading) {
      const { result, startedAt, interactive } = slot.reading;
      if (startedAt >= oldest && (interactive || !caller.interactive)) return untilAborted(result, caller.signal);
      await untilAborted(settle(result), caller.signal);
    }
    const result = this.take(slot, caller);
    slot.reading = { result, interactive: caller.interactive, startedAt: Date.now() };
    return untilAborted(result, caller.signal);
  }

  /** What was read through a connection that has changed may be of another broker, or no longer allowed. */
  private forgetChanged(): void {
    const current = new Set(this.registry.list().map((profile) => JSON.stringify(profile)));
    for (const [key, slot] of this.slots) if (!current.has(slot.profile)) this.slots.delete(key);
  }

  private followHealth(connection: string): void {
    for (const slot of this.slots.values()) {
      const outage = this.health.outage(slot.scope);
      if (slot.scope.connection !== connection || !(outage ?? slot.isAway)) continue;
      Object.assign(slot, { error: outage, isAway: outage !== undefined, sample: undefined });
      this.changed.fire(slot.scope);
    }
  }

  private async take(slot: Slot, { interactive, readings }: Caller): Promise<Snapshot> {
    const { scope } = slot;
    const caller = { signal: this.lifetime.signal, interactive, readings };
    try {
      const survey = await this.reads.survey(scope, caller);
      const { queues, gaps, places } = survey;
      const readAt = Date.now();
      const offer = await this.reads.offer(scope, caller);
      const { has } = offer;
      const list = <T>(given: T[] | undefined, offered: boolean, read: () => Promise<T[]>) =>
        settle(given || !offered ? Promise.resolve(given ?? []) : read());
      const settings = (names: (string | null)[]) => this.reads.settings(scope, names, caller);
      const [addresses, diverts, consumers] = await Promise.all([
        list(survey.addresses, has.addresses, () => this.reads.addresses(scope, caller)),
        list(undefined, has.diverts, () => this.reads.diverts(scope, caller)),
        list(survey.consumers, has.consumerList, () => this.reads.consumers(scope, undefined, caller)),
        (slot.keepers ??= new Keepers()).mark(queues, has.settings ? settings : undefined),
      ]);
      markInternal(known(addresses), queues);
      const changes = this.changesIn(slot, { at: readAt, queues, broker: offer.identity.id });
      slot.snapshot = { ...offer, readAt, queues, gaps, places, addresses, diverts, consumers, ...changes };
      slot.error = undefined;
      return slot.snapshot;
    } catch (error) {
      const outage = this.health.outage(scope);
      slot.isAway = outage !== undefined;
      if (!isKind(error, 'cancelled')) slot.error = outage ?? toQueuescopeError(error);
      // The broker may restart while it is out of reach, which resets its counters.
      slot.sample = undefined;
      throw error;
    } finally {
      slot.reading = undefined;
      this.changed.fire(scope);
    }
  }

  private changesIn(slot: Slot, sample: RateSample & { broker: string; queues: Queue[] }) {
    const { snapshot } = slot;
    const before = slot.sample?.broker === sample.broker ? slot.sample : undefined;
    const elapsed = before ? sample.at - before.at : Infinity;
    const goesOn = snapshot && before && elapsed <= rateWindowMs.most;
    const trends = goesOn ? snapshot.trends : new Trends();
    trends.add(sample.at, sample.queues, { replacing: elapsed < rateWindowMs.least });
    if (goesOn && elapsed < rateWindowMs.least) return { trends, rates: snapshot.rates };
    slot.sample = sample;
    return { trends, rates: goesOn ? ratesBetween(before, sample) : new Map<string, Rates>() };
  }
}

/** An address that exists only for internal or temporary queues is internal too. */
function markInternal(addresses: Address[], queues: readonly Queue[]): void {
  const passing = (queue: Queue) => queue.internal || queue.temporary;
  const hidden = new Set(
    queues.filter((queue) => passing(queue) && queue.address === queue.name).map(({ name }) => name),
  );
  for (const queue of queues) if (!passing(queue) && queue.address !== null) hidden.delete(queue.address);
  for (const address of addresses) address.internal ||= hidden.has(address.name);
}

function untilAborted<T>(result: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(cancelled());
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    result.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** The items of a list that could be read, and none where it could not. For joins, never for "nothing here". */
export function known<T>(list: Outcome<T[]>): T[] {
  return list.ok ? list.value : [];
}
