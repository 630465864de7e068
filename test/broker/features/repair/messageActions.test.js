import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { dataBody, eventually, sharedBroker, types, versions } from '../../../support/brokers.js';
import { buildWorker } from '../../../support/workerBundle.js';
import {
  assertReport,
  bodies,
  failingQueue,
  filledQueue,
  names,
  numbered,
  scheduledFor,
  withDeadLetters,
  writingOn,
  writingProduct,
} from '../../../support/writes.js';

/** The application properties and the body, as encoded. */
const content = ({ raw }) => raw.subarray(raw.indexOf(Buffer.from([0, 0x53, 0x74])));

for (const version of versions) {
  describe(`actions on messages, on ${version}`, () => {
    let broker, product;
    writingOn(version, (...given) => ([broker, product] = given));

    for (const action of ['move', 'resubmit']) {
      it(`keeps property types through a ${action}, so that a selector still matches`, async () => {
        const properties = { d: types.wrap_double(1.5), n: types.wrap_int(7), b: true, l: types.wrap_long(9) };
        const queue = await filledQueue(broker, { body: 'typed', application_properties: properties });
        const [original] = await broker.browse(queue);
        const target = await broker.newQueue('target');
        assertReport(await product.write(action, { queue, all: true, target }), { status: 'completed', done: 1 });
        const [arrived] = await broker.consume(target, 1, { selector: 'n > 5' });
        assert.deepEqual(content(arrived), content(original));
        assert.equal(await broker.count(queue), action === 'move' ? 0 : 1);
      });
    }

    it('retries text, bytes and gzip with their bytes and headers, after they were viewed', async () => {
      const headers = { priority: 7, correlation_id: 'c-7', reply_to: 'answers', group_id: 'acme' };
      const sent = ['{"a": 1}', dataBody([0, 255, 7]), dataBody(gzipSync('packed'))].map((body, n) => ({
        ...{ ...headers, body, message_id: `m${n}` },
        application_properties: { n },
      }));
      const { queue, dlq } = await failingQueue(broker);
      await broker.send(queue, sent);
      const originals = await broker.reject(queue, 3);
      await broker.waitForCount(dlq, 3);
      for (const ref of await product.refsOf(dlq)) await product.run('openMessage', { queue: dlq, ref });
      assertReport(await product.write('retry', { queue: dlq, all: true }), { status: 'completed', done: 3 });
      assert.match(product.modal(), new RegExp(`^Retry 3 messages from ${dlq} on "artemis-.*3 to ${queue}`, 's'));
      const arrived = await broker.consume(queue, 3);
      assert.deepEqual(arrived.map(content), originals.map(content));
      for (const message of arrived) for (const key in headers) assert.equal(message[key], headers[key]);
    });

    it('retries from the origin whatever the dead-letter queue is called, also by selector', async () => {
      for (const dlqPrefix of ['failed.orders', 'DLQ.orders']) {
        const { queue, dlq } = await withDeadLetters(broker, numbered(4), { dlqPrefix });
        const { pipeline } = product.engine.writes;
        assert.deepEqual(await pipeline.availability('retry', product.scope, dlq), { state: 'available' });
        assertReport(await product.write('retry', { queue: dlq, selector: 'n >= 2' }), { done: 2 });
        assert.match(product.modal(), /whole queue, not on the page/);
        assert.deepEqual([await bodies(broker, queue), await bodies(broker, dlq)], [names(2, 2), names(2)]);
      }
    });

    it('skips a dead letter whose queue is gone and one with no origin, with reasons', async () => {
      const { queue, dlq } = await withDeadLetters(broker, numbered(1));
      const gone = await broker.newQueue('gone');
      await broker.addressSettings(gone, { deadLetterAddress: dlq });
      await broker.deadLetter(gone, numbered(1, undefined, 1));
      await broker.exec('destroyQueue(java.lang.String,boolean,boolean)', gone, true, false);
      await broker.send(dlq, numbered(1, undefined, 2));
      const report = await product.write('retry', { queue: dlq, all: true });
      assertReport(report, { status: 'partial', planned: 3, done: 1, skipped: 2 });
      assert.deepEqual(
        report.items.map(({ messageId, reason }) => [messageId, reason]),
        [
          ['m1', `its queue, ${gone}, no longer exists`],
          ['m2', 'it has no origin, so nothing says where it failed'],
          ['m0', undefined],
        ],
      );
      assert.deepEqual([await bodies(broker, queue), await bodies(broker, dlq)], [['m0'], ['m1', 'm2']]);
    });

    it('skips an origin that is a divert or a dead-letter queue', async () => {
      const { dlq } = await withDeadLetters(broker, numbered(1));
      const [holding, front] = [await broker.newQueue('holding'), await broker.newQueue('front')];
      await product.write('move', { queue: dlq, all: true, target: holding, keepOrigin: false });
      assert.match(product.modal(), /loses the origin of 1 message/);
      await broker.createDivert({ address: front, forwardingAddress: holding, exclusive: true });
      await broker.send(front, 'diverted');
      const report = await product.write('retry', { queue: holding, all: true });
      assertReport(report, { status: 'partial', skipped: 2 });
      assert.match(report.items[0].reason, /is a dead-letter queue/);
      assert.match(report.items[1].reason, /is a divert/);
      assert.equal(await broker.count(holding), 2);
    });

    it('returns interleaved dead letters to their own queues, each in order', async () => {
      const { queue: odd, dlq } = await failingQueue(broker);
      const even = await broker.newQueue('even');
      await broker.addressSettings(even, { deadLetterAddress: dlq });
      for (let from = 0; from < 60; from += 15) {
        await broker.deadLetter(
          from % 2 ? odd : even,
          numbered(15, () => ({ message_id: undefined }), from),
        );
      }
      assertReport(await product.write('retry', { queue: dlq, all: true }), { status: 'completed', done: 60 });
      assert.deepEqual(await bodies(broker, even), [...names(15), ...names(15, 30)]);
      assert.deepEqual(await bodies(broker, odd), [...names(15, 15), ...names(15, 45)]);
    });

    it('changes nothing in a dry run, counts past the 200th message, and can then run for real', async () => {
      const queue = await filledQueue(broker, numbered(1000));
      const target = await broker.newQueue('target');
      const dry = await product.run('move', { queue, selector: 'n >= 700', target, dryRun: true });
      assertReport(dry, { dryRun: true, status: 'completed', done: 300, doneLabel: 'would move' });
      assert.deepEqual([product.confirmations, await broker.count(queue)], [[], 1000]);
      product.onAsk = () => 'a reason';
      const real = await product.engine.writes.pipeline.runForReal(dry.id, { ...product.caller, interactive: true });
      assertReport(real, { dryRun: false, done: 300, doneLabel: 'moved', reason: 'a reason' });
      assert.deepEqual(await bodies(broker, target), names(300, 700));
    });

    it('leaves later arrivals alone, even lookalikes with a higher priority', async () => {
      const queue = await filledQueue(broker, numbered(40));
      const target = await broker.newQueue('target');
      const lookalikes = (priority) => numbered(40, () => ({ body: 'late', priority }));
      product.whileConfirming(() => broker.send(queue, [...lookalikes(9), ...lookalikes(4)]));
      assertReport(await product.write('move', { queue, all: true, target }), { status: 'completed', done: 40 });
      assert.deepEqual(await bodies(broker, target), names(40));
      assert.equal(await broker.count(queue), 80);
    });

    for (const action of ['move', 'delete']) {
      it(`does not let a lookalike stand in for a message that has gone, in a ${action}`, async () => {
        const lookalikes = numbered(30, () => ({ body: 'twin', application_properties: {} }));
        const queue = await filledQueue(broker, [...lookalikes, ...numbered(30), ...lookalikes]);
        const more = action === 'move' ? { target: await broker.newQueue('target') } : { safetyCopy: false };
        product.whileConfirming(() => broker.consume(queue, 1, { selector: 'n = 17' }));
        const report = await product.write(action, { queue, selector: 'n >= 0', ...more });
        assertReport(report, { status: 'partial', done: 29, skipped: 1 });
        assert.equal(report.items[0].messageId, 'm17');
        assert.deepEqual(await bodies(broker, queue), Array(60).fill('twin'));
      });
    }

    it('deletes only the picked one among messages of several protocols with no id', async () => {
      const queue = await filledQueue(broker, ['same', 'same']);
      await broker.sendStomp(queue, ['same', 'same']);
      await broker.waitForCount(queue, 4);
      const ids = async () =>
        JSON.parse(await broker.queue(queue).exec('listMessagesAsJSON(java.lang.String)', '')).map(
          ({ messageID }) => messageID,
        );
      const [before, refs] = [await ids(), await product.refsOf(queue)];
      const report = await product.write('delete', { queue, refs: [refs[2], refs[2]] });
      assertReport(report, { status: 'completed', done: 1, chosen: `one message, broker id ${before[2]}` });
      assert.equal(report.items[0].ref, refs[2]);
      assert.deepEqual(await ids(), before.toSpliced(2, 1));
      assertReport(await product.write('delete', { queue, refs: [refs[2]] }), { skipped: 1 });
    });

    it('moves Core and AMQP messages of several priorities in their order', async () => {
      const queue = await filledQueue(
        broker,
        numbered(30, (n) => ({ priority: n % 2 ? 4 : 8 })),
      );
      await broker.sendCore(queue, names(30, 30));
      const [before, target] = [await bodies(broker, queue), await broker.newQueue('target')];
      assertReport(await product.write('move', { queue, all: true, limit: 55, target }), { done: 55 });
      assert.deepEqual(
        [await bodies(broker, target), await bodies(broker, queue)],
        [before.slice(0, 55), before.slice(55)],
      );
    });

    it('retries, purges and restores through the AMQP port alone', async () => {
      product.load({ connections: [broker.connection({ managementUrl: undefined })] });
      const { queue, dlq } = await withDeadLetters(broker, numbered(25));
      assertReport(await product.write('retry', { queue: dlq, all: true }), { status: 'completed', done: 25 });
      assertReport(await product.write('restore', { job: (await product.write('purge', { queue })).id }), { done: 25 });
      assert.deepEqual([await bodies(broker, queue), await broker.count(dlq)], [names(25), 0]);
    });

    it('reaches a queue with an awkward name, and that queue alone', async () => {
      const stem = broker.unique('odd');
      const queues = ['<u>q</u>', 'a:b', 'a/b', 'a,b=c', 'a"b', 'a\\b', 'a b', 'a!b', 'TMP.*', 'TMP.x'].map(
        (name) => `${stem}.${name}`,
      );
      // On one address, since a star in an address would be a wildcard.
      for (const name of queues) await broker.createQueue(name, { address: stem });
      const source = await filledQueue(broker, numbered(queues.length));
      for (const target of queues) await product.write('move', { queue: source, all: true, limit: 1, target });
      for (const [index, queue] of queues.entries()) {
        assert.equal(await broker.count(queue), 1, queue);
        assertReport(await product.write('purge', { queue, safetyCopy: index % 2 ? undefined : false }), { done: 1 });
        assert.equal(await broker.count(queue), 0, queue);
      }
    });

    it('sends messages to their dead-letter and expiry queues', async () => {
      const { queue, dlq, expired } = await failingQueue(broker);
      await broker.send(queue, numbered(5));
      assertReport(await product.write('deadLetter', { queue, all: true, limit: 2 }), {
        done: 2,
        chosen: 'the first 2',
      });
      assert.match(product.modal(), new RegExp(`They go to ${dlq}`));
      assertReport(await product.write('expire', { queue, selector: 'n = 4' }), { done: 1 });
      const all = await Promise.all([queue, dlq, expired].map((name) => bodies(broker, name)));
      assert.deepEqual(all, [['m2', 'm3'], ['m0', 'm1'], ['m4']]);
    });

    it('delivers and cancels scheduled messages by row and by selector', async () => {
      const queue = await filledQueue(
        broker,
        numbered(5, (n) => scheduledFor(3_600_000 + n * 1000)),
      );
      const [first] = (await product.run('listScheduled', { queue })).rows;
      assertReport(await product.write('deliverNow', { queue, refs: [first.ref] }), { status: 'completed', done: 1 });
      assert.match(product.modal(), /cannot be scheduled again/);
      assertReport(await product.write('deliverNow', { queue, refs: [first.ref] }), { skipped: 1 });
      assertReport(await product.write('deliverNow', { queue, selector: 'n > 2' }), { done: 2 });
      assertReport(await product.write('cancelScheduled', { queue, selector: 'n = 1' }), { done: 1 });
      assert.match(product.modal(), /safety copy of 1 message/);
      assert.deepEqual((await bodies(broker, queue)).sort(), ['m0', 'm3', 'm4']);
      await eventually(async () => assert.equal(await broker.count(queue), 4));
      assert.equal((await broker.counts(queue)).scheduled, 1);
    });

    it('claims no count for an early delivery that a cut property decides', async () => {
      const long = (n) => ({ ...scheduledFor(3_600_000), application_properties: { note: `${'x'.repeat(400)}${n}` } });
      const queue = await filledQueue(broker, numbered(3, long));
      const selector = "note LIKE '%1'";
      assert.equal((await product.write('deliverNow', { queue, selector, dryRun: true })).planned, null);
      await product.refuses('cancelScheduled', { queue, selector }, /cannot be told/);
      assertReport(await product.write('deliverNow', { queue, selector }), { status: 'completed', done: 1 });
      assert.match(product.modal(), /^Deliver the matching scheduled messages[^]*How many match cannot be told/);
      assert.deepEqual(await bodies(broker, queue), ['m1']);
    });
  });
}

describe('a selection', () => {
  let broker, product;
  writingOn('2.57', (...given) => ([broker, product] = given));

  it('must be exactly one of rows, a selector and all', async () => {
    const queue = await filledQueue(broker, numbered(3));
    const refs = await product.refsOf(queue);
    await product.refuses('delete', { queue }, /exactly one of/);
    await product.refuses('delete', { queue, all: false }, /exactly one of/);
    await product.refuses('delete', { queue, all: true, refs }, /exactly one of/);
    await product.refuses('delete', { queue, selector: '  ' }, /must not be blank/);
    await product.refuses('delete', { queue, refs: [] }, /at least one/);
    await product.refuses('delete', { queue, all: true, limit: 0 }, /"limit"/);
    await product.refuses('delete', { queue, all: true, ratePerSecond: 0 }, /"ratePerSecond"/);
    await product.refuses('delete', { queue, selector: 'n = 9' }, /matches no waiting message/);
    await product.refuses('delete', { queue: await broker.newQueue(), refs }, /belongs to the queue/);
    await product.refuses('move', { queue, all: true, target: queue }, /already on/);
    await product.refuses('move', { queue, all: true, target: 'nowhere' }, /nowhere does not exist/);
    product.onConfirm = () => undefined;
    assert.equal(await product.write('delete', { queue, all: true }), undefined);
    assert.equal(await broker.count(queue), 3);
  });

  it('takes at most 500 picked rows, and names the setting', async () => {
    const queue = await filledQueue(broker, numbered(501));
    const refs = await product.refsOf(queue);
    await product.refuses('delete', { queue, refs }, /501 messages are picked.*at most 500.*writes\.maxPicked/);
    assertReport(await product.write('delete', { queue, refs: refs.slice(1) }), { done: 500 });
    assert.deepEqual(await bodies(broker, queue), ['m0']);
  });

  it('takes a search hit, and refuses one that cannot be told from its lookalike', async () => {
    await buildWorker();
    const queue = await filledQueue(broker, [...numbered(3), 'twin', 'twin']);
    const found = async (term) => (await product.run('search', { queues: [queue], term })).hits.map(({ ref }) => ref);
    await product.refuses('delete', { queue, refs: (await found('twin')).slice(1) }, /cannot be told from others/);
    assertReport(await product.write('delete', { queue, refs: await found('m1') }), { done: 1 });
    assert.deepEqual(await bodies(broker, queue), ['m0', 'm2', 'twin', 'twin']);
  });

  it("takes the refs of a dry run's report", async () => {
    const queue = await filledQueue(broker, numbered(3));
    const [{ ref }] = (await product.write('delete', { queue, selector: 'n = 1', dryRun: true })).items;
    assert.deepEqual((await product.run('openMessage', { queue, ref })).body, { text: 'm1' });
    assertReport(await product.write('delete', { queue, refs: [ref] }), { done: 1 });
    assert.deepEqual(await bodies(broker, queue), ['m0', 'm2']);
  });

  it('means the same by JMS header names as a browse does', async () => {
    const queue = await filledQueue(
      broker,
      numbered(4, (n) => ({ priority: n })),
    );
    await product.refuses('delete', { queue, selector: 'JMSPriority IS NULL' }, /matches no/);
    assertReport(await product.write('delete', { queue, selector: 'JMSPriority > 1' }), { done: 2 });
    assert.deepEqual(await bodies(broker, queue), ['m1', 'm0']);
  });
});

describe('a role that may only read and retry', () => {
  let broker, product;
  before(async () => {
    broker = await sharedBroker('2.40');
    const connection = { ...broker.viewer, amqpUser: broker.user, amqpPassword: broker.password };
    product = writingProduct({ connections: [broker.connection(connection)] });
  });
  after(() => product?.dispose());

  it('retries, and is told that a purge is not permitted', async () => {
    const { queue, dlq } = await withDeadLetters(broker, numbered(12));
    await product.refuses('purge', { queue: dlq }, /not permitted/);
    assertReport(await product.write('retry', { queue: dlq, all: true }), { status: 'completed', done: 12 });
    assert.deepEqual(await bodies(broker, queue), names(12));
  });

  it("does not retry by a property, since the broker's own retry goes by another origin", async () => {
    const named = await broker.newQueue('named');
    const { dlq } = await withDeadLetters(
      broker,
      numbered(1, () => ({ application_properties: { named } })),
    );
    const report = await product.write('retry', { queue: dlq, all: true, originProperty: 'named' });
    assert.match(report.items[0].reason, /cannot go by a property/);
    assert.equal(await broker.count(dlq), 1);
  });

  it("leaves a dead letter where the broker's own retry would reach other queues", async () => {
    const { queue, dlq } = await withDeadLetters(broker, numbered(1));
    await broker.newQueue('sibling', { address: queue });
    const report = await product.write('retry', { queue: dlq, all: true });
    assertReport(report, { skipped: 1 });
    assert.match(report.items[0].reason, /could lose or duplicate/);
  });
});
