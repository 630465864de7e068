import type { AddressSettings } from '../../model/stats';
import { unwrap } from '../../base/errors';
import type { RouteNode, RouteSettings, Topology } from '../../model/routing/route';
import { nodesOf } from '../../model/routing/routeMap';
import type { Caller } from '../host';
import type { Reads } from '.';
import type { Scope } from './scope';
import { type ShownFilters, unmasked } from './shownFilters';
import type { Snapshot } from './snapshots';

/** Settings can lead to a dead-letter address, whose own settings then matter. More rounds than this find nothing. */
const mostRounds = 4;

/** A broker that has no address settings drops what nothing takes, and makes a queue of a name that is new. */
const withoutSettings: RouteSettings = {
  deadLetterAddress: null,
  expiryAddress: null,
  deadLettersUnrouted: false,
  createsAddresses: true,
  createsQueues: true,
  defaultRoutingType: 'anycast',
};

/** The wiring of a node, with the settings of every address that `draw` comes to. Its filters are unmasked. */
export async function readTopology(
  { stats }: Reads,
  scope: Scope,
  snapshot: Snapshot,
  draw: (topology: Topology) => RouteNode,
  caller: Caller,
): Promise<Topology> {
  const settings = new Map<string, RouteSettings>();
  // A broker that hides its consumers routes all the same.
  const isUnlisted = !snapshot.consumers.ok && snapshot.consumers.error.kind === 'unsupported';
  const topology: Topology = {
    queues: snapshot.queues.map(unmasked),
    addresses: unwrap(snapshot.addresses),
    diverts: unwrap(snapshot.diverts).map(unmasked),
    consumers: isUnlisted ? [] : unwrap(snapshot.consumers).map(unmasked),
    settings,
    unroutedIncludesDropped: (await stats.overview(scope, caller)).unroutedIncludesDropped,
  };
  const homes = new Map(snapshot.queues.map((queue) => [queue.name, queue.address]));
  for (let round = 0; round < mostRounds; round++) {
    const met = nodesOf(draw(topology)).flatMap(({ kind, name }) =>
      kind === 'address' ? name : kind === 'queue' ? (homes.get(name) ?? []) : [],
    );
    const missing = [...new Set(met)].filter((name) => !settings.has(name));
    if (missing.length === 0) break;
    const read = snapshot.has.settings ? (await stats.settings(scope, missing, caller)).map(forRouting) : [];
    missing.forEach((name, index) => settings.set(name, read[index] ?? withoutSettings));
  }
  return topology;
}

/** A map as this user may see it. */
export function shownRoute(node: RouteNode, filters: ShownFilters): RouteNode {
  const queue = node.link && 'queue' in node.link ? node.link.queue : null;
  return {
    ...node,
    filter: node.filter && filters.filter(node.filter, queue),
    children: node.children.map((child) => shownRoute(child, filters)),
  };
}

function forRouting(settings: AddressSettings): RouteSettings {
  const anycast = String(settings.values.defaultAddressRoutingType).toLowerCase() === 'anycast';
  return {
    deadLetterAddress: settings.deadLetterAddress,
    expiryAddress: settings.expiryAddress,
    deadLettersUnrouted: settings.deadLettersUnrouted,
    createsAddresses: settings.autoCreatesAddresses,
    createsQueues: settings.autoCreatesQueues,
    defaultRoutingType: anycast ? 'anycast' : 'multicast',
  };
}
