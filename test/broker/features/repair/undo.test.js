import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { dataBody, eventually, types, versions } from '../../../support/brokers.js';
import {
  assertReport,
  bodies,
  failingQueue,
  filledQueue,
  names,
  numbered,
  pagingQueue,
  scheduledFor,
  withDeadLetters,
  writingOn,
} from '../../../support/writes.js';

/** From the properties section on, which is all that a sender wrote but its header. */
const bare = ({ raw }) => raw.subarray(raw.indexOf(Buffer.from([0, 0x53, 0x73])));
const exists = async (broker, queue) => (await broker.read('QueueNames')).includes(queue);

for (const version of versions) {
  describe(`undo, on ${version}`, () => {
    let broker, product;
    writingOn(version, (...given) => ([broker, product] = given));

    it('restores a purge in order, with bytes and types, and only once', async () => {
      const properties = { d: types.wrap_double(2), s: types.wrap_short(7), l: types.wrap_long(9) };
      const large = { body: dataBody(randomBytes(300_000)) };
      const { queue, dlq } = await failingQueue(broker);
      await broker.send(
        queue,
        numbered(30, (n) => ({ application_properties: properties, ...(n === 7 && large) })),
      );
      const originals = await broker.browse(queue);
      const purge = await product.write('purge', { queue });
      assertReport(purge, { status: 'completed', done: 30, safetyCopy: true });
      assert.match(
        product.modal(),
        new RegExp(`^Purge 30 messages from ${queue} on[^]*not reach the dead-letter address ${dlq}`),
      );
      assert.deepEqual([await broker.count(queue), await broker.count(dlq)], [0, 0]);
      assertReport(await product.write('restore', { job: purge.id, dryRun: true }), {
        done: 30,
        doneLabel: 'would restore',
      });
      assertReport(await product.write('restore', { job: purge.id }), {
        action: 'restore',
        status: 'completed',
        done: 30,
      });
      assert.deepEqual((await broker.browse(queue)).map(bare), originals.map(bare));
      await product.refuses('restore', { job: purge.id }, /restored already/);
    });

    it('restores Core messages of every body type, and a compressed one', async () => {
      const queue = await broker.newQueue('core');
      const kinds = [
        { text: 'a' },
        { bytes: Buffer.from([1, 2]) },
        { map: { k: 7n } },
        { stream: [1, 'x'] },
        { object: 'o' },
      ];
      await broker.sendCore(queue, kinds);
      await broker.sendCore(queue, { bytes: Buffer.alloc(300_000) }, { compress: true });
      const originals = await broker.browse(queue);
      const purge = await product.write('purge', { queue });
      assertReport(purge, { status: 'completed', done: 6 });
      assertReport(await product.write('restore', { job: purge.id }), { done: 6 });
      const view = ({ body, message_id, content_type }) => ({ body, message_id, content_type });
      assert.deepEqual((await broker.browse(queue)).map(view), originals.map(view));
    });

    it('lets later arrivals stay, and copies scheduled messages too', async () => {
      const queue = await filledQueue(broker, [...numbered(12), ...numbered(2, () => scheduledFor(3_600_000), 50)]);
      product.whileConfirming(() => broker.send(queue, { body: 'late', priority: 9 }));
      const purge = await product.write('purge', { queue });
      assertReport(purge, { status: 'completed', done: 14 });
      assert.match(product.modal(), /safety copy of 14 messages[^]*with its due time/);
      await broker.waitForCount(queue, 1);
      assertReport(await product.write('restore', { job: purge.id }), { done: 14 });
      assert.equal((await broker.counts(queue)).scheduled, 2);
      assert.deepEqual(await bodies(broker, queue), ['late', ...names(12)]);
    });

    it('takes later arrivals in a purge without undo, as its confirmation says', async () => {
      const queue = await filledQueue(broker, numbered(3));
      product.onConfirm = ({ buttons }) => buttons[1];
      product.whileConfirming(() => broker.send(queue, 'late'));
      const purge = await product.write('purge', { queue });
      assert.match(product.modal(), /Purge Without Undo keeps no copy, and takes those too/);
      assertReport(purge, { status: 'completed', planned: 4, done: 4, safetyCopy: false });
      await product.refuses('restore', { job: purge.id }, /no safety copy/);
    });

    it('restores into one subscription alone, whatever its duplicate id', async () => {
      const address = broker.unique('prices');
      const [queue, other] = [
        await broker.newQueue('a', { address, routingType: 'multicast' }),
        await broker.newQueue('b', { address, routingType: 'multicast' }),
      ];
      const messages = numbered(3, (n) => ({ application_properties: { _AMQ_DUPL_ID: `${address}${n}` } }));
      await broker.send(address, messages, { multicast: true });
      const removal = await product.write('delete', { queue, all: true, limit: 2 });
      assertReport(await product.write('restore', { job: removal.id }), { done: 2 });
      assert.deepEqual([await bodies(broker, queue), await bodies(broker, other)], [['m2', 'm0', 'm1'], names(3)]);
    });

    it('restores dead letters that can still be counted by origin and retried', async () => {
      const { queue, dlq } = await withDeadLetters(broker, numbered(12));
      await broker.sendCore(queue, 'core');
      await broker.reject(queue);
      await broker.waitForCount(dlq, 13);
      await product.write('restore', { job: (await product.write('purge', { queue: dlq })).id });
      const { groups } = await product.run('count', { queue: dlq, groupBy: 'origin' });
      assert.deepEqual(
        groups.map(({ value, count }) => [value, count]),
        [[queue, 13]],
      );
      assertReport(await product.write('retry', { queue: dlq, all: true }), { status: 'completed', done: 13 });
      assert.deepEqual(await bodies(broker, queue), [...names(12), 'core']);
    });

    it('dead-letters and restores into a queue that the broker created with a filter', async () => {
      const [queue, address] = [await filledQueue(broker, numbered(3)), broker.unique('dead')];
      await broker.addressSettings(queue, { deadLetterAddress: address, autoCreateDeadLetterResources: true });
      assertReport(await product.write('deadLetter', { queue, all: true }), { done: 3 });
      const dlq = `DLQ.${queue}`;
      const purge = await product.write('purge', { queue: dlq });
      const scratch = async () =>
        (await broker.read('AddressNames')).filter((name) => name.startsWith('queuescope.restore'));
      const before = await scratch();
      assertReport(await product.write('restore', { job: purge.id }), { status: 'completed', done: 3 });
      // Another test's restore may be under way on this broker.
      await eventually(async () =>
        assert.deepEqual(
          (await scratch()).filter((name) => !before.includes(name)),
          [],
        ),
      );
      assertReport(await product.write('retry', { queue: dlq, all: true }), { done: 3 });
      assert.deepEqual(await bodies(broker, queue), names(3));
    });

    it('restores past a divert that moves, and can then expire and dead-letter what it restored', async () => {
      const { queue, dlq, expired } = await failingQueue(broker);
      await broker.send(queue, numbered(4));
      const first = await product.write('delete', { queue, all: true, limit: 2 });
      const second = await product.write('purge', { queue });
      await product.write('restore', { job: first.id });
      const elsewhere = await broker.newQueue();
      await broker.createDivert({ address: queue, forwardingAddress: elsewhere, exclusive: true });
      await product.write('restore', { job: second.id });
      assert.deepEqual([await bodies(broker, queue), await broker.count(elsewhere)], [names(4), 0]);
      assertReport(await product.write('expire', { queue, selector: 'n = 0 OR n = 2' }), { done: 2 });
      assertReport(await product.write('deadLetter', { queue, all: true }), { done: 2 });
      assert.deepEqual(
        [await bodies(broker, expired), await bodies(broker, dlq)],
        [
          ['m0', 'm2'],
          ['m1', 'm3'],
        ],
      );
    });

    it('makes a deleted queue again as it was, with its messages', async () => {
      const queue = await filledQueue(broker, numbered(3), { filter: 'n < 9', 'max-consumers': 2, exclusive: true });
      const attributes = ['Filter', 'MaxConsumers', 'Exclusive', 'Durable', 'Address', 'RoutingType'];
      const before = await broker.queue(queue).read(attributes);
      const deletion = await product.write('deleteQueue', { queue });
      assertReport(deletion, { status: 'completed', done: 3 });
      assert.equal(await exists(broker, queue), false);
      assertReport(await product.write('restore', { job: deletion.id }), { status: 'completed', done: 3 });
      assert.deepEqual([await broker.queue(queue).read(attributes), await bodies(broker, queue)], [before, names(3)]);
    });

    it('does not delete a queue that took a message after the preview', async () => {
      const queue = await filledQueue(broker, numbered(3));
      product.whileConfirming(() => broker.send(queue, 'late'));
      const report = await product.write('deleteQueue', { queue });
      assertReport(report, { status: 'failed', skipped: 3 });
      assert.match(report.notes[0], /holds 1 message that the safety copy does not/);
      await product.refuses('restore', { job: report.id }, /nothing to restore/);
      assert.equal(await broker.count(queue), 4);
    });

    it('purges and deletes every subscription of a topic, and brings them back', async () => {
      const address = broker.unique('prices');
      const queues = [
        await broker.newQueue('a', { address, routingType: 'multicast' }),
        await broker.newQueue('b', { address, routingType: 'multicast' }),
      ];
      await broker.send(address, numbered(2), { multicast: true });
      for (const action of ['purgeTopic', 'deleteTopic']) {
        const report = await product.write(action, { address });
        assertReport(report, { status: 'completed', done: 4 });
        assert.equal((await broker.read('AddressNames')).includes(address), action === 'purgeTopic');
        assertReport(await product.write('restore', { job: report.id }), { done: 4 });
        for (const queue of queues) assert.deepEqual(await bodies(broker, queue), names(2));
      }
      assertReport(await product.write('purgeTopic', { address, safetyCopy: false }), { done: 4 });
    });

    it('purges and restores a paging queue', async () => {
      const { queue } = await pagingQueue(broker, 300);
      const purge = await product.write('purge', { queue });
      assertReport(purge, { status: 'completed', done: 300 });
      assertReport(await product.write('restore', { job: purge.id }), { status: 'completed', done: 300 });
      assert.deepEqual(await bodies(broker, queue), names(300));
    });
  });
}

describe('safety copies', () => {
  let broker, product;
  writingOn('2.57', (...given) => ([broker, product] = given));
  const listed = async () => (await product.run('listSafetyCopies')).rows.map(({ job }) => job);
  const heavy = (count) => numbered(count, () => ({ body: 'x'.repeat(40_000) }));

  it('says why there is no undo, and refuses where one was demanded', async () => {
    const plain = broker.connection();
    for (const [connection, settings, cause] of [
      [{ ...plain, amqpUrl: undefined }, {}, /names none/],
      [{ ...plain, access: [{ queues: '*', allow: ['browse', 'payload', 'delete'] }] }, {}, /needs "content" access/],
      [plain, { 'safetyCopies.maxMegabytes': 0.1 }, /maxMegabytes allows/],
    ]) {
      product.load({ connections: [connection] });
      product.settings = settings;
      const queue = await filledQueue(broker, heavy(3));
      await product.refuses('delete', { queue, all: true, safetyCopy: true }, cause);
      assertReport(await product.write('purge', { queue }), { done: 3, safetyCopy: false });
      assert.match(product.modal(), new RegExp(`There is no undo.*${cause.source}`));
      assert.deepEqual(product.confirmations.at(-1).buttons, ['Purge Without Undo']);
    }
  });

  it('counts a later arrival that went with a queue deleted without undo', async () => {
    const queue = await filledQueue(broker, numbered(2));
    product.whileConfirming(() => broker.send(queue, 'late').then(() => broker.waitForCount(queue, 3)));
    assertReport(await product.write('deleteQueue', { queue, safetyCopy: false }), { status: 'completed', done: 3 });
  });

  it('does not browse a queue that a browse would purge', async () => {
    const queue = await broker.newQueue('fleeting', { 'purge-on-no-consumers': true });
    const consumer = await broker.hold(queue);
    await broker.send(queue, numbered(3));
    assertReport(await product.write('delete', { queue, all: true, limit: 1 }), { done: 1, safetyCopy: false });
    assert.match(product.modal(), /There is no undo.*purges itself/);
    assert.equal(await broker.count(queue), 2);
    await consumer.close();
  });

  it('restores only what a cancelled job removed', async () => {
    const queue = await filledQueue(broker, numbered(200));
    const stop = new AbortController();
    const running = product.write('delete', { queue, all: true, ratePerSecond: 5 }, { signal: stop.signal });
    await eventually(async () => assert.ok((await broker.count(queue)) < 200));
    stop.abort();
    const { id, done, status } = await running;
    assert.equal(status, 'cancelled');
    assertReport(await product.write('restore', { job: id }), { status: 'completed', done });
    assert.deepEqual((await bodies(broker, queue)).sort(), names(200).sort());
  });

  it('are kept for their owner alone and as long as promised, unless the user gives them up', async () => {
    product.settings['safetyCopies.maxMegabytes'] = 0.2;
    const purge = async () => product.write('purge', { queue: await filledQueue(broker, heavy(2)) });
    const [first, second] = [(await purge()).id, (await purge()).id];
    product.onConfirm = () => undefined;
    assert.equal(await purge(), undefined);
    assert.deepEqual(product.confirmations.at(-1).buttons, ['Purge and Discard 1 Older Copy', 'Purge Without Undo']);
    assert.match(product.modal(), /no room[^]*the copy of 2 messages from source\./);
    product.onConfirm = ({ buttons }) => buttons[1];
    await purge();
    assert.deepEqual(await listed(), [second, first]);
    product.onConfirm = ({ buttons }) => buttons[0];
    const third = (await purge()).id;
    assert.deepEqual(await listed(), [third, second]);
    const { rows } = await product.run('readAudit');
    const { job, reason } = rows.find(({ action }) => action === 'discardSafetyCopy');
    assert.deepEqual([job, reason], [first, `Given up to make room for the copy of the job ${third}`]);
    for (const name of readdirSync(product.storage, { recursive: true })) {
      assert.equal(statSync(join(product.storage, name)).mode & 0o077, 0, name);
    }
    assert.deepEqual(await product.run('discardSafetyCopy', { job: third }), { discarded: true });
    Object.assign(product.settings, { 'safetyCopies.maxDays': 1e-9, 'safetyCopies.maxMegabytes': 0.1 });
    const brief = await product.write('purge', { queue: await filledQueue(broker, numbered(1)) });
    assertReport(brief, { done: 1, safetyCopy: true });
    assert.deepEqual([await listed(), readdirSync(join(product.storage, 'copies'))], [[second], [second]]);
  });

  it('restores nothing from a damaged copy', async () => {
    const queue = await filledQueue(broker, numbered(3));
    const { id } = await product.write('purge', { queue });
    const file = join(product.storage, 'copies', id, 'messages.bin');
    truncateSync(file, statSync(file).size - 1);
    await product.refuses('restore', { job: id }, /damaged/);
    assert.equal(await broker.count(queue), 0);
  });
});
