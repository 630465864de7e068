import * as z from 'zod';
import { compact } from '../base/compact';
import { listOf } from '../base/text';

export const jobStatuses = [
  'scheduled',
  'running',
  'completed',
  'partial',
  'failed',
  'cancelled',
  'interrupted',
] as const;
export type JobStatus = (typeof jobStatuses)[number];

/** Problems first, which is the order of a report. */
export const itemOutcomes = ['unknown', 'failed', 'skipped', 'pending', 'done'] as const;
export type ItemOutcome = (typeof itemOutcomes)[number];

export const itemKinds = [
  /** Nothing was done to it, and not for a reason of its own. */
  'untried',
  /** Its target has a copy, and the original was not removed. */
  'half-moved',
  /** As `half-moved`, where a consumer may have taken the copy, or a lookalike stands in its place. */
  'maybe-copied',
  /** A move took it, and its target is known not to have it. */
  'dropped',
  /** A scheduled message is read on a queue of the job's own, where a cut can leave it. */
  'set-aside',
  /** Its time to live ran out while it was in a safety copy. */
  'expired',
] as const;
/** What Resume and Restore must know of a result beyond its outcome. */
export type ItemKind = (typeof itemKinds)[number];

/** `reason` is stored, so it holds no body, property value, group id or selector. */
export interface ItemResult {
  outcome: Exclude<ItemOutcome, 'pending'>;
  reason?: string;
  kind?: ItemKind;
}

export const done: ItemResult = { outcome: 'done' };
export const skipped = (reason: string): ItemResult => ({ outcome: 'skipped', reason });
export const failed = (reason: string): ItemResult => ({ outcome: 'failed', reason });
export const unknown = (reason: string): ItemResult => ({ outcome: 'unknown', reason });
export const untried = (reason: string): ItemResult => ({ ...skipped(reason), kind: 'untried' });
export const dropped = (reason: string): ItemResult => ({ ...failed(reason), kind: 'dropped' });

/** A broker would take such a message and then discard or dead-letter it, so a restore leaves it in the copy. */
export function hasExpired({ expiration }: { expiration: number | null }): ItemResult | null {
  return expiration && expiration <= Date.now()
    ? { ...skipped('its time to live has run out since it was copied'), kind: 'expired' }
    : null;
}

export const halfMoved = (target: string, why = 'the job was cut off'): ItemResult => ({
  ...failed(`${target} got its copy, but the original was not removed: ${why}`),
  kind: 'half-moved',
});
export const mayBeCopied: ItemResult = {
  ...unknown('it is still on its queue, and nothing shows whether its target got a copy'),
  kind: 'maybe-copied',
};
export const setAside: ItemResult = {
  ...unknown('it is set aside on the broker, until the job is resumed or restored'),
  kind: 'set-aside',
};
export const leftToOther = untried('not done: an interrupted job may have copied it already, so resume that job first');

export const isHalfMoved = ({ kind }: Pick<JobItem, 'kind'>): boolean => kind === 'half-moved';

/** Whether Resume takes it up. */
export function isLeft({ outcome, kind }: Pick<JobItem, 'outcome' | 'kind'>): boolean {
  return outcome === 'failed' || kind === 'untried';
}

/** A queue's counters just before a step sent to it. */
const markSchema = z.object({
  queue: z.string(),
  scope: z.string().optional(),
  added: z.number().nullable(),
  departed: z.number().nullable(),
  inFlight: z.number().optional(),
});
/** What tells afterwards which messages of a step arrived. `keys` has a hash of each one's id and time. */
export const traceSchema = z.object({ marks: z.array(markSchema), keys: z.array(z.string()) });
export type Trace = z.infer<typeof traceSchema>;

export interface TracedItem extends JobItem {
  /** Items of one step share `marks`. */
  trace?: { marks: Trace['marks']; key: string };
  /** Its target is known to have a copy. */
  isCopied?: boolean;
}

export const itemIdentitySchema = z.object({
  ref: z.string().optional(),
  messageId: z.string().nullable().optional(),
  brokerId: z.string().optional(),
  /** Masking hides the broker id, so a report shows the mask, and a journal has `sealedId` in place of both. */
  brokerIdMasked: z.boolean().optional(),
  sealedId: z.string().optional(),
  /** The queue that it goes to. */
  target: z.string().optional(),
  /** What it is, where it is not a message: "the queue orders". */
  label: z.string().optional(),
});

/** All that a job stores about one item. */
export type ItemIdentity = z.infer<typeof itemIdentitySchema>;

export interface JobItem extends ItemIdentity {
  /** Its place in the plan. */
  index: number;
  ref: string;
  messageId: string | null;
  outcome: ItemOutcome;
  reason?: string;
  kind?: ItemKind;
}

const jobTargetSchema = z.object({
  connection: z.string(),
  connectionId: z.string(),
  environment: z.string().nullable(),
  node: z.string().nullable(),
  broker: z.string(),
});
export type JobTarget = z.infer<typeof jobTargetSchema>;

export const jobSchema = z.object({
  id: z.string(),
  /** The command's name. */
  action: z.string(),
  dryRun: z.boolean(),
  status: z.enum(jobStatuses),
  /** The five counts add up to this. */
  planned: z.number().nullable(),
  done: z.number(),
  skipped: z.number(),
  failed: z.number(),
  unknown: z.number(),
  pending: z.number(),
  /** "Retry 3 messages from DLQ". */
  title: z.string(),
  /** What a done item reads: "moved", or in a dry run "would move". */
  doneLabel: z.string(),
  connection: z.string(),
  connectionId: z.string(),
  environment: z.string().nullable(),
  node: z.string().nullable(),
  /** The identity of the broker that it was planned on. */
  broker: z.string(),
  queue: z.string().nullable(),
  /** Where the queue lives, on a broker whose queue names are not unique. */
  scope: z.string().optional(),
  /** The address, divert or target queue that it concerns. */
  subject: z.string().nullable(),
  /** Where its messages go, if that is another connection. Its title then names both. */
  destination: jobTargetSchema.optional(),
  /** How the messages were chosen, in words. */
  chosen: z.string().nullable(),
  reason: z.string().nullable(),
  changeReference: z.string().nullable(),
  ratePerSecond: z.number().nullable(),
  /** Times are ISO 8601. */
  createdAt: z.string(),
  at: z.string().nullable(),
  startedAt: z.string().nullable(),
  endedAt: z.string().nullable(),
  /** Its time passed while no window could run it, so it waits to be run or cancelled. */
  missed: z.boolean(),
  /** Whether its items are messages. */
  onMessages: z.boolean(),
  /** Whether it kept a safety copy, which may since have expired. */
  safetyCopy: z.boolean(),
  /** What a running job is busy with, where the counts do not show it. */
  activity: z.string().nullable(),
  /** Why it stopped, and what else its reader should know. */
  notes: z.array(z.string()),
  /** The queues that it has paused and not resumed. On a job that has ended, the user must resume them. */
  paused: z.array(z.string()).optional(),
  /** The disabled queues that it has enabled and not disabled again. */
  enabled: z.array(z.string()).optional(),
  /** The arguments that Resume needs and that nothing else here shows. They hold no content. */
  request: z.record(z.string(), z.unknown()).optional(),
  /** The job that took up what this one left. */
  resumedAs: z.string().optional(),
});

export type Job = z.infer<typeof jobSchema>;
export type JobCounts = Pick<Job, ItemOutcome | 'planned'>;

export interface JobReport extends Job {
  items: JobItem[];
}

export const mostReportItems = 1000;

export function hasEnded({ status }: Pick<Job, 'status'>): boolean {
  return status !== 'scheduled' && status !== 'running';
}

/** Whether it ended short of what was asked, and not because the user said so. */
export function wentWrong({ status, dryRun }: Pick<Job, 'status' | 'dryRun'>): boolean {
  return !dryRun && (status === 'failed' || status === 'partial' || status === 'interrupted');
}

export function enabledWarning(queues: readonly string[]): string {
  return `A restore enabled ${listOf(queues)} and has not disabled it again, so it may be taking new messages. Resume the job.`;
}

/** Its notes, and a sentence for what it has left paused or enabled. Those follow from its fields, and are not stored. */
export function allNotesOf(job: Job): string[] {
  const { notes, paused = [], enabled } = job;
  if (!hasEnded(job)) return notes;
  const stillPaused = `This job paused ${listOf(paused)} and has not resumed it, so its consumers may be getting nothing. Resume the job or the queue.`;
  return compact(...notes, paused.length > 0 && stillPaused, enabled && enabledWarning(enabled));
}

/** The status of a job that was neither cancelled nor cut off. */
export function statusOf(counts: JobCounts, stoppedByFault: boolean): JobStatus {
  if (counts.done === counts.planned && (counts.done > 0 || !stoppedByFault)) return 'completed';
  return counts.done === 0 && counts.unknown === 0 && (stoppedByFault || counts.failed > 0) ? 'failed' : 'partial';
}
