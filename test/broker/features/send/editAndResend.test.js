import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { dataBody, sharedBroker, types, unique, versions } from '../../../support/brokers.js';
import { productFor } from '../../../support/product.js';

for (const version of versions) {
  describe(`edit and resend on ${version}`, function () {
    this.timeout(120_000);
    let broker, product, orders, dead;
    before(async () => (broker = await sharedBroker(version)));
    beforeEach(async () => {
      product = productFor({ connections: [broker.connection()] });
      [orders, dead] = [await broker.newQueue('orders'), await broker.newQueue('dead')];
      await broker.addressSettings(orders, { deadLetterAddress: dead });
    });
    afterEach(() => product.dispose());
    const open = async (queue = dead) => {
      const [{ ref }] = (await product.run('browse', { queue })).rows;
      return { queue, ref, message: await product.run('openMessage', { queue, ref }) };
    };
    const deadLetter = async (message) => {
      await broker.deadLetter(orders, { message_id: 'm-1', body: 'broken', ...message });
      await broker.waitForCount(dead, 1);
      return open();
    };
    const resend = (opened, changes, more) =>
      product.run('editAndResend', { ...opened, message: { ...opened.message, ...changes }, ...more });
    const counts = () => Promise.all([orders, dead].map((queue) => broker.count(queue)));

    it('shows the changes with their types, keeps the other types, and leaves the original', async () => {
      const application_properties = {
        d: 1.5,
        n: types.wrap_int(7),
        ok: true,
        big: types.wrap_long(2 ** 40),
        k: types.wrap_int(1),
      };
      const opened = await deadLetter({
        application_properties,
        priority: 8,
        correlation_id: 'c-7',
        body: '{"qty":-1}',
      });
      const properties = { ...opened.message.properties, k: { long: 1 } };
      const report = await resend(opened, { properties, body: { text: '{"qty":2}' } }, { target: orders });
      assert.deepEqual([report.status, report.done, report.items[0].ref], ['completed', 1, opened.ref]);
      const [{ message, detail }] = product.confirmations;
      assert.match(message, new RegExp(`Resend 1 message from ${dead} to ${orders} on`));
      assert.match(detail, /property k: 1 \(int\) → 1 \(long\)\n\$\.qty: -1 → 2\n/);
      assert.match(detail, new RegExp(`It will reach ${orders}\\.`));
      const [row] = await broker.queue(orders).exec('browse()');
      const named = (kind) =>
        Object.keys(row[kind])
          .filter((key) => key.startsWith('app'))
          .map((key) => key.split('.')[1])
          .sort();
      assert.deepEqual(['IntProperties', 'LongProperties', 'DoubleProperties'].map(named), [
        ['n'],
        ['big', 'k'],
        ['d'],
      ]);
      const [got] = await broker.consume(orders, 1, { selector: 'n > 5' });
      assert.deepEqual([got.body, got.priority, got.correlation_id, got.message_id], ['{"qty":2}', 8, 'c-7', 'm-1']);
      assert.equal(got.message_annotations?.['x-opt-ORIG-QUEUE'], undefined);
      assert.equal(await broker.count(dead), 1);
    });

    it('delivers exactly one copy of a dead letter that was first sent with a duplicate id', async () => {
      const bytes = gzipSync('packed');
      const opened = await deadLetter({ application_properties: { _AMQ_DUPL_ID: 'once' }, body: dataBody(bytes) });
      const report = await resend(opened, { address: orders, subject: 'fixed' }, { removeOriginal: true });
      assert.equal(report.status, 'completed');
      assert.deepEqual(await counts(), [1, 0]);
      assert.deepEqual((await broker.browse(orders))[0].body.content, bytes);
    });

    it('refuses, and keeps the original, where no queue would take the copy', async () => {
      const opened = await deadLetter({ application_properties: { tenant: 'b' } });
      const picky = await broker.newQueue('picky', { filter: "tenant='a'" });
      await broker.addressSettings(picky, { deadLetterAddress: dead, sendToDLAOnNoRoute: true });
      const off = await broker.newQueue('off', { enabled: false });
      const diverted = await broker.newQueue('diverted');
      await broker.createDivert({ address: diverted, forwardingAddress: orders, exclusive: true });
      for (const [changes, target, cause] of [
        [{ address: picky }, undefined, /no queue would take it.*filter does not match/],
        [{}, picky, /no queue would take it/],
        [{}, off, /disabled/],
        [{}, unique('missing'), /does not exist/],
        [{}, diverted, new RegExp(`would not reach ${diverted}, only ${orders}`)],
        [{ incomplete: 'cut' }, orders, /incomplete/],
      ]) {
        await assert.rejects(resend(opened, changes, { target, removeOriginal: true }), cause);
      }
      assert.deepEqual([product.confirmations, await counts()], [[], [0, 1]]);
    });

    it('reaches one subscription alone, with a message that a Core client sent to a queue', async () => {
      await broker.sendStomp(dead, 'core');
      const topic = unique('topic');
      const [mine, other] = [unique('mine'), unique('other')];
      for (const name of [mine, other]) await broker.createQueue(name, { address: topic, routingType: 'multicast' });
      const report = await resend(await open(), {}, { target: mine, removeOriginal: true });
      assert.equal(report.status, 'completed');
      assert.deepEqual(await Promise.all([mine, other, dead].map((name) => broker.count(name))), [1, 0, 0]);
    });

    it('never removes an original that only its position tells from its lookalikes', async () => {
      await broker.send(dead, ['twin', 'twin']);
      const opened = await open();
      await assert.rejects(resend(opened, {}, { target: orders, removeOriginal: true }), /not certain which to remove/);
      assert.equal((await resend(opened, {}, { target: orders })).status, 'completed');
      assert.deepEqual(await counts(), [1, 2]);
    });

    it('sends nothing where the target closed or the original left while the confirmation was open', async () => {
      const opened = await deadLetter();
      const meanwhile = (change) => (product.onConfirm = async ({ buttons }) => (await change(), buttons[0]));
      meanwhile(() => broker.queue(orders).exec('disable()'));
      assert.equal((await resend(opened, {}, { target: orders, removeOriginal: true })).status, 'failed');
      assert.deepEqual(await counts(), [0, 1]);
      await broker.queue(orders).exec('enable()');
      meanwhile(() => broker.consume(dead));
      assert.equal((await resend(opened, {}, { target: orders, removeOriginal: true })).skipped, 1);
      assert.deepEqual(await counts(), [0, 0]);
    });

    it('keeps the original where a full address would drop the copy', async () => {
      const opened = await deadLetter();
      await broker.addressSettings(orders, { addressFullMessagePolicy: 'DROP', maxSizeMessages: 2 });
      await broker.send(orders, ['a', 'b', 'c', 'd']);
      const before = await counts();
      await assert.rejects(resend(opened, {}, { target: orders, removeOriginal: true }), /full/);
      assert.deepEqual(await counts(), before);
    });

    it('holds to the access rules of both queues', async () => {
      const opened = await deadLetter();
      const allow = (queues, ...allow) =>
        product.load({ connections: [broker.connection({ access: [{ queues, allow }] })] });
      const attempt = (cause) => assert.rejects(resend(opened, {}, { target: orders, removeOriginal: true }), cause);
      allow(dead, 'browse', 'payload', 'resubmit', 'delete');
      await attempt(/"content" access/);
      allow(dead, 'browse', 'content', 'resubmit');
      await attempt(/"delete" access/);
      allow(orders, 'browse');
      await attempt(/"send" access/);
      assert.deepEqual(await counts(), [0, 1]);
    });
  });
}
