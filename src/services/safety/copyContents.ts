import { appendFile } from 'node:fs/promises';
import type { Dialect } from '../../core/capabilities/scanning';
import { accessRefusal } from '../../core/connection/access';
import { QueuescopeError, toQueuescopeError } from '../../core/errors';
import type { Job } from '../../core/jobs/report';
import type { OutgoingMessage } from '../../core/message/message';
import { toMessageFile } from '../../core/message/messageFile';
import { breather } from '../../core/slices';
import { plural } from '../../core/text';
import { exportPlace, writeWhole } from '../export/exportFile';
import type { Foundation } from '../foundation';
import type { Caller } from '../host';
import type { JobStore } from '../jobs/jobStore';
import type { JobConnections } from '../operations/jobConnections';
import type { Manifest, SafetyCopies } from './safetyCopies';

const flushChars = 256 * 1024;

/** Lets the messages of a safety copy go elsewhere than back, under the access rules of the queue that they came from. */
export class CopyContents {
  constructor(
    private readonly foundation: Pick<Foundation, 'registry' | 'audit' | 'host' | 'dialects'>,
    private readonly copies: SafetyCopies,
    private readonly store: JobStore,
    private readonly connections: JobConnections,
  ) {}

  /** Where no connection leads to the source any more, its rules stand as they were when they allowed the copy. */
  async requireReadable({ queues }: Manifest, job: Job, purpose: string): Promise<void> {
    const connection = await this.connections.find(job);
    if (connection === undefined) return;
    const profile = this.foundation.registry.byId(connection);
    if (profile.policy === 'disabled')
      throw new QueuescopeError('policy', `The copy came from "${profile.name}", which is disabled.`);
    const refusal = queues.map(({ name }) => accessRefusal(profile, name, 'content', purpose)).find(Boolean);
    if (refusal) throw refusal;
  }

  decode({ kind }: Manifest, raw: Uint8Array): OutgoingMessage {
    const { dialects } = this.foundation;
    // A copy of version 1 names no kind, and is AMQP, which any of them reads.
    const candidates: Dialect[] = kind === undefined ? [...dialects.values()] : [dialects.get(kind) ?? []].flat();
    const readings = candidates.map((dialect) => {
      const message = dialect.decode(raw);
      return { ...message, origin: dialect.originOf(message) };
    });
    const message = readings.find(({ origin }) => origin) ?? readings[0];
    if (message) return message;
    throw new QueuescopeError('unsupported', 'This copy is from a kind of broker whose messages cannot be read.');
  }

  /** Leaves out what the job copied and then did not remove. `picked` says that the user chose the file in a dialog. */
  async export(id: string, request: { file: string; picked?: boolean }, caller: Caller) {
    const { audit, host } = this.foundation;
    const manifest = await this.copies.manifest(id);
    const { job, ledger } = await this.store.open(id);
    const source = { name: manifest.connection, environment: manifest.environment };
    const event = { action: 'exportSafetyCopy', queue: job.queue, broker: job.broker, job: id };
    await this.requireReadable(manifest, job, 'Exporting a safety copy').catch(async (error: unknown) => {
      await audit.append(source, { ...event, outcome: 'refused', detail: toQueuescopeError(error).problem });
      throw error;
    });
    const { file, replace } = await exportPlace(host, request, undefined, caller);
    let [written, unreadable] = [0, 0];
    await writeWhole(file, replace, async (draft) => {
      const breathe = breather(caller.signal);
      let lines = '';
      for await (const { item, queue, raw } of this.copies.read(id)) {
        if (ledger.outcomeOf(item) === 'skipped') continue;
        const line = this.lineOf(manifest, queue, raw);
        if (line === null) unreadable++;
        else written++;
        lines += line ?? '';
        if (lines.length > flushChars) await appendFile(draft, lines).then(() => (lines = ''));
        await breathe();
      }
      await appendFile(draft, lines);
      await audit.append(source, { ...event, outcome: 'read', counts: { rows: written } });
    });
    const reason = `${plural(unreadable, 'message')} could not be written, for a malformed body. Restore puts back all.`;
    return { written, complete: unreadable === 0, ...(unreadable > 0 && { reason }), file };
  }

  private lineOf(manifest: Manifest, queue: number, raw: Uint8Array): string | null {
    const home = manifest.queues[queue];
    try {
      const message = this.decode(manifest, raw);
      return `${JSON.stringify(toMessageFile({ ...message, address: message.address ?? home?.address ?? home?.name ?? null }))}\n`;
    } catch {
      return null;
    }
  }
}
