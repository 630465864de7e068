import { accessRefusal } from '../../model/connection/access';
import type { ConnectionProfile } from '../../model/connection/profile';
import { exposureRefusal, policyRefusal } from '../../model/connection/writePolicy';
import { QueuescopeError } from '../../base/errors';
import type { Action, ActionContext, Plan, WriteOptions } from './action';

/** `onlyReads` is for a copy to another connection. */
export type WriteSubject = ReturnType<Action['about']> & { onlyReads?: boolean };

export function subjectOf(action: Action, args: WriteOptions): WriteSubject {
  const goesElsewhere = args.targetConnection !== undefined || action.targetConnections !== undefined;
  return { ...action.about(args), onlyReads: action.copies === true && goesElsewhere };
}

/** Why the policy or the access rules forbid a write. With its plan, that covers all that the write touches. */
export function refusalOf(
  profile: ConnectionProfile,
  action: Action,
  { queue, subject, onlyReads }: WriteSubject,
  plan?: Pick<Plan, 'needs' | 'destinations'>,
): QueuescopeError | null {
  const name = queue ?? subject;
  const own = name === undefined ? [] : [{ on: name, flag: action.flag, purpose: action.words.label }];
  const refusals = [
    onlyReads && profile.policy === 'read-only' ? null : policyRefusal(profile),
    ...[...own, ...(plan?.needs ?? [])].map(({ on, flag, purpose }) => accessRefusal(profile, on, flag, purpose)),
    ...(plan?.destinations ?? []).map((target) => (queue === null ? null : exposureRefusal(profile, queue, target))),
  ];
  return refusals.find((refusal) => refusal !== null) ?? null;
}

/** Access rules cannot be applied to queues that the broker forwards to by a rule that it does not show. */
export async function requireKnownReach(
  { session, writes, signal }: ActionContext,
  needs: Plan['needs'] = [],
): Promise<void> {
  const { access, name } = session.profile;
  if (access.every((rules) => rules.length === 0)) return;
  for (const queue of new Set(needs.filter(({ flag }) => flag === 'send').map(({ on }) => on))) {
    if ((await writes.sending?.forwardsUnseen?.(queue, signal)) !== true) continue;
    const problem = `${queue} forwards to queues that the broker does not name, so the access rules of ${name} cannot be applied to them.`;
    throw new QueuescopeError(
      'policy',
      problem,
      'Set "configFile" in the connection, or name the queue that is to get them.',
    );
  }
}
