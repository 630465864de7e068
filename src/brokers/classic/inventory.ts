import type { Inventory, Survey } from '../../model/capabilities/inventory';
import { notFound, overLimit, type QueuescopeError, unsafe } from '../../base/errors';
import { queueNamed } from '../../model/queueScope';
import type { Address, Consumer, Queue } from '../../model/topology';
import type { JolokiaRequest } from '../../transport/jolokia/client';
import { cutIn, CutReply } from '../../transport/jolokia/replyLimits';
import { byName, flagIn, type Native, nativeOf, numberIn, textIn } from '../native';
import {
  destinationAttributes,
  isOnTopic,
  isOwn,
  isSubscription,
  queueAttributes,
  required,
  subscriptionAttributes,
  toAddress,
  toConsumer,
  toQueue,
  toSubscription,
} from './inventoryRows';
import {
  type ManagementAnswer,
  attributesOf,
  isMissing,
  type ClassicManagement,
  matchesOf,
  optionalAttributes,
  read,
} from './management';
import { covers, isAdvisory, type Destination, nameProblem } from './names';
import type { ClassicNode } from './node';
import { routingRules } from './routingRules';
import type { ScheduledCounts } from './scheduler';
import { requireConsumersShown, totalsRequests, whyUnlisted } from './suppressed';
import { Wiring } from './wiring';

export const rowsOf = (answer: ManagementAnswer): Native[] => matchesOf(answer).map(nativeOf);

/** Each connection is registered twice: by its client id, and by its remote address. */
export function readConnections({ broker }: ClassicManagement, attributes: string[], clientId = '*'): JolokiaRequest {
  return read(`${broker},connectionViewType=clientId,connectionName=${clientId},*`, attributes);
}

export class ClassicInventory implements Inventory {
  constructor(private readonly node: ClassicNode) {}

  /** It gives what management can act on, so a queue that has no MBean is no reason to reject. */
  async queues(signal: AbortSignal): Promise<Queue[]> {
    const { queues, cut } = await this.listed(signal);
    if (cut) throw overLimit(cut.message);
    return queues;
  }

  async survey(signal: AbortSignal): Promise<Survey> {
    const { queues, cut, totals } = await this.listed(signal);
    const unlisted = await whyUnlisted(this.node, signal, totals);
    const gaps = [
      ...(cut ? [{ reason: cut.message, lists: ['queues', 'subscriptions'] }] : []),
      ...(unlisted ? [{ reason: unlisted, lists: ['queues'] }] : []),
    ];
    return { queues, places: [], gaps };
  }

  private async listed(signal: AbortSignal) {
    const { management, scheduler } = this.node;
    const counting = totalsRequests(this.node);
    const answers = await management.bulk(
      [
        read(management.every('Queue'), queueAttributes),
        read(management.every('Topic'), ['Name']),
        this.readSubscriptions(),
        ...counting,
        ...scheduler.pollRequests(),
      ],
      signal,
    );
    const [queues, topics, subscriptions] = answers.map((answer) => CutReply.start(answer));
    const cut = answers.slice(0, 3).map(cutIn).find(Boolean);
    const topicNames = rowsOf(topics).map((row) => required(row, 'Name'));
    const [counts, namesakes] = [scheduler.countsOf(answers[3 + counting.length]), new Set(topicNames)];
    const consumers = rowsOf(subscriptions);
    const own = consumers.filter(isOwn).map((row) => textIn(row, 'DestinationName'));
    const all = [
      ...rowsOf(queues).map((row) => {
        const name = required(row, 'Name');
        return toQueue(row, scheduledOn(name, counts, namesakes.has(name)), own.filter((on) => on === name).length);
      }),
      ...subscriptionsIn(consumers, topicNames),
    ].sort(byName);
    const wiring = new Wiring(await routingRules(this.node, signal), all, topicNames);
    return { queues: wiring.described(), cut, totals: counting.length > 0 ? answers[3] : undefined };
  }

  async queue(name: string, signal: AbortSignal, scope?: string | null): Promise<Queue> {
    const { management, scheduler } = this.node;
    let occupant: string | undefined;
    if (typeof scope !== 'string') {
      const objectName = management.destination('Queue', name);
      const [queue, browsers, namesake, jobs] = await management.bulk(
        [
          read(objectName, queueAttributes),
          read(`${objectName},endpoint=Consumer,*`, ['ClientId']),
          read(management.destination('Topic', name), ['Name']),
          ...scheduler.pollRequests(),
        ],
        signal,
      );
      if (!isMissing(queue)) {
        const row = nativeOf({ ...attributesOf(queue), objectName });
        occupant = required(row, 'Name');
        const scheduled = scheduledOn(name, scheduler.countsOf(jobs), namesake?.ok === true);
        const found = toQueue(row, scheduled, rowsOf(browsers).filter(isOwn).length);
        if (occupant === name)
          return new Wiring(await routingRules(this.node, signal), [found]).described()[0] ?? found;
      }
    }
    const [answer] = await management.bulk([this.readSubscriptions()], signal);
    const subscriptions = subscriptionsIn(rowsOf(answer));
    if (!subscriptions.some((each) => each.name === name)) {
      if (occupant !== undefined) throw hiddenBy(occupant, name);
      const unlisted = await whyUnlisted(this.node, signal);
      if (unlisted) throw notFound(`The queue ${name} does not exist, or is not shown. ${unlisted}`);
    }
    return queueNamed(subscriptions, name, scope, 'client id');
  }

  async addresses(signal: AbortSignal): Promise<Address[]> {
    const { management } = this.node;
    const [queues, topics, subscriptions] = await management.bulk(
      [
        read(management.every('Queue'), destinationAttributes),
        read(management.every('Topic'), destinationAttributes),
        this.readSubscriptions(),
      ],
      signal,
    );
    const named = (answer: ManagementAnswer) => new Map(rowsOf(answer).map((row) => [required(row, 'Name'), row]));
    const [queueRows, topicRows] = [named(queues), named(topics)];
    for (const name of queueRows.keys()) if (nameProblem(name)) queueRows.delete(name);
    const subscribed = subscriptionsIn(rowsOf(subscriptions), [...topicRows.keys()]);
    const rules = await routingRules(this.node, signal);
    const plain = [...queueRows.values()].map((row) => toQueue(row, null, 0));
    const wiring = new Wiring(rules, [...plain, ...subscribed], [...topicRows.keys()]);
    const bound = new Map<string | null, number>();
    for (const { address, fedBy = [] } of wiring.described()) {
      for (const name of [address, ...fedBy]) bound.set(name, (bound.get(name) ?? 0) + 1);
    }
    return [...new Set([...queueRows.keys(), ...topicRows.keys()])]
      .map((name): Address => {
        const [queue, topic] = [queueRows.get(name), topicRows.get(name)];
        const isHidden = isMissing(subscriptions) && Boolean(numberIn(topic, 'ConsumerCount'));
        const routeDoubt = isHidden ? "The broker's suppressMBean hides its subscribers." : rules.doubt;
        const types: Destination['type'][] = [
          ...(queue ? ['Queue' as const] : []),
          ...(topic ? ['Topic' as const] : []),
        ];
        return {
          ...toAddress(name, queue, topic, isHidden ? null : (bound.get(name) ?? 0)),
          ...wiring.routesOf(types.map((type) => ({ type, name }))),
          ...(routeDoubt && { routeDoubt }),
        };
      })
      .sort(byName);
  }

  async consumers(name: string | undefined, signal: AbortSignal, scope?: string | null): Promise<Consumer[]> {
    const { management } = this.node;
    const queue = name === undefined ? undefined : await this.queue(name, signal, scope);
    const [subscriptions, connections, totals] = await management.bulk(
      [
        this.readSubscriptions(),
        readConnections(management, ['ClientId', 'RemoteAddress']),
        read(management.broker, ['TotalConsumerCount']),
      ],
      signal,
    );
    const attached = queue ? queue.consumerCount : optionalAttributes(totals).TotalConsumerCount;
    if (isMissing(subscriptions) && attached) await requireConsumersShown(this.node, signal);
    const byClient = new Map((connections?.ok ? rowsOf(connections) : []).map((row) => [row.ClientId, row]));
    const belongs = (row: Native) =>
      !queue ||
      (isSubscription(queue)
        ? row.objectName === queue.native?.objectName
        : !isOnTopic(row) && covers(required(row, 'DestinationName'), queue.name));
    const consumers = rowsOf(subscriptions)
      .filter((row) => isListed(row) && flagIn(row, 'Active') !== false && belongs(row))
      .map((row) => toConsumer(row, byClient.get(row.ClientId), queue));
    return [...new Map(consumers.map((consumer) => [consumer.id, consumer])).values()].sort((a, b) =>
      a.id.localeCompare(b.id, 'en', { numeric: true }),
    );
  }

  private readSubscriptions(): JolokiaRequest {
    return read(`${this.node.management.broker},endpoint=Consumer,*`, subscriptionAttributes);
  }
}

/** Every JMS connection listens to advisories and may have reply queues, which would drown the rest. */
function isListed(row: Native): boolean {
  const advisory = isOnTopic(row) && isAdvisory(required(row, 'DestinationName'));
  return !advisory && !isOwn(row) && !flagIn(row, 'DestinationTemporary');
}

function subscriptionsIn(consumers: Native[], topics?: string[]): Queue[] {
  return consumers
    .filter((row) => isOnTopic(row) && isListed(row))
    .map((row) => toSubscription(row, topics))
    .sort(byName);
}

function scheduledOn(name: string, counts: ScheduledCounts, topicOfThatName: boolean): number | null {
  const count = counts === null ? null : (counts.get(name) ?? 0);
  return count && topicOfThatName ? null : count;
}

export function hiddenBy(occupant: string, name: string): QueuescopeError {
  const problem = `The broker's management keeps ${occupant} under the name that ${name} would have, so it can neither show nor change ${name}.`;
  return unsafe(problem, `Names that differ only in : , ' " and _ are alike there. Give one of the two another name.`);
}
