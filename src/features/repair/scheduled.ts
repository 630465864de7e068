import { done } from '../../model/job';
import type { Queue } from '../../model/topology';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext } from '../../engine/writes/action';
import { indices } from '../../engine/writes/steps';
import { singleMessages } from './capability';
import { assign, defineMessageAction } from './declaration';
import { howMany, nameOf } from './entry';
import { reconcileDelivery } from './reconcile';
import { uncertainUnless } from './stepping';
import { cannotTell } from './selection';

const irreversible = 'A message that is delivered early cannot be scheduled again.';

export const deliverNow = defineMessageAction({
  name: 'deliverNow',
  title: 'Deliver Scheduled Messages Now…',
  description: 'Delivers scheduled messages early.',
  icon: 'run',
  order: 50,
  group: '2_scheduled@1',
  buttonAt: { matching: true, message: true, messageRows: true },
  kind: 'deliver-now',
  words: { label: 'Deliver Now', verb: 'deliver', done: 'delivered' },
  arguments: {},
  places: ['scheduled'],
  flag: 'manage',
  reason: 'always',
  reconcile: reconcileDelivery,
  async intend(context, queue, { entries, undecided }, { selector = '', limit, ratePerSecond }) {
    if (undecided === undefined) {
      const { notes } = await assign(context, queue, entries, { kind: 'deliver-now' });
      return {
        title: `Deliver ${howMany(context, entries, 'scheduled message')} of ${nameOf(queue)} now`,
        notes: [irreversible, ...notes],
      };
    }
    if (!singleMessages(context).writes.deliverMatching || limit !== undefined || ratePerSecond !== undefined) {
      throw cannotTell(undecided, 'Pick the rows, or go without a limit and a rate.');
    }
    return {
      title: `Deliver the matching scheduled messages of ${nameOf(queue)} now`,
      notes: [
        `How many match cannot be told, because ${undecided}. The broker chooses them when the job runs.`,
        irreversible,
      ],
      items: null,
      run: (job) => deliverMatching(context, job, queue, selector),
    };
  },
});

/** The messages that left the scheduled list before their due time are those that the broker delivered. */
async function deliverMatching(context: ActionContext, job: JobRun, queue: Queue, selector: string): Promise<void> {
  const { writes, browsing } = singleMessages(context);
  const list = async (signal: AbortSignal) => (await browsing.scheduled?.(queue, signal)) ?? [];
  await job.turn(1);
  const before = await list(job.signal);
  let delivered = 0;
  const write = async (signal: AbortSignal) => {
    await writes.deliverMatching?.(queue, selector, signal);
    const left = new Set((await list(signal)).map(({ row }) => row.brokerId));
    delivered = before.filter(({ row, due }) => !left.has(row.brokerId) && (due ?? Infinity) > Date.now()).length;
    return done;
  };
  // One item stands for them all until their number is known.
  await job.resize(1);
  await job.attempt([0], (signal) => uncertainUnless(['not-permitted', 'unsafe'], write(signal)));
  await job.resize(delivered);
  await job.settle(indices(0, delivered), done);
  job.note('The broker gives no count. This one is of the messages that left the schedule early.');
}
