import type { Overview } from '../../model/stats';
import { yesNo } from '../../model/view/cells';
import { readFigures } from './figures';
import { broker } from './management';
import type { ArtemisNode } from './node';
import { has } from './versions';

const attributes = [
  'UptimeMillis',
  'CurrentTimeMillis',
  'AddressMemoryUsage',
  'GlobalMaxSize',
  'DiskStoreUsage',
  'MaxDiskUsage',
  'ConnectionCount',
  'TotalConnectionCount',
  'PersistenceEnabled',
  'JournalType',
  'SecurityEnabled',
  'MessageCounterEnabled',
  'Clustered',
  'HAPolicy',
];

export async function readOverview(node: ArtemisNode, signal: AbortSignal): Promise<Overview> {
  const row = await readFigures(node, broker, attributes, signal);
  const diskLimit = row.positive('MaxDiskUsage');
  const diskFraction = row.number('DiskStoreUsage');
  const journal = row.flag('PersistenceEnabled') === false ? 'Off' : row.text('JournalType');
  return {
    uptimeMs: row.number('UptimeMillis'),
    now: row.number('CurrentTimeMillis'),
    unroutedIncludesDropped: has(node, 'countsDroppedAsUnrouted'),
    resources: [
      {
        kind: 'memory',
        label: 'Address memory',
        unit: 'bytes',
        used: row.number('AddressMemoryUsage'),
        limit: row.positive('GlobalMaxSize'),
        atLimit: 'At the limit, each address pages, blocks, fails or drops, as its settings say.',
      },
      {
        kind: 'disk',
        label: 'Disk',
        unit: 'percent',
        // With no limit the broker does not measure the disk, and reports 0.
        used: diskLimit === null || diskFraction === null ? null : diskFraction * 100,
        limit: diskLimit,
        atLimit: 'At the limit, the broker blocks every producer.',
      },
    ],
    groups: [
      {
        title: 'Configuration',
        facts: [
          { label: 'Journal', cell: journal },
          { label: 'Security', cell: yesNo(row.flag('SecurityEnabled')) },
          { label: 'Message counters', cell: yesNo(row.flag('MessageCounterEnabled')) },
          { label: 'Clustered', cell: yesNo(row.flag('Clustered')) },
          { label: 'High availability', cell: row.text('HAPolicy') },
          { label: 'Open connections', cell: row.number('ConnectionCount'), format: 'count' },
          { label: 'Connections since start', cell: row.number('TotalConnectionCount'), format: 'count' },
        ],
      },
    ],
  };
}
