import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, request as forward } from 'node:http';
import path from 'node:path';
import { mostRequestsPerSecond } from '../../../../src/brokers/classic/management.ts';
import { mostContentBytes } from '../../../../src/brokers/classic/messages/contents.ts';
import { dataBody, eventually, sharedBroker, types } from '../../../support/brokers.js';
import { sharedClassic } from '../../../support/classic.js';
import { searchingProducts } from '../../../support/searching.js';
import { numbered } from '../../../support/writes.js';

describe('reading ActiveMQ Classic', () => {
  const productOn = searchingProducts();
  let broker, product, bare;
  before(async () => {
    broker = await sharedClassic();
    product = productOn(broker.connection());
    bare = productOn(broker.connection({ amqpUrl: undefined }));
  });

  const filled = async (messages, prefix = 'orders') => {
    const queue = await broker.newQueue(prefix);
    await broker.send(queue, messages);
    return queue;
  };
  const openAll = async (on, queue, args) => {
    const opened = [];
    for (const { ref } of (await on.run('browse', { queue, ...args })).rows) {
      opened.push(await on.run('openMessage', { queue, ref, ...args }));
    }
    return opened;
  };
  const codes = async (args) => (await product.run('diagnose', args)).findings.map(({ code }) => code);

  it('opens Hello, sent over AMQP, as Hello and not as its framing', async () => {
    const queue = await filled('Hello');
    assert.equal((await broker.rows(queue))[0].BooleanProperties.JMS_AMQP_NATIVE, true);
    for (const on of [product, bare]) {
      const [{ body, properties = {} }] = await openAll(on, queue);
      assert.deepEqual([body, properties], [{ text: 'Hello' }, {}]);
    }
  });

  it('previews the start of a long AMQP text in its row', async () => {
    const queue = await filled({ body: 'é '.repeat(500) });
    const page = await product.engine.reads.messages.browse(
      product.scope,
      queue,
      { offset: 0, limit: 1 },
      product.caller,
    );
    assert.match(page.rows[0].preview.body.text, /^(é ){50}/);
    assert.equal(page.rows[0].preview.cut, true);
  });

  describe('with 1,000 messages and the default limits', () => {
    let queue;
    before(async () => (queue = await filled(numbered(1000, (n) => ({ body: `order-${n}.` })))));
    const saysSo = (result) => {
      assert.equal(result.complete, false);
      assert.match(JSON.stringify(result), /400 of 1,000 examined.*maxBrowsePageSize/);
    };

    it('says that 400 of 1,000 were examined in a browse and a count, and names the setting', async () => {
      const page = await product.run('browse', { queue, limit: 1000 });
      assert.deepEqual([page.rows.length, page.total], [400, 1000]);
      saysSo(page);
      saysSo(await product.run('browse', { queue, selector: 'n = 899' }));
      saysSo(await product.run('count', { queue, groupBy: 'origin' }));
      assert.deepEqual(await product.run('count', { queue }), { count: 1000, groups: [], complete: true });
    });

    it('never calls a search for the 900th, or an export, complete', async () => {
      for (const [index, on] of [product, bare].entries()) {
        const found = await on.run('search', { queues: [queue], term: 'order-899.' });
        assert.deepEqual([found.hits, found.scanned, found.total], [[], 400, 1000]);
        saysSo(found);
        const exported = await on.run('export', { queue, file: `head${index}.messages.jsonl` });
        assert.equal(exported.written, 400);
        saysSo(exported);
      }
    });
  });

  it('reads all of a queue whose policy entry raises the limit', async () => {
    const queue = await filled(
      numbered(450, (n) => ({ body: `${'x'.repeat(300)} order-${n}.` })),
      'deep',
    );
    const { hits, scanned, complete } = await product.run('search', { queues: [queue], term: 'order-449.' });
    assert.deepEqual([hits.map(({ messageId }) => messageId), scanned, complete], [['m449'], 450, true]);
    assert.match((await product.run('openMessage', { queue, ref: hits[0].ref })).body.text, /order-449\.$/);
  });

  it('gives each message its own body where ids are missing, repeated or not text', async () => {
    const time = new Date(1_700_000_000_000);
    const long = (end) => `${'x'.repeat(2000)}${end}`;
    const ids = [
      undefined,
      undefined,
      'twin',
      'twin',
      types.wrap_ulong(42),
      'AMQP_ULONG:5',
      "ID:it's",
      types.wrap_uuid(Buffer.alloc(16, 7)),
      types.wrap_binary(Buffer.from('ab')),
    ];
    const messages = ids.map((id, n) => ({
      message_id: id,
      body: long(n),
      ...(id === 'twin' && { creation_time: time }),
    }));
    const queue = await filled(messages);
    const opened = await openAll(product, queue);
    assert.deepEqual(
      opened.map(({ body }) => body.text),
      messages.map(({ body }) => body),
    );
    assert.equal(await broker.count(queue), ids.length);
  });

  it('opens every type of JMS message, and without AMQP marks as cut what management cannot give', async () => {
    const queue = await broker.newQueue('jms');
    const bytes = Buffer.from(Array.from({ length: 3000 }, (_, n) => n % 251));
    const properties = { big: 9223372036854775807n, n: 7, half: 1.5, nan: { double: 'NaN' } };
    await broker.sendOpenWire(queue, [
      { text: 'Привет'.repeat(1000), properties },
      { bytes },
      { map: { a: 1 } },
      { object: 'x' },
      { text: null },
    ]);
    await broker.sendOpenWire(queue, { bytes }, { compress: true });
    const [whole, managed] = [await openAll(product, queue), await openAll(bare, queue)];
    assert.deepEqual(
      whole.map(({ incomplete }) => incomplete),
      Array(6).fill(undefined),
    );
    assert.deepEqual(whole[0].properties.big, { long: '9223372036854775807' });
    assert.deepEqual([whole[2].body, whole[5].body], [{ map: { a: 1 } }, { base64: bytes.toString('base64') }]);
    assert.deepEqual(
      managed.map(({ incomplete }) => incomplete),
      [undefined, undefined, 'cut', 'cut', 'cut', undefined],
    );
    for (const at of [0, 1, 5]) {
      assert.deepEqual([managed[at].body, managed[at].properties], [whole[at].body, whole[at].properties]);
    }
    const exported = await bare.run('export', { queue, file: 'jms.messages.jsonl' });
    assert.deepEqual([exported.written, exported.complete], [3, false]);
    assert.doesNotMatch(await readFile(path.join(bare.folder, 'jms.messages.jsonl'), 'utf8'), /incomplete/);
  });

  it('marks as cut, without AMQP, a body one byte past what management is asked for', async () => {
    const queue = await broker.newQueue('large');
    await broker.sendOpenWire(queue, { bytes: Buffer.alloc(mostContentBytes + 1) });
    assert.equal((await openAll(bare, queue))[0].incomplete, 'cut');
  });

  it('selects by a name with a hyphen, which the broker cannot, and explains a header that it lacks', async () => {
    const queue = await filled(
      numbered(3, (n) => ({ priority: 4 + n, application_properties: { 'order-id': String(n) } })),
    );
    const ids = async (selector) =>
      (await product.run('browse', { queue, selector })).rows.map(({ messageId }) => messageId);
    assert.deepEqual(await ids(`"order-id" = '1'`), ['m1']);
    assert.deepEqual([await ids('JMSPriority = 6'), await ids('AMQPriority = 6')], [['m2'], ['m2']]);
    await assert.rejects(ids('AMQSize > 1'), /has no AMQSize/);
    await assert.rejects(ids("JMSDestination = 'x'"), { kind: 'invalid-input' });
  });

  it("selects and opens truly after another reader has moved the cursor behind a row's bytes", async () => {
    const queue = await broker.newQueue('bytes');
    const bytes = Buffer.from('<a>not zeros</a>');
    await broker.sendOpenWire(queue, { bytes, properties: { n: 1 } });
    const [{ ref }] = (await bare.run('browse', { queue })).rows;
    const disturb = () => broker.queue(queue).exec('browse(java.lang.String)', "XPATH '//b'");
    await disturb();
    assert.equal((await bare.run('count', { queue, selector: 'n = 1' })).count, 1);
    for (const on of [bare, product]) {
      const own = on === bare ? ref : (await on.run('browse', { queue })).rows[0].ref;
      await disturb();
      assert.deepEqual((await on.run('openMessage', { queue, ref: own })).body, { base64: bytes.toString('base64') });
    }
  });

  it('lists messages in flight last and says so, and counts them apart from those that wait or are scheduled', async () => {
    const later = { message_annotations: { 'x-opt-delivery-delay': types.wrap_long(3_600_000) } };
    const queue = await filled([...numbered(6), ...numbered(3, () => later, 6)]);
    const consumer = await broker.hold(queue, 4);
    try {
      const row = (await product.run('listQueues')).rows.find(({ name }) => name === queue);
      assert.deepEqual([row.messageCount, row.scheduledCount, row.deliveringCount], [9, 3, 4]);
      const { messages } = product.engine.reads;
      const page = await messages.browse(product.scope, queue, { offset: 0, limit: 10 }, product.caller);
      const marked = page.rows.filter(({ facts }) => facts).map(({ messageId }) => messageId.value);
      assert.deepEqual(
        marked,
        consumer.messages.map(({ message_id }) => message_id),
      );
      assert.match(page.notice, /the last 4 are in flight/);
      assert.equal((await product.run('count', { queue, selector: 'n >= 0' })).count, 2);
      assert.deepEqual(await codes({ queue }), ['scheduled', 'held-in-flight']);
    } finally {
      await consumer.close();
    }
  });

  it('searches and exports a message in flight once', async () => {
    const queue = await filled(
      numbered(2, () => ({ body: 'held' })),
      'own',
    );
    const consumer = await broker.hold(queue, 2, { selector: 'n >= 0' });
    try {
      const { hits, scanned, total, complete } = await product.run('search', { queues: [queue], term: 'held' });
      assert.deepEqual([hits.length, scanned, total, complete], [2, 2, 2, true]);
      const exported = await product.run('export', { queue, file: 'held.messages.jsonl' });
      assert.deepEqual([exported.written, exported.complete], [2, true]);
      assert.equal((await product.run('count', { queue })).count, 0);
      assert.deepEqual(await codes({ queue }), ['held-in-flight']);
    } finally {
      await consumer.close();
    }
  });

  it('shows why a dead letter failed, though AMQP does not, and diagnoses its queue', async () => {
    const queue = await filled({ message_id: 'late', body: 'x'.repeat(1000), ttl: 1 }, 'own');
    const dlq = `DLQ.${queue}`;
    await eventually(async () => assert.deepEqual([await broker.rows(queue), await broker.count(dlq)], [[], 1]));
    const [{ properties, body }] = await openAll(product, dlq);
    assert.match(properties.dlqDeliveryFailureCause, /Message Expired/);
    assert.equal(body.text.length, 1000);
    const { findings } = await product.run('diagnose', { queue });
    const { remedy } = findings.find(({ code }) => code === 'dead-lettered');
    assert.equal((await product.run('count', remedy.arguments)).count, 1);
    assert.ok(findings.some(({ code }) => code === 'expired'));
    assert.ok((await codes({ queue: dlq })).includes('dead-lettered'));
  });

  it('diagnoses a paused queue, a selector that matches nothing and a topic with no subscriber', async () => {
    const queue = await filled(numbered(2), 'own');
    const consumer = await broker.hold(queue, 0, { selector: 'n > 5' });
    try {
      assert.deepEqual(await codes({ queue }), ['selector-matches-nothing']);
      await broker.queue(queue).exec('pause()');
      assert.deepEqual(await codes({ queue }), ['queue-paused', 'selector-matches-nothing']);
    } finally {
      await consumer.close();
    }
    assert.deepEqual(await codes({ address: await broker.createTopic(broker.unique('topic')) }), ['no-queue']);
  });

  it('knows that a virtual topic fills its consumer queues', async () => {
    const topic = await broker.createTopic(broker.unique('VirtualTopic'));
    const queue = await broker.createQueue(`Consumer.billing.${topic}`);
    const message = { address: topic, body: { text: 'x' } };
    assert.deepEqual((await product.run('previewRoute', { message })).queues, [queue]);
    assert.equal((await product.run('send', { message })).status, 'completed');
    assert.equal(await broker.count(queue), 1);
  });

  it('tells durable subscriptions of one name apart by client id, and lists what each selects', async () => {
    const [topic, queue] = [broker.unique('topic'), broker.unique('billing')];
    await broker.subscribe(topic, 'eu:1', queue, 'n < 1');
    await broker.subscribe(topic, 'us', queue);
    await broker.send(topic, numbered(3), { multicast: true });
    await assert.rejects(product.run('browse', { queue }), /client id as the argument "scope": eu:1 and us/);
    const texts = async (scope) => (await openAll(product, queue, { scope })).map(({ body }) => body.text);
    assert.deepEqual([await texts('eu:1'), await texts('us')], [['m0'], ['m0', 'm1', 'm2']]);
    assert.deepEqual(await codes({ queue, scope: 'us' }), ['no-consumer']);
  });

  it('lists a subscriber that is not durable, and says that it cannot show what waits for it', async () => {
    const topic = await broker.createTopic(broker.unique('topic'));
    const subscriber = await broker.holdTopic(topic);
    try {
      await broker.send(topic, numbered(2), { multicast: true });
      const { name: queue } = (await product.run('listQueues')).rows.find(({ address }) => address === topic);
      const { rows, complete, reason } = await product.run('browse', { queue });
      assert.deepEqual([rows, complete], [[], false]);
      assert.match(reason, /0 of 2 examined.*not durable/);
    } finally {
      await subscriber.close();
    }
  });

  it('marks advisory topics as internal, and lists clients but not its own', async () => {
    const queue = await filled({ body: dataBody(Buffer.alloc(1000)) });
    await openAll(product, queue);
    const consumer = await broker.hold(queue);
    try {
      const { stats } = product.engine.reads;
      const advisories = (await stats.addresses(product.scope, product.caller)).filter(({ name }) =>
        name.includes('.Advisory.'),
      );
      assert.ok(advisories.length > 0 && advisories.every(({ internal }) => internal));
      const clients = JSON.stringify(await stats.listing(product.scope, 'connections', product.caller));
      assert.ok(clients.includes(consumer.connection.container.id) && !clients.includes('queuescope-'));
      const { resources, groups } = await stats.overview(product.scope, product.caller);
      assert.deepEqual(
        resources.map(({ kind }) => kind),
        ['memory', 'disk', 'other'],
      );
      assert.deepEqual(
        groups[1].facts.map(({ label }) => label),
        ['amqp', 'openwire', 'stomp'],
      );
    } finally {
      await consumer.close();
    }
  });

  it('neither creates a queue that went after it was listed, nor attaches to an empty one', async () => {
    const [gone, emptied] = [await filled('x'.repeat(1000)), await filled('x'.repeat(1000))];
    const refs = await Promise.all(
      [gone, emptied].map(async (queue) => (await product.run('browse', { queue })).rows[0].ref),
    );
    await broker.exec('removeQueue(java.lang.String)', gone);
    await broker.queue(emptied).exec('purge()');
    await assert.rejects(product.run('openMessage', { queue: gone, ref: refs[0] }), { kind: 'not-found' });
    await assert.rejects(product.run('openMessage', { queue: emptied, ref: refs[1] }), { kind: 'not-found' });
    assert.equal((await product.run('search', { queues: [emptied], term: 'x' })).complete, true);
    assert.ok(!(await broker.queueNames()).includes(gone));
    // The broker makes this topic when the first consumer or browser attaches.
    assert.ok(!(await broker.topicNames()).includes(`ActiveMQ.Advisory.Consumer.Queue.${emptied}`));
  });

  it("finds Jolokia from the console's address, and keeps below its web server's limit on requests", async () => {
    const times = [];
    const server = createServer((request, response) => {
      if (!request.url.startsWith('/api/jolokia/')) return void response.writeHead(404).end();
      times.push(performance.now());
      const { method, headers } = request;
      const options = {
        host: '127.0.0.1',
        port: broker.ports.management,
        path: request.url.slice('/api'.length),
        method,
        headers,
      };
      request.pipe(forward(options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    try {
      const viaConsole = productOn(
        broker.connection({ managementUrl: `http://127.0.0.1:${server.address().port}/admin/queues.jsp` }),
      );
      const queue = await filled('x');
      await viaConsole.run('count', { queue });
      times.length = 0;
      await Promise.all(Array.from({ length: mostRequestsPerSecond + 1 }, () => viaConsole.run('count', { queue })));
      assert.ok(times[mostRequestsPerSecond] - times[0] > 990);
    } finally {
      server.close().closeAllConnections();
    }
  });

  it('refuses an AMQP port that leads to another broker', async () => {
    const other = await sharedBroker();
    const crossed = productOn(
      broker.connection({ amqpUrl: other.amqpUrl, amqpUser: other.user, amqpPassword: other.password }),
    );
    const queue = await broker.newQueue('map');
    await broker.sendOpenWire(queue, { map: { a: 1 } });
    assert.equal((await openAll(crossed, queue))[0].incomplete, 'cut');
    assert.ok(!(await other.read('QueueNames')).includes(queue));
  });
});
