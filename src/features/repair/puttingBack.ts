/** Sends the messages of a safety copy to their queues, a step at a time. */
import type { Restoring } from '../../model/capabilities/messageWrites';
import { notFound } from '../../base/errors';
import { yielder } from '../../base/yielding';
import type { Queue } from '../../model/topology';
import type { JobRun } from '../../engine/jobs/runner';
import type { CopiedMessage } from '../../engine/copies/copyFile';
import type { ActionContext } from '../../engine/writes/action';
import { ifFound, withQueueLocked, reread } from '../../engine/writes/queueLock';
import { keyOfRaw, traceTo } from '../../engine/writes/tracing';
import type { Missing } from './missing';
import { takeStep } from './stepping';

const mostBuffered = { messages: 1000, bytes: 16 * 1024 * 1024 };

export interface RestoreWork {
  /** Where the messages of each queue of the copy go. */
  targets: readonly Queue[];
  /** The names of those that are paused for each step. */
  paused: ReadonlySet<string>;
  items: readonly Missing[];
  messages: AsyncIterable<CopiedMessage>;
}

export async function putBack(
  context: ActionContext,
  writes: Restoring,
  job: JobRun,
  { targets, paused, items, messages }: RestoreWork,
): Promise<void> {
  const indexOf = new Map<number, number>();
  const yieldIfDue = yielder(job.signal);
  for (const [index, { item, skip }] of items.entries()) {
    if (!skip) indexOf.set(item, index);
    await yieldIfDue();
  }
  const buffer: (CopiedMessage & { index: number })[] = [];
  let bytes = 0;
  const step = async () => {
    const offered = buffer.slice(0, await job.turn(buffer.length)).map(({ raw }) => raw);
    const target = targets[buffer[0]?.queue ?? 0];
    const queue = target && (await ifFound(reread(context, target, job.signal)));
    if (!queue) throw notFound(`The queue ${target?.name} no longer exists.`);
    await withQueueLocked(context, job, queue, paused.has(queue.name) ? 'pause' : 'allow', async () => {
      const prepared = await writes.prepareRestore(queue, offered, job.signal);
      const taken = buffer.splice(0, Math.max(1, prepared.count));
      for (const { raw } of taken) bytes -= raw.length;
      const keys: string[] = [];
      for (const { raw } of taken) {
        keys.push(keyOfRaw(context, raw));
        await yieldIfDue();
      }
      const indices = taken.map(({ index }) => index);
      await takeStep(job, indices, prepared, await traceTo(context, [queue], keys, job.signal));
    });
  };
  for await (const message of messages) {
    const index = indexOf.get(message.item);
    if (index === undefined) continue;
    while (buffer[0] && buffer[0].queue !== message.queue) await step();
    buffer.push({ ...message, index });
    bytes += message.raw.length;
    while (buffer.length >= mostBuffered.messages || bytes > mostBuffered.bytes) await step();
  }
  while (buffer.length > 0) await step();
}
