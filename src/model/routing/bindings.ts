import type { Divert, Queue } from '../topology';

export const isWildcard = (address: string): boolean => address.split('.').some((word) => word === '#' || word === '*');

/** In the default syntax: dots divide words, `*` is one word and `#` is any number of them, none included. */
export function addressMatches(pattern: string, address: string): boolean {
  if (pattern === address) return true;
  if (!isWildcard(pattern)) return false;
  const words = address.split('.');
  /** For each number of words, whether the pattern so far can cover just that many. */
  let covers = [true, ...words.map(() => false)];
  for (const part of pattern.split('.')) {
    const before = covers;
    const least = before.indexOf(true);
    covers = before.map((_, count) =>
      part === '#' ? least >= 0 && count >= least : !!before[count - 1] && (part === '*' || part === words[count - 1]),
    );
  }
  return covers[words.length] ?? false;
}

/** The queues or diverts that a message sent to this address meets, those on wildcard addresses included. */
export function boundTo<T extends Queue | Divert>(address: string, bindings: readonly T[]): T[] {
  return bindings.filter(
    (binding) =>
      (binding.address !== null && addressMatches(binding.address, address)) ||
      ('fedBy' in binding && binding.fedBy?.includes(address)),
  );
}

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
