import type { FileDestination } from '../files/fileProblems';
import { plainTopology } from '../../../model/routing/sendRoutes';
import { unmasked } from '../../../engine/reads/shownFilters';
import type { Snapshot } from '../../../engine/reads/snapshots';
import type { LensConnection } from '../../../workbench/lensConnection';

const topologies = new WeakMap<Snapshot, FileDestination['topology']>();

/** The chosen connection as the shared snapshot has it. One that is stale or lacks a list proves nothing missing. */
export function destinationOf(connection: LensConnection): FileDestination | undefined {
  const { profile } = connection;
  const { snapshot, error } = connection.peek();
  if (!profile || !snapshot || error || !snapshot.addresses.ok || !snapshot.diverts.ok) return undefined;
  const addresses = snapshot.has.addresses ? snapshot.addresses.value : undefined;
  const topology =
    topologies.get(snapshot) ??
    plainTopology(snapshot.queues.map(unmasked), { addresses, diverts: snapshot.diverts.value.map(unmasked) });
  topologies.set(snapshot, topology);
  return { name: profile.name, topology };
}
