import assert from 'node:assert/strict';
import { eventually, sharedBroker, types } from '../../../support/brokers.js';
import { sharedClassic } from '../../../support/classic.js';
import { isCommit } from '../../../support/cutWindows.js';
import { consumeWithJava, deadLetterWithJava, ownProperties, sendWithJava } from '../../../support/javaClient.js';
import { assertCarried } from '../../../support/jmsSuite.js';
import { buttonsIn, panelsFor } from '../../../support/panels.js';
import { startCutter } from '../../../support/requestCutter.js';
import {
  assertReport,
  bodies,
  failingQueue,
  filledQueue,
  names,
  numbered,
  withDeadLetters,
  writingProduct,
} from '../../../support/writes.js';

describe('messages between brokers', () => {
  let artemis, other, classic, product;
  const closing = [];
  /** `a` and `b` are Artemis, and `c` is Classic. */
  const file = ({ a, b, c, ...rest } = {}) => ({
    connections: [
      artemis.connection({ name: 'a', ...a }),
      other.connection({ name: 'b', ...b }),
      classic.connection({ name: 'c', brokerUrl: classic.brokerUrl, ...c }),
    ],
    ...rest,
  });
  const between = (connection, targetConnection, queue, target) => ({
    connection,
    targetConnection,
    queue,
    target,
    all: true,
  });
  const resume = (job, as = 'write') => product[as]('resumeJob', { job: job.id, connection: undefined });
  const audit = async () => (await product.run('readAudit', { connection: undefined })).rows;
  async function cutter(port, options) {
    const line = await startCutter(port, options);
    closing.push(line.close);
    return line;
  }

  before(async () => {
    [artemis, other, classic] = await Promise.all([sharedBroker('2.57'), sharedBroker('2.44'), sharedClassic()]);
  });
  beforeEach(() => (product = writingProduct(file())));
  afterEach(() => {
    for (const close of closing.splice(0)) close();
    product.dispose();
  });

  describe('as the Java clients get them', () => {
    const brokerOf = (name) => ({ a: artemis, b: other, c: classic, d: classic })[name];
    /** Where a message keeps its bytes, the class of a large body makes no difference. */
    const alike = /^(large|compressed) (map|stream|object)/;
    for (const [action, from, producer, to, consumer, leftOut] of [
      ['move', 'a', 'core', 'b', 'core', alike],
      ['move', 'a', 'core', 'c', 'openwire'],
      ['move', 'c', 'openwire', 'a', 'core'],
      // No form of a stream with bytes suits both kinds of consumer on Classic, so it is skipped.
      ['resubmit', 'a', 'qpid', 'c', 'openwire', /stream/],
      ['move', 'a', 'qpid', 'c', 'qpid', /stream|NUL|large (map|object)/],
      ['move', 'c', 'openwire', 'd', 'openwire', alike],
      ['move', 'c', 'qpid', 'a', 'qpid', alike],
    ]) {
      it(`are the same after a ${action} from ${producer} on ${from} to ${consumer} on ${to}`, async () => {
        if (to === 'd')
          product.load({
            connections: ['c', 'd'].map((name) => classic.connection({ name, brokerUrl: classic.brokerUrl })),
          });
        const ends = [
          { broker: brokerOf(from), client: producer },
          { broker: brokerOf(to), client: consumer, leftOut },
        ];
        const queue = await assertCarried(...ends, (...queues) => product.write(action, between(from, to, ...queues)));
        assert.equal((await brokerOf(from).count(queue)) > 0, action === 'resubmit');
      });
    }

    it('come back from Artemis as they left Classic, and can be retried on either', async () => {
      const queue = await classic.newQueue('own.orders');
      const [dlq, parked] = [await classic.createQueue(`DLQ.${queue}`), await artemis.newQueue('parked')];
      await artemis.createQueue(queue);
      const sent = [1, 2].map((n) => ({ text: `m${n}`, properties: { n } }));
      const ids = await deadLetterWithJava(classic, 'openwire', queue, sent);
      await classic.waitForCount(dlq, 2);
      assertReport(await product.write('move', between('c', 'a', dlq, parked)), { done: 2 });
      assertReport(await product.write('retry', { connection: 'a', queue: parked, all: true, limit: 1 }), { done: 1 });
      assert.equal((await consumeWithJava(artemis, 'core', queue))[0].body, 'm1');
      assertReport(await product.write('move', between('a', 'c', parked, dlq)), { done: 1 });
      assertReport(await product.write('retry', { connection: 'c', queue: dlq, all: true }), { done: 1 });
      const [back] = await consumeWithJava(classic, 'openwire', queue);
      assert.deepEqual([back.messageId, ownProperties(back)], [ids[1], { n: 2 }]);
      assert.match(back.properties.dlqDeliveryFailureCause, /redelivery policy/);
    });
  });

  it('skips what the other broker cannot hold, says so beforehand, and leaves it', async () => {
    const [queue, target] = [await artemis.newQueue('here'), await classic.newQueue('there')];
    await sendWithJava(artemis, 'core', queue, [
      'fine',
      { coreType: 0, bytes: Buffer.from('plain') },
      { map: { mood: '🙂' } },
    ]);
    await artemis.send(queue, { body: 'unsigned', application_properties: { n: types.wrap_uint(7) } });
    const consumer = consumeWithJava(classic, 'openwire', target);
    await eventually(async () => assert.equal(await classic.queue(target).read('ConsumerCount'), 1));
    const report = await product.write('move', between('a', 'c', queue, target));
    assertReport(report, { status: 'partial', done: 1, skipped: 3 });
    assert.match(product.modal(), /^Move 1 of 4 messages.*1 will be skipped: it is a plain message with a body/s);
    assert.match(report.items[1].reason, /OpenWire clients garble/);
    assert.match(report.items[2].reason, /property n is of type uint.*does not speak AMQP/);
    assert.deepEqual([(await consumer)[0].body, await artemis.count(queue)], ['fine', 3]);

    // With no such consumer, it stays the AMQP message that its producer sent.
    await eventually(async () => assert.equal(await classic.queue(target).read('ConsumerCount'), 0));
    assertReport(await product.write('move', between('a', 'c', queue, target)), { done: 1, skipped: 2 });
    assert.deepEqual((await classic.browse(target))[0].application_properties, { n: 7 });
  });

  it('skips what a later consumer on Classic would not get as it was sent, or once', async () => {
    const [queue, target] = [await artemis.newQueue('here'), await classic.newQueue('there')];
    await sendWithJava(artemis, 'qpid', queue, [
      { stream: [1, Buffer.from('bytes')] },
      { text: 'a', properties: { mood: '🙂' } },
      { text: 'b', properties: { AMQ_SCHEDULED_PERIOD: 1n, AMQ_SCHEDULED_REPEAT: 3 } },
      { stream: [1, 'fine'] },
    ]);
    const report = await product.write('move', between('a', 'c', queue, target));
    assertReport(report, { done: 1, skipped: 3 });
    assert.match(report.items.map(({ reason }) => reason).join(), /stream that holds bytes.*garble.*PERIOD.*repeat it/);
    const [{ body }] = await consumeWithJava(classic, 'openwire', target);
    assert.deepEqual([body, await artemis.count(queue)], [[1, 'fine'], 3]);
  });

  it('refuses where a copy would not be exact or would be dropped', async () => {
    const [queue, target] = [await classic.newQueue('here'), await artemis.newQueue('there', { enabled: false })];
    await sendWithJava(classic, 'openwire', queue, 'm0');
    await product.refuses('move', between('c', 'a', queue, target), /On "a": .* is disabled/);
    await product.refuses('move', between('c', 'a', queue, queue), /On "a": .*does not exist/);
    await product.refuses('move', between('c', 'd', queue, target), /no connection named "d"/);
    product.load(file({ c: { brokerUrl: undefined } }));
    await product.refuses('move', between('c', 'a', queue, target), /cannot be read on "c".*"brokerUrl"/);
  });

  it('neither loops nor loses where both connections lead to one broker', async () => {
    product.load({ connections: ['a', 'b'].map((name) => artemis.connection({ name })) });
    const [queue, target] = [await filledQueue(artemis, numbered(30)), await artemis.newQueue('there')];
    await product.refuses('move', between('a', 'b', queue, queue), /lead to the same broker/);
    await product.refuses('move', between('a', 'a', queue, queue), /already on/);
    assertReport(await product.write('resubmit', between('a', 'b', queue, queue)), { done: 30 });
    assertReport(await product.write('move', between('a', 'b', queue, target)), { done: 60 });
    assert.deepEqual([await artemis.count(queue), await bodies(artemis, target)], [0, [...names(30), ...names(30)]]);
  });

  describe('policy', () => {
    let args;
    before(
      async () => (args = between('a', 'b', await filledQueue(artemis, numbered(9)), await other.newQueue('there'))),
    );
    const first = (more) => ({ ...args, limit: 1, ...more });
    const allowing = (...allow) => ({ access: [{ queues: '*', allow }] });

    it('holds on both connections, and records a refusal on both', async () => {
      for (const [overrides, refusal] of [
        [{ a: { readOnly: true } }, /"a" .* is read-only/],
        [{ b: { readOnly: true } }, /"b" .* is read-only/],
        [{ a: allowing('browse', 'content') }, /needs "move" access/],
        [{ a: allowing('browse', 'payload', 'move') }, /needs "content" access/],
        [{ b: allowing('browse') }, /needs "send" access .* of b/],
        [{ a: { environment: 'production' } }, /"a" \(production\) needs a change reference/],
        [{ b: { environment: 'production' } }, /"b" \(production\) needs a change reference/],
      ]) {
        product.load(file(overrides));
        await product.refuses('move', args, refusal);
      }
      const entries = (await audit()).slice(0, 2).map(({ connection, queue, outcome }) => [connection, queue, outcome]);
      assert.deepEqual(entries.sort(), [
        ['a', args.queue, 'refused'],
        ['b', args.target, 'refused'],
      ]);
    });

    it('holds again after the confirmation', async () => {
      for (const [overrides, refusal] of [
        [{ b: { readOnly: true } }, /is read-only/],
        [{ b: allowing('browse') }, /needs "send" access/],
        [{ a: allowing('browse', 'move') }, /needs "content" access/],
      ]) {
        product.load(file());
        product.whileConfirming(() => product.load(file(overrides)));
        await assert.rejects(product.write('move', args), refusal);
      }
      assert.equal(await other.count(args.target), 0);
    });

    it("asks for the target's reason, says that content leaves, audits both, and promises no undo", async () => {
      product.load(file({ a: { environment: 'staging' }, b: { environment: 'production' } }));
      product.onAsk = ({ kind }) => kind;
      const report = await product.run('move', first({ quiet: false }));
      assertReport(report, { done: 1, safetyCopy: false, reason: 'reason', changeReference: 'changeReference' });
      const title = `Move 1 message from ${args.queue} on "a" (staging) to ${args.target} on "b" (production)`;
      assert.equal(product.confirmations[0].message, `${title}?`);
      assert.match(product.modal(), /content leaves its environment.*There is no undo/s);
      const ended = (await audit()).filter(({ outcome }) => outcome === 'completed');
      assert.deepEqual(ended.map((each) => [each.connection, each.queue, each.broker, each.title]).sort(), [
        ['a', args.queue, await artemis.read('NodeID'), title],
        ['b', args.target, await other.read('NodeID'), title],
      ]);
    });

    it('lets a read-only connection be copied from, with a reason', async () => {
      product.load(file({ a: { readOnly: true } }));
      await product.refuses('resubmit', first({ reason: undefined }), /needs a reason/);
      await product.refuses('resubmit', first({ targetConnection: 'a', target: args.queue }), /is read-only/);
      assertReport(await product.write('resubmit', first()), { done: 1 });
    });

    it('runs a scheduled job on both', async () => {
      const before = await other.count(args.target);
      const { id } = await product.write('move', first({ at: new Date(Date.now() + 3_600_000).toISOString() }));
      await product.engine.writes.schedule.runNow(id, product.caller);
      assertReport(await product.run('readJob', { job: id }), { status: 'completed', done: 1 });
      assert.equal(await other.count(args.target), before + 1);
    });

    it('keeps the source signed in when the target refuses its login', async () => {
      product.load(file({ b: { amqpUser: 'nobody', amqpPassword: 'wrong' } }));
      await product.refuses('move', args, /"b"/);
      assert.equal(product.engine.connections.needsLogin(product.engine.registry.byName('a')), false);
    });
  });

  describe('after a cut', () => {
    /** Classic's line is cut at the second step's copies, and its management stays down until the job has ended. */
    async function cutMove(fault) {
      const line = await cutter(classic.ports.openwire, { isCommit });
      const management = await cutter(classic.ports.management);
      const urls = { brokerUrl: line.url(classic.brokerUrl), managementUrl: management.url(classic.managementUrl) };
      product.load(file({ c: urls }));
      const [queue, target] = [await artemis.newQueue('here'), await classic.newQueue('there')];
      await sendWithJava(artemis, 'core', queue, names(30));
      void line.at('m25', fault).then(() => management.down());
      const job = await product.write('move', between('a', 'c', queue, target));
      assertReport(job, { done: 20, [fault === 'before' ? 'failed' : 'unknown']: 10 });
      assert.equal(await artemis.count(queue), 10);
      management.up();
      return { job, queue, target };
    }

    it('finishes with each message once, where the cut came before the copies arrived', async () => {
      const { job, queue, target } = await cutMove('before');
      product.load(file({ c: { name: 'renamed' } }));
      assertReport(await resume(job), { id: job.id, status: 'completed', done: 30 });
      assert.deepEqual([await artemis.count(queue), await bodies(classic, target)], [0, names(30)]);
    });

    it('sends no copy twice, and keeps the originals of those that a consumer of the target may have taken', async () => {
      const { job, queue, target } = await cutMove('after');
      await consumeWithJava(classic, 'openwire', target, 24);
      const report = await resume(job);
      assertReport(report, { done: 26, unknown: 4 });
      assert.match(report.items[0].reason, /nothing shows whether its target got a copy/);
      assert.deepEqual([await bodies(artemis, queue), await bodies(classic, target)], [names(4, 20), names(6, 24)]);
    });

    it('only removes the originals whose copies had been confirmed, though those are consumed', async () => {
      const line = await cutter(classic.ports.management);
      product.load(file({ c: { managementUrl: line.url(classic.managementUrl) } }));
      const [queue, target] = [await classic.newQueue('here'), await artemis.newQueue('there')];
      await sendWithJava(classic, 'openwire', queue, names(5));
      void line.at('removeMatchingMessages(', 'before');
      const job = await product.write('move', between('c', 'a', queue, target));
      assertReport(job, { unknown: 5 });
      await consumeWithJava(artemis, 'core', target, 5);
      assertReport(await resume(job), { status: 'completed', done: 5 });
      assert.deepEqual([await classic.count(queue), await artemis.queue(target).read('MessagesAdded')], [0, 5]);
    });
  });

  it('gives each message to a consumer of the source or to the target, never to both', async () => {
    const [queue, target] = [await classic.newQueue('here'), await artemis.newQueue('there')];
    await classic.send(queue, numbered(30));
    const holder = await classic.hold(queue, 5);
    closing.push(() => holder.close());
    assertReport(await product.write('move', between('c', 'a', queue, target)), { done: 25 });
    assert.match(product.modal(), /is paused/);
    assert.deepEqual([await bodies(artemis, target), await classic.queue(queue).read('Paused')], [names(25, 5), false]);
  });

  describe('Replay Locally', () => {
    const environments = { live: { policy: 'read-only' } };

    it('copies dead letters to their own queues on the development connection, and creates one that it lacks', async () => {
      const { queue: orders, dlq } = await withDeadLetters(artemis, numbered(2));
      const { queue: payments } = await failingQueue(artemis, { settings: { deadLetterAddress: dlq } });
      await artemis.deadLetter(payments, numbered(1, undefined, 2));
      await artemis.send(dlq, numbered(1, undefined, 3));
      await classic.createQueue(orders);
      product.load(
        file({
          a: { environment: 'live' },
          b: { environment: 'staging' },
          c: { environment: 'development' },
          environments,
        }),
      );
      assertReport(await product.write('replayLocally', { queue: dlq, all: true }), { done: 3, skipped: 1 });
      assert.match(
        product.modal(),
        new RegExp(`leaves its environment.*lacks ${payments}, which the job creates`, 's'),
      );
      const arrived = [await bodies(classic, orders), await bodies(classic, payments), await artemis.count(dlq)];
      assert.deepEqual(arrived, [names(2), ['m2'], 4]);
    });

    it("goes by a property for an application's dead letters, and creates only a queue that the source has", async () => {
      const [queue, orders] = [await artemis.newQueue('camel.dead'), await artemis.newQueue('orders')];
      const failedAt = (name) => ({
        body: name,
        application_properties: { CamelFailureEndpoint: `jms://queue:${name}` },
      });
      await artemis.send(queue, [failedAt(orders), failedAt(`${orders}.nowhere`)]);
      product.load(file({ b: { environment: 'development' } }));
      await product.refuses('replayLocally', { queue, all: true }, /"originProperty": "CamelFailureEndpoint"/);
      const report = await product.write('replayLocally', { queue, all: true, originProperty: 'CamelFailureEndpoint' });
      assertReport(report, { done: 1, skipped: 1 });
      assert.equal(report.items[0].reason, 'its CamelFailureEndpoint names no queue that exists');
      assert.deepEqual(await bodies(other, orders), [orders]);
    });

    it('is a button on a dead letter only where there is a development connection, and guesses none', async () => {
      const { dlq: queue } = await withDeadLetters(artemis, numbered(1));
      const screens = await panelsFor(product);
      closing.push(screens.dispose);
      const [ref] = await product.refsOf(queue);
      const labels = (view) => buttonsIn(view).map(({ label }) => label);
      const page = screens.open({ page: 'message', queue, ref });
      await page.shows((view) =>
        assert.deepEqual(
          labels(view).filter((label) => /^Re(try|play)/.test(label)),
          ['Retry'],
        ),
      );
      await product.refuses('replayLocally', { queue, all: true }, /no development connection/);
      product.load(file({ b: { environment: 'dev' }, c: { environment: 'local' } }));
      await product.refuses('replayLocally', { queue, all: true }, /several development connections: "b" and "c"/);

      product.load(file({ a: { environment: 'live' }, b: { environment: 'dev' }, environments }));
      await screens.open({ page: 'message', queue, ref }).shows((view) => {
        assert.deepEqual(
          labels(view)
            .filter((label) => /^(Re(try|play|submit)|Move|Delete)/.test(label))
            .sort(),
          ['Replay Locally', 'Resubmit To…'],
        );
        assert.match(JSON.stringify(view), /is read-only/);
      });
    });
  });
});
