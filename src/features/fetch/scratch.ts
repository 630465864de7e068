/** What the actions that work through a scratch queue share. */
import * as z from 'zod';
import { settle, unexpectedReply, unsupported } from '../../base/errors';
import type { Fetching } from '../../model/capabilities/fetching';
import { untried } from '../../model/job';
import type { JobRun } from '../../engine/jobs/runner';
import type { Action, ActionContext, Plan } from '../../engine/writes/action';

const requestSchema = z.object({ scratch: z.string() });
const removalMs = 30_000;

export function fetchingOf({ writes, session }: ActionContext): Fetching {
  if (writes.fetching) return writes.fetching;
  throw unsupported(`This connection to ${session.identity.product} needs no scratch queue, or can read none.`);
}

/** Spread the result into an action's declaration. */
export const throughScratchQueue = {
  flag: 'manage',
  reason: 'guarded',
  offered: ({ fetching }) => fetching !== undefined,
  reconcile: (_context, _job, items) => Promise.resolve(items.map(() => untried('not done: the job was cut off'))),
  async cleanUp(context, { request }) {
    const { scratch } = requestSchema.parse(request);
    const wasThere = await fetchingOf(context).remove(scratch, context.signal);
    return wasThere ? `Its scratch queue ${scratch} had been left behind, and was removed.` : null;
  },
} satisfies Partial<Action>;

/** The part of a plan that runs `work` with the name of a scratch queue, and then removes that queue however it ends. */
export function withScratchQueue(
  context: ActionContext,
  work: (job: JobRun, scratch: string) => Promise<void>,
): Pick<Plan, 'request' | 'run'> & { removal: string } {
  const fetching = fetchingOf(context);
  const scratch = fetching.scratchName();
  const later = context.engine.host.isBrief ? 'by the next fetch or proof from here' : 'when this editor next connects';
  return {
    request: { scratch },
    removal: `The scratch queue, ${scratch}, is removed at the end, or after a crash ${later}. Of the broker’s clients, only those with this connection’s username can read it.`,
    async run(job) {
      const outcome = await settle(work(job, scratch));
      const removal = await settle(fetching.remove(scratch, AbortSignal.timeout(removalMs)));
      if (!removal.ok) {
        const problem = `The scratch queue ${scratch} could not be removed. ${removal.error.problem}`;
        throw unexpectedReply(problem, `It is tried again ${later}.`);
      }
      if (!outcome.ok) throw outcome.error;
    },
  };
}
