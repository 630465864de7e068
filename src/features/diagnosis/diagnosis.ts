import type { Service } from '../../engine/engine';
import type { Cluster } from '../../model/stats';
import { diagnose, onNode, type NodeEvidence } from './rules/diagnose';
import type { DiagnosisReport, DiagnosisTarget } from './finding';
import { notFound, settle, unsupported } from '../../base/errors';
import { removedAsInactive } from '../../model/forecast/removalEstimate';
import type { RoutedMessage, RouteNode, RoutePreview, Topology } from '../../model/routing/route';
import { previewRoute, routeMap } from '../../model/routing/routeMap';
import { combined, coverageOf, isWhole, whyPartial, type Coverage, type Gap } from '../../model/coverage';
import type { Caller } from '../../engine/host';
import type { Reads } from '../../engine/reads';
import { onActiveNodes } from '../../engine/reads/activeNodes';
import { once } from '../../engine/reads/once';
import { scopeKey, type Scope } from '../../engine/reads/scope';
import { ShownFilters } from '../../engine/reads/shownFilters';
import type { Snapshot } from '../../engine/reads/snapshots';
import { Gathering } from './gathering';
import { readTopology, shownRoute } from '../../engine/reads/routeReading';

interface NodeReading extends Coverage {
  found: NodeEvidence;
}

/** Reasons about a broker from stats and settings. It never opens a message, so it is safe from a poll. */
export class Diagnosis {
  constructor(private readonly reads: Reads) {}

  /** Covers every active node of the connection, unless the scope names one. */
  diagnose(scope: Scope, target: DiagnosisTarget, caller: Caller): Promise<DiagnosisReport> {
    return once(caller, ['diagnose', scopeKey(scope), scope.queueScope, target], () =>
      this.examine(scope, target, caller),
    );
  }

  private async examine(scope: Scope, target: DiagnosisTarget, caller: Caller): Promise<DiagnosisReport> {
    const nodes = await onActiveNodes(this.reads.stats, scope, caller, (at) => this.readNode(at, target, caller));
    const coverage = combined<Gap>(
      nodes,
      ...nodes.read.map(({ node, value }) => coverageOf(...value.gaps.map(({ reason }) => onNode(node, reason)))),
    );
    const all = nodes.read.map(({ value }) => value.found);
    const present = all.filter(({ evidence }) => !evidence.remains);
    const report = diagnose(target, present.length > 0 ? present : all, coverage);
    if (present.length === 0 && report.findings.length === 0) {
      if ('queue' in target && isWhole(coverage)) await this.explainMissing(scope, target.queue, caller);
      const what = 'queue' in target ? `queue ${target.queue}` : `address ${target.address}`;
      throw notFound(
        `There is no ${what}. ${whyPartial(coverage)}`.trim(),
        'Check the name; one that was created automatically may have been deleted the same way.',
      );
    }
    return { ...report, nodes: nodes.read.flatMap(({ node }) => node ?? []) };
  }

  /** `maxAgeMs` lets a panel that polls share the tree's reading. */
  async routeMap(scope: Scope, address: string, caller: Caller, maxAgeMs = 0): Promise<RouteNode> {
    const draw = (topology: Topology) => routeMap(topology, address);
    const snapshot = await this.reads.snapshots.read(scope, caller, maxAgeMs);
    const map = draw(await readTopology(this.reads, scope, requireAddresses(snapshot), draw, caller));
    return shownRoute(map, new ShownFilters(this.reads.profile(scope)));
  }

  /** Where a message would go if it were sent to one node now. Nothing is sent. */
  async previewRoute(scope: Scope, message: RoutedMessage, caller: Caller, maxAgeMs = 0): Promise<RoutePreview> {
    const draw = (topology: Topology) => previewRoute(topology, message).root;
    const snapshot = await this.reads.snapshots.read(scope, caller, maxAgeMs);
    if (snapshot.routingUnknown) {
      throw unsupported(`A route cannot be previewed on this broker. ${snapshot.routingUnknown}`);
    }
    requireAddresses(snapshot);
    const [topology, members] = await Promise.all([
      readTopology(this.reads, scope, snapshot, draw, caller),
      this.members(scope, snapshot, caller),
    ]);
    const exact = previewRoute(topology, message);
    const preview = { ...exact, root: shownRoute(exact.root, new ShownFilters(this.reads.profile(scope))) };
    if (members.every(({ id }) => id === snapshot.identity.id)) return preview;
    const reason = 'Other cluster members may take it too, or instead.';
    return { ...preview, ...combined(preview, coverageOf(reason)), summary: `${preview.summary} ${reason}` };
  }

  /** Rejects where more is known than that the queue does not exist. */
  private async explainMissing(scope: Scope, queue: string, caller: Caller): Promise<void> {
    const found = await settle(this.reads.stats.queue(scope, queue, caller));
    if (!found.ok && (found.error.cause === removedAsInactive || found.error.kind === 'unsafe')) throw found.error;
  }

  private async readNode(scope: Scope, target: DiagnosisTarget, caller: Caller): Promise<NodeReading> {
    const snapshot = await this.reads.snapshots.read(scope, caller);
    if ('address' in target) requireAddresses(snapshot);
    const node = scope.node ?? null;
    const gathering = new Gathering(this.reads, scope, snapshot, caller);
    const evidence = await gathering.evidence(target);
    return { found: { node, evidence }, gaps: gathering.gaps };
  }

  private async members(scope: Scope, snapshot: Snapshot, caller: Caller): Promise<Cluster['members']> {
    return snapshot.has.cluster ? (await this.reads.stats.cluster(scope, caller)).members : [];
  }
}

function requireAddresses(snapshot: Snapshot): Snapshot {
  if (snapshot.has.addresses) return snapshot;
  throw unsupported(`${snapshot.identity.product} has no addresses.`);
}

export const diagnosisService: Service<Diagnosis> = ({ reads }) => new Diagnosis(reads);
