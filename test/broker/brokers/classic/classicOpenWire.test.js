/** Where a Classic broker misleads an OpenWire client, or does harm when it is asked carelessly. */
import assert from 'node:assert/strict';
import { bodyFields } from '../../../support/bodyFields.js';
import { eventually } from '../../../support/eventually.js';
import { sharedClassic } from '../../../support/classic.js';
import { withWindows } from '../../../support/cutWindows.js';
import {
  browseWithJava,
  consumeWithJava,
  deadLetterWithJava,
  rejectWithJava,
  sendWithJava,
} from '../../../support/javaClient.js';
import { relatives } from '../../../support/relatives.js';
import { startCutter } from '../../../support/requestCutter.js';
import { idsOf } from '../../../support/searching.js';
import { startProxy } from '../../../support/tcpProxy.js';
import { stompSession } from '../../../support/textProtocols.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertAddsUp, assertReport, names, writingProduct } from '../../../support/writes.js';

const texts = (count, more) => names(count).map((text, n) => ({ text, properties: { n }, ...more }));
const completed = (done) => ({ status: 'completed', done });

describe('Classic over OpenWire', () => {
  let broker, product;
  const cleanUps = [];
  function productAt(brokerUrl, options, file) {
    const own = writingProduct(
      { connections: [broker.connection({ brokerUrl, amqpUrl: undefined })], ...file },
      options,
    );
    cleanUps.push(() => own.dispose());
    return own;
  }
  before(async () => ([broker] = await Promise.all([sharedClassic(), buildWorker()])));
  beforeEach(() => (product = productAt(broker.brokerUrl)));
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  bodyFields('openwire', () => ({ broker, product }));
  const failing = () => broker.newQueue('own.orders').then((queue) => ({ queue, dlq: `DLQ.${queue}` }));
  relatives('openwire', (file) => ({ broker, product: productAt(broker.brokerUrl, {}, file), failing }));

  const closing = (thing) => (cleanUps.push(() => thing.close()), thing);
  const takeAll = async (queue) => consumeWithJava(broker, 'openwire', queue, await broker.count(queue));
  const bodiesOn = async (queue) => (await takeAll(queue)).map(({ body }) => body);
  async function filled(messages, prefix = 'orders') {
    const queue = await broker.newQueue(prefix);
    await broker.sendOpenWire(queue, messages);
    return queue;
  }
  async function failed(messages) {
    const origin = await broker.newQueue('own');
    const ids = await deadLetterWithJava(broker, 'openwire', origin, messages);
    await broker.waitForCount(`DLQ.${origin}`, ids.length);
    return { origin, queue: `DLQ.${origin}`, ids };
  }

  describe('reading', () => {
    it('neither creates a queue that went after it was listed, nor attaches to an empty one', async () => {
      const [queue, empty] = [await filled('x'), await broker.newQueue('empty')];
      const [ref] = await product.refsOf(queue);
      await broker.exec('removeQueue(java.lang.String)', queue);
      await assert.rejects(product.run('openMessage', { queue, ref }), { kind: 'not-found' });
      await assert.rejects(product.run('browse', { queue }), { kind: 'not-found' });
      assert.ok(!(await broker.queueNames()).includes(queue));
      assert.deepEqual(await product.refsOf(empty), []);
      assert.equal((await product.run('search', { queues: [empty], term: 'x' })).complete, true);
      // The broker makes this topic when the first consumer or browser attaches.
      assert.ok(!(await broker.topicNames()).includes(`ActiveMQ.Advisory.Consumer.Queue.${empty}`));
    });

    it("counts 1 and '1' apart, and gives each group a selector that lists as many as it counted", async () => {
      const values = [{ int: 1 }, { double: 1 }, '1', { float: 0.1 }, { double: 0.1 }, true];
      const queue = await filled(values.map((n) => ({ text: 'x', properties: { n } })));
      for (const { engine, scope, caller, run } of [product, productAt(undefined)]) {
        const { groups } = await engine.reads.messages.count(
          scope,
          queue,
          { grouping: { by: 'property', name: 'n' } },
          caller,
        );
        assert.deepEqual(
          groups.map(({ value, type, count }) => `${count}: ${value} ${type ?? ''}`.trim()),
          ['2: 1 int', '1: 0.1 float', '1: 0.1 double', '1: 1 string', '1: true'],
        );
        for (const { selector, count } of groups)
          assert.equal((await run('browse', { queue, selector })).rows.length, count, selector);
      }
    });

    it('leaves out messages that expire as they are read', async () => {
      const queue = await filled([...texts(3, { timeToLive: 1500 }), 'lasting'], 'own');
      const expiration = Date.now() + 1500;
      // What is loaded only after its time is never shown.
      await product.refsOf(queue);
      await eventually(() => assert.ok(Date.now() > expiration));
      const found = await product.run('count', { queue, selector: 'JMSPriority = 4' });
      assert.deepEqual(found, { count: 1, groups: [], complete: true });
      await broker.waitForCount(`DLQ.${queue}`, 3);
    });

    it('shows, searches and opens scheduled messages with their bodies, and leaves their jobs', async () => {
      const later = (body) => ({ ...body, properties: { AMQ_SCHEDULED_DELAY: 3_600_000n, quantity: 7 } });
      const queue = await filled([later({ text: 'reminder 🙂' }), later({ map: { a: 1 } })]);
      await filled(later({ text: 'reminder for another queue' }));
      const opened = [];
      for (const { ref } of (await product.run('listScheduled', { queue })).rows)
        opened.push(await product.run('openMessage', { queue, ref }));
      assert.deepEqual(new Set(opened.map(({ body }) => body)), new Set([{ text: 'reminder 🙂' }, { map: { a: 1 } }]));
      assert.ok(opened.every(({ properties }) => properties.quantity === 7));
      assert.equal((await product.run('search', { queues: [queue], term: 'reminder' })).hits.length, 1);
      assert.equal(await broker.count(queue), 0);
      assertReport(await product.write('cancelScheduled', { queue, selector: 'quantity = 7' }), completed(2));
      assert.deepEqual(await broker.read('TemporaryQueues'), []);
    });

    it('marks the messages that a consumer holds, and moves only the others', async () => {
      const [queue, target] = [await filled(texts(450)), await broker.newQueue('target')];
      closing(await broker.hold(queue, 2));
      const { messages } = product.engine.reads;
      const page = await messages.browse(product.scope, queue, { offset: 0, limit: 5 }, product.caller);
      assert.deepEqual(
        page.rows.map(({ facts }) => facts !== undefined),
        [true, true, false, false, false],
      );
      const [ref] = await product.refsOf(queue);
      const picked = await product.write('delete', { queue, refs: [ref] }).catch((error) => error.message);
      assert.match(JSON.stringify(picked), /consumer may hold it/);
      assertReport(await product.write('move', { queue, all: true, target }), completed(448));
      assert.deepEqual([await bodiesOn(target), await broker.count(queue)], [names(448, 2), 2]);
    });
  });

  describe('writing', () => {
    it('creates no target that goes during the confirmation', async () => {
      const { origin, queue } = await failed(texts(1));
      const target = await broker.newQueue('target');
      for (const [action, args, name] of [
        ['move', { queue, all: true, target }, target],
        ['retry', { queue, all: true }, origin],
      ]) {
        product.whileConfirming(() => broker.exec('removeQueue(java.lang.String)', name));
        assert.equal((await product.write(action, args)).done, 0, action);
        assert.deepEqual([(await broker.queueNames()).includes(name), await broker.count(queue)], [false, 1]);
      }
    });

    it("writes NUL and emoji in Java's own UTF-8, and finds them again", async () => {
      const [queue, text] = [await broker.newQueue('очередь🙂'), 'nul \0 and 🙂'];
      const message = { address: queue, messageId: `ID:${text}`, correlationId: text, subject: text, body: { text } };
      assertReport(await product.write('send', { message, repeat: 2 }), completed(2));
      assert.equal((await product.run('search', { queues: [queue], term: 'and 🙂' })).hits.length, 2);
      assertReport(await product.write('delete', { queue, all: true, limit: 1 }), completed(1));
      const [{ body, messageId, correlationId, type }, ...rest] = await takeAll(queue);
      assert.deepEqual([body, messageId, correlationId, type, rest], [text, `ID:${text}`, text, text, []]);
    });

    it('gets a message to a queue that holds it or has handed it out, with its id', async () => {
      const [queue, target] = [await filled(texts(1)), await broker.newQueue('target')];
      const [{ messageId }] = await browseWithJava(broker, 'openwire', queue);
      assertReport(await product.write('resubmit', { queue, all: true, target }), completed(1));
      await consumeWithJava(broker, 'openwire', target);
      assertReport(await product.write('resubmit', { queue, all: true, target }), completed(1));
      assertReport(await product.write('move', { queue, all: true, target }), completed(1));
      const [, second] = await product.refsOf(target);
      assertReport(await product.write('move', { queue: target, refs: [second], target: queue }), completed(1));
      for (const each of [queue, target]) assert.deepEqual(idsOf({ hits: await takeAll(each) }), [messageId]);
    });

    it('dead-letters again what fails after a retry, also one that was restored or parked', async () => {
      const { origin, queue, ids } = await failed(texts(2));
      const parking = await broker.newQueue('parking');
      const ways = [
        async () => queue,
        async () => {
          const { id: job } = await product.write('purge', { queue });
          assertReport(await product.write('restore', { job }), completed(2));
          return queue;
        },
        async () => {
          assertReport(await product.write('move', { queue, all: true, target: parking }), completed(2));
          return parking;
        },
      ];
      for (const way of [...ways, ...ways]) {
        assertReport(await product.write('retry', { queue: await way(), all: true }), completed(2));
        assert.deepEqual(await rejectWithJava(broker, 'openwire', origin, 2), ids);
        await broker.waitForCount(origin, 0);
        assert.equal(await broker.count(queue), 2);
      }
    });

    it('sends the rest of a retry anew once a consumer has attached, which gets each once', async () => {
      const { origin, queue, ids } = await failed(texts(3));
      await broker.queue(queue).exec('copyMatchingMessagesTo(java.lang.String,java.lang.String)', '', origin);
      await consumeWithJava(broker, 'openwire', origin, 3);
      await withWindows(broker, async ({ product, management, open }) => {
        product.whileConfirming(async () => closing(await broker.hold(origin, 0, { selector: 'n < 0' })));
        void management.at('removeMatchingMessages(', 'before');
        const { id: job, unknown } = await product.write('retry', { queue, all: true });
        assert.ok(unknown > 0);
        assertReport(await open().write('resumeJob', { job }), completed(3));
      });
      assert.deepEqual([idsOf({ hits: await takeAll(origin) }), await broker.count(queue)], [ids, 0]);
    });

    it('restores scheduled messages as persistent as they were or more, and those of AMQP whole', async () => {
      const queue = await broker.newQueue('later');
      const properties = { AMQ_SCHEDULED_DELAY: 3_600_000n };
      await sendWithJava(broker, 'openwire', queue, { text: 'of OpenWire', type: 'Order', properties });
      const ids = await sendWithJava(broker, 'qpid', queue, [
        { text: 'kept', type: 'Order', delay: 3_600_000 },
        { text: 'fleeting', durable: false, delay: 3_600_000 },
      ]);
      const { id: job } = await product.write('cancelScheduled', { queue, all: true });
      assert.match(product.modal(), /JMS message.*a new id, no JMSType, and persistent/);
      // Two hours on, they are due as soon as they are back.
      const { now } = Date;
      Date.now = () => now() + 7_200_000;
      assertReport(await product.write('restore', { job }).finally(() => (Date.now = now)), completed(3));
      const seen = await consumeWithJava(broker, 'openwire', queue, 3);
      const [jms, kept, fleeting] = ['of OpenWire', 'kept', 'fleeting'].map((text) =>
        seen.find(({ body }) => body.includes(text)),
      );
      assert.deepEqual([jms.durable, kept.durable, fleeting.durable], [true, true, false]);
      assert.deepEqual([kept.type, kept.messageId, fleeting.messageId], ['Order', ...ids]);
    });

    it('leaves a paused target paused', async () => {
      const { origin, queue } = await failed(texts(2));
      await broker.queue(origin).exec('pause()');
      assertReport(await product.write('retry', { queue, all: true, limit: 1 }), completed(1));
      assertReport(await product.write('move', { queue, all: true, target: origin }), completed(1));
      assert.deepEqual(await broker.queue(origin).read(['Paused', 'QueueSize']), { Paused: true, QueueSize: 2 });
    });

    it('gives a new id to a message for a STOMP consumer, which can then acknowledge it', async () => {
      const [queue, target] = [await filled(texts(1)), await broker.newQueue('target')];
      const [{ messageId }] = await browseWithJava(broker, 'openwire', queue);
      const stomp = closing(await stompSession(broker));
      await stomp.ask('SUBSCRIBE', { id: 1, destination: `/queue/${target}`, ack: 'client-individual' });
      assertReport(await product.write('move', { queue, all: true, target }), completed(1));
      assert.match(product.modal(), /STOMP.*originalMessageId/);
      const headers = await eventually(() => stomp.messages[0] ?? assert.fail('nothing came'));
      assert.equal(headers.originalMessageId, messageId);
      await stomp.ask('ACK', { id: headers.ack });
      await broker.waitForCount(target, 0);
    });

    it('deletes only the chosen one of messages that share an id', async () => {
      const queue = await broker.newQueue('twins');
      for (const body of ['a', 'b', 'c']) {
        await broker.send(queue, { message_id: 'twin', body });
        await product.refsOf(queue);
      }
      const [a, , c] = await product.refsOf(queue);
      assertReport(await product.write('delete', { queue, refs: [a, c] }), completed(2));
      assert.deepEqual(
        (await broker.browse(queue)).map(({ body }) => body),
        ['b'],
      );
    });

    it('resends an edited dead letter without its failure, and removes the original', async () => {
      const { origin, queue } = await failed(texts(1));
      const [ref] = await product.refsOf(queue);
      const message = { ...(await product.run('openMessage', { queue, ref })), body: { text: 'mended' } };
      const args = { queue, ref, message, target: origin, removeOriginal: true };
      assertReport(await product.write('editAndResend', args), completed(1));
      const [seen] = await takeAll(origin);
      assert.deepEqual(
        [seen.body, seen.properties, await broker.count(queue)],
        ['mended', { JMSXDeliveryCount: 1, n: 0 }, 0],
      );
    });
  });

  describe('a socket that is cut', () => {
    for (const fault of ['before', 'after', 'mid']) {
      it(`leaves each message of a retry on its origin once, ${fault} the broker's own move`, async () => {
        const { origin, queue, ids } = await failed(texts(90));
        await withWindows(broker, async ({ product, management, open }) => {
          void management.at('moveMatchingMessagesTo(', fault, 1);
          const { id: job, status } = await product.write('retry', { queue, all: true });
          assert.equal(status, 'interrupted');
          const other = open();
          const { done, unknown } = await other.run('reconcileJob', { job });
          assert.deepEqual([done, unknown], [await broker.count(origin), 0]);
          assertReport(await other.write('resumeJob', { job }), completed(90));
        });
        assert.deepEqual([idsOf({ hits: await takeAll(origin) }), await broker.count(queue)], [ids, 0]);
      });
    }

    it('fails a read with a clear error, and changes no redelivery count', async () => {
      const queue = await filled(texts(300));
      const proxy = closing(await startProxy(broker.ports.openwire));
      const own = productAt(proxy.url(broker.brokerUrl));
      await own.run('browse', { queue, limit: 1 });
      proxy.cutAfter(20_000);
      await assert.rejects(own.run('count', { queue, selector: 'n >= 0' }), { kind: 'unreachable' });
      assert.equal((await own.run('count', { queue, selector: 'n >= 0' })).count, 300);
      assert.deepEqual(
        (await takeAll(queue)).map(({ body, redelivered }) => [body, redelivered]),
        names(300).map((text) => [text, false]),
      );
    });

    for (const fault of ['before', 'after']) {
      it(`loses nothing of a move, ${fault} the broker has got a message`, async () => {
        const [queue, target] = [await filled(texts(600)), await broker.newQueue('target')];
        const cutter = closing(await startCutter(broker.ports.openwire));
        const own = productAt(cutter.url(broker.brokerUrl));
        own.whileConfirming(() => void cutter.at('m250', fault));
        const report = await own.write('move', { queue, all: true, target });
        assertAddsUp(report);
        assert.ok(report.done > 0 && report.done <= 250 && report.status !== 'completed', JSON.stringify(report.notes));
        assert.deepEqual([await broker.count(target), await broker.count(queue)], [report.done, 600 - report.done]);
        assertReport(await own.write('move', { queue, all: true, target }), completed(600 - report.done));
        assert.deepEqual(await bodiesOn(target), names(600));
      });
    }

    it('keeps the originals where the answer to a commit is lost, and calls their outcome unknown', async () => {
      const [queue, target] = [await filled(texts(3)), await broker.newQueue('target')];
      const cutter = closing(await startCutter(broker.ports.openwire));
      const own = productAt(cutter.url(broker.brokerUrl));
      // After a command's wish for an answer comes the id of the connection. Of a transaction, only its end has that wish.
      await own.refsOf(queue);
      own.whileConfirming(() => void cutter.at('\x01\x01\x78\x01\0\x27ID:', 'after'));
      const report = await own.write('move', { queue, all: true, target });
      assertReport(report, { unknown: 3 });
      assert.deepEqual([await bodiesOn(target), await broker.count(queue)], [names(3), 3]);
    });
  });
});
