import * as z from 'zod';
import type { Listing, Monitoring } from '../../model/capabilities/monitoring';
import type { AddressSettings, Cluster, History, Overview, Producer, QueueDetail } from '../../model/stats';
import { unwrap } from '../../base/errors';
import { stringLiteral } from '../../model/selector/literal';
import type { Queue } from '../../model/topology';
import { readCluster } from './cluster';
import { Fields, jsonReply } from './fields';
import { readFiguresOfEach } from './figures';
import { isOwn } from './inventory';
import { layout } from './layout';
import { listingsOf } from './listings';
import { broker, queueResource } from './management';
import { annotationName, originNames } from './messages/origin';
import type { ArtemisNode } from './node';
import { readOverview } from './overview';
import { readList } from './pagedList';
import { withCurrentNames } from './versions';
import { counterDays } from './javaDates';

const detailAttributes = [
  'FirstMessageAge',
  'FirstMessageTimestamp',
  'PersistentSize',
  'DeliveringSize',
  'ScheduledSize',
  'DurableMessageCount',
  'GroupCount',
  'DeadLetterAddress',
  'ExpiryAddress',
];

const settingsSchema = z.record(z.string(), z.unknown()).transform(withCurrentNames);
const historySchema = z.object({ dayCounters: z.array(z.object({ date: z.string(), counters: z.array(z.number()) })) });

export class ArtemisMonitoring implements Monitoring {
  readonly layout = layout;
  readonly listings: Listing[];

  constructor(private readonly node: ArtemisNode) {
    this.listings = listingsOf(node);
  }

  overview(signal: AbortSignal): Promise<Overview> {
    return readOverview(this.node, signal);
  }

  cluster(signal: AbortSignal): Promise<Cluster> {
    return readCluster(this.node, signal);
  }

  failedIn(name: string, isAddress = false): string {
    const { property, annotation } = originNames[isAddress ? 'address' : 'queue'];
    // A restored dead letter has only the annotation.
    return `${property} = ${stringLiteral(name)} OR ${annotationName(annotation)} = ${stringLiteral(name)}`;
  }

  async queueDetails(queues: readonly Queue[], signal: AbortSignal): Promise<QueueDetail[]> {
    const outcomes = await readFiguresOfEach(this.node, queues.map(queueResource), detailAttributes, signal);
    return outcomes.map((outcome) => {
      const row = unwrap(outcome);
      const age = row.number('FirstMessageAge');
      return {
        // With no timestamp on the message, the broker counts its age from 1970.
        oldestAgeMs: row.positive('FirstMessageTimestamp') === null || age === null ? null : Math.max(0, age),
        size: row.number('PersistentSize'),
        groupCount: row.number('GroupCount'),
        deadLetterAddress: row.text('DeadLetterAddress'),
        expiryAddress: row.text('ExpiryAddress'),
        facts: [
          { label: 'Size in flight', cell: row.number('DeliveringSize'), format: 'bytes' },
          { label: 'Size scheduled', cell: row.number('ScheduledSize'), format: 'bytes' },
          { label: 'Durable messages', cell: row.number('DurableMessageCount'), format: 'count' },
        ],
      };
    });
  }

  async producers(signal: AbortSignal): Promise<Producer[]> {
    const rows = await readList(this.node.management, 'Producers', undefined, signal);
    return rows
      .filter((row) => !isOwn(row))
      .map((row) => ({
        id: row.required('id'),
        address: row.text('address')?.split('::')[0] ?? null,
        sent: row.number('msgSent'),
        sentBytes: row.number('msgSizeSent'),
        createdAt: row.positive('creationTime'),
        clientId: row.text('clientID'),
        user: row.text('validatedUser') ?? row.text('user'),
        protocol: row.text('protocol'),
        remoteAddress: row.text('remoteAddress'),
      }));
  }

  async settings(addresses: readonly (string | null)[], signal: AbortSignal): Promise<AddressSettings[]> {
    if (addresses.length === 0) return [];
    const signature = 'getAddressSettingsAsJSON(java.lang.String)';
    const requests = addresses.map((address) => ({ resource: broker, signature, args: [address ?? '#'] }));
    const outcomes = await this.node.management.batch(requests, signal);
    return outcomes.map((outcome) => toSettings(jsonReply(unwrap(outcome), settingsSchema, 'address settings')));
  }

  async history(queue: Queue, signal: AbortSignal): Promise<History | null> {
    const { management } = this.node;
    // With counters off the broker reports zeros.
    if (!new Fields(await management.read(broker, ['MessageCounterEnabled'], signal)).flag('MessageCounterEnabled')) {
      return null;
    }
    const reply = await management.call(queueResource(queue), 'listMessageCounterHistory()', [], signal);
    const { dayCounters } = jsonReply(reply, historySchema, 'counter history');
    const days = counterDays(dayCounters.map(({ date }) => date));
    const hours = dayCounters.flatMap(({ date, counters }, index) =>
      counters.map((added, hour) => ({ day: days[index] ?? date, hour, added: added < 0 ? null : added })),
    );
    const sampled = (hour: History[number]) => hour.added !== null;
    return hours.slice(Math.max(0, hours.findIndex(sampled)), hours.findLastIndex(sampled) + 1);
  }
}

function toSettings(reply: Record<string, unknown>): AddressSettings {
  const row = new Fields(reply);
  const values: AddressSettings['values'] = {};
  for (const [key, value] of Object.entries(reply)) {
    const shown = typeof value === 'number' || typeof value === 'boolean' ? value : row.text(key);
    if (shown !== null) values[key] = shown;
  }
  const policy = row.text('addressFullMessagePolicy')?.toLowerCase();
  return {
    deadLetterAddress: row.text('deadLetterAddress'),
    expiryAddress: row.text('expiryAddress'),
    maxDeliveryAttempts: row.number('maxDeliveryAttempts'),
    whenFull: (['block', 'fail', 'drop'] as const).find((candidate) => candidate === policy) ?? 'page',
    deadLettersUnrouted: row.flag('sendToDLAOnNoRoute') ?? false,
    autoCreatesAddresses: row.flag('autoCreateAddresses') ?? true,
    autoCreatesQueues: row.flag('autoCreateQueues') ?? true,
    values,
  };
}
