import { isKind, settle } from '../../base/errors';
import type { Coverage, Gap } from '../../model/coverage';
import type { Caller } from '../host';
import type { StatsReads } from './statsReads';
import type { Scope } from './scope';
import { known } from './snapshots';

interface NodeGap extends Gap {
  /** The node or cluster member that was not read. It stays the same while the reason changes. */
  part: string;
}

export interface NodeResults<T> extends Coverage<NodeGap> {
  /** One for each node that answered. `node` is `null` for a single broker. */
  read: { node: string | null; value: T }[];
}

/** Counts are local to a node. This reads every active one, unless the scope names one, and rejects if none answers. */
export async function onActiveNodes<T>(
  stats: StatsReads,
  scope: Scope,
  caller: Caller,
  read: (scope: Scope) => Promise<T>,
): Promise<NodeResults<T>> {
  const ask = async (at: Scope) => {
    const value = await read(at);
    const { identity, has } = await stats.offer(at, caller);
    const members = has.cluster ? stats.cluster(at, caller).then((cluster) => cluster.members) : Promise.resolve([]);
    return { value, id: identity.id, members: await settle(members) };
  };
  const states = scope.node === undefined ? await stats.nodes(scope, caller) : [];
  const wanted = states.filter(
    ({ identity }, index) =>
      !identity ||
      index === states.findIndex((other) => other.identity?.id === identity.id && other.identity.role === 'active'),
  );
  const single = states.length < 2 || wanted.length === 0;
  const outcomes = await Promise.all(
    (single ? [{ name: scope.node ?? null, error: states[0]?.error }] : wanted).map(async ({ name, error }) => ({
      node: name,
      outcome: error ? { ok: false as const, error } : await settle(ask({ ...scope, node: name ?? undefined })),
    })),
  );

  const answers = outcomes.flatMap(({ node, outcome }) => (outcome.ok ? [{ node, ...outcome.value }] : []));
  const failures = outcomes.flatMap(({ node, outcome }) => (outcome.ok ? [] : [{ node, error: outcome.error }]));
  const fatal = answers.length === 0 ? failures[0] : failures.find(({ error }) => isKind(error, 'cancelled'));
  if (fatal) throw fatal.error;
  const members = new Map(answers.flatMap(({ members }) => known(members)).map((each) => [each.id, each]));
  const [unchecked] = answers.flatMap(({ members }) => (members.ok ? [] : members.error));
  for (const { id } of answers) members.delete(id);
  return {
    read: answers.map(({ node, value }) => ({ node, value })),
    gaps: [
      ...failures.map(({ node, error }) => ({
        part: `node ${node}`,
        reason: `The node ${node} could not be read. ${error.problem}`,
      })),
      ...[...members.values()].map(({ id, location }) => ({
        part: `member ${id}`,
        reason: `The cluster member ${location ?? id} was not read, and has its own queues and counts.`,
      })),
      ...(unchecked ? [{ part: 'cluster', reason: `The cluster could not be checked. ${unchecked.problem}` }] : []),
    ],
  };
}
