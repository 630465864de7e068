// What the scripts share. It imports no package, as it runs before any is installed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/**
 * Runs Node in the checkout, and resolves to whether it succeeded.
 * A `label` starts each line of its output. After `timeout` milliseconds it is interrupted.
 */
export async function node(args, env = {}, { label, timeout } = {}) {
  const stdio = label ? ['ignore', 'pipe', 'pipe'] : 'inherit';
  const child = spawn(process.execPath, args, {
    cwd: root,
    stdio,
    env: { ...process.env, ...env },
    timeout,
    killSignal: 'SIGINT',
  });
  for (const input of label ? [child.stdout, child.stderr] : []) {
    createInterface({ input }).on('line', (line) => console.log(`${label.padEnd(7)} | ${line}`));
  }
  const [code] = await once(child, 'exit');
  return code === 0 && !child.killed;
}

export async function build(...flags) {
  if (!(await node(['esbuild.mjs', ...flags]))) throw new Error('The build failed.');
}

/** Installs the packages where they are missing or older than the lock file, and lets this process import TypeScript. */
export async function prepare() {
  const installed = path.join(root, 'node_modules/.package-lock.json');
  const lockedAt = statSync(path.join(root, 'package-lock.json')).mtimeMs;
  const fresh = !existsSync(installed);
  if (fresh || statSync(installed).mtimeMs + 5000 < lockedAt) {
    const npm = process.env.npm_execpath;
    if (!npm) throw new Error('Packages are missing. Run this through npm, or run `npm ci` first.');
    const flags = ['--include=dev', '--no-audit', '--no-fund'];
    if (!(await node([npm, fresh ? 'ci' : 'install', ...flags])))
      throw new Error('npm could not install the packages.');
  }
  (await import('tsx/esm/api')).register();
}

/** Runs a script's work, and ends with a plain message where it fails. */
export async function main(work) {
  try {
    await work();
  } catch (error) {
    console.error(`\n${error instanceof TypeError ? error.stack : error.message}`);
    process.exit(1);
  }
}
