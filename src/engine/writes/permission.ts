import { accessRefusal } from '../../model/connection/access';
import type { ConnectionProfile } from '../../model/connection/profile';
import { exposureRefusal, policyRefusal } from '../../model/connection/writePolicy';
import type { QueuescopeError } from '../../base/errors';
import type { Action, Plan } from './action';

/** Why the policy or the access rules forbid a write. With its plan, that covers all that the write touches. */
export function refusalOf(
  profile: ConnectionProfile,
  action: Action,
  { queue, subject }: ReturnType<Action['about']>,
  plan?: Pick<Plan, 'needs' | 'destinations'>,
): QueuescopeError | null {
  const name = queue ?? subject;
  const own = name === undefined ? [] : [{ on: name, flag: action.flag, purpose: action.words.label }];
  const refusals = [
    policyRefusal(profile),
    ...[...own, ...(plan?.needs ?? [])].map(({ on, flag, purpose }) => accessRefusal(profile, on, flag, purpose)),
    ...(plan?.destinations ?? []).map((target) => (queue === null ? null : exposureRefusal(profile, queue, target))),
  ];
  return refusals.find((refusal) => refusal !== null) ?? null;
}
