import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import {
  eventually,
  freePorts,
  sharedBroker,
  startBroker,
  startProxy,
  types,
  unique,
} from '../../../support/brokers.js';
import { certificate, packPkcs12 } from '../../../support/certificates.js';
import { browseWithJava } from '../../../support/javaClient.js';
import { scratchFolder } from '../../../support/paths.js';
import { startCutter } from '../../../support/requestCutter.js';
import { linesOf } from '../../../support/searching.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertReport, bodies, names, numbered, writingProduct } from '../../../support/writes.js';

const passphrase = 'store-secret';

describe('the ports of an Artemis broker', () => {
  let broker, folder, amqpOnly, coreOnly, secure, queue;
  const closing = [];

  before(async () => {
    folder = await scratchFolder('certificates');
    const [issuer, stranger] = [certificate(folder, 'ca'), certificate(folder, 'other-ca')];
    const server = certificate(folder, 'server', { issuer, hosts: ['127.0.0.1'] });
    certificate(folder, 'stranger', { issuer: stranger });
    await packPkcs12(folder, passphrase, [issuer, server, certificate(folder, 'client', { issuer })]);
    const keys = `keyStorePath=server.p12;keyStorePassword=${passphrase};trustStorePath=ca.p12;trustStorePassword=${passphrase}`;
    const [amqp, management, ...more] = await freePorts(5);
    [amqpOnly, coreOnly, secure] = more;
    const acceptor = (port, options) =>
      `<acceptor name="p${port}">tcp://127.0.0.1:${port}?securityDomain=activemq;${options}</acceptor>`;
    [broker] = await Promise.all([
      startBroker({
        ports: { amqp, management },
        retention: false,
        acceptors:
          acceptor(amqpOnly, 'protocols=AMQP') +
          acceptor(coreOnly, 'protocols=CORE;anycastPrefix=jms.queue.') +
          acceptor(secure, `sslEnabled=true;needClientAuth=true;${keys}`),
        files: Object.fromEntries(
          ['server.p12', 'ca.p12'].map((name) => [name, readFileSync(path.join(folder, name))]),
        ),
      }),
      buildWorker(),
    ]);
  });
  beforeEach(async () => {
    queue = await broker.newQueue('mixed');
    await broker.sendCore(queue, ['core pin 1', 'core pin 2']);
    await broker.send(queue, { message_id: 'a', body: 'amqp pin' });
  });
  afterEach(() => Promise.all(closing.splice(0).map((close) => close())));
  after(() => broker?.stop());

  async function proxyTo(port) {
    const proxy = await startProxy(port);
    closing.push(proxy.close);
    return proxy;
  }

  function connect(urls, options) {
    const connection = broker.connection({ amqpUrl: undefined, ...urls });
    const product = writingProduct({ connections: [connection] }, { folder, ...options });
    closing.push(product.dispose);
    const { connections, registry } = product.engine;
    return Object.assign(product, {
      search: (more) => product.run('search', { queues: [queue], term: 'pin', ...more }),
      open: async (at, more) => product.run('openMessage', { queue, ref: (await product.refsOf(queue))[at], ...more }),
      test: async () => (await connections.test(registry.list()[0], product.caller)).nodes[0].messaging,
    });
  }

  async function exported(product, more) {
    const file = `${unique('out')}.messages.jsonl`;
    const result = await product.run('export', { queue, file, ...more });
    return { ...result, lines: (await linesOf(product, file)).map(({ protocol, body }) => `${protocol} ${body.text}`) };
  }

  it('leave no scratch queue behind a restore that loses management on its way past a divert', async () => {
    const management = await startCutter(broker.ports.management);
    closing.push(management.close);
    const managementUrl = management.url(broker.managementUrl);
    for (const urls of [{ amqpUrl: `amqp://127.0.0.1:${amqpOnly}` }, { brokerUrl: broker.brokerUrl }]) {
      const product = connect({ ...urls, managementUrl });
      const own = await broker.newQueue('prices', { routingType: 'multicast' });
      const marked = () => ({ message_annotations: { 'x-opt-jms-dest': types.wrap_byte(1) } });
      await broker.send(own, numbered(3, marked), { multicast: true });
      await broker.createDivert({ address: own, forwardingAddress: queue, exclusive: true });
      const { id: job } = await product.write('purge', { queue: own });
      const addresses = async () => (await broker.read('AddressNames')).sort();
      const before = await addresses();
      void management.at('copyMessage(long,java.lang.String)","arguments', 'before').then(management.down);
      assertReport(await product.write('restore', { job }), { unknown: 3 });
      await eventually(async () => assert.deepEqual(await addresses(), before));
      management.up();
      assertReport(await connect(urls, { storage: product.storage }).write('restore', { job }), { done: 3 });
      assert.deepEqual([await bodies(broker, own), await broker.count(queue)], [names(3), 3]);
    }
  });

  for (const key of ['amqpUrl', 'brokerUrl']) {
    it(`serve both protocols by "${key}" alone, with no question`, async () => {
      const product = connect({ [key]: broker[key] });
      const { lines, complete } = await exported(product, { quiet: false });
      assert.deepEqual([lines, complete], [['jms core pin 1', 'jms core pin 2', 'amqp amqp pin'], true]);
      assert.deepEqual(product.confirmations, []);
      const { ports, missing } = await product.test();
      assert.deepEqual(
        [ports, missing],
        [[{ place: `127.0.0.1:${broker.ports.core}`, protocols: ['Core', 'AMQP'] }], undefined],
      );
    });
  }

  it('serve one protocol each, where the connection names both', async () => {
    const product = connect({ amqpUrl: `amqp://127.0.0.1:${amqpOnly}`, brokerUrl: `tcp://127.0.0.1:${coreOnly}` });
    const { hits, complete } = await product.search();
    assert.deepEqual([hits.length, complete], [3, true]);
    assert.match(
      (await product.test()).message,
      new RegExp(`:${coreOnly} serves Core\\..*:${amqpOnly} serves AMQP\\.$`),
    );
  });

  it('do for Core messages where one serves Core alone, and name "amqpUrl" for the rest', async () => {
    const product = connect({ brokerUrl: `tcp://127.0.0.1:${coreOnly}` });
    const { lines, complete, reason } = await exported(product, { quiet: false });
    assert.deepEqual([lines, complete, product.confirmations], [['jms core pin 1', 'jms core pin 2'], false, []]);
    assert.match(reason, /^1 message stored as AMQP was left out\..*serves Core, but not AMQP.*"amqpUrl"/);

    const removal = await product.write('delete', { queue, refs: (await product.refsOf(queue)).slice(0, 1) });
    assertReport(await product.write('restore', { job: removal.id }), { status: 'completed', done: 1 });
    assertReport(await product.write('send', { queue, message: { body: { text: 'new' } } }), {
      status: 'completed',
      done: 1,
    });
    assert.deepEqual(
      (await browseWithJava(broker, 'core', queue, 4)).map(({ body }) => body),
      ['core pin 2', 'amqp pin', 'core pin 1', 'new'],
    );
    const { status, missing } = await product.test();
    assert.deepEqual([status, /"amqpUrl"/.test(missing)], ['ok', true]);
  });

  it('give a queue its own Core messages where an acceptor would take a prefix off its name', async () => {
    const product = connect({ brokerUrl: `tcp://127.0.0.1:${coreOnly}` });
    const absent = unique('absent');
    for (const name of [`jms.queue.${queue}`, `jms.queue.${absent}`]) {
      await broker.sendStomp(await broker.createQueue(name), [{ body: 'own' }]);
      await broker.waitForCount(name, 1);
      assert.deepEqual((await exported(product, { queue: name })).lines, ['jms own']);
    }
    assert.ok(!(await broker.read('QueueNames')).includes(absent));
  });

  describe('where one serves AMQP alone', () => {
    const urls = () => ({ amqpUrl: `amqp://127.0.0.1:${amqpOnly}` });
    const leftOut = /2 messages stored as Core were left out\..*serves AMQP, but not Core.*"brokerUrl"/;

    it('try Core once, leave its messages out, say so, and ask once', async () => {
      const proxy = await proxyTo(amqpOnly);
      const product = connect({ amqpUrl: proxy.url(broker.amqpUrl) }, { onConfirm: () => 'Leave Them Out' });
      const quiet = await product.search();
      assert.deepEqual([quiet.hits.length, quiet.complete, product.confirmations], [1, false, []]);
      assert.match(quiet.reason, leftOut);

      assert.match((await product.search({ quiet: false })).reason, leftOut);
      const { lines, reason } = await exported(product, { quiet: false });
      assert.deepEqual(lines, ['amqp amqp pin']);
      assert.match(reason, leftOut);
      await product.open(0, { quiet: false });
      assert.deepEqual(
        product.confirmations.map(({ buttons }) => buttons),
        [['Read Them', 'Leave Them Out']],
      );
      assert.match(product.confirmations[0].detail, /"brokerUrl"/);
      assert.equal(proxy.greetings.filter((greeting) => greeting === 'ARTEMIS').length, 1);

      const { status, missing } = await product.test();
      assert.deepEqual([status, /"brokerUrl"/.test(missing)], ['ok', true]);
    });

    it('delete no Core message that they could not copy', async () => {
      const product = connect(urls());
      const said = await product.write('delete', { queue, all: true, safetyCopy: true }).then(
        ({ items }) => items.map(({ reason }) => reason).join(),
        ({ message }) => message,
      );
      assert.match(said, /"brokerUrl"/);
      assert.deepEqual(
        (await browseWithJava(broker, 'core', queue, 2)).map(({ body }) => body),
        ['core pin 1', 'core pin 2'],
      );
    });

    it('ask once for reads that start together, convert after a yes, and remember it in another window', async () => {
      const product = connect(urls());
      const [found, opened] = await Promise.all([product.search({ quiet: false }), product.open(1, { quiet: false })]);
      assert.deepEqual([found.hits.length, found.complete, opened.body.text], [3, true, 'core pin 2']);
      assert.equal(product.confirmations.length, 1);
      const later = connect(urls(), { state: product.state });
      const { lines, complete } = await exported(later);
      assert.deepEqual(
        [lines.map((line) => line.slice(-5)), complete, later.confirmations],
        [['pin 1', 'pin 2', 'p pin'], true, []],
      );
    });

    it('ask nothing for a queue of AMQP messages', async () => {
      await broker.consume(queue, 2);
      await broker.waitForCount(queue, 1);
      const product = connect(urls());
      assert.equal((await product.search({ quiet: false })).complete, true);
      assert.deepEqual(product.confirmations, []);
    });

    it('time out by name where "brokerUrl" names it, and convert nothing', async () => {
      const product = connect({ brokerUrl: `tcp://127.0.0.1:${amqpOnly}` }, { timeoutMs: 2000 });
      const silent = new RegExp(
        `Core port 127.0.0.1:${amqpOnly} accepted the connection but did not answer.*"brokerUrl"`,
      );
      const [{ kind, message }] = await Promise.all([
        product.test(),
        assert.rejects(product.open(0), { kind: 'timeout', message: silent }),
      ]);
      assert.equal(kind, 'timeout');
      assert.match(message, silent);
    });
  });

  describe('where one has TLS and wants a client certificate', () => {
    const pem = { ca: 'ca.pem', cert: 'client.pem', key: 'client.key' };
    const brokerUrl = () => `ssl://127.0.0.1:${secure}`;

    it('work with PEM and with PKCS#12, by either key, in a search too', async () => {
      for (const urls of [
        { brokerUrl: brokerUrl(), tls: pem },
        { amqpUrl: `amqps://127.0.0.1:${secure}`, tls: { ca: 'ca.pem', pfx: 'client.p12', passphrase } },
      ]) {
        const product = connect(urls);
        const { hits, complete } = await product.search();
        assert.deepEqual([hits.length, complete, (await product.open(0)).protocol], [3, true, 'jms']);
        assert.deepEqual((await product.test()).ports[0].protocols, ['Core', 'AMQP']);
      }
    });

    it('tell trust, host name, client certificate and a wrong scheme apart', async () => {
      const cases = [
        [{ tls: { ...pem, ca: 'other-ca.pem' } }, 'certificate-trust', /"tls.ca"/],
        [{ tls: pem, brokerUrl: `ssl://localhost:${secure}` }, 'certificate-host', /localhost/],
        [{ tls: { ca: 'ca.pem' } }, 'certificate-client', /client certificate/],
        [{ tls: { ...pem, cert: 'stranger.pem', key: 'stranger.key' } }, 'certificate-client', /client certificate/],
        [{ brokerUrl: `tcp://127.0.0.1:${secure}` }, /unreachable|unexpected-reply/, /ssl:\/\/|without TLS/],
      ];
      for (const [changes, kind, message] of cases) {
        const product = connect({ brokerUrl: brokerUrl(), ...changes });
        const expected = { kind: new RegExp(kind), message };
        await assert.rejects(product.open(0), expected);
        const check = await product.test();
        assert.match(check.kind, expected.kind);
        assert.match(check.message, message);
      }
    });
  });

  it('get a wrong password once, whichever protocol the next read needs, and again from Test Connection', async () => {
    const proxy = await proxyTo(broker.ports.core);
    const product = connect({
      brokerUrl: proxy.url(broker.brokerUrl),
      amqpUser: unique('nobody'),
      amqpPassword: 'wrong',
    });
    const refused = { kind: 'login', message: /Core port .* refused the login of nobody.*"amqpUser"/ };
    for (const at of [0, 0, 2]) await assert.rejects(product.open(at), refused);
    assert.match((await product.search()).reason, refused.message);
    assert.equal(proxy.connections, 1);
    assert.deepEqual([(await product.test()).kind, proxy.connections], ['login', 2]);
  });

  it('are named when they refuse, speak HTTP, or lead to another broker', async () => {
    const [[closed], other] = await Promise.all([freePorts(1), sharedBroker('2.44')]);
    const failure = async (urls) => {
      const { kind, message } = await connect(urls, { timeoutMs: 2000 }).test();
      return `${kind} ${message}`;
    };
    assert.match(await failure({ brokerUrl: `tcp://127.0.0.1:${closed}` }), new RegExp(`^refused .*:${closed} `));
    const http = broker.ports.management;
    assert.match(await failure({ brokerUrl: `tcp://127.0.0.1:${http}` }), new RegExp(`:${http} .*Core`));
    assert.match(
      await failure({ brokerUrl: other.brokerUrl, amqpUser: other.user, amqpPassword: other.password }),
      /^unsafe .*another broker.*"brokerUrl"/,
    );
  });
});
