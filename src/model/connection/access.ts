import { QueuescopeError } from '../../base/errors';
import { accessFlags, type AccessFlag, type ConnectionProfile } from './profile';

/** `*` stands for any run of characters and `?` for one. It takes time in proportion to the two lengths' product. */
export function matchesGlob(glob: string, name: string): boolean {
  const [pattern, text] = [[...glob], [...name]];
  let [p, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === '*') [star, resume] = [p++, t];
    else if (pattern[p] === '?' || pattern[p] === text[t]) [p, t] = [p + 1, t + 1];
    else if (star >= 0) [p, t] = [star + 1, ++resume];
    else return false;
  }
  return pattern.slice(p).every((character) => character === '*');
}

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
