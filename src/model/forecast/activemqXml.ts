/** What an activemq.xml says about removing inactive destinations, as it is written: no value is interpreted here. */
import { descendants, readXmlTree, type XmlAttribute, type XmlNode } from '../../base/xmlTree';

export const sweepPeriod = 'schedulePeriodForDestinationPurge';
export const timeoutName = 'inactiveTimeoutBeforeGC';
export const deprecatedTimeoutName = 'inactiveTimoutBeforeGC';

export interface PolicyEntry {
  node: XmlNode;
  /** `null` for the default entry, and for one on temporary destinations. */
  target: { kind: 'queue' | 'topic'; pattern: string } | null;
}

export interface BrokerElement {
  node: XmlNode;
  entries: PolicyEntry[];
  defaultEntry: PolicyEntry | undefined;
  /** Why some of its policy lies where it cannot be read, as a clause. */
  unread: string | null;
}

/** Spring takes a setting as an attribute or as a `<property>` child. */
export function settingOf(node: XmlNode, name: string): XmlAttribute | undefined {
  const child = node.children.find((each) => each.name === 'property' && each.attributes.get('name')?.value === name);
  return node.attributes.get(name) ?? child?.attributes.get('value');
}

export function readActivemqXml(text: string) {
  const root = readXmlTree(text);
  const isConfigurer = ({ attributes }: XmlNode) => /PlaceholderConfigurer$/.test(attributes.get('class')?.value ?? '');
  const configurers = [...descendants(root, 'bean').filter(isConfigurer), ...descendants(root, 'property-placeholder')];
  const within = (name: string) => configurers.flatMap((configurer) => descendants(configurer, name));
  const locations = [
    ...within('value').map(({ text }) => text),
    ...configurers.flatMap((each) => ['location', 'locations'].map((name) => settingOf(each, name)?.value ?? '')),
  ];
  return {
    brokers: descendants(root, 'broker').map((node) => readBroker(node, root)),
    /** Values that the file itself gives to placeholders. */
    properties: new Map(
      within('prop').map(({ attributes, text }) => [attributes.get('key')?.value ?? '', text.trim()]),
    ),
    /** The names of the property files that it loads. */
    propertyFiles: locations
      .flatMap((location) => location.split(','))
      .flatMap((location) => /[^/\\:}\s]+\.properties$/.exec(location.trim()) ?? []),
  };
}

function readBroker(node: XmlNode, root: XmlNode): BrokerElement {
  const reference = node.attributes.get('destinationPolicy')?.value;
  const holders = named([node], 'destinationPolicy');
  const maps = reference
    ? descendants(root, 'policyMap').filter(({ attributes }) => `#${attributes.get('id')?.value}` === reference)
    : named(holders, 'policyMap');
  const [lists, defaults] = [named(maps, 'policyEntries'), named(maps, 'defaultEntry')];
  const others = (parents: XmlNode[], ...expected: string[]) =>
    parents.flatMap(({ children }) => children.filter(({ name }) => !expected.includes(name)));
  const [stranger] = [
    ...others(holders, 'policyMap'),
    ...others(maps, 'policyEntries', 'defaultEntry', 'policyEntry'),
    ...others([...lists, ...defaults], 'policyEntry'),
    ...named([node], 'include'),
  ];
  const entries = named([...lists, ...maps], 'policyEntry');
  const withEntity = [node, ...holders, ...maps, ...lists, ...defaults, ...entries].find(({ hasEntity }) => hasEntity);
  const elsewhere =
    (reference && maps.length === 0) ||
    maps.some(({ attributes }) => attributes.has('defaultEntry') || attributes.has('policyEntries'));
  const [defaultNode] = named(defaults, 'policyEntry');
  return {
    node,
    entries: entries.map((entry) => ({ node: entry, target: targetOf(entry) })),
    defaultEntry: defaultNode && { node: defaultNode, target: null },
    unread: withEntity
      ? `<${withEntity.name}> at line ${withEntity.line} uses an entity, and entities are not read`
      : stranger
        ? `<${stranger.name}> at line ${stranger.line} brings in policy from elsewhere`
        : elsewhere
          ? 'its destination policy is a bean that is defined elsewhere'
          : null,
  };
}

function named(parents: readonly XmlNode[], name: string): XmlNode[] {
  return parents.flatMap(({ children }) => children.filter((child) => child.name === name));
}

function targetOf(entry: XmlNode): PolicyEntry['target'] {
  // Spring sets attributes in the order of their names, so `topic` replaces `queue`.
  for (const kind of ['topic', 'queue'] as const) {
    const [nested] = named(named([entry], 'destination'), kind);
    const pattern = (settingOf(entry, kind) ?? nested?.attributes.get('physicalName') ?? nested?.attributes.get('name'))
      ?.value;
    if (pattern !== undefined) return { kind, pattern: pattern.trim() };
  }
  return null;
}
