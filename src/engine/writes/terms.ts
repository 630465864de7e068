/** Holds a write to the terms on which a command line runs it. */
import { QueuescopeError } from '../../base/errors';
import { formatCount, plural } from '../../base/text';
import { placeOf } from '../../model/connection/writePolicy';
import type { Action, ActionContext, Plan, WriteOptions } from './action';

const refused = (problem: string, nextStep: string) => new QueuescopeError('policy', problem, nextStep);

export function requireAtMost({ engine }: ActionContext, { items, messages }: Plan): void {
  const most = engine.host.writeTerms?.mostMessages;
  if (most === undefined) return;
  const listed = typeof items === 'number' ? items : (items?.filter(({ skip }) => !skip).length ?? null);
  const count = messages === undefined ? listed : messages;
  if (count === null) {
    const problem = `The broker does not tell how many messages this would touch, so it may be over ${formatCount(most)}.`;
    throw refused(problem, 'Run it in a terminal, and confirm it there.');
  }
  if (count > most) {
    const problem = `This would touch ${plural(count, 'message')}, and at most ${formatCount(most)} may be touched.`;
    throw refused(problem, 'Choose fewer, or raise "atMost".');
  }
}

export function requireTerms(context: ActionContext, action: Action, args: WriteOptions, plan: Plan): void {
  const { profile } =
    [context, context.other].find((each) => each && each.session.profile.policy !== 'open')?.session ?? context.session;
  const terms = context.engine.host.writeTerms;
  if (!terms || !action.onMessages) return;
  if (terms.mostMessages === undefined) {
    if (!terms.confirmedInAdvance || profile.policy === 'open') return;
    const problem = `${action.words.label} on ${placeOf(profile)} needs a bound when nobody is asked.`;
    throw refused(problem, 'Give "atMost", the most messages that it may touch.');
  }
  const { limit = Infinity } = args as { limit?: number };
  if (args.at !== undefined && plan.selectsLater && limit > terms.mostMessages)
    throw refused('A scheduled job chooses its messages when it runs.', 'Give a "limit" that is within "atMost".');
  requireAtMost(context, plan);
}
