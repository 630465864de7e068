/** A Classic broker with TLS, permissions, small frames and the policies that make a careless client do harm. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import net from 'node:net';
import path from 'node:path';
import { classicDriver } from '../../../../src/brokers/classic/driver.ts';
import { freePorts } from '../../../../src/features/lab/freePorts.ts';
import { certificate, packPkcs12 } from '../../../support/certificates.js';
import { sharedClassic, startClassic } from '../../../support/classic.js';
import { connectionsFor } from '../../../support/connections.js';
import { eventually } from '../../../support/eventually.js';
import { consumeWithJava, deadLetterWithJava } from '../../../support/javaClient.js';
import { scratchFolder } from '../../../support/paths.js';
import { startProxy } from '../../../support/tcpProxy.js';
import { stompSession } from '../../../support/textProtocols.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertReport, names, writingProduct } from '../../../support/writes.js';

const passphrase = 'changeit';
const reader = { amqpUser: 'reader', amqpPassword: 'may-only-read' };
const policies = `<policyEntry queue="marked.>" persistJMSRedelivered="true"/>
  <policyEntry queue="full.>" memoryLimit="100 kb"><pendingQueuePolicy><vmQueueCursor/></pendingQueuePolicy></policyEntry>`;

/** These jars lack the broker's own class for a group. */
const groupClass = 'com.sun.security.auth.UserPrincipal';
const member = (user) =>
  `<entry key="${user}"><set><bean class="${groupClass}"><constructor-arg value="${user}s"/></bean></set></entry>`;
const users = `<bean id="groups" class="java.util.HashMap">
  <constructor-arg><map>${member('admin')}${member('reader')}</map></constructor-arg>
</bean>`;
const permissions = `<authorizationPlugin><map><authorizationMap><authorizationEntries>
  <authorizationEntry groupClass="${groupClass}" queue=">" read="admins" write="admins" admin="admins"/>
  <authorizationEntry groupClass="${groupClass}" queue="open.>" read="admins,readers" write="admins" admin="admins"/>
  <authorizationEntry groupClass="${groupClass}" topic=">" read="admins" write="admins" admin="admins"/>
  <authorizationEntry groupClass="${groupClass}" topic="ActiveMQ.Advisory.>" read="admins,readers" write="admins,readers" admin="admins,readers"/>
</authorizationEntries></authorizationMap></map></authorizationPlugin>`;

describe("Classic's OpenWire port", () => {
  let broker, folder, urls;
  const cleanUps = [];
  before(async () => {
    folder = await scratchFolder('certificates');
    const issuer = certificate(folder, 'ca');
    certificate(folder, 'stranger', { issuer: certificate(folder, 'other-ca') });
    await packPkcs12(folder, passphrase, [
      issuer,
      ...['server', 'client'].map((name) => certificate(folder, name, { issuer })),
    ]);
    const [tls, strict] = await freePorts(2);
    urls = { tls: `ssl://127.0.0.1:${tls}`, strict: `tcp://127.0.0.1:${strict}` };
    const limits = 'wireFormat.maxFrameSize=50000&amp;wireFormat.maxInactivityDuration=1500';
    const connectors = `<transportConnector name="tls" uri="${urls.tls}?needClientAuth=true"/>
      <transportConnector name="strict" uri="${urls.strict}?${limits}"/>`;
    const jvmArgs = Object.entries({ key: 'server', trust: 'ca' }).flatMap(([store, name]) => [
      `-Djavax.net.ssl.${store}Store=${path.join(folder, `${name}.p12`)}`,
      `-Djavax.net.ssl.${store}StorePassword=${passphrase}`,
    ]);
    const edit = (xml) =>
      xml
        .replace(/<bean id="groups".*/, users)
        .replace('<entry key="admin" value', `<entry key="reader" value="${reader.amqpPassword}"/>$&`)
        .replace('</plugins>', `${permissions}$&`)
        .replace('</transportConnectors>', `${connectors}$&`);
    [broker] = await Promise.all([startClassic({ policies, jvmArgs, edit, without: ['amqp'] }), buildWorker()]);
  });
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });
  after(() => Promise.all([broker?.stop(), rm(folder, { recursive: true, force: true })]));

  const fileWith = (changes) => ({ connections: [broker.connection({ brokerUrl: broker.brokerUrl, ...changes })] });
  function productWith(changes, options) {
    const product = writingProduct(fileWith(changes), { folder, ...options });
    cleanUps.push(() => product.dispose());
    return product;
  }
  async function check(changes, options) {
    const stack = connectionsFor(fileWith(changes), [classicDriver], undefined, { folder, ...options });
    cleanUps.push(() => stack.dispose());
    const caller = { signal: new AbortController().signal, interactive: false };
    return (await stack.test(stack.registry.list()[0], caller)).nodes[0].messaging;
  }
  async function filled(messages, prefix = 'orders') {
    const queue = await broker.newQueue(prefix);
    await broker.sendOpenWire(queue, messages);
    return queue;
  }
  const takeAll = async (queue) => consumeWithJava(broker, 'openwire', queue, await broker.count(queue));
  const bodiesOn = async (queue) => (await takeAll(queue)).map(({ body }) => body);
  const tls = { ca: 'ca.pem', cert: 'client.pem', key: 'client.key' };

  describe('connecting', () => {
    it('reads and moves messages over TLS with a client certificate', async () => {
      const [queue, target] = [await filled(names(3)), await broker.newQueue('target')];
      const product = productWith({ brokerUrl: urls.tls, tls });
      assertReport(await product.write('move', { queue, all: true, target }), { status: 'completed', done: 3 });
      assert.deepEqual(await bodiesOn(target), names(3));
    });

    it('says what is wrong with a certificate or with the scheme', async () => {
      for (const [changes, problem] of [
        [{ brokerUrl: urls.tls, tls: { ...tls, ca: 'other-ca.pem' } }, /not trusted.*"tls.ca"/],
        [{ brokerUrl: urls.tls, tls: { ca: 'ca.pem' } }, /client certificate/],
        [{ brokerUrl: urls.tls, tls: { ...tls, cert: 'stranger.pem', key: 'stranger.key' } }, /client certificate/],
        [{ brokerUrl: urls.tls.replace('ssl', 'tcp') }, /ssl:\/\/|TLS/],
        // Classic hangs up on a TLS greeting, and may do so before it has sent its own. Only that shows it has no TLS.
        [
          { brokerUrl: broker.brokerUrl.replace('tcp', 'ssl'), tls },
          /does not speak TLS.*tcp:\/\/|closed the connection.*this port has TLS/,
        ],
      ]) {
        const { status, message } = await check(changes);
        assert.equal(status, 'failed');
        assert.match(message, problem);
      }
    });

    it('tries a wrong password once, and shows it nowhere', async () => {
      const [queue, amqpPassword] = [await filled('x'), 'not-the-password'];
      const proxy = await startProxy(broker.ports.openwire);
      cleanUps.push(proxy.close);
      const product = productWith({ brokerUrl: proxy.url(broker.brokerUrl), amqpUser: 'admin', amqpPassword });
      for (let times = 0; times < 2; times++) {
        const error = await product.run('browse', { queue }).catch((error) => error);
        assert.equal(error.kind, 'login');
        assert.ok(![error.message, ...product.logged].join().includes(amqpPassword));
      }
      assert.equal(proxy.connections, 1);
    });

    it('names the permission that is missing, and changes nothing', async () => {
      const [queue, closed] = [await filled(names(2), 'open'), await filled('x')];
      const product = productWith(reader);
      await assert.rejects(product.run('browse', { queue: closed }), {
        kind: 'not-permitted',
        message: /to read from/,
      });
      const report = await product.write('move', { queue, all: true, target: closed });
      assert.equal(report.done + report.unknown, 0);
      assert.match(report.items[0].reason, /not authorized to write to/);
      assert.deepEqual([await bodiesOn(queue), await bodiesOn(closed)], [names(2), ['x']]);
    });

    it('lists scheduled messages without their bodies for a user who may not ask the scheduler', async () => {
      const queue = await filled({ text: 'x', properties: { AMQ_SCHEDULED_DELAY: 3_600_000n } }, 'open');
      const product = productWith(reader);
      const [{ ref }] = (await product.run('listScheduled', { queue })).rows;
      assertReport(await product.write('cancelScheduled', { queue, refs: [ref], safetyCopy: false }), { done: 1 });
    });

    it('gives up on a port that stays silent, and explains one that is closed or speaks something else', async () => {
      const silent = net.createServer((socket) => socket.resume().on('error', () => undefined));
      await once(silent.listen(0, '127.0.0.1'), 'listening');
      const brokerUrl = `tcp://127.0.0.1:${silent.address().port}`;
      assert.match((await check({ brokerUrl }, { timeoutMs: 2000 })).message, /did not answer within 2 s.*"brokerUrl"/);
      await once(silent.close(), 'close');
      assert.match((await check({ brokerUrl })).message, /was refused/);
      const stomp = await check({ brokerUrl: `tcp://127.0.0.1:${broker.ports.stomp}` }, { timeoutMs: 2000 });
      assert.match(stomp.message, /OpenWire/);
      assert.equal(stomp.status, 'failed');
    });

    it('gives up on a broker that falls silent, and dials afresh for the next read', async () => {
      const [queue, proxy] = [await filled(names(2)), await startProxy(broker.ports.openwire)];
      cleanUps.push(proxy.close);
      const product = productWith({ brokerUrl: proxy.url(broker.brokerUrl) }, { timeoutMs: 2000 });
      await product.refsOf(queue);
      proxy.stall();
      await assert.rejects(product.refsOf(queue), { kind: 'timeout' });
      proxy.resume();
      assert.equal((await product.refsOf(queue)).length, 2);
    });

    it('keeps an idle connection alive', async () => {
      const [queue, proxy] = [await filled('x'), await startProxy(new URL(urls.strict).port)];
      cleanUps.push(proxy.close);
      const product = productWith({ brokerUrl: proxy.url(urls.strict) });
      await product.refsOf(queue);
      const [before, keepAliveBytes] = [proxy.bytesUp, 10];
      // Twelve take four times the silence that this port allows.
      await eventually(() => assert.ok(proxy.bytesUp >= before + 12 * keepAliveBytes));
      await product.refsOf(queue);
      assert.equal(proxy.connections, 1);
    });

    it('refuses a port that leads to another broker', async () => {
      const [queue, other] = [await filled('x'), await sharedClassic()];
      const product = productWith({ brokerUrl: other.brokerUrl, amqpUser: other.user, amqpPassword: other.password });
      await assert.rejects(product.run('browse', { queue }), { kind: 'unsafe', message: /another broker/ });
      assert.ok(!(await other.queueNames()).includes(queue));
    });
  });

  describe('a message that is too large for a frame', () => {
    const large = 'x'.repeat(60_000);

    it('is not moved, and the setting is named', async () => {
      const [queue, target] = [await filled(['a', large]), await broker.newQueue('target')];
      const report = await productWith({ brokerUrl: urls.strict }).write('move', { queue, all: true, target });
      assert.match(report.items.at(-1).reason, /maxFrameSize/);
      assert.equal(report.unknown, 0);
      assert.deepEqual([...(await bodiesOn(target)), ...(await bodiesOn(queue))], ['a', large]);
    });

    it('is named in the preview of a delete, whose undo could not put it back', async () => {
      const [queue, product] = [await filled(['a', large]), productWith({ brokerUrl: urls.strict })];
      await product.write('delete', { queue, all: true });
      assert.match(product.modal(), /1 message .*maxFrameSize/);
    });
  });

  it('marks one message only where persistJMSRedelivered is set, and lists the queue through management', async () => {
    const [queue, product] = [await filled(names(450), 'marked'), productWith()];
    assert.equal((await product.run('browse', { queue })).rows.length, 50);
    const found = await product.run('search', { queues: [queue], term: 'm399' });
    assert.deepEqual([found.hits.length, found.scanned, found.complete], [1, 400, false]);
    assert.match(JSON.stringify(found), /persistJMSRedelivered/);
    assert.deepEqual(
      (await takeAll(queue)).filter(({ redelivered }) => redelivered).map(({ body }) => body),
      ['m0'],
    );
  });

  it('marks no message as it retries to such a queue', async () => {
    const [origin, queue] = [await broker.newQueue('marked'), 'ActiveMQ.DLQ'];
    await deadLetterWithJava(broker, 'openwire', origin, names(40));
    await broker.waitForCount(queue, 40);
    assertReport(await productWith().write('retry', { queue, all: true }), { status: 'completed', done: 40 });
    const seen = await takeAll(origin);
    assert.deepEqual(
      [seen.map(({ body }) => body), seen.filter(({ redelivered }) => redelivered).length],
      [names(40), 0],
    );
  });

  it('notices persistJMSRedelivered on a queue that has a consumer too', async () => {
    const [queue, stomp] = [await filled(names(10), 'marked'), await stompSession(broker)];
    await stomp.ask('SUBSCRIBE', { id: 1, destination: `/queue/${queue}`, selector: 'other = 1' });
    assert.equal((await productWith().refsOf(queue).finally(stomp.close)).length, 10);
    assert.equal((await takeAll(queue)).filter(({ redelivered }) => redelivered).length, 2);
  });

  it('loses and doubles nothing where the target is full', async () => {
    const texts = names(30).map((name) => name.padEnd(20_000, '.'));
    const [queue, target] = [await filled(texts), await broker.newQueue('full')];
    const product = productWith({}, { timeoutMs: 2000 });
    const report = await product.write('move', { queue, all: true, target });
    assert.deepEqual([report.status, report.unknown], ['partial', 0]);
    assert.match(JSON.stringify(report), /holding its producers back/);
    const moved = await bodiesOn(target);
    await eventually(async () => assert.equal(await broker.queue(target).read('MemoryUsageByteCount'), 0));
    assert.deepEqual([moved.length, await broker.count(target)], [report.done, 0]);
    assert.deepEqual([...moved, ...(await bodiesOn(queue))], texts);
  });
});
