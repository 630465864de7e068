import assert from 'node:assert/strict';
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import { idText } from '../../../../src/model/message/valueText.ts';
import { stringLiteral } from '../../../../src/model/selector/literal.ts';
import { JolokiaClient } from '../../../../src/transport/jolokia/client.ts';
import { eventually, types } from '../../../support/brokers.js';
import { sharedClassic, startClassic } from '../../../support/classic.js';
import { browseWithJava, consumeWithJava, ownProperties, producersPart } from '../../../support/javaClient.js';
import { startCutter } from '../../../support/requestCutter.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertReport, bodies, names, numbered, writingProduct } from '../../../support/writes.js';

const S = 'java.lang.String';

describe('changing ActiveMQ Classic', () => {
  let broker, product, bare, openWire;
  before(async () => {
    broker = await sharedClassic();
    product = writingProduct({ connections: [broker.connection()] });
    bare = writingProduct({ connections: [broker.connection({ amqpUrl: undefined })] });
    openWire = writingProduct({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
  });
  after(() => [product, bare, openWire].forEach((each) => each?.dispose()));

  const filled = async (messages, prefix = 'orders') => {
    const queue = await broker.newQueue(prefix);
    await broker.send(queue, messages);
    return queue;
  };
  const copy = async (queue, target) => broker.queue(queue).exec(`copyMatchingMessagesTo(${S},${S})`, 'n = 0', target);

  it('never acts on the queue that has the MBean of a look-alike name', async () => {
    const stem = broker.unique('alike');
    const [managed, hidden] = [`${stem}:a`, `${stem}_a`];
    await broker.createQueue(managed);
    await broker.send(managed, numbered(2));
    await broker.send(hidden, numbered(1));
    const source = await filled(numbered(1));
    const why = new RegExp(`keeps ${managed} under the name that ${hidden} would have`);
    await assert.rejects(product.run('browse', { queue: hidden }), why);
    for (const action of ['purge', 'deleteQueue', 'pause']) await product.refuses(action, { queue: hidden }, why);
    await product.refuses('move', { queue: source, all: true, target: hidden }, why);
    assert.deepEqual([await bodies(broker, managed), await bodies(broker, hidden)], [names(2), names(1)]);
    assertReport(await product.write('purge', { queue: managed }), { status: 'completed', done: 2 });
    assert.deepEqual([await bodies(broker, managed), await bodies(broker, hidden)], [[], names(1)]);
    assert.match((await product.run('listQueues')).reason, /cannot list 1 queue/);
    for (const name of [managed, hidden]) await broker.exec(`removeQueue(${S})`, name);
  });

  it('refuses a name that the broker would read as a list or a wildcard', async () => {
    const [stem, source] = [broker.unique('odd'), await filled(numbered(1))];
    await broker.createQueue(`${stem}.a`);
    for (const name of [`${stem}.*`, `${stem}.a,${stem}.b`]) {
      await broker.createQueue(name);
      await product.refuses(
        'move',
        { queue: source, all: true, target: name },
        /wildcards|list of destinations|does not exist/,
      );
    }
    await product.refuses('deleteQueue', { queue: `${stem}.*` }, /wildcards/);
    await product.refuses('createQueue', { queue: `${stem}?x=1` }, /options/);
    assert.deepEqual([await broker.count(source), await broker.count(`${stem}.a`)], [1, 0]);
  });

  it('leaves a paused target paused, also one that is paused during the confirmation of a retry', async () => {
    const target = await broker.newQueue('own');
    const queue = `DLQ.${target}`;
    await broker.deadLetter(target, numbered(2));
    product.whileConfirming(() => broker.queue(target).exec('pause()'));
    const { id: job, done } = await product.write('retry', { queue, all: true });
    assert.equal(done, 0);
    assertReport(await product.write('resumeJob', { job }), { done: 2 });
    assert.deepEqual(await broker.queue(target).read(['Paused', 'QueueSize']), { Paused: true, QueueSize: 2 });
  });

  it('moves to a consumer that takes each at once, and back again, through management alone', async () => {
    const [queue, target] = [await filled(numbered(60)), await broker.newQueue('target')];
    const there = await bare.write('move', { queue, all: true, target });
    assertReport(there, { status: 'completed', done: 60 });
    const consumer = await broker.hold(queue);
    try {
      consumer.receiver.on('message', ({ delivery }) => delivery.accept()).add_credit(100);
      const back = await bare.write('move', { queue: target, all: true, target: queue, keepOrigin: false });
      assertReport(back, { status: 'completed', done: 60 });
      await broker.waitForCount(queue, 0);
      assert.deepEqual([consumer.messages.map(({ body }) => body), await broker.count(target)], [names(60), 0]);
    } finally {
      await consumer.close();
    }
  });

  for (const [call, fault] of [
    ['copyMessageTo(', 'after'],
    ['moveMessageTo(', 'before'],
    ['moveMessageTo(', 'after'],
  ]) {
    it(`gets each message of a retry to a consumer once, where management is cut ${fault} ${call})`, async () => {
      const target = await broker.newQueue('own');
      const queue = `DLQ.${target}`;
      await broker.deadLetter(target, numbered(3));
      const [consumer, cutter] = [await broker.hold(target), await startCutter(broker.ports.management)];
      const own = writingProduct({
        connections: [broker.connection({ managementUrl: cutter.url(broker.managementUrl) })],
      });
      try {
        consumer.receiver.on('message', ({ delivery }) => delivery.accept()).add_credit(100);
        void cutter.at(call, fault);
        const { id: job } = await own.write('retry', { queue, all: true });
        if ((await own.run('reconcileJob', { job })).done < 3)
          assertReport(await own.write('resumeJob', { job }), { done: 3 });
        await broker.waitForCount(target, 0);
        assert.deepEqual([consumer.messages.map(({ body }) => body), await broker.count(queue)], [names(3), 0]);
      } finally {
        own.dispose();
        await Promise.all([consumer.close(), cutter.close()]);
      }
    });
  }

  it('dead-letters a resubmitted copy again once its original has been deleted', async () => {
    const target = await broker.newQueue('own');
    const queue = `DLQ.${target}`;
    await broker.deadLetter(target, numbered(1));
    assertReport(await bare.write('resubmit', { queue, all: true, target }), { done: 1 });
    assertReport(await bare.write('delete', { queue, all: true }), { done: 1 });
    await broker.reject(target);
    await broker.waitForCount(queue, 1);
  });

  it('leaves a message whose id the target holds, and says so in the preview', async () => {
    const [queue, target] = [await filled(numbered(2)), await broker.newQueue('target')];
    await copy(queue, target);
    assertReport(await product.write('move', { queue, all: true, target }), { status: 'partial', done: 1, skipped: 1 });
    assert.match(product.modal(), /already holds a message with its id/);
    assert.deepEqual([await bodies(broker, queue), await bodies(broker, target)], [['m0'], names(2)]);
  });

  it('finds its messages past the 400 that the broker lists of the target, and leaves one that is there already', async () => {
    const [queue, target] = [await filled(numbered(2)), await filled(numbered(401, undefined, 100), 'target')];
    await copy(queue, target);
    assertReport(await product.write('move', { queue, all: true, target }), { done: 1, skipped: 1 });
    assert.deepEqual([await bodies(broker, queue), await broker.count(target)], [['m0'], 403]);
  });

  it('leaves a message that its target drops, having only handed out that id before', async () => {
    const [queue, target] = [await filled(numbered(1)), await broker.newQueue('target')];
    await copy(queue, target);
    await broker.consume(target);
    await broker.waitForCount(target, 0);
    const report = await product.write('move', { queue, all: true, target });
    assertReport(report, { skipped: 1 });
    assert.match(report.items[0].reason, /did not take it.*"brokerUrl"/);
    assert.deepEqual(await bodies(broker, queue), ['m0']);
  });

  const uuid = (n) => Buffer.from(`0123456789abcdef0123456789abcde${n}`, 'hex');
  const overAmqp = (idOf) => (queue) =>
    broker.send(
      queue,
      [1, 2, 3].map((n) => ({ body: 'x', message_id: idOf(n), correlation_id: idOf(n) })),
    );
  const texts = [1, 2, 3].map((n) => `ref-${n}`);
  for (const [producer, send] of Object.entries({
    OpenWire: (queue) =>
      broker.sendOpenWire(
        queue,
        texts.map((correlationId) => ({ text: 'x', correlationId })),
      ),
    STOMP: (queue) =>
      broker.sendStomp(
        `/queue/${queue}`,
        texts.map((id) => ({ body: 'x', headers: { 'correlation-id': id } })),
      ),
    AMQP: overAmqp((n) => `it's ${n}`),
    'AMQP with numbers': overAmqp((n) => n),
    'AMQP with UUIDs': overAmqp(uuid),
    'AMQP with bytes': overAmqp((n) => types.wrap_binary(Buffer.from([0xab, n]))),
    'AMQP with no id': overAmqp(() => undefined),
  })) {
    it(`takes the ids that it shows in a search, a selector and an action, for ${producer}`, async () => {
      await buildWorker();
      for (const [way, on] of Object.entries({ openWire, product, bare })) {
        const [queue, target] = [await broker.newQueue("it's: ids"), await broker.newQueue('target')];
        await send(queue);
        const { messageId, ref } = (await on.run('browse', { queue })).rows[1];
        const page = await on.engine.reads.messages.browse(on.scope, queue, { offset: 1, limit: 1 }, on.caller);
        const { brokerId, correlationId } = page.rows[0];
        const ids = [
          ['messageId', messageId, 'JMSMessageID', messageId.replace(/^(ID:)?/, 'ID:')],
          ['correlationId', idText(correlationId), 'JMSCorrelationID', idText(correlationId)],
        ].filter(([, id]) => id !== null);
        const found = async (criteria) => (await on.run('search', { queues: [queue], ...criteria })).hits.length;
        assert.equal(await found({ messageId: brokerId }), 1, `${way} ${brokerId}`);
        for (const [key, id, name, value] of ids) {
          const literal = stringLiteral(value);
          const count = async (test) => (await on.run('count', { queue, selector: `${name} ${test}` })).count;
          const counts = [await count(`= ${literal}`), await count(`IN (${literal})`), await count(`<> ${literal}`)];
          const hits = [await found({ [key]: id }), await found({ term: 'x', selector: `${name} = ${literal}` })];
          assert.deepEqual(
            [counts, hits],
            [
              [1, 1, 2],
              [1, 1],
            ],
            `${way} ${name} ${id}`,
          );
        }
        assert.ok((await on.run('openMessage', { queue, ref })).body);
        const selector = `JMSMessageID = ${stringLiteral(ids[0][3])}`;
        assertReport(await on.write('move', { queue, selector, target }), { status: 'completed', done: 1 });
        assertReport(await on.write('delete', { queue: target, selector }), { status: 'completed', done: 1 });
        assert.deepEqual([await broker.count(queue), await broker.count(target)], [2, 0]);
      }
    });
  }

  it('deletes only the chosen one of messages that share an id, or none', async () => {
    const at = (time, body) => ({ message_id: 'twin', creation_time: new Date(time), body });
    const queue = await filled([at(1000, 'a'), at(2000, 'b'), at(3000, 'c'), at(3000, 'd')]);
    const refs = await product.refsOf(queue);
    const report = await product.write('delete', { queue, refs: [refs[1], refs[3]] });
    assertReport(report, { done: 1, skipped: 1 });
    assert.match(report.items[0].reason, /same id and time/);
    assert.deepEqual(await bodies(broker, queue), ['a', 'c', 'd']);
    assertReport(await product.write('delete', { queue, all: true }), { done: 3 });
    assert.equal(await broker.count(queue), 0);
  });

  it('leaves the messages that a consumer holds', async () => {
    const [queue, target] = [await filled(numbered(5)), await broker.newQueue('target')];
    const consumer = await broker.hold(queue, 2);
    try {
      assertReport(await product.write('move', { queue, all: true, target }), { done: 3 });
      assert.match(product.modal(), /also has 2 in flight/);
      assert.deepEqual(await bodies(broker, target), names(3, 2));
      await product.refuses('deleteQueue', { queue }, /has 1 consumer/);
      assertReport(await product.write('purge', { queue, safetyCopy: false }), { done: 2 });
      assert.equal(await broker.count(queue), 0);
    } finally {
      await consumer.close();
    }
  });

  it('never calls a job complete, nor promises an undo, past the 400 messages that the broker lists', async () => {
    const queue = await filled(numbered(410));
    const report = await product.write('delete', { queue, selector: 'n > 396' });
    assert.match(product.modal(), /400 of 410 examined.*maxBrowsePageSize/s);
    assert.deepEqual([report.status, report.done, await broker.count(queue)], ['partial', 3, 407]);
    assertReport(await product.write('purge', { queue }), { done: 407 });
    assert.match(product.modal(), /no undo.*400 of 407 examined/s);
    assert.equal(await broker.count(queue), 0);
  });

  it('retries by origin, and a restored dead letter still knows where it failed', async () => {
    const queue = await filled(
      numbered(3, () => ({ priority: 7, correlation_id: 'c', group_id: 'g' })),
      'own',
    );
    const [originals, dlq] = [await broker.browse(queue), `DLQ.${queue}`];
    await broker.reject(queue, 3);
    await broker.waitForCount(dlq, 3);
    const selector = `OriginalDestination = 'queue://${queue}'`;
    assertReport(await product.write('retry', { queue: dlq, selector, limit: 1 }), { done: 1 });
    assert.deepEqual(await broker.browseRaw(queue), [originals[0].raw]);
    const { id } = await product.write('purge', { queue: dlq });
    assertReport(await product.write('restore', { job: id }), { done: 2 });
    assertReport(await product.write('retry', { queue: dlq, selector }), { done: 2 });
    assert.deepEqual(await bodies(broker, queue), names(3));
  });

  it('sends plain text as a JMS text message without brokerUrl', async () => {
    const queue = await broker.newQueue('orders');
    const head = { address: queue, durable: true, correlationId: 'c-7', groupId: 'acme', subject: 'Order' };
    await product.write('send', {
      message: { ...head, properties: { a: 'x', rush: true, n: { long: 7 } }, body: { text: 'plain' } },
    });
    assert.deepEqual(producersPart((await consumeWithJava(broker, 'openwire', queue))[0]), {
      ...{ class: 'text', body: 'plain', properties: { a: 'x', rush: true, n: 7n } },
      ...{ type: 'Order', correlationId: 'c-7', replyTo: null, group: 'acme', durable: true, priority: 4 },
    });
  });

  it('sends text with quantity = 7 as text with an int, and without brokerUrl only where it is told to use AMQP', async () => {
    const queue = await broker.newQueue('orders');
    const message = { address: queue, properties: { quantity: 7 }, body: { text: 'order' } };
    await product.refuses('send', { message }, /framing.*"brokerUrl".*"protocol": "amqp"/);
    await bare.refuses('send', { message }, /"brokerUrl".*\{"long": 7\}/);
    await bare.refuses('send', { message: { address: queue, body: { base64: 'AA==' } } }, /not text.*"brokerUrl"/);
    assert.equal(await broker.count(queue), 0);
    for (const [on, protocol, client] of [
      [openWire, undefined, 'openwire'],
      [product, 'amqp', 'qpid'],
      [openWire, 'amqp', 'qpid'],
    ]) {
      assertReport(await on.write('send', { message: { ...message, protocol } }), { status: 'completed', done: 1 });
      const [seen] = await consumeWithJava(broker, client, queue);
      assert.deepEqual([seen.class, seen.body, ownProperties(seen)], ['text', 'order', { quantity: 7 }]);
    }
  });

  it('says before a delete that its restore will need brokerUrl, and keeps the copy until it has that', async () => {
    const queue = await broker.newQueue('orders');
    await broker.sendOpenWire(queue, [{ map: { a: 1 } }, { bytes: Buffer.from([1, 2]), properties: { n: 7 } }]);
    const sent = (await browseWithJava(broker, 'openwire', queue, 2)).map(producersPart);
    const own = writingProduct({ connections: [broker.connection()] });
    try {
      const { id: job } = await own.write('delete', { queue, all: true });
      assert.match(own.modal(), /2 messages back exactly needs "brokerUrl"/);
      const refused = await own.write('restore', { job }).catch((error) => error.message);
      assert.match(JSON.stringify(refused), /brokerUrl/);
      assert.equal(await broker.count(queue), 0);
      own.load({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
      assertReport(await own.write('restore', { job }), { status: 'completed', done: 2 });
      assert.deepEqual((await consumeWithJava(broker, 'openwire', queue, 2)).map(producersPart), sent);
    } finally {
      own.dispose();
    }
  });

  it('speaks of brokerUrl in a restore only where the copy holds a JMS message', async () => {
    for (const hasJms of [false, true]) {
      const queue = await filled(numbered(1));
      if (hasJms) await broker.sendOpenWire(queue, 'jms');
      const { id: job } = await product.write('delete', { queue, all: true });
      assertReport(await product.write('restore', { job }), { done: hasJms ? 2 : 1 });
      assert.equal(/needs "brokerUrl"/.test(product.modal()), hasJms);
    }
  });

  it('sends many texts through management in order', async () => {
    const queue = await broker.newQueue('orders');
    const message = { address: queue, template: true, body: { text: 'm${index}' } };
    assertReport(await bare.write('send', { message, repeat: 45 }), { done: 45 });
    const texts = (await broker.rows(queue)).map(({ Text }) => Text);
    assert.deepEqual(texts, names(45, Number(texts[0].slice(1))));
  });

  it('sends a JMS message that was exported over AMQP only with brokerUrl, and then with its types', async () => {
    const queue = await broker.newQueue('orders');
    await broker.sendOpenWire(queue, { map: { a: 1 }, properties: { n: 7, half: 1.5 } });
    await buildWorker();
    const file = 'jms.messages.jsonl';
    await product.run('export', { queue, file });
    await product.refuses('send', { file }, /"brokerUrl"/);
    await copyFile(path.join(product.folder, file), path.join(openWire.folder, file));
    assertReport(await openWire.write('send', { file }), { done: 1 });
    const [original, resent] = (await consumeWithJava(broker, 'openwire', queue, 2)).map(producersPart);
    assert.deepEqual(resent, original);
  });

  it('puts a purged JMS text message back as a text message', async () => {
    const queue = await broker.newQueue('orders');
    await broker.sendOpenWire(queue, { text: 'order', priority: 6, properties: { tenant: 'acme' } });
    const { id } = await product.write('purge', { queue });
    assertReport(await product.write('restore', { job: id }), { done: 1 });
    const [{ Text, JMSPriority, PropertiesText }] = await broker.rows(queue);
    assert.deepEqual([Text, JMSPriority, PropertiesText], ['order', 6, '{tenant=acme}']);
  });

  it('sends to the queue where a topic has its name, unless the message says multicast', async () => {
    const name = await broker.newQueue('both');
    const subscription = await broker.subscribe(name, 'both', broker.unique('billing'));
    const message = { address: name, body: { text: 'x' } };
    const counts = async () => [await broker.count(name), await subscription.read('PendingQueueSize')];
    assertReport(await product.write('send', { message }), { done: 1 });
    assert.deepEqual(await counts(), [1, 0]);
    assertReport(await product.write('send', { message: { ...message, durable: true, routingType: 'multicast' } }), {
      done: 1,
    });
    assert.deepEqual(await counts(), [1, 1]);
  });

  it('refuses a send that nothing would keep, or that would create a queue', async () => {
    const [topic, missing] = [await broker.createTopic(broker.unique('topic')), broker.unique('missing')];
    await product.refuses('send', { message: { address: topic, body: { text: 'x' } } }, { kind: 'unsafe' });
    await product.refuses('send', { message: { address: missing, body: { text: 'x' } } }, { kind: 'not-found' });
    assert.ok(!(await broker.queueNames()).includes(missing));
  });

  it('sends to a topic whose subscriptions share a name', async () => {
    const [address, name] = [broker.unique('topic'), broker.unique('billing')];
    const subscriptions = [await broker.subscribe(address, 'eu', name), await broker.subscribe(address, 'us', name)];
    assertReport(await product.write('send', { message: { address, durable: true, body: { text: 'x' } } }), {
      done: 1,
    });
    for (const each of subscriptions) assert.equal(await each.read('PendingQueueSize'), 1);
  });

  it('schedules a message, cancels it, and has no way to deliver it now', async () => {
    const queue = await broker.newQueue('later');
    const jobs = async () => {
      const all = await broker
        .mbean(`${broker.objectName},service=JobScheduler,name=JMS`)
        .exec('getAllJobs(boolean)', true);
      return Object.values(all).filter(({ destinationName }) => destinationName === queue).length;
    };
    const message = { address: queue, delay: 3_600_000, body: { text: 'later' } };
    assertReport(await openWire.write('send', { message: { ...message, messageId: 'own' } }), { done: 1 });
    assertReport(await bare.write('send', { message }), { done: 1 });
    assert.equal(await jobs(), 2);
    await product.refuses('deliverNow', { queue, all: true }, { kind: 'unsupported' });
    const [{ ref }] = (await bare.run('listScheduled', { queue })).rows;
    assertReport(await bare.write('cancelScheduled', { queue, refs: [ref] }), { done: 1 });
    assert.equal(await jobs(), 1);
    await bare.refuses('cancelScheduled', { queue, selector: 'n IS NULL' }, /cannot be told/);
    assertReport(await bare.write('cancelScheduled', { queue, all: true }), { done: 1 });
    assert.equal(await jobs(), 0);
  });

  it("cancels none of a topic's scheduled messages for a queue of its name", async () => {
    const queue = await broker.createTopic(await broker.newQueue('both'));
    const later = { body: 'x', message_annotations: { 'x-opt-delivery-delay': types.wrap_long(3_600_000) } };
    for (const multicast of [false, true]) await broker.send(queue, later, { multicast });
    await bare.refuses('cancelScheduled', { queue, all: true }, /also named.*"brokerUrl"/);
    assertReport(await openWire.write('cancelScheduled', { queue, all: true, safetyCopy: false }), {
      done: 1,
      skipped: 1,
    });
  });

  it('creates and deletes a topic and a queue, and destroys one durable subscription', async () => {
    const [topic, queue, name] = [broker.unique('topic'), broker.unique('queue'), broker.unique('billing')];
    assertReport(await bare.write('createQueue', { queue }), { done: 1 });
    assertReport(await bare.write('createAddress', { address: topic, routingTypes: ['multicast'] }), { done: 1 });
    assert.deepEqual(
      [(await broker.queueNames()).includes(queue), (await broker.topicNames()).includes(topic)],
      [true, true],
    );
    const [eu, us] = [await broker.subscribe(topic, 'eu', name), await broker.subscribe(topic, 'us', name)];
    await broker.send(topic, numbered(1), { multicast: true });
    await bare.refuses('purge', { queue: name, scope: 'eu' }, /only delete the whole subscription/);
    assertReport(await bare.write('deleteQueue', { queue: name, scope: 'eu' }), { done: 1 });
    assert.match(bare.modal(), /no undo/);
    await assert.rejects(eu.read('ClientId'), { status: 404 });
    assert.equal(await us.read('PendingQueueSize'), 1);
    await broker.createQueue(topic);
    assert.equal((await bare.write('deleteTopic', { address: topic })).status, 'completed');
    assert.deepEqual(
      [(await broker.queueNames()).includes(topic), (await broker.topicNames()).includes(topic)],
      [true, false],
    );
  });

  it('unpins one group', async () => {
    const queue = await filled(numbered(2, (n) => ({ group_id: `g${n}` })));
    const consumer = await broker.hold(queue, 2);
    try {
      assertReport(await bare.write('unpinGroup', { queue, group: 'g0' }), { done: 1 });
      assert.deepEqual(Object.keys(await broker.queue(queue).read('MessageGroups')), ['g1']);
    } finally {
      await consumer.close();
    }
  });
});

describe('an ActiveMQ Classic with no policy entry, whose Jolokia denies purge and pause', () => {
  const jolokiaPolicy = `<restrict>
    <commands><command>read</command><command>search</command><command>version</command><command>exec</command></commands>
    <deny><mbean><name>org.apache.activemq:*</name><operation>purge()</operation><operation>pause()</operation></mbean></deny>
  </restrict>`;
  let broker, product;
  before(async () => {
    [broker] = await Promise.all([
      startClassic({ policies: '', jolokiaPolicy, jvmArgs: ['-Duser.timezone=Asia/Kolkata'] }),
      buildWorker(),
    ]);
    product = writingProduct({ connections: [broker.connection()] });
  });
  after(async () => {
    product?.dispose();
    await broker?.stop();
  });

  it('disables purge, with the reason, once the broker has refused it, and nothing else', async () => {
    const queue = await broker.newQueue('orders');
    await broker.send(queue, numbered(2));
    const report = await product.write('purge', { queue, safetyCopy: false });
    assert.deepEqual([report.done, await broker.count(queue)], [0, 2]);
    await product.refuses('purge', { queue }, /not permitted.*operation purge/);
    assertReport(await product.write('delete', { queue, all: true }), { done: 2 });
  });

  it('moves nothing to a target that has a consumer and cannot be paused, and then refuses at once', async () => {
    const [queue, target] = [await broker.newQueue('orders'), await broker.newQueue('target')];
    await broker.send(queue, numbered(2));
    const consumer = await broker.hold(target);
    try {
      const report = await product.write('move', { queue, all: true, target });
      assert.equal(report.done + report.unknown, 0);
      assert.match(JSON.stringify(report), /pause/);
      await product.refuses('move', { queue, all: true, target }, /has consumers.*cannot be paused.*operation pause/);
      assert.deepEqual([await bodies(broker, queue), await broker.count(target)], [names(2), 0]);
    } finally {
      await consumer.close();
    }
  });

  it('searches past 400 over AMQP, opens the 900th, and says why it cannot delete it', async () => {
    const queue = await broker.newQueue('orders');
    await broker.send(
      queue,
      numbered(1000, (n) => ({ body: `order-${n}.` })),
    );
    const { hits, scanned, complete } = await product.run('search', { queues: [queue], term: 'order-899.' });
    assert.deepEqual([hits.length, scanned, complete], [1, 1000, true]);
    assert.deepEqual((await product.run('openMessage', { queue, ref: hits[0].ref })).body, { text: 'order-899.' });
    const outcome = await product.write('delete', { queue, refs: [hits[0].ref] }).catch((error) => error.message);
    assert.match(JSON.stringify(outcome), /beyond the first 400.*maxBrowsePageSize/);
    assert.equal(await broker.count(queue), 1000);
  });

  it("reads a due time in the broker's own time zone", async () => {
    const [queue, from] = [await broker.newQueue('later'), Date.now()];
    await broker.send(queue, {
      body: 'x',
      message_annotations: { 'x-opt-delivery-delay': types.wrap_long(3_600_000) },
    });
    const due = Date.parse((await product.run('listScheduled', { queue })).rows[0].due) - 3_600_000;
    assert.ok(due > from - 2000 && due <= Date.now() + 1000, new Date(due).toISOString());
  });

  it('retries after a restart has cleared the dead-letter flag, by a ref from before it', async () => {
    const [queue, dlq] = [await broker.newQueue('orders'), 'ActiveMQ.DLQ'];
    await broker.deadLetter(queue, numbered(2));
    await broker.waitForCount(dlq, 2);
    const refs = await product.refsOf(dlq);
    await broker.restart();
    assert.equal(await broker.queue(dlq).read('DLQ'), false);
    await eventually(() => product.run('listQueues'));
    assertReport(await product.write('retry', { queue: dlq, refs }), { status: 'completed', done: 2 });
    assert.deepEqual(await bodies(broker, queue), names(2));
  });

  it('reads one figure of the other queues before a move to a queue that never had a message, and later none', async () => {
    const [queue, target] = [await broker.newQueue('orders'), await broker.newQueue('target')];
    await broker.send(queue, numbered(2));
    const { bulk } = JolokiaClient.prototype;
    const asked = [];
    JolokiaClient.prototype.bulk = function (requests, ...rest) {
      for (const { mbean, attribute } of requests)
        if (mbean?.endsWith('=Queue,destinationName=*')) asked.push(attribute);
      return bulk.call(this, requests, ...rest);
    };
    try {
      for (const selector of ['n = 0', 'n = 1'])
        assertReport(await product.write('move', { queue, selector, target }), { done: 1 });
    } finally {
      JolokiaClient.prototype.bulk = bulk;
    }
    assert.deepEqual(asked, [['Name', 'EnqueueCount']]);
  });

  it('lists 2,000 queues in one request', async () => {
    const add = (_, n) => ({
      type: 'exec',
      mbean: broker.objectName,
      operation: `addQueue(${S})`,
      arguments: [`many.${n}`],
    });
    await broker.jolokiaBulk(Array.from({ length: 2000 }, add));
    await eventually(() => product.run('listQueues'));
    const { bulk } = JolokiaClient.prototype;
    let requests = 0;
    JolokiaClient.prototype.bulk = function (...args) {
      if (JSON.stringify(args[0]).includes('destinationType')) requests++;
      return bulk.apply(this, args);
    };
    const { rows } = await product.run('listQueues').finally(() => (JolokiaClient.prototype.bulk = bulk));
    assert.deepEqual([rows.filter(({ name }) => name.startsWith('many.')).length, requests], [2000, 1]);
  });
});
