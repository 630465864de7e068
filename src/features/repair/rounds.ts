/** Where the broker's memory shows only the head of a queue, a job on all of it lists more as the head goes. */
import { unsafe } from '../../base/errors';
import { formatCount } from '../../base/text';
import type { JobRun } from '../../engine/jobs/runner';
import { forBothButtons, type ActionContext, type Plan } from '../../engine/writes/action';
import { JobRedactor } from '../../engine/writes/redactor';
import type { ChosenMessage } from './entry';

export interface Round {
  plan: Plan;
  /** From the job's first item on, so with a skipped one in place of each that an earlier round had. */
  entries: readonly ChosenMessage[];
}

const unlisted = {};

/** `rest` is how many lie behind the first round's messages. */
export function inRounds(
  context: ActionContext,
  first: Round,
  rest: number,
  planNext: (context: ActionContext) => Promise<Round>,
): Plan {
  const total = first.entries.length + rest;
  const run = async (job: JobRun, confirmed: Plan, pick: (plan: Plan) => Plan) => {
    const seen = new Set<string>();
    for (let { entries } = first, plan = confirmed, before = 0; entries.length > before;) {
      await plan.run(job);
      for (const { row } of entries.slice(before)) seen.add(row.brokerId);
      if ((before = entries.length) >= total) return;
      job.busyWith('Listing the next messages');
      const round = { before, seen, most: total - before, destinations: confirmed.destinations };
      const next = await planNext({ ...context, signal: job.signal, round });
      [entries, plan] = [next.entries, pick(next.plan)];
      if ((plan.button ?? confirmed.button) !== confirmed.button)
        throw unsafe('The next messages cannot be dealt with as the confirmation said.');
      const items = await new JobRedactor(context.session.profile).items(plan, job.signal);
      await job.identify(before, typeof items === 'number' ? [] : (items?.slice(0, entries.length - before) ?? []));
    }
    job.note('No more messages came within reach.');
  };
  const listed = first.entries.length;
  const own = typeof first.plan.items === 'number' ? [] : (first.plan.items ?? []);
  const items = own.concat(new Array<object>(rest).fill(unlisted));
  return forBothButtons(first.plan, (confirmed, pick) => ({
    notes: [
      ...confirmed.notes,
      `The broker's memory shows only the first ${formatCount(listed)} for now. As they go, the job lists the next and does the same with those.`,
    ],
    items,
    request: { ...confirmed.request, inRounds: true },
    run: (job) => run(job, confirmed, pick),
  }));
}
