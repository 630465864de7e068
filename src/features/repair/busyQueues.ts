/** Consumers go on while a confirmation is open, and would take what was previewed before the job could. */
import { unsafe } from '../../base/errors';
import type { Queue } from '../../model/topology';
import type { JobRun } from '../../engine/jobs/runner';
import { forBothButtons, type ActionContext, type Plan, type WriteOptions } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { withQueueLocked, isConsumed, pauseNote, whyNoPause, reread } from '../../engine/writes/queueLock';
import { JobRedactor } from '../../engine/writes/redactor';
import { requireAtMost } from '../../engine/writes/terms';

/** A job that would take longer than this does not pause its queues. */
const longestPauseSeconds = 60;

export interface Busy extends Pick<WriteOptions, 'at' | 'ratePerSecond'> {
  queues: readonly Queue[];
  /** For a job on whatever is waiting, or on the first so many. */
  planAgain?: (context: ActionContext) => Promise<Plan>;
}

/**
 * Wraps a plan so that it pauses those of its queues that have consumers, if it may, and selects its messages again if
 * consumers have taken some.
 */
export async function keepingUp(context: ActionContext, plan: Plan, busy: Busy): Promise<Plan> {
  const { at, ratePerSecond, planAgain } = busy;
  const count = typeof plan.items === 'number' ? plan.items : (plan.items?.length ?? 0);
  const isShort = count / (ratePerSecond ?? Infinity) <= longestPauseSeconds;
  const consumed = busy.queues.filter(({ consumerCount }) => consumerCount).sort((a, b) => (a.name < b.name ? -1 : 1));
  const paused: Queue[] = [];
  for (const queue of isShort ? consumed : []) if (!(await whyNoPause(context, queue))) paused.push(queue);
  const moving = planAgain ? consumed.filter(isConsumed) : [];
  const notes = sentences(
    ...(at === undefined
      ? paused.map((queue) => pauseNote(queue, 'while the job runs'))
      : [isShort && 'If the queue has consumers then, it is paused while the job runs.']),
    moving.length > 0 &&
      'If consumers take some messages before it starts, the job chooses again, new arrivals included.',
  );

  const runAfresh = async (job: JobRun, confirmed: Plan, pick: (fresh: Plan) => Plan) => {
    let hasMoved = false;
    for (const queue of moving) {
      const now = await reread(context, queue, job.signal);
      hasMoved ||= now.acknowledged !== queue.acknowledged || now.deliveringCount !== queue.deliveringCount;
    }
    if (!hasMoved || !planAgain) return confirmed.run(job);
    job.busyWith('Listing what is waiting now');
    const fresh = pick(await planAgain({ ...context, signal: job.signal }));
    const known = new Set(confirmed.destinations);
    if (fresh.button !== confirmed.button || fresh.destinations?.some((name) => !known.has(name))) {
      throw unsafe('What is waiting now cannot be dealt with as the confirmation said.', 'Start again.');
    }
    requireAtMost(context, fresh);
    await job.replan(fresh.title, await new JobRedactor(context.session.profile).items(fresh, job.signal));
    return fresh.run(job);
  };
  return forBothButtons(plan, (confirmed, pick) => ({
    pauses: paused,
    notes: sentences(...confirmed.notes, notes.join(' ')),
    run: (job) =>
      paused.reduceRight(
        (inner, queue) => () => withQueueLocked(context, job, queue, 'pause', inner),
        () => runAfresh(job, confirmed, pick),
      )(),
  }));
}
