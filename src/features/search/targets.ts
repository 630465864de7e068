import { matchesGlob } from '../../base/wildcards';
import { isKind, notFound, settle, toQueuescopeError, unwrap } from '../../base/errors';
import { queueId } from '../../model/queueScope';
import { listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import { combined, coverageOf, whole, whyPartial, type Coverage, type Gap } from '../../model/coverage';
import type { Caller } from '../../engine/host';
import type { Reads } from '../../engine/reads';
import { onActiveNodes } from '../../engine/reads/activeNodes';
import type { StatsReads } from '../../engine/reads/statsReads';
import type { Scans, ScanTarget } from '../../engine/reads/scans';
import type { Scope } from '../../engine/reads/scope';
import type { SearchGap } from './coverage';

/** Up to this many names are looked up one by one, which is quicker than a list of thousands. */
const fewNames = 4;

const isGlob = (pattern: string) => /[*?]/.test(pattern);

export interface Targets {
  targets: ScanTarget[];
  /** The names and globs that stand for no queue. */
  missing: SearchGap[];
  /** The nodes, cluster members and lists that are out of reach. It never rejects. */
  unread: Promise<SearchGap[]>;
}

/** The queues that names and globs stand for, on every active node. It rejects where they stand for none. */
export async function findTargets(
  { stats, profile }: Reads,
  scans: Scans,
  scope: Scope,
  patterns: readonly string[],
  caller: Caller,
): Promise<Targets> {
  const unmatched = new Set(patterns);
  const unlisted: Gap[] = [];
  const find = async (at: Scope) => {
    const { queues: candidates, gaps } = await candidatesFor(stats, at, patterns, caller);
    unlisted.push(...gaps);
    const chosen = new Map<string, Queue>();
    for (const pattern of patterns) {
      for (const queue of queuesMatching(candidates, pattern)) {
        chosen.set(queueId(queue), queue);
        unmatched.delete(pattern);
      }
    }
    return scans.targets(at, [...chosen.values()], caller);
  };
  let targets: ScanTarget[];
  let unread: Promise<Coverage>;
  if (scope.node === undefined && profile(scope).nodes.length > 1) {
    const nodes = await onActiveNodes(stats, scope, caller, find);
    [targets, unread] = [nodes.read.flatMap(({ value }) => value), Promise.resolve(nodes)];
  } else {
    // With one node there is nothing to choose, so the scan need not wait to hear of the rest of its cluster.
    targets = await find(scope);
    unread = onActiveNodes(stats, scope, caller, () => Promise.resolve()).catch((error: unknown) =>
      coverageOf(`The cluster could not be checked. ${toQueuescopeError(error).problem}`),
    );
  }
  unread = unread.then((nodes) => combined({ gaps: unlisted }, nodes));
  const absence = (pattern: string) =>
    isGlob(pattern) || unlisted.length > 0 ? `No queue matches ${pattern}.` : `The queue ${pattern} does not exist.`;
  if (targets.length === 0) {
    const [only = '', second] = patterns;
    const problem = second === undefined ? absence(only) : `No queue matches ${listOf(patterns)}.`;
    throw notFound(
      `${problem} ${whyPartial(await unread)}`.trim(),
      'Names are case-sensitive, and * stands for any run of characters.',
    );
  }
  const missing = [...unmatched].map((queue) => ({ queue, skipped: true, namesQueue: true, reason: absence(queue) }));
  return { targets, missing, unread: unread.then(({ gaps }) => gaps.map(({ reason }) => ({ queue: null, reason }))) };
}

async function candidatesFor(
  stats: StatsReads,
  scope: Scope,
  patterns: readonly string[],
  caller: Caller,
): Promise<Coverage & { queues: Queue[] }> {
  if (patterns.length <= fewNames && !patterns.some(isGlob)) {
    const found = await Promise.all(patterns.map((name) => settle(stats.queue(scope, name, caller))));
    return { ...whole, queues: found.filter((each) => each.ok || !isKind(each.error, 'not-found')).map(unwrap) };
  }
  const { queues, gaps } = await stats.survey(scope, caller);
  return { gaps, queues: queues.filter((queue) => scope.queueScope === undefined || queue.scope === scope.queueScope) };
}

/** A queue that is itself named like a glob is meant literally. */
function queuesMatching(queues: readonly Queue[], pattern: string): Queue[] {
  const named = queues.filter(({ name }) => name === pattern);
  if ((named.length > 0 && pattern !== '*') || !isGlob(pattern)) return named;
  const matching = queues.filter(({ name, internal }) => !internal && matchesGlob(pattern, name));
  return matching.sort((a, b) => (a.name < b.name ? -1 : 1));
}
