import assert from 'node:assert/strict';
import { commands, staleFiles } from '../../../scripts/manifest.js';

describe('what the manifests declare', () => {
  it('is what package.json, the command reference and the connection schema say', async () => {
    const stale = (await staleFiles()).map(({ file }) => file);
    assert.deepEqual(stale, [], 'Run "npm run build" to make them again.');
  });

  it('gives each name to one command', () => {
    const names = commands.map(({ name }) => name);
    assert.deepEqual(names, [...new Set(names)]);
  });

  it('describes every argument', () => {
    const bare = commands.flatMap(({ name, arguments: shape = {} }) =>
      Object.keys(shape).flatMap((key) => (shape[key].description ? [] : `${name}.${key}`)),
    );
    assert.deepEqual(bare, []);
  });
});
