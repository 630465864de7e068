/** Reads a queue of dead letters, and gives its few causes. */
import { isKind, settle } from '../../base/errors';
import { formatCount, plural } from '../../base/text';
import { accessRefusal } from '../../model/connection/access';
import { combined, type Coverage, coverageOf, isWhole } from '../../model/coverage';
import { cutNameMark } from '../../model/message/message';
import { queueId } from '../../model/queueScope';
import { type Queue, unlistedInFlight } from '../../model/topology';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { mayBeShared } from '../../engine/reads/members';
import type { ContentRead } from '../../engine/reads/readAccess';
import type { ScanTarget } from '../../engine/reads/scans';
import type { Scope } from '../../engine/reads/scope';
import { scanQueue, searchService } from '../search';
import { contentMasker, type Failure, type Span, timelineOf, timesOf } from './failures';
import { type Group, groupsOf, splitByMarkers } from './groups';
import { type Healthy, healthyOf } from './healthy';
import { locator } from './locations';
import { changesSince, rememberLook } from './looks';
import { Pile } from './pile';
import type { Findings } from './triaging';

export interface TriageRequest {
  queue: string;
  selector?: string;
}

export interface Triage extends Coverage, TriageRequest {
  /** Largest first. */
  failures: Failure[];
  scanned: number;
  total: number | null;
  /** From the earliest time of any failure to the latest. */
  span: Span | null;
  at: number;
  /** When the look was that `change` compares with. */
  lastLookAt: number | null;
  /** The queue as it was when the read began. */
  asRead: Queue;
}

export interface TriageCaller extends Caller {
  /** Hears that the dead letters have been read, and whose healthy messages are next. */
  onComparing?: (origin: string) => void;
}

/** Each costs a read of another queue. */
const mostOriginsCompared = 20;
const mostOriginsInSelector = 5;

/** A cancel or a failure part of the way leaves what was read until then. */
async function readPile(engine: Engine, scope: Scope, { queue, selector }: TriageRequest, caller: Caller) {
  const pile = new Pile();
  const seen: { target?: ScanTarget; scanned: number; total: number | null } = { scanned: 0, total: null };
  const needs: ContentRead['needs'] = [['browse', 'Triage'], ...engine.reads.messages.needsOf(selector, scope)];
  const onProgress = (scanned: number, total: number | null) => {
    Object.assign(seen, { scanned, total });
    caller.onProgress?.(scanned, total);
  };
  const outcome = await settle(
    scanQueue(
      engine.get(searchService).parts,
      scope,
      {
        read: { action: 'triage', queue, needs },
        selector,
        order: { kind: 'feature', work: 'triage' },
        begin: (target) => (seen.target = target),
        take: ({ found }) => found && pile.add(found as Findings),
      },
      { ...caller, onProgress },
    ),
  );
  const { target, scanned } = seen;
  if (!outcome.ok && (scanned === 0 || isKind(outcome.error, 'internal'))) throw outcome.error;
  if (!target) throw new Error('The scan named no queue.');
  if (!outcome.ok) {
    const why = isKind(outcome.error, 'cancelled') ? 'It was cancelled' : `${outcome.error.problem} It stopped`;
    const share = seen.total
      ? `${formatCount(scanned)} of ${plural(seen.total, 'message')}`
      : plural(scanned, 'message');
    return { pile, target, scanned, total: seen.total, ...coverageOf(`${why} after ${share}.`) };
  }
  const { cut = 0, undecodable = 0 } = outcome.value.flaws;
  const held = Math.max(0, target.queue.scheduledCount ?? 0) + Math.max(0, unlistedInFlight(target.queue) ?? 0);
  const flaws = coverageOf(
    cut > 0 && `Only a part of ${plural(cut, 'message')} could be read, so a cause may have been missed.`,
    undecodable > 0 &&
      `${plural(undecodable, 'message')} could not be read, and ${undecodable === 1 ? 'is' : 'are'} in no group.`,
    held > 0 && `It leaves out ${plural(held, 'message')} in flight or scheduled.`,
  );
  const total = isWhole(outcome.value) ? scanned : seen.total;
  return { pile, target, scanned, total, ...combined(flaws, outcome.value) };
}

async function withMarkers(
  engine: Engine,
  { scope }: ScanTarget,
  pile: Pile,
  groups: Group[],
  originOf: (group: Group) => Queue | string,
  caller: TriageCaller,
) {
  const healthy = new Map<Queue, Healthy | string>();
  const parts: Group[] = [];
  let isCancelled = false;
  const split = async (group: Group): Promise<Group[]> => {
    const origin = originOf(group);
    if (typeof origin === 'string') return [{ ...group, comparison: origin }];
    if (!healthy.has(origin)) {
      if (healthy.size === mostOriginsCompared)
        return [
          {
            ...group,
            comparison: `Only the ${mostOriginsCompared} largest origins are compared with their healthy messages.`,
          },
        ];
      caller.onComparing?.(origin.name);
      healthy.set(origin, await healthyOf(engine, { ...scope, queueScope: origin.scope }, origin, caller));
    }
    const found = healthy.get(origin) ?? '';
    return typeof found === 'string'
      ? [{ ...group, comparison: found }]
      : splitByMarkers(pile, group, found, caller.signal);
  };
  for (const group of groups.sort(largestFirst)) {
    const outcome = group.cause || caller.signal.aborted ? undefined : await settle(split(group));
    if (outcome?.ok) parts.push(...outcome.value);
    else if (outcome && !caller.signal.aborted) throw outcome.error;
    else parts.push(group);
    isCancelled ||= !group.cause && !outcome?.ok;
  }
  return {
    groups: parts,
    ...coverageOf(isCancelled && 'Not all those without a trace were compared with healthy messages.'),
  };
}

const largestFirst = (a: Group, b: Group) => b.messages.length - a.messages.length;

/** Keys that messages of different groups share, so that no write could tell which is meant. */
function sharedKeys({ keys }: Pile, groups: readonly Group[]): Set<string> {
  const [owners, shared] = [new Map<string, Group>(), new Set<string>()];
  for (const group of groups) {
    for (const message of group.messages) {
      const key = keys[message] ?? '';
      if (!mayBeShared(key)) continue;
      if ((owners.get(key) ?? group) !== group) shared.add(key);
      owners.set(key, group);
    }
  }
  return shared;
}

/** Call it only for a user's action. */
export async function triage(
  engine: Engine,
  given: Scope,
  request: TriageRequest,
  caller: TriageCaller,
): Promise<Triage> {
  const { reads, refs, host } = engine;
  const selector = request.selector?.trim() ? request.selector : undefined;
  const profile = reads.profile(given);
  const { pile, target, scanned, total, gaps } = await readPile(engine, given, { ...request, selector }, caller);
  const { scope, broker, node, queue } = target;
  const noContent = accessRefusal(profile, queue.name, 'content', 'Finding causes and markers')?.problem;

  // What was read is worth showing even after a cancel, or with the broker gone.
  const lasting = { signal: AbortSignal.timeout(caller.signal.aborted ? 3000 : 120_000), interactive: false };
  const [listed, locate] = await Promise.all([
    settle(pile.fates.some(({ names }) => names.length > 0) ? reads.stats.queues(scope, lasting) : Promise.resolve([])),
    locator(
      host.folders(),
      pile.kinds.flatMap(({ calls }) => calls),
    ),
  ]);
  const queues = new Map(listed.ok ? listed.value.map((each) => [each.name, each]) : []);
  const origins = pile.fates.map(
    ({ names, property }) => (property ? names.find((name) => queues.has(name)) : names[0]) ?? null,
  );
  const originOf = ({ messages: [first = 0] }: Group) => {
    const name = origins[pile.fateOf[first] ?? 0] ?? null;
    if (name === null)
      return 'Nothing says where they came from, so there are no healthy messages to compare them with.';
    if (!listed.ok) return `The healthy messages of ${name} could not be read. ${listed.error.problem}`;
    return queues.get(name) ?? `There is no queue ${name} whose messages they could be compared with.`;
  };
  const plain = groupsOf(pile, origins, locate);
  const marked = noContent
    ? { groups: plain, gaps: [] }
    : await withMarkers(engine, target, pile, plain, originOf, caller);
  const groups = marked.groups.sort(largestFirst);

  const lookKey = JSON.stringify([broker, queueId(queue), selector]);
  const isComparable = !noContent;
  const lastLook = isComparable ? changesSince(host.state, lookKey, groups) : null;
  if (isComparable && scanned === total && isWhole(marked)) await settle(rememberLook(host.state, lookKey, groups));

  const times = groups.map((group) => timesOf(pile, group));
  const ends = times.flatMap(({ first, last }) => (first === null || last === null ? [] : [first, last]));
  const span: Span | null = ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : null;
  const [contentOf, shared] = [contentMasker(profile.masking), sharedKeys(pile, groups)];
  const failedIn = new Map<string, string | undefined>();
  const selectorFor = async (names: string[]) => {
    for (const name of names)
      if (!failedIn.has(name))
        failedIn.set(name, await reads.messages.failedIn(scope, name, lasting).catch(() => undefined));
    const each = names.map((name) => failedIn.get(name));
    return each.every(Boolean) ? each.join(' OR ') : undefined;
  };

  const failures: Failure[] = [];
  for (const [at, group] of groups.entries()) {
    const { messages, how = null, comparison = null } = group;
    const ofFates = new Map<number, number>();
    for (const message of messages)
      ofFates.set(pile.fateOf[message] ?? 0, (ofFates.get(pile.fateOf[message] ?? 0) ?? 0) + 1);
    const ofOrigins = new Map<string, number>();
    for (const [fate, count] of ofFates) {
      const name = origins[fate];
      if (name) ofOrigins.set(name, (ofOrigins.get(name) ?? 0) + count);
    }
    const fates = [...ofFates.keys()].flatMap((fate) => (origins[fate] ? (pile.fates[fate] ?? []) : []));
    const names = [...ofOrigins.keys()];
    const isNarrow =
      fates.length === ofFates.size &&
      fates.every(({ isQueue }) => isQueue) &&
      names.length <= mostOriginsInSelector &&
      !names.some((name) => name.endsWith(cutNameMark));
    const keys = messages.map((message) => pile.keys[message] ?? '').filter((key) => !shared.has(key));
    const home = { connection: scope.connection, broker, node, queue: queue.name, scope: queue.scope };
    const own = times[at] ?? timesOf(pile, group);
    const hasOrigin = fates.some(({ property }) => property === undefined);
    failures.push({
      id: refs.issueFailure({
        ...home,
        count: messages.length,
        members: JSON.stringify(keys),
        selector: isNarrow ? await selectorFor(names) : undefined,
      }),
      count: messages.length,
      origins: [...ofOrigins].map(([name, count]) => ({ name, count })).sort((a, b) => b.count - a.count),
      originProperty: hasOrigin ? undefined : fates[0]?.property,
      hasOrigin,
      ...contentOf(group),
      ...{ how, comparison, ...own },
      timeline: timelineOf(pile[own.timeIs], group, span),
      change: lastLook?.changes[at] ?? null,
    });
  }
  const coverage = combined({ gaps }, marked, coverageOf(scanned > 0 && noContent));
  return {
    queue: queue.name,
    selector,
    failures,
    scanned,
    total,
    span,
    at: Date.now(),
    lastLookAt: lastLook?.at ?? null,
    asRead: queue,
    ...coverage,
  };
}
