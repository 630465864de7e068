import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cp, mkdir, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { startBroker } from '../support/brokers.js';
import { root, scratchFolder } from '../support/paths.js';

describe('the command line, installed outside the checkout', function () {
  this.timeout(600_000);
  let scratch, source, broker;
  // What npm tells its scripts would point the inner npm at the checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
  );
  const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd, env })).stdout;

  /** Installs it in a new project, and has it search a queue, which needs its parts and its thread. */
  async function installAndUse(name, from) {
    const project = path.join(scratch, name);
    await mkdir(path.join(project, '.vscode'), { recursive: true });
    await writeFile(path.join(project, 'package.json'), '{}');
    await writeFile(
      path.join(project, '.vscode/queuescope.json'),
      JSON.stringify({ version: 1, connections: [broker.connection()] }),
    );
    await run(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', from);
    const modules = path.join(project, 'node_modules');
    assert.deepEqual(
      (await readdir(modules)).filter((each) => !each.startsWith('.')),
      ['queuescope'],
    );
    assert.deepEqual(await readdir(path.join(modules, 'queuescope')), [
      'CHANGELOG.md',
      'LICENSE',
      'README.md',
      'lib',
      'package.json',
    ]);
    const onlyNode = { PATH: path.dirname(process.execPath), HOME: project };
    const search = ['search', '--queues', 'orders', '--term', 'A-1042', '--json'];
    const { stdout } = await promisify(execFile)(path.join(modules, '.bin/queuescope'), search, {
      cwd: project,
      env: onlyNode,
    });
    assert.equal(JSON.parse(stdout).hits.length, 1);
  }

  before(async () => {
    scratch = await scratchFolder('install');
    source = path.join(scratch, 'source');
    const isSource = (file) => !/^(\.git|\.cache|node_modules|dist|lib|out)$/.test(path.relative(root, file));
    await cp(root, source, { recursive: true, filter: isSource });
    await run(source, 'git', 'init', '--quiet');
    await run(source, 'git', 'add', '--all');
    await run(
      source,
      'git',
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '--quiet',
      '--message=Source',
    );
    broker = await startBroker({ retention: false });
    await broker.send(await broker.createQueue('orders'), 'order A-1042');
  });
  after(() => Promise.all([broker?.stop(), rm(scratch, { recursive: true, force: true })]));

  it("works from npm pack's file", async () => {
    await symlink(path.join(root, 'node_modules'), path.join(source, 'node_modules'));
    const packed = await run(source, 'npm', 'pack', '--silent');
    await installAndUse('packed', path.join(source, packed.trim().split('\n').at(-1)));
  });

  it('works from a git URL', () => installAndUse('cloned', `git+${pathToFileURL(source)}`));
});
