import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { watchService } from '../../../src/features/watches/watches.ts';
import { root } from '../../support/paths.js';
import { productFor } from '../../support/product.js';

const entry = (name, port = 1) => ({ name, managementUrl: `http://127.0.0.1:${port}` });
const sample = (name) => Object.entries(JSON.parse(readFileSync(join(root, 'test/samples', name), 'utf8')));

describe('a renamed connection', () => {
  const products = [];
  afterEach(() => products.splice(0).forEach((product) => product.dispose()));
  // With no driver, a watch dials nothing.
  const open = (connections, options) =>
    products[products.push(productFor({ connections }, { drivers: [], ...options })) - 1];

  async function setUp(...connections) {
    const product = open(connections);
    const { registry, preferences } = product.engine;
    for (const { id, name } of registry.list()) {
      await preferences.setFavourite(id, `of ${name}`, true);
      await preferences.setPinned(id, 'orders', [`of ${name}`]);
      const watch = { connection: id, kind: 'queue', name: `of ${name}`, condition: 'depth', threshold: 1 };
      await product.engine.get(watchService).add(watch);
    }
    return product;
  }
  function setUpOn({ engine }, name) {
    const { id } = engine.registry.byName(name);
    const watches = engine.get(watchService).list();
    const watched = watches.filter(({ connection }) => connection === id).map((watch) => watch.name);
    return [...engine.preferences.favourites(id), ...engine.preferences.pinned(id, 'orders'), ...watched];
  }
  const allOf = (name) => Array(3).fill(`of ${name}`);

  it('keeps its favourites, pins and watches, also as its name is typed through a broken file', async () => {
    const product = await setUp(entry('shop'), entry('twin'), entry('other', 2));
    const first = product.scope.connection;
    product.load({ connections: [entry('s'), entry('twin'), entry('other', 2)] });
    product.load('{ "connections": [{ "name": "st');
    product.load({ connections: [entry('store'), entry('twin'), entry('other', 2)] });
    assert.deepEqual(
      ['store', 'twin', 'other'].map((name) => setUpOn(product, name)),
      ['shop', 'twin', 'other'].map(allOf),
    );
    assert.equal(product.engine.renames.current(first), product.scope.connection);
    product.load({ connections: [entry('shop'), entry('twin')] });
    assert.deepEqual(setUpOn(product, 'shop'), allOf('shop'));
  });

  it('keeps them when it was renamed while no window was open', async () => {
    const { state, folder, engine } = await setUp(entry('shop'));
    engine.dispose();
    assert.deepEqual(setUpOn(open([entry('store')], { state, folder }), 'store'), allOf('shop'));
  });

  it('is no connection to another broker, none beside it, and none of another workspace', async () => {
    const product = await setUp(entry('shop'));
    assert.deepEqual(setUpOn(open([entry('theirs')], { state: product.state }), 'theirs'), []);
    product.load({ connections: [entry('shop'), entry('beside')] });
    product.load({ connections: [entry('elsewhere', 2), entry('beside')] });
    assert.deepEqual([setUpOn(product, 'elsewhere'), setUpOn(product, 'beside')], [[], []]);
    product.load({ connections: [entry('shop'), entry('beside')] });
    assert.deepEqual(setUpOn(product, 'shop'), allOf('shop'));
  });

  it('is known from the stored samples', () => {
    const state = new Map([...sample('state.json'), ...sample('connections-seen.json')]);
    const personal = { connections: [{ name: 'store', managementUrl: 'https://mq.example.com:8161/console/jolokia' }] };
    assert.deepEqual(setUpOn(open([], { state, personal }), 'store'), ['orders', 'tenant', 'orders']);
  });
});
