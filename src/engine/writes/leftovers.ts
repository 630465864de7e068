import { toQueuescopeError } from '../../base/errors';
import { policyRefusal } from '../../model/connection/writePolicy';
import { hasEnded, type Job } from '../../model/job';
import type { Log } from '../host';
import type { JobStore } from '../jobs/jobStore';
import type { Action } from './action';
import type { BrokerAccess } from './brokerAccess';
import type { JobRecovery } from './jobRecovery';

const retryMs = 60_000;

/** Removes what jobs made for themselves on a broker and could not remove, as after a crash. Their confirmations said so. */
export class Leftovers {
  private readonly retries = new Map<string, NodeJS.Timeout>();
  private sweeping = Promise.resolve();
  private isDisposed = false;

  constructor(
    private readonly actions: readonly Action[],
    private readonly parts: { store: JobStore; access: BrokerAccess; recovery: JobRecovery; log: Log },
  ) {
    parts.store.onDidStart(({ job }) => {
      if (this.actionOf(job) && !job.dryRun) this.sweep(job.connectionId);
    });
  }

  /** It tries again for as long as a job of the connection runs, or has something left. */
  sweep(connection: string): void {
    clearTimeout(this.retries.get(connection));
    this.sweeping = this.sweeping.then(async () => {
      const isClean = await this.cleanUp(connection).catch((error: unknown) => {
        if (!this.isDisposed) this.parts.log.warn(`Cleaning up after a job: ${toQueuescopeError(error).message}`);
        return false;
      });
      clearTimeout(this.retries.get(connection));
      if (!isClean && !this.isDisposed)
        this.retries.set(connection, setTimeout(() => this.sweep(connection), retryMs).unref());
    });
  }

  dispose(): void {
    this.isDisposed = true;
    for (const timer of this.retries.values()) clearTimeout(timer);
  }

  private actionOf(job: Job): Action | undefined {
    return this.actions.find(({ name, cleanUp }) => name === job.action && cleanUp);
  }

  private async cleanUp(connection: string): Promise<boolean> {
    const { store, access, recovery } = this.parts;
    const caller = { signal: AbortSignal.timeout(retryMs), interactive: false };
    const open = (await store.list()).filter((job) => this.actionOf(job) && job.request && job.status !== 'completed');
    if (this.isDisposed || open.length === 0) return true;
    return access.use({ connection }, caller, { afresh: false }, async (context) => {
      const { identity, profile } = context.session;
      // After a failover, the connection's other node has what the job left.
      const own = open.filter((job) => (job.broker === identity.id || job.connectionId === connection) && !job.dryRun);
      if (policyRefusal(profile)) return true;
      for (const { id } of own.filter(hasEnded)) {
        await recovery.holding(id, async (held) => {
          const removed = await this.actionOf(held.job)?.cleanUp?.(context, held.job);
          if (!removed && held.job.broker !== identity.id) return;
          held.update({ request: undefined });
          if (removed) held.note(removed);
          await held.save();
          if (removed) await store.record(held.job, { outcome: 'reconciled', detail: removed });
        });
      }
      return own.every(hasEnded);
    });
  }
}
