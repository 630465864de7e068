import type * as z from 'zod';

/** Small values that outlive a restart. */
export interface StateStore {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

/** One value of a `StateStore`, saved with its version. One that is missing, damaged or of another version reads as `undefined`. */
export function storedState<T extends object>(key: string, schema: z.ZodType<T>) {
  const version = 1;
  const parse = (stored: unknown) =>
    (stored as { version?: unknown } | undefined)?.version === version ? schema.safeParse(stored).data : undefined;
  return {
    read: (state: StateStore) => parse(state.get(key)),
    write: (state: StateStore, value: T) => state.update(key, { version, ...value }),
    /** Whether a write would replace something that this release cannot read. */
    isUnreadable: (state: StateStore) => state.get(key) !== undefined && !parse(state.get(key)),
  };
}
