/** What differs between the releases of Artemis must come out the same on each, or name the release that can do it. */
import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { browseCore } from '../../src/transport/core/browser.ts';
import { CoreConnection } from '../../src/transport/core/connection.ts';
import { wireFormOf } from '../../src/transport/wireForm.ts';
import { all, browsingOf, sendStrays, signal } from '../support/artemisBrowsing.js';
import { eventually, types } from '../support/brokers.js';
import { consumeWithJava, sendWithJava } from '../support/javaClient.js';
import { buildWorker } from '../support/workerBundle.js';
import {
  assertReport,
  bodies,
  filledQueue,
  names,
  numbered,
  pagingQueue,
  scheduledFor,
  withDeadLetters,
  writingProduct,
} from '../support/writes.js';

export function releaseDifferences(running) {
  describe('what differs between releases', () => {
    let broker, product;
    before(async () => {
      broker = running();
      await buildWorker();
      product = writingProduct({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
    });
    after(() => product?.dispose());

    const read = (what, ...args) => product.engine.reads.stats[what](product.scope, ...args, product.caller);
    const rowsOf = async (command, args) => (await product.run(command, args)).rows;
    const done = async (action, args, count = 1) => {
      const report = await product.write(action, args);
      assertReport(report, { status: 'completed', done: count });
      return report;
    };
    async function openAll(queue) {
      const opened = [];
      for (const ref of await product.refsOf(queue)) opened.push(await product.run('openMessage', { queue, ref }));
      return opened;
    }

    it("connects, and reads the broker's page with every figure that the release has", async () => {
      const { identity } = await read('offer');
      assert.deepEqual(
        [identity.version, identity.id, identity.name],
        [`${broker.version}.0`, await broker.read('NodeID'), broker.isBefore('2.23') ? null : broker.name],
      );
      const { uptimeMs, now, resources } = await read('overview');
      assert.ok(uptimeMs > 0);
      assert.equal(now === null, broker.isBefore('2.31'));
      assert.equal(resources[0].limit, await broker.read('GlobalMaxSize'));
      assert.equal((await read('cluster')).availability, 'none');
      assert.deepEqual((await read('listing', 'bridges')).rows, []);
    });

    it('forecasts the deletion of a queue that a client created', async () => {
      const name = broker.unique('passing');
      await broker.addressSettings(name, { autoDeleteQueues: true });
      await broker.send(name, 'a');
      const consumer = await broker.hold(name);
      const rows = await rowsOf('forecastInactive').finally(() => consumer.close());
      const reasonOf = (queue) => rows.find((row) => row.name === queue && row.kind === 'queue').reason;
      assert.match(reasonOf(name), /marked for auto-delete once it has none/);
      assert.match(reasonOf('DLQ'), /not marked for auto-delete/);
    });

    it("reads a queue's page, also where the broker cannot read its first message", async () => {
      const name = await filledQueue(broker, { body: 'a', application_properties: { nothing: null } });
      await broker.send(name, { message_id: 'second', body: 'b' });
      const [detail] = await read('queueDetails', [await read('queue', name)]);
      assert.deepEqual([detail.deadLetterAddress, detail.size > 0], ['DLQ', true]);
      const page = await product.run('browse', { queue: name });
      assert.equal(page.rows.at(-1).messageId, 'second');
      if (broker.isBefore('2.21')) assert.match(page.reason, /cannot list 1 message.*Artemis 2\.21/);
      else assert.deepEqual([page.rows.length, page.complete], [2, true]);
    });

    it('lists, opens and moves an AMQP message that cannot be converted to Core', async () => {
      const [queue, target] = [await broker.newQueue('streams'), await broker.newQueue('target')];
      const stream = ['a', Buffer.from([1, 2])];
      await sendWithJava(broker, 'qpid', queue, [{ stream }, 'text']);
      const opened = await openAll(queue);
      assert.deepEqual(
        opened.map(({ body, incomplete }) => [Object.keys(body), incomplete]),
        [
          [['list'], undefined],
          [['text'], undefined],
        ],
      );
      await done('move', { queue, all: true, target }, 2);
      assert.deepEqual(
        (await consumeWithJava(broker, 'qpid', target, 2)).map(({ body }) => body),
        [stream, 'text'],
      );
    });

    it('sends, and edits a queue', async () => {
      const queue = await broker.newQueue('plain');
      await done('send', { message: { address: queue, body: { text: 'hello' } } });
      assert.deepEqual(await bodies(broker, queue), ['hello']);
      await done('editQueue', { queue, settings: { maxConsumers: 3 } });
      assert.equal(await broker.queue(queue).read('MaxConsumers'), 3);
    });

    it('names the dead-letter queue in a diagnosis, and dead-letters to it', async () => {
      const { queue, dlq } = await withDeadLetters(broker, numbered(2));
      const findings = JSON.stringify(await product.run('diagnose', { queue }));
      assert.ok(findings.includes(dlq), findings);
      assert.doesNotMatch(findings, /discarded/);
      await broker.send(queue, numbered(1, undefined, 2));
      await done('deadLetter', { queue, all: true });
      assert.deepEqual(await bodies(broker, dlq), names(3));
    });

    it('opens, finds and deletes a Qpid JMS message, and one with a correlation id', async () => {
      const [queue, long] = [await broker.newQueue('amqp'), 'x'.repeat(1000)];
      const [id] = await sendWithJava(broker, 'qpid', queue, [{ text: `${long} jms`, correlationId: 'order-7' }]);
      await broker.send(queue, [
        { message_id: 'own', correlation_id: 'order-8', body: `${long} own` },
        { correlation_id: 'order-9', body: `${long} bare`, application_properties: { s: types.wrap_symbol('a') } },
      ]);
      assert.deepEqual(
        (await rowsOf('browse', { queue })).map(({ messageId }) => messageId),
        [id, 'own', null],
      );
      assert.deepEqual(
        (await openAll(queue)).map(({ body, correlationId, incomplete }) => [body.text, correlationId, incomplete]),
        ['jms', 'own', 'bare'].map((end, at) => [`${long} ${end}`, `order-${7 + at}`, undefined]),
      );
      const { hits } = await product.run('search', { queues: [queue], messageId: id });
      await done('delete', { queue, refs: hits.map(({ ref }) => ref) });
      assert.deepEqual(await bodies(broker, queue), [`${long} own`, `${long} bare`]);
    });

    it('opens, finds and moves messages among others that have no id, and the broker logs nothing', async () => {
      const queue = await filledQueue(broker, ['no id', ...numbered(12), 'no id either']);
      await broker.sendCore(queue, [{ text: 'core without id', noId: true }, 'core']);
      const [target, logged] = [await broker.newQueue('target'), (await broker.log()).length];
      const texts = ['no id', ...names(12), 'no id either', 'core without id', 'core'];
      assert.deepEqual(
        (await openAll(queue)).map(({ body }) => body.text),
        texts,
      );
      const { hits } = await product.run('search', { queues: [queue], messageId: 'm11' });
      await done('delete', { queue, refs: hits.map(({ ref }) => ref) });
      await done('move', { queue, selector: 'n >= 0', target }, 11);
      assert.deepEqual(await bodies(broker, target), names(11));
      assert.doesNotMatch((await broker.log()).slice(logged), /ERROR/);
    });

    it('ends a Core browse among large messages, and the broker logs nothing', async () => {
      const queue = await broker.newQueue('large');
      await sendWithJava(broker, 'core', queue, Array(3).fill({ text: 'x'.repeat(300_000) }));
      const logged = (await broker.log()).length;
      const connection = await CoreConnection.open(broker.endpoint, 'test-', signal);
      // It is a race within the broker, so it is run many times.
      for (let round = 0; round < 300; round++) {
        const raws = await all(browseCore(connection, { address: queue, expected: 1, limit: 1 }, signal));
        assert.equal(raws.flat().length, 1);
      }
      await connection.close();
      assert.doesNotMatch((await broker.log()).slice(logged), /ERROR/);
    });

    it('selects by JMSMessageID among messages that have no id, or names the release that can', async () => {
      const queue = await filledQueue(
        broker,
        numbered(3, (n) => ({ creation_time: new Date(n + 1) })),
      );
      const count = async (selector) => (await product.run('count', { queue, selector })).count;
      const logged = (await broker.log()).length;
      assert.deepEqual([await count("JMSMessageID <> 'ID:m1'"), await count("JMSMessageID LIKE '%1'")], [2, 1]);
      await broker.send(queue, [
        { body: 'no id', application_properties: { odd: true } },
        { message_id: 'plain', body: 'x' },
      ]);
      const [core] = await broker.sendCore(queue, ['core']);
      await sendWithJava(broker, 'openwire', queue, ['openwire']);
      const openWire = (await rowsOf('browse', { queue })).at(-1).messageId;
      const selector = `JMSMessageID IN ('ID:m1', '${core}', '${openWire}') OR odd = TRUE`;
      assert.equal(await count(selector), 4);
      assert.equal((await product.run('search', { queues: [queue], selector, term: 'i' })).scanned, 4);
      for (const unsure of ["JMSMessageID = 'ID:plain'", 'JMSMessageID IS NULL']) {
        if (broker.isBefore('2.38')) await assert.rejects(count(unsure), /Before Artemis 2\.38.*Search by message id/);
        else assert.equal(await count(unsure), 1);
      }
      await done('delete', { queue, selector }, 4);
      assert.deepEqual(await bodies(broker, queue), ['m0', 'm2', 'x']);
      assert.doesNotMatch((await broker.log()).slice(logged), /ERROR/);
    });

    it('reads Core messages that look like AMQP, and AMQP ones from a link with no address, each as stored', async () => {
      const [strays, anonymous] = [await filledQueue(broker, ['first']), await filledQueue(broker, ['first'])];
      await sendStrays(broker, strays);
      const { connection, close } = await broker.hold(anonymous);
      connection.send({ to: anonymous, body: 'anonymous' });
      await broker.waitForCount(anonymous, 2).finally(close);
      const reader = await browsingOf(broker);
      const forms = async (queue) => (await reader.stream(queue)).raws.map(wireFormOf);
      const search = (queue, term) => product.run('search', { queues: [queue], term });
      try {
        for (const [queue, term, expected] of [
          [strays, 'stray', ['amqp', 'core', 'core']],
          [anonymous, 'anonymous', ['amqp', 'amqp']],
        ]) {
          const { hits, scanned } = await search(queue, term);
          assert.deepEqual([hits.length, scanned], [1, expected.length]);
          const { id } = await done('delete', { queue, all: true }, expected.length);
          assert.deepEqual(await forms(queue), []);
          await done('restore', { job: id }, expected.length);
          assert.deepEqual(await forms(queue), expected);
        }
        const again = await broker.hold(strays);
        again.connection.send({ to: strays, body: 'anonymous' });
        await broker.waitForCount(strays, 4).finally(again.close);
        const { scanned, reason } = await search(strays, 'stray');
        assert.equal(scanned, 1);
        assert.match(reason, /3 messages whose protocol could not be told were left out/);
      } finally {
        await reader.close();
      }
    });

    it("tells a queue's consumers apart, and from its browsers and Queuescope's own clients", async () => {
      const queue = await filledQueue(broker, numbered(3));
      const clients = [
        await broker.hold(queue, 2),
        await broker.hold(queue, 1),
        await broker.hold(queue, 0, { browse: true }),
      ];
      try {
        const consumers = await read('consumers', queue);
        assert.deepEqual(
          consumers.map(({ browser, inFlight }) => [browser, inFlight]),
          [
            [false, 2],
            [false, 1],
            [true, 0],
          ],
        );
        const holders = (await rowsOf('listInFlight', { queue })).map(({ messageId, consumer }) => [
          messageId,
          consumer,
        ]);
        assert.deepEqual(
          holders.sort(),
          [0, 0, 1].map((at, n) => [`m${n}`, consumers[at].id]),
        );
        await done('send', { message: { address: queue, protocol: 'jms', body: { text: 'over Core' } } });
        await eventually(async () => assert.deepEqual(await read('producers'), []));
      } finally {
        await Promise.all(clients.map((client) => client.close()));
      }
    });

    it('resubmits and restores the far end of a paging queue', async () => {
      const [{ queue }, target] = [await pagingQueue(broker, 250), await broker.newQueue('copies')];
      const far = { queue, selector: 'n >= 245', target };
      await done('resubmit', far, 5);
      assert.deepEqual(await bodies(broker, target), names(5, 245));
      const move = await product.write('move', far);
      assert.match(product.modal(), /Artemis 2\.53 reaches them all/);
      assert.equal(move.done + move.skipped, 5);
      const left = 250 - move.done;
      assert.deepEqual([await broker.count(queue), await broker.count(target)], [left, 5 + move.done]);
      const { id } = await done('purge', { queue, safetyCopy: true }, left);
      await broker.waitForCount(queue, 0);
      await done('restore', { job: id }, left);
      assert.equal(await broker.address(queue).read('Paging'), true);
      assert.deepEqual(await bodies(broker, queue), names(left));
    });

    it("restores a subscription's messages to it alone, past its filter", async () => {
      const address = broker.unique('topic');
      const subscribe = () => broker.newQueue('subscription', { address, routingType: 'multicast' });
      const [queue, sibling] = [await subscribe(), await subscribe()];
      await broker.send(address, numbered(2), { multicast: true });
      const { id } = await done('delete', { queue, all: true }, 2);
      await done('editQueue', { queue, settings: { filter: 'n > 100' } });
      await done('restore', { job: id }, 2);
      assert.deepEqual([await bodies(broker, queue), await broker.count(sibling)], [names(2), 2]);
    });

    it('parks a dead letter with its origin', async () => {
      const { queue, dlq } = await withDeadLetters(broker, numbered(1));
      await done('park', { queue: dlq, all: true });
      await done('retry', { queue: `${dlq}.parked`, all: true });
      assert.deepEqual(await bodies(broker, queue), names(1));
    });

    it('tails an address, and takes nothing from its queue', async () => {
      const address = await broker.newQueue('tailed');
      await product.run('startTail', { address });
      await broker.send(address, numbered(1));
      await broker.sendCore(address, 'core');
      const deadLetters = await broker.count('DLQ');
      // The broker can convert neither the malformed one, nor a timestamp property.
      await sendStrays(broker, address);
      const { connection, close } = await broker.hold(address);
      const message_annotations = { 'x-opt-routing-type': types.wrap_byte(1) };
      connection.send({
        to: address,
        body: 'a',
        message_annotations,
        application_properties: { at: types.wrap_timestamp(1) },
      });
      await eventually(async () => assert.equal((await product.run('readTail', { address })).received, 5)).finally(
        close,
      );
      await product.run('stopTail', { address });
      assert.deepEqual([await broker.count(address), await broker.count('DLQ')], [5, deadLetters]);
      assert.deepEqual(
        (await broker.consume(address, 2)).map(({ body }) => body),
        ['m0', 'core'],
      );
    });

    it('creates a divert, and does the rest or names the release that can', async () => {
      const [address, forwardingAddress] = [await broker.newQueue('from'), await broker.newQueue('to')];
      const divert = broker.unique('divert');
      await done('createDivert', { divert, address, forwardingAddress, effect: 'moves', filter: 'n = 1' });
      await broker.send(address, numbered(2));
      assert.deepEqual([await bodies(broker, address), await bodies(broker, forwardingAddress)], [['m0'], ['m1']]);
      const later = await filledQueue(
        broker,
        numbered(1, () => scheduledFor(3_600_000)),
      );
      for (const [release, action, args] of [
        ['2.20', 'block', { address }],
        ['2.20', 'unblock', { address }],
        ['2.25', 'deliverNow', { queue: later, all: true }],
        ['2.32', 'editAddressSettings', { address, settings: { maxDeliveryAttempts: 4 } }],
        ['2.38', 'editDivert', { divert, filter: 'n = 2' }],
      ]) {
        if (broker.isBefore(release))
          await product.refuses(action, args, new RegExp(`needs Artemis ${release} or later`));
        else await done(action, args);
      }
    });

    it('cancels a scheduled message among others that have no id, with an undo from 2.25', async () => {
      const later = () => scheduledFor(3_600_000);
      const queue = await filledQueue(broker, [
        'waiting',
        ...numbered(2, (n) => ({ ...later(), creation_time: new Date(n + 1) })),
      ]);
      const [{ ref }] = await rowsOf('listScheduled', { queue });
      const args = { queue, refs: [ref], safetyCopy: true };
      if (broker.isBefore('2.25')) return product.refuses('cancelScheduled', args, /from Artemis 2\.25 on/);
      const { id } = await done('cancelScheduled', args);
      assert.equal((await broker.counts(queue)).scheduled, 1);
      await done('restore', { job: id });
      assert.equal((await broker.counts(queue)).scheduled, 2);
    });

    // Last, since it reloads the broker's settings.
    it('loses nothing to an address that drops what exceeds its limit, shown or not', async () => {
      const limit = broker.isBefore('2.21')
        ? '<max-size-bytes>3000</max-size-bytes><page-size-bytes>1000</page-size-bytes>'
        : '<max-size-messages>5</max-size-messages>';
      const setting = `<address-setting match="limited">${limit}<address-full-policy>DROP</address-full-policy></address-setting>`;
      const file = path.join(broker.folder, 'etc/broker.xml');
      await writeFile(file, (await readFile(file, 'utf8')).replace('<address-settings>', `$&${setting}`));
      await broker.exec('reloadConfigurationFile()');
      const [queue, target] = [await filledQueue(broker, numbered(20)), await broker.createQueue('limited')];
      const outcome = await product.write('move', { queue, all: true, target }).catch(String);
      assert.match(JSON.stringify(outcome), /too full/);
      assert.deepEqual([...(await bodies(broker, target)), ...(await bodies(broker, queue))], names(20));
    });
  });
}
