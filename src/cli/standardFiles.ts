/** The argument `file`: a path from the working folder, or `-`, which goes through a temporary file. */
import { createWriteStream } from 'node:fs';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { contains } from '../base/paths';
import { linesOf, rm } from '../base/patientFiles';
import { decodeTextFile } from '../base/textFile';
import type { Session } from './session';
import { safe } from './terminal';

export const standardInput = async (): Promise<string> => decodeTextFile(await buffer(process.stdin));

/** Runs `work` with the file's real path. `isInput` says that the command reads the file, where others write it. */
export async function withFile<T>(
  { terminal, workspace, allowFolder }: Session,
  { name, isInput }: { name: string; isInput: boolean },
  work: (file: string) => Promise<T>,
): Promise<T> {
  if (name !== '-') {
    const file = path.resolve(name);
    // Whoever types a path has chosen that file, as in a dialog.
    const real = await realpath(file).catch(() => file);
    if (!contains(workspace.folder, real)) allowFolder(path.dirname(real));
    return work(file);
  }
  const folder = await mkdtemp(path.join(tmpdir(), 'queuescope-'));
  const file = path.join(folder, isInput ? 'standard input' : 'standard output.messages.jsonl');
  allowFolder(folder);
  try {
    if (isInput) await pipeline(process.stdin, createWriteStream(file), { signal: terminal.signal });
    const result = await work(file);
    terminal.progress = undefined;
    for await (const line of isInput || result === undefined ? [] : linesOf(file)) {
      if (terminal.signal.aborted) break;
      await terminal.print(safe(line));
    }
    return result;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
