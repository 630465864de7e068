import type { Cluster } from '../../../../model/stats';
import { column, gridOf, yesNo, type Cell, type ColumnOf, type Grid } from '../../../../model/view/cells';
import type { Block } from '../../../../model/panel/view';
import type { NodeState } from '../../../../engine/connections/session';
import type { Snapshot } from '../../../../engine/reads/snapshots';
import type { Drawing } from '../../../../workbench/panels/page';
import { banner, note } from '../../../../workbench/panels/parts';
import { compact } from '../../../../base/compact';

const failoverRisks = {
  none: 'No backup can take over from this node. While it is down, its messages are out of reach.',
  'shared-store': 'A backup would take over this node’s own store, so a failover would lose only non-durable messages.',
  inSync:
    'The backup is in sync. A failover would lose only non-durable messages, and deliver again what is in flight.',
  behind:
    'No backup is in sync. Starting one in place of this node would lose every message stored since it was last in sync, and bring back those acknowledged since.',
};

function failoverRisk({ availability, inSync }: Cluster): Block {
  if (availability === 'none') return banner('muted', failoverRisks.none);
  if (availability === 'shared-store') return banner('good', failoverRisks['shared-store']);
  return inSync ? banner('good', failoverRisks.inSync) : banner('warning', failoverRisks.behind);
}

function role({ identity, error }: NodeState): Cell {
  if (!identity)
    return { value: null, badges: [{ label: 'Unreachable', tone: 'error', icon: 'warning', hint: error?.message }] };
  return identity.role === 'active' ? 'Active' : 'Backup';
}

function table(title: string, empty: string, grid: Grid): Block {
  return { type: 'table', id: title, title, empty, ...grid };
}

export async function clusterTab(page: Drawing, { identity }: Snapshot): Promise<Block[]> {
  const { stats } = page.engine.reads;
  const [cluster, nodes] = await Promise.all([
    stats.cluster(page.scope, page.caller),
    stats.nodes(page.scope, page.caller),
  ]);
  const nodeName = ({ name, identity }: NodeState): Cell => {
    const link = { page: 'broker', connection: page.scope.connection, node: name ?? undefined, tab: 'queues' };
    return { value: name ?? identity?.name ?? null, link: identity?.role === 'active' ? link : undefined };
  };
  const nodeColumns: ColumnOf<NodeState>[] = [
    { label: 'Node', cell: nodeName },
    { label: 'Role', cell: role },
    { label: 'Reached at', cell: (node) => node.location, width: 22 },
    { label: 'Version', cell: (node) => node.identity?.version ?? null },
    { label: 'Node id', format: 'code', cell: (node) => node.identity?.id || null, width: 36 },
  ];
  const reach = (id: string): Cell => {
    if (id === identity.id) return 'This node';
    if (nodes.some((node) => node.identity?.id === id && node.identity.role === 'active')) return 'Yes';
    return { value: 'No', tone: 'warning', hint: 'Add it to the connection’s "nodes" to include its queues.' };
  };
  const memberColumns: ColumnOf<Cluster['members'][number]>[] = [
    { label: 'Active at', cell: (member) => member.location, width: 20 },
    column('Backup at', 'backup', { hint: 'The broker goes on listing a backup that has just died', width: 20 }),
    { label: 'Read by this connection', cell: (member) => reach(member.id) },
    { label: 'Node id', format: 'code', cell: (member) => member.id, width: 36 },
  ];
  const replication = [
    { label: 'Policy', cell: cluster.policy },
    { label: 'Backup in sync', cell: yesNo(cluster.inSync) },
  ];
  const ownNodes = gridOf(nodeColumns, nodes, (node) => node.name ?? node.location);
  const members = gridOf(memberColumns, cluster.members, ({ id }) => id);
  return compact<Block>(
    failoverRisk(cluster),
    { type: 'facts', title: 'Replication', facts: replication },
    table('Nodes of this connection', 'None.', ownNodes),
    table('Cluster members', 'This broker is not in a cluster.', members),
    cluster.links.rows.length > 0 && table('Cluster connections', 'None.', cluster.links),
    note('Each active node has its own queues. Every count on these pages is of one node alone.'),
  );
}
