import { QueuescopeError } from '../../base/errors';
import { allows } from './access';
import type { ConnectionProfile } from './profile';

/** `"orders-prod" (production)` */
export function placeOf({ name, environment }: Pick<ConnectionProfile, 'name' | 'environment'>): string {
  return `"${name}" (${environment ?? 'no environment'})`;
}

export const takesWrites = ({ policy }: ConnectionProfile): boolean => policy === 'open' || policy === 'guarded';

/** Why no write is allowed on this connection, whatever the queue. */
export function policyRefusal(profile: ConnectionProfile): QueuescopeError | null {
  if (takesWrites(profile)) return null;
  const state = profile.policy === 'disabled' ? 'disabled' : 'read-only';
  return new QueuescopeError(
    'policy',
    `${placeOf(profile)} is ${state}, so nothing can be changed through it.`,
    profile.problem,
  );
}

/** A move or a copy must not be a way round the rules on reading. */
export function exposureRefusal(profile: ConnectionProfile, source: string, target: string): QueuescopeError | null {
  const gained = (['content', 'payload', 'browse'] as const).find(
    (flag) => allows(profile, target, flag) && !allows(profile, source, flag),
  );
  if (!gained) return null;
  return new QueuescopeError(
    'policy',
    `${target} is easier to read than ${source}: the access rules of ${profile.name} allow "${gained}" there and not here.`,
  );
}
