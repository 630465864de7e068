import { LRUCache } from 'lru-cache';
import type { Management, Resource } from '../management';
import type { Unavailable } from '../../../model/capabilities/unavailable';
import { notPermitted } from '../../../base/errors';

const lifetimeMs = 60_000;
const answers = new WeakMap<Management, LRUCache<string, Promise<boolean>>>();

/** Why the user's role cannot run an operation, or `null` where it can or the broker cannot say beforehand. */
export async function roleProblem(
  management: Management,
  resource: Resource,
  signature: string,
  signal: AbortSignal,
): Promise<Unavailable | null> {
  const known = answers.get(management) ?? new LRUCache<string, Promise<boolean>>({ max: 1000, ttl: lifetimeMs });
  answers.set(management, known);
  const operation = signature.replace(/\(.*/, '');
  const key = JSON.stringify([resource, operation]);
  const ask = () => {
    const answer = management.mayCall(resource, [signature], signal).then((may) => may?.[0] ?? true);
    known.set(key, answer);
    return answer;
  };
  // The buttons of a page ask at once. An earlier question may have been cancelled.
  return (await (known.get(key)?.catch(ask) ?? ask()))
    ? null
    : notPermitted(`This is not permitted to your user on the broker, whose role may not call ${operation}.`);
}
