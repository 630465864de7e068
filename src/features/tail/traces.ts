import * as z from 'zod';
import pLimit from 'p-limit';
import type { TailTraces } from '../../model/capabilities/tailing';
import { toQueuescopeError } from '../../base/errors';
import { storedState } from '../../base/storedState';
import type { Engine } from '../../engine/engine';
import type { Scope } from '../../engine/reads/scope';

const traceSchema = z.object({ broker: z.string(), queue: z.string(), address: z.string().nullable() });
const stored = storedState('tailTraces', z.object({ traces: z.array(traceSchema) }));
type Trace = z.infer<typeof traceSchema>;

/** A broker that is never reached again would otherwise be remembered for ever. */
const mostKept = 100;
const deadlineMs = 30_000;

/** Notes what each tail creates before it does so, so that it is removed even after the editor was killed. */
export class TraceLog {
  private readonly inUse = new Set<string>();
  private readonly serially = pLimit(1);

  constructor(private readonly engine: Pick<Engine, 'host' | 'readAccess'>) {}

  async note(broker: string, traces: TailTraces): Promise<void> {
    this.inUse.add(traces.queue);
    const others = this.list().filter(({ queue }) => queue !== traces.queue);
    await this.save([...others, { broker, ...traces }].slice(-mostKept));
  }

  /** The traces are recorded again, since another window may have swept while the tail was being set up. */
  async release(broker: string, traces: TailTraces): Promise<void> {
    await this.note(broker, traces).finally(() => this.inUse.delete(traces.queue));
  }

  /** Removes what ended tails left on one broker. It never rejects: what stays is tried again at the next connection. */
  sweep(scope: Scope): Promise<void> {
    return this.serially(() => this.remove(scope)).catch((error: unknown) =>
      this.engine.host.log.warn(`What a live tail left could not be removed yet (${toQueuescopeError(error).kind}).`),
    );
  }

  private async remove(scope: Scope): Promise<void> {
    const { readAccess } = this.engine;
    const left = this.list().filter(({ queue }) => !this.inUse.has(queue));
    if (left.length === 0 || readAccess.profile(scope).policy !== 'open') return;
    const signal = AbortSignal.timeout(deadlineMs);
    await readAccess.stats(scope, { signal, interactive: false }, async ({ adapter, identity }) => {
      for (const trace of left.filter(({ broker }) => broker === identity.id)) {
        if (await adapter.tailing?.remove(trace, signal)) {
          await this.save(this.list().filter(({ queue }) => queue !== trace.queue));
        }
      }
    });
  }

  private list(): Trace[] {
    return stored.read(this.engine.host.state)?.traces ?? [];
  }

  private async save(traces: Trace[]): Promise<void> {
    await stored.write(this.engine.host.state, { traces });
  }
}
