// Runs test/editor/host/*.test.js, or the files named, with mocha inside a real extension host.
import { mkdir, readFile, readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, main, prepare, root } from './steps.js';

/** The host loads one CommonJS file, which must lie in the extension's folder to share its `vscode` object. */
async function bundle(files) {
  const contents = `
    const Mocha = require('mocha');
    exports.run = () => {
      const reporter = require('./test/support/countingReporter.cjs');
      const mocha = new Mocha({ timeout: 120000, forbidOnly: true, forbidPending: true, reporter });
      mocha.suite.emit('pre-require', globalThis, '', mocha);
      ${files.map((file) => `require(${JSON.stringify(file)});`).join('\n')}
      return new Promise((resolve, reject) => mocha.run((n) => (n ? reject(new Error(n + ' failed')) : resolve())));
    };`;
  const outfile = path.join(root, 'out/hostTests.cjs');
  await (
    await import('esbuild')
  ).build({
    stdin: { contents, resolveDir: root },
    outfile,
    bundle: true,
    platform: 'node',
    external: ['vscode', 'mocha'],
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(path.join(root, 'test/support/paths.js'))) },
  });
  return outfile;
}

await main(async () => {
  await prepare();
  await build();
  const { runTests } = await import('@vscode/test-electron');
  const { findDesktopCode } = await import('../test/support/editorPrograms.js');
  const { scratchFolder } = await import('../test/support/paths.js');
  const folder = path.join(root, 'test/editor/host');
  const all = (await readdir(folder))
    .filter((file) => file.endsWith('.test.js'))
    .map((file) => path.join(folder, file));
  const files = process.argv.length > 2 ? process.argv.slice(2).map((file) => path.resolve(file)) : all.sort();
  const scratch = await scratchFolder('host');
  const workspace = path.join(scratch, 'workspace');
  const counts = process.env.QUEUESCOPE_COUNTS ?? path.join(scratch, 'counts.json');
  try {
    await mkdir(path.join(workspace, '.vscode'), { recursive: true });
    await runTests({
      vscodeExecutablePath: findDesktopCode() ?? path.join(root, 'test/support/hostLauncher.js'),
      extensionDevelopmentPath: path.resolve(root),
      extensionTestsPath: await bundle(files),
      extensionTestsEnv: { QUEUESCOPE_COUNTS: counts, QUEUESCOPE_HOME: path.join(scratch, 'queuescope') },
      launchArgs: [
        workspace,
        `--user-data-dir=${path.join(scratch, 'data')}`,
        `--extensions-dir=${path.join(scratch, 'extensions')}`,
      ],
    });
    // A host that dies in mid-suite still reports success.
    const { passes } = JSON.parse(await readFile(counts, 'utf8').catch(() => '{}'));
    if (!passes) throw new Error('The extension host ended before its tests did.');
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
});
