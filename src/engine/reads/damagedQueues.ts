import * as z from 'zod';
import type { BrowseDamageLog } from '../../model/capabilities/browsing';
import { Emitter } from '../../base/emitter';
import { type StateStore, storedState } from '../../base/storedState';

const damagedQueueSchema = z.object({ broker: z.string(), queue: z.string(), reason: z.string() });
const stored = storedState('browseHarm', z.object({ queues: z.array(damagedQueueSchema) }));

export type DamagedQueue = z.infer<typeof damagedQueueSchema>;

/**
 * Remembers the queues that a browse has damaged. Bodies stay switched off for them, across restarts, until the user
 * says otherwise.
 */
export class DamagedQueues implements Pick<BrowseDamageLog, 'reasonFor' | 'record'> {
  private readonly recorded = new Emitter<DamagedQueue>();
  readonly onDidRecord = this.recorded.event;

  constructor(private readonly state: StateStore) {}

  list(): DamagedQueue[] {
    return stored.read(this.state)?.queues ?? [];
  }

  reasonFor(broker: string, queue: string): string | undefined {
    return this.list().find((harm) => harm.broker === broker && harm.queue === queue)?.reason;
  }

  record(broker: string, queue: string, reason: string): void {
    if (this.reasonFor(broker, queue) !== undefined) return;
    this.save([...this.list(), { broker, queue, reason }]);
    this.recorded.fire({ broker, queue, reason });
  }

  clear(broker: string, queue: string): void {
    this.save(this.list().filter((harm) => harm.broker !== broker || harm.queue !== queue));
  }

  private save(queues: DamagedQueue[]): void {
    void stored.write(this.state, { queues });
  }
}
