import type { FileHandle } from 'node:fs/promises';
import * as z from 'zod';
import { linesOf, open } from '../../base/patientFiles';
import { itemIdentitySchema, traceSchema, type ItemKind, itemKinds } from '../../model/job';
import { tryTo } from '../../base/errors';
import type { SealedIds } from './sealedIds';

const whole = z.int().nonnegative();
/** Items by their places in the plan, as runs of a first place and a length. */
const runs = z.array(z.tuple([whole, whole]));
export type Runs = z.infer<typeof runs>;

const recordSchema = z.discriminatedUnion('type', [
  /** Starts afresh: a scheduled job is planned again when it runs. */
  z.object({ type: z.literal('plan'), version: z.literal([1, 2, 3]), planned: z.number().nullable() }),
  z.object({ type: z.literal('items'), from: z.number(), items: z.array(itemIdentitySchema) }),
  z.object({ type: z.literal('resize'), planned: z.number() }),
  /** On disk before the request leaves. */
  z.object({ type: z.literal('step'), runs, trace: traceSchema.optional() }),
  /** Within a step to another connection: the target has these, and their originals are about to be removed. */
  z.object({ type: z.literal('copied'), runs }),
  /** A resumed job takes these up again. Since version 2, as is a step's trace. */
  z.object({ type: z.literal('reopen'), runs }),
  z.object({
    type: z.literal('result'),
    runs,
    outcome: z.enum(['done', 'skipped', 'failed', 'unknown']),
    reason: z.string().optional(),
    /** Since version 3. */
    kind: z.enum(itemKinds).optional(),
  }),
  /** What is in a step becomes unknown, and what is pending is skipped for this reason. */
  z.object({ type: z.literal('end'), reason: z.string() }),
]);

export type JournalRecord = z.infer<typeof recordSchema>;

/** Versions 1 and 2 stored no kind, only these reasons. They are part of those formats, whatever results say now. */
export function kindBeforeVersion3(outcome: string, reason = ''): ItemKind | undefined {
  if (reason.includes(' got its copy, but the original was not removed')) return 'half-moved';
  if (reason.startsWith('it is still on its queue, and nothing shows whether')) return 'maybe-copied';
  if (reason.startsWith('it is set aside on the broker')) return 'set-aside';
  if (reason.startsWith('its time to live has run out since')) return 'expired';
  if (outcome === 'failed' && reason.startsWith('it left ')) return 'dropped';
  return outcome === 'skipped' && /^not (tried|done|sent)\b/.test(reason) ? 'untried' : undefined;
}

export function runsOf(items: readonly number[]): Runs {
  const found: Runs = [];
  for (const item of items) {
    const last = found.at(-1);
    if (last && last[0] + last[1] === item) last[1]++;
    else found.push([item, 1]);
  }
  return found;
}

/** Appends to one job's journal. Only the holder of the job's lock may. */
export class Journal {
  private file: FileHandle | undefined;
  /** A crash or a full disk can leave half a line. */
  private mayBeTorn = true;

  constructor(
    private readonly path: string,
    private readonly ids: SealedIds,
  ) {}

  async append(records: readonly JournalRecord[], { sync = false } = {}): Promise<void> {
    this.file ??= await open(this.path, 'a', 0o600);
    const stored: JournalRecord[] = [];
    for (const record of records)
      stored.push(record.type === 'items' ? { ...record, items: await this.ids.seal(record.items) } : record);
    const start = this.mayBeTorn ? '\n' : '';
    this.mayBeTorn = true;
    await this.file.appendFile(start + stored.map((record) => `${JSON.stringify(record)}\n`).join(''));
    this.mayBeTorn = false;
    if (sync) await this.file.datasync();
  }

  async close(): Promise<void> {
    await this.file?.close();
    this.file = undefined;
  }
}

/** A torn line is left out. It was either a step that never started, or a result that stays unknown. */
export async function* readJournal(path: string, ids: SealedIds): AsyncGenerator<JournalRecord> {
  for await (const line of linesOf(path)) {
    const record = tryTo(() => recordSchema.parse(JSON.parse(line)));
    if (record) yield record.type === 'items' ? { ...record, items: await ids.open(record.items) } : record;
  }
}
