import { QueuescopeError } from '../../base/errors';
import { matchesGlob } from '../../base/wildcards';
import { accessFlags, type AccessFlag, type ConnectionProfile } from './profile';

/** What the access rules allow on a queue. Policy may still refuse a write. */
export function allows(profile: ConnectionProfile, queue: string, flag: AccessFlag): boolean {
  return profile.access.every((rules) => {
    const allowed = rules.find((rule) => matchesGlob(rule.queues, queue))?.allow ?? accessFlags;
    return allowed.includes(flag) || (flag === 'payload' && allowed.includes('content'));
  });
}

export function flagsFor(profile: ConnectionProfile, queue: string): AccessFlag[] {
  return accessFlags.filter((flag) => allows(profile, queue, flag));
}

/** `purpose` starts the sentence: "Grouping by a property". */
export function accessRefusal(
  profile: ConnectionProfile,
  queue: string,
  flag: AccessFlag,
  purpose: string,
): QueuescopeError | null {
  if (allows(profile, queue, flag)) return null;
  if (profile.maskingFault && (flag === 'payload' || flag === 'content')) {
    const problem = `${purpose} needs message content, which stays hidden while a masking rule has a mistake.`;
    return new QueuescopeError('policy', problem, {
      nextStep: 'Correct it in the connection file or in your user settings.',
      suggests: 'checkConnectionFile',
    });
  }
  return new QueuescopeError(
    'policy',
    `${purpose} needs "${flag}" access to ${queue}, which the access rules of ${profile.name} do not allow.`,
  );
}
