import type { Caller } from '../host';

/**
 * Makes a read, unless this caller's `readings` hold it. That is how a page shows what its command read, with no second
 * request and no second audit entry. `key` is the read's name and then all that its answer depends on.
 */
export function once<T>(
  { readings }: Caller,
  key: [name: string, ...inputs: unknown[]],
  read: () => Promise<T>,
): Promise<T> {
  if (!readings) return read();
  const id = JSON.stringify(key);
  const reading = (readings.get(id) as Promise<T> | undefined) ?? read();
  readings.set(id, reading);
  return reading;
}

export function hasRead({ readings }: Caller, key: Parameters<typeof once>[1]): boolean {
  return readings?.has(JSON.stringify(key)) ?? false;
}
