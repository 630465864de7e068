import pLimit from 'p-limit';
import { settle } from './errors';
import { readJsonNow, stateFile } from './sharedFolder';
import { writeJson } from './storage';
import type { StateStore } from './storedState';

/** A file for each key, which other processes read and write too. */
export function fileState(storage: string): StateStore {
  const unwritten = new Map<string, unknown>();
  const serially = pLimit(1);
  return {
    get: (key) => (unwritten.has(key) ? unwritten.get(key) : readJsonNow(stateFile(storage, key))),
    async update(key, value) {
      unwritten.set(key, value);
      await serially(() => writeJson(stateFile(storage, key), value, { sync: false })).finally(() => {
        if (unwritten.get(key) === value) unwritten.delete(key);
      });
    },
  };
}

/** Keeps the values of `keys` in `first`, to which it copies what `rest` has for them from before. */
export function splitState(keys: readonly string[], first: StateStore, rest: StateStore): StateStore {
  for (const key of keys)
    if (first.get(key) === undefined && rest.get(key) !== undefined)
      void settle(Promise.resolve(first.update(key, rest.get(key))));
  return {
    get: (key) => (keys.includes(key) ? (first.get(key) ?? rest.get(key)) : rest.get(key)),
    update: (key, value) => (keys.includes(key) ? first : rest).update(key, value),
  };
}
