import type { Sending } from '../../model/capabilities/sending';
import type { RouteNode, Topology } from '../../model/routing/route';
import { routeMap } from '../../model/routing/routeMap';
import { plainTopology, Routes } from '../../model/routing/sendRoutes';
import { readTopology } from '../../engine/reads/routeReading';
import type { ActionContext } from '../../engine/writes/action';

/** With `rescue` false, a dead-letter address that catches what is unrouted does not count as taking it. */
export async function readRoutes(
  context: ActionContext,
  sending: Sending,
  addresses: readonly string[],
  { signal = context.signal, rescue = true } = {},
): Promise<Routes> {
  const { reads } = context.engine;
  const { profile, node, identity } = context.session;
  const scope = { connection: profile.id, node: node ?? undefined };
  const caller = { signal, interactive: false };
  const snapshot = await reads.snapshots.read(scope, caller);
  const draw = (topology: Topology): RouteNode => ({
    ...routeMap(topology, addresses[0] ?? ''),
    children: addresses.map((address) => routeMap(topology, address)),
  });
  const read = snapshot.has.addresses
    ? await readTopology(reads, scope, snapshot, draw, caller)
    : plainTopology(snapshot.queues);
  const settings = new Map(
    [...read.settings].map(([name, each]) => [name, rescue ? each : { ...each, deadLettersUnrouted: false }]),
  );
  const members = (await context.reads.monitoring.cluster?.(signal))?.members ?? [];
  const clustered = members.some(({ id }) => id !== identity.id);
  return new Routes({ ...read, settings, consumers: [] }, sending, clustered);
}
