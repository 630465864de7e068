import * as z from 'zod';
import { QueuescopeError } from '../../base/errors';
import { type StateStore, storedState } from '../../base/storedState';
import { watchSchema, type Watch } from './watch';

const stored = storedState('watches', z.object({ watches: z.array(watchSchema) }));

/** The watches of every workspace. Each window runs those whose connection it has. */
export class WatchStore {
  constructor(private readonly state: StateStore) {}

  list(): Watch[] {
    return stored.read(this.state)?.watches ?? [];
  }

  async change(edit: (watches: Watch[]) => Watch[]): Promise<void> {
    if (stored.isUnreadable(this.state)) {
      throw new QueuescopeError(
        'storage',
        'The saved watches are in a form that this version cannot read, so it leaves them alone.',
        'Update Queuescope.',
      );
    }
    await stored.write(this.state, { watches: edit(this.list()) });
  }
}
