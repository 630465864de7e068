/** A policy entry matches every queue of the shared broker, so no browser there gets more than 400 messages. */
import assert from 'node:assert/strict';
import { sharedClassic } from '../../../support/classic.js';
import { browseWithJava, consumeWithJava, deadLetterWithJava } from '../../../support/javaClient.js';
import { idsOf, linesOf } from '../../../support/searching.js';
import { stompSession } from '../../../support/textProtocols.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertReport, writingProduct } from '../../../support/writes.js';

const range = (count, from = 0) => Array.from({ length: count }, (_, n) => from + n);
const orders = (count, more = () => ({})) =>
  range(count).map((n) => ({ text: `order-${n}.`, properties: { n, ...more(n) } }));

describe('the whole of a Classic queue, where a policy entry caps browsers', () => {
  let broker, product;
  const made = [];
  before(async () => {
    [broker] = await Promise.all([sharedClassic(), buildWorker()]);
    product = writingProduct({ connections: [broker.connection({ brokerUrl: broker.brokerUrl, amqpUrl: undefined })] });
  });
  afterEach(async () => {
    for (const queue of made.splice(0)) await broker.exec('removeQueue(java.lang.String)', queue);
  });
  after(() => product?.dispose());

  async function newQueue(prefix = 'orders') {
    made.push(await broker.newQueue(prefix));
    return made.at(-1);
  }
  async function filled(messages) {
    const queue = await newQueue();
    return { queue, ids: await broker.sendOpenWire(queue, messages) };
  }
  async function failed(messages) {
    const origin = await newQueue('own');
    const ids = await deadLetterWithJava(broker, 'openwire', origin, messages);
    made.push(`DLQ.${origin}`);
    await broker.waitForCount(`DLQ.${origin}`, ids.length);
    return { origin, queue: `DLQ.${origin}`, ids };
  }
  async function takeAll(queue) {
    return consumeWithJava(broker, 'openwire', queue, await broker.count(queue));
  }
  const numbersOn = async (queue) => (await takeAll(queue)).map(({ properties }) => properties.n);

  it('retries 16,000 of 20,000 dead letters by selector in one job, and leaves the poison', async () => {
    const { origin, queue, ids } = await failed(orders(20_000, (n) => ({ poison: n % 5 === 0 })));
    const report = await product.write('retry', { queue, selector: 'NOT poison' });
    assertReport(report, { status: 'completed', done: 16_000 });
    const left = await product.run('count', { queue, selector: 'poison' });
    assert.deepEqual([left.count, left.complete, await broker.count(queue)], [4000, true, 4000]);
    assert.deepEqual(
      (await takeAll(origin)).map(({ messageId }) => messageId),
      ids.filter((_, n) => n % 5 !== 0),
    );
  }).timeout(300_000);

  it('opens and retries the dead letter that a search finds at place 994', async () => {
    const { origin, queue, ids } = await failed(orders(1000));
    const found = await product.run('search', { queues: [queue], term: 'order-993.' });
    assert.deepEqual([idsOf(found), found.scanned, found.complete], [[ids[993]], 1000, true]);
    const [{ ref }] = found.hits;
    assert.deepEqual((await product.run('openMessage', { queue, ref })).body, { text: 'order-993.' });
    assertReport(await product.write('retry', { queue, refs: [ref] }), { status: 'completed', done: 1 });
    assert.deepEqual([await numbersOn(origin), await broker.count(queue)], [[993], 999]);
  });

  describe('with 50 matches behind 450 others', () => {
    const selector = 'n >= 450';
    let queue, ids;
    beforeEach(async () => ({ queue, ids } = await filled(orders(500))));

    it('counts, lists, searches and exports all 50', async () => {
      assert.deepEqual(await product.run('count', { queue, selector }), { count: 50, groups: [], complete: true });
      const page = await product.run('browse', { queue, selector });
      assert.deepEqual([idsOf({ hits: page.rows }), page.total, page.complete], [ids.slice(450), 50, true]);
      const found = await product.run('search', { queues: [queue], term: 'order', selector });
      assert.deepEqual([idsOf(found), found.complete], [ids.slice(450), true]);
      const { written, complete } = await product.run('export', { queue, selector, file: 'late.messages.jsonl' });
      assert.deepEqual([written, complete], [50, true]);
    });

    it('moves all 50', async () => {
      const target = await newQueue('target');
      assertReport(await product.write('move', { queue, selector, target }), { status: 'completed', done: 50 });
      assert.deepEqual([await numbersOn(target), await numbersOn(queue)], [range(50, 450), range(450)]);
    });

    it('deletes all 50', async () => {
      assertReport(await product.write('delete', { queue, selector }), { status: 'completed', done: 50 });
      assert.deepEqual(await numbersOn(queue), range(450));
    });
  });

  it('undoes a purge of 1,000, in order and with their ids', async () => {
    const { queue, ids } = await filled(orders(1000));
    const purge = await product.write('purge', { queue });
    assertReport(purge, { status: 'completed', done: 1000 });
    assert.doesNotMatch(product.modal(), /no undo/);
    assert.equal(await broker.count(queue), 0);
    assertReport(await product.write('restore', { job: purge.id }), { status: 'completed', done: 1000 });
    assert.deepEqual(
      (await takeAll(queue)).map(({ messageId, body }) => [messageId, body]),
      ids.map((id, n) => [id, `order-${n}.`]),
    );
  });

  it('reaches messages that a transaction put behind some that arrived after them', async () => {
    const [queue, target] = [await newQueue(), await newQueue('target')];
    const [producers, each] = [['a', 'b', 'c', 'd'], 650];
    const stomp = await stompSession(broker);
    try {
      for (const transaction of producers) await stomp.ask('BEGIN', { transaction });
      const send = (transaction, n) =>
        stomp.ask('SEND', { destination: `/queue/${queue}`, persistent: true, transaction }, `${transaction}${n}`);
      await Promise.all(range(each).flatMap((n) => producers.map((transaction) => send(transaction, n))));
      for (const transaction of producers) await stomp.ask('COMMIT', { transaction });
    } finally {
      await stomp.close();
    }
    const inOrder = producers.flatMap((producer) => range(each).map((n) => `${producer}${n}`));
    const byProducer = (texts) => texts.toSorted((a, b) => a[0].localeCompare(b[0]));

    const paged = [];
    for (const offset of [0, 1000, 2000])
      paged.push(...(await product.run('browse', { queue, offset, limit: 1000 })).rows);
    assert.equal(new Set(paged.map(({ messageId }) => messageId)).size, inOrder.length);
    const { complete } = await product.run('export', { queue, file: 'late-commits.messages.jsonl' });
    const exported = (await linesOf(product, 'late-commits.messages.jsonl')).map(({ body }) => body.text);
    assert.deepEqual([complete, byProducer(exported)], [true, inOrder]);
    assertReport(await product.write('move', { queue, all: true, target }), { status: 'completed', done: 2600 });
    assert.deepEqual(
      [byProducer((await takeAll(target)).map(({ body }) => body)), await broker.count(queue)],
      [inOrder, 0],
    );
  });

  it('shows a page of 400 texts of 400 kB, and opens one whole', async () => {
    const queue = await newQueue();
    const textOf = (n) => `order-${n}.`.padEnd(400_000, 'x');
    for (let from = 0; from < 400; from += 25) await broker.sendStomp(`/queue/${queue}`, range(25, from).map(textOf));
    const { rows, total, complete } = await product.run('browse', { queue, limit: 100 });
    assert.deepEqual([rows.length, total, complete], [100, 400, true]);
    assert.ok((await product.run('openMessage', { queue, ref: rows[99].ref })).body.text === textOf(99));
    const bare = writingProduct({ connections: [broker.connection()] });
    await assert.rejects(bare.run('browse', { queue }).finally(bare.dispose), /too large.*"brokerUrl"/);
  });

  it('skips the messages that leave during the confirmation, and deletes all the others', async () => {
    const { queue } = await filled(orders(900));
    product.whileConfirming(() =>
      broker.queue(queue).exec('removeMatchingMessages(java.lang.String)', 'n % 7 = 0 OR n >= 850'),
    );
    assertReport(await product.write('delete', { queue, selector: 'n > 0' }), { done: 728, skipped: 171 });
    assert.equal(await broker.count(queue), 0);
  });

  it('leaves no mark on what it has read, also on a paused queue', async () => {
    const { queue } = await filled(orders(450));
    await broker.queue(queue).exec('pause()');
    const before = await browseWithJava(broker, 'openwire', queue, 400);
    assert.equal((await product.run('search', { queues: [queue], term: 'order' })).hits.length, 450);
    assert.deepEqual(await broker.queue(queue).read(['Paused', 'ConsumerCount']), { Paused: true, ConsumerCount: 0 });
    await broker.queue(queue).exec('resume()');
    assert.deepEqual((await takeAll(queue)).slice(0, 400), before);
  });
});
