import { lstat, realpath } from 'node:fs/promises';
import path from 'node:path';
import { cancelled, invalid, QueuescopeError } from '../base/errors';
import { contains } from '../base/paths';
import { isHeld, mkdir, open, rename } from '../base/patientFiles';
import { storageFailure, withDraft } from '../base/storage';
import type { Host, Caller } from './host';

/** Where a file that may not exist yet would lie, with the links among its folders resolved. */
async function realPlace(file: string): Promise<string> {
  const folder = path.dirname(file);
  if (folder === file) return file;
  return path.join(await realpath(folder).catch(() => realPlace(folder)), path.basename(file));
}

/** Refuses a place outside the workspace. A relative name starts from `base`. */
export async function placeInWorkspace(name: string, folders: readonly string[], base = folders[0]): Promise<string> {
  const roots = await Promise.all(folders.map((folder) => realpath(folder).catch(() => folder)));
  const file = await realPlace(path.resolve(base ?? '', name));
  if (roots.some((root) => contains(root, path.dirname(file)))) return file;
  throw invalid(
    `The file ${name} is outside the workspace.`,
    'Name a file inside it, or leave "file" out to pick one in a dialog.',
  );
}

/** Refuses what is there and is no plain file: a link could lead anywhere. */
export async function isTaken(file: string): Promise<boolean> {
  const stats = await lstat(file).catch(() => null);
  if (stats && !stats.isFile()) throw invalid(`${file} is not a regular file.`);
  return stats !== null;
}

/** Asks before it lets a file be replaced, unless the dialog in which it was `picked` has. */
export async function exportPlace(
  host: Pick<Host, 'folders' | 'confirm'>,
  { file: name, picked }: { file: string; picked?: boolean },
  base: string | undefined,
  caller: Caller,
): Promise<{ file: string; replace: boolean }> {
  const file = picked ? path.resolve(name) : await placeInWorkspace(name, host.folders(), base);
  if (!(await isTaken(file))) return { file, replace: false };
  if (picked) return { file, replace: true };
  if (!caller.interactive) throw alreadyExists(name);
  const question = { message: `Replace ${name}?`, detail: 'That file already exists.', buttons: ['Replace'] };
  if ((await host.confirm(question)) === undefined) throw cancelled();
  return { file, replace: true };
}

/** Has `write` fill a draft beside the file, which takes the file's name only once it is whole and on disk. */
export async function writeWhole(
  file: string,
  replace: boolean,
  write: (draft: string) => Promise<void>,
): Promise<void> {
  const storage = (cause: unknown): never => {
    throw storageFailure('The export could not be written', path.dirname(file), cause);
  };
  await mkdir(path.dirname(file), { recursive: true }).catch(storage);
  await withDraft(file, async (draft, keep) => {
    const handle = await open(draft, 'wx', 0o600).catch(storage);
    try {
      await write(draft);
      await handle.datasync().catch(storage);
    } finally {
      await handle.close();
    }
    if (!replace && (await isTaken(file))) throw alreadyExists(file);
    await rename(draft, file).catch((cause: unknown) => {
      if (!isHeld(cause)) storage(cause);
      keep();
      throw new QueuescopeError('storage', `The export is whole, but could not be given the name ${file}.`, {
        nextStep: `Another program may have that file open. The export is kept as ${draft}.`,
        cause,
      });
    });
  });
}

export function alreadyExists(file: string): QueuescopeError {
  return invalid(
    `The file ${file} already exists, and was left as it is.`,
    'Name another file, or remove that one first.',
  );
}
