import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import esbuild from 'esbuild';
import { breach } from '../../../scripts/boundaries.js';
import { extensionBundle } from '../../../scripts/bundles.js';
import { root } from '../../support/paths.js';

/** The first cycle among `edges`, a list of pairs, as the way round it. */
function cycleIn(edges) {
  const next = new Map();
  for (const [from, to] of edges) next.set(from, [...(next.get(from) ?? []), to]);
  const visited = new Set();
  const visit = (node, way) => {
    if (way.includes(node)) return [...way.slice(way.indexOf(node)), node];
    if (visited.has(node)) return undefined;
    visited.add(node);
    return (next.get(node) ?? []).map((to) => visit(to, [...way, node])).find(Boolean);
  };
  return [...next.keys()].map((node) => visit(node, [])).find(Boolean);
}

/** Pairs of a source file and one that it imports. */
function sourceImports() {
  const files = readdirSync(`${root}/src`, { recursive: true }).filter((file) => file.endsWith('.ts'));
  return files
    .map((file) => `src/${file.replaceAll('\\', '/')}`)
    .flatMap((from) =>
      [...readFileSync(`${root}/${from}`, 'utf8').matchAll(/ from '(\.[^']*)';/g)].map(([, name]) => {
        const to = posix.join(posix.dirname(from), name);
        return [from, existsSync(`${root}/${to}.ts`) ? `${to}.ts` : `${to}/index.ts`];
      }),
    );
}

describe('the source', () => {
  let outputs;
  const eager = ({ imports }) =>
    imports.filter(({ kind, external }) => kind === 'import-statement' && !external).map(({ path }) => path);
  before(async () => {
    const options = { ...extensionBundle, absWorkingDir: root, plugins: [], minify: true, metafile: true };
    ({ outputs } = (await esbuild.build(options)).metafile);
  });

  it('has no cycle of imports, of types either, between files or between features', () => {
    assert.deepEqual(
      cycleIn([
        ['a', 'b'],
        ['b', 'a'],
      ]),
      ['a', 'b', 'a'],
    );
    const edges = sourceImports();
    assert.ok(edges.length > 1000);
    assert.equal(cycleIn(edges), undefined);
    const features = edges.map((pair) => pair.map((file) => /^src\/features\/(\w+)\//.exec(file)?.[1]));
    assert.equal(cycleIn(features.filter(([from, to]) => from && to && from !== to)), undefined);
  });

  it('gives every window under 50 kB to load, with no library in it', () => {
    const files = new Set(['dist/extension.cjs']);
    for (const file of files) for (const part of eager(outputs[file])) files.add(part);
    const loaded = [...files].map((file) => outputs[file]);
    assert.deepEqual(
      loaded.flatMap((part) => Object.keys(part.inputs)).filter((file) => !file.startsWith('src/')),
      [],
    );
    assert.ok(loaded.reduce((sum, { bytes }) => sum + bytes, 0) < 50_000);
  });

  it('is held to its boundaries by the linter', () => {
    for (const [from, to] of [
      ['src/model/job', 'src/engine/engine'],
      ['src/brokers/drivers', 'src/engine/host'],
      ['src/engine/engine', 'vscode'],
      ['src/workbench/workbench', 'src/features/bodies/ui'],
      ['src/features/search/search', 'src/workbench/settings'],
      ['src/features/search/search', 'src/features/browse/ui'],
      ['src/features/search/search', 'src/brokers/drivers'],
      ['src/features/search/ui/page', 'src/features/browse/ui/pages/message'],
      ['src/features/search/ui/page', 'src/features/manifests'],
      ['src/features/search/ui/page', 'src/engine/connections/sessions'],
      ['src/features/search/ui/page', 'src/product'],
      ['webviews/page/main', 'node:fs'],
      ['webviews/page/main', 'src/engine/host'],
    ])
      assert.ok(breach(from, to), `${from} imports ${to}`);
  });
});
