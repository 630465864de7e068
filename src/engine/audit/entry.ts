import * as z from 'zod';
import { allNotesOf, wentWrong, type Job } from '../../model/job';

export const auditVersion = 1;

const count = z.number().nullable();

/** One line of the trail. It never holds a body, a property value, a group id or a selector. */
export const auditEntrySchema = z.object({
  version: z.literal(auditVersion),
  time: z.string(),
  actor: z.string(),
  environment: z.string().nullable(),
  connection: z.string(),
  /** The broker's own identity, where it was reached. */
  broker: z.string().nullable(),
  node: z.string().optional(),
  action: z.string(),
  queue: z.string().nullable(),
  scope: z.string().optional(),
  /** `read` and `refused`, or for a write `started` and then its job's status. */
  outcome: z.string(),
  /** The reason that the user gave. */
  reason: z.string().nullable(),
  changeReference: z.string().optional(),
  job: z.string().optional(),
  /** What the job was to do, as its confirmation said. */
  title: z.string().optional(),
  /** The address, divert or target queue that a write concerns. */
  subject: z.string().optional(),
  /** How the messages were chosen, in words. */
  chosen: z.string().optional(),
  counts: z.record(z.string(), count).optional(),
  /** Why it was refused, or went wrong. */
  detail: z.string().optional(),
});

export type AuditEntry = z.infer<typeof auditEntrySchema>;

/** What the trail does not fill in by itself. */
export type AuditEvent = Pick<AuditEntry, 'action' | 'queue' | 'outcome'> &
  Partial<Omit<AuditEntry, 'version' | 'time' | 'actor' | 'environment' | 'connection'>>;

export function auditEventOf(job: Job): AuditEvent {
  const { planned, done, skipped, failed, unknown } = job;
  return {
    action: job.action,
    queue: job.queue,
    scope: job.scope,
    outcome: job.dryRun ? 'dry-run' : job.status,
    broker: job.broker,
    node: job.node ?? undefined,
    reason: job.reason,
    changeReference: job.changeReference ?? undefined,
    job: job.id,
    title: job.title,
    subject: job.subject ?? undefined,
    chosen: job.chosen ?? undefined,
    detail: (wentWrong(job) && allNotesOf(job).join(' ')) || undefined,
    counts: job.endedAt === null ? { planned } : { planned, done, skipped, failed, unknown },
  };
}

/** A write's event for the connection that its messages go to, where the queue is their target. */
export function asReceived({ subject, scope, broker, node, ...event }: AuditEvent): AuditEvent {
  return { ...event, queue: subject ?? null };
}
