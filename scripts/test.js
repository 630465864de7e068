// Runs every suite but the matrix, or those named: npm test -- unit broker
import { readdirSync } from 'node:fs';
import { readFile, readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { build, main, node, prepare, root } from './steps.js';

async function mocha(folder, env, { only = () => true, ...how }) {
  const files = (await readdir(path.join(root, folder), { recursive: true })).filter(
    (file) => file.endsWith('.test.js') && only(file),
  );
  if (files.length === 0) throw new Error(`${folder} holds no test.`);
  const options = ['--exit', '--reporter', './test/support/countingReporter.cjs'];
  return node(
    ['node_modules/mocha/bin/mocha.js', ...options, ...files.sort().map((file) => path.join(folder, file))],
    env,
    how,
  );
}

/** The broker suite is too long for one process, so the adapters and the engine each get their own. */
const brokerPartOf = (file) => ['brokers', 'engine'].indexOf(file.split(path.sep)[0]) + 1;

/** Each starts a broker of its own, and gets a process of its own. */
const matrixFiles = readdirSync(path.join(root, 'test/matrix')).filter((file) => file.endsWith('.test.js'));
const partsOf = { broker: 3, matrix: matrixFiles.length };

const suites = {
  unit: (env) => mocha('test/unit', env, { label: 'unit' }),
  // Mocha's own time-out cannot end a parser that loops, so the caps are on the process.
  fuzz: (env) =>
    mocha('test/fuzz', { ...env, NODE_OPTIONS: '--max-old-space-size=256' }, { label: 'fuzz', timeout: 300_000 }),
  broker: (env, part) =>
    mocha('test/broker', env, { label: `broker${part + 1}`, only: (file) => brokerPartOf(file) === part }),
  host: (env) => node(['scripts/hostTests.js'], env, { label: 'host' }),
  ui: (env) => mocha('test/editor/ui', env, { label: 'ui' }),
  matrix: (env, part) =>
    mocha('test/matrix', env, {
      label: /[\d.]+\d/.exec(matrixFiles[part])[0],
      only: (file) => file === matrixFiles[part],
    }),
};

/** A suite that ends badly or leaves no count has failed, whatever its tests said. */
async function runSuite(name, part, scratch) {
  const file = path.join(scratch, `${name}${part}.json`);
  const ok = await suites[name]({ QUEUESCOPE_COUNTS: file }, part);
  const { passes = 0, failures = 0, failed } = JSON.parse(await readFile(file, 'utf8').catch(() => '{}'));
  return { passes, failed, failures: failures || (ok && passes > 0 ? 0 : 1) };
}

await main(async () => {
  const names =
    process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites).filter((name) => name !== 'matrix');
  const unknown = names.find((name) => !Object.hasOwn(suites, name));
  if (unknown) throw new Error(`There is no suite "${unknown}". Choose from: ${Object.keys(suites).join(', ')}.`);
  await prepare();
  const { scratchFolder } = await import('../test/support/paths.js');
  const { startSharedBrokers } = await import('../test/support/brokers.js');
  const { findDesktopCode, provideEditorPrograms } = await import('../test/support/editorPrograms.js');
  const scratch = await scratchFolder('test');
  process.env.QUEUESCOPE_BROKERS = path.join(scratch, 'brokers.json');

  let brokers, programs;
  const results = [];
  const chosen = (...wanted) =>
    wanted
      .filter((each) => names.includes(each))
      .flatMap((name) => Array.from({ length: partsOf[name] ?? 1 }, (_, part) => [name, part]));
  const inTurn = async (waiting) => {
    for (const [name, part] of waiting) {
      const began = Date.now();
      try {
        if (name === 'ui' || (name === 'host' && !findDesktopCode())) await (programs ??= provideEditorPrograms());
        if (['host', 'ui', 'broker'].includes(name)) await (brokers ??= startSharedBrokers());
        results.push({ name, ...(await runSuite(name, part, scratch)), seconds: (Date.now() - began) / 1000 });
      } catch (error) {
        console.error(error.message);
        results.push({ name, passes: 0, failures: 1, seconds: 0 });
      }
    }
  };
  // The host suite and packaging rewrite dist/, from which other tests load the scan thread. So they come first.
  await inTurn(chosen('host'));
  if (names.includes('ui') && !process.env.QUEUESCOPE_DEV) {
    process.env.QUEUESCOPE_VSIX ??= await (await import('./vsix.js')).packageExtension(scratch);
  }
  if (names.includes('ui') || names.includes('broker')) await build('--command-line', '--production');
  process.env.QUEUESCOPE_BUILT = '1';
  // Two run at a time, the longest first. Both loops take from one iterator.
  const rest = chosen('ui', 'broker', 'matrix', 'unit', 'fuzz').values();
  await Promise.all([inTurn(rest), inTurn(rest)]);
  await Promise.all((await brokers?.catch(() => []))?.map((broker) => broker.stop()) ?? []);
  await rm(scratch, { recursive: true, force: true });

  // Two suites write at once, so a failure may lie thousands of lines back.
  for (const failure of results.flatMap(({ failed = [] }) => failed)) console.log(`\nFAILED ${failure}`);
  const total = (key, some = results) => some.reduce((sum, result) => sum + result[key], 0);
  for (const name of new Set(results.map((result) => result.name))) {
    const parts = results.filter((result) => result.name === name);
    const [passes, failures, seconds] = ['passes', 'failures', 'seconds'].map((key) => total(key, parts));
    console.log(
      `${name.padEnd(7)} ${failures ? 'FAILED' : 'ok    '} ${passes}/${passes + failures} in ${seconds.toFixed(0)} s`,
    );
  }
  console.log(`${total('passes')} passed, ${total('failures')} failed`);
  process.exitCode = total('failures') ? 1 : 0;
});
