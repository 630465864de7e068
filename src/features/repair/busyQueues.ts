/** Consumers go on while a confirmation is open, and would take what was previewed before the job could. */
import { QueuescopeError } from '../../base/errors';
import { listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { JobRun } from '../../engine/jobs/jobRun';
import type { ActionContext, Plan, WriteOptions } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { inCustody, isConsumed, whyNoPause, reread } from '../../engine/writes/custody';
import { JobRedactor } from '../../engine/writes/redactor';

/** A slower job leaves the consumers to their work. */
const longestPauseSeconds = 60;

export interface Busy extends Pick<WriteOptions, 'at' | 'ratePerSecond'> {
  queues: readonly Queue[];
  /** For a job on whatever is waiting, or on the first so many. */
  planAgain?: (context: ActionContext) => Promise<Plan>;
}

/** Has a plan pause those of its queues that have consumers, and choose its messages again if they have taken any. */
export async function keepingUp(context: ActionContext, plan: Plan, busy: Busy): Promise<Plan> {
  const { at, ratePerSecond, planAgain } = busy;
  const count = typeof plan.items === 'number' ? plan.items : (plan.items?.length ?? 0);
  const isShort = count / (ratePerSecond ?? Infinity) <= longestPauseSeconds;
  const consumed = busy.queues.filter(({ consumerCount }) => consumerCount).sort((a, b) => (a.name < b.name ? -1 : 1));
  const paused: Queue[] = [];
  for (const queue of isShort ? consumed : []) if (!(await whyNoPause(context, queue))) paused.push(queue);
  const [announced, moving] = [paused.filter(isConsumed).map(({ name }) => name), consumed.filter(isConsumed)];
  const notes = sentences(
    at !== undefined && isShort && 'If the queue has consumers then, it is paused while the job runs.',
    at === undefined &&
      announced.length > 0 &&
      `${listOf(announced)} ${announced.length > 1 ? 'are' : 'is'} paused while the job runs, so that consumers wait.`,
    at === undefined &&
      planAgain &&
      moving.length > 0 &&
      'If consumers have taken messages by then, the job chooses again among those that are waiting, later arrivals included.',
  );

  const runAfresh = async (job: JobRun, confirmed: Plan, pick: (fresh: Plan) => Plan | undefined) => {
    let hasMoved = false;
    for (const queue of planAgain ? moving : []) {
      const now = await reread(context, queue, job.signal);
      hasMoved ||= now.acknowledged !== queue.acknowledged || now.deliveringCount !== queue.deliveringCount;
    }
    if (!hasMoved || !planAgain) return confirmed.run(job);
    job.busyWith('Listing what is waiting now');
    const fresh = pick(await planAgain({ ...context, signal: job.signal }));
    const known = new Set(confirmed.destinations);
    if (!fresh || fresh.button !== confirmed.button || fresh.destinations?.some((name) => !known.has(name))) {
      throw new QueuescopeError('unsafe', 'What is waiting now cannot be dealt with as the confirmation said.', {
        nextStep: 'Start again.',
      });
    }
    await job.replan(fresh.title, await new JobRedactor(context.session.profile).items(fresh, job.signal));
    return fresh.run(job);
  };
  const wrap = (confirmed: Plan, pick: (fresh: Plan) => Plan | undefined): Plan => ({
    ...confirmed,
    notes: [...confirmed.notes, ...notes],
    run: (job) =>
      paused.reduceRight(
        (inner, queue) => () => inCustody(context, job, queue, 'pause', inner),
        () => runAfresh(job, confirmed, pick),
      )(),
  });
  const { otherwise } = plan;
  // A job that lists no messages takes whatever is there anyway.
  const isListed = Array.isArray(otherwise?.plan.items) && otherwise.plan.items === plan.items;
  const second = (fresh: Plan) => fresh.otherwise?.plan ?? fresh;
  return {
    ...wrap(plan, (fresh) => fresh),
    otherwise: otherwise && (isListed ? { ...otherwise, plan: wrap(otherwise.plan, second) } : otherwise),
  };
}
