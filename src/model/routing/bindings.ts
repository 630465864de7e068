import type { Address, Divert, Forward, Queue, WildcardSyntax } from '../topology';
import { covers } from '../../base/wildcards';

export const defaultWildcards: WildcardSyntax = { delimiter: '.', anyWords: '#', singleWord: '*' };

/** In the syntax `null`, nothing is a wildcard. */
export function isWildcard(address: string, syntax: WildcardSyntax | null = defaultWildcards): boolean {
  if (!syntax) return false;
  return address.split(syntax.delimiter).some((word) => word === syntax.anyWords || word === syntax.singleWord);
}

export function addressMatches(
  pattern: string,
  address: string,
  syntax: WildcardSyntax | null = defaultWildcards,
): boolean {
  if (pattern === address) return true;
  if (!syntax || !isWildcard(pattern, syntax)) return false;
  const { delimiter, anyWords, singleWord } = syntax;
  const fits = (wanted: string, word: string) => wanted === singleWord || wanted === word;
  return covers(pattern.split(delimiter), address.split(delimiter), anyWords, fits);
}

/** Why it is not known whether this binding, which `boundTo` gave, gets what is sent to the address. */
export function wildcardDoubt(binding: Pick<Queue, 'address' | 'wildcards'>, address: string): string | null {
  if (!binding.wildcards?.assumed || binding.address === address) return null;
  return `The broker does not tell whether ${binding.address} is a wildcard to it. Set "wildcards" in the connection, as its <wildcard-addresses> has them.`;
}

/** The queues or diverts that a message sent to this address meets, those on wildcard addresses included. */
export function boundTo<T extends Queue | Divert>(address: string, bindings: readonly T[]): T[] {
  return bindings.filter(
    (binding) =>
      (binding.address !== null && addressMatches(binding.address, address, binding.wildcards)) ||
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
