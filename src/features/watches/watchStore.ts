import * as z from 'zod';
import { QueuescopeError } from '../../base/errors';
import { watchSchema, type Watch } from './watch';
import type { StateStore } from '../../engine/host';

const key = 'watches';
const storedSchema = z.object({ version: z.literal(1), watches: z.array(watchSchema) });

/** The watches of every workspace. Each window runs those whose connection it has. */
export class WatchStore {
  constructor(private readonly state: StateStore) {}

  list(): Watch[] {
    return storedSchema.safeParse(this.state.get(key)).data?.watches ?? [];
  }

  async change(edit: (watches: Watch[]) => Watch[]): Promise<void> {
    const stored = this.state.get(key);
    if (stored !== undefined && !storedSchema.safeParse(stored).success) {
      throw new QueuescopeError(
        'storage',
        'The saved watches are in a form that this version cannot read, so it leaves them alone.',
        {
          nextStep: 'Update Queuescope.',
        },
      );
    }
    await this.state.update(key, { version: 1, watches: edit(this.list()) });
  }
}
