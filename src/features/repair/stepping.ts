import { setTimeout as sleep } from 'node:timers/promises';
import type { Keeper, MessageOperation, PreparedStep, StepResult } from '../../model/capabilities/messageWrites';
import { toQueuescopeError, unexpectedReply, unsafe, type ErrorKind } from '../../base/errors';
import { leftToOther, type Trace } from '../../model/job';
import type { Queue } from '../../model/topology';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext } from '../../engine/writes/action';
import { setPaused, withQueueLocked } from '../../engine/writes/queueLock';
import { keptKeyOf, traceTo } from '../../engine/writes/tracing';
import { singleMessages } from './capability';
import type { ChosenMessage } from './entry';

/** How far ahead a step looks for messages that go the same way as the first. */
const lookAhead = 5000;
/** Paged messages come within reach a moment after those ahead of them have gone. */
const reachPatienceMs = 1500;
/** A job that moves the other way may hold the target, and be waiting for the source. */
const targetPatienceMs = 30_000;

export type Placed = [index: number, entry: ChosenMessage];
const indicesOf = (some: readonly Placed[]) => some.map(([index]) => index);

/** A write that rejects may have done any part of its work, unless its error is of one of these kinds. */
export async function uncertainUnless<T>(kinds: readonly ErrorKind[], write: Promise<T>): Promise<T> {
  try {
    return await write;
  } catch (cause) {
    const error = toQueuescopeError(cause);
    if (kinds.includes(error.kind) || ['unreachable', 'timeout', 'refused'].includes(error.kind)) throw error;
    // The text of a broker's exception can hold the message or filter that it concerns.
    const { code } = error;
    const problem =
      error.kind === 'broker' ? `The broker answered with an error${code ? ` (${code})` : ''}.` : error.problem;
    throw unexpectedReply(problem, { cause, code });
  }
}

/** Rejects after a step with a failed or unknown result, since whatever caused that would meet the next one too. */
export async function takeStep(
  job: JobRun,
  items: readonly number[],
  step: PreparedStep,
  trace?: Trace,
): Promise<StepResult[]> {
  let results: StepResult[] = [];
  const send = async (signal: AbortSignal) => (results = await uncertainUnless(['not-permitted'], step.send(signal)));
  await job.attempt(items, send, trace);
  const doubt = results.find(({ outcome }) => outcome === 'unknown');
  const problem = doubt ?? results.find(({ outcome }) => outcome === 'failed');
  if (!problem) return results;
  const stopped = `The job stopped at a message because ${problem.reason?.replace(/\.$/, '')}.`;
  throw doubt ? unexpectedReply(stopped) : unsafe(stopped);
}

export const copiesFirst = (operation?: MessageOperation): boolean =>
  operation !== undefined && 'target' in operation && operation.copiesFirst === true;

export interface Stepping {
  /** Runs before each step, and may stop the job. */
  watch?: () => Promise<void>;
  onDone?: (entry: ChosenMessage) => void;
  /** The others are left pending. */
  only?: ReadonlySet<ChosenMessage>;
  /** With this, a scheduled message goes only once the safety copy has it, and so do a step's `contents`. */
  keeperOf?: (queue: Queue) => Keeper;
  /** Takes the leading entries to a target that the adapter cannot reach, and gives a result for each of those. */
  transfer?: (target: Queue, offered: readonly Placed[]) => Promise<StepResult[]>;
}

/** Runs the operation of each entry that has one and is not skipped. */
export async function stepThrough(
  context: ActionContext,
  job: JobRun,
  entries: readonly ChosenMessage[],
  { watch, onDone, only, keeperOf, transfer }: Stepping = {},
): Promise<void> {
  let ahead: Placed[] = [];
  let next = 0;
  let progressAt = -Infinity;
  for (;;) {
    for (; next < entries.length && ahead.length < lookAhead; next++) {
      const entry = entries[next];
      if (entry?.operation && !entry.skip && (only?.has(entry) ?? true)) ahead.push([next, entry]);
    }
    const first = ahead[0]?.[1];
    if (!first?.operation) return;
    const { queue, place, operation } = first;
    const alike = ahead.filter(
      ([, each]) => each.operation === operation && each.queue === queue && each.place === place,
    );
    const offered = alike.slice(0, await job.turn(alike.length));
    await watch?.();
    const consumers = !copiesFirst(operation) ? 'allow' : queue.consumerCount ? 'pause' : 'refuse';
    const results = await withQueueLocked(context, job, queue, consumers, async (): Promise<StepResult[]> => {
      // Any other operation would put a half-moved message on a second queue, at once or through a restore.
      const staysOrGoes = operation.kind === 'remove' ? !keeperOf : ['copy', 'deliver-now'].includes(operation.kind);
      const claimed = staysOrGoes ? undefined : await job.halfMovedByOthers(queue.name);
      const isClaimed = ([, { row }]: Placed) => claimed?.has(row.brokerId) ?? false;
      const leaves = claimed?.has(first.row.brokerId) ?? false;
      const end = offered.findIndex((each) => isClaimed(each) !== leaves);
      const run = end < 0 ? offered : offered.slice(0, end);
      const step = () =>
        transfer && 'target' in operation
          ? transfer(operation.target, run)
          : oneStep(context, job, { queue, place, operation, keeperOf }, run);
      if (!leaves && 'target' in operation && operation.pausesTarget)
        return withQueueLocked(context, job, operation.target, 'pause', step, targetPatienceMs);
      if (!leaves) return step();
      await job.settle(indicesOf(run), leftToOther);
      return run.map(() => leftToOther);
    });
    const items = indicesOf(offered.slice(0, Math.max(1, results.length)));
    const succeeded = offered.filter((_, at) => results[at]?.outcome === 'done');
    for (const [, entry] of succeeded) onDone?.(entry);
    if (succeeded.length > 0) progressAt = performance.now();
    const isPatient = performance.now() - progressAt < reachPatienceMs;
    const finished = new Set(items.filter((_, at) => !(results[at]?.outOfReach && isPatient)));
    ahead = ahead.filter(([index]) => !finished.has(index));
    if (finished.size === 0) await letPagesIn(context, job, queue);
  }
}

/** A paused queue reads no pages, so a pause of the job's own is lifted while it waits for them. */
async function letPagesIn(context: ActionContext, job: JobRun, queue: Queue): Promise<void> {
  const holdsPause = job.paused.includes(queue.name);
  if (holdsPause) await setPaused(context, queue, false);
  await sleep(50, undefined, { signal: job.signal });
  if (holdsPause) await setPaused(context, queue, true);
}

/** What the entries of one step have in common. */
type StepKind = Pick<ChosenMessage, 'queue' | 'place'> & Stepping & { operation: MessageOperation };

/** Takes as many of the leading entries as the adapter allows. */
async function oneStep(
  context: ActionContext,
  job: JobRun,
  { queue, place, operation, keeperOf }: StepKind,
  offered: readonly Placed[],
): Promise<StepResult[]> {
  const { writes } = singleMessages(context);
  const rows = offered.map(([, { row }]) => row);
  const taking = place === 'scheduled' && keeperOf && writes.prepareTaking?.(queue, rows, keeperOf(queue), job.signal);
  const step = await (taking || writes.prepare(queue, operation, rows, job.signal));
  if (step.contents) await keeperOf?.(queue).keep(step.contents);
  const items = indicesOf(offered.slice(0, Math.max(1, step.count)));
  if (!('target' in operation) || !(operation.kind === 'copy' || copiesFirst(operation)))
    return takeStep(job, items, step);
  const trace = await traceTo(context, [operation.target], rows.slice(0, items.length).map(keptKeyOf), job.signal);
  const take = () => takeStep(job, items, step, trace);
  return operation.kind === 'copy' ? take() : job.copying(queue.name, take);
}
