import type { Monitoring } from '../../model/capabilities/monitoring';
import { sumOf } from '../../model/topology';
import { gridOf, type Cell, type ColumnOf, type Grid } from '../../model/view/cells';
import { nativeColumn, type NativeField } from '../../model/view/layout';
import { detailOfSize, numberIn } from '../native';
import { quorumMarks, readClusters, type PersistenceCluster, type Store } from './clusters';
import { storeId } from './durables';
import { layout } from './layout';
import { clustersSchema, serversSchema } from './replies';
import { sheetOf } from './sheets';
import type { WebApi } from './webApi';

function quorumCell(cluster: PersistenceCluster): Cell {
  const badges = quorumMarks(cluster);
  return badges.length > 0 ? { value: null, badges } : 'Held';
}

function quorumColumn([label, key, format]: NativeField): ColumnOf<PersistenceCluster> {
  return { label, format, cell: ({ quorum }) => (quorum.ok ? (quorum.value.native[key] ?? null) : null) };
}

const clusterColumns: ColumnOf<PersistenceCluster>[] = [
  { label: 'Cluster', width: 20, cell: ({ name }) => name },
  { label: 'Quorum', width: 16, cell: quorumCell },
  { ...quorumColumn(['Leader', 'leader']), width: 14 },
  quorumColumn(['In quorum', 'current_member_count', 'count']),
  quorumColumn(['Needed', 'min_member_count', 'count']),
  quorumColumn(['Servers', 'max_member_count', 'count']),
  { label: 'Out of quorum', width: 18, cell: ({ quorum }) => (quorum.ok && quorum.value.missing.join(', ')) || null },
];

const storeFields: NativeField[] = [
  ['Leader', 'store_leader'],
  ['Durables', 'durable_count', 'count'],
  ['Messages', 'message_count', 'count'],
  ['Size', 'message_size', 'bytes'],
  ['Swapped', 'swap_message_count', 'count'],
  ['Swapped size', 'swap_message_size', 'bytes'],
];

const storeColumns: ColumnOf<Store>[] = [
  { label: 'Store', width: 18, cell: ({ store }) => store },
  { label: 'Cluster', width: 14, cell: ({ cluster }) => cluster },
  ...storeFields.map(nativeColumn<Store>),
  { label: 'Limit', format: 'bytes', cell: ({ native }) => numberIn(native, 'bytelimit') ?? native.bytelimit ?? null },
];

const serverFields: NativeField[] = [
  ['Server', 'client_name'],
  ['Cluster', 'cluster'],
  ['Host', 'host'],
  ['Status', 'status_label'],
  ['Version', 'version'],
];

async function serverGrid(api: WebApi, signal: AbortSignal): Promise<Grid> {
  const clusters = await api.get(['clusters'], clustersSchema, signal);
  const lists = await Promise.all(
    clusters.map(async ({ name }) => {
      const servers = await api.get(['clusters', name, 'servers'], serversSchema, signal);
      return servers.map((native, index) => ({ key: `${name}/${index}`, native: { ...native, cluster: name } }));
    }),
  );
  const rows = lists.flat();
  return gridOf(serverFields.map(nativeColumn<(typeof rows)[number]>), rows, ({ key }) => key);
}

export const ftlMonitoring = (api: WebApi): Monitoring => ({
  layout,
  sheet: (queue) => Promise.resolve(sheetOf(queue)),
  queueDetails: (queues) => Promise.resolve(queues.map(({ native }) => detailOfSize(numberIn(native, 'message_size')))),
  listings: [
    {
      id: 'stores',
      title: 'Stores',
      empty: 'No cluster has a store.',
      read: async (signal) => {
        const stores = (await readClusters(api, signal)).flatMap((cluster) => cluster.stores);
        return gridOf(storeColumns, stores, storeId);
      },
    },
    {
      id: 'clusters',
      title: 'Clusters',
      empty: 'This server has no persistence cluster.',
      read: async (signal) => gridOf(clusterColumns, await readClusters(api, signal), ({ name }) => name),
    },
    {
      id: 'servers',
      title: 'Servers',
      empty: 'No persistence server is running.',
      read: (signal) => serverGrid(api, signal),
    },
  ],

  async overview(signal) {
    const clusters = await readClusters(api, signal);
    const stores = clusters.flatMap((cluster) => cluster.stores);
    const whole = clusters.every(({ unlisted }) => unlisted === null);
    const total = (key: string) => (whole ? sumOf(stores.map(({ native }) => numberIn(native, key))) : null);
    return {
      uptimeMs: null,
      now: null,
      unroutedIncludesDropped: false,
      stats: [
        { label: 'Clusters', cell: { value: clusters.length, link: { page: 'broker', tab: 'clusters' } } },
        { label: 'Stores', cell: { value: whole ? stores.length : null, link: { page: 'broker', tab: 'stores' } } },
        { label: 'Durables', cell: total('durable_count') },
        { label: 'Stored messages', cell: total('message_count') },
        { label: 'Stored size', format: 'bytes', cell: total('message_size') },
      ],
      resources: stores.flatMap(({ store, native }) => {
        const [used, limit] = [numberIn(native, 'message_size'), numberIn(native, 'bytelimit')];
        const atLimit = 'The store’s byte limit.';
        return limit ? [{ kind: 'other', label: `Store ${store}`, unit: 'bytes', used, limit, atLimit } as const] : [];
      }),
      groups: [
        { title: 'Quorum', facts: clusters.map((cluster) => ({ label: cluster.name, cell: quorumCell(cluster) })) },
      ],
    };
  },
});
