import { mayBeProduction } from './lensChoice';
import type { ConnectionProfile } from './profile';

const soundsLikeDevelopment = (name: string) => /(?<![a-z])(?:dev|development|local)(?![a-z])/i.test(name);

/**
 * The connections that say they are for development, or failing those the lab. An address on
 * loopback proves nothing, since a forwarded port can lead to production.
 */
export function developmentConnections(all: readonly ConnectionProfile[]): ConnectionProfile[] {
  const usable = all.filter((each) => !mayBeProduction(each));
  const named = usable.filter((each) => each.source !== 'lab' && soundsLikeDevelopment(each.environment ?? each.name));
  return named.length > 0 ? named : usable.filter((each) => each.source === 'lab');
}
