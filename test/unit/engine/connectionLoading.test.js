import assert from 'node:assert/strict';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { productFor } from '../../support/product.js';

const entry = (name) => ({ name, managementUrl: 'http://127.0.0.1:1/console/jolokia' });

describe('the engine, with no editor', () => {
  let product, file;
  const names = () => product.engine.registry.list().map(({ name }) => name);
  beforeEach(async () => {
    product = productFor({}, { personal: { connections: [entry('mine')] } });
    file = join(product.folder, '.vscode/queuescope.json');
    await mkdir(join(product.folder, '.vscode'));
  });
  afterEach(() => product.dispose());

  it('loads the connection file and the settings, and follows the file when it goes', async () => {
    await writeFile(file, JSON.stringify({ version: 1, connections: [entry('shop')] }));
    await product.engine.connectionFiles.load();
    assert.deepEqual(names().sort(), ['mine', 'shop']);
    await rm(file);
    assert.deepEqual((await product.engine.connectionFiles.load()).shared, []);
    assert.deepEqual(names(), ['mine']);
  });

  it('gives the cause where the file cannot be read', async () => {
    await mkdir(file);
    const { shared } = await product.engine.connectionFiles.load();
    assert.match(shared[0].declarations.problems[0].message, /EISDIR/);
  });

  it('names the file that has a mistake, and suggests the rest as data', async () => {
    await writeFile(file, JSON.stringify({ version: 1, connections: [{ ...entry('shop'), readOnly: 'yes' }] }));
    await product.engine.connectionFiles.load();
    await assert.rejects(product.run('listQueues', { connection: 'shop' }), {
      suggests: 'checkConnectionFile',
      message: /readOnly/,
    });
    await assert.rejects(product.run('readJob', { connection: undefined, job: 'none' }), { suggests: 'listJobs' });
  });
});
