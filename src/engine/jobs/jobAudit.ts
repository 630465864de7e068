import type { Job } from '../../model/job';
import type { AuditEvent } from '../audit/entry';

/** `outcome` is the job's status unless it is given. */
export function auditEventOf(job: Job, outcome: string = job.dryRun ? 'dry-run' : job.status): AuditEvent {
  const { planned, done, skipped, failed, unknown } = job;
  return {
    action: job.action,
    queue: job.queue,
    scope: job.scope,
    outcome,
    broker: job.broker,
    node: job.node ?? undefined,
    reason: job.reason,
    changeReference: job.changeReference ?? undefined,
    job: job.id,
    subject: job.subject ?? undefined,
    chosen: job.chosen ?? undefined,
    counts: job.endedAt === null ? { planned } : { planned, done, skipped, failed, unknown },
  };
}
