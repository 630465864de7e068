import { createHash } from 'node:crypto';
import * as z from 'zod';
import { Emitter } from '../../base/emitter';
import { storedState } from '../../base/storedState';
import { placeOf } from '../../model/connection/address';
import { folderSpelling } from '../../model/connection/filePath';
import { addressesOf, type Connection } from '../../model/connection/merge';
import type { Host } from '../host';
import type { ConnectionRegistry } from './registry';

const seenSchema = z.object({
  id: z.string(),
  /** The folder whose file declares it, or `null` for the user's settings. */
  folder: z.string().nullable(),
  /** A hash of where it is declared and where it leads. */
  place: z.string(),
  goneAt: z.number().optional(),
  renamedTo: z.string().optional(),
});
const stored = storedState('connections.seen', z.object({ seen: z.array(seenSchema) }));

type Seen = z.infer<typeof seenSchema>;

/** Both are ids. */
export interface Rename {
  from: string;
  to: string;
}

const rememberedMs = 90 * 24 * 60 * 60 * 1000;

function seenOf({ profile, entry, declared }: Connection): Seen {
  // A personal override is tied to the name, so a rename may take its addresses away.
  const own = declared.shared?.entry ?? entry;
  const folder = profile.folder?.path ?? null;
  const facts = [folder, profile.kind, addressesOf(own, {}).map(placeOf), own.vpn, own.broker];
  return { id: profile.id, folder, place: createHash('sha256').update(JSON.stringify(facts)).digest('base64url') };
}

/** Pairs the connections that have come to one place with those that left it last, where they are as many. */
function renamesAt(arrived: readonly Seen[], gone: readonly Seen[]): Rename[] {
  const latest = Math.max(...gone.map(({ goneAt = 0 }) => goneAt));
  const left = gone.filter(({ goneAt }) => goneAt === latest);
  const [sources, targets] = [without(left, arrived), without(arrived, left)];
  if (sources.length !== targets.length) return [];
  return sources.map(({ id }, index) => ({ from: id, to: targets[index]?.id ?? id }));
}

const without = (some: readonly Seen[], others: readonly Seen[]) =>
  some.filter(({ id }) => !others.some((other) => other.id === id));

/** The entries of a stored list after a rename. Those left under the new name by an earlier connection give way. */
export function afterRename<T extends { connection: string }>(entries: readonly T[], { from, to }: Rename): T[] {
  if (!entries.some(({ connection }) => connection === from)) return [...entries];
  return entries
    .filter(({ connection }) => connection !== to)
    .map((entry) => (entry.connection === from ? { ...entry, connection: to } : entry));
}

/**
 * A connection's id holds its name. One that goes while another comes, in the same file and with the same addresses,
 * has been renamed. What was seen is stored, since a file is also edited while no window is open.
 */
export class Renames {
  private readonly renamed = new Emitter<Rename>();
  /** Fires in the window that first sees the rename, before the registry's other listeners hear of the change. */
  readonly onDidRename = this.renamed.event;

  /** Make it before anything else listens to the registry. */
  constructor(
    private readonly registry: ConnectionRegistry,
    private readonly host: Pick<Host, 'state' | 'trustedFolders'>,
  ) {
    registry.onDidChange(() => this.look());
  }

  /** The id that a connection has now. One that has been removed keeps its own. */
  current(id: string): string {
    if (this.registry.find(id)) return id;
    return this.seen().find((each) => each.id === id)?.renamedTo ?? id;
  }

  private seen(): Seen[] {
    return stored.read(this.host.state)?.seen ?? [];
  }

  private look(): void {
    const { registry, host } = this;
    const now = Date.now();
    const before = this.seen();
    const present = registry
      .list()
      // An entry with a mistake may lack its addresses.
      .filter(({ source, problem }) => source !== 'lab' && !problem)
      .map(({ id }) => seenOf(registry.connection(id)));
    const folders = [null, ...host.trustedFolders().map(({ path }) => folderSpelling(path))];
    const known = before
      .map((each) => (folders.includes(each.folder) && !registry.find(each.id) ? { goneAt: now, ...each } : each))
      .filter(({ goneAt = now }) => now - goneAt < rememberedMs);
    const gone = known.filter(({ goneAt, renamedTo }) => goneAt !== undefined && renamedTo === undefined);
    const arrived = without(
      present,
      known.filter(({ goneAt }) => goneAt === undefined),
    );
    const renames = [...new Set(arrived.map(({ place }) => place))].flatMap((place) => {
      const there = (each: Seen) => each.place === place;
      return renamesAt(arrived.filter(there), gone.filter(there)).filter(({ from }) => !registry.find(from));
    });
    const absent = without(known, present).map((each) => {
      const rename = renames.find(({ from }) => from === (each.renamedTo ?? each.id));
      return rename ? { ...each, renamedTo: rename.to } : each;
    });
    const seen = [...absent, ...present];
    if (JSON.stringify(seen) !== JSON.stringify(before)) void stored.write(host.state, { seen });
    for (const rename of renames) this.renamed.fire(rename);
  }
}
