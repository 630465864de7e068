import { hostAndPort, placeOf } from './address';
import { readBrokerUrl } from './brokerUrl';
import { type Declarations, type DeclaredEntry, hasAddress, isGeneral } from './declarations';
import { type EnvironmentRules, environmentRules, strictest } from './environments';
import { folderSpelling } from './filePath';
import { defaultKind, kindFacts } from './kinds';
import { type AccessRule, type ConnectionProfile, accessFlags } from './profile';
import type { ConnectionEntry } from './schema';
import { normalUrl, urlKeys } from './urls';
import { type Variables, expand, hasVariable } from './variables';

export type Folder = NonNullable<ConnectionProfile['folder']>;

export interface Sources {
  personal: Declarations;
  shared: { folder: Folder; declarations: Declarations }[];
  /** For entries that give none. */
  refreshSeconds: number;
}

/** URLs as written, so with their variables. */
export interface NodeAddress {
  name: string | null;
  location: string;
  managementUrl?: string;
  amqpUrl?: string;
  brokerUrl?: string;
  broker?: string;
}

/** A profile with what it takes to dial it, which only engine/connections sees. */
export interface Connection {
  profile: ConnectionProfile;
  /** The shared entry with the personal one laid over it. */
  entry: ConnectionEntry;
  nodes: NodeAddress[];
  declared: { shared?: DeclaredEntry; personal?: DeclaredEntry };
}

function locationOf(address = ''): string {
  return !hasVariable(address) && URL.canParse(address) && address.includes('://')
    ? hostAndPort(new URL(address))
    : address;
}

/** Options and a login are never shown, since they may hold a password. */
function brokerLocationOf(address = ''): string {
  const reading = readBrokerUrl(address);
  if ('url' in reading) return locationOf(reading.url);
  return hasVariable(address) ? address.replace(/[^/]*@|[?;].*/g, '') : '';
}

/** The top-level URLs are one more node, unless the list has it already. A messaging URL alone serves every node. */
function nodesOf({
  kind = defaultKind,
  managementUrl,
  amqpUrl,
  brokerUrl,
  nodes = [],
}: ConnectionEntry): NodeAddress[] {
  const ifTaken = (address: string | undefined) => kindFacts[kind].messaging && address;
  if (nodes.length === 0) {
    const location = locationOf(managementUrl ?? amqpUrl) || brokerLocationOf(brokerUrl);
    return [{ name: null, location, managementUrl, amqpUrl, brokerUrl: ifTaken(brokerUrl) }];
  }
  const isTop = (node: { managementUrl: string }) =>
    !managementUrl || placeOf(node.managementUrl) === placeOf(managementUrl);
  const all = managementUrl && !nodes.some(isTop) ? [{ managementUrl }, ...nodes] : nodes;
  const locations = all.map((node) => locationOf(node.managementUrl));
  return all.map((node, index) => {
    const location = locationOf(node.managementUrl);
    const unique =
      locations.indexOf(location) === locations.lastIndexOf(location) ? location : `${location} (${index + 1})`;
    return {
      name: node.name ?? unique,
      location,
      managementUrl: node.managementUrl,
      ...(node.broker && { broker: node.broker }),
      amqpUrl: node.amqpUrl ?? (isTop(node) ? amqpUrl : undefined),
      brokerUrl: ifTaken(node.brokerUrl ?? (isTop(node) ? brokerUrl : undefined)),
    };
  });
}

/** Every URL of an entry and of its nodes. A variable that `variables` lacks stays as it is written. */
export function addressesOf(entry: ConnectionEntry, variables: Variables): string[] {
  return [entry, ...(entry.nodes ?? [])].flatMap((node) =>
    urlKeys.flatMap((key) => (node[key] ? [normalUrl(key, expand(node[key], variables))] : [])),
  );
}

/** A shared password does not go with another user, nor a shared client certificate or list of nodes with their replacement. */
function overlay(shared: ConnectionEntry, personal: ConnectionEntry): ConnectionEntry {
  const { kind, environment, readOnly, access, tls, ...own } = personal;
  const isInherited = (key: string) => !(key.startsWith('ca') ? tls?.ca : (tls?.cert ?? tls?.pfx));
  const replaces = (key: 'user' | 'amqpUser') => own[key] !== undefined && own[key] !== shared[key];
  return {
    ...shared,
    ...(replaces('user') && { password: undefined }),
    ...(replaces('amqpUser') && { amqpPassword: undefined }),
    ...(own.managementUrl && { nodes: undefined }),
    ...(own.nodes && { managementUrl: undefined, amqpUrl: undefined, brokerUrl: undefined }),
    ...own,
    environment: shared.environment ?? environment,
    tls: { ...Object.fromEntries(Object.entries(shared.tls ?? {}).filter(([key]) => isInherited(key))), ...tls },
  };
}

const noContent: AccessRule[] = [
  { queues: '*', allow: accessFlags.filter((flag) => flag !== 'payload' && flag !== 'content') },
];

/** An entry that restricts a connection, with the declarations that it stands in. */
type Binding = [DeclaredEntry, Declarations];

function restrictions(bindings: Binding[], all: Declarations[]) {
  const rules = bindings.flatMap(
    ([
      {
        entry: { environment },
      },
      own,
    ]): EnvironmentRules[] =>
      environment === undefined
        ? []
        : all.flatMap((each) => environmentRules(environment, each.environments, each === own)),
  );
  const general = all.flatMap(({ mistakes }) => mistakes.filter(isGeneral));
  const faults = [...bindings.map(([{ fault }]) => fault), ...rules.map(({ fault }) => fault)];
  const problem = faults.find(Boolean) ?? general.find(({ effect }) => effect === 'closed')?.message;
  const readOnly = bindings.some(([{ entry, doubtful }]) => entry.readOnly === true || doubtful);
  const access = bindings.flatMap(([{ entry }]) => (entry.access?.length ? [entry.access] : []));
  const maskingFault = all.some((each) => each.maskingFault);
  return {
    problem,
    policy: problem ? 'disabled' : strictest([...rules.map(({ policy }) => policy), readOnly ? 'read-only' : 'open']),
    production: rules.some(({ production }) => production),
    requireChangeReference: rules.some(({ requireChangeReference }) => requireChangeReference),
    access: maskingFault ? [...access, noContent] : access,
    ...(maskingFault && { maskingFault }),
    masking: all.flatMap(({ masking }) => masking),
  } satisfies Partial<ConnectionProfile>;
}

/** Every connection of the shared files, then the personal ones that stand alone, then the lab. */
export function mergeConnections(
  { personal, shared, refreshSeconds }: Sources,
  lab: ConnectionEntry | undefined,
  variables: Variables,
): Connection[] {
  const places = (entry: ConnectionEntry) => addressesOf(entry, variables).map(placeOf);
  const connections: Connection[] = [];
  const add = (
    source: ConnectionProfile['source'],
    folder: Folder | null,
    entry: ConnectionEntry,
    declared: Connection['declared'],
    limits: ReturnType<typeof restrictions>,
  ) => {
    const id = source === 'lab' ? source : [source, folder?.path ?? [], entry.name].flat().join(':');
    const nodes = nodesOf(entry);
    const profile: ConnectionProfile = {
      id: connections.some((other) => other.profile.id === id) ? `${id}:${connections.length}` : id,
      name: entry.name,
      kind: entry.kind ?? 'artemis',
      source,
      folder,
      location: nodes.map(({ location }) => location).join(', '),
      environment: entry.environment ?? null,
      refreshSeconds: entry.refreshSeconds ?? refreshSeconds,
      nodes: nodes.flatMap(({ name }) => name ?? []),
      // A connection of no folder, such as the lab, takes the rules of all.
      bodies: shared.flatMap((each) =>
        !folder || folderSpelling(each.folder.path) === folder.path ? each.declarations.bodies : [],
      ),
      ...limits,
    };
    connections.push({ profile, entry, nodes, declared });
  };

  const overriding = new Set<DeclaredEntry>();
  for (const { folder, declarations } of shared) {
    for (const declared of declarations.entries) {
      const named = personal.entries.filter(({ entry }) => entry.name === declared.entry.name);
      const entry = named[0] ? overlay(declared.entry, named[0].entry) : declared.entry;
      const own = [...places(declared.entry), ...places(entry)];
      const binding = personal.entries.filter(
        (each) => named.includes(each) || places(each.entry).some((place) => own.includes(place)),
      );
      const bindings: Binding[] = [[declared, declarations], ...binding.map((each): Binding => [each, personal])];
      add(
        'shared',
        { ...folder, path: folderSpelling(folder.path) },
        entry,
        { shared: declared, personal: named[0] },
        restrictions(bindings, [declarations, personal]),
      );
      for (const each of named) overriding.add(each);
    }
  }
  for (const declared of personal.entries) {
    if (overriding.has(declared) || !hasAddress(declared.entry)) continue;
    add('personal', null, declared.entry, { personal: declared }, restrictions([[declared, personal]], [personal]));
  }
  if (lab) add('lab', null, lab, {}, restrictions([], [{ ...personal, mistakes: [] }]));
  return connections;
}
