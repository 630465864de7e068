import * as z from 'zod';
import type { Cluster } from '../../model/stats';
import { gridOf, yesNo, type ColumnOf } from '../../model/view/cells';
import { Fields, fieldsSchema, jsonReply } from './fields';
import { readAllFigures, readFigures } from './figures';
import { broker } from './management';
import type { ArtemisNode } from './node';

const linkAttributes = ['Name', 'Started', 'MessageLoadBalancingType', 'MaxHops', 'MessagesPendingAcknowledgement'];

const linkColumns: ColumnOf<Fields>[] = [
  { label: 'Cluster connection', cell: (row) => row.text('Name'), width: 20 },
  { label: 'Started', cell: (row) => yesNo(row.flag('Started')), width: 8 },
  { label: 'Load balancing', cell: (row) => row.text('MessageLoadBalancingType'), width: 16 },
  { label: 'Max hops', format: 'count', cell: (row) => row.number('MaxHops') },
  { label: 'In flight', format: 'count', cell: (row) => row.number('MessagesPendingAcknowledgement') },
];

export async function readCluster(node: ArtemisNode, signal: AbortSignal): Promise<Cluster> {
  const [row, topology, links] = await Promise.all([
    readFigures(node, broker, ['HAPolicy', 'ReplicaSync', 'SharedStore'], signal),
    node.management.call(broker, 'listNetworkTopology()', [], signal),
    readAllFigures(node, 'cluster-connection', linkAttributes, signal),
  ]);
  const policy = row.text('HAPolicy');
  // ReplicaSync is also false where nothing replicates.
  const replicates = /replica/i.test(policy ?? '');
  return {
    members: jsonReply(topology, z.array(fieldsSchema), 'cluster topology').map((member) => ({
      id: member.required('nodeID'),
      location: member.text('primary') ?? member.text('live'),
      backup: member.text('backup'),
    })),
    availability: replicates ? 'replication' : row.flag('SharedStore') ? 'shared-store' : 'none',
    policy,
    inSync: replicates ? row.flag('ReplicaSync') : null,
    links: gridOf(
      linkColumns,
      links.map((link) => new Fields(link.attributes)),
      (link) => link.required('Name'),
    ),
  };
}
