/** The broker acknowledges a Core message that it drops, and routes one that names its queue past that queue. */
import assert from 'node:assert/strict';
import { createHash, randomUUID } from 'node:crypto';
import { sharedBroker, versions } from '../../../support/brokers.js';
import { browseWithJava } from '../../../support/javaClient.js';
import { assertReport, writingProduct } from '../../../support/writes.js';

for (const version of versions) {
  describe(`sending over Core on ${version}`, () => {
    let broker, product;
    before(async () => {
      broker = await sharedBroker(version);
      product = writingProduct({ connections: [broker.connection()] });
    });
    after(() => product.dispose());

    const jms = (text, more) => ({ protocol: 'jms', body: { text }, ...more });
    const counts = (...queues) => Promise.all(queues.map((queue) => broker.count(queue)));
    const update = (name, more) => broker.exec('updateQueue(java.lang.String)', JSON.stringify({ name, ...more }));
    const restore = ({ id }) => product.write('restore', { job: id });
    /** How many a write says that it did, which is none where it is refused beforehand, and why not. */
    const outcomeOf = (write) =>
      write.then(
        ({ done, items, notes }) => ({ done, said: [...items.map(({ reason }) => reason), ...notes].join(' ') }),
        ({ message }) => ({ done: 0, said: message }),
      );

    async function holding(message, config) {
      const queue = await broker.newQueue('source', config);
      await broker.sendCore(config?.address ?? queue, message, { multicast: config?.routingType === 'multicast' });
      await broker.waitForCount(queue, 1);
      return queue;
    }

    async function deleted(queue) {
      const report = await product.write('delete', { queue, all: true });
      assertReport(report, { status: 'completed', done: 1 });
      return report;
    }

    it('finds a new message again under its id, whichever kind of id it has', async () => {
      const queue = await broker.newQueue('ids');
      const [timeBased, random] = ['ID:0c4199fe-04ee-11f2-b0fd-02fc00000001', `ID:${randomUUID()}`];
      const ids = [timeBased, random, 'order-1', { uuid: randomUUID() }, { ulong: '7' }, { binary: 'AP8=' }];
      for (const messageId of [...ids, undefined]) {
        const report = await product.write('send', { queue, message: jms('new', { messageId }) });
        assertReport(report, { status: 'completed', done: 1 });
      }
      const opened = [];
      for (const ref of await product.refsOf(queue))
        opened.push((await product.run('openMessage', { queue, ref })).messageId);
      const seen = (await browseWithJava(broker, 'core', queue, 7)).map(({ messageId }) => messageId);
      assert.deepEqual([opened, seen[0]], [[...ids, seen[6]], timeBased]);
    });

    it('stores the property JMSXGroupSeq where a JMS client looks for it', async () => {
      const queue = await broker.newQueue('sequence');
      await product.write('send', { queue, message: jms('a', { groupId: 'g', properties: { JMSXGroupSeq: 3 } }) });
      const [{ groupSequence }] = await browseWithJava(broker, 'core', queue);
      const { protocol } = await product.run('openMessage', { queue, ref: (await product.refsOf(queue))[0] });
      assert.deepEqual([groupSequence, protocol], [3, 'jms']);
    });

    it('restores to one subscription, past a filter that no longer matches, and to no sibling', async () => {
      const config = { address: broker.unique('topic'), routingType: 'multicast' };
      const queue = await holding('mine', config);
      const sibling = await broker.newQueue('sibling', config);
      const job = await deleted(queue);
      await update(queue, { 'filter-string': "region = 'eu'" });
      assertReport(await restore(job), { status: 'completed', done: 1 });
      assert.deepEqual(await counts(queue, sibling), [1, 0]);
    });

    it('gives a divert that copies no second copy, and leaves no routing property on the message', async () => {
      const [queue, audit] = [await holding('once'), await broker.newQueue('audit')];
      await broker.createDivert({ address: queue, forwardingAddress: audit });
      assertReport(await restore(await deleted(queue)), { status: 'completed', done: 1 });
      assert.deepEqual(await counts(queue, audit), [1, 0]);
      const [{ properties }] = await browseWithJava(broker, 'core', queue);
      assert.deepEqual(
        Object.keys(properties).filter((name) => name.includes('ROUTE_TO')),
        [],
      );
    });

    it('keeps the original of an edit whose target has an exclusive divert, and sends nothing', async () => {
      const [queue, target, away] = [
        await holding('a'),
        await broker.newQueue('target'),
        await broker.newQueue('away'),
      ];
      await broker.createDivert({ address: target, forwardingAddress: away, exclusive: true });
      const [ref] = await product.refsOf(queue);
      const { done, said } = await outcomeOf(
        product.write('editAndResend', { queue, ref, target, message: jms('b'), removeOriginal: true }),
      );
      assert.match(said, /divert/);
      assert.deepEqual([done, ...(await counts(queue, target, away))], [0, 1, 0, 0]);
    });

    it('calls nothing restored that a disabled queue drops, and restores it once the queue is enabled', async () => {
      const queue = await holding('dropped');
      const job = await deleted(queue);
      product.whileConfirming(() => broker.queue(queue).exec('disable()'));
      const { done, said } = await outcomeOf(restore(job));
      assert.deepEqual([done, await broker.count(queue)], [0, 0], said);
      await broker.queue(queue).exec('enable()');
      assertReport(await restore(job), { status: 'completed', done: 1 });
      assert.equal(await broker.count(queue), 1);
    });

    it('restores to a queue that was made anew, under another id and for the other routing type', async () => {
      const queue = await holding('anew');
      const job = await deleted(queue);
      await broker.exec('destroyQueue(java.lang.String,boolean,boolean)', queue, true, false);
      await broker.createQueue(queue, { routingType: 'multicast' });
      assertReport(await restore(job), { status: 'completed', done: 1 });
      assert.equal(await broker.count(queue), 1);
    });

    it('restores and resubmits a message whose duplicate id the broker has seen', async () => {
      const queue = await holding({ text: 'seen', properties: { _AMQ_DUPL_ID: 'one' } });
      assertReport(await restore(await deleted(queue)), { status: 'completed', done: 1 });
      const other = await holding({ text: 'seen', properties: { _AMQ_DUPL_ID: 'one' } });
      assertReport(await product.write('resubmit', { queue: other, all: true, target: queue }), {
        status: 'completed',
        done: 1,
      });
      assert.equal(await broker.count(queue), 2);
    });

    it('does not call a new message sent that the broker drops as a duplicate', async () => {
      const queue = await holding({ text: 'seen', properties: { _AMQ_DUPL_ID: 'one' } });
      const message = jms('again', { properties: { _AMQ_DUPL_ID: 'one' } });
      for (const where of [{ queue }, { address: queue }]) {
        const { done, said } = await outcomeOf(product.write('send', { message, ...where }));
        assert.match(said, /duplicate/);
        assert.deepEqual([done, await broker.count(queue)], [0, 1]);
      }
    });

    for (const [policy, why] of Object.entries({ FAIL: /is full/, BLOCK: /holding its producers back/ })) {
      it(`adds nothing to a full address whose policy is ${policy}, and says why`, async () => {
        const queue = await broker.newQueue('full');
        await broker.addressSettings(queue, {
          maxSizeBytes: 20_000,
          pageSizeBytes: 10_000,
          addressFullMessagePolicy: policy,
        });
        await broker.sendCore(queue, '.'.repeat(30_000));
        const impatient = writingProduct({ connections: [broker.connection()] }, { timeoutMs: 2000 });
        try {
          const { done, said } = await outcomeOf(impatient.write('send', { message: jms('more'), queue }));
          assert.match(said, why);
          assert.deepEqual([done, await broker.count(queue)], [0, 1]);
        } finally {
          impatient.dispose();
          await broker.queue(queue).exec('removeAllMessages()');
        }
      });
    }

    it('creates no queue that is missing, or that goes while the user confirms', async () => {
      const queue = await holding('orphan');
      const job = await deleted(queue);
      product.whileConfirming(() => broker.exec('destroyQueue(java.lang.String,boolean,boolean)', queue, true, true));
      for (const write of [
        () => restore(job),
        () => product.write('send', { message: jms('new'), address: queue }),
        () => product.write('send', { message: jms('new'), queue }),
      ]) {
        const { done, said } = await outcomeOf(write());
        assert.equal(done, 0);
        assert.match(said, /not exist|no longer exists/);
      }
      assert.ok(!(await broker.read('QueueNames')).includes(queue));
    });

    it('sends bodies on either side of the size of a part and of a packet, and refuses properties past it', async () => {
      const queue = await broker.newQueue('sizes');
      const bodies = [102_399, 102_400, 131_072, 204_800, 600_000].map((outputLength) =>
        createHash('shake256', { outputLength }).update('noise').digest(),
      );
      const send = (bytes, pad) => {
        const message = {
          protocol: 'jms',
          properties: { pad: '.'.repeat(pad) },
          body: { base64: bytes.toString('base64') },
        };
        return outcomeOf(product.write('send', { message, queue }));
      };
      const refused = await send(bodies[0], 70_000);
      assert.match(refused.said, /properties take more than/);
      for (const bytes of bodies) assert.equal((await send(bytes, 15_000)).done, 1);
      const arrived = await browseWithJava(broker, 'core', queue, bodies.length);
      assert.deepEqual(
        arrived.map(({ body }, n) => bodies[n].equals(body)),
        bodies.map(() => true),
      );
    });
  });
}
