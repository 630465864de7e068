import type {
  Destination,
  Fate,
  Forecasting,
  InactiveStatus,
  InactiveSurvey,
  Use,
} from '../../model/capabilities/forecasting';
import { settle } from '../../base/errors';
import type { Ruling } from '../../model/forecast/purgePolicy';
import { listOf, plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import { flagIn, type Native, nativeOf, numberIn } from '../native';
import { readConfig } from './configFile';
import { provenRow } from './destination';
import { rowsOf } from './inventory';
import { isOnTopic, required } from './inventoryRows';
import { optionalAttributes, read } from './management';
import { covers, isAdvisory } from './names';
import type { ClassicNode } from './node';
import type { ScheduledCounts } from './scheduler';

const attributes = ['Name', 'QueueSize', 'ConsumerCount', 'ProducerCount', 'EnqueueCount', 'DequeueCount'];

const noFile =
  'The broker does not show its settings for inactive destinations. Set "configFile" in the connection to its activemq.xml.';

/** What the broker itself counts as activity, as clauses. An offline durable subscription is among a topic's consumers. */
function activityOf(row: Native, kind: Destination['kind']): string[] {
  const [size, consumers, producers] = ['QueueSize', 'ConsumerCount', 'ProducerCount'].map((key) =>
    Number(required(row, key)),
  );
  return [
    size ? `holds ${plural(size, 'message')}` : '',
    consumers ? `has ${plural(consumers, kind === 'topic' ? 'subscriber' : 'consumer')}` : '',
    producers ? `has ${plural(producers, 'producer')}` : '',
  ].filter(Boolean);
}

function useOf(row: Native, kind: Destination['kind'], jobs: ScheduledCounts): Use {
  const scheduled = jobs?.get(required(row, 'Name'));
  const clauses = [
    ...activityOf(row, kind),
    ...(scheduled ? [`awaits ${plural(scheduled, 'scheduled message')}`] : []),
  ];
  return {
    inUse: clauses.length > 0 ? `it ${listOf(clauses)}` : null,
    counters: `${row.EnqueueCount}/${row.DequeueCount}`,
  };
}

const sentence = (clause: string) => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

/** The broker shows none of its settings for this, so they are read from the connection's `configFile`. */
export class ClassicForecasting implements Forecasting {
  constructor(private readonly node: ClassicNode) {}

  async survey(signal: AbortSignal): Promise<InactiveSurvey> {
    const { management, scheduler, endpoint } = this.node;
    const file = endpoint.configFile;
    const config = file === undefined ? undefined : await settle(readConfig(this.node, file, signal));
    signal.throwIfAborted();
    const [queues, topics, broker, jobs] = await management.bulk(
      [
        read(management.every('Queue'), attributes),
        read(management.every('Topic'), attributes),
        read(management.broker, ['UptimeMillis']),
        ...scheduler.pollRequests(),
      ],
      signal,
    );
    const counts = scheduler.countsOf(jobs);
    const rows = [
      ...rowsOf(queues).map((row) => ({ row, kind: 'queue' as const, name: required(row, 'Name') })),
      ...rowsOf(topics).map((row) => ({ row, kind: 'topic' as const, name: required(row, 'Name') })),
    ]
      .filter(({ kind, name }) => kind === 'queue' || !isAdvisory(name))
      .map((each) => ({
        ...each,
        ruling: config?.ok ? config.value.policy.rulingFor(each.kind, each.name) : undefined,
      }));
    const removable = rows.filter(({ ruling }) => ruling?.removes === 'when-idle');
    const bridged = removable.some(({ ruling }) => ruling?.removes === 'when-idle' && ruling.withBridges);
    const consumers = bridged ? await this.consumers(signal) : [];
    const unusable = !config ? noFile : config.ok ? '' : `${file} cannot be used. ${config.error.problem}`;
    const statuses = rows.map(({ row, kind, name, ruling }): InactiveStatus => {
      const use = useOf(row, kind, counts);
      const activity = activityOf(row, kind);
      const own = consumers.filter(
        (each) => isOnTopic(each) === (kind === 'topic') && covers(required(each, 'DestinationName'), name),
      );
      const onlyBridges =
        own.length > 0 && own.every((each) => flagIn(each, 'Network')) && numberIn(row, 'QueueSize') === 0;
      const fate: Fate = ruling
        ? fateOf(ruling, { activity, onlyBridges, scheduled: !!counts?.get(name), rivals: removable.length })
        : { verdict: 'unknown', reason: unusable };
      const placed = fate.rule ? { ...fate, rule: { ...fate.rule, file } } : fate;
      return { name, kind, ...use, fate: placed, timer: activity.length > 0 ? null : use.counters };
    });
    return {
      statuses,
      uptimeMs: numberIn(nativeOf(optionalAttributes(broker)), 'UptimeMillis'),
      ...(config?.ok ? { basis: config.value.basis } : { basis: [unusable], noRules: unusable }),
    };
  }

  async useOf({ name, kind }: Destination, signal: AbortSignal): Promise<Use> {
    const { management, scheduler } = this.node;
    const type = kind === 'queue' ? 'Queue' : 'Topic';
    const [state, jobs] = await management.bulk(
      [read(management.destination(type, name), attributes), ...scheduler.pollRequests()],
      signal,
    );
    return useOf(provenRow(state, type, name), kind, scheduler.countsOf(jobs));
  }

  private async consumers(signal: AbortSignal): Promise<Native[]> {
    const { management } = this.node;
    const request = read(`${management.broker},endpoint=Consumer,*`, [
      'DestinationName',
      'DestinationQueue',
      'Network',
    ]);
    return rowsOf((await management.bulk([request], signal))[0]);
  }
}

interface Situation {
  activity: string[];
  onlyBridges: boolean;
  scheduled: boolean;
  /** How many destinations a sweep may have to remove. */
  rivals: number;
}

function fateOf(ruling: Ruling, { activity, onlyBridges, scheduled, rivals }: Situation): Fate {
  const { rule } = ruling;
  if (ruling.removes !== 'when-idle') {
    return { verdict: ruling.removes === 'never' ? 'kept' : 'unknown', reason: sentence(ruling.why), rule };
  }
  const { timeoutMs, sweepMs, perSweep, withBridges } = ruling;
  const timeout = formatDuration(timeoutMs);
  if (withBridges && onlyBridges) {
    const reason =
      'Its only consumers are network bridges, so gcWithNetworkConsumers counts it as inactive. The broker may still refuse to remove it while one is attached.';
    return { verdict: 'unknown', reason, rule };
  }
  if (activity.length > 0) {
    return {
      verdict: 'kept',
      reason: `It ${listOf(activity)}. Once it is empty and unused for ${timeout}, the broker removes it.`,
      rule,
    };
  }
  const later = scheduled ? ' A scheduled message does not count, and creates it again when due.' : '';
  // One sweep notes that it is idle, and a later one removes it.
  const sweeps = 2 + (perSweep > 0 ? Math.ceil(rivals / perSweep) - 1 : 0);
  return {
    verdict: 'at-risk',
    reason: `It is empty and unused, and the timeout is ${timeout}.${later}`,
    rule: ruling.rule,
    afterMs: timeoutMs,
    slackMs: sweeps * sweepMs,
  };
}
