/** Owner-only files that several windows share. */
import { randomBytes } from 'node:crypto';
import { rmdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { callbackify } from 'node:util';
import type * as z from 'zod';
import { QueuescopeError, toQueuescopeError } from './errors';
import { mkdir, readdir, readFile, rename, rm, rmdir, stat, utimes, writeFile } from './patientFiles';
import { readUntil } from './waiting';

/** A lock whose holder was killed is free after this long. */
export const staleAfterMs = 10_000;

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** For `catch`: a file or folder that is not there gives `fallback`, and any other error is thrown on. */
export function ifAbsent<T>(fallback: T): (error: Error) => T | Promise<never> {
  return (error) => (hasCode(error, 'ENOENT') ? fallback : Promise.reject(error));
}

export function storageFailure(what: string, folder: string, cause: unknown): QueuescopeError {
  if (cause instanceof QueuescopeError) return cause;
  return new QueuescopeError('storage', `${what}: ${toQueuescopeError(cause).problem}.`, {
    nextStep: `Check the free space and permissions of ${folder}.`,
    cause,
  });
}

/** Calls `use` with a temporary path beside `path`, and afterwards removes any file left there, unless told to `keep` it. */
export async function withDraft(path: string, use: (draft: string, keep: () => void) => Promise<void>): Promise<void> {
  const draft = `${path}.${randomBytes(4).toString('hex')}.partial`;
  let isKept = false;
  try {
    await use(draft, () => (isKept = true));
  } finally {
    if (!isKept) await rm(draft, { force: true }).catch(() => undefined);
  }
}

/** A reader sees the old file or the new one, never half of either. */
export async function writeJson(path: string, value: unknown, { sync = true } = {}): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await withDraft(path, async (draft) => {
    await writeFile(draft, JSON.stringify(value), { mode: 0o600, flush: sync });
    await rename(draft, path);
  });
}

/** `undefined` where the file is missing, damaged, or of a version that the schema does not know. */
export async function readJson<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return schema.safeParse(JSON.parse(await readFile(path, 'utf8'))).data;
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(ifAbsent([]));
}

export interface Lock {
  /** True once the lock's heartbeat has stopped for so long, as in sleep, that another window may have taken it. */
  readonly lost: boolean;
  release(): Promise<void>;
}

/** A lock is a folder, and Windows refuses to make it again until a scanner has let go of the one that was removed. */
const lockFs = {
  mkdir: callbackify((path: string) => mkdir(path)),
  rmdir: callbackify((path: string) => rmdir(path)),
  stat: callbackify((path: string) => stat(path)),
  utimes: callbackify((path: string, read: Date, changed: Date) => utimes(path, read, changed)),
  rmdirSync,
};

/** Gives `undefined` if a live process holds the lock. */
export async function tryLock(path: string): Promise<Lock | undefined> {
  // Imported on demand, since most windows never run a job.
  const { default: lockfile } = await import('proper-lockfile');
  let lost = false;
  try {
    const options = { realpath: false, stale: staleAfterMs, update: 2000, onCompromised: () => (lost = true) };
    const release = await lockfile.lock(path, { ...options, fs: lockFs });
    return {
      get lost() {
        return lost;
      },
      release: () => release().catch(() => undefined),
    };
  } catch (error) {
    if (hasCode(error, 'ELOCKED')) return undefined;
    throw error;
  }
}

export async function waitForLock(take: () => Promise<Lock | undefined>, signal: AbortSignal): Promise<Lock> {
  return (await readUntil(take, Boolean, { withinMs: Infinity, signal })) as Lock;
}

/** Only for a lock whose holder is known to be dead. */
export function breakLock(path: string): Promise<void> {
  return rm(`${path}.lock`, { recursive: true, force: true });
}
