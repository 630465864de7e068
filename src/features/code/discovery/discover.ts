import { isLoopback } from '../../../model/connection/address';
import { soundsLikeProduction } from '../../../model/connection/lensChoice';
import type { FoundBroker } from '../../../model/connection/foundBroker';
import { brokerFileMentions } from './acceptors';
import { clientMentions } from './clientKeys';
import { composeMentions } from './composeServices';
import { Configuration } from './configuration';
import { folderOf, isForTests, moduleOf, nameOf, type FileKind } from './fileKinds';
import { settingsAround, type ConfigFile } from './modules';
import { placeAt, type BrokerMention, type Skip } from './mention';

function mentionsIn(files: readonly ConfigFile[], skip: Skip): BrokerMention[] {
  const ofKind = (...kinds: string[]) => files.filter(({ kind }) => kinds.includes(kind));
  const containers = ofKind('compose').flatMap(({ file, settings }) => {
    const base = files.find((other) => other.file !== file && other.file === file.replace('.override.', '.'));
    const variables = new Configuration(settingsAround(file, files, ['dotenv']));
    return composeMentions([...(base?.settings ?? []), ...settings], variables, skip);
  });
  const clients = (...kinds: FileKind[]) =>
    [...new Set(ofKind(...kinds).map(({ file }) => moduleOf(file)))].flatMap((module) =>
      clientMentions(settingsAround(module, files, kinds), skip),
    );
  return [
    ...containers.filter(({ by }) => by === 'container'),
    ...ofKind('brokerXml').flatMap((file) => brokerFileMentions(file, skip)),
    ...clients('application', 'dotenv'),
    ...ofKind('properties').flatMap(({ file, settings }) => (isForTests(file) ? [] : clientMentions(settings, skip))),
    ...clients('appsettings'),
    ...containers.filter(({ by }) => by === 'client'),
  ];
}

/** The file of a broker that runs in a container names ports inside it. */
function isMountedIn(container: BrokerMention, { by, kind, places, origin }: BrokerMention): boolean {
  const inside = container.innerPorts?.some((port) => places.includes(`localhost:${port}`)) ?? false;
  return (
    by === 'broker' && inside && kind === container.kind && origin.file.startsWith(folderOf(container.origin.file))
  );
}

function grouped(mentions: BrokerMention[]): BrokerMention[][] {
  const groups: BrokerMention[][] = [];
  const isStomp = ({ by, brokerUrl, amqpUrl }: BrokerMention) => by === 'client' && !brokerUrl && !amqpUrl;
  for (const mention of mentions.toSorted((a, b) => Number(isStomp(a)) - Number(isStomp(b)))) {
    const sharesPlace = (other: BrokerMention) => {
      // Two files that each set up a broker on one port are alternatives, unless they agree.
      const rivals = mention.by !== 'client' && other.kind && mention.kind && other.kind !== mention.kind;
      const places = mention.by === 'container' ? mention.places.slice(0, 1) : mention.places;
      return !rivals && places.some((place) => other.places.includes(place));
    };
    const hosts = groups.filter(([first]) => first && isMountedIn(first, mention));
    const group = hosts.length === 1 ? hosts[0] : groups.find(([first]) => first && sharesPlace(first));
    // We cannot connect by STOMP, so its port adds no offer to a host that has one.
    const hostOf = ({ host }: BrokerMention) => placeAt(host, '');
    const own =
      group ?? (isStomp(mention) ? groups.find(([first]) => first && hostOf(first) === hostOf(mention)) : undefined);
    if (own) own.push(mention);
    else if (!mention.inner) groups.push([mention]);
  }
  return groups;
}

const environments: [RegExp, string][] = [
  [/^(local|dev|development|docker|default)$/i, 'development'],
  [/^(stage|staging|stg)$/i, 'staging'],
];

function environmentOf(group: BrokerMention[], host: string, local: boolean): string | undefined {
  const profiles = group.flatMap(({ profile }) => profile ?? []);
  const setUpHere = local && group.some(({ by, profile }) => by !== 'client' || profile === undefined);
  if (setUpHere) return 'development';
  if ([host, ...profiles].some(soundsLikeProduction)) return 'production';
  const [profile] = profiles;
  return profile && (environments.find(([pattern]) => pattern.test(profile))?.[1] ?? profile);
}

const shortHost = (host: string) => host.replace(/^([a-z][^.]*)\..*/, '$1');

function foundFrom(first: BrokerMention, group: BrokerMention[]): FoundBroker {
  const { host, managementUrl } = first;
  const url = (key: 'brokerUrl' | 'amqpUrl') =>
    (first.by === 'client' ? group.find((each) => each[key]) : first)?.[key];
  const local = isLoopback(new URL(`http://${host}`));
  const login = local
    ? (group.find(({ user, password }) => user && password) ?? group.find(({ user }) => user))
    : undefined;
  const origins = new Map(group.toReversed().map(({ origin, profile }) => [origin.file, { ...origin, profile }]));
  return {
    name: first.service ?? first.profile ?? (local ? 'local' : shortHost(host)),
    kind: group.find(({ kind }) => kind)?.kind,
    host,
    local,
    managementUrl,
    brokerUrl: url('brokerUrl'),
    amqpUrl: url('amqpUrl'),
    places: first.places,
    configFile: group.find(({ configFile }) => configFile)?.configFile,
    environment: environmentOf(group, host, local),
    user: login?.user,
    password: login?.password,
    origins: [...origins.values()].reverse(),
  };
}

/** Brokers that would share a name, such as the nodes of one URL, each get what tells them apart. */
function namedApart(brokers: FoundBroker[]): FoundBroker[] {
  const portOf = ({ places }: FoundBroker) => places[0]?.replace(/.*:/, '') ?? '';
  const marks: ((broker: FoundBroker) => string)[] = [
    ({ host, local }) => (local ? 'local' : shortHost(host)),
    portOf,
    ({ host }) => host,
    (broker) => `${shortHost(broker.host)}-${portOf(broker)}`,
  ];
  const taken = new Set<string>();
  return brokers.map((broker) => {
    const alike = brokers.filter(({ name }) => name === broker.name);
    const mark =
      alike.length > 1 ? marks.find((each) => new Set(alike.map(each)).size === alike.length)?.(broker) : undefined;
    const base = mark === undefined ? broker.name : mark.startsWith(broker.name) ? mark : `${broker.name}-${mark}`;
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
    taken.add(name);
    return { ...broker, name };
  });
}

/**
 * The brokers that some files name, those on this machine first and production last. It dials nothing.
 * `elsewhere` are the mentions in other files than these.
 */
export function discover(files: readonly ConfigFile[], elsewhere: BrokerMention[], skip: Skip): FoundBroker[] {
  const ordered = files.toSorted(
    (a, b) =>
      Number(nameOf(b.file).includes('.override.')) - Number(nameOf(a.file).includes('.override.')) ||
      a.file.localeCompare(b.file),
  );
  const rank = ({ local, environment }: FoundBroker) => (environment === 'production' ? 2 : local ? 0 : 1);
  const groups = grouped([...mentionsIn(ordered, skip), ...elsewhere]);
  const found = groups.flatMap((group) => (group[0] ? [foundFrom(group[0], group)] : []));
  return namedApart(found.sort((a, b) => rank(a) - rank(b)));
}
