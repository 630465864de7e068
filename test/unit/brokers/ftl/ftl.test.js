import assert from 'node:assert/strict';
import { rich } from '../../../../src/model/view/cells.ts';
import { startFtl } from '../../../support/ftlStandIn.js';
import { eachWith } from '../../../support/standInProduct.js';

const broken = { reply: { status: 500, body: { message: 'Out of order' } } };

describe('an FTL stand-in', () => {
  const on = eachWith(startFtl);
  let billing, twin, shipping, jobs, prices;
  beforeEach(() => {
    const { add } = on.server;
    billing = add('orders.new', { name: 'billing', pending: 5, retained: 20, retention_time: 60 });
    shipping = add('orders.new', { name: 'shipping', pending: 2, retained: 1, retention_time: 60 });
    twin = add('orders.paid', { name: 'billing', store: 'audit', pending: 7 });
    jobs = add('Q:jobs', { name: 'd17', pending: 3, retained: 4, retention_time: 60 });
    prices = add('M:prices', { pending: 12 });
  });
  const listed = async () =>
    (await on.rows('listQueues')).map((row) => [row.name, row.scope, row.address, row.messageCount]);
  const whole = [
    ['M:prices', 'sales', null, 12],
    ['Q:jobs', 'sales', null, 3],
    ['billing', 'audit', 'orders.paid', 7],
    ['billing', 'sales', 'orders.new', 5],
    ['shipping', 'sales', 'orders.new', 2],
  ];
  const pending = () =>
    [billing, shipping, twin, jobs, prices].map((each) => (on.server.durables.includes(each) ? each.pending : 'gone'));
  const snapshot = () => on.product.engine.reads.snapshots.read(on.product.scope, on.product.caller);
  const inSales = { queue: 'billing', scope: 'sales' };

  afterEach('no request addresses a whole store', () => {
    for (const { method, path, query, body } of on.server.writes()) {
      assert.match(
        `${method} ${path}${query}`,
        /^POST \/api\/v1\/persistence\/clusters\/[^/]+\/stores\/[^/]+\/durables$/,
      );
      assert.match(
        JSON.stringify(body),
        /^\{"cmd":"(purge|rewind|delete)_durables","args":\[\{"names":\["[^"]+"\]\}\]\}$/,
      );
    }
  });

  describe('read', () => {
    it('lists topics’ durables, queues and maps with what is pending, not what is retained', async () => {
      assert.deepEqual(await listed(), whole);
      assert.deepEqual(
        (await on.rows('listQueues', { scope: 'audit' })).map(({ name }) => name),
        ['billing'],
      );
      assert.deepEqual((await on.rows('listAddresses')).map(({ name }) => name).sort(), ['orders.new', 'orders.paid']);
    });

    it('lists the server’s own topics only when asked to', async () => {
      on.server.add('_own.topic', { name: 'own' });
      const count = async (args) => (await on.rows('listAddresses', args)).length;
      assert.deepEqual([await count(), await count({ internal: true })], [2, 3]);
    });

    it('falls back to the stores’ durables where a path is missing or answers otherwise', async () => {
      on.server.lists = ['topics', 'maps'];
      on.server.fault(/maps$/, { reply: { status: 200, body: { something: 'else' } } });
      assert.deepEqual(await listed(), whole);
    });

    it('says which lists are unavailable where that fails too, and does not call a queue missing', async () => {
      on.server.lists = ['topics'];
      on.server.fault(/sales\/durables/, broken);
      const { rows, complete, reason } = await on.run('listQueues');
      assert.deepEqual([rows.length, complete], [3, false]);
      assert.match(reason, /list of queues and maps is unavailable for the store sales.*HTTP 500.*Out of order/);
      await assert.rejects(on.run('listConsumers', { queue: 'Q:jobs' }), /unavailable/);
    });

    it('fails, quoting the status, where a list does or nothing can be read', async () => {
      const mend = on.server.fault(/topics$/, broken);
      await assert.rejects(on.run('listQueues'), /HTTP 500 for persistence\/topics: Out of order/);
      mend();
      on.server.old = true;
      on.server.fault(/durables$/, broken);
      await assert.rejects(on.run('listQueues'), /HTTP 500/);
    });

    it('notices a list that is shorter than its store', async () => {
      Object.assign(on.server, { cap: 2, lists: [] });
      const { complete, reason } = await on.run('listQueues');
      assert.deepEqual([complete, reason], [false, 'The server listed 2 of the 4 durables of the store sales.']);
    });

    it('shows a lost quorum, and the clusters that still answer', async () => {
      on.server.clusters.east = ['edge'];
      on.server.lost = ['east'];
      const { places, queues, gaps } = await snapshot();
      assert.deepEqual(
        places.map(({ marks }) => marks[0]?.label),
        [undefined, 'No quorum'],
      );
      assert.match(places[1].marks[0].hint, /1 of the 2 servers that it needs.*east-2 and east-3/);
      assert.deepEqual([queues.length, gaps.length > 0], [5, true]);
    });

    it('gives a dash for every field that an older server lacks', async () => {
      on.server.old = true;
      on.server.add(undefined, { name: 'plain', pending: 1 });
      const { layout, queues } = await snapshot();
      const [topics, , , others] = layout.lists;
      const row = topics.columns.map((column) => rich(column.cell(queues.find(topics.holds))).value);
      assert.deepEqual(row, ['orders.paid', null, null, null, null, null, 'audit', 'billing']);
      assert.deepEqual(
        queues.filter(others.holds).map(({ name }) => name),
        ['plain'],
      );
    });

    it('names the cause where the address is not FTL’s or the login is wrong, and takes a token', async () => {
      on.connect({ managementUrl: `${on.server.url}/elsewhere` });
      await assert.rejects(on.run('listQueues'), /No FTL web API was found.*HTTP 404/);
      on.server.token = 'abc.def';
      on.connect();
      await assert.rejects(on.run('listQueues'), { kind: 'login' });
      on.connect({ auth: 'bearer', user: undefined, password: 'abc.def' });
      assert.deepEqual(await listed(), whole);
    });

    it('watches one of two durables with one name', async () => {
      const watch = (args) => on.run('watch', { queue: 'billing', condition: 'depth', threshold: 6, ...args });
      await assert.rejects(watch(), /More than one/);
      assert.deepEqual((await watch({ scope: 'sales' })).alerts, []);
      assert.match((await watch({ scope: 'audit' })).alerts.join(), /billing in audit .*7/);
    });

    it('claims no route and no health that it cannot know', async () => {
      const message = { address: 'orders.new', body: { text: 'a' } };
      await assert.rejects(on.run('previewRoute', { message }), { kind: 'unsupported' });
      const { healthy, unchecked } = await on.run('diagnose', { queue: 'Q:jobs' });
      assert.equal(healthy, false);
      assert.match(unchecked.join(), /whether any consumer/);
    });

    it('can be cancelled while the server stalls', async () => {
      const stop = new AbortController();
      on.server.fault(/topics$/, { stall: true, run: () => stop.abort() });
      await assert.rejects(on.run('listQueues', {}, { signal: stop.signal }), { kind: 'cancelled' });
    });
  });

  describe('written to', () => {
    it('needs the store of a name that two stores have, and purges that durable alone', async () => {
      await assert.rejects(on.write('purge', { queue: 'billing' }), /More than one.*store.*audit and sales/);
      await assert.rejects(on.write('purge', { queue: 'shipping', scope: 'audit' }), { kind: 'not-found' });
      const report = await on.write('purge', inSales);
      assert.deepEqual([report.status, report.done, pending()], ['completed', 5, [0, 2, 7, 3, 12]]);
      for (const part of [/5 messages/, /sales/, /no undo/]) assert.match(on.asked(), part);
    });

    it('tells apart stores of one name in two clusters', async () => {
      on.server.clusters.east = ['sales'];
      const far = on.server.add('orders.new', { name: 'shipping', cluster: 'east', pending: 9 });
      await assert.rejects(on.write('purge', { queue: 'shipping', scope: 'sales' }), /east\/sales and main\/sales/);
      await on.write('purge', { queue: 'shipping', scope: 'east/sales' });
      assert.deepEqual([far.pending, shipping.pending], [0, 2]);
    });

    it('purges, rewinds and deletes a queue under its durable’s name', async () => {
      await on.write('purge', { queue: 'Q:jobs' });
      assert.equal((await on.write('rewind', { queue: 'Q:jobs' })).status, 'completed');
      assert.deepEqual(pending(), [5, 2, 7, 4, 12]);
      assert.match(on.asked(), /4 messages.*no undo/);
      await on.write('deleteQueue', { queue: 'Q:jobs' });
      assert.deepEqual(pending(), [5, 2, 7, 'gone', 12]);
    });

    it('purges and deletes a map, counting keys', async () => {
      await on.write('purge', { queue: 'M:prices' });
      assert.match(on.asked(), /12 keys/);
      assert.equal(prices.pending, 0);
      await on.write('deleteQueue', { queue: 'M:prices' });
      assert.deepEqual(pending(), [5, 2, 7, 3, 'gone']);
    });

    it('purges, rewinds and deletes every durable of a topic, and no other', async () => {
      const write = async (name) => assert.equal((await on.write(name, { address: 'orders.new' })).status, 'completed');
      await write('purgeTopic');
      for (const part of [/7 messages/, /no undo/]) assert.match(on.asked(), part);
      assert.deepEqual(pending(), [0, 0, 7, 3, 12]);
      await write('rewindTopic');
      assert.deepEqual(pending(), [20, 1, 7, 3, 12]);
      await write('deleteTopic');
      assert.deepEqual(pending(), ['gone', 'gone', 7, 3, 12]);
    });

    it('says why it will not rewind', async () => {
      on.server.add('quotes.*', { name: 'latest', type: 'last-value', retention_time: 60 });
      on.server.subscribe(shipping);
      for (const [args, why] of [
        [{ queue: 'billing', scope: 'audit' }, /retention is off/],
        [{ queue: 'shipping' }, /while it has 1 subscriber/],
        [{ queue: 'latest' }, /last-value/],
        [{ queue: 'M:prices' }, /map/],
        [{ ...inSales, from: '2024-01-01T00:00:00Z' }, /cannot rewind to a time/],
      ]) {
        await assert.rejects(on.write('rewind', args), why);
      }
      await assert.rejects(on.write('rewindTopic', { address: 'orders.new' }), /while it has 1 subscriber/);
      await assert.rejects(on.write('rewindTopic', { address: 'orders.paid' }), /retention is off/);
      assert.deepEqual([on.product.confirmations, on.server.writes()], [[], []]);
    });

    it('leaves out of a topic’s rewind a durable that keeps nothing', async () => {
      shipping.retention_time = 0;
      const { done, skipped } = await on.write('rewindTopic', { address: 'orders.new' });
      assert.deepEqual([done, skipped, pending()], [1, 1, [25, 2, 7, 3, 12]]);
    });

    for (const [action, what, change] of [
      ['rewind', 'a subscriber connects', () => on.server.subscribe(billing)],
      ['purge', 'the durable is made anew', () => (billing.durable_id = 99)],
      ['deleteQueue', 'the durable is made anew', () => (billing.durable_id = 99)],
      ['purge', 'a second durable takes its name', () => on.server.add('other', { name: 'billing' })],
    ]) {
      it(`sends no ${action} if ${what} while the confirmation is open`, async () => {
        on.product.onConfirm = ({ buttons }) => (change(), buttons[0]);
        assert.deepEqual([(await on.write(action, inSales)).done, on.server.writes()], [0, []]);
      });
    }

    it('sends nothing for a name that is blank, doubled in its store, or might be read as a wildcard', async () => {
      on.server.add('Q:blank', { name: '', pending: 1 });
      on.server.add('other', { name: 'ship*', pending: 1 });
      const second = on.server.add('other', { name: 'billing', pending: 1 });
      for (const args of [
        { queue: 'Q:blank' },
        { queue: 'ship*' },
        { queue: 'billing', scope: `sales#${second.durable_id}` },
      ]) {
        assert.equal((await on.write('purge', args)).status, 'failed');
      }
      assert.deepEqual(on.server.writes(), []);
    });

    it('refuses to delete a static durable, and warns that subscribers make a deleted one anew', async () => {
      billing.dynamic = false;
      await assert.rejects(on.write('deleteQueue', inSales), /static/);
      on.server.subscribe(shipping);
      assert.equal((await on.write('deleteQueue', { queue: 'shipping' })).status, 'completed');
      assert.match(on.asked(), /1 subscriber, which will try to create it anew/);
    });

    it('reports as unknown a command that is accepted to no effect, or that ends in a fault, and sends it once', async () => {
      for (const how of [{ reply: { status: 202 } }, { ...broken, after: true }]) {
        on.server.fault(/^POST/, { ...how, times: 1 });
        const { done, unknown } = await on.write('purge', inSales);
        assert.deepEqual([done, unknown > 0], [0, true]);
      }
      assert.equal(on.server.writes().length, 2);
    });

    it('says that a guest is not permitted, and goes on reading', async () => {
      on.server.guest = true;
      const { status, items } = await on.write('purge', inSales);
      assert.equal(status, 'failed');
      assert.match(items[0].reason, /HTTP 403/);
      assert.deepEqual(await listed(), whole);
    });
  });
});
