import { appendFile } from '../../base/patientFiles';
import { accessRefusal } from '../../model/connection/access';
import { isKind, QueuescopeError, toQueuescopeError, unsupported } from '../../base/errors';
import type { Job } from '../../model/job';
import type { OutgoingMessage } from '../../model/message/message';
import { toMessageFile } from '../../model/message/messageFile';
import { yielder } from '../../base/yielding';
import { plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import { completenessOf, coverageOf } from '../../model/coverage';
import { exportPlace, writeWhole } from '../exportFile';
import type { ReadSide } from '../readSide';
import type { Caller } from '../host';
import type { JobStore } from '../jobs/jobStore';
import type { JobConnections } from '../writes/jobConnections';
import type { CopyManifest, SafetyCopies } from './safetyCopies';

type Decoder = (raw: Uint8Array) => OutgoingMessage;

const flushChars = 256 * 1024;

/**
 * Lets the messages of a safety copy be exported or sent elsewhere, under the access rules of the queue that they came
 * from.
 */
export class CopyContents {
  constructor(
    private readonly engine: ReadSide,
    private readonly copies: SafetyCopies,
    private readonly store: JobStore,
    private readonly connections: JobConnections,
  ) {}

  /** If no connection leads to the source any more, the rules that allowed the copy still apply. */
  async requireReadable({ queues }: CopyManifest, job: Job, purpose: string): Promise<void> {
    const connection = await this.connections.find(job);
    if (connection === undefined) return;
    const profile = this.engine.registry.byId(connection);
    if (profile.policy === 'disabled')
      throw new QueuescopeError('policy', `The copy came from "${profile.name}", which is disabled.`);
    const refusal = queues.map(({ name }) => accessRefusal(profile, name, 'content', purpose)).find(Boolean);
    if (refusal) throw refusal;
  }

  /** Gives what reads the messages of a copy, with where each failed. */
  async decoderOf({ kind }: CopyManifest): Promise<Decoder> {
    // A copy of version 1 names no kind. Its messages are AMQP, which every driver reads, but only the right driver
    // finds their origin.
    const drivers = this.engine.drivers.filter((driver) => driver.kind === (kind ?? driver.kind));
    const dialects = await Promise.all(drivers.map(async (driver) => driver.dialect?.()));
    return (raw) => {
      const readings = dialects.flatMap((dialect) => {
        const message = dialect?.decode(raw);
        return dialect && message ? { ...message, origin: dialect.originOf(message) } : [];
      });
      const message = readings.find(({ origin }) => origin) ?? readings[0];
      if (message) return message;
      throw unsupported('This copy is from a kind of broker whose messages cannot be read.');
    };
  }

  /** Leaves out what the job copied and then did not remove. `picked` says that the user chose the file in a dialog. */
  async export(id: string, request: { file: string; picked?: boolean }, caller: Caller) {
    const { audit, host } = this.engine;
    const manifest = await this.copies.manifest(id);
    const { job, itemStates } = await this.store.open(id);
    const source = { name: manifest.connection, environment: manifest.environment };
    const event = { action: 'exportSafetyCopy', queue: job.queue, broker: job.broker, job: id };
    await this.requireReadable(manifest, job, 'Exporting a safety copy').catch(async (error: unknown) => {
      await audit.append(source, { ...event, outcome: 'refused', detail: toQueuescopeError(error).problem });
      throw error;
    });
    const { file, replace } = await exportPlace(host, request, undefined, caller);
    const decode = await this.decoderOf(manifest);
    let [written, unreadable] = [0, 0];
    await writeWhole(file, replace, async (draft) => {
      const yieldIfDue = yielder(caller.signal);
      let lines = '';
      for await (const { item, queue, raw } of this.copies.read(id)) {
        if (itemStates.outcomeOf(item) === 'skipped') continue;
        const line = lineOf(decode, raw, manifest.queues[queue]);
        if (line === null) unreadable++;
        else written++;
        lines += line ?? '';
        if (lines.length > flushChars) await appendFile(draft, lines).then(() => (lines = ''));
        await yieldIfDue();
      }
      await appendFile(draft, lines);
      await audit.append(source, { ...event, outcome: 'read', counts: { rows: written } });
    });
    const reason = `${plural(unreadable, 'message')} could not be written, for a malformed body. Restore puts back all.`;
    return { written, ...completenessOf(coverageOf(unreadable > 0 && reason)), file };
  }
}

/** `null` for a message whose body is malformed. */
function lineOf(decode: Decoder, raw: Uint8Array, home: Queue | undefined): string | null {
  try {
    const message = decode(raw);
    const address = message.address ?? home?.address ?? home?.name ?? null;
    return `${JSON.stringify(toMessageFile({ ...message, address }))}\n`;
  } catch (error) {
    if (isKind(error, 'unsupported')) throw error;
    return null;
  }
}
