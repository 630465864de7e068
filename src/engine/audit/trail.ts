import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { linesOf, mkdir, open } from '../../base/patientFiles';
import type { ConnectionProfile } from '../../model/connection/profile';
import { Emitter } from '../../base/emitter';
import { namesIn, storageFailure } from '../../base/storage';
import { tryTo } from '../../base/errors';
import { auditEntrySchema, auditVersion, type AuditEntry, type AuditEvent } from './entry';

/** Append-only JSONL. Each window has a file of its own, so that lines never interleave. */
export class AuditTrail {
  private readonly appended = new Emitter();
  readonly onDidAppend = this.appended.event;
  private readonly file: string;
  private readonly serially = pLimit(1);
  private mayBeTorn = false;

  constructor(
    private readonly folder: string,
    private readonly actor: string,
  ) {
    this.file = join(folder, `${new Date().toISOString().slice(0, 10)}-${randomBytes(4).toString('hex')}.jsonl`);
  }

  /** Resolves once the entry is on disk, and rejects with `storage` where it is not. */
  append(profile: Pick<ConnectionProfile, 'name' | 'environment'>, event: AuditEvent): Promise<void> {
    const entry: AuditEntry = {
      version: auditVersion,
      time: new Date().toISOString(),
      actor: this.actor,
      environment: profile.environment,
      connection: profile.name,
      ...event,
      broker: event.broker ?? null,
      reason: event.reason ?? null,
    };
    return this.serially(() => this.write(entry));
  }

  /** Newest first. `unreadable` counts the lines that are torn, or that a newer release wrote. */
  async read() {
    await this.serially(() => undefined);
    const reading = { entries: [] as AuditEntry[], unreadable: 0 };
    const names = await namesIn(this.folder).catch((error: unknown) => {
      throw storageFailure('The audit trail cannot be read', this.folder, error);
    });
    for (const name of names.filter((candidate) => candidate.endsWith('.jsonl'))) {
      for await (const line of linesOf(join(this.folder, name))) {
        if (line.trim() === '') continue;
        const entry = tryTo(() => auditEntrySchema.parse(JSON.parse(line)));
        if (entry) reading.entries.push(entry);
        else reading.unreadable++;
      }
    }
    reading.entries.reverse().sort((a, b) => (a.time < b.time ? 1 : a.time > b.time ? -1 : 0));
    return reading;
  }

  private async write(entry: AuditEntry): Promise<void> {
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const file = await open(this.file, 'a', 0o600);
      try {
        const line = `${this.mayBeTorn ? '\n' : ''}${JSON.stringify(entry)}\n`;
        this.mayBeTorn = true;
        await file.appendFile(line);
        if (entry.outcome !== 'read') await file.datasync();
        this.mayBeTorn = false;
      } finally {
        await file.close();
      }
    } catch (error) {
      throw storageFailure('The audit trail cannot be written', this.folder, error);
    }
    this.appended.fire();
  }
}
