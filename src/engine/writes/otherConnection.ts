/** A write whose messages go to a queue on another connection. */
import { invalid, isKind, notFound, QueuescopeError, toQueuescopeError } from '../../base/errors';
import { listOf } from '../../base/text';
import { accessRefusal } from '../../model/connection/access';
import type { ConnectionProfile } from '../../model/connection/profile';
import { policyRefusal, takesWrites } from '../../model/connection/writePolicy';
import type { JobTarget } from '../../model/job';
import type { ReadSession } from '../connections/session';
import type { ReadSide } from '../readSide';
import type { Action, ActionContext, Plan, WriteOptions } from './action';

/** The connections that an action could take for its target. */
export function targetsFor(
  { registry, drivers }: ReadSide,
  action: Action,
  source: ConnectionProfile,
): ConnectionProfile[] {
  const takesPart = ({ kind }: ConnectionProfile) => drivers.some((driver) => driver.kind === kind && driver.carries);
  if (!('targetConnection' in action.arguments) || !takesPart(source)) return [];
  const all = registry.list().filter((each) => each.id !== source.id && takesPart(each) && takesWrites(each));
  return action.targetConnections?.(all) ?? all;
}

/** The connection that a new write's messages go to, or `undefined` for its own. */
export function targetOf(
  engine: ReadSide,
  action: Action,
  source: ConnectionProfile,
  { targetConnection }: WriteOptions,
) {
  const named = targetConnection === undefined ? undefined : engine.registry.byName(targetConnection);
  if (!action.targetConnections) return named?.id === source.id ? undefined : named;
  if (named?.id === source.id) throw invalid(`${action.words.label} needs another connection than "${source.name}".`);
  const usual = named ? [named] : targetsFor(engine, action, source);
  if (usual.length === 1) return usual[0];
  if (usual.length > 1) {
    const names = listOf(usual.map(({ name }) => `"${name}"`));
    throw invalid(`There are several development connections: ${names}.`, 'Name one with "targetConnection".');
  }
  throw notFound(
    'There is no development connection to send to.',
    'Give one the environment "development", or name one with "targetConnection".',
  );
}

export function otherOf({ other }: ActionContext): ActionContext {
  if (other) return other;
  throw new QueuescopeError('internal', 'This write has no target connection.');
}

/** Why the target's policy or access rules forbid it. */
export function targetRefusal(profile: ConnectionProfile, plan?: Pick<Plan, 'targetNeeds'>): QueuescopeError | null {
  const refusals = (plan?.targetNeeds ?? []).map(({ on, flag, purpose }) => accessRefusal(profile, on, flag, purpose));
  return policyRefusal(profile) ?? refusals.find((refusal) => refusal !== null) ?? null;
}

export function jobTargetOf({ profile, node, identity }: ReadSession): JobTarget {
  const { name: connection, id: connectionId, environment } = profile;
  return { connection, connectionId, environment, node, broker: identity.id };
}

/** Names the connection in an error, since both may have a queue of the same name. */
export async function onTarget<T>({ name }: Pick<ConnectionProfile, 'name'>, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (cause) {
    const error = toQueuescopeError(cause);
    if (isKind(error, 'cancelled') || error.problem.includes(`"${name}"`)) throw error;
    const { kind, problem, nextStep, hosts, code } = error;
    throw new QueuescopeError(kind, `On "${name}": ${problem}`, { nextStep, hosts, code, cause });
  }
}
