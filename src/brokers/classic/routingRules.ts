/** Composite and virtual destinations, mirrors and dead-letter strategies. Only activemq.xml shows them. */
import { stat } from 'node:fs/promises';
import { invalid, toQueuescopeError } from '../../base/errors';
import { descendants, type XmlNode } from '../../base/xmlTree';
import { settingOf } from '../../model/forecast/activemqXml';
import { expand, flagSetting, type Known, type Lookup } from '../../model/forecast/settingValues';
import { partsOf } from '../../model/forecast/wildcards';
import type { Queue } from '../../model/topology';
import { type Config, readConfig } from './configFile';
import { type Destination, looksLikeDeadLetters } from './names';
import type { ClassicNode } from './node';

export interface Affixes {
  prefix: string;
  postfix: string;
}

/** Its name may be a pattern. */
export interface Composite extends Destination {
  to: (Destination & { filter: string | null })[];
  keeps: 'all' | 'nothing' | 'unmatched';
}

export interface RoutingRules {
  composites: Composite[];
  virtualTopics: (Affixes & { name: string; selectorAware: boolean })[];
  mirrors: Affixes[];
  /** Whether `suppressMBean` may hide a queue. */
  hidesQueues: boolean;
  isForDeadLetters(queue: string): boolean;
  deadLettersOf(queue: string): Queue['deadLettersTo'];
  /** Set where these are only the broker's defaults: sentences that say so, and what to do. */
  doubt?: string;
}

const usualVirtualTopic = { name: 'VirtualTopic.>', prefix: 'Consumer.*.', postfix: '', selectorAware: false };
const usualMirror = { prefix: 'VirtualTopic.Mirror.', postfix: '' };
const usualDeadLetters = { name: 'ActiveMQ.DLQ', routingType: 'anycast' } as const;

const assumed = (nextStep: string): RoutingRules => ({
  composites: [],
  virtualTopics: [usualVirtualTopic],
  mirrors: [usualMirror],
  hidesQueues: false,
  isForDeadLetters: looksLikeDeadLetters,
  deadLettersOf: () => undefined,
  doubt: `Management does not show whether this is a composite or virtual destination. ${nextStep}`,
});
const withoutFile = assumed('Set "configFile" in the connection to the broker\'s activemq.xml.');

const cache = new WeakMap<ClassicNode, { stamp: string; rules: RoutingRules }>();

/** The file is read again once it has changed. One that cannot be used gives the defaults, and says why. */
export async function routingRules(node: ClassicNode, signal: AbortSignal): Promise<RoutingRules> {
  const file = node.endpoint.configFile;
  if (file === undefined) return withoutFile;
  const found = await stat(file).catch(() => null);
  const [stamp, cached] = [`${found?.mtimeMs} ${found?.size}`, cache.get(node)];
  if (cached?.stamp === stamp) return cached.rules;
  const rules = await readConfig(node, file, signal)
    .then(rulesIn)
    .catch((cause: unknown) => {
      const { kind, problem } = toQueuescopeError(cause);
      if (!['invalid-input', 'storage', 'limit'].includes(kind)) throw cause;
      return assumed(`${file} cannot be used. ${problem}`);
    });
  cache.set(node, { stamp, rules });
  return rules;
}

function certain<T>(known: Known<T>): T {
  if ('value' in known) return known.value;
  throw invalid(`In it, ${known.why}.`);
}

function readerOf(lookup: Lookup) {
  const text = (node: XmlNode, name: string) => {
    const written = settingOf(node, name)?.value;
    return written === undefined ? undefined : certain(expand(written, lookup));
  };
  return {
    text,
    flag: (node: XmlNode, name: string, usual = false) => certain(flagSetting(node, name, lookup, usual)),
    /** Of a `<queue>`, a `<topic>`, or an element that has one of those as an attribute or within it. */
    destinations: (node: XmlNode): Destination[] =>
      (['Queue', 'Topic'] as const).flatMap((type) => {
        const tag = type.toLowerCase();
        const element = node.name === tag ? node : descendants(node, tag)[0];
        const names = element ? (text(element, 'physicalName') ?? text(element, 'name')) : text(node, tag);
        return partsOf(names ?? '').map((name) => ({ type, name }));
      }),
  };
}
type Reader = ReturnType<typeof readerOf>;

function rulesIn(config: Config): RoutingRules {
  const broker = config.broker.node;
  const reader = readerOf(config.lookup);
  const { text, flag } = reader;
  const [own] = descendants(broker, 'destinationInterceptors');
  const parts = own
    ? [own, ...descendants(own, 'virtualDestinationInterceptor', 'virtualDestinations', 'forwardTo')]
    : [];
  const foreign = own && (descendants(own, 'bean', 'ref', 'include')[0] ?? parts.find(({ hasEntity }) => hasEntity));
  if (foreign ?? broker.attributes.has('destinationInterceptors'))
    throw invalid(`Its destination interceptors at line ${(foreign ?? broker).line} are defined elsewhere.`);

  const affixes = (node: XmlNode, usual: Affixes) => ({
    prefix: text(node, 'prefix') ?? usual.prefix,
    postfix: text(node, 'postfix') ?? usual.postfix,
  });
  const suppressed = descendants(broker, 'managementContext').flatMap((node) => text(node, 'suppressMBean') ?? []);
  // A list of interceptors replaces those that the broker's own attributes turn on.
  const interceptors = own
    ? {
        composites: descendants(own, 'compositeQueue', 'compositeTopic').map((node) => compositeOf(node, reader)),
        virtualTopics: descendants(own, 'virtualTopic').map((node) => ({
          ...affixes(node, usualVirtualTopic),
          name: text(node, 'name') ?? '>',
          selectorAware: flag(node, 'selectorAware'),
        })),
        mirrors: descendants(own, 'mirroredQueue').map((node) => affixes(node, usualMirror)),
      }
    : {
        composites: [],
        virtualTopics: flag(broker, 'useVirtualTopics', true) ? [usualVirtualTopic] : [],
        mirrors: flag(broker, 'useMirroredQueues') ? [usualMirror] : [],
      };
  return {
    ...interceptors,
    hidesQueues: suppressed.some((pairs) => /destinationType=Queue|destinationName=(?!ActiveMQ\.Advisory)/.test(pairs)),
    ...deadLetterRules(config, reader),
  };
}

function compositeOf(node: XmlNode, { text, flag, destinations }: Reader): Composite {
  const to = descendants(node, 'forwardTo').flatMap(({ children }) =>
    children.flatMap((each) => destinations(each).map((one) => ({ ...one, filter: text(each, 'selector') ?? null }))),
  );
  const unmatched = to.every(({ filter }) => filter) ? 'unmatched' : 'nothing';
  return {
    type: node.name === 'compositeQueue' ? 'Queue' : 'Topic',
    name: text(node, 'name') ?? '',
    to,
    keeps: flag(node, 'sendWhenNotMatched') ? unmatched : flag(node, 'forwardOnly', true) ? 'nothing' : 'all',
  };
}

function deadLetterRules({ broker, policy }: Config, { text, flag, destinations }: Reader) {
  const typeOf = (isQueue: boolean) => (isQueue ? ('anycast' as const) : ('multicast' as const));
  const affixesOf = (node: XmlNode, kind: 'Queue' | 'Topic') => ({
    prefix: text(node, `${kind.toLowerCase()}Prefix`) ?? `ActiveMQ.DLQ.${kind}.`,
    postfix: text(node, `${kind.toLowerCase()}Suffix`) ?? '',
  });
  const sharedOf = (node: XmlNode) =>
    destinations(node).map(({ type, name }) => ({ name, routingType: typeOf(type === 'Queue') }))[0] ??
    usualDeadLetters;
  const strategyOf = (entry: XmlNode): ((queue: string) => Queue['deadLettersTo']) => {
    const [node] = descendants(entry, 'deadLetterStrategy').flatMap(({ children }) => children);
    if (!node) return () => (entry.attributes.has('deadLetterStrategy') ? undefined : usualDeadLetters);
    if (node.name === 'individualDeadLetterStrategy') {
      const { prefix, postfix } = affixesOf(node, 'Queue');
      const routingType = typeOf(flag(node, 'useQueueForQueueMessages', true));
      return (queue) => ({ name: prefix + queue + postfix, routingType });
    }
    const isShared = node.name === 'sharedDeadLetterStrategy' && !node.attributes.has('deadLetterQueue');
    const fate = isShared ? sharedOf(node) : node.name === 'discarding' ? null : undefined;
    return () => fate;
  };
  const strategies = new Map(descendants(broker.node, 'policyEntry').map((entry) => [entry, strategyOf(entry)]));
  const shared = descendants(broker.node, 'sharedDeadLetterStrategy').map(sharedOf);
  const individual = descendants(broker.node, 'individualDeadLetterStrategy')
    .flatMap((node) => [affixesOf(node, 'Queue'), affixesOf(node, 'Topic')])
    .filter(({ prefix, postfix }) => prefix || postfix);
  const [plugin] = descendants(broker.node, 'discardingDLQBrokerPlugin');
  const dropsAll = plugin && flag(plugin, 'dropAll', true);
  const found = new Map<string, Queue['deadLettersTo']>();
  const find = (queue: string) => {
    if (dropsAll) return null;
    const entries = policy.entriesFor('queue', queue);
    if (broker.unread || (plugin && settingOf(plugin, 'dropOnly')) || 'why' in entries) return undefined;
    const [entry, rival] = entries.value;
    return rival ? undefined : entry ? strategies.get(entry.node)?.(queue) : usualDeadLetters;
  };
  return {
    isForDeadLetters: (queue: string) =>
      looksLikeDeadLetters(queue) ||
      shared.some(({ name, routingType }) => name === queue && routingType === 'anycast') ||
      individual.some(({ prefix, postfix }) => queue.startsWith(prefix) && queue.endsWith(postfix)),
    deadLettersOf: (queue: string) => (found.has(queue) ? found : found.set(queue, find(queue))).get(queue),
  };
}
