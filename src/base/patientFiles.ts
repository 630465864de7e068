/**
 * Node's file calls, tried again while the file is held. On Windows a virus scanner, the indexer or a backup opens each
 * new file for a moment, and meanwhile it cannot be opened, renamed or removed.
 */
import syncFs from 'node:fs';
import fs from 'node:fs/promises';
import { retryifyAsync, retryifySync } from 'stubborn-utils';

const patience = { timeout: 5000, interval: 50 };

export function isHeld(error: unknown): boolean {
  return error instanceof Error && 'code' in error && ['EPERM', 'EBUSY', 'EACCES'].includes(String(error.code));
}

type Calls = Omit<typeof fs, 'constants'>;

/** The library's deadline starts as it wraps a function, so each call wraps anew. */
function patient<Name extends keyof Calls>(name: Name): Calls[Name] {
  const call = (...args: unknown[]): unknown =>
    Reflect.apply(retryifyAsync(fs[name], { isRetriable: isHeld })(patience), undefined, args);
  return call as Calls[Name];
}

export const link = patient('link');
export const mkdir = patient('mkdir');
export const open = patient('open');
export const readdir = patient('readdir');
export const readFile = patient('readFile');
export const rename = patient('rename');
export const rm = patient('rm');
export const rmdir = patient('rmdir');
export const stat = patient('stat');
export const truncate = patient('truncate');
export const utimes = patient('utimes');
export const writeFile = patient('writeFile');

/** Only the opening is repeated, so that nothing is added twice. */
export async function appendFile(path: string, text: string): Promise<void> {
  const file = await open(path, 'a');
  await file.appendFile(text).finally(() => file.close());
}

export async function* linesOf(path: string): AsyncGenerator<string> {
  const file = await open(path, 'r');
  try {
    yield* file.readLines();
  } finally {
    await file.close();
  }
}

/** It blocks while it waits, so it is for a worker thread alone. */
export function openSync(path: string, flags: number): number {
  return retryifySync(syncFs.openSync, { isRetriable: isHeld })(patience)(path, flags);
}
