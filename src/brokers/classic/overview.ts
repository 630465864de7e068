import type { Overview, ResourceUse } from '../../model/stats';
import { formatBytes } from '../../base/text';
import type { Fact } from '../../model/view/cells';
import { nativeOf, numberIn, objectSchema, textIn } from '../native';
import { attributesOf, optionalAttributes, read } from './management';
import type { ClassicNode } from './node';
import { totalsRequests, unlistedIn } from './suppressed';

const attributes = [
  'UptimeMillis',
  'Persistent',
  'MemoryPercentUsage',
  'MemoryLimit',
  'StorePercentUsage',
  'StoreLimit',
  'TempPercentUsage',
  'TempLimit',
  'JobSchedulerStorePercentUsage',
  'JobSchedulerStoreLimit',
  'JMSJobScheduler',
  'TotalConnectionsCount',
  'TransportConnectors',
];

const usages: [key: string, kind: ResourceUse['kind'], label: string, atLimit: string][] = [
  ['Memory', 'memory', 'Memory', 'At the limit, producers wait, where flow control is on.'],
  ['Store', 'disk', 'Message store', 'At the limit, producers of persistent messages wait.'],
  ['Temp', 'other', 'Temporary store', 'At the limit, producers of non-persistent messages wait.'],
  ['JobSchedulerStore', 'other', 'Scheduler store', 'At the limit, producers of scheduled messages wait.'],
];

export async function readOverview(node: ClassicNode, signal: AbortSignal): Promise<Overview> {
  const { management } = node;
  const [usual, runtime, totals] = await management.bulk(
    [
      read(management.broker, attributes),
      read('java.lang:type=Runtime', ['StartTime', 'Uptime']),
      ...totalsRequests(node),
    ],
    signal,
  );
  const all = attributesOf(usual);
  const row = nativeOf({ ...all, ...optionalAttributes(runtime) });
  const [started, uptime] = [numberIn(row, 'StartTime'), numberIn(row, 'Uptime')];
  const unmanaged = unlistedIn(totals);
  const hint =
    "The broker has no MBean for them: their names look like another's there, or their MBeans are suppressed.";
  const connectors = nativeOf(objectSchema.safeParse(all.TransportConnectors).data ?? {});
  const facts: Fact[] = [
    { label: 'Persistent', cell: textIn(row, 'Persistent') },
    { label: 'Scheduler', cell: all.JMSJobScheduler ? 'On' : 'Off' },
    { label: 'Connections since start', cell: numberIn(row, 'TotalConnectionsCount'), format: 'count' },
  ];
  if (unmanaged > 0) {
    facts.push({
      label: 'Queues that cannot be listed',
      cell: { value: unmanaged, tone: 'warning', hint },
      format: 'count',
    });
  }
  return {
    uptimeMs: numberIn(row, 'UptimeMillis'),
    now: started === null || uptime === null ? null : started + uptime,
    unroutedIncludesDropped: false,
    // The broker tells each use in whole percent only.
    resources: usages.flatMap(([key, kind, label, atLimit]): ResourceUse[] => {
      const limit = numberIn(row, `${key}Limit`);
      const used = numberIn(row, `${key}PercentUsage`);
      return limit
        ? [{ kind, label: `${label} (${formatBytes(limit)})`, unit: 'percent', used, limit: 100, atLimit }]
        : [];
    }),
    groups: [
      { title: 'Configuration', facts },
      {
        title: 'Connectors',
        // Options can hold a key store's password.
        facts: Object.entries(connectors)
          .sort()
          .map(([label, uri]) => ({ label, format: 'code', cell: String(uri).replace(/^.*?:\/\/|\?.*/gs, '') })),
      },
    ],
  };
}
