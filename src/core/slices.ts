import { cancelled } from './errors';

const sliceMs = 15;

/** `flatMap` for long work on the host's one thread: it lets everything else run every few milliseconds. */
export async function inSlices<T, U>(items: Iterable<T>, map: (item: T) => U[], signal: AbortSignal): Promise<U[]> {
  const all: U[] = [];
  let until = Date.now() + sliceMs;
  for (const item of items) {
    for (const each of map(item)) all.push(each);
    if (Date.now() < until) continue;
    await new Promise((resolve) => setTimeout(resolve));
    if (signal.aborted) throw cancelled();
    until = Date.now() + sliceMs;
  }
  return all;
}

export function* groupsOf<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}
