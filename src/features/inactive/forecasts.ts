import type { Destination, KnownLists, InactiveStatus, InactiveSurvey } from '../../model/capabilities/forecasting';
import { Emitter } from '../../base/emitter';
import { notFound, type QueuescopeError } from '../../base/errors';
import {
  advance,
  destinationKey,
  type RemovalEstimate,
  estimateOf,
  removedAsInactive,
  type Period,
} from '../../model/forecast/removalEstimate';
import type { Caller } from '../../engine/host';
import { type ReadAccess, offered } from '../../engine/reads/readAccess';
import { once } from '../../engine/reads/once';
import { type Scope, scopeKey } from '../../engine/reads/scope';
import type { Engine } from '../../engine/engine';
import { Idleness, isSameRun } from './idleness';

export interface Departure extends RemovalEstimate {
  /** The destination was removed between these two times. */
  lastSeenAt: number;
  missedAt: number;
}

export interface Forecast extends Pick<InactiveSurvey, 'basis' | 'noRules'> {
  /** At risk first, soonest first. */
  estimates: RemovalEstimate[];
  byKey: ReadonlyMap<string, RemovalEstimate>;
  /** Those that were at risk and have since gone, newest first. */
  departures: Departure[];
  readAt: number;
}

interface Memory {
  forecast: Forecast;
  beganAt: number;
  startedAt: number | null;
  timers: Map<string, Period>;
  risks: Map<string, Period>;
}

export const mostDepartures = 200;
/** Our own deletion of a name explains its absence for this long. */
const ownDeletionMs = 10 * 60_000;

const order = { 'at-risk': 0, unknown: 1, kept: 2 };
const mostUrgentFirst = (a: RemovalEstimate, b: RemovalEstimate) =>
  order[a.verdict] - order[b.verdict] || (a.latest ?? 0) - (b.latest ?? 0) || a.name.localeCompare(b.name);

/** Which destinations a broker is about to delete by itself, from what its settings say and what each reading showed. */
export class Forecasts {
  private readonly changed = new Emitter<Scope>();
  readonly onDidChange = this.changed.event;
  /** By connection and broker, since a connection may come to lead to another. */
  private readonly memories = new Map<string, Memory>();
  private readonly latest = new Map<string, Forecast>();
  private ownDeletions: { connection: string; name: string | null; at: number }[] = [];

  constructor(
    private readonly readAccess: ReadAccess,
    private readonly idleness: Idleness,
  ) {}

  /** What is known, with no request. */
  peek(scope: Scope): Forecast | undefined {
    return this.latest.get(scopeKey(scope));
  }

  /** Whether this kind of broker deletes anything by itself. */
  isOffered(scope: Scope, caller: Caller): Promise<boolean> {
    return this.readAccess.stats(scope, caller, ({ adapter }) =>
      Promise.resolve(adapter.reads.forecasting !== undefined),
    );
  }

  read(scope: Scope, caller: Caller, known?: KnownLists & { readAt: number }): Promise<Forecast> {
    return once(caller, ['forecast', scopeKey(scope)], () => this.survey(scope, caller, known));
  }

  private survey(scope: Scope, caller: Caller, known?: KnownLists & { readAt: number }): Promise<Forecast> {
    return this.readAccess.stats(scope, caller, async (session) => {
      const forecasting = offered(session.adapter.reads.forecasting, session, 'removal of inactive destinations');
      const beganAt = known?.readAt ?? Date.now();
      const { statuses, uptimeMs, basis, noRules } = await forecasting.survey(caller.signal, known);
      const at = Date.now();
      const startedAt = uptimeMs === null ? null : beganAt - uptimeMs;
      const memoryKey = JSON.stringify([scope.connection, session.identity.id]);
      const earlier = this.memories.get(memoryKey);
      // A read that started before the last stored one is out of date.
      if (earlier && earlier.beganAt > beganAt) return earlier.forecast;
      const before = earlier && isSameRun(earlier.startedAt, startedAt) ? earlier : undefined;
      const times = { from: before?.beganAt ?? startedAt, at };
      const timers = advance(before?.timers ?? new Map(), statuses, ({ timer }) => timer, times);
      const risks = advance(before?.risks ?? new Map(), statuses, riskMark, times);
      const idle = advance(this.idleness.read(session.identity.id, startedAt), statuses, idleMark, times);
      const estimates = statuses
        .map((status) => {
          const key = destinationKey(status);
          return estimateOf(status, { timer: timers.get(key), risk: risks.get(key), idle: idle.get(key) }, at);
        })
        .sort(mostUrgentFirst);
      const byKey = new Map(estimates.map((estimate) => [destinationKey(estimate), estimate]));
      const departures = before ? this.departuresOf(scope.connection, before.forecast, byKey, at) : [];
      const forecast = { estimates, byKey, departures, basis, noRules, readAt: at };
      this.memories.set(memoryKey, { forecast, beganAt, startedAt, timers, risks });
      for (const node of [scope.node, session.node ?? undefined])
        this.latest.set(scopeKey({ ...scope, node }), forecast);
      await this.idleness.write(session.identity.id, startedAt, idle);
      this.changed.fire(scope);
      return forecast;
    });
  }

  /** For a destination that is known to be missing now: why, where it was at risk and its time had come. */
  explain(scope: Scope, destination: Destination): QueuescopeError | undefined {
    const forecast = this.peek(scope);
    const key = destinationKey(destination);
    const last = forecast?.byKey.get(key);
    const known = last
      ? this.wasDue(scope.connection, last, Date.now()) && last
      : forecast?.departures.find((each) => destinationKey(each) === key);
    return known ? probablyRemoved(known) : undefined;
  }

  /** Keeps what we delete ourselves from being blamed on the broker. `null` stands for any name. */
  noteOwnDeletion(connection: string, name: string | null): void {
    const now = Date.now();
    const recent = this.ownDeletions.filter(({ at }) => now - at < ownDeletionMs);
    this.ownDeletions = [...recent, { connection, name, at: now }];
  }

  /** A connection that was edited may lead elsewhere, or name another file. */
  forgetShown(): void {
    this.latest.clear();
  }

  private departuresOf(connection: string, before: Forecast, present: Forecast['byKey'], now: number): Departure[] {
    const fresh = before.estimates
      .filter((estimate) => !present.has(destinationKey(estimate)) && this.wasDue(connection, estimate, now))
      .map((estimate) => ({ ...estimate, lastSeenAt: before.readAt, missedAt: now }));
    const stillGone = before.departures.filter((each) => !present.has(destinationKey(each)));
    return [...fresh, ...stillGone].slice(0, mostDepartures);
  }

  private wasDue(connection: string, { name, verdict, earliest }: RemovalEstimate, now: number): boolean {
    const ours = this.ownDeletions.some(
      (each) => each.connection === connection && (each.name ?? name) === name && now - each.at < ownDeletionMs,
    );
    return verdict === 'at-risk' && (earliest ?? Infinity) <= now && !ours;
  }
}

const riskMark = ({ fate }: InactiveStatus) => (fate.verdict === 'at-risk' ? '' : null);

export function idleMark({ inUse, counters }: Pick<InactiveStatus, 'inUse' | 'counters'>): string | null {
  return inUse === null ? counters : null;
}

function probablyRemoved({ kind, name, rule }: RemovalEstimate): QueuescopeError {
  const by = rule ? ` It was at risk under ${rule.text}${rule.line ? ` at line ${rule.line}` : ''}.` : '';
  return notFound(`The ${kind} ${name} has gone: the broker probably removed it as inactive.`, {
    nextStep: `${by} Where the broker creates destinations on demand, the next client to use it brings it back.`.trim(),
    cause: removedAsInactive,
  });
}

export function forecastService({ readAccess, host, registry, writes }: Engine) {
  const forecasts = new Forecasts(readAccess, new Idleness(host.state));
  readAccess.explainMissing = (scope, missing) => forecasts.explain(scope, missing);
  const subscriptions = [
    registry.onDidChange(() => forecasts.forgetShown()),
    writes.jobs.onDidStart(({ job }) => {
      if (writes.jobs.effectsOf(job).deletesDestination && !job.dryRun)
        forecasts.noteOwnDeletion(job.connectionId, job.queue ?? job.subject);
    }),
  ];
  return { forecasts, dispose: () => subscriptions.forEach((each) => each.dispose()) };
}
