import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { commands, staleFiles } from '../../../scripts/manifest.js';
import { root } from '../../support/paths.js';

function sourceOf(folder, wanted = () => true) {
  const files = readdirSync(path.join(root, folder), { recursive: true }).filter((file) => file.endsWith('.ts'));
  return files
    .filter(wanted)
    .map((file) => readFileSync(path.join(root, folder, file), 'utf8'))
    .join('\n');
}

describe('what the manifests declare', () => {
  it('is what package.json, the command reference and the connection schema say', async () => {
    const stale = (await staleFiles()).map(({ file }) => file);
    assert.deepEqual(stale, [], 'Run "npm run build" to make them again.');
  });

  it('gives each name to one command', () => {
    const names = commands.map(({ name }) => name);
    assert.deepEqual(names, [...new Set(names)]);
  });

  it('gives each editor command a handler in the folder that declares it', async () => {
    const features = readdirSync(path.join(root, 'src/features')).filter((name) => !name.endsWith('.ts'));
    const unbound = [];
    for (const folder of ['src/workbench', ...features.map((name) => `src/features/${name}`)]) {
      const { manifest } = await import(`../../../${folder}/manifest.ts`);
      const source = sourceOf(folder, (file) => file !== 'manifest.ts');
      const isBound = (name) => new RegExp(`'(queuescope\\.)?${name.split('.').at(-1)}'`).test(source);
      unbound.push(...Object.keys(manifest.editorCommands ?? {}).filter((name) => !isBound(name)));
    }
    assert.deepEqual(unbound, []);
  });

  it('holds every command that a link, a lens or a screen names by its id', () => {
    const text = sourceOf('src') + readFileSync(path.join(root, 'package.json'), 'utf8');
    const uses = text.matchAll(/(?:executeCommand\(\s*'|command(?::| =) '|[cC]ommand:)queuescope\.([\w.]+)/g);
    // The editor gives each view a command that shows it.
    const used = new Set([...uses].map(([, name]) => name).filter((name) => !name.endsWith('.focus')));
    assert.ok(used.has('readJob') && used.has('showInLab'));
    assert.deepEqual(
      [...used].filter((name) => !commands.some((command) => command.name === name)),
      [],
    );
  });

  it('describes every argument', () => {
    const bare = commands.flatMap(({ name, arguments: shape = {} }) =>
      Object.keys(shape).flatMap((key) => (shape[key].description ? [] : `${name}.${key}`)),
    );
    assert.deepEqual(bare, []);
  });
});
