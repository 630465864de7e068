import { notFound } from '../../base/errors';
import type { Job } from '../../model/job';
import type { ConnectionRegistry } from '../connections/registry';
import type { ReadAccess } from '../reads/readAccess';

const probeMs = 5000;

/** A job and its safety copy belong to a broker, whatever the connections to it are now called. */
export class JobConnections {
  constructor(
    private readonly registry: ConnectionRegistry,
    private readonly readAccess: ReadAccess,
  ) {}

  /** The identity of the broker behind a connection, where it answers without a prompt. */
  async brokerOf(connection: string): Promise<string | undefined> {
    const caller = { signal: AbortSignal.timeout(probeMs), interactive: false };
    return this.readAccess.stats({ connection }, caller, ({ identity }) => identity.id).catch(() => undefined);
  }

  /** The job's own connection, or where that has gone, another to its broker. */
  async find({ connectionId, broker }: Pick<Job, 'connectionId' | 'broker'>): Promise<string | undefined> {
    if (this.registry.find(connectionId)) return connectionId;
    const ids = this.registry.list().map(({ id }) => id);
    const brokers = await Promise.all(ids.map((id) => this.brokerOf(id)));
    return ids[brokers.indexOf(broker)];
  }

  /** The job as it is reached now: through `given`, if the user named a connection. */
  async reach(job: Job, given: string | undefined): Promise<Job> {
    const all = this.registry.list();
    const connectionId = given ?? (await this.find(job)) ?? (all.length === 1 ? all[0]?.id : undefined);
    if (connectionId === job.connectionId) {
      // A failover keeps the broker's identity, and the node that ran the job may be gone.
      return job.node !== null && (await this.brokerOf(connectionId)) === job.broker ? { ...job, node: null } : job;
    }
    if (connectionId !== undefined) return { ...job, connectionId, node: null };
    const problem = `The connection "${job.connection}" has been removed or renamed, and no other is seen to lead to its broker.`;
    throw notFound(problem, 'Name one with "connection".');
  }
}
