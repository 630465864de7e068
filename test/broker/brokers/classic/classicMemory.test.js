/** What a browse loads stays in a Classic broker's memory, and a full memory stalls every queue. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sharedBroker } from '../../../support/brokers.js';
import { startClassic } from '../../../support/classic.js';
import { browseWithJava, consumeWithJava } from '../../../support/javaClient.js';
import { startCutter } from '../../../support/requestCutter.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertReport, writingProduct } from '../../../support/writes.js';

const orders = (count, bytes) =>
  Array.from({ length: count }, (_, n) => ({ text: `order-${n}.`.padEnd(bytes, 'x'), properties: { n } }));
const number = (text) => Number(text.replaceAll(',', ''));

describe('a restarted Classic with 32 MB of memory and no AMQP connector', () => {
  const depth = 8000;
  const policies = '<policyEntry queue="limited.>" memoryLimit="2 mb"/>';
  let broker, product;
  before(async () => {
    [broker] = await Promise.all([startClassic({ policies, memoryLimit: '32 mb', without: ['amqp'] }), buildWorker()]);
    for (const [queue, messages] of [
      ['first', orders(depth, 3000)],
      ['second', orders(depth, 3000)],
      ['third', orders(depth, 3000)],
      ['limited', orders(2000, 1000)],
      ['limited.leaving', orders(1500, 1000)],
      ['small', orders(1000, 10)],
    ]) {
      await broker.createQueue(queue);
      // Until the restart, this keeps the broker from filling its memory with what it is sent.
      await broker.queue(queue).write('MemoryLimit', 2 ** 20);
      await broker.sendOpenWire(queue, messages);
    }
    await broker.restart();
    product = writingProduct({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
  });
  after(async () => {
    product?.dispose();
    await broker?.stop();
  });

  const loaded = async (queue) => (await broker.count(queue)) - (await broker.queue(queue).exec('cursorSize()'));
  const used = () => broker.read('MemoryPercentUsage');
  async function assertOthersWork() {
    const queue = await broker.newQueue('other');
    await broker.sendOpenWire(queue, orders(100, 1000));
    assert.equal((await consumeWithJava(broker, 'openwire', queue, 100)).length, 100);
  }

  it('loads only the head of a deep queue for its first page, however often that is shown', async () => {
    const loads = new Set();
    for (let times = 0; times < 20; times++) {
      const { rows, total, complete } = await product.run('browse', { queue: 'first' });
      assert.deepEqual([rows.length, total, complete], [50, depth, true]);
      const { body } = await product.run('openMessage', { queue: 'first', ref: rows[times].ref });
      assert.ok(body.text.startsWith(`order-${times}.`));
      loads.add(await loaded('first'));
    }
    assert.equal(loads.size, 1);
    assert.ok([...loads][0] < depth / 2);
  });

  it('reads the whole of a queue that fits', async () => {
    const { hits, scanned, complete } = await product.run('search', { queues: ['small'], term: 'order-999.' });
    assert.deepEqual([hits.length, scanned, complete], [1, 1000, true]);
  });

  it("stops at a queue's own memoryLimit, and says how far it got", async () => {
    const { count, complete, reason } = await product.run('count', { queue: 'limited', selector: 'n >= 0' });
    const [, examined] = /^([\d,]+) of 2,000 examined.*2(\.0)? MiB.*memoryLimit/.exec(reason) ?? assert.fail(reason);
    assert.deepEqual([complete, count], [false, number(examined)]);
    assert.ok(count >= 400);
    assert.ok((await broker.queue('limited').read('MemoryPercentUsage')) < 100);
  });

  it('deletes by selector as far as it can reach, and calls that partial', async () => {
    const { status, done } = await product.write('delete', { queue: 'limited', selector: 'n < 100 OR n >= 1900' });
    assert.deepEqual([status, done], ['partial', 100]);
    assert.match(product.modal(), /examined.*memoryLimit/s);
  });

  it('refuses a move through management alone to a queue that is too deep to look for it there', async () => {
    const bare = writingProduct({ connections: [broker.connection({ amqpUrl: undefined })] });
    const move = { queue: 'small', selector: 'n = 0', target: 'limited.leaving' };
    await bare.refuses('move', move, /could drop a message, and is too deep.*brokerUrl/).finally(() => bare.dispose());
    assert.deepEqual([await broker.count('small'), await broker.count(move.target)], [1000, 1500]);
  });

  it('resumes a move to another broker that is cut off while only the head can be seen', async () => {
    const [artemis, line] = await Promise.all([sharedBroker(), startCutter(broker.ports.management)]);
    const [queue, target] = ['limited.leaving', await artemis.newQueue('there')];
    const urls = { brokerUrl: broker.brokerUrl, managementUrl: line.url(broker.managementUrl) };
    const both = writingProduct({ connections: [broker.connection(urls), artemis.connection()] });
    const resume = ({ id }) => both.write('resumeJob', { job: id });
    try {
      void line.at('removeMatchingMessages(', 'before');
      const first = await both.write('move', { queue, all: true, target, targetConnection: artemis.name });
      assert.match(both.modal(), /shows only the first/);
      void line.at('removeMatchingMessages(', 'after', 1);
      const second = await resume(first);
      assert.deepEqual([second.id === first.id, second.unknown], [false, 20]);
      assertReport(await resume(second), { status: 'completed', done: 1460 });
      assert.equal((await both.run('reconcileJob', { job: second.id })).unknown, 0);
      const numbers = (await browseWithJava(artemis, 'core', target, 1500)).map(({ properties }) => properties.n);
      assert.deepEqual(
        [await broker.count(queue), await artemis.count(target), new Set(numbers).size],
        [0, 1500, 1500],
      );
    } finally {
      both.dispose();
      line.close();
    }
  });

  it('moves and purges all of a queue that it can see only the head of, in one job and with undo', async () => {
    const target = await broker.newQueue('target');
    const move = await product.write('move', { queue: 'limited', all: true, limit: 1700, target });
    assertReport(move, { status: 'completed', done: 1700 });
    assert.deepEqual([await broker.count('limited'), await broker.count(target)], [200, 1700]);
    await broker.exec('removeQueue(java.lang.String)', target);

    // The look for expired messages loads the head of every queue, and a browse loads on until its close is heard.
    for (const queue of ['second', 'third']) await broker.rows(queue);
    const signature = 'moveMatchingMessagesTo(java.lang.String,java.lang.String,int)';
    for (let pages = 0; pages < depth / 200 && (await used()) < 76; pages++)
      await broker.queue('first').exec(signature, 'n < 0', 'small', 1);
    const purge = await product.write('purge', { queue: 'first' });
    assertReport(purge, { status: 'completed', done: depth });
    assert.match(product.modal(), /^Purge 8,000 messages.*safety copy of 8,000 messages.*shows only the first/s);
    assert.ok((await used()) < 90);
    const file = 'first.messages.jsonl';
    await product.run('exportSafetyCopy', { job: purge.id, file });
    const lines = readFileSync(join(product.folder, file), 'utf8').trim().split('\n');
    assert.deepEqual(
      [await broker.count('first'), lines.map((line) => JSON.parse(line).properties.n)],
      [0, [...Array(depth).keys()]],
    );
    assertReport(await product.write('restore', { job: purge.id, dryRun: true }), { done: depth });
  });

  it('stops well before the memory is full, says how far it got and why, and leaves other queues working', async () => {
    for (const queue of ['second', 'third', 'second', 'third']) {
      const found = await product.run('search', { queues: [queue], term: `order-${depth - 1}.` });
      assert.deepEqual([found.hits, found.complete, found.total], [[], false, depth]);
      const said = JSON.stringify(found);
      const [, examined] = /([\d,]+) of 8,000 examined.*memoryUsage limit of 32/.exec(said) ?? assert.fail(said);
      assert.equal(found.scanned, number(examined));
      assert.ok(found.scanned >= 200);
    }
    assert.ok((await used()) < 90);
    await assertOthersWork();
  });

  it('still lists the head where others have filled the memory, and refuses what would load more', async () => {
    const filler = await broker.newQueue('filler');
    const own = writingProduct({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
    try {
      while ((await used()) < 90) await broker.sendOpenWire(filler, orders(10, 60_000));
      const [queue, before] = ['third', await loaded('third')];
      const { rows, complete, reason } = await own.run('browse', { queue, limit: 1000 });
      assert.deepEqual([rows.length, complete], [400, false]);
      assert.match(reason, /400 of 8,000 examined.*memoryUsage/);
      assert.match((await own.run('openMessage', { queue, ref: rows[7].ref })).body.text, /^order-7\./);
      await own.refuses('delete', { queue, all: true }, /0 of 8,000 examined.*memoryUsage/);
      const { done, notes } = await own.write('delete', { queue, refs: [rows[7].ref] });
      assert.deepEqual([done, await loaded(queue)], [0, Math.max(400, before)]);
      assert.match(notes.join(), /memory is nearly full/);
    } finally {
      own.dispose();
      await broker.exec('removeQueue(java.lang.String)', filler);
    }
  });

  it('restores text with an int property as it was, with its id and time', async () => {
    const queue = await broker.newQueue('orders');
    await broker.sendOpenWire(queue, { text: 'order', properties: { quantity: 7 } });
    const original = await browseWithJava(broker, 'openwire', queue);
    const { id } = await product.write('delete', { queue, all: true });
    assertReport(await product.write('restore', { job: id }), { status: 'completed', done: 1 });
    assert.deepEqual(await consumeWithJava(broker, 'openwire', queue), original);
  });
});
