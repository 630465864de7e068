import * as z from 'zod';
import type { BrowseHarmLog } from '../../model/capabilities/browsing';
import { Emitter } from '../../base/emitter';
import type { StateStore } from '../host';

const key = 'browseHarm';
const harmSchema = z.object({ broker: z.string(), queue: z.string(), reason: z.string() });
const storedSchema = z.object({ version: z.literal(1), queues: z.array(harmSchema) });

export type Harm = z.infer<typeof harmSchema>;

/** Keeps bodies switched off for a harmed queue, across restarts, until the user says otherwise. */
export class HarmLog implements Omit<BrowseHarmLog, 'mayConvert'> {
  private readonly recorded = new Emitter<Harm>();
  readonly onDidRecord = this.recorded.event;

  constructor(private readonly state: StateStore) {}

  list(): Harm[] {
    return storedSchema.safeParse(this.state.get(key)).data?.queues ?? [];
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

  private save(queues: Harm[]): void {
    void this.state.update(key, { version: 1, queues });
  }
}
