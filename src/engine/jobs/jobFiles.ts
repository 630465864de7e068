import { randomBytes } from 'node:crypto';
import { access, unlink } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { mkdir, rm, stat, writeFile } from '../../base/patientFiles';
import { jobSchema, type Job } from '../../model/job';
import {
  breakLock,
  hasCode,
  namesIn,
  readJson,
  storageFailure,
  tryLock,
  writeJson,
  type Lock,
  ifAbsent,
} from '../../base/storage';
import { Journal, readJournal } from './journal';
import { ItemStates } from './itemStates';
import { SealedIds } from './sealedIds';
import { SharedQueues } from './sharedQueues';

const summarySchema = z
  .object({
    version: z.literal([1, 2, 3]),
    job: jobSchema,
    writer: z.object({ host: z.string(), pid: z.number() }),
  })
  .refine(({ version, job }) => (version === 3) === (job.destination !== undefined));
const requestSchema = z.object({
  version: z.literal(1),
  args: z.record(z.string(), z.unknown()),
  selectsLater: z.boolean(),
});

/** What a scheduled job needs when it runs. It can hold a selector, so it has a file of its own, which goes with it. */
export type ScheduledRequest = Omit<z.infer<typeof requestSchema>, 'version'>;

/** The time in UTC, then random digits. */
export function newJobId(): string {
  const time = new Date().toISOString().replace(/[-:]/g, '').slice(0, 15).replace('T', '-');
  return `${time}-${randomBytes(4).toString('hex')}`;
}

export const isJobId = (text: string): boolean => /^\d{8}-\d{6}-[0-9a-f]{8}$/.test(text);

/** A folder for each job, with its summary, journal and lock. */
export class JobFiles {
  readonly queues: SharedQueues;
  private readonly sealedIds: SealedIds;

  constructor(readonly folder: string) {
    this.queues = new SharedQueues(join(folder, 'queues'));
    this.sealedIds = new SealedIds(join(folder, 'ids.key'));
  }

  async ids(): Promise<string[]> {
    return (await namesIn(this.folder)).filter(isJobId);
  }

  async read(id: string): Promise<Job | undefined> {
    return isJobId(id) ? (await this.summary(id))?.job : undefined;
  }

  write(job: Job, options?: { sync: boolean }): Promise<void> {
    const writer = { host: hostname(), pid: process.pid };
    // An earlier release would resume a job with a destination on the wrong broker, so it must not read one.
    const version = job.destination ? 3 : 2;
    return writeJson(join(this.folder, job.id, 'job.json'), { version, job, writer }, options);
  }

  journal(id: string): Journal {
    return new Journal(this.journalPath(id), this.sealedIds);
  }

  async itemStates(id: string): Promise<ItemStates> {
    const itemStates = new ItemStates(id);
    try {
      for await (const record of readJournal(this.journalPath(id), this.sealedIds)) itemStates.apply(record);
    } catch (error) {
      throw storageFailure("The job's journal cannot be read", this.folder, error);
    }
    return itemStates;
  }

  /** 0 for a job that has been removed. */
  async journalBytes(id: string): Promise<number> {
    return (await stat(this.journalPath(id)).catch(ifAbsent({ size: 0 }))).size;
  }

  async lock(id: string): Promise<Lock | undefined> {
    await mkdir(join(this.folder, id), { recursive: true, mode: 0o700 });
    return tryLock(join(this.folder, id, 'job'));
  }

  /** Takes the lock of a running job without waiting for it to go stale, where its process is known to have ended. */
  async lockFromDead(id: string): Promise<Lock | undefined> {
    if (!(await this.writerIsDead(id))) return undefined;
    await breakLock(join(this.folder, id, 'job'));
    return this.lock(id);
  }

  private async writerIsDead(id: string): Promise<boolean> {
    const writer = (await this.summary(id))?.writer;
    if (writer?.host !== hostname()) return false;
    try {
      return !process.kill(writer.pid, 0);
    } catch (error) {
      return hasCode(error, 'ESRCH');
    }
  }

  /** For a job that another window runs. */
  askToCancel(id: string): Promise<void> {
    return writeFile(join(this.folder, id, 'cancel'), '', { mode: 0o600 });
  }

  forgetCancel(id: string): Promise<void> {
    return rm(join(this.folder, id, 'cancel'), { force: true });
  }

  askedToCancel(id: string): Promise<boolean> {
    return access(join(this.folder, id, 'cancel')).then(
      () => true,
      () => false,
    );
  }

  /** The mark outlives the window, which may be closing as its job ends. */
  markUntold(id: string): Promise<void> {
    return writeFile(join(this.folder, id, 'untold'), '', { mode: 0o600 });
  }

  /** Of the windows that try to take the mark away, one succeeds. */
  takeUntold(id: string): Promise<boolean> {
    return unlink(join(this.folder, id, 'untold')).then(
      () => true,
      () => false,
    );
  }

  async scheduledIds(): Promise<string[]> {
    return (await namesIn(join(this.folder, 'scheduled'))).map((name) => name.replace(/\.json$/, '')).filter(isJobId);
  }

  request(id: string): Promise<ScheduledRequest | undefined> {
    return readJson(this.requestPath(id), requestSchema);
  }

  writeRequest(id: string, request: ScheduledRequest): Promise<void> {
    return writeJson(this.requestPath(id), { version: 1, ...request });
  }

  removeRequest(id: string): Promise<void> {
    return rm(this.requestPath(id), { force: true });
  }

  async remove(id: string): Promise<void> {
    await this.removeRequest(id);
    await rm(join(this.folder, id), { recursive: true, force: true });
  }

  private summary(id: string) {
    return readJson(join(this.folder, id, 'job.json'), summarySchema);
  }

  private journalPath(id: string): string {
    return join(this.folder, id, 'journal.jsonl');
  }

  private requestPath(id: string): string {
    return join(this.folder, 'scheduled', `${id}.json`);
  }
}
