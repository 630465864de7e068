// Runs every test/bench/*.bench.js, or those named, each in a process of its own. One fails by its exit code.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { build, main, node, prepare, root } from './steps.js';

await main(async () => {
  const folder = path.join(root, 'test/bench');
  const all = (existsSync(folder) ? readdirSync(folder) : []).flatMap(
    (file) => /^(.+)\.bench\.js$/.exec(file)?.[1] ?? [],
  );
  const names = process.argv.length > 2 ? process.argv.slice(2) : all.sort();
  const unknown = names.find((name) => !all.includes(name));
  if (all.length === 0) throw new Error('test/bench holds no benchmark.');
  if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${all.join(', ')}.`);
  await prepare();
  await build();
  const failed = [];
  for (const name of names) {
    console.log(`\n== ${name}`);
    if (!(await node(['--expose-gc', '--import=tsx', path.join(folder, `${name}.bench.js`)]))) failed.push(name);
  }
  if (failed.length > 0) throw new Error(`Failed: ${failed.join(', ')}.`);
});
