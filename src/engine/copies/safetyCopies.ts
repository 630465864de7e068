import { join } from 'node:path';
import * as z from 'zod';
import { dayMs } from '../../base/time';
import { mkdir, rm } from '../../base/patientFiles';
import { Emitter } from '../../base/emitter';
import { notFound, overLimit, unsafe } from '../../base/errors';
import { formatBytes, listOf, plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { AuditTrail } from '../audit/trail';
import { isJobId } from '../jobs/jobFiles';
import type { Host } from '../host';
import { writeSettings } from '../writes/settings';
import {
  namesIn,
  readJson,
  staleAfterMs,
  storageFailure,
  tryLock,
  waitForLock,
  writeJson,
  type Lock,
} from '../../base/storage';
import { CopyWriter, readCopy, type CopiedMessage } from './copyFile';

const queueSchema = z.looseObject({ name: z.string(), configuration: z.record(z.string(), z.string()) });
const manifestSchema = z.object({
  /** In version 1 every message is AMQP. From 2 on, each is in the protocol that stored it. */
  version: z.literal([1, 2]),
  job: z.string(),
  connection: z.string(),
  connectionId: z.string(),
  environment: z.string().nullable(),
  createdAt: z.string(),
  /** The expiry that the job's confirmation promised. Version 1 has neither this nor `kind`. */
  expiresAt: z.string().optional(),
  /** The kind of broker, which tells how its messages are read. */
  kind: z.string().optional(),
  messages: z.number(),
  bytes: z.number(),
  /** The queues as they were, so that a deleted one can be recreated. */
  queues: z.array(queueSchema.transform((queue) => queue as unknown as Queue)),
});

export type CopyManifest = z.infer<typeof manifestSchema>;
export type SafetyCopy = Omit<CopyManifest, 'version' | 'queues' | 'kind'> & { queues: string[]; expiresAt: string };

/** Exact copies of removed messages, a folder for each job. A copy exists once its manifest does. */
export class SafetyCopies {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly folder: string;

  constructor(
    private readonly host: Pick<Host, 'storage' | 'settings' | 'confirm'>,
    private readonly audit: AuditTrail,
  ) {
    this.folder = join(host.storage, 'copies');
  }

  /** For all copies together, and so for any one. */
  get mostBytes(): number {
    return writeSettings(this.host).safetyCopyMegabytes * 1024 * 1024;
  }

  /** Newest first. */
  async list(): Promise<SafetyCopy[]> {
    await this.expire();
    return (await this.manifests()).map(({ version, queues, kind, ...copy }) => ({
      ...copy,
      queues: queues.map(({ name }) => name),
      expiresAt: new Date(this.expiryOf(copy)).toISOString(),
    }));
  }

  async manifest(job: string): Promise<CopyManifest> {
    const manifest = await this.find(job);
    if (manifest && this.expiryOf(manifest) > Date.now()) return manifest;
    throw notFound(
      `There is no safety copy of the job ${job}: it kept none, or the copy has expired or was discarded.`,
    );
  }

  /** Each item once, in the order in which they were copied. */
  async *read(job: string): AsyncGenerator<CopiedMessage> {
    const seen = new Set<number>();
    const { bytes } = await this.manifest(job);
    for await (const message of readCopy(join(this.folder, job, 'messages.bin'), bytes)) {
      if (!seen.has(message.item)) yield message;
      seen.add(message.item);
    }
  }

  /** The items that a job's copy holds, which is none where it has no copy. */
  async itemsOf(job: string): Promise<Set<number>> {
    const items = new Set<number>();
    if (await this.find(job)) for await (const { item } of this.read(job)) items.add(item);
    return items;
  }

  /** The copies that would have to go for this much more to fit. Newer ones stay first, and then any older one that still fits. */
  async inTheWayOf(bytes: number): Promise<SafetyCopy[]> {
    let room = this.mostBytes - bytes;
    return (bytes > 0 ? await this.list() : []).filter((copy) => {
      const fits = copy.bytes <= room;
      if (fits) room -= copy.bytes;
      return !fits;
    });
  }

  /** Adds to the job's copy, or begins it. Resolves once all that `fill` added is on disk. Where it rejects, none of that is kept. */
  async keep(
    about: Omit<CopyManifest, 'version' | 'createdAt' | 'expiresAt' | 'messages' | 'bytes'>,
    fill: (add: (message: CopiedMessage) => Promise<void>) => Promise<void>,
  ): Promise<void> {
    const folder = join(this.folder, about.job);
    let lock: Lock | undefined;
    let writer: CopyWriter | undefined;
    let isNew = false;
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      lock = await this.lock(about.job);
      const before = await this.find(about.job);
      isNew = before === undefined;
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const file = (writer = await CopyWriter.open(join(folder, 'messages.bin'), before));
      const { mostBytes } = this;
      await fill(async (message) => {
        await file.add(message);
        if (file.bytes <= mostBytes) return;
        throw overLimit(
          `The safety copy outgrew ${formatBytes(mostBytes)}, so nothing was removed.`,
          'Raise queuescope.safetyCopies.maxMegabytes, or go without a copy.',
        );
      });
      await file.finish();
      const { messages, bytes } = file;
      const createdAt = new Date().toISOString();
      const expiry = Math.max(this.expiryOf({ createdAt }), this.expiryOf(before ?? { createdAt }));
      const latest = { version: 2, expiresAt: new Date(expiry).toISOString(), messages, bytes };
      await writeJson(join(folder, 'copy.json'), { ...about, createdAt, ...before, ...latest });
    } catch (error) {
      if (isNew) await rm(folder, { recursive: true, force: true }).catch(() => undefined);
      throw storageFailure('The safety copy cannot be written', this.folder, error);
    } finally {
      await writer?.close();
      await lock?.release();
    }
    this.changed.fire();
  }

  /**
   * While it is held, no window restores, discards or expires the copy. It waits for a killed window's lock to go
   * stale.
   */
  lock(job: string): Promise<Lock> {
    const patience = AbortSignal.timeout(staleAfterMs + 2000);
    return waitForLock(() => tryLock(join(this.folder, job)), patience).catch((error: unknown) => {
      if (!patience.aborted) throw error;
      throw unsafe('This safety copy is being written or restored.', 'Wait for that job to end.');
    });
  }

  /** False where the user declined. */
  async discardAsking(job: string): Promise<boolean> {
    const { connection, messages, queues } = await this.manifest(job);
    const names = queues.map(({ name }) => name);
    const message = `Discard the safety copy of ${plural(messages, 'message')} from ${listOf(names)} on "${connection}"?`;
    if (
      !(await this.host.confirm({
        message,
        detail: 'They can then no longer be restored.',
        buttons: ['Discard'],
        ofWrite: true,
      }))
    )
      return false;
    await this.discard(job);
    return true;
  }

  /** Only for a copy that the user has chosen to give up. `reason` is for the audit trail. */
  async discard(job: string, reason?: string): Promise<void> {
    const lock = await this.lock(job);
    try {
      const manifest = await this.find(job);
      if (!manifest) return;
      const { connection, environment, messages, queues } = manifest;
      const event = { action: 'discardSafetyCopy', queue: queues[0]?.name ?? null, job, counts: { messages }, reason };
      await this.audit.append({ name: connection, environment }, { ...event, outcome: 'completed' });
      await this.remove(job);
    } finally {
      await lock.release();
    }
  }

  /** Removes expired copies, and those that a crash left half written. */
  private async expire(): Promise<void> {
    const manifests = await this.manifests();
    const kept = new Set(manifests.filter((copy) => this.expiryOf(copy) > Date.now()).map(({ job }) => job));
    for (const job of (await namesIn(this.folder)).filter((name) => isJobId(name) && !kept.has(name))) {
      const lock = await tryLock(join(this.folder, job));
      if (!lock) continue;
      // A manifest that this release cannot read is a newer one's, or has only just been written.
      const isOurs =
        manifests.some((copy) => copy.job === job) || !(await namesIn(join(this.folder, job))).includes('copy.json');
      await (isOurs ? this.remove(job) : Promise.resolve()).finally(() => lock.release());
    }
  }

  private async remove(job: string): Promise<void> {
    await rm(join(this.folder, job, 'copy.json'), { force: true });
    await rm(join(this.folder, job), { recursive: true, force: true });
    this.changed.fire();
  }

  /**
   * A longer retention setting extends a copy's expiry. A shorter one, as another workspace may have, never shortens
   * it.
   */
  private expiryOf({ createdAt, expiresAt }: Pick<CopyManifest, 'createdAt' | 'expiresAt'>): number {
    const bySetting = Date.parse(createdAt) + writeSettings(this.host).safetyCopyDays * dayMs;
    return Math.max(bySetting, Date.parse(expiresAt ?? createdAt));
  }

  private async find(job: string): Promise<CopyManifest | undefined> {
    return isJobId(job) ? readJson(join(this.folder, job, 'copy.json'), manifestSchema) : undefined;
  }

  private async manifests(): Promise<CopyManifest[]> {
    const found = await Promise.all((await namesIn(this.folder)).map((job) => this.find(job)));
    return found.filter((manifest) => manifest !== undefined).sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
  }
}
