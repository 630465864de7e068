/** A retry in steps: one message to each queue, twenty more, and then the rest, for as long as none comes back. */
import { recover, unsafe, type QueuescopeError } from '../../base/errors';
import { formatCount, listOf, plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import { sleep } from '../../base/waiting';
import type { Queue } from '../../model/topology';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { isConsumed } from '../../engine/writes/queueLock';
import { isLive, type ChosenMessage } from './entry';
import { SentMessages, targetOf } from './sent';
import { stepThrough, type Stepping } from './stepping';
import { deadLetterAddresses, type Loss, settleMs, Verdicts } from './verdicts';

export const usualRatePerSecond = 50;
/** How many messages each queue has had when the job waits for a verdict. */
const trials = [1, 21];
const lookEveryMs = { first: 100, most: 1000 };
/** Looking for returns takes no more than this share of the job's time. */
const lookingShare = 0.2;

export interface SteppedRetry {
  source: Queue;
  targets: readonly Queue[];
  entries: readonly ChosenMessage[];
  originProperty: string | undefined;
}

/** For the confirmation. It rejects where a failure would look like a success. */
export async function stepNotes(context: ActionContext, { targets, entries, originProperty }: SteppedRetry) {
  if (targets.length === 0) return [];
  const addresses = originProperty ? [] : await deadLetterAddresses(context, targets);
  const discarding = targets.filter((_, at) => addresses[at] === null).map(({ name }) => name);
  if (discarding.length > 0) {
    throw unsafe(
      `A message that fails in ${listOf(discarding)} is discarded, so a retry in steps could not tell a failure from a success.`,
      'Give that queue a dead-letter address first.',
    );
  }
  const count = entries.filter(isLive).length + (context.unlisted ?? 0);
  const each = targets.length > 1 ? ' to each queue' : '';
  const [first, second] = trials.map((most) => count > most * targets.length);
  const later = second
    ? ' Then it sends 20, waits again, and sends the rest.'
    : first
      ? ' Then it sends the rest.'
      : '';
  const failure = originProperty
    ? `a new dead letter names ${each ? 'one of these queues' : 'that queue'}`
    : 'one comes back as a dead letter';
  const patience = formatDuration(context.settings.verdictSeconds * 1000);
  const idle = targets
    .filter((queue) => !isConsumed(queue))
    .map(({ name, paused }) => (paused ? `${name} (paused)` : name));
  return sentences(
    `It sends one message${each} and waits for it to leave that queue.${later} It stops if ${failure}, if one may have expired or been dropped, or after ${patience} without a verdict. The waits add to the time below.`,
    idle.length > 0 &&
      `Nothing consumes from ${listOf(idle)} now. Unless that changes in time, the job stops with one message waiting there.`,
  );
}

/** A job in rounds takes its steps once, so each round goes on from what the earlier ones sent. */
const underWay = new WeakMap<JobRun, { sent: SentMessages; verdicts: Verdicts }>();

export async function retryInSteps(given: ActionContext, job: JobRun, retry: SteppedRetry, keeping?: Stepping) {
  const context = { ...given, signal: job.signal };
  const { source, targets, entries, originProperty } = retry;
  const sent = underWay.get(job)?.sent ?? new SentMessages(originProperty);
  const verdicts = underWay.get(job)?.verdicts ?? new Verdicts(context, sent);
  underWay.set(job, { sent, verdicts });
  // An application's dead letters that were moved aside come back to the queue that they were moved from.
  const formerHomes = originProperty ? entries.flatMap(({ row }) => row.origin?.queue ?? []) : [];
  await verdicts.watch(targets, new Set([source.name, ...formerHomes]));
  const left = new Set(entries.filter(isLive));
  const send = async (some: ReadonlySet<ChosenMessage>, watch?: Stepping['watch']) => {
    await stepThrough(context, job, entries, { ...keeping, watch, onDone: sent.add, only: some });
    for (const entry of some) left.delete(entry);
  };
  const stopIfReturned = async () => {
    const returns = await verdicts.returns();
    if (returns.size > 0) throw cameBack(returns, sent);
  };
  const stopIfFailed = async () => {
    // Read first, so that a message which fails meanwhile is reported as a return.
    const loss = await verdicts.anyLoss();
    await stopIfReturned();
    if (loss) throw loss.own ? dropped(loss.queue) : mayBeLost(loss);
  };
  const awaitVerdict = async () => {
    await untilGone(context, job, { targets, verdicts, stopIfReturned });
    await stopIfFailed();
    job.note(`The first ${sent.size === 1 ? 'message' : formatCount(sent.size)} left the queue and did not come back.`);
  };

  for (const most of trials) {
    const before = sent.size;
    // One that has left the source meanwhile is no trial, so the next takes its place.
    for (let some; (some = nextOf(left, (target) => most - sent.countTo(target))).size > 0;) await send(some);
    if (sent.size === before) continue;
    if (left.size > 0) await awaitVerdict();
    // With nothing left to hold back, a Cancel only ends the wait.
    else return awaitVerdict().catch(recover(undefined, 'cancelled'));
  }
  let lookAt = 0;
  await send(left, async () => {
    const startedAt = performance.now();
    if (startedAt < lookAt) return;
    await stopIfFailed();
    lookAt = startedAt + Math.max(settleMs, (performance.now() - startedAt) / lookingShare);
  });
  await sleep(settleMs, job.signal).then(stopIfFailed).catch(recover(undefined, 'cancelled'));
}

/** The first entries of each target, as many as it has `room` for. */
function nextOf(left: Iterable<ChosenMessage>, room: (target: string) => number): Set<ChosenMessage> {
  const taken = new Map<string, number>();
  const some = new Set<ChosenMessage>();
  for (const entry of left) {
    const target = targetOf(entry);
    const count = taken.get(target) ?? 0;
    if (count >= room(target)) continue;
    taken.set(target, count + 1);
    some.add(entry);
  }
  return some;
}

/** Each verdict that comes gives the others their time anew. */
async function untilGone(
  { settings }: ActionContext,
  job: JobRun,
  watch: { targets: readonly Queue[]; verdicts: Verdicts; stopIfReturned: () => Promise<void> },
): Promise<void> {
  const patienceMs = settings.verdictSeconds * 1000;
  let [fewest, deadline, wasClear, activity] = [Infinity, performance.now() + patienceMs, false, ''];
  for (let pause = lookEveryMs.first; ; pause = Math.min(lookEveryMs.most, pause * 1.5)) {
    const startedAt = performance.now();
    const states = [];
    for (const target of watch.targets) states.push(await watch.verdicts.openOn(target));
    await watch.stopIfReturned();
    const waiting = states.filter(({ open }) => open !== 0);
    const [first] = waiting;
    if (!first && wasClear) {
      const dropping = states.find(({ queue }) => watch.verdicts.hasDropped(queue));
      if (dropping) throw dropped(dropping.queue);
      return;
    }
    wasClear = !first;
    const open = waiting.reduce((sum, each) => sum + (each.open ?? Infinity), 0);
    if (open < fewest) [fewest, deadline] = [open, performance.now() + patienceMs];
    if (first) {
      const { name, paused, consumerCount } = first.queue;
      const awaited = paused
        ? `${name} to be resumed`
        : consumerCount
          ? `the verdict on ${name}`
          : `a consumer on ${name}`;
      if (awaited !== activity) job.busyWith(`Waiting for ${(activity = awaited)}`);
      if (performance.now() > deadline) throw noVerdict(first.queue, first.open, patienceMs);
    }
    // A deep target is slow to list, and gets as long a rest.
    await sleep(first ? Math.max(pause, performance.now() - startedAt) : settleMs, job.signal);
  }
}

function cameBack(returns: ReadonlyMap<string, number>, sent: SentMessages): QueuescopeError {
  const shares = listOf([...returns].map(([name, count]) => `${formatCount(count)} from ${name}`));
  const what = sent.originProperty ? 'new dead letters name a queue that it sent to' : 'its messages failed again';
  return unsafe(
    `The retry stopped after ${plural(sent.size, 'message')}, because ${what}: ${shares}.`,
    'Fix the consumer first. Resuming the job starts with one message again.',
  );
}

function dropped({ name }: Queue): QueuescopeError {
  return unsafe(
    `The retry stopped, because a message left ${name} without being accepted: it expired, or failed and was not kept.`,
    "Check that queue's expiry and dead-letter settings before you resume the job.",
  );
}

function mayBeLost({ queue, counter }: Loss): QueuescopeError {
  const fate = counter === 'expired' ? 'expired' : 'failed';
  return unsafe(
    `The retry stopped, because a message ${fate} on ${queue.name} and was not found again, so it may have been a retried one.`,
    "Check that queue's expiry and dead-letter settings, then resume the job or retry without steps.",
  );
}

function noVerdict({ name, paused, consumerCount }: Queue, open: number | null, patienceMs: number): QueuescopeError {
  const why = paused ? 'is paused' : consumerCount ? 'has a consumer that has not finished' : 'has no consumer';
  const state =
    open === null
      ? `${name} is too deep for the broker to list what became of them`
      : `${name} ${why}, and still holds ${plural(open, 'retried message')}`;
  return unsafe(
    `The retry stopped after ${formatDuration(patienceMs)} without a verdict: ${state}.`,
    'Resume the job once the consumer works, or raise queuescope.writes.verdictSeconds.',
  );
}
