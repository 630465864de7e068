/** A move keeps origin and expiry, and no write takes a counter for proof on a queue that others use. */
import assert from 'node:assert/strict';
import { eventually, sharedBroker } from '../../../support/brokers.js';
import { sharedClassic } from '../../../support/classic.js';
import {
  browseWithJava,
  consumeWithJava,
  deadLetterWithJava,
  rejectWithJava,
  sendWithJava,
} from '../../../support/javaClient.js';
import { drain, keepDoing, startTraffic } from '../../../support/traffic.js';
import { assertReport, bodies, filledQueue, names, numbered, writingProduct } from '../../../support/writes.js';

const hour = 3_600_000;
const artemis = (version) => ({
  start: () => sharedBroker(version),
  client: 'core',
  connection: (broker) => broker.connection(),
  async failing(broker, count) {
    const dlq = await broker.newQueue('failed');
    const queues = await Promise.all(Array.from({ length: count }, () => broker.newQueue('orders')));
    for (const queue of queues) await broker.addressSettings(queue, { deadLetterAddress: dlq });
    return { dlq, queues };
  },
});
const brokers = {
  2.57: artemis('2.57'),
  2.44: artemis('2.44'),
  Classic: {
    start: sharedClassic,
    client: 'openwire',
    connection: (broker) => broker.connection({ brokerUrl: broker.brokerUrl }),
    async failing(broker, count) {
      await broker.createQueue('ActiveMQ.DLQ');
      await broker.queue('ActiveMQ.DLQ').exec('purge()');
      const queues = await Promise.all(Array.from({ length: count }, () => broker.newQueue('orders')));
      return { dlq: 'ActiveMQ.DLQ', queues };
    },
  },
};

for (const [name, { start, client, connection, failing }] of Object.entries(brokers)) {
  describe(`moves and busy queues, on ${name}`, () => {
    let broker, product;
    before(async () => (broker = await start()));
    beforeEach(() => (product = writingProduct({ connections: [connection(broker)] })));
    afterEach(() => product.dispose());
    const texts = async (queue, count) => (await consumeWithJava(broker, client, queue, count)).map(({ body }) => body);

    it('keeps where dead letters failed through a move, a park, and an export that is sent', async () => {
      const { dlq, queues } = await failing(broker, 4);
      for (const [at, queue] of queues.entries()) {
        if (at % 2)
          await broker.deadLetter(
            queue,
            numbered(3, () => ({ message_id: broker.unique('id') }), at * 3),
          );
        else await deadLetterWithJava(broker, client, queue, names(3, at * 3));
      }
      await broker.waitForCount(dlq, 12);
      const assertHome = async () => {
        for (const [at, queue] of queues.entries()) {
          const taken = at % 2 ? (await broker.consume(queue, 3)).map(({ body }) => body) : await texts(queue, 3);
          assert.deepEqual(taken, names(3, at * 3));
        }
      };
      const [aside, copies] = [await broker.newQueue('aside'), await broker.newQueue('copies')];
      const file = 'dead.messages.jsonl';
      await product.run('export', { queue: dlq, file });
      assertReport(await product.write('move', { queue: dlq, all: true, target: aside }), {
        status: 'completed',
        done: 12,
      });
      assertReport(await product.write('park', { queue: aside, all: true }), { status: 'completed', done: 12 });
      assert.deepEqual(product.confirmations.at(-1).buttons, ['Create Queue and Park']);
      assertReport(await product.write('retry', { queue: `${aside}.parked`, all: true }), {
        status: 'completed',
        done: 12,
      });
      await assertHome();
      assertReport(await product.write('send', { file, toOrigin: true }), { status: 'completed', done: 12 });
      await assertHome();
      await product.write('send', { file, queue: copies });
      assertReport(await product.write('retry', { queue: copies, all: true }), { status: 'completed', done: 12 });
      await assertHome();
      for (const queue of [dlq, aside, `${aside}.parked`, copies]) assert.equal(await broker.count(queue), 0);
    });

    it('keeps the expiry and order of what it moves', async () => {
      const [queue, target] = [await broker.newQueue('source'), await broker.newQueue('target')];
      await sendWithJava(
        broker,
        client,
        queue,
        names(24).map((text, n) => ({ text, timeToLive: n % 12 === 11 ? hour : 0 })),
      );
      await sendWithJava(broker, 'qpid', queue, { text: 'm24', timeToLive: hour });
      const seen = async (on) =>
        (await browseWithJava(broker, client, on, 25)).map(({ expiration, timestamp }) => [expiration, timestamp]);
      const before = await seen(queue);
      assertReport(await product.write('move', { queue, all: true, target }), { status: 'completed', done: 25 });
      assert.deepEqual([await seen(target), await broker.count(queue)], [before, 0]);
    });

    it('moves without origin or expiry only where the user chooses that', async () => {
      const { dlq, queues } = await failing(broker, 1);
      const target = await broker.newQueue('target');
      await deadLetterWithJava(broker, client, queues[0], ['dead']);
      await broker.waitForCount(dlq, 1);
      await sendWithJava(broker, client, dlq, { text: 'expiring', timeToLive: hour });
      product.load({ connections: [broker.connection({ amqpUrl: undefined })] });
      await product.refuses('move', { queue: dlq, all: true, target, keepOrigin: true }, /would lose[^]*brokerUrl/);
      await product.refuses('park', { queue: dlq, all: true }, /would lose[^]*brokerUrl/);
      assertReport(await product.write('move', { queue: dlq, all: true, target }), { done: 2 });
      assert.match(product.modal(), /loses the origin of 1 message[^]*brokerUrl/);
      assert.match(product.confirmations.at(-1).buttons.join(), /^Move Without Origin( or Expiry)?$/);
    });

    it('resends an edit to where it failed with no origin, even one that names it', async () => {
      const { dlq, queues } = await failing(broker, 1);
      const [target] = queues;
      await deadLetterWithJava(broker, client, target, ['dead']);
      await broker.waitForCount(dlq, 1);
      const [{ ref }] = (await product.run('browse', { queue: dlq })).rows;
      const message = { origin: { address: target, queue: target }, body: { text: 'mended' } };
      assertReport(await product.write('editAndResend', { queue: dlq, ref, target, message }), { done: 1 });
      const { groups } = await product.run('count', { queue: target, groupBy: 'origin' });
      assert.ok(groups.every(({ value }) => value === null));
    });

    it('finishes a healthy retry while others make dead letters', async () => {
      const { dlq, queues } = await failing(broker, 2);
      const [healthy, sick] = queues;
      await deadLetterWithJava(broker, client, healthy, names(120));
      await broker.waitForCount(dlq, 120);
      const refs = await product.refsOf(dlq);
      // On Artemis only the failures of the retry's own target could be taken for its own.
      const failingToo = name === 'Classic' ? sick : healthy;
      const stop = keepDoing(async () => {
        await broker.send(
          failingToo,
          numbered(15, () => ({ message_id: broker.unique('x'), application_properties: { bad: 1 } })),
        );
        await broker.reject(failingToo, 15, { selector: 'bad = 1' });
      });
      const report = await product.write('retry', { queue: dlq, refs, ratePerSecond: 60 }).finally(stop);
      assertReport(report, { status: 'completed', done: 120 });
      assert.ok((await broker.count(dlq)) >= 15);
    });

    if (name === '2.44') return;

    it('moves the first 300 of a busy queue, purges its backlog and restores it, with each message once', async () => {
      const [queue, target] = [await broker.newQueue('deep'), await broker.newQueue('deep')];
      const backlog = 5000;
      await broker.send(
        queue,
        numbered(backlog, () => ({ creation_time: new Date() })),
      );
      const traffic = await startTraffic(broker, queue);
      const untilTaken = (more) => {
        const goal = traffic.taken() + more;
        return eventually(() => assert.ok(traffic.taken() >= goal, 'the consumer stands still'));
      };
      let purge;
      try {
        product.whileConfirming(() => untilTaken(310));
        assertReport(await product.write('move', { queue, all: true, limit: 300, target }), {
          status: 'completed',
          done: 300,
        });
        assert.match(product.modal(), new RegExp(`${queue} is paused while the job runs`));
        product.whileConfirming(() => untilTaken(50));
        purge = await product.write('purge', { queue });
        assert.deepEqual(
          [purge.status, purge.paused, await broker.queue(queue).read('Paused')],
          ['completed', undefined, false],
        );
        await untilTaken(10);
      } finally {
        purge = { ...purge, ...(await traffic.stop()) };
      }
      const left = await drain(broker, queue);
      assert.deepEqual(
        left.filter((body) => !body.startsWith('live')),
        [],
      );
      assertReport(await product.write('restore', { job: purge.id }), { status: 'completed', done: purge.done });
      const all = [...purge.taken, ...left, ...(await drain(broker, queue)), ...(await bodies(broker, target))];
      assert.deepEqual(all.sort(), [...names(backlog), ...purge.sent].sort());
    });

    if (name === 'Classic') {
      it('moves originals to a queue that has had their copies, while another producer sends', async () => {
        const [queue, target] = [await broker.newQueue('source'), await broker.newQueue('target')];
        await sendWithJava(broker, client, queue, names(100));
        await product.write('resubmit', { queue, all: true, target });
        assert.deepEqual(await texts(target, 100), names(100));
        const stop = keepDoing(() => sendWithJava(broker, client, target, ['other', 'other']));
        assertReport(await product.write('move', { queue, all: true, target }).finally(stop), { done: 100 });
        const all = await texts(target, await broker.count(target));
        assert.deepEqual(
          all.filter((body) => body !== 'other'),
          names(100),
        );
      });

      /** Dead letters, of which their queue has since handed out a copy of the first, and so remembers its key. */
      async function remembered(messages) {
        const { dlq, queues } = await failing(broker, 1);
        const [queue] = queues;
        const ids = await deadLetterWithJava(broker, client, queue, messages);
        await broker.waitForCount(dlq, messages.length);
        await broker.queue(dlq).exec('copyMatchingMessagesTo(java.lang.String,java.lang.String,int)', '', queue, 1);
        await consumeWithJava(broker, client, queue);
        return { dlq, queue, ids };
      }

      /** Has a producer send to the queue, and a consumer take what it sends, until the result is called. */
      async function atWork(queue, { isRead }) {
        const consumer = isRead && (await broker.hold(queue, 0, { selector: 'isOther' }));
        if (consumer) consumer.receiver.on('message', ({ delivery }) => delivery.accept()).add_credit(100_000);
        const others = Array(20).fill({ text: 'other', properties: { isOther: true } });
        const stop = keepDoing(() => sendWithJava(broker, client, queue, others), isRead ? 1 : 100);
        return () => stop().then(() => consumer && consumer.close());
      }
      const ownOn = async (queue) =>
        (await consumeWithJava(broker, client, queue, await broker.count(queue))).filter(
          ({ body }) => body !== 'other',
        );

      it('retries a message whose key its queue remembers, while others send there and read it', async () => {
        for (const isRead of [true, false]) {
          const { dlq, queue, ids } = await remembered(names(40));
          const stop = await atWork(queue, { isRead });
          const report = await product.write('retry', { queue: dlq, all: true }).finally(stop);
          assertReport(report, { status: 'completed', done: 40 });
          assert.deepEqual((await ownOn(queue)).map(({ messageId }) => messageId).sort(), ids.sort());
          assert.equal(await broker.count(dlq), 0);
        }
      });

      it('retries through management alone while others send and read, and leaves what the queue would drop', async () => {
        product.load({ connections: [broker.connection({ amqpUrl: undefined })] });
        const { dlq, queue, ids } = await remembered(['m0', { map: { a: 1 } }, 'm2']);
        const stop = await atWork(queue, { isRead: true });
        const report = await product.write('retry', { queue: dlq, all: true }).finally(stop);
        assert.match(product.modal(), new RegExp(`${queue} is paused for a moment at each step`));
        assertReport(report, { done: 2, skipped: 1 });
        assert.match(report.items[0].reason, /seen that id before.*"brokerUrl"/);
        assert.deepEqual([await texts(dlq, 1), await broker.queue(queue).read('Paused')], [['m0'], false]);
        // They keep their ids, and are dead-lettered again.
        const again = await rejectWithJava(broker, client, queue, 2, { selector: 'isOther IS NULL' });
        assert.deepEqual(again, ids.slice(1));
        await broker.waitForCount(dlq, 2);
      });

      it("notices what the broker's own move drops on an unread queue that others send to, and restores it", async () => {
        product.load({ connections: [broker.connection()] });
        const { dlq, queue } = await remembered(names(3));
        const stop = await atWork(queue, { isRead: false });
        const report = await product.write('retry', { queue: dlq, all: true }).finally(stop);
        assertReport(report, { done: 2, failed: 1 });
        assertReport(await product.write('restore', { job: report.id }), { done: 1 });
        assert.deepEqual([(await ownOn(queue)).map(({ body }) => body), await texts(dlq, 1)], [['m1', 'm2'], ['m0']]);
      });

      it('copies first where no safety copy can be kept, and loses nothing', async () => {
        const access = [{ queues: '*', allow: ['browse', 'payload', 'send', 'resubmit'] }];
        const { dlq, queue } = await remembered(names(3));
        product.load({ connections: [broker.connection({ access })] });
        assertReport(await product.write('retry', { queue: dlq, all: true, limit: 2 }), { done: 1, skipped: 1 });
        product.load({ connections: [broker.connection({ access, brokerUrl: broker.brokerUrl })] });
        assertReport(await product.write('retry', { queue: dlq, all: true }), { status: 'completed', done: 2 });
        assert.deepEqual(await texts(queue, 3), ['m1', 'm0', 'm2']);
      });
      return;
    }

    it('does not take another producer’s message for one that the broker dropped', async () => {
      const queue = await filledQueue(broker, []);
      const message = { properties: { _AMQ_DUPL_ID: broker.unique('once') }, body: { text: 'once' } };
      await product.write('send', { queue, message: { ...message, messageId: 'first' } });
      const stop = keepDoing(() => broker.send(queue, 'other'), 5);
      const report = await product.write('send', { queue, message: { ...message, messageId: 'second' } }).finally(stop);
      assert.deepEqual([report.done, (await bodies(broker, queue)).filter((body) => body === 'once').length], [0, 1]);
    });

    it('sends a message as durable unless it says otherwise', async () => {
      const queue = await broker.newQueue();
      await product.write('send', { queue, message: { body: { text: 'kept' } } });
      assert.equal(await broker.queue(queue).read('DurableMessageCount'), 1);
    });
  });
}
