import { matchesGlob } from '../../core/connection/access';
import { isKind, QueuescopeError, settle, unwrap } from '../../core/errors';
import { queueId } from '../../core/queueScope';
import { listOf } from '../../core/text';
import type { Queue } from '../../core/topology';
import type { Caller } from '../host';
import { onActiveNodes } from '../reads/activeNodes';
import type { FigureReads } from '../reads/figureReads';
import type { Scans, Target } from '../reads/scans';
import type { Scope } from '../reads/scope';
import type { Gap } from './coverage';

/** Up to this many names are looked up one by one, which is quicker than a list of thousands. */
const fewNames = 4;

const isGlob = (pattern: string) => /[*?]/.test(pattern);

/** The queues that names and globs stand for, on every active node. It rejects where they stand for none. */
export async function findTargets(
  figures: FigureReads,
  scans: Scans,
  scope: Scope,
  patterns: readonly string[],
  caller: Caller,
): Promise<{ targets: Target[]; gaps: Gap[] }> {
  const unmatched = new Set(patterns);
  const { read, gaps } = await onActiveNodes(figures, scope, caller, async (at) => {
    const candidates = await candidatesFor(figures, at, patterns, caller);
    const chosen = new Map<string, Queue>();
    for (const pattern of patterns) {
      for (const queue of queuesMatching(candidates, pattern)) {
        chosen.set(queueId(queue), queue);
        unmatched.delete(pattern);
      }
    }
    return scans.targets(at, [...chosen.values()], caller);
  });
  const targets = read.flatMap(({ value }) => value);
  const absence = (pattern: string) =>
    isGlob(pattern) ? `No queue matches ${pattern}.` : `The queue ${pattern} does not exist.`;
  if (targets.length === 0) {
    const [only = '', second] = patterns;
    const problem = second === undefined ? absence(only) : `No queue matches ${listOf(patterns)}.`;
    throw new QueuescopeError('not-found', [problem, ...gaps].join(' '), {
      nextStep: 'Names are case-sensitive, and * stands for any run of characters.',
    });
  }
  const missing = [...unmatched].map((queue) => ({ queue, skipped: true, reason: absence(queue) }));
  return { targets, gaps: [...gaps.map((reason) => ({ queue: null, reason })), ...missing] };
}

async function candidatesFor(
  figures: FigureReads,
  scope: Scope,
  patterns: readonly string[],
  caller: Caller,
): Promise<Queue[]> {
  if (patterns.length <= fewNames && !patterns.some(isGlob)) {
    const found = await Promise.all(patterns.map((name) => settle(figures.queue(scope, name, caller))));
    return found.filter((each) => each.ok || !isKind(each.error, 'not-found')).map(unwrap);
  }
  const queues = await figures.queues(scope, caller);
  return queues.filter((queue) => scope.scope === undefined || queue.scope === scope.scope);
}

/** A queue that is itself named like a glob is meant literally. */
function queuesMatching(queues: readonly Queue[], pattern: string): Queue[] {
  const named = queues.filter(({ name }) => name === pattern);
  if ((named.length > 0 && pattern !== '*') || !isGlob(pattern)) return named;
  const matching = queues.filter(({ name, internal }) => !internal && matchesGlob(pattern, name));
  return matching.sort((a, b) => (a.name < b.name ? -1 : 1));
}
