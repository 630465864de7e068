import { accessRefusal } from '../../model/connection/access';
import type { ConnectionProfile } from '../../model/connection/profile';
import { placeOf, policyRefusal } from '../../model/connection/writePolicy';
import { QueuescopeError } from '../../base/errors';
import { visibilityOf } from '../../engine/reads/shown';

/** A tail must not be a way round the rules of any queue that gets the same messages. */
export function tailRefusal(
  profile: ConnectionProfile,
  address: string,
  queues: readonly string[] = [],
): QueuescopeError | null {
  if (profile.policy === 'guarded') {
    const problem = `A live tail creates a queue, so it is offered in open environments only, and ${placeOf(profile)} is guarded.`;
    return new QueuescopeError('policy', problem, 'Browse or search its queues instead.');
  }
  const refusals = [
    policyRefusal(profile),
    accessRefusal(profile, address, 'manage', 'A live tail'),
    ...[address, ...queues].flatMap((name) =>
      (['browse', 'payload'] as const).map((flag) => accessRefusal(profile, name, flag, 'A live tail')),
    ),
  ];
  return refusals.find((refusal) => refusal !== null) ?? null;
}

/** The name whose rules show the least. */
export function strictest(profile: ConnectionProfile, address: string, queues: readonly string[]): string {
  return [address, ...queues].find((name) => visibilityOf(profile, name) !== 'exact') ?? address;
}
