import * as z from 'zod';
import { restores, type Restoring } from '../../../../core/capabilities/messageWrites';
import { QueuescopeError, settle, unwrap } from '../../../../core/errors';
import type { JobItem } from '../../../../core/jobs/report';
import { breather } from '../../../../core/slices';
import { listOf, plural } from '../../../../core/text';
import type { Queue } from '../../../../core/topology';
import { nameArgument } from '../../../api/command';
import type { JobRun } from '../../../jobs/jobRun';
import type { JobStore } from '../../../jobs/jobStore';
import type { CopiedMessage } from '../../../safety/copyFile';
import { defineAction, type Action, type ActionContext, type PlannedItem } from '../../action';
import { sentences } from '../../confirmation';
import type { ActionParts } from '../parts';
import { needing } from './capability';
import { nameOf } from './entry';
import { placesOf } from './reconcile';
import { rateArgument } from './selection';
import { takeStep } from './stepping';

const mostBuffered = { messages: 1000, bytes: 16 * 1024 * 1024 };

/** A message of the copy that is to go back. `item` is its place in the job that removed it. */
type Wanted = PlannedItem & Omit<CopiedMessage, 'raw'> & { doubtful: boolean };

export const restore = ({ copies, store }: ActionParts): Action =>
  defineAction({
    ...needing('restore'),
    name: 'restore',
    words: { label: 'Restore', verb: 'restore', done: 'restored' },
    arguments: { job: nameArgument, queue: z.string().nullable(), ratePerSecond: rateArgument },
    flag: 'manage',
    reason: 'guarded',
    onJob: true,
    about: ({ queue, job }) => ({ queue, subject: job }),
    async plan(context, { job: id }) {
      const { session, signal } = context;
      const writes = context.writes.messages;
      if (!restores(writes))
        throw new QueuescopeError('unsupported', `${session.identity.product} cannot put messages back.`);
      const { queues } = await copies.manifest(id);
      const earlier = await restoredBefore(store, id);
      const wanted = await wantedOf(context, { copies, store }, id, queues, earlier);
      const live = wanted.filter(({ skip }) => !skip);
      const missing: Queue[] = [];
      const notes: string[] = [];
      for (const [place, queue] of queues.entries()) {
        const now = await find(context, queue, signal);
        const count = live.filter((each) => each.queue === place).length;
        if (!now) missing.push(queue);
        else if (count > 0) notes.push(...(await writes.assessRestore(now, count, signal)).notes);
      }
      if (live.length === 0 && missing.length === 0) {
        const why =
          earlier.size > 0
            ? 'Its messages have been restored already.'
            : 'It removed none of the messages that it copied.';
        throw new QueuescopeError('invalid-input', `There is nothing to restore from the job ${id}. ${why}`);
      }
      const doubtful = live.filter((each) => each.doubtful).length;
      return {
        title: `Restore ${plural(live.length, 'message')} to ${listOf(queues.map(nameOf))}`,
        notes: sentences(
          missing.length > 0 &&
            `${listOf(missing.map(nameOf))} no longer ${missing.length > 1 ? 'exist' : 'exists'}, and will be made again as before.`,
          'They go back in their order, behind what is waiting now, and no other queue gets them. They keep their ids and times, so one that has expired since is left out.',
          doubtful > 0 &&
            `${plural(doubtful, 'message')} left the queue while the job's outcome was in doubt. Any that a consumer took will be repeated.`,
          ...notes,
        ),
        items: wanted,
        chosen: 'a safety copy',
        needs: queues.map(({ name }) => ({ on: name, flag: 'manage', purpose: 'Restore' })),
        async run(job) {
          const lock = await copies.lock(id);
          try {
            if ((await restoredBefore(store, id)).size !== earlier.size) {
              throw new QueuescopeError('unsafe', 'Another job has restored from this copy since the preview.');
            }
            for (const queue of missing)
              await job.attempt([], (signal) => writes.recreateQueue(queue, signal).then(() => []));
            await putBack(context, writes, job, { queues, wanted, messages: copies.read(id) });
          } finally {
            await lock.release();
          }
        },
      };
    },
  });

async function find({ reads }: ActionContext, { name, scope }: Queue, signal: AbortSignal): Promise<Queue | undefined> {
  const found = await settle(reads.inventory.queue(name, signal, scope ?? null));
  return !found.ok && found.error.kind === 'not-found' ? undefined : unwrap(found);
}

/** By ref, the items that an earlier restore of this copy put back, or may have. */
async function restoredBefore(store: JobStore, id: string): Promise<Map<string, JobItem>> {
  const items = new Map<string, JobItem>();
  for (const job of await store.list()) {
    if (job.action !== 'restore' || job.subject !== id || job.dryRun) continue;
    const { ledger } = await store.open(job.id);
    for (const item of ledger.find({ outcomes: ['done', 'unknown'] }).items) items.set(item.ref, item);
  }
  return items;
}

/** Only what the job took away: a copy is made before the job knows how far it will get. */
async function wantedOf(
  context: ActionContext,
  { copies, store }: Pick<ActionParts, 'copies' | 'store'>,
  id: string,
  queues: readonly Queue[],
  earlier: Map<string, JobItem>,
): Promise<Wanted[]> {
  const { job, ledger } = await store.open(id);
  if (job.endedAt === null)
    throw new QueuescopeError('invalid-input', 'That job is still running.', {
      nextStep: 'Wait for it, or cancel it.',
    });
  if (job.broker !== context.session.identity.id) {
    throw new QueuescopeError('unsafe', 'This copy was taken from another broker than the connection now leads to.');
  }
  const wanted: Wanted[] = [];
  for await (const { item, queue } of copies.read(id)) {
    const { outcome, messageId, brokerId, target } = ledger.item(item);
    const ref = `${id}.${item}`;
    const before = earlier.get(ref)?.outcome;
    // A message that was moved is not missing.
    if (outcome === 'skipped' || (outcome === 'done' && target !== undefined) || before === 'done') continue;
    const skip = before && 'an earlier restore was cut off, and may have put it back';
    wanted.push({
      item,
      queue,
      ref,
      messageId,
      brokerId,
      target: queues[queue]?.name,
      skip,
      doubtful: outcome !== 'done',
    });
  }
  const stayed = new Set<Wanted>();
  for (const [place, queue] of queues.entries()) {
    const doubtful = wanted.filter((each) => each.doubtful && each.queue === place);
    if (doubtful.length === 0 || !(await find(context, queue, context.signal))) continue;
    const places = await placesOf(
      context,
      queue.name,
      new Set(doubtful.map(({ brokerId = '' }) => brokerId)),
      queue.scope,
    );
    for (const each of doubtful) if (places.has(each.brokerId ?? '')) stayed.add(each);
  }
  return wanted.filter((each) => !stayed.has(each));
}

async function putBack(
  context: ActionContext,
  writes: Restoring,
  job: JobRun,
  {
    queues,
    wanted,
    messages,
  }: { queues: readonly Queue[]; wanted: readonly Wanted[]; messages: AsyncIterable<CopiedMessage> },
): Promise<void> {
  const indexOf = new Map<number, number>();
  const breathe = breather(job.signal);
  for (const [index, { item, skip }] of wanted.entries()) {
    if (!skip) indexOf.set(item, index);
    await breathe();
  }
  const buffer: (CopiedMessage & { index: number })[] = [];
  let bytes = 0;
  const step = async () => {
    const offered = buffer.slice(0, await job.turn(buffer.length));
    const copied = queues[offered[0]?.queue ?? 0];
    const queue = copied && (await find(context, copied, job.signal));
    if (!queue) throw new QueuescopeError('not-found', `The queue ${copied?.name} no longer exists.`);
    const prepared = await writes.prepareRestore(
      queue,
      offered.map(({ raw }) => raw),
      job.signal,
    );
    const taken = buffer.splice(0, Math.max(1, prepared.count));
    for (const { raw } of taken) bytes -= raw.length;
    await takeStep(
      job,
      taken.map(({ index }) => index),
      prepared,
    );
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
