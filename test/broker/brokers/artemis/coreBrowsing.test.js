import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { emptyMessage } from '../../../../src/model/message/message.ts';
import { whyPartial } from '../../../../src/model/coverage.ts';
import { encodeMessage } from '../../../../src/transport/amqp/codec/index.ts';
import { browseCore } from '../../../../src/transport/core/browser.ts';
import { CoreConnection } from '../../../../src/transport/core/connection.ts';
import { toRecord } from '../../../../src/transport/core/message.ts';
import { brokerIdIn } from '../../../../src/transport/core/record.ts';
import { sendCore } from '../../../../src/transport/core/sender.ts';
import { wireFormOf } from '../../../../src/transport/wireForm.ts';
import { all, browsingOf, sendStrays, signal } from '../../../support/artemisBrowsing.js';
import { dataBody, eventually, sharedBroker, startProxy, types, versions } from '../../../support/brokers.js';
import { browseWithJava, consumeWithJava, sendWithJava } from '../../../support/javaClient.js';
import { linesOf } from '../../../support/searching.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertReport, failingQueue, writingProduct } from '../../../support/writes.js';

const noise = (outputLength) => createHash('shake256', { outputLength }).update('noise').digest();
const range = (length) => Array.from({ length }, (_, n) => n);
const fleeting = (count, padding = '') => range(count).map((n) => ({ text: `${n}${padding}`, durable: false }));
const file = 'out.messages.jsonl';

for (const version of versions) {
  describe(`reading over Core on ${version}`, () => {
    let broker, reader, product;
    before(async () => {
      [broker] = await Promise.all([sharedBroker(version), buildWorker()]);
      reader = await browsingOf(broker);
    });
    beforeEach(() => (product = writingProduct({ connections: [broker.connection()] })));
    afterEach(() => product.dispose());
    after(() => reader.close());

    const textsOf = (raws) => raws.map((raw) => reader.browsing.decode(raw).body.text);
    const empty = (queue) => broker.queue(queue).exec('removeAllMessages()');
    const javaBodies = async (queue, count) =>
      (await browseWithJava(broker, 'core', queue, count)).map(({ body }) => body);

    async function deleteAndRestore(queue, selection, count) {
      const before = await broker.count(queue);
      const removal = await product.write('delete', { queue, ...selection });
      assertReport(removal, { status: 'completed', done: count });
      await broker.waitForCount(queue, before - count);
      assertReport(await product.write('restore', { job: removal.id }), { status: 'completed', done: count });
      await broker.waitForCount(queue, before);
    }

    describe('the browser itself', () => {
      let connection;
      beforeEach(async () => (connection = await CoreConnection.open(broker.endpoint, 'test-', signal)));
      afterEach(() => connection.close());
      const browse = (address, more) => browseCore(connection, { address, expected: 1, limit: 1e6, ...more }, signal);

      it('asks whether a queue purges itself before it attaches', async () => {
        const queue = await broker.newQueue('purging');
        await broker.sendCore(queue, fleeting(5));
        await broker.exec(
          'updateQueue(java.lang.String)',
          JSON.stringify({ name: queue, 'purge-on-no-consumers': true }),
        );
        await assert.rejects(all(browse(queue)), { kind: 'unsafe', message: /purges itself/ });
        await connection.close();
        assert.equal(await broker.count(queue), 5);
      });

      it('creates no missing queue, quotes no bad filter, and goes on after both', async () => {
        const [missing, queue] = [broker.unique('missing'), await broker.newQueue('there')];
        await broker.sendCore(queue, 'here');
        await assert.rejects(all(browse(missing)), { kind: 'not-found' });
        await assert.rejects(
          all(browse(queue, { filter: "card = 'secret' AND" })),
          ({ kind, message }) => kind === 'invalid-input' && !message.includes('secret'),
        );
        assert.deepEqual(textsOf((await all(browse(queue))).flat()), ['here']);
        assert.ok(!(await broker.read('AddressNames')).includes(missing));
      });

      it('reads past every marker to the end, through many windows of credit and bodies larger than one', async () => {
        const queue = await broker.newQueue('markers');
        const large = { bytes: noise(3_000_000), durable: false };
        await broker.sendCore(queue, [...fleeting(2000, '.'.repeat(1000)), large, large, ...fleeting(1000)]);
        await broker.waitForCount(queue, 3002);
        const before = await broker.counts(queue);
        const raws = (await all(browse(queue))).flat();
        assert.deepEqual([raws.length, new Set(raws.map(brokerIdIn)).size], [3002, 3002]);
        assert.ok(large.bytes.equals(reader.browsing.decode(raws[2001]).body.bytes));
        assert.deepEqual(await broker.counts(queue), before);
        await empty(queue);
      });

      it('gives the next browse nothing of one that was left inside a large body', async () => {
        const [first, second] = [await broker.newQueue('first'), await broker.newQueue('second')];
        await broker.sendCore(first, ['small', { bytes: noise(6_000_000), durable: false }]);
        await broker.sendCore(second, 'own');
        const left = browse(first);
        await left.next();
        await left.return();
        assert.deepEqual(textsOf((await all(browse(second))).flat()), ['own']);
        await empty(first);
      });
    });

    it('gives each message once, and misses none that stays, from a paging queue that is trimmed meanwhile', async () => {
      const settings = { maxSizeBytes: 200_000, pageSizeBytes: 100_000, maxReadPageMessages: 100 };
      const { queue } = await failingQueue(broker, { settings });
      await broker.sendCore(queue, fleeting(1200, '.'.repeat(3000)));
      await broker.waitForCount(queue, 1200);
      assert.equal(await broker.address(queue).read('Paging'), true);
      const raws = [];
      let taken = 0;
      for await (const { messages = [] } of reader.browsing.stream(await reader.queue(queue), {}, signal)) {
        raws.push(...messages);
        for (const until = Math.min(taken + 40, 200); taken < until; taken += 10) await broker.consume(queue, 10);
      }
      const numbers = textsOf(raws).map((text) => parseInt(text));
      assert.equal(new Set(numbers).size, numbers.length);
      const staying = (await broker.browse(queue)).map(({ body }) => parseInt(body));
      assert.deepEqual(
        staying.filter((n) => !numbers.includes(n)),
        [],
      );
      await empty(queue);
    });

    it('does not pass a queue that is deleted under the browser for read to its end', async () => {
      const queue = await broker.newQueue('deleted');
      await broker.sendCore(queue, fleeting(400, '.'.repeat(20_000)));
      await broker.waitForCount(queue, 400);
      const parts = reader.browsing.stream(await reader.queue(queue), {}, signal);
      await parts.next();
      await broker.exec('destroyQueue(java.lang.String,boolean,boolean)', queue, true, true);
      const said = await all(parts).then(
        (rest) => whyPartial(rest.at(-1).summary),
        ({ message }) => message,
      );
      assert.match(said, /of 400 messages arrived|when the queue is deleted/);
      assert.ok(!(await broker.read('QueueNames')).includes(queue));
    });

    it('fails on a cut inside a large body, harms nothing, and works again afterwards', async () => {
      const queue = await broker.newQueue('cut');
      await broker.sendCore(queue, { bytes: noise(1_000_000) });
      const proxy = await startProxy(broker.ports.core);
      const cut = await browsingOf(broker, { brokerUrl: proxy.url(broker.brokerUrl) });
      try {
        const before = await broker.counts(queue);
        proxy.cutAfter(300_000);
        await assert.rejects(cut.stream(queue), { kind: 'unreachable', message: new RegExp(`:${proxy.port} `) });
        const [{ message }] = await cut.openEach(queue);
        assert.ok(noise(1_000_000).equals(message.body.bytes));
        assert.deepEqual([message.deliveryCount, await broker.counts(queue)], [0, before]);
      } finally {
        await cut.close().then(proxy.close);
      }
    });

    it('reads a paused queue and a multicast one, each with "?" in its name', async () => {
      const [feeder, address] = [await broker.newQueue('feeder'), broker.unique('topic')];
      const paused = await broker.createQueue(`${broker.unique('paused')}?a=1`);
      const subscription = await broker.createQueue(`${address}?b`, { address, routingType: 'multicast' });
      await broker.sendCore(feeder, 'pin');
      await broker.queue(feeder).exec('moveMessages(java.lang.String,java.lang.String)', '', paused);
      await broker.queue(paused).exec('pause()');
      await broker.sendCore(address, 'pin', { multicast: true });
      await broker.waitForCount(subscription, 1);
      const { hits, complete } = await product.run('search', { queues: [paused, subscription], term: 'pin' });
      assert.deepEqual([hits.length, complete], [2, true]);
      assert.deepEqual(await broker.address(address).read('QueueNames'), [subscription]);
    });

    it('puts each message in the half of the protocol that stored it: grouped, large and moved ones too', async () => {
      const [source, queue] = [await broker.newQueue('source'), await broker.newQueue('split')];
      const large = '.'.repeat(200_000);
      const kinds = (text) => [{ text }, { text, group: 'g', groupSequence: 2 }, { text: text + large }];
      for (const client of ['core', 'qpid']) await sendWithJava(broker, client, source, kinds(client));
      await broker.sendStomp(source, [{ body: 'core' }]);
      await broker.send(source, 'qpid');
      await broker.waitForCount(source, 8);
      const forms = async (name) =>
        (await reader.stream(name)).raws.map((raw) => `${textsOf([raw])[0].slice(0, 4)} ${wireFormOf(raw)}`);
      const expected = [...Array(3).fill('core core'), ...Array(3).fill('qpid amqp'), 'core core', 'qpid amqp'];
      assert.deepEqual(await forms(source), expected);
      await broker.queue(source).exec('moveMessages(java.lang.String,java.lang.String)', '', queue);
      assert.deepEqual(await forms(queue), expected);
    });

    it('reads a STOMP message over Core, even with a header named as the one that splits the halves', async () => {
      const queue = await broker.newQueue('sequenced');
      await broker.sendStomp(queue, [{ body: 'a', headers: { JMSXGroupSeq: '2' } }]);
      await broker.waitForCount(queue, 1);
      await broker.send(queue, { body: 'b', group_id: 'g', group_sequence: 2 });
      assert.deepEqual((await reader.stream(queue)).raws.map(wireFormOf), ['core', 'amqp']);
      const { protocol, properties } = await product.run('openMessage', {
        queue,
        ref: (await product.refsOf(queue))[0],
      });
      assert.deepEqual([protocol, properties.JMSXGroupSeq], ['jms', '2']);
    });

    it('converts no message that holds a number under that name', async () => {
      const queue = await broker.newQueue('numbered');
      const int = (value) => ({ name: 'JMSXGroupSeq', value: { type: 'int', value } });
      const group = { name: '_AMQ_GROUP_ID', value: { type: 'string', value: 'g' } };
      const records = [[int(2n)], [int(0n), group], [int(0n)]].map((properties) => ({
        ...toRecord({ ...emptyMessage(), address: queue, body: { kind: 'text', text: 'a' } }),
        properties,
      }));
      const connection = await CoreConnection.open(broker.endpoint, 'test-', signal);
      try {
        await sendCore(connection, queue, records.slice(0, 2), signal);
        await broker.send(queue, [
          { body: 'b', group_id: 'g', group_sequence: 2 },
          { body: 'c', group_sequence: 2 },
          'd',
        ]);
        const forms = ['core', 'core', 'amqp', 'amqp', 'amqp'];
        assert.deepEqual((await reader.stream(queue)).raws.map(wireFormOf), forms);
        await deleteAndRestore(queue, { all: true }, 5);
        assert.deepEqual((await reader.stream(queue)).raws.map(wireFormOf), forms);
        await empty(queue);
        await sendCore(connection, queue, records.slice(2), signal);
        await deleteAndRestore(queue, { all: true }, 1);

        const { connection: amqp, close } = await broker.hold(queue);
        // A link with no address. The broker cannot convert a timestamp property to Core.
        amqp.send({ to: queue, body: 'e', group_sequence: 2, application_properties: { at: types.wrap_timestamp(1) } });
        await broker.waitForCount(queue, 2).finally(close);
        await broker.send(queue, 'f');
        await sendCore(connection, queue, records.slice(1), signal);
        const { raws } = await reader.stream(queue);
        assert.deepEqual(textsOf(raws), ['a', 'e', 'f', 'a', 'a']);
        assert.deepEqual(raws.map(wireFormOf), ['core', 'amqp', 'amqp', 'core', 'core']);
        const found = await product.run('search', { queues: [queue], term: 'a' });
        assert.deepEqual([found.scanned, found.complete], [5, true]);
        await deleteAndRestore(queue, { all: true }, 5);
        assert.deepEqual((await reader.stream(queue)).raws.map(wireFormOf), raws.map(wireFormOf));
      } finally {
        await connection.close();
      }
    });

    it('reads such messages over Core behind 10,000 others, and dead-letters no malformed one', async () => {
      const { queue, dlq } = await failingQueue(broker);
      await broker.send(queue, Array(10_001).fill({ durable: false, body: 'hay' }));
      await sendStrays(broker, queue);
      await broker.waitForCount(queue, 10_003);
      const before = await broker.counts(queue);
      const { hits, scanned, reason } = await product.run('search', { queues: [queue], term: 'stray' });
      assert.deepEqual([hits.length, scanned], [1, 10_003]);
      assert.match(reason, /1 message could not be searched in full \(unreadable/);
      assert.deepEqual([await broker.counts(queue), await broker.count(dlq)], [before, 0]);
      await empty(queue);
    });

    it('finds AMQP messages that cannot be converted to Core, and the Core ones behind them', async () => {
      const queue = await broker.newQueue('unconvertible');
      const awkward = [
        { body: 'pin', application_properties: { at: types.wrap_timestamp(1) } },
        { body: { nested: { deep: 'pin' } } },
        { body: [['pin']] },
        { body: dataBody('pin'), application_properties: { id: types.wrap_uuid(Buffer.alloc(16, 1)) } },
      ];
      await broker.sendCore(queue, 'pin');
      await broker.send(queue, [...awkward, ...awkward]);
      await broker.sendCore(queue, 'pin');
      const { hits, scanned, complete } = await product.run('search', { queues: [queue], term: 'pin' });
      assert.deepEqual([hits.length, scanned, complete], [10, 10, true]);
    });

    it('keeps the order of a mixed queue in an export, a selection and a safety copy', async () => {
      const queue = await broker.newQueue('mixed');
      const clients = [...'qccqqcqcccq'].map((letter) => (letter === 'q' ? 'qpid' : 'core'));
      for (const [n, client] of clients.entries()) {
        await sendWithJava(broker, client, queue, { text: `m${n}`, priority: n === 5 ? 9 : 4, properties: { n } });
      }
      const order = [5, 0, 1, 2, 3, 4, 6, 7, 8, 9, 10].map((n) => `m${n}`);
      const exported = async (name, more) => {
        assert.equal((await product.run('export', { queue, file: `${name}.${file}`, ...more })).complete, true);
        return (await linesOf(product, `${name}.${file}`)).map(({ body }) => body.text);
      };
      assert.deepEqual(await exported('all'), order);
      assert.deepEqual(await exported('late', { selector: 'n > 5' }), order.slice(6));
      assert.deepEqual(await exported('chosen', { refs: (await product.refsOf(queue)).reverse() }), order);

      await deleteAndRestore(queue, { all: true }, 11);
      assert.deepEqual(await javaBodies(queue, 11), order);
      const purge = await product.write('purge', { queue });
      assertReport(await product.write('restore', { job: purge.id }), { status: 'completed', done: 11 });
      assert.deepEqual(await javaBodies(queue, 11), order);
    });

    it('searches and exports messages that management fails to list, and says where that costs their order', async () => {
      const queue = await broker.newQueue('unlistable');
      const described = (value) => ({ type: 'described', descriptor: { type: 'symbol', value: 'own' }, value });
      const body = { kind: 'value', value: described(described({ type: 'string', value: 'pin' })) };
      await broker.send(queue, [Buffer.from(encodeMessage({ ...emptyMessage(), body })), 'pin \x1b\x0b \\u001;']);
      const { hits, complete } = await product.run('search', { queues: [queue], term: 'pin' });
      assert.deepEqual([hits.length, complete], [2, true]);
      await broker.sendCore(queue, 'core');
      await broker.send(queue, 'last');
      const { written, reason } = await product.run('export', { queue, file });
      const texts = (await linesOf(product, file)).map((line) => line.body.text);
      assert.equal(written, 4);
      assert.ok(texts[2] === 'core' || /each in order, but not together/.test(reason), reason);
    });

    it('lists and opens texts with every control character', async () => {
      const queue = await broker.newQueue('control');
      const text = `${String.fromCharCode(...range(32))} \\u001;`;
      await broker.sendCore(queue, text);
      const [{ row, message }] = await reader.openEach(queue);
      assert.deepEqual([row.preview.body.text, message.body.text], [text, text]);
    });

    it('opens, finds and deletes exactly one of several lookalikes with no id', async () => {
      const queue = await broker.newQueue('alike');
      const lookalikes = range(4).map((n) => `${'x'.repeat(2000)}${n}`);
      await broker.sendStomp(
        queue,
        lookalikes.map((body) => ({ body, headers: { timestamp: '1', persistent: 'true' } })),
      );
      await broker.waitForCount(queue, 4);
      assert.deepEqual(
        (await reader.openEach(queue)).map(({ row, join, notice, message }) => [
          row.messageId,
          join,
          notice,
          message.body.text,
        ]),
        lookalikes.map((text) => [null, 'matched', null, text]),
      );
      const [{ ref }] = (await product.run('search', { queues: [queue], term: 'x2' })).hits;
      assert.equal((await product.run('openMessage', { queue, ref })).body.text, lookalikes[2]);
      await deleteAndRestore(queue, { refs: [ref] }, 1);
      assert.deepEqual(
        await javaBodies(queue, 4),
        [0, 1, 3, 2].map((n) => lookalikes[n]),
      );
      await assert.rejects(product.run('openMessage', { queue, ref }), { kind: 'not-found' });
    });

    it('opens, exports, deletes and restores compressed bytes whole', async () => {
      const queue = await broker.newQueue('compressed');
      const bytes = Buffer.alloc(270_000, 'abc');
      const [id] = await broker.sendCore(queue, { bytes }, { compress: true });
      const [ref] = await product.refsOf(queue);
      await product.run('export', { queue, file });
      for (const { body, incomplete } of [
        await product.run('openMessage', { queue, ref }),
        ...(await linesOf(product, file)),
      ]) {
        assert.ok(incomplete === undefined && bytes.equals(Buffer.from(body.base64, 'base64')));
      }
      await deleteAndRestore(queue, { refs: [ref] }, 1);
      const [{ body, messageId }] = await consumeWithJava(broker, 'core', queue);
      assert.deepEqual([bytes.equals(body), messageId], [true, id]);
    });

    it('leaves malformed bodies untouched, counts them as unreadable, and can still delete and restore them', async () => {
      const { queue, dlq } = await failingQueue(broker);
      const malformed = ['map', 'text', 'stream', 'object'].map((type) => ({ malformed: type }));
      await broker.sendCore(queue, ['pin', ...malformed, 'pin']);
      const before = await broker.counts(queue);
      const { hits, scanned, complete, reason } = await product.run('search', { queues: [queue], term: 'pin' });
      assert.deepEqual([hits.length, scanned, complete], [2, 6, false]);
      assert.match(reason, /4 messages could not be searched in full \(unreadable/);
      const exported = await product.run('export', { queue, file });
      assert.deepEqual([exported.written, exported.complete], [2, false]);
      assert.match(exported.reason, /4 messages could not be written: unreadable/);
      const stored = async () =>
        (await reader.openEach(queue)).slice(1, 5).map(({ message }) => `${message.body.bytes}`);
      assert.deepEqual(await stored(), Array(4).fill('this is not a body of that type'));
      assert.deepEqual([await broker.counts(queue), await broker.count(dlq)], [before, 0]);

      await deleteAndRestore(queue, { all: true }, 6);
      assert.deepEqual(await stored(), Array(4).fill('this is not a body of that type'));
    });

    it('finds a message with a malformed body by its id or a property', async () => {
      const queue = await broker.newQueue('malformed');
      const [id] = await broker.sendCore(queue, [{ malformed: 'map', properties: { tenant: 'acme' } }, 'hay']);
      for (const criteria of [{ messageId: id }, { term: 'acme' }]) {
        const { hits } = await product.run('search', { queues: [queue], ...criteria });
        assert.deepEqual(
          hits.map(({ messageId }) => messageId),
          [id],
        );
      }
    });

    it('finds the one Core message behind thousands of paged AMQP ones', async () => {
      const { queue } = await failingQueue(broker, { settings: { maxSizeBytes: 50_000, pageSizeBytes: 20_000 } });
      await broker.send(queue, Array(2000).fill({ durable: false, body: 'hay' }));
      await broker.sendCore(queue, 'pin');
      await broker.waitForCount(queue, 2001);
      const { hits, scanned, complete } = await product.run('search', { queues: [queue], term: 'pin' });
      assert.deepEqual([hits.length, scanned, complete], [1, 2001, true]);
      await empty(queue);
    });

    it('leaves no browser behind a search that stops at a limit', async () => {
      const queue = await broker.newQueue('limit');
      await broker.sendCore(queue, fleeting(50));
      await broker.waitForCount(queue, 50);
      const { scanned, complete } = await product.run('search', { queues: [queue], term: '4', maxScanned: 10 });
      assert.deepEqual([scanned, complete], [10, false]);
      await eventually(async () => {
        const consumers = JSON.parse(await broker.exec('listAllConsumersAsJSON()'));
        assert.deepEqual(
          consumers.filter(({ queueName }) => queueName === queue),
          [],
        );
      });
    });
  });
}
