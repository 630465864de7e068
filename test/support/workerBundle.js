import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import esbuild from 'esbuild';
import { workerBundle } from '../../scripts/bundles.js';
import { root } from './paths.js';

let built;

/** Builds the scan thread, once in a process. Await it before a test searches or exports. */
export function buildWorker() {
  return (built ??= build());
}

async function build() {
  const options = { ...workerBundle, absWorkingDir: root, write: false };
  const [{ path: file, contents }] = (await esbuild.build(options)).outputFiles;
  await mkdir(path.dirname(file), { recursive: true });
  // Another test process may be loading it.
  const draft = path.join(root, 'node_modules', `.worker-${process.pid}`);
  await writeFile(draft, contents);
  await rename(draft, file);
}
