import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { cached } from '../../src/features/lab/downloads.ts';
import { smallJvm } from '../../src/features/lab/javaProcess.ts';
import { findJava, findProgram, runProgram } from '../../src/features/lab/programs.ts';
import { root } from './paths.js';

export const never = new AbortController().signal;

/** Without the last option, every other call to the Jolokia agent waits 40 ms for an acknowledgement. */
export const quickBrokerJvm = [...smallJvm, '-Dsun.net.httpserver.nodelay=true'];

let found;
export const java = () => (found ??= findJava(never));

export async function mustRun(program, args, cwd) {
  const { ok, output } = await runProgram(program, args, { cwd, signal: never, timeoutMs: 600_000 });
  if (!ok) throw new Error(`${path.basename(program)} failed:\n${output}`);
}

/** The folder of classes that test/support/java/NAME.java compiles to. */
export async function compile(name, libraries) {
  const source = path.join(root, 'test/support/java', `${name}.java`);
  return cached(name, libraries + (await readFile(source, 'utf8')), async (folder) => {
    const javac = findProgram('javac', [path.dirname(await java())]);
    if (!javac) throw new Error('The tests need javac. Install a JDK, version 17 or newer.');
    await mustRun(javac, ['-proc:none', '--release', '17', '-cp', path.join(libraries, '*'), '-d', folder, source]);
  });
}
