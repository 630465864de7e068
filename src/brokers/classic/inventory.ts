import type { Inventory, Survey } from '../../model/capabilities/inventory';
import { overLimit, type QueuescopeError, unsafe } from '../../base/errors';
import { isWhole, whyPartial } from '../../model/coverage';
import { queueNamed } from '../../model/queueScope';
import type { Address, Consumer, Queue } from '../../model/topology';
import type { JolokiaRequest } from '../../transport/jolokia/client';
import { cutIn, CutReply } from '../../transport/jolokia/replyLimits';
import { byName, flagIn, type Native, nativeOf, textIn } from '../native';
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
import { type ManagementAnswer, attributesOf, isMissing, type ClassicManagement, matchesOf, read } from './management';
import { covers, isAdvisory, nameProblem, virtualTopicOf } from './names';
import type { ClassicNode } from './node';
import type { ScheduledCounts } from './scheduler';

export const rowsOf = (answer: ManagementAnswer): Native[] => matchesOf(answer).map(nativeOf);

/** Each connection is registered twice: by its client id, and by its remote address. */
export function readConnections({ broker }: ClassicManagement, attributes: string[], clientId = '*'): JolokiaRequest {
  return read(`${broker},connectionViewType=clientId,connectionName=${clientId},*`, attributes);
}

export class ClassicInventory implements Inventory {
  constructor(private readonly node: ClassicNode) {}

  async queues(signal: AbortSignal): Promise<Queue[]> {
    const survey = await this.survey(signal);
    if (isWhole(survey)) return survey.queues;
    throw overLimit(whyPartial(survey));
  }

  async survey(signal: AbortSignal): Promise<Survey> {
    const { management, scheduler } = this.node;
    const answers = await management.bulk(
      [
        read(management.every('Queue'), queueAttributes),
        read(management.every('Topic'), ['Name']),
        this.readSubscriptions(),
        ...scheduler.pollRequests(),
      ],
      signal,
    );
    const [queues, topics, subscriptions] = answers.map((answer) => CutReply.start(answer));
    const jobs = answers[3];
    const cut = answers.slice(0, 3).map(cutIn).find(Boolean);
    const topicNames = rowsOf(topics).map((row) => required(row, 'Name'));
    const [counts, namesakes] = [scheduler.countsOf(jobs), new Set(topicNames)];
    const consumers = rowsOf(subscriptions);
    const own = consumers.filter(isOwn).map((row) => textIn(row, 'DestinationName'));
    const all = [
      ...rowsOf(queues).map((row) => {
        const name = required(row, 'Name');
        return toQueue(row, scheduledOn(name, counts, namesakes.has(name)), own.filter((on) => on === name).length);
      }),
      ...subscriptionsIn(consumers, topicNames),
    ].sort(byName);
    return { queues: all, places: [], gaps: cut ? [{ reason: cut.message, lists: ['queues', 'subscriptions'] }] : [] };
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
        if (occupant === name) return toQueue(row, scheduled, rowsOf(browsers).filter(isOwn).length);
      }
    }
    const [answer] = await management.bulk([this.readSubscriptions()], signal);
    const subscriptions = subscriptionsIn(rowsOf(answer));
    if (occupant !== undefined && !subscriptions.some((each) => each.name === name)) throw hiddenBy(occupant, name);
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
    const bound = new Map([...queueRows.keys()].map((name): [string | null, number] => [name, 1]));
    for (const { address, fedBy = [] } of subscriptionsIn(rowsOf(subscriptions), [...topicRows.keys()])) {
      for (const topic of [address, ...fedBy]) bound.set(topic, (bound.get(topic) ?? 0) + 1);
    }
    for (const topic of [...queueRows.keys()].flatMap((name) => virtualTopicOf(name) ?? []))
      bound.set(topic, (bound.get(topic) ?? 0) + 1);
    return [...new Set([...queueRows.keys(), ...topicRows.keys()])]
      .map((name) => toAddress(name, queueRows.get(name), topicRows.get(name), bound.get(name) ?? 0))
      .sort(byName);
  }

  async consumers(name: string | undefined, signal: AbortSignal, scope?: string | null): Promise<Consumer[]> {
    const { management } = this.node;
    const queue = name === undefined ? undefined : await this.queue(name, signal, scope);
    const [subscriptions, connections] = await management.bulk(
      [this.readSubscriptions(), readConnections(management, ['ClientId', 'RemoteAddress'])],
      signal,
    );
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
