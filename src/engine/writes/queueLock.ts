/** Keeps other jobs, and where need be consumers, away from a queue while a job works on it. */
import { recover, unsafe } from '../../base/errors';
import type { Queue } from '../../model/topology';
import { sentenceOf } from '../../model/capabilities/unavailable';
import type { JobRun } from '../jobs/runner';
import type { ActionContext } from './action';

/** What to do about consumers. `refuse` is for work that they would harm, where the confirmation spoke of no pause. */
export type Consumers = 'allow' | 'pause' | 'refuse';

export function reread({ reads }: ActionContext, { name, scope }: Queue, signal: AbortSignal): Promise<Queue> {
  return reads.inventory.queue(name, signal, scope ?? null);
}

export function ifFound(read: Promise<Queue>): Promise<Queue | undefined> {
  return read.catch(recover(undefined, 'not-found'));
}

/** For the confirmation of any job that passes `pause`, since a queue that is paused now may be running by then. */
export const pauseNote = ({ name, paused }: Queue, when: string): string =>
  `${name} is paused ${paused ? 'now. If it is resumed meanwhile, it is paused again ' : ''}${when}.`;

export const isConsumed = ({ consumerCount, paused }: Queue): boolean => Boolean(consumerCount) && !paused;

/**
 * Why a job cannot pause this queue, as a sentence, or `null`. A pause that survives a broker restart is too risky to
 * use.
 */
export async function whyNoPause({ writes, signal }: ActionContext, queue: Queue): Promise<string | null> {
  const { administration } = writes;
  if (!administration?.setPaused || administration.pauseAlwaysLasts) return 'This broker cannot pause it for a moment.';
  for (const change of ['pause', 'resume'] as const) {
    const unavailableReason = await administration.unavailableReason?.(change, queue, signal);
    if (unavailableReason) return sentenceOf(unavailableReason);
  }
  return null;
}

/**
 * Runs `work` with the queue locked against other jobs, and paused if `consumers` says so. If `work` rejects, the queue
 * stays paused until the interrupted step has been reconciled.
 */
export function withQueueLocked<T>(
  context: ActionContext,
  job: JobRun,
  queue: Queue,
  consumers: Consumers,
  work: () => Promise<T>,
  patienceMs?: number,
): Promise<T> {
  const guarded = async () => {
    if (consumers === 'allow' || !isConsumed(await reread(context, queue, job.signal))) return work();
    if (consumers === 'refuse') {
      const problem = `A consumer has attached to ${queue.name} since the preview, and could take a message twice.`;
      throw unsafe(problem, 'Resume the job, which then pauses the queue.');
    }
    await job.setPaused([...new Set([...job.paused, queue.name])]);
    await setPaused(context, queue, true);
    const result = await work();
    await setPaused(context, queue, false);
    await job.setPaused(job.paused.filter((name) => name !== queue.name));
    return result;
  };
  return job.alone(queue.name, guarded, patienceMs);
}

/** A broker swallows the failure of either call, so the state is read back. */
export async function setPaused(context: ActionContext, queue: Queue, paused: boolean): Promise<void> {
  const signal = AbortSignal.timeout(60_000);
  await context.writes.administration?.setPaused?.(queue, paused, false, signal);
  if ((await reread(context, queue, signal)).paused === paused) return;
  throw unsafe(`${queue.name} could not be ${paused ? 'paused' : 'resumed'}.`);
}
