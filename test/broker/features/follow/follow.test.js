import assert from 'node:assert/strict';
import { orderBytes, withOrderSchema } from '../../../support/bodyFields.js';
import { dataBody, eventually, sharedBroker } from '../../../support/brokers.js';
import { buttonsIn, panelsFor } from '../../../support/panels.js';
import { relatives } from '../../../support/relatives.js';
import { searchingProducts } from '../../../support/searching.js';
import {
  assertReport,
  failingQueue,
  filledQueue,
  numbered,
  scheduledFor,
  withDeadLetters,
} from '../../../support/writes.js';

describe('relatives and retries on Artemis', () => {
  const productOn = searchingProducts();
  let broker;
  const productWith = (entry, file) =>
    productOn(broker.connection({ brokerUrl: broker.brokerUrl, ...entry }), { file });
  const firstRef = async (product, queue) => (await product.run('browse', { queue })).rows[0].ref;
  before(async () => (broker = await sharedBroker()));

  relatives('core', (file) => ({ broker, product: productWith({}, file), failing: () => failingQueue(broker) }));

  describe('with business keys', () => {
    let orders, invoices, queues, bodies;
    before(async () => {
      const order = (id) =>
        JSON.stringify({ customer: { id: 'C-9' }, order: { id }, mail: 'ann@example.com', more: 'x'.repeat(300) });
      const messages = ['ORD-1', 'ORD-10'].map((id, n) => ({
        message_id: `order-${n}`,
        body: order(id),
        correlation_id: 'ann@example.com',
      }));
      orders = await filledQueue(broker, messages);
      invoices = await filledQueue(broker, [
        { message_id: 'invoice', body: dataBody(orderBytes({ orderId: 'ORD-1' })) },
        { message_id: 'reminder', application_properties: { order: 'ORD-1' }, ...scheduledFor(600_000) },
      ]);
      queues = [orders, invoices];
      bodies = [
        { queues: orders, keys: ['$.order.id', '$.mail'] },
        { queues: invoices, type: 'shop.Order', keys: ['$.orderId', 'order'] },
      ];
    });

    it('leads with them and follows them, but never a masked value', async () => {
      const product = withOrderSchema(productWith({}, { bodies }));
      const { rows: listed } = await product.run('browse', { queue: orders });
      assert.match(listed[1].summary, /^ORD-10 · /);
      const result = await product.run('follow', { queue: orders, ref: listed[0].ref, queues });
      assert.deepEqual(result.rows.map(({ messageId, state, linkedBy }) => [messageId, state, linkedBy]).sort(), [
        ['invoice', 'waiting', 'same key orderId'],
        ['order-0', 'waiting', 'this message'],
        ['reminder', 'scheduled', 'same key order'],
      ]);
      assert.doesNotMatch(JSON.stringify(result), /ann@/);
      const idsFor = async (term) =>
        (await product.run('follow', { term, queues })).rows.map(({ messageId }) => messageId).sort();
      assert.deepEqual(await idsFor('ord-1'), ['invoice', 'order-0', 'reminder']);
      assert.deepEqual(await idsFor('ann'), []);
      await assert.rejects(idsFor('ann@example.com'), /a masked value links nothing/);
      await assert.rejects(product.run('follow', { queue: orders }), /either "term", or "queue" and "ref"/);
    });

    it('says where a key is in a body that nothing decodes', async () => {
      const product = productWith({}, { bodies: [bodies[0], { queues: invoices, keys: ['$.orderId'] }] });
      const result = await product.run('follow', { queue: orders, ref: await firstRef(product, orders), queues });
      assert.match(result.reason, /1 message could not be searched in full \(bytes that fit no format/);
    });

    it('masks them without "content", and says which queues it may not read', async () => {
      const hidden = await broker.newQueue('hidden');
      const access = [
        { queues: hidden, allow: [] },
        { queues: '*', allow: ['browse', 'payload'] },
      ];
      const product = withOrderSchema(productWith({ access }, { bodies }));
      for (const queue of queues) {
        const ref = await firstRef(product, queue);
        const followed = await product.run('follow', { queue, ref, queues: [...queues, hidden] });
        assert.deepEqual([followed.rows.length, followed.complete], [1, false]);
        assert.match(followed.reason, /needs "browse" access to hidden/);
        const seen = [
          followed,
          await product.run('browse', { queue }),
          await product.run('listScheduled', { queue }),
          await product.run('openMessage', { queue, ref }),
          await product.run('search', { queues }),
          await product.run('count', { queue, groupBy: bodies[queues.indexOf(queue)].keys[0] }),
          await product.engine.reads.messages.valuesAt(product.scope, queue, [ref], ['$.orderId'], product.caller),
        ];
        assert.doesNotMatch(JSON.stringify(seen), /ORD-1/);
      }
    });

    it('keeps them with a dead letter, as its lead and as a masked value', async () => {
      const message = { message_id: 'failed', body: '{"id":7,"order":{"id":"ORD-10"}}' };
      const { queue: origin, dlq: queue } = await withDeadLetters(broker, [message]);
      const file = { bodies: [bodies[0], { queues: origin, keys: ['$.order.id'] }] };
      const product = productWith({}, file);
      const [{ ref, summary }] = (await product.run('browse', { queue })).rows;
      assert.match(summary, /^ORD-10 · /);
      const { rows } = await product.run('follow', { queue, ref, queues: [queue, orders] });
      assert.deepEqual(rows.map(({ messageId }) => messageId).sort(), ['failed', 'order-1']);
      const masked = productWith({ access: [{ queues: '*', allow: ['browse', 'payload'] }] }, file);
      const opened = await masked.run('openMessage', { queue, ref: await firstRef(masked, queue) });
      assert.match(opened.body.text, /"order":\{"id":"••••"/);
    });

    it('is offered on a message, a row and a hit, and draws one timeline', async () => {
      const product = withOrderSchema(productWith({}, { bodies }));
      const screens = await panelsFor(product);
      const ref = await firstRef(product, orders);
      const offers = (view) => assert.ok(buttonsIn(view).some(({ label }) => label === 'Follow'));
      try {
        await screens.open({ page: 'queue', queue: orders, tab: 'messages' }).shows(offers);
        await screens
          .open({ page: 'message', queue: orders, ref })
          .shows((view) => (offers(view), assert.match(view.title, /^ORD-1/)));
        const search = screens.open({ page: 'search' });
        await search.shows(() => search.press('Search', { values: { term: 'ORD-10', queues: orders } }));
        await search.shows(offers);
        const request = { from: { queue: orders, ref }, queues };
        await screens.open({ page: 'follow' }, { request }).shows(({ title, blocks }) => {
          assert.equal(title, 'Follow ORD-1');
          assert.match(
            blocks[0].text,
            /^2 relatives · 4 of 4 messages scanned in 2 queues\. .* consumed .* cannot be seen/,
          );
          assert.deepEqual(
            blocks.at(-1).rows.map(({ link }) => link.queue),
            [orders, invoices, invoices],
          );
        });
      } finally {
        screens.dispose();
      }
    });
  });

  it('stops a retry in steps that gets no verdict, and one whose later messages come back from a parked queue', async () => {
    const product = productWith();
    const { queue, dlq } = await withDeadLetters(broker, numbered(200));
    await product.run('park', { queue: dlq, all: true, reason: 'a test' });
    product.settings['writes.verdictSeconds'] = 0.05;
    const first = await product.run('retry', { queue: `${dlq}.parked`, all: true, inSteps: true, reason: 'a test' });
    assertReport(first, { status: 'partial', done: 1, skipped: 199 });
    assert.match(first.notes[0], /without a verdict: .* has no consumer, and still holds 1 retried message/);

    product.settings['writes.verdictSeconds'] = 60;
    const consumer = await broker.hold(queue, 0, { selector: 'n <> 25' });
    consumer.receiver.on('message', ({ delivery }) => delivery.accept()).add_credit(200);
    const [report] = await Promise.all([
      product.run('resumeJob', { job: first.id }),
      broker.reject(queue, 1, { selector: 'n = 25' }),
    ]).finally(consumer.close);
    assert.match(
      report.notes.join(' '),
      /The first 21 left the queue and did not come back.*its messages failed again: 1 from/,
    );
    assert.ok(report.done > 25 && report.skipped > 0, `${report.done} were retried`);
    assert.equal(await broker.count(dlq), 1);
  });

  it('takes no message for accepted that has no id and still waits, or that expired or was dropped', async () => {
    const product = productWith();
    const ends = {
      expired: (queue) => broker.queue(queue).exec('expireMessages(java.lang.String)', ''),
      async dropped(queue) {
        await broker.addressSettings(queue, { deadLetterAddress: broker.unique('nowhere') });
        await broker.reject(queue, 1);
      },
    };
    await Promise.all(
      Object.values(ends).map(async (end) => {
        const { queue, dlq } = await withDeadLetters(broker, ['a', 'b']);
        const running = product.run('retry', { queue: dlq, all: true, inSteps: true, reason: 'a test' });
        await eventually(async () => {
          const { rows } = await product.run('listJobs');
          assert.match(rows.find((job) => job.queue === dlq).activity, /Waiting for a consumer/);
        });
        await end(queue);
        assertReport(await running, { done: 1, skipped: 1 });
        assert.match((await running).notes.join(' '), /left .* without being accepted/);
      }),
    );
  });

  describe('on a queue that others use', () => {
    /** Retries two messages in steps. `meanwhile` runs while the first waits, after which others are acknowledged. */
    async function retried(meanwhile, settings) {
      const product = productWith();
      const queues = await withDeadLetters(broker, numbered(2), { settings });
      const { queue, dlq } = queues;
      const running = product.run('retry', { queue: dlq, all: true, inSteps: true, reason: 'a test' });
      await eventually(async () => {
        const { rows } = await product.run('listJobs');
        assert.match(rows.find((job) => job.queue === dlq).activity, /Waiting for a consumer/);
      });
      await broker.send(
        queue,
        ['x', 'y', 'z'].map((other) => ({ body: other, application_properties: { other } })),
      );
      const take = async (selector) => {
        const consumer = await broker.hold(queue, 1, { selector });
        consumer.accept();
        await consumer.close();
      };
      const expire = (filter) => broker.queue(queue).exec('expireMessages(java.lang.String)', filter);
      await take("other = 'x'");
      await meanwhile({ ...queues, take, expire });
      const report = await running;
      return [report.done, report.notes.join(' ')];
    }

    it('lets no acknowledgement of theirs hide that a retried message expired or was dropped', async () => {
      const nowhere = broker.unique('nowhere');
      const [kept, discarded, dropped] = await Promise.all([
        retried(({ expire }) => expire('n = 0')),
        retried(({ expire }) => expire('n = 0'), { expiryAddress: nowhere }),
        retried(async ({ queue }) => {
          await broker.addressSettings(queue, { deadLetterAddress: nowhere });
          await broker.reject(queue, 1, { selector: 'n = 0' });
        }),
      ]);
      assert.deepEqual([kept[0], discarded[0], dropped[0]], [1, 1, 1]);
      assert.match(kept[1], /left .* without being accepted/);
      assert.match(discarded[1], /a message expired on .* may have been a retried one/);
      assert.match(dropped[1], /a message failed on .* may have been a retried one/);
    });

    it('goes on past their expiries and failures, and past a consumer on an unrelated dead-letter queue', async () => {
      const unrelated = await failingQueue(broker);
      const consumer = await broker.hold(unrelated.dlq, 0);
      const [done, notes] = await retried(async ({ queue, take, expire }) => {
        await broker.deadLetter(unrelated.queue, ['elsewhere']);
        await expire("other = 'y'");
        await broker.reject(queue, 1, { selector: "other = 'z'" });
        await take('n = 0');
        await take('n = 1');
      }).finally(consumer.close);
      assert.equal(done, 2);
      assert.match(notes, /^The first message left the queue and did not come back\. The first 2 left[^.]*\.$/);
    });
  });

  it('suggests the origin property on a page, and holds a retry by it to the access rules', async () => {
    const payroll = await broker.newQueue('payroll');
    const queue = await filledQueue(
      broker,
      numbered(2, () => ({ application_properties: { CamelToEndpoint: `jms://queue:${payroll}` } })),
    );
    const args = { queue, all: true, originProperty: 'CamelToEndpoint', reason: 'a test' };
    const under = (rule) => productWith({ access: [rule] }).run('retry', args);
    await assert.rejects(under({ queues: payroll, allow: ['browse'] }), /needs "send" access to payroll/);
    await assert.rejects(
      under({ queues: queue, allow: ['browse', 'payload', 'resubmit'] }),
      /by a property needs "content"/,
    );
    assert.equal(await broker.count(queue), 2);

    const screens = await panelsFor(productWith());
    try {
      const page = screens.open({ page: 'queue', queue, tab: 'messages' });
      await page.shows(() => page.press('Retry All in Steps…'));
      await page.shows(() => {
        const { originProperty, inSteps } = screens.executed.flat().find((each) => each?.review);
        assert.deepEqual([originProperty, inSteps], ['CamelToEndpoint', true]);
      });
    } finally {
      screens.dispose();
    }
  });
});
