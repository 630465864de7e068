/** One JVM and one agent with two brokers: `routed` has routing rules and policies, and `lean` hides most of its MBeans. */
import assert from 'node:assert/strict';
import { JolokiaClient } from '../../../../src/transport/jolokia/client.ts';
import { isCommit } from '../../../support/cutWindows.js';
import { startCutter } from '../../../support/requestCutter.js';
import { ClassicBroker, startClassic } from '../../../support/classic.js';
import { eventually } from '../../../support/eventually.js';
import { freePorts } from '../../../../src/features/lab/freePorts.ts';
import { stompSession } from '../../../support/textProtocols.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertReport, names, numbered, writingProduct } from '../../../support/writes.js';

const forwardTo = (...targets) => `<forwardTo>${targets.join('')}</forwardTo>`;
const queue = (name) => `<queue physicalName="${name}"/>`;
const matching = (selector, name) => `<filteredDestination selector="${selector}" queue="${name}"/>`;

const interceptors = `<destinationInterceptors>
  <virtualDestinationInterceptor><virtualDestinations>
    <compositeQueue name="fan">${forwardTo(queue('fan.a'), queue('${second:fan.b}'))}</compositeQueue>
    <compositeQueue name="sorted">${forwardTo(matching('n = 0', 'zero'), matching('n = 1', 'one'))}</compositeQueue>
    <compositeQueue name="tapped" forwardOnly="false">${forwardTo(queue('tap'))}</compositeQueue>
    <compositeQueue name="chain">${forwardTo('<topic physicalName="bridge"/>')}</compositeQueue>
    <compositeTopic name="bridge">${forwardTo(queue('unborn'))}</compositeTopic>
    <virtualTopic name="events.>" prefix="VTC.*."/>
  </virtualDestinations></virtualDestinationInterceptor>
  <mirroredQueue prefix="" postfix=".mirror"/>
</destinationInterceptors>`;

const strategy = (pattern, element) =>
  `<policyEntry queue="${pattern}"><deadLetterStrategy>${element}</deadLetterStrategy></policyEntry>`;

const policies = [
  strategy('own.>', '<individualDeadLetterStrategy queuePrefix="" queueSuffix="_dead"/>'),
  strategy(
    'shop.>',
    `<sharedDeadLetterStrategy><deadLetterQueue>${queue('errors')}</deadLetterQueue></sharedDeadLetterStrategy>`,
  ),
  strategy('loud.>', '<individualDeadLetterStrategy queuePrefix="failed." useQueueForQueueMessages="false"/>'),
  strategy('lossy.>', '<discarding/>'),
  // The look for expired messages loads 400 of each queue every 30 seconds.
  '<policyEntry queue="picky.>" expireMessagesPeriod="0"/>',
  '<policyEntry queue="small.>" maxPageSize="7" maxBrowsePageSize="20"/>',
].join('');

/** It has no AMQP connector, since the second in a JVM takes over the consumers of the first. */
const leanBroker = (openwire, stomp) => `<broker xmlns="http://activemq.apache.org/schema/core"
    id="lean" brokerName="lean" persistent="false" dataDirectory="lean" start="true" useShutdownHook="false">
  <managementContext><managementContext createConnector="false" jmxDomainName="com.example.mq"
    suppressMBean="endpoint=Consumer,connectionName=*,destinationName=secret.*"/></managementContext>
  <transportConnectors>
    <transportConnector name="lean-openwire" uri="tcp://127.0.0.1:${openwire}"/>
    <transportConnector name="lean-stomp" uri="stomp://127.0.0.1:${stomp}"/>
  </transportConnectors>
</broker>`;

/** `numbered` gives each message its body as its id. */
const bodies = async (broker, name) => (await broker.rows(name)).map(({ JMSMessageID }) => JMSMessageID.slice(3));

describe("Classic's settings", () => {
  let broker, lean, product;
  const cleanUps = [];
  before(async () => {
    const [openwire, stomp] = await freePorts(2);
    const edit = (xml) => xml.replace('</beans>', `${leanBroker(openwire, stomp)}</beans>`);
    [broker] = await Promise.all([
      startClassic({ name: 'routed', policies, xml: interceptors, without: ['stomp'], edit }),
      buildWorker(),
    ]);
    await eventually(async () => assert.match(await broker.log(), /\(routed, .*\) started/));
    lean = new ClassicBroker({ ...broker.record, name: 'lean', ports: { openwire, stomp } });
    lean.objectName = 'com.example.mq:type=Broker,brokerName=lean';
    const { brokerUrl, configFile } = broker;
    const access = [{ queues: 'fan.b', allow: ['browse'] }];
    const routed = (name, more) => broker.connection({ name, broker: 'routed', amqpUrl: undefined, ...more });
    product = writingProduct({
      connections: [
        routed('known', { brokerUrl, configFile }),
        routed('blind', { brokerUrl }),
        routed('bare'),
        routed('ruled', { brokerUrl, access }),
        routed('ruled and known', { brokerUrl, configFile, access }),
        routed('crossed', { broker: 'lean', brokerUrl }),
        routed('unchosen', { broker: undefined }),
        routed('misnamed', { broker: 'other' }),
        lean.connection({ broker: 'lean', brokerUrl: lean.brokerUrl, amqpUrl: undefined }),
      ],
    });
    for (const name of ['fan', 'fan.a', 'fan.b', 'sorted', 'zero', 'one', 'tapped', 'tap', 'chain'])
      await broker.createQueue(name);
  });
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  });
  after(async () => (product?.dispose(), broker?.stop()));

  const closing = (thing) => (cleanUps.push(() => thing.close()), thing);
  async function listenOnLean(destination) {
    const session = closing(await stompSession(lean));
    await session.ask('SUBSCRIBE', { id: 1, destination, ack: 'client', 'activemq.prefetchSize': 1 });
    return session;
  }
  const completed = (done) => ({ status: 'completed', done });
  const to = (address, n = 0) => ({ address, body: { text: 'x' }, properties: { n } });
  const send = (connection, message, more) => product.write('send', { connection, message, ...more });
  const preview = (connection, message) => product.run('previewRoute', { connection, message });
  const test = (name) => product.engine.connections.test(product.engine.registry.byName(name), product.caller);
  const findings = async (args) =>
    Object.fromEntries((await product.run('diagnose', args)).findings.map(({ code, message }) => [code, message]));
  async function filled(count, prefix = 'source') {
    const name = await broker.newQueue(prefix);
    await broker.send(name, numbered(count));
    return name;
  }
  /** How many each of these queues holds, which it then no longer does. */
  async function drain(...queues) {
    const counts = await Promise.all(queues.map((name) => broker.count(name)));
    for (const name of queues) await broker.queue(name).exec('purge()');
    return counts;
  }

  describe('two brokers behind one agent', () => {
    it('names the choices, and never takes another broker for the one that is named', async () => {
      await assert.rejects(product.run('listQueues', { connection: 'unchosen' }), /lean and routed\. Set "broker"/);
      await assert.rejects(product.run('listQueues', { connection: 'misnamed' }), /no broker named other/);
      assert.deepEqual((await test('unchosen')).nodes[0].management.brokers, ['lean', 'routed']);
    });

    it("lists the chosen one, in its own jmxDomainName too, and refuses the other one's port", async () => {
      const own = await lean.newQueue('orders');
      const listed = async (connection) =>
        (await product.run('listQueues', { connection })).rows.map(({ name }) => name);
      assert.deepEqual(await listed('lean'), [own]);
      assert.deepEqual([(await listed('known')).includes('fan'), (await listed('known')).includes(own)], [true, false]);
      assert.equal((await test('lean')).ok, true);
      await assert.rejects(product.run('browse', { connection: 'crossed', queue: 'fan' }), { kind: 'not-found' });
      await listenOnLean(`/queue/${own}`);
      assert.match((await test('crossed')).nodes[0].messaging.message, /may lead to another broker/);
    });
  });

  describe('composite destinations', () => {
    for (const connection of ['known', 'blind']) {
      it(`sends to one while others send elsewhere, and names the queues that took it (${connection})`, async () => {
        const busy = await broker.newQueue('busy');
        let isOver = false;
        const others = (async () => {
          while (!isOver) await broker.send(busy, 'noise');
        })();
        const report = await send(connection, to(undefined), { queue: 'fan', repeat: 2 }).finally(
          () => (isOver = true),
        );
        await others;
        assertReport(report, completed(2));
        assert.match(report.notes.join(' '), /Taken by fan\.a \(2\) and fan\.b \(2\)\./);
        assert.deepEqual(await drain('fan', 'fan.a', 'fan.b'), [0, 2, 2]);
      });

      it(`moves, resubmits and restores onto one (${connection})`, async () => {
        const source = await filled(2);
        const all = { connection, queue: source, all: true };
        assertReport(await product.write('resubmit', { ...all, target: 'fan' }), completed(2));
        const removal = await product.write('delete', { ...all, all: undefined, selector: 'n = 0' });
        assertReport(await product.write('move', { ...all, target: 'fan' }), completed(1));
        if (connection === 'known')
          assert.match(product.modal(), /fan keeps nothing, and forwards to fan\.a and fan\.b/);
        assertReport(await product.write('restore', { connection, job: removal.id, target: 'fan' }), completed(1));
        assert.deepEqual(await bodies(broker, 'fan.b'), ['m0', 'm1', 'm1', 'm0']);
        assert.deepEqual(await drain(source, 'fan', 'fan.a', 'fan.b'), [0, 0, 4, 4]);
      });
    }

    it('moves onto one through management alone', async () => {
      const source = await filled(2);
      assertReport(
        await product.write('move', { connection: 'bare', queue: source, all: true, target: 'fan' }),
        completed(2),
      );
      assert.deepEqual(await drain(source, 'fan.a', 'fan.b'), [0, 2, 2]);
    });

    it('does not retry a forwarded message, which every target would get again', async () => {
      await broker.send('fan', numbered(1));
      const retry = product.write('retry', { queue: 'fan.a', all: true }).catch((error) => error.message);
      assert.match(JSON.stringify(await retry), /each of those would get the message again/);
      assert.deepEqual(await drain('fan.a', 'fan.b'), [1, 1]);
    });

    it('follows its selectors, and loses no message that none matches', async () => {
      assert.deepEqual((await preview('known', to('sorted', 1))).queues, ['one']);
      assertReport(await send('known', to('sorted', 1)), completed(1));
      assertReport(await send('blind', to('sorted', 0)), completed(1));
      await assert.rejects(send('known', to('sorted', 2)), /no queue would take it/);
      const dropped = await send('blind', to('sorted', 2));
      assertReport(dropped, { failed: 1 });
      assert.deepEqual(await drain('zero', 'one'), [1, 1]);

      const move = { queue: await filled(3), all: true, target: 'sorted' };
      await product.refuses('move', move, /drops what no selector matches/);
      const blind = await product.write('move', { ...move, connection: 'blind' });
      assert.deepEqual([blind.done, blind.unknown], [2, 1]);
      assert.deepEqual([await bodies(broker, move.queue), await drain('zero', 'one')], [['m2'], [1, 1]]);

      const bare = { ...move, connection: 'bare', queue: await filled(3) };
      assert.equal((await product.write('move', bare)).done, 2);
      assertReport(await product.write('move', bare), { skipped: 1 });
      assert.deepEqual([await bodies(broker, bare.queue), await drain('zero', 'one')], [['m2'], [1, 1]]);
    });

    it("does not take another producer's message for one that it sent", async () => {
      const { bulk } = JolokiaClient.prototype;
      JolokiaClient.prototype.bulk = async function (requests, ...rest) {
        if (requests.some(({ operation }) => operation?.startsWith('sendTextMessage')))
          await broker.send('one', 'other');
        return bulk.call(this, requests, ...rest);
      };
      const message = { address: 'sorted', body: { text: 'x' } };
      const report = await send('bare', message).finally(() => (JolokiaClient.prototype.bulk = bulk));
      assert.deepEqual([report.done, report.unknown, await drain('one')], [0, 1, [1]]);
    });

    it('never says that a cut step did not arrive there, and does say so of a plain queue', async () => {
      for (const [queue, fault, unknown] of [
        ['fan', 'after', 1],
        [await broker.newQueue(), 'before', 0],
      ]) {
        const cutter = closing(await startCutter(broker.ports.openwire, { isCommit }));
        const connections = [
          broker.connection({ broker: 'routed', brokerUrl: cutter.url(broker.brokerUrl), amqpUrl: undefined }),
        ];
        const own = writingProduct({ connections });
        cleanUps.push(() => own.dispose());
        void cutter.at('to-be-cut', fault);
        const { id: job } = await own.write('send', {
          queue,
          message: { messageId: 'own', body: { text: 'to-be-cut' } },
        });
        const report = await own.run('reconcileJob', { job });
        assert.deepEqual([report.done, report.unknown], [0, unknown], queue);
        assert.equal(await broker.count(queue), 0);
      }
      assert.deepEqual(await drain('fan.a', 'fan.b'), [1, 1]);
    });

    it('applies access rules to the queues behind it, or refuses where it cannot name them', async () => {
      const [queue, plain] = [await filled(1), await broker.newQueue()];
      for (const action of ['move', 'resubmit']) {
        const args = { queue, all: true, target: 'fan' };
        await product.refuses(action, { ...args, connection: 'ruled and known' }, /"send" access to fan\.b/);
        await product.refuses(action, { ...args, connection: 'ruled' }, /does not name.*"configFile"/);
      }
      await assert.rejects(send('ruled', to('fan')), /does not name/);
      assertReport(await product.write('move', { connection: 'ruled', queue, all: true, target: plain }), completed(1));
      assert.deepEqual(await drain(plain, 'fan.a', 'fan.b'), [1, 0, 0]);
    });

    it('removes no original on the word of a counter', async () => {
      await drain('zero');
      const source = await filled(1);
      const consumer = closing(await broker.hold('zero'));
      // The copy is consumed before the first look for it.
      const { bulk } = JolokiaClient.prototype;
      JolokiaClient.prototype.bulk = async function (requests, ...rest) {
        if (JSON.stringify(requests).includes('JMSDestination') && consumer.messages.length === 0) {
          await consumer.take(1);
          consumer.accept();
          await broker.waitForCount('zero', 0);
        }
        return bulk.call(this, requests, ...rest);
      };
      const report = await product
        .write('move', { connection: 'blind', queue: source, all: true, target: 'sorted' })
        .finally(() => (JolokiaClient.prototype.bulk = bulk));
      assert.deepEqual([report.done, report.unknown], [0, 1]);
      assert.deepEqual(await bodies(broker, source), names(1));
    });

    it('follows one that keeps a copy, and a chain to a queue that does not exist yet', async () => {
      assert.deepEqual((await preview('known', to('tapped'))).queues, ['tap', 'tapped']);
      assert.deepEqual((await preview('known', to('chain'))).queues, ['unborn']);
      assert.ok(!(await broker.queueNames()).includes('unborn'));
      const report = await send('known', to('chain'));
      assertReport(report, completed(1));
      assert.match(report.notes.join(' '), /Taken by unborn \(1\)/);
      assert.equal(await broker.count('unborn'), 1);
    });

    it('is explained by Diagnose, which without the file says what it cannot tell', async () => {
      assert.deepEqual(await findings({ queue: 'fan' }), {
        forwards: 'fan keeps nothing itself, and forwards to fan.a and fan.b.',
      });
      const { unchecked } = await product.run('diagnose', { connection: 'blind', queue: 'fan' });
      assert.match(unchecked.join(' '), /composite or virtual.*"configFile"/);
      assert.match((await preview('blind', to('fan'))).summary, /composite or virtual.*"configFile"/);
    });
  });

  it('sends to a virtual topic with its own prefix', async () => {
    const topic = await broker.createTopic('events.paid');
    const queues = [await broker.createQueue(`VTC.billing.${topic}`), await broker.createQueue(`VTC.mail.${topic}`)];
    for (const connection of ['known', 'blind']) {
      const route = await preview(connection, to(topic));
      assert.deepEqual([route.queues, route.complete], [queues, connection === 'known']);
      const report = await send(connection, to(topic));
      assertReport(report, completed(1));
      assert.ok(report.notes.includes(`Taken by ${queues[0]} (1) and ${queues[1]} (1).`), report.notes.join(' '));
      assert.ok(!('no-queue' in (await findings({ connection, address: topic }))));
      assert.deepEqual(await drain(...queues), [1, 1]);
    }
    // This broker's own list of virtual topics has replaced the default one.
    await broker.createQueue(`Consumer.a.${await broker.createTopic('VirtualTopic.x')}`);
    assert.deepEqual((await preview('known', to('VirtualTopic.x'))).queues, []);
  });

  it("says that a mirrored queue's messages reach the mirror's subscribers too", async () => {
    const [name, source] = [await broker.newQueue('watched'), await filled(1)];
    const subscription = await broker.subscribe(`${name}.mirror`, 'audit', 'copies');
    assert.deepEqual((await preview('known', to(name))).queues, ['copies', name]);
    assertReport(await send('known', to(name)), completed(1));
    assertReport(await product.write('move', { queue: source, all: true, target: name }), completed(1));
    assert.match(product.modal(), /also forwards to copies/);
    assert.deepEqual([await broker.count(name), await subscription.read('PendingQueueSize')], [2, 2]);
  });

  describe('dead-letter strategies', () => {
    for (const [kind, prefix, keeperOf] of [
      ['an individual queue with a suffix', 'own', (name) => `${name}_dead`],
      ['a shared queue with another name', 'shop', () => 'errors'],
    ]) {
      it(`finds and retries the dead letters in ${kind}`, async () => {
        const name = await broker.newQueue(prefix);
        const keeper = keeperOf(name);
        await broker.deadLetter(name, numbered(2));
        await broker.waitForCount(keeper, 2);
        const found = async (connection) => (await findings({ connection, queue: name }))['dead-lettered'];
        assert.equal(await found('blind'), `${keeper} holds 2 messages that failed in ${name}.`);
        // As a restart does.
        await broker.queue(keeper).write('DLQ', false);
        assert.equal(await found('known'), `${keeper} holds 2 messages that failed in ${name}.`);
        assertReport(await product.write('retry', { queue: keeper, all: true }), completed(2));
        assert.deepEqual(await bodies(broker, name), names(2));
      });
    }

    it('says where a strategy discards dead letters, or publishes them to a topic', async () => {
      const [lossy, loud] = [await broker.newQueue('lossy'), await broker.newQueue('loud')];
      const subscription = await broker.subscribe(`failed.${loud}`, 'audit', 'failures');
      for (const name of [lossy, loud]) await broker.deadLetter(name, numbered(1));
      assert.equal(await subscription.read('PendingQueueSize'), 1);
      assert.match((await findings({ queue: lossy }))['dead-letters-not-kept'], /are discarded/);
      assert.match((await findings({ queue: loud }))['dead-letters-not-kept'], new RegExp(`topic failed.${loud}\\.$`));
    });
  });

  describe('page sizes', () => {
    it('names maxPageSize where it starves a consumer, and releases nothing by looking', async () => {
      const name = await filled(255, 'picky');
      const consumer = closing(await broker.hold(name, 0, { selector: 'n >= 250' }));
      consumer.receiver.add_credit(10);
      const unloaded = () => broker.queue(name).exec('cursorSize()');
      await eventually(async () => assert.equal(await unloaded(), 55));
      for (const connection of ['known', 'bare']) {
        const found = await findings({ connection, queue: name });
        assert.deepEqual(Object.keys(found), ['consumer-starved']);
        assert.match(found['consumer-starved'], /first 200 messages.*maxPageSize of 200.*other 55/);
      }
      assert.deepEqual([await unloaded(), consumer.messages.length], [55, 0]);
      await broker.rows(name);
      await eventually(() => assert.equal(consumer.messages.length, 5));
    });

    it('reads and repairs past small pages, or says which setting stopped it', async () => {
      const [name, target] = [await filled(60, 'small'), await broker.newQueue('target')];
      const head = await product.run('count', { connection: 'bare', queue: name, selector: 'n >= 55' });
      assert.equal(head.complete, false);
      assert.match(head.reason, /20 of 60 examined.*maxBrowsePageSize/);
      assertReport(await product.write('move', { queue: name, selector: 'n >= 55', target }), completed(5));
      assert.deepEqual(await bodies(broker, target), names(5, 55));
      assert.equal((await product.refsOf(name)).length, 55);
    });
  });

  describe('suppressMBean', () => {
    const connection = 'lean';

    it('says that consumers are hidden, and leaves alone what they hold', async () => {
      const name = await lean.newQueue('held');
      await lean.sendStomp(`/queue/${name}`, names(3));
      const { messages } = await listenOnLean(`/queue/${name}`);
      await eventually(() => assert.equal(messages.length, 1));
      await assert.rejects(product.run('listConsumers', { connection, queue: name }), /suppressMBean/);
      assert.match((await product.run('diagnose', { connection, queue: name })).reason, /suppressMBean/);
      assertReport(await send(connection, to(name)), completed(1));
      assertReport(await product.write('delete', { connection, queue: name, all: true }), completed(3));
      assert.deepEqual(
        (await lean.rows(name)).map(({ Text }) => Text),
        ['m0'],
      );
    });

    it('sends to a topic whose subscribers are hidden', async () => {
      const topic = await lean.createTopic(lean.unique('news'));
      const subscriber = await listenOnLean(`/topic/${topic}`);
      assert.equal((await preview(connection, to(topic))).complete, false);
      assertReport(await send(connection, to(topic)), completed(1));
      await eventually(() => assert.equal(subscriber.messages.length, 1));
    });

    it('calls the list of queues partial where some are hidden', async () => {
      await lean.sendStomp('/queue/secret.plans', 'x');
      const { complete, reason } = await product.run('listQueues', { connection });
      assert.equal(complete, false);
      assert.match(reason, /cannot list 1 queue.*suppressMBean/);
      await assert.rejects(product.run('browse', { connection, queue: 'secret.plans' }), /suppressMBean/);
      assert.equal((await product.run('search', { connection, queues: ['*'], term: 'x' })).complete, false);
    });
  });
});
