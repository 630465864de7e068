import type {
  Destination,
  Fate,
  Forecasting,
  KnownLists,
  InactiveStatus,
  InactiveSurvey,
  Use,
} from '../../model/capabilities/forecasting';
import type { Inventory } from '../../model/capabilities/inventory';
import type { Monitoring } from '../../model/capabilities/monitoring';
import type { AddressSettings } from '../../model/stats';
import { notFound } from '../../base/errors';
import { forwardingAddresses } from '../../model/routing/bindings';
import { listOf, plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import type { Address, Queue } from '../../model/topology';
import { Fields, fieldsSchema } from './fields';
import { broker } from './management';
import type { ArtemisNode } from './node';

/** The default of `address-queue-scan-period`, which management does not show. One scan marks, and the next removes. */
const usualScanMs = 30_000;

const basis = [
  "The rules come from the broker's auto-delete address settings as they are now. A queue keeps the delay and count that it was created with.",
  `The broker does not show its address-queue-scan-period, so the default of ${formatDuration(usualScanMs)} is assumed.`,
];

/** What keeps an address in use, besides consumers and messages. */
type Ties = Map<string, string>;

export class ArtemisForecasting implements Forecasting {
  /** Destinations that were seen with a consumer or a queue. The broker tracks this too, but does not expose it. */
  private readonly seenUsed = new Set<string>();

  constructor(
    private readonly node: ArtemisNode,
    private readonly reads: { inventory: Inventory; monitoring: Monitoring },
  ) {}

  async survey(signal: AbortSignal, known?: KnownLists): Promise<InactiveSurvey> {
    const { inventory, monitoring } = this.reads;
    const lists = known ?? {
      queues: await inventory.queues(signal),
      addresses: (await inventory.addresses?.(signal)) ?? [],
      diverts: (await inventory.diverts?.(signal)) ?? [],
    };
    const queues = lists.queues.filter(({ internal, temporary }) => !internal && !temporary);
    const bound = new Set([...lists.queues, ...lists.diverts].map(({ address }) => address));
    const bare = lists.addresses.filter(
      ({ name, internal, queueCount }) => !internal && !queueCount && !bound.has(name),
    );
    const automatic = await this.autoCreated(bare, signal);
    const names = [
      ...new Set([
        ...queues
          .filter(({ configuration }) => configuration.autoDelete !== 'false')
          .map(({ address, name }) => address ?? name),
        ...automatic,
      ]),
    ];
    const [defaults, ...settings] = (await monitoring.settings?.([null, ...names], signal)) ?? [];
    const settingsOf = new Map(names.map((name, index) => [name, settings[index]]));
    const ties = await this.ties(lists, [defaults, ...settings], signal);
    this.remember(queues, bare);
    const uptime = new Fields(await this.node.management.read(broker, ['UptimeMillis'], signal));
    return {
      statuses: [
        ...queues.map((queue) => this.ofQueue(queue, settingsOf.get(queue.address ?? queue.name), ties)),
        ...bare.map((address) => this.ofAddress(address, settingsOf.get(address.name), ties)),
      ],
      uptimeMs: uptime.number('UptimeMillis'),
      basis,
    };
  }

  async useOf({ name, kind }: Destination, signal: AbortSignal): Promise<Use> {
    const { inventory } = this.reads;
    const ties = await this.ties({ diverts: (await inventory.diverts?.(signal)) ?? [] }, [], signal);
    if (kind === 'queue') return queueUse(await inventory.queue(name, signal), ties);
    const address = (await inventory.addresses?.(signal))?.find((each) => each.name === name);
    if (!address) throw notFound(`The address ${name} does not exist on this broker.`);
    return addressUse(address, ties);
  }

  private remember(queues: readonly Queue[], bare: readonly Address[]): void {
    const present = new Set([
      ...queues.flatMap(({ name, address }) => [`queue:${name}`, `address:${address}`]),
      ...bare.map(({ name }) => `address:${name}`),
    ]);
    for (const key of this.seenUsed) if (!present.has(key)) this.seenUsed.delete(key);
    for (const { name, address, consumerCount } of queues) {
      this.seenUsed.add(`address:${address}`);
      if (consumerCount) this.seenUsed.add(`queue:${name}`);
    }
  }

  private async autoCreated(addresses: readonly Address[], signal: AbortSignal): Promise<string[]> {
    if (addresses.length === 0) return [];
    const requests = addresses.map(({ name }) => ({
      resource: { type: 'address', name } as const,
      attributes: ['AutoCreated'],
    }));
    const answers = await this.node.management.batch(requests, signal);
    return addresses.flatMap(({ name }, index) => {
      const answer = answers[index];
      if (answer?.ok === false && answer.error.kind !== 'not-found') throw answer.error;
      return answer?.ok && fieldsSchema.parse(answer.value).flag('AutoCreated') ? name : [];
    });
  }

  private async ties(
    { diverts }: Pick<KnownLists, 'diverts'>,
    settings: (AddressSettings | undefined)[],
    signal: AbortSignal,
  ): Promise<Ties> {
    const producers = (await this.reads.monitoring.producers?.(signal)) ?? [];
    const ties = [
      ...producers.map(({ address }) => [address, 'has a producer']),
      ...diverts.flatMap((divert) =>
        [divert.address, ...forwardingAddresses(divert)].map((address) => [address, 'has a divert']),
      ),
      ...settings.map((each) => [each?.expiryAddress, 'takes expired messages']),
      ...settings.map((each) => [each?.deadLetterAddress, 'takes dead letters']),
    ];
    return new Map(ties.filter((tie): tie is [string, string] => typeof tie[0] === 'string'));
  }

  private ofQueue(queue: Queue, settings: AddressSettings | undefined, ties: Ties): InactiveStatus {
    const { name, consumerCount, messageCount } = queue;
    const status = { name, kind: 'queue', ...queueUse(queue, ties), timer: null } as const;
    if (!settings || !deletesItself(queue, settings)) {
      const reason =
        "It is not marked for auto-delete. The broker fixes that from the address's settings when it creates a queue.";
      return { ...status, fate: { verdict: 'kept', reason } };
    }
    const afterMs = Number(settings.values.autoDeleteQueuesDelay ?? 0);
    const most = Number(settings.values.autoDeleteQueuesMessageCount ?? 0);
    const evenUnused = settings.values.autoDeleteQueuesSkipUsageCheck === true;
    const rule = { text: `auto-delete-queues on ${queue.address}` };
    const wait =
      afterMs > 0
        ? `, ${formatDuration(afterMs)} after ${evenUnused ? 'it was created' : 'its last consumer left'}`
        : '';
    const used =
      evenUnused || this.seenUsed.has(`queue:${name}`) || !!(queue.acknowledged || queue.expired || queue.killed);
    const holds = `holds ${plural(messageCount ?? 0, 'message')}`;
    const fate = (): Fate => {
      if (consumerCount)
        return kept(
          `It has ${plural(consumerCount, 'consumer')}. It is marked for auto-delete once it has none.`,
          rule,
        );
      if (most >= 0 && (messageCount ?? 0) > most) {
        const few = most === 0 ? 'none' : `${most} or fewer`;
        return kept(`It ${holds}. It is marked for auto-delete once it holds ${few}.`, rule);
      }
      if (!used) {
        const reason =
          'It is marked for auto-delete, which waits until it has been used, or the broker restarts. No message has left it, and the broker does not tell whether a consumer was ever attached.';
        return { verdict: 'unknown', reason, rule };
      }
      const reason = `It has no consumer and is marked for auto-delete, so the broker removes it${wait}.${messageCount ? ` It ${holds}, which would go with it.` : ''}`;
      return { verdict: 'at-risk', reason, rule, afterMs, slackMs: 2 * usualScanMs };
    };
    return { ...status, timer: consumerCount && !evenUnused ? null : '', fate: fate() };
  }

  /** `settings` are read only for an auto-created address. */
  private ofAddress(address: Address, settings: AddressSettings | undefined, ties: Ties): InactiveStatus {
    const { name } = address;
    const status = { name, kind: 'address', ...addressUse(address, ties), timer: '' } as const;
    const rule = { text: `auto-delete-addresses on ${name}` };
    if (!settings) return { ...status, fate: kept('The broker deletes only addresses that it created by itself.') };
    if (settings.values.autoDeleteAddresses === false) {
      return { ...status, fate: kept('Auto-delete is off for this address.', rule) };
    }
    const evenUnused = settings.values.autoDeleteAddressesSkipUsageCheck === true;
    if (!evenUnused && !address.routedCount && !this.seenUsed.has(`address:${name}`)) {
      const reason =
        'Auto-delete waits until it has had a queue, or the broker restarts. The broker does not tell whether it has.';
      return { ...status, fate: { verdict: 'unknown', reason, rule } };
    }
    const afterMs = Number(settings.values.autoDeleteAddressesDelay ?? 0);
    const reason = `The broker created it, it has no queue, and auto-delete removes it${afterMs > 0 ? ` after ${formatDuration(afterMs)}` : ''}.`;
    return { ...status, fate: { verdict: 'at-risk', reason, rule, afterMs, slackMs: 2 * usualScanMs } };
  }
}

const kept = (reason: string, rule?: Fate['rule']): Fate => ({ verdict: 'kept', reason, ...(rule && { rule }) });

/** Where the broker does not show the mark, it is the one that its settings would give the queue now. */
function deletesItself({ configuration: { autoDelete, autoCreated } }: Queue, { values }: AddressSettings): boolean {
  if (autoDelete !== undefined) return autoDelete === 'true';
  return values[autoCreated === 'true' ? 'autoDeleteQueues' : 'autoDeleteCreatedQueues'] === true;
}

function use(counters: (number | null)[], ...clauses: (string | 0 | null | undefined)[]): Use {
  const given = clauses.filter((clause) => typeof clause === 'string');
  return { inUse: given.length > 0 ? `it ${listOf(given)}` : null, counters: counters.join('/') };
}

function queueUse({ messageCount, consumerCount, added, acknowledged, address }: Queue, ties: Ties): Use {
  return use(
    [added, acknowledged],
    messageCount && `holds ${plural(messageCount, 'message')}`,
    consumerCount && `has ${plural(consumerCount, 'consumer')}`,
    ties.get(address ?? ''),
  );
}

function addressUse({ name, queueCount, routedCount, unroutedCount }: Address, ties: Ties): Use {
  return use([routedCount, unroutedCount], queueCount && `has ${plural(queueCount, 'queue')}`, ties.get(name));
}
