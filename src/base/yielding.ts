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
