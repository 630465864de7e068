import { cancelled } from './errors';

const sliceMs = 15;

/**
 * For long work on the main thread. Await the returned function between steps: it yields to the event loop every few
 * milliseconds.
 */
export function yielder(signal?: AbortSignal): () => Promise<void> | undefined {
  let until = Date.now() + sliceMs;
  const rest = async () => {
    await new Promise((resolve) => setTimeout(resolve));
    if (signal?.aborted) throw cancelled();
    until = Date.now() + sliceMs;
  };
  return () => (Date.now() < until ? undefined : rest());
}

/** Like `flatMap`, but yields to the event loop every 15 ms. */
export async function inSlices<T, U>(items: Iterable<T>, map: (item: T) => U[], signal?: AbortSignal): Promise<U[]> {
  const all: U[] = [];
  const yieldIfDue = yielder(signal);
  for (const item of items) {
    for (const each of map(item)) all.push(each);
    const yielding = yieldIfDue();
    if (yielding) await yielding;
  }
  return all;
}

export function* groupsOf<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}

/** Like `toSorted`, but yields to the event loop every 15 ms. */
export async function sortedInSlices<T extends object>(
  items: readonly T[],
  compare: (a: T, b: T) => number,
  signal?: AbortSignal,
): Promise<T[]> {
  const merged = function* (left: T[], right: T[]): Generator<T[]> {
    let [some, from, to]: [T[], number, number] = [[], 0, 0];
    for (let a, b; (a = left[from]) && (b = right[to]);) {
      const isLeft = compare(a, b) <= 0;
      if (isLeft) from++;
      else to++;
      if (some.push(isLeft ? a : b) < 2000) continue;
      yield some;
      some = [];
    }
    yield some.concat(left.slice(from), right.slice(to));
  };
  let runs = await inSlices(groupsOf(items, 2000), (some) => [some.sort(compare)], signal);
  while (runs.length > 1) {
    const pairs = [...groupsOf(runs, 2)];
    runs = [];
    for (const [left = [], right = []] of pairs) runs.push(await inSlices(merged(left, right), (some) => some, signal));
  }
  return runs[0] ?? [];
}
