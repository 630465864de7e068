/**
 * The built command line, as a process of its own, with a home and a workspace in a scratch folder.
 *
 *   const cli = await commandLineFor({ connections: [broker.connection({ name: 'dev' })] });
 *   await cli.run('browse', '--queue', queue)            {status, out, err}; a last object has input, env and cwd
 *   await cli.json('browse', '--queue', queue)           the parsed result of a run that must succeed
 *   cli.start(...)                                       child, out and err so far, saw(pattern), ended
 *   cli.inTerminal(...)                                  the same on a terminal, and answer(pattern, text)
 */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build } from '../../scripts/steps.js';
import { eventually } from './eventually.js';
import { root, scratchFolder } from './paths.js';

export const program = path.join(root, 'lib/queuescope.cjs');
let built;
/** `npm test` builds it once, since its suites run side by side. */
export const buildCommandLine = () =>
  (built ??= process.env.QUEUESCOPE_BUILT ?? build('--command-line', '--production'));

export async function commandLineFor(file) {
  await buildCommandLine();
  const home = await realpath(await scratchFolder('terminal'));
  const folder = path.join(home, 'shop');
  const running = new Set();

  function launch(command, args, { input, env, cwd = folder, keepsInput } = {}) {
    const variables = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...env };
    const child = spawn(command, args, { cwd, env: variables });
    const run = { child, out: '', err: '' };
    running.add(child);
    child.stdout.setEncoding('utf8').on('data', (text) => (run.out += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (run.err += text));
    child.stdin.on('error', () => undefined);
    if (!keepsInput) child.stdin.end(input);
    run.saw = (pattern) => eventually(() => assert.match(run.out + run.err, pattern));
    run.answer = async (pattern, text) => (await run.saw(pattern), child.stdin.write(`${text}\r`));
    run.ended = once(child, 'close').then(
      ([status]) => (running.delete(child), { status, out: run.out, err: run.err }),
    );
    return run;
  }
  const split = (words) => (typeof words.at(-1) === 'object' ? [words.slice(0, -1), words.at(-1)] : [words, {}]);

  const cli = {
    home,
    folder,
    storage: path.join(home, '.queuescope/storage'),
    async write(name, content) {
      await mkdir(path.dirname(path.resolve(folder, name)), { recursive: true });
      await writeFile(path.resolve(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
    },
    start(...words) {
      const [args, options] = split(words);
      return launch(process.execPath, [program, ...args.map(String)], options);
    },
    inTerminal(...words) {
      const [args, options] = split(words);
      const all = [process.execPath, program, ...args.map(String)];
      const line = all.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
      const script =
        process.platform === 'darwin' ? ['-q', '/dev/null', ...all] : ['-qec', `exec ${line}`, '/dev/null'];
      return launch('script', script, { ...options, env: { TERM: 'xterm', ...options.env }, keepsInput: true });
    },
    run: (...words) => cli.start(...words).ended,
    async json(...words) {
      const { status, out, err } = await cli.run('--json', ...words);
      assert.equal(status, 0, err + out);
      return JSON.parse(out);
    },
    async dispose() {
      for (const child of running) child.kill('SIGKILL');
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  await cli.write('.vscode/queuescope.json', { version: 1, ...file });
  return cli;
}
