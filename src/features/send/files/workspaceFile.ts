import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { invalid, QueuescopeError, toQueuescopeError } from '../../../base/errors';
import { contains } from '../../../base/paths';

export interface FoundFile {
  /** With every link resolved. */
  path: string;
  size: number;
  /** Differs once the file has been written or replaced. */
  stamp: string;
}

function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
}

export function unreadable(file: string, cause: unknown): QueuescopeError {
  if (cause instanceof QueuescopeError) return cause;
  if (isMissing(cause)) return new QueuescopeError('not-found', `The file ${file} does not exist.`, { cause });
  return new QueuescopeError('storage', `Could not read ${file}: ${toQueuescopeError(cause).message}`, { cause });
}

/** Refuses a folder, and a pipe or device, whose reading might never end. */
export async function regularFile(file: string, name = file): Promise<FoundFile> {
  try {
    const real = await realpath(file);
    const stats = await stat(real);
    if (!stats.isFile()) throw invalid(`${name} is not a regular file.`);
    return { path: real, size: stats.size, stamp: [stats.ino, stats.size, stats.mtimeMs].join() };
  } catch (cause) {
    throw unreadable(name, cause);
  }
}

/**
 * Finds a file that lies inside one of the workspace's folders, links followed.
 * A relative name is tried against each of `bases`, and must lead to one file only.
 */
export async function workspaceFile(name: string, folders: readonly string[], bases = folders): Promise<FoundFile> {
  const roots = [...folders, ...(await Promise.all(folders.map((folder) => realpath(folder).catch(() => folder))))];
  const inside = (file: string) => roots.some((root) => contains(root, file));
  const outside = invalid(
    `The file ${name} is outside the workspace.`,
    'Only files inside the workspace can be sent, and a link counts as the file that it leads to.',
  );
  const tried = path.isAbsolute(name) ? [path.resolve(name)] : bases.map((base) => path.resolve(base, name));
  const resolved = await Promise.all(tried.map((file) => realpath(file).catch(() => null)));
  const existing = [...new Set(resolved.filter((file) => file !== null))];
  const [found, other] = existing.filter(inside);
  if (other) {
    throw invalid(`The name ${name} fits both ${found} and ${other}.`, 'Give a path that fits only one.');
  }
  const file = found ?? (existing.length ? undefined : tried.find(inside));
  if (!file) throw outside;
  return regularFile(file, name);
}
