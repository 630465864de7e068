import type { Cluster } from '../../core/capabilities/monitoring';
import { diagnose, onNode, type NodeEvidence } from '../../core/diagnosis/diagnose';
import type { DiagnosisReport, DiagnosisTarget } from '../../core/diagnosis/finding';
import { isKind, QueuescopeError, settle, type Outcome } from '../../core/errors';
import type { RoutedMessage, RouteNode, RoutePreview, Topology } from '../../core/routing/route';
import { previewRoute, routeMap } from '../../core/routing/routeMap';
import type { Caller } from '../host';
import type { Reads } from '../reads';
import type { Scope } from '../reads/scope';
import type { Snapshot } from '../reads/snapshots';
import { Gathering } from './gathering';
import { readTopology } from './routeReading';

interface NodeReading {
  node: string | null;
  id: string;
  found: NodeEvidence | undefined;
  gaps: string[];
  members: Cluster['members'];
}

/** Reasons about a broker from figures and settings. It never opens a message, so it is safe from a poll. */
export class Diagnosis {
  constructor(private readonly reads: Reads) {}

  /** Covers every active node of the connection, unless the scope names one. */
  async diagnose(scope: Scope, target: DiagnosisTarget, caller: Caller): Promise<DiagnosisReport> {
    const outcomes = await this.readNodes(scope, target, caller);
    const readings = outcomes.flatMap(({ outcome }) => (outcome.ok ? [outcome.value] : []));
    const failures = outcomes.flatMap(({ node, outcome }) => (outcome.ok ? [] : [{ node, error: outcome.error }]));
    const fatal = readings.length === 0 ? failures[0] : failures.find(({ error }) => isKind(error, 'cancelled'));
    if (fatal) throw fatal.error;

    const read = new Set(readings.map(({ id }) => id));
    const unread = new Map(readings.flatMap(({ members }) => members.map((member) => [member.id, member] as const)));
    const gaps = [
      ...failures.map(({ node, error }) => `The node ${node} could not be read. ${error.problem}`),
      ...[...unread.values()]
        .filter(({ id }) => !read.has(id))
        .map(
          ({ id, location }) => `The cluster member ${location ?? id} was not read, and has its own queues and counts.`,
        ),
      ...readings.flatMap(({ node, gaps }) => gaps.map((gap) => onNode(node, gap))),
    ];
    const found = readings.flatMap(({ found }) => found ?? []);
    if (found.length === 0) {
      const what = 'queue' in target ? `queue ${target.queue}` : `address ${target.address}`;
      throw new QueuescopeError('not-found', [`There is no ${what}.`, ...gaps].join(' '), {
        nextStep: 'Check the name; one that was created automatically may have been deleted the same way.',
      });
    }
    return { ...diagnose(target, found, gaps), nodes: readings.flatMap(({ node }) => node ?? []) };
  }

  /** `maxAgeMs` lets a panel that polls share the tree's reading. */
  async routeMap(scope: Scope, address: string, caller: Caller, maxAgeMs = 0): Promise<RouteNode> {
    const draw = (topology: Topology) => routeMap(topology, address);
    const snapshot = await this.reads.snapshots.read(scope, caller, maxAgeMs);
    return draw(await readTopology(this.reads, scope, requireAddresses(snapshot), draw, caller));
  }

  /** Where a message would go if it were sent to one node now. Nothing is sent. */
  async previewRoute(scope: Scope, message: RoutedMessage, caller: Caller, maxAgeMs = 0): Promise<RoutePreview> {
    const draw = (topology: Topology) => previewRoute(topology, message).root;
    const snapshot = requireAddresses(await this.reads.snapshots.read(scope, caller, maxAgeMs));
    const [topology, members] = await Promise.all([
      readTopology(this.reads, scope, snapshot, draw, caller),
      this.members(scope, snapshot, caller),
    ]);
    const preview = previewRoute(topology, message);
    if (members.every(({ id }) => id === snapshot.identity.id)) return preview;
    return {
      ...preview,
      complete: false,
      summary: `${preview.summary} Other cluster members may take it too, or instead.`,
    };
  }

  private async readNodes(
    scope: Scope,
    target: DiagnosisTarget,
    caller: Caller,
  ): Promise<{ node: string | null; outcome: Outcome<NodeReading> }[]> {
    const states = scope.node === undefined ? await this.reads.figures.nodes(scope, caller) : [];
    const wanted = states.filter(
      ({ identity }, index) =>
        !identity ||
        index === states.findIndex((other) => other.identity?.id === identity.id && other.identity.role === 'active'),
    );
    if (states.length < 2 || wanted.length === 0) {
      const node = scope.node ?? null;
      const error = states[0]?.error;
      return [{ node, outcome: error ? { ok: false, error } : await settle(this.readNode(scope, target, caller)) }];
    }
    return Promise.all(
      wanted.map(async ({ name, error }) => ({
        node: name,
        outcome: error
          ? { ok: false as const, error }
          : await settle(this.readNode({ ...scope, node: name ?? undefined }, target, caller)),
      })),
    );
  }

  private async readNode(scope: Scope, target: DiagnosisTarget, caller: Caller): Promise<NodeReading> {
    const snapshot = await this.reads.snapshots.read(scope, caller);
    if ('address' in target) requireAddresses(snapshot);
    const node = scope.node ?? null;
    const gathering = new Gathering(this.reads, scope, snapshot, caller);
    const [evidence, members] = await Promise.all([
      gathering.evidence(target),
      settle(this.members(scope, snapshot, caller)),
    ]);
    return {
      node,
      id: snapshot.identity.id,
      found: evidence && { node, evidence },
      gaps: [...gathering.gaps, ...(members.ok ? [] : [`The cluster could not be checked. ${members.error.problem}`])],
      members: members.ok ? members.value : [],
    };
  }

  private async members(scope: Scope, snapshot: Snapshot, caller: Caller): Promise<Cluster['members']> {
    return snapshot.has.cluster ? (await this.reads.figures.cluster(scope, caller)).members : [];
  }
}

function requireAddresses(snapshot: Snapshot): Snapshot {
  if (snapshot.has.addresses) return snapshot;
  throw new QueuescopeError('unsupported', `${snapshot.identity.product} has no addresses.`);
}
