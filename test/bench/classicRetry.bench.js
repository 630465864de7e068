// A retry of dead letters from three queues on ActiveMQ Classic, with an item report, against the broker's blind one.
import assert from 'node:assert/strict';
import { deadLetterWithJava } from '../support/javaClient.js';
import { benchmark, count, note, race, scaled } from './measure.js';
import { orderBody, stockClassic } from './seed.js';
import { tenfold } from './tenfold.js';

const [total, tenth] = [scaled(20_000), scaled(2000)];
const [dlq, origins] = ['ActiveMQ.DLQ', ['orders', 'billing', 'shipping']];
/** The origins take turns, in this many runs of messages. */
const runs = 30;

await benchmark(async ({ classic, product, goal }) => {
  const broker = await classic(stockClassic);
  const queuescope = product({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
  for (const origin of origins) await broker.createQueue(origin);

  /** How many dead letters each origin has to get back. */
  let owed = origins.map(() => 0);
  async function assertAllReturned() {
    for (const [index, origin] of origins.entries()) await broker.waitForCount(origin, owed[index]);
  }
  async function failNew(size) {
    await assertAllReturned();
    for (const origin of origins) await broker.queue(origin).exec('purge()');
    owed = origins.map(() => 0);
    for (let run = 0; run < runs; run++) {
      const [from, to] = [run, run + 1].map((each) => Math.floor((each * size) / runs));
      const messages = Array.from({ length: to - from }, (_, n) => ({ text: orderBody(from + n), properties: { n } }));
      await deadLetterWithJava(broker, 'openwire', origins[run % origins.length], messages);
      owed[run % origins.length] += messages.length;
    }
    await broker.waitForCount(dlq, size);
  }
  const retry = (size) => async () => {
    const { status, done, items } = await queuescope.run('retry', { queue: dlq, all: true });
    assert.deepEqual([status, done, items.length], ['completed', size, Math.min(size, 1000)]);
  };

  note(`${count(total)} dead letters, and a tenth of them`);
  await tenfold(goal, 'Retry on Classic', {
    small: retry(tenth),
    large: retry(total),
    before: (name) => failNew(name === 'all' ? total : tenth),
  });

  const blind = async () => assert.equal(await broker.queue(dlq).exec('retryMessages()'), total);
  const times = await race(
    { 'retryMessages()': blind, ours: retry(total) },
    { rounds: 3, before: () => failNew(total) },
  );
  await assertAllReturned();
  goal('Retry on Classic, against retryMessages()', times.ours.ms / times['retryMessages()'].ms, {
    atMost: 2,
    unit: 'x',
  });
});
