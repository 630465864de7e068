/** Reads a queue of dead letters, and gives its few causes. */
import { settle } from '../../base/errors';
import { inSlices, yielder } from '../../base/yielding';
import { accessRefusal } from '../../model/connection/access';
import { combined, type Coverage, coverageOf, isWhole } from '../../model/coverage';
import { queueId } from '../../model/queueScope';
import type { Queue } from '../../model/topology';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { mayBeShared } from '../../engine/reads/members';
import type { ScanTarget } from '../../engine/reads/scans';
import type { Scope } from '../../engine/reads/scope';
import { contentMasker, type Failure, type Span, timelineOf, timesOf } from './failures';
import { type Group, groupsOf, splitByMarkers } from './groups';
import { type Healthy, healthyOf } from './healthy';
import { locator } from './locations';
import { changesSince, rememberLook } from './looks';
import { Origins } from './origins';
import type { Pile } from './pile';
import { readPile, type TriageRequest } from './readPile';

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

async function withMarkers(
  engine: Engine,
  { scope }: ScanTarget,
  pile: Pile,
  groups: Group[],
  origins: Origins,
  caller: TriageCaller,
) {
  const healthy = new Map<Queue, Healthy | string>();
  const parts: Group[] = [];
  let isCancelled = false;
  const split = async (group: Group): Promise<Group[]> => {
    const origin = origins.queueOf(group);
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
async function sharedKeys({ keys }: Pile, groups: readonly Group[]): Promise<Set<string>> {
  const yieldIfDue = yielder();
  const [owners, shared] = [new Map<string, Group>(), new Set<string>()];
  for (const group of groups) {
    for (const [at, message] of group.messages.entries()) {
      if (at % 2000 === 0) await yieldIfDue();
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

  const calls = pile.kinds.flatMap((kind) => kind.calls);
  const [origins, locate] = await Promise.all([
    Origins.of(engine, scope, pile, caller),
    locator(host.folders(), calls),
  ]);
  // It does not heed a cancel, since what was read is still shown.
  const yieldIfDue = yielder();
  const plain = groupsOf(pile, origins.names, locate);
  await yieldIfDue();
  const marked = noContent
    ? { groups: plain, gaps: [] }
    : await withMarkers(engine, target, pile, plain, origins, caller);
  const groups = marked.groups.sort(largestFirst);

  const subject = JSON.stringify([broker, queueId(queue), selector]);
  const lastLook = noContent ? null : changesSince(host.state, subject, groups);
  if (!noContent && scanned === total && isWhole(marked)) await settle(rememberLook(host.state, subject, groups));

  await yieldIfDue();
  const timed = await inSlices(groups, (group) => [{ group, times: timesOf(pile, group) }]);
  const ends = timed.flatMap(({ times: { first, last } }) => (first === null || last === null ? [] : [first, last]));
  const span: Span | null = ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : null;
  const [contentOf, shared] = [contentMasker(profile.masking), await sharedKeys(pile, groups)];
  const home = { connection: scope.connection, broker, node, queue: queue.name, scope: queue.scope };
  const failures: Failure[] = [];
  for (const [at, { group, times }] of timed.entries()) {
    await yieldIfDue();
    const { messages, how = null, comparison = null } = group;
    const { selector: narrowing, ...from } = await origins.describe(group);
    const members = JSON.stringify(
      messages.map((message) => pile.keys[message] ?? '').filter((key) => !shared.has(key)),
    );
    const count = messages.length;
    failures.push({
      // A message that the selector left out may have the key of one that it matched.
      id: refs.issueFailure({ ...home, count, members, selector: selector ?? narrowing }),
      ...{ count, how, comparison, ...from, ...times, ...contentOf(group) },
      timeline: timelineOf(pile[times.timeIs], group, span),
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
