/** The routing rules applied to the destinations that exist: which queues get what is sent to each name. */
import { groupBy } from '../../base/groupBy';
import { anyPartMatches, isPattern, patternMatches } from '../../model/forecast/wildcards';
import { queueId } from '../../model/queueScope';
import type { Address, Forward, Queue } from '../../model/topology';
import { blankQueue } from '../native';
import { isSubscription } from './inventoryRows';
import { type Destination, isAdvisory, nameProblem, routingTypeOf } from './names';
import type { Affixes, RoutingRules } from './routingRules';

const byName = 'Its name suggests that a virtual topic fills it, but management does not show that.';
const bySelectors = "The virtual topic is selectorAware, so it gets only what its consumers' selectors match.";
const unmatched = 'It keeps the message only if no forwarding selector matches.';

type Condition = Pick<Forward, 'filter' | 'doubt'>;
type Hop = Destination & Condition;
type Reach = Omit<Forward, 'from'>;

function consumerQueuePattern({ prefix, postfix }: Affixes): RegExp {
  const part = (text: string) => text.replace(/[^\w]/g, (sign) => (sign === '*' ? '[^.]+' : `\\${sign}`));
  return new RegExp(`^${part(prefix)}(.+)${part(postfix)}$`, 's');
}

export class Wiring {
  private readonly queues: Set<string>;
  private readonly topics: Set<string>;
  private readonly subscriptions: Map<string | null, { queue: Queue }[]>;
  /** By virtual topic. */
  private readonly consumerQueues: Map<string, (Hop & { topic: string })[]>;

  /** `all` has subscriptions too. */
  constructor(
    private readonly rules: RoutingRules,
    private readonly all: readonly Queue[],
    topics: readonly string[] = [],
  ) {
    this.queues = new Set(all.filter((queue) => !isSubscription(queue)).map(({ name }) => name));
    this.topics = new Set(topics.filter((name) => !isAdvisory(name)));
    const bindings = all
      .filter(isSubscription)
      .flatMap((queue) => [queue.address, ...(queue.fedBy ?? [])].map((topic) => ({ topic, queue })));
    this.subscriptions = groupBy(bindings, ({ topic }) => topic);
    const virtual = rules.virtualTopics.map((rule) => ({ ...rule, pattern: consumerQueuePattern(rule) }));
    const hops = [...this.queues]
      .filter((name) => !nameProblem(name))
      .flatMap((name) => {
        const sure = virtual.flatMap((rule) => {
          const topic = rule.pattern.exec(name)?.[1];
          const doubt = rule.selectorAware ? bySelectors : undefined;
          return topic && patternMatches(rule.name, topic) ? [{ topic, doubt }] : [];
        });
        const feeds = sure.length > 0 ? sure : this.guessTopics(name);
        return feeds.map((feed) => ({ ...feed, type: 'Queue' as const, name, filter: null }));
      });
    this.consumerQueues = groupBy(hops, ({ topic }) => topic);
  }

  /** The queues, each with what the rules say of it. */
  described(): Queue[] {
    const { rules } = this;
    const named = (type: Destination['type'], names: Iterable<string>) => [...names].map((name) => ({ type, name }));
    const sources = [
      ...named('Topic', new Set([...this.topics, ...this.consumerQueues.keys()])),
      ...named('Queue', this.queues),
      ...rules.composites.filter(({ name }) => !isPattern(name)),
    ];
    const feeds = sources.flatMap((source) =>
      this.forwardsOf(source)
        .filter(({ queue, doubt }) => doubt !== byName && queue !== source.name)
        .map(({ queue, scope }) => ({ id: queueId({ name: queue, scope }), source: source.name })),
    );
    const byQueue = groupBy(feeds, ({ id }) => id);
    return this.all.map((queue) => {
      const { name } = queue;
      const fedBy = byQueue.get(queueId(queue))?.map(({ source }) => source);
      const own = fedBy ? { ...queue, fedBy: [...new Set([...(queue.fedBy ?? []), ...fedBy])] } : queue;
      if (isSubscription(queue)) return own;
      // A restart clears the broker's own flag, though the dead letters remain.
      if (queue.holdsDeadLetters || rules.isForDeadLetters(name)) return { ...own, holdsDeadLetters: true };
      if (this.keeps({ type: 'Queue', name }) === 'nothing') return { ...own, forwardsOnly: true };
      const deadLettersTo = rules.deadLettersOf(name);
      return deadLettersTo === undefined ? own : { ...own, deadLettersTo };
    });
  }

  /** For a name that is a queue, a topic or both. */
  routesOf(destinations: readonly Destination[]): Pick<Address, 'forwards' | 'forwardsOnly'> {
    const forwards = destinations.flatMap((destination) => {
      const doubted = this.keeps(destination) === 'unmatched' ? this.own(destination, true) : [];
      return [...doubted, ...this.forwardsOf(destination)].map((each) => ({
        ...each,
        from: routingTypeOf(destination),
      }));
    });
    const forwardsOnly = destinations.filter((each) => this.keeps(each) === 'nothing').map(routingTypeOf);
    return { ...(forwards.length > 0 && { forwards }), ...(forwardsOnly.length > 0 && { forwardsOnly }) };
  }

  /** Without the rules, a queue that is named as two words or more and then a topic may be that topic's. */
  private guessTopics(queue: string): { topic: string; doubt: string }[] {
    if (!this.rules.doubt || this.rules.isForDeadLetters(queue)) return [];
    const words = queue.split('.');
    const endings = words.slice(2).map((_, at) => words.slice(2 + at).join('.'));
    return endings.filter((topic) => this.topics.has(topic)).map((topic) => ({ topic, doubt: byName }));
  }

  private compositesOf({ type, name }: Destination) {
    return this.rules.composites.filter((each) => each.type === type && anyPartMatches(each.name, name));
  }

  private keeps(destination: Destination) {
    const kept = this.compositesOf(destination).map(({ keeps }) => keeps);
    return kept.length === 0 || kept.includes('all') ? 'all' : kept.includes('unmatched') ? 'unmatched' : 'nothing';
  }

  private own({ type, name }: Destination, ifUnmatched: boolean): Reach[] {
    const condition = { filter: null, ...(ifUnmatched && { doubt: unmatched }) };
    if (type === 'Topic')
      return (this.subscriptions.get(name) ?? []).map(({ queue }) => ({
        ...condition,
        queue: queue.name,
        scope: queue.scope,
      }));
    const creates = { ...blankQueue, name, address: name, routingType: 'anycast' as const };
    return [{ ...condition, queue: name, ...(!this.queues.has(name) && { creates }) }];
  }

  private hopsFrom(destination: Destination): Hop[] {
    const { type, name } = destination;
    const composite = this.compositesOf(destination).flatMap(({ to }) => to.flatMap((hop) => this.expanded(hop)));
    if (type === 'Topic') return [...composite, ...(this.consumerQueues.get(name) ?? [])];
    const mirrors = this.rules.mirrors.map(({ prefix, postfix }) => prefix + name + postfix);
    const mirrored = mirrors.filter((topic) => this.topics.has(topic));
    return [...composite, ...mirrored.map((topic): Hop => ({ type: 'Topic', name: topic, filter: null }))];
  }

  private expanded(hop: Hop): Hop[] {
    if (!isPattern(hop.name)) return [hop];
    const names = [...(hop.type === 'Queue' ? this.queues : this.topics)];
    return names.filter((name) => !isPattern(name) && patternMatches(hop.name, name)).map((name) => ({ ...hop, name }));
  }

  /** The queues at the end of every chain of rules. `path` ends a loop. */
  private forwardsOf(source: Destination, path: readonly Destination[] = [source]): Reach[] {
    return this.hopsFrom(source).flatMap((hop) => {
      if (path.some(({ type, name }) => type === hop.type && name === hop.name)) return [];
      const keeps = this.keeps(hop);
      const own = keeps === 'nothing' ? [] : this.own(hop, keeps === 'unmatched');
      return [...own, ...this.forwardsOf(hop, [...path, hop])].map((reach) => ({
        ...reach,
        filter: hop.filter && reach.filter ? `(${hop.filter}) AND (${reach.filter})` : (hop.filter ?? reach.filter),
        doubt: hop.doubt ?? reach.doubt,
      }));
    });
  }
}
