import * as z from 'zod';
import { Emitter } from '../base/emitter';
import { type StateStore, storedState } from '../base/storedState';
import { afterRename, type Rename } from './connections/renames';

export const pageSizes = [25, 50, 100] as const;

const place = { connection: z.string(), queue: z.string() };
const schema = z.object({
  favourites: z.array(z.object(place)),
  pinned: z.array(z.object({ ...place, properties: z.array(z.string()) })),
  pageSize: z.literal(pageSizes),
});
const stored = storedState('preferences', schema);

type Stored = z.infer<typeof schema>;

/** What the user has chosen while looking around. `connection` is a connection's id. */
export class Preferences {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;

  constructor(private readonly state: StateStore) {}

  favourites(connection: string): Set<string> {
    const own = this.read().favourites.filter((favourite) => favourite.connection === connection);
    return new Set(own.map(({ queue }) => queue));
  }

  async setFavourite(connection: string, queue: string, favourite: boolean): Promise<void> {
    const others = except(this.read().favourites, connection, queue);
    await this.write({ favourites: favourite ? [...others, { connection, queue }] : others });
  }

  /** The properties that a queue's message table shows as columns. */
  pinned(connection: string, queue: string): string[] {
    const { pinned } = this.read();
    return pinned.find((entry) => entry.connection === connection && entry.queue === queue)?.properties ?? [];
  }

  async setPinned(connection: string, queue: string, properties: string[]): Promise<void> {
    const others = except(this.read().pinned, connection, queue);
    await this.write({ pinned: properties.length > 0 ? [...others, { connection, queue, properties }] : others });
  }

  get pageSize(): number {
    return this.read().pageSize;
  }

  async setPageSize(pageSize: Stored['pageSize']): Promise<void> {
    await this.write({ pageSize });
  }

  followRename(rename: Rename): void {
    const { favourites, pinned } = this.read();
    void this.write({ favourites: afterRename(favourites, rename), pinned: afterRename(pinned, rename) });
  }

  private read(): Stored {
    return stored.read(this.state) ?? { favourites: [], pinned: [], pageSize: 25 };
  }

  private async write(change: Partial<Stored>): Promise<void> {
    await stored.write(this.state, { ...this.read(), ...change });
    this.changed.fire();
  }
}

function except<T extends { connection: string; queue: string }>(list: T[], connection: string, queue: string): T[] {
  return list.filter((entry) => entry.connection !== connection || entry.queue !== queue);
}
