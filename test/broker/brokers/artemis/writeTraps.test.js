/** Each way in which the broker's own operations lose, hide or duplicate a message while they report success. */
import assert from 'node:assert/strict';
import { drivers } from '../../../../src/brokers/drivers.ts';
import { eventually, versions } from '../../../support/brokers.js';
import { startCutter } from '../../../support/requestCutter.js';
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
  writingProduct,
} from '../../../support/writes.js';

const update = (broker, name, config) =>
  broker.exec('updateQueue(java.lang.String)', JSON.stringify({ name, ...config }));

/** A product that awaits `then(step)` between preparing each step with `method` and sending it. */
function afterPreparing(method, connection, then) {
  const artemis = drivers.find(({ kind }) => kind === 'artemis');
  async function connect(...args) {
    const adapter = await artemis.connect(...args);
    const prepare = adapter.writes.messages[method];
    adapter.writes.messages[method] = async (...planned) => {
      const step = await prepare(...planned);
      await then(step);
      return step;
    };
    return adapter;
  }
  return writingProduct({ connections: [connection] }, { drivers: [{ ...artemis, connect }] });
}

for (const version of versions) {
  describe(`the traps of writing, on ${version}`, () => {
    let broker, product;
    writingOn(version, (...given) => ([broker, product] = given));

    for (const [state, config, cause] of [
      ['is disabled', { enabled: false }, /is disabled/],
      ['purges without consumers', { 'purge-on-no-consumers': true }, /keeps nothing while it has no consumer/],
      ['is a ring that would overflow', { 'ring-size': 2 }, /would discard its oldest/],
    ]) {
      it(`keeps the source messages when the target ${state}`, async () => {
        const { queue: target, dlq: queue } = await withDeadLetters(broker, numbered(3));
        await update(broker, target, config);
        await product.refuses('move', { queue, all: true, target }, cause);
        await product.refuses('resubmit', { queue, all: true, target }, cause);
        const report = await product.write('retry', { queue, all: true });
        assertReport(report, { skipped: 3 });
        assert.match(report.items[0].reason, cause);
        assert.deepEqual(await bodies(broker, queue), names(3));
      });
    }

    it('keeps them when the target is disabled while the confirmation is open', async () => {
      const [queue, target] = [await filledQueue(broker, numbered(3)), await broker.newQueue('target')];
      product.whileConfirming(() => broker.queue(target).exec('disable()'));
      const report = await product.write('move', { queue, all: true, target });
      assertReport(report, { status: 'failed', skipped: 3 });
      assert.match(report.notes[0], /is disabled/);
      assert.equal(await broker.count(queue), 3);
    });

    for (const policy of ['DROP', 'FAIL']) {
      it(`stops before an address with the policy ${policy} is full`, async () => {
        const [queue, target] = [await filledQueue(broker, numbered(60)), await broker.newQueue('target')];
        await broker.addressSettings(target, {
          addressFullMessagePolicy: policy,
          maxSizeBytes: 15_000,
          pageSizeBytes: 5000,
        });
        const report = await product.write('move', { queue, all: true, target });
        assertReport(report, {
          status: 'partial',
          done: await broker.count(target),
          skipped: await broker.count(queue),
        });
        assert.deepEqual([...(await bodies(broker, target)), ...(await bodies(broker, queue))], names(60));
        await product.refuses('move', { queue, all: true, target }, /too full/);
      });
    }

    it('does not replace what a last-value queue holds', async () => {
      const keyed = (key, body) => ({ body, application_properties: { key } });
      const target = await filledQueue(broker, keyed('a', 'newest a'), { 'last-value-key': 'key' });
      const queue = await filledQueue(broker, [keyed('a', 'old a'), keyed('b', 'first b'), keyed('b', 'second b')]);
      assertReport(await product.write('move', { queue, all: true, target }), { done: 1, skipped: 2 });
      assert.deepEqual(await bodies(broker, target), ['newest a', 'first b']);
      assert.deepEqual(await bodies(broker, queue), ['old a', 'second b']);
    });

    it('retries to one subscriber alone, past its changed filter and a divert', async () => {
      const address = broker.unique('prices');
      const { queue, dlq } = await failingQueue(broker, { address, routingType: 'multicast' });
      const [other, elsewhere] = [
        await broker.newQueue('other', { address, routingType: 'multicast' }),
        await broker.newQueue(),
      ];
      await broker.send(address, numbered(12), { multicast: true });
      await broker.reject(queue, 12);
      await broker.waitForCount(dlq, 12);
      await update(broker, queue, { 'filter-string': 'n < 0' });
      await broker.createDivert({ address, forwardingAddress: elsewhere, exclusive: true });
      assertReport(await product.write('retry', { queue: dlq, all: true, limit: 1 }), { done: 1 });
      assertReport(await product.write('retry', { queue: dlq, all: true }), { done: 11 });
      assert.deepEqual(await bodies(broker, queue), names(12));
      assert.deepEqual([await broker.count(other), await broker.count(elsewhere)], [12, 0]);
    });

    it('does not spread a retry over the other queues of an anycast address', async () => {
      const { queue, dlq } = await withDeadLetters(broker, numbered(4));
      const sibling = await broker.newQueue('sibling', { address: queue });
      await product.write('retry', { queue: dlq, all: true });
      assert.deepEqual([await broker.count(queue), await broker.count(sibling)], [4, 0]);
    });

    it('does not lose a message to its duplicate id', async () => {
      const message = { body: 'once', application_properties: { _AMQ_DUPL_ID: broker.unique('id') } };
      const { queue, dlq } = await withDeadLetters(broker, [message]);
      assertReport(await product.write('resubmit', { queue: dlq, all: true, target: queue }), { done: 1 });
      assertReport(await product.write('retry', { queue: dlq, all: true }), { done: 1 });
      assert.deepEqual(await bodies(broker, queue), ['once', 'once']);
    });

    for (const [action, key] of [
      ['deadLetter', 'deadLetterAddress'],
      ['expire', 'expiryAddress'],
    ]) {
      it(`refuses to ${action} where no queue would keep the messages`, async () => {
        const queue = await filledQueue(broker, numbered(2));
        const disabled = await broker.newQueue('disabled', { enabled: false });
        const diverted = await broker.newQueue('diverted');
        await broker.createDivert({ address: diverted, forwardingAddress: disabled, exclusive: true });
        for (const [address, cause] of [
          ['', /has no (dead-letter|expiry) address/],
          [broker.unique('nowhere'), /No queue on the .* is sure to take them/],
          [await broker.newQueue('picky', { filter: 'n = 0' }), /No queue on the .* is sure to take them/],
          [disabled, /No queue on the .* is sure to take them|is disabled/],
          [diverted, /The divert .* takes messages away/],
          [queue, /is itself on its/],
        ]) {
          await broker.addressSettings(queue, { [key]: address });
          await product.refuses(action, { queue, all: true }, cause);
        }
        assert.equal(await broker.count(queue), 2);
      });
    }

    it('leaves scheduled messages scheduled, though a selector or their ids match', async () => {
      const queue = await filledQueue(broker, [...numbered(20, () => scheduledFor(3_600_000)), ...numbered(40)]);
      const target = await broker.newQueue('target');
      assertReport(await product.write('move', { queue, selector: 'n < 30', limit: 25, target }), { done: 25 });
      assert.match(product.modal(), /also has 20 scheduled/);
      const refs = (await product.run('listScheduled', { queue })).rows.map(({ ref }) => ref);
      assertReport(await product.write('resubmit', { queue, refs, target }), { skipped: 20 });
      assertReport(await product.write('delete', { queue, selector: 'n >= 0' }), { done: 15 });
      const { messages, scheduled } = await broker.counts(queue);
      assert.deepEqual([messages, scheduled, await broker.count(target)], [20, 20, 25]);
    });

    it('does not hide a message that came to wait for redelivery after the preview', async () => {
      const { queue } = await failingQueue(broker, {
        settings: { redeliveryDelay: 3_600_000, maxDeliveryAttempts: 5 },
      });
      await broker.send(queue, numbered(2));
      product.whileConfirming(async () => {
        const consumer = await broker.hold(queue);
        consumer.receiver.once('message', ({ delivery }) => delivery.modified({ delivery_failed: true }));
        await consumer.take(1);
        await eventually(async () => assert.equal((await broker.counts(queue)).scheduled, 1));
        await consumer.close();
      });
      const report = await product.write('resubmit', { queue, all: true, target: await broker.newQueue('target') });
      assertReport(report, { done: 1, skipped: 1 });
      assert.equal((await broker.counts(queue)).scheduled, 1);
    });

    it('leaves what a consumer holds, and says so', async () => {
      const queue = await filledQueue(broker, numbered(15));
      let consumer;
      product.whileConfirming(async () => (consumer = await broker.hold(queue, 2)));
      const report = await product.write('move', { queue, all: true, target: await broker.newQueue('target') });
      assertReport(report, { done: 13, skipped: 2 });
      assertReport(await product.write('purge', { queue }), { planned: 0 });
      assert.match(product.modal(), /Consumers keep the 2 that they hold/);
      await product.refuses('deleteQueue', { queue }, /has 1 consumer/);
      assert.equal(await broker.count(queue), 2);
      await consumer.close();
    });

    it('moves a whole paging queue', async () => {
      const [{ queue }, target] = [await pagingQueue(broker, 500), await broker.newQueue('target')];
      assertReport(await product.write('move', { queue, all: true, target }), { status: 'completed', done: 500 });
      const moved = await bodies(broker, target);
      assert.deepEqual(version === '2.44' ? moved.sort((a, b) => a.slice(1) - b.slice(1)) : moved, names(500));
      assert.equal(await broker.count(queue), 0);
    });

    it('never floods the heap or hides paged messages to reach one behind them', async () => {
      const [{ queue }, target] = [await pagingQueue(broker, 500), await broker.newQueue('target')];
      const report = await product.write('move', { queue, selector: 'n >= 480', target });
      if (version === '2.44') {
        assertReport(report, { skipped: 20 });
        assert.match(report.items[0].reason, /paged to disk.*Artemis 2\.53 reaches them all/);
        await product.refuses('deadLetter', { queue, selector: 'n = 470' }, /hides those ahead of it.*2\.53/);
      } else {
        assertReport(report, { done: 20 });
        assertReport(await product.write('deadLetter', { queue, selector: 'n = 479' }), { done: 1 });
      }
      assertReport(await product.write('expire', { queue, selector: 'n = 470' }), { skipped: 1 });
      const left = version === '2.44' ? 500 : 479;
      const delivered = [];
      // The broker reads no further into its pages while a hundred messages are unacknowledged.
      while (delivered.length < left)
        delivered.push(...(await broker.consume(queue, Math.min(90, left - delivered.length))));
      assert.deepEqual(
        delivered.map(({ body }) => body),
        names(left),
      );
    });

    it('resubmits the far end of a paging queue, and resumes a move of it once the head has gone', async () => {
      const { queue } = await pagingQueue(broker, 400);
      const [copies, target] = [await broker.newQueue('copies'), await broker.newQueue('target')];
      const far = { queue, selector: 'n >= 395' };
      assertReport(await product.write('resubmit', { ...far, target: copies }), { status: 'completed', done: 5 });
      assert.deepEqual(await bodies(broker, copies), names(5, 395));
      if (version !== '2.44') return;
      const move = await product.write('move', { ...far, target });
      assertReport(move, { skipped: 5 });
      for (let n = 0; n < 5; n++) await broker.consume(queue, 75);
      assertReport(await product.write('resumeJob', { job: move.id }), { status: 'completed', done: 5 });
      assert.deepEqual(await bodies(broker, target), names(5, 395));
    });

    it('purges all of a paging queue that it pauses for a consumer', async () => {
      const { queue } = await pagingQueue(broker, 400);
      const consumer = await broker.hold(queue, 2);
      const report = await product.write('purge', { queue }).finally(consumer.close);
      assertReport(report, { status: 'completed', done: 398 });
      assert.equal(/lifts its own pause/.test(product.modal()), version === '2.44');
      assert.deepEqual([await bodies(broker, queue), await broker.queue(queue).read('Paused')], [names(2), false]);
    });

    it('stops a retry whose messages keep coming back', async () => {
      const { queue, dlq } = await withDeadLetters(broker, numbered(1000));
      const consumer = await broker.hold(queue);
      consumer.receiver.on('message', ({ delivery }) => delivery.reject());
      consumer.receiver.add_credit(1000);
      const report = await product.write('retry', {
        queue: dlq,
        all: true,
        ratePerSecond: version === '2.44' ? 50 : undefined,
      });
      assert.equal(report.status, 'partial');
      assert.match(report.notes[0], /stopped by itself: its messages keep coming back as dead letters/);
      assert.ok(report.done >= 10 && report.skipped >= 100, `${report.done} were retried`);
      await broker.waitForCount(dlq, 1000);
      await consumer.close();
    });
  });
}

describe('the traps of writing, from 2.53', () => {
  let broker, product;
  writingOn('2.57', (...given) => ([broker, product] = given));

  it('does not resubmit while a consumer could schedule the messages for redelivery', async () => {
    const { queue, dlq: target } = await failingQueue(broker, { settings: { redeliveryDelay: 60_000 } });
    await broker.send(queue, numbered(2));
    const consumer = await broker.hold(queue);
    await product.refuses('resubmit', { queue, all: true, target }, /hides it until a restart. Pause the queue first/);
    await broker.queue(queue).exec('pause()');
    assertReport(await product.write('resubmit', { queue, all: true, target }), { done: 2 });
    await consumer.close();
  });

  /** Moves through a proxy, and gives the size of each step and how many filtered moves the broker was sent. */
  async function watchedMove(args) {
    const proxy = await startCutter(broker.ports.management);
    const steps = [];
    const connection = broker.connection({ managementUrl: proxy.url(broker.managementUrl) });
    const watched = afterPreparing('prepare', connection, ({ count }) => steps.push(count));
    try {
      return { report: await watched.write('move', args), steps, filtered: proxy.times('moveMessages(') };
    } finally {
      watched.dispose();
      proxy.close();
    }
  }

  it('sends a paging queue no filtered move, which can take a page twice', async () => {
    const target = await broker.newQueue('target');
    const inMemory = await watchedMove({ queue: await filledQueue(broker, numbered(100)), all: true, target });
    assert.ok(inMemory.filtered > 0);
    const paging = await watchedMove({ queue: (await pagingQueue(broker, 500)).queue, all: true, target });
    assertReport(paging.report, { done: 500 });
    assert.equal(paging.filtered, 0);
    assert.deepEqual(await bodies(broker, target), [...names(100), ...names(500)]);
  });

  it('takes full steps in a deep paging queue near its head or by filter, and short ones by id', async () => {
    const [{ queue }, target] = [await pagingQueue(broker, 200), await broker.newQueue('target')];
    await broker.addressSettings(queue, { maxSizeBytes: 2_000_000, pageSizeBytes: 1_000_000 });
    await broker.send(
      queue,
      numbered(60_000, (n) => ({ durable: false, ...(n >= 10_000 && n < 10_020 && { message_id: undefined }) }), 200),
    );
    const from = (n) => watchedMove({ queue, selector: `n >= ${n} AND n < ${n + 20}`, target });
    const [byFilter, near] = [await from(30_000), await from(20)];
    const byId = await from(10_000);
    assert.deepEqual([byFilter.steps, near.steps, byId.steps[0]], [[20], [20], 16]);
    assert.deepEqual(await bodies(broker, target), [...names(20, 30_000), ...names(20, 20), ...names(20, 10_000)]);
    await broker.queue(queue).exec('removeAllMessages()');
  });

  it('restores one message at a time where paging starts, since a page overtakes what is being journalled', async () => {
    const { queue } = await pagingQueue(broker, 300);
    const isPaging = () => broker.address(queue).read('Paging');
    const steps = [];
    const watched = afterPreparing('prepareRestore', broker.connection(), async ({ count }) =>
      steps.push({ count, paging: await isPaging() }),
    );
    try {
      const purge = await watched.write('purge', { queue });
      await eventually(async () => assert.equal(await isPaging(), false));
      assertReport(await watched.write('restore', { job: purge.id }), { done: 300 });
    } finally {
      watched.dispose();
    }
    assert.equal(steps.findLast(({ paging }) => !paging).count, 1);
    assert.ok(steps.some(({ paging, count }) => paging && count > 1));
    assert.deepEqual(await bodies(broker, queue), names(300));
  });

  it('does not call a move done where the target was disabled between the last check and the write', async () => {
    const [queue, target] = [await filledQueue(broker, numbered(100)), await broker.newQueue('target')];
    const raced = afterPreparing('prepare', broker.connection(), () => broker.queue(target).exec('disable()'));
    const report = await raced.write('move', { queue, all: true, target }).finally(raced.dispose);
    assertReport(report, { unknown: 20, skipped: 80 });
    assert.match(report.items[0].reason, /reported success, but .* took only 0 of these 20/);
    assert.equal(await broker.count(queue), 80);
  });
});
