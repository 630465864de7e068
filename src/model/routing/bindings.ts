import type { Address, Divert, Forward, Queue } from '../topology';
import { covers } from '../../base/wildcards';

export const isWildcard = (address: string): boolean => address.split('.').some((word) => word === '#' || word === '*');

/** In the default syntax: dots divide words, `*` is one word and `#` is any number of them, none included. */
export function addressMatches(pattern: string, address: string): boolean {
  if (pattern === address) return true;
  if (!isWildcard(pattern)) return false;
  return covers(pattern.split('.'), address.split('.'), '#', (wanted, word) => wanted === '*' || wanted === word);
}

/** The queues or diverts that a message sent to this address meets, those on wildcard addresses included. */
export function boundTo<T extends Queue | Divert>(address: string, bindings: readonly T[]): T[] {
  return bindings.filter(
    (binding) =>
      (binding.address !== null && addressMatches(binding.address, address)) ||
      ('fedBy' in binding && binding.fedBy?.includes(address)),
  );
}

export const leadsTo = ({ queue, scope }: Forward, target: Pick<Queue, 'name' | 'scope'>): boolean =>
  queue === target.name && scope === target.scope;

/** The queues that an address may forward to, those that it would create included. */
export function forwardedTo(address: Address | undefined, queues: readonly Queue[]): Queue[] {
  return (address?.forwards ?? []).flatMap((each) => each.creates ?? queues.filter((queue) => leadsTo(each, queue)));
}

/** Whether it has queues that the broker does not list. */
export const hidesQueues = (address: Address | null | undefined): boolean =>
  address?.routeDoubt !== undefined && address.queueCount === null;

/** Splits `address::queue`. */
export function splitAddress(target: string): { address: string; queue: string | null } {
  const at = target.indexOf('::');
  return at < 0 ? { address: target, queue: null } : { address: target.slice(0, at), queue: target.slice(at + 2) };
}

export function forwardingAddresses(divert: Divert): string[] {
  return divert.forwardingAddress
    .split(',')
    .map((address) => address.trim())
    .filter((address) => address !== '');
}
