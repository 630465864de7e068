import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { TLSSocket } from 'node:tls';
import { artemisDriver } from '../../../src/brokers/artemis/driver.ts';
import { connectJolokia } from '../../../src/brokers/artemis/jolokiaManagement.ts';
import {
  allVersions,
  eventually,
  freePorts,
  sharedBroker,
  startBroker,
  startProxy,
  unique,
} from '../../support/brokers.js';
import { certificate, packPkcs12 } from '../../support/certificates.js';
import { connectionsFor } from '../../support/connections.js';
import { forwardProxy, reverseProxy } from '../../support/httpServers.js';
import { scratchFolder } from '../../support/paths.js';
import { productFor } from '../../support/product.js';
import { startReplicatedPair } from '../../support/replicatedPair.js';

const quiet = { signal: new AbortController().signal, interactive: false };
const interactive = { ...quiet, interactive: true };

describe('connecting', () => {
  let folder;
  const cleanUps = [];
  before(async () => (folder = await scratchFolder('certificates')));
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  const closing = (server) => (cleanUps.push(() => server.close()), server);

  function connect(entry, options) {
    const stack = connectionsFor({ connections: [{ ...entry, name: 'it' }] }, [artemisDriver], undefined, {
      folder,
      timeoutMs: 60_000,
      ...options,
    });
    cleanUps.push(stack.dispose);
    const profile = stack.registry.byName('it');
    return {
      ...stack,
      profile,
      session: (caller = quiet, node) => stack.sessions.use(profile, node, caller, async (session) => session),
      check: async (caller = quiet) => (await stack.test(profile, caller)).nodes[0],
    };
  }

  for (const version of allVersions) {
    it(`reaches both sides of ${version} under the stock Origin policy`, async () => {
      const broker = await sharedBroker(version);
      const { management, messaging } = await connect(broker.connection()).check();
      assert.deepEqual([management.status, messaging.status], ['ok', 'ok']);
      assert.ok(management.message.includes(version));
    });

    it(`sends a wrong password to ${version} once`, async () => {
      const broker = await sharedBroker(version);
      const proxy = closing(await reverseProxy(broker.ports.management, ''));
      // A user of its own, since the console holds off a user after a few failures.
      const { session } = connect({
        managementUrl: proxy.url + new URL(broker.managementUrl).pathname,
        user: unique('nobody'),
        password: 'wrong',
      });
      const refused = (caller) =>
        assert.rejects(session(caller), { kind: 'login', message: /refused the login of "nobody.*Sign In/ });
      await Promise.all([refused(quiet), refused(quiet)]);
      await refused(interactive);
      assert.equal(proxy.requests.length, 1);
    });
  }

  it('takes localhost for 127.0.0.1 in the Origin rule of the stock distribution', async () => {
    const broker = await sharedBroker('2.40');
    const managementUrl = `http://localhost:${broker.ports.management}/console/artemis/queues?tab=1#top`;
    assert.equal(
      (await connect(broker.connection({ managementUrl })).session()).identity.id,
      await broker.read('NodeID'),
    );
  });

  it('names the Origin rule, not the password, when the console refuses the origin', async () => {
    const broker = await sharedBroker('2.40');
    await assert.rejects(connect(broker.connection({ origin: 'http://other.test' })).session(), { kind: 'origin' });
  });

  it('asks for a user and password when the console wants them, and keeps them', async () => {
    const { managementUrl, user, password } = await sharedBroker('2.40');
    const first = connect({ managementUrl }, { answers: [user, password] });
    await assert.rejects(first.session(), { kind: 'login', message: /needs a login/ });
    await first.session(interactive);
    assert.equal((await connect({ managementUrl }, { secrets: first.secrets }).session()).endpoint.login.user, user);
  });

  it('finds Jolokia behind a proxy that ends TLS under a prefix, or lists the paths tried', async () => {
    const broker = await sharedBroker('2.40');
    const issuer = certificate(folder, 'edge-ca');
    const { cert, key } = certificate(folder, 'edge', { issuer });
    const proxy = closing(await reverseProxy(broker.ports.management, '/mq', { cert, key }));
    const through = (page) =>
      connect(broker.connection({ managementUrl: proxy.url + page, tls: { ca: 'edge-ca.pem' } })).session();
    for (const page of [
      '/mq/',
      '/mq/console/auth/login',
      '/mq/console/artemis?nid=root#queues',
      '/mq/console/jolokia',
    ]) {
      assert.equal((await through(page)).identity.id, await broker.read('NodeID'), page);
    }
    await assert.rejects(through('/other/'), {
      kind: 'not-management',
      message: /Tried \/other\/console\/jolokia\/ \(HTTP 404\), \/other\/jolokia\//,
    });
  });

  it('goes through the configured proxy', async () => {
    const broker = await sharedBroker('2.57');
    const proxy = closing(await forwardProxy(broker.ports.management));
    const { user, password } = broker;
    const options = { proxy: { url: proxy.url, noProxy: [], authorization: 'Basic cDpx' } };
    const { identity } = await connect(
      { managementUrl: 'http://mq.test:8161/jolokia', user, password },
      options,
    ).session();
    assert.equal(identity.id, await broker.read('NodeID'));
    assert.equal(proxy.requests[0].headers['proxy-authorization'], 'Basic cDpx');
  });

  it('explains a messaging port that was given as the management URL', async () => {
    const broker = await sharedBroker('2.57');
    const { management } = await connect(
      broker.connection({ managementUrl: `http://127.0.0.1:${broker.ports.amqp}` }),
      { timeoutMs: 5000 },
    ).check();
    assert.equal(management.status, 'failed');
    assert.match(management.message, new RegExp(`:${broker.ports.amqp} .*port`));
  });

  it('times out on a silent AMQP port by name, can be cancelled, and keeps management working', async () => {
    const broker = await sharedBroker('2.57');
    const proxy = closing(await startProxy(broker.ports.amqp));
    proxy.stall();
    const stack = connect(broker.connection({ amqpUrl: proxy.url(broker.amqpUrl) }), { timeoutMs: 5000 });
    const stop = new AbortController();
    const waiting = stack.check({ ...quiet, signal: stop.signal });
    await eventually(() => assert.equal(proxy.connections, 1));
    stop.abort();
    await assert.rejects(waiting, { kind: 'cancelled' });

    const { management, messaging } = await stack.check();
    assert.deepEqual([management.status, messaging.kind], ['ok', 'timeout']);
    assert.match(messaging.message, new RegExp(`:${proxy.port}`));
  });

  it('notices that the two URLs lead to different brokers', async () => {
    const [one, other] = await Promise.all([sharedBroker('2.57'), sharedBroker('2.44')]);
    const { messaging } = await connect(
      one.connection({ amqpUrl: other.amqpUrl, amqpUser: other.user, amqpPassword: other.password }),
    ).check();
    assert.equal(messaging.kind, 'unsafe');
  });

  it('keeps management working after a refused AMQP login, and does not repeat that login', async () => {
    const broker = await sharedBroker('2.57');
    const proxy = closing(await startProxy(broker.ports.amqp));
    const { check, session } = connect(
      broker.connection({ amqpUrl: proxy.url(broker.amqpUrl), amqpUser: unique('nobody'), amqpPassword: 'wrong' }),
    );
    assert.equal((await check()).messaging.kind, 'login');
    assert.equal((await (await session()).adapter.identify(quiet.signal)).id, await broker.read('NodeID'));
    assert.equal(proxy.connections, 1);
  });

  it('lets a narrow role retry, and refuses its purge as not permitted without asking for a password', async () => {
    const broker = await sharedBroker('2.40');
    const [source, dead] = [await broker.newQueue('source'), await broker.newQueue('dead')];
    await broker.addressSettings(source, { deadLetterAddress: dead, maxDeliveryAttempts: 1 });
    await broker.deadLetter(source, [{ body: 'again' }]);
    const stack = connect(
      broker.connection({ ...broker.viewer, amqpUser: broker.user, amqpPassword: broker.password }),
    );
    const management = closing(await connectJolokia((await stack.session()).endpoint, quiet.signal));
    const queue = (name) => ({ type: 'queue', name, address: name, routingType: 'anycast' });
    const call = (name, signature) =>
      stack.sessions.use(stack.profile, undefined, interactive, () =>
        management.call(queue(name), signature, [], quiet.signal),
      );

    assert.deepEqual(await management.mayCall(queue(dead), ['retryMessages()', 'removeAllMessages()'], quiet.signal), [
      true,
      false,
    ]);
    assert.equal(await call(dead, 'retryMessages()'), 1);
    await assert.rejects(call(source, 'removeAllMessages()'), { kind: 'not-permitted', message: /not permitted/ });
    await broker.waitForCount(source, 1);
    assert.equal((await stack.check(interactive)).messaging.status, 'ok');
    assert.deepEqual(stack.asked, []);
  });

  describe('to two brokers, each with a private CA and client certificates', () => {
    const passphrase = 'store-secret';
    const allowedOrigin = 'http://portal.test';
    const jolokiaPolicy = `<restrict><cors><allow-origin>${allowedOrigin}</allow-origin><strict-checking/></cors></restrict>`;
    const brokers = [];
    let east, west;

    async function secureBroker(side, options) {
      const [port] = await freePorts(1);
      const names = ['server.p12', 'server.pem', 'server.key', 'ca.p12', 'ca.pem'];
      const files = Object.fromEntries(names.map((name) => [name, readFileSync(path.join(folder, `${side}-${name}`))]));
      const keys = `keyStorePath=server.p12;keyStorePassword=${passphrase};trustStorePath=ca.p12;trustStorePassword=${passphrase}`;
      const broker = await startBroker({
        ...options,
        name: side,
        acceptors: `<acceptor name="tls">tcp://127.0.0.1:${port}?protocols=AMQP;securityDomain=activemq;sslEnabled=true;needClientAuth=true;${keys}</acceptor>`,
        files,
        // With a password as well, the agent would take either in place of both.
        jolokia: {
          protocol: 'https',
          serverCert: 'server.pem',
          serverKey: 'server.key',
          serverKeyAlgorithm: 'EC',
          caCert: 'ca.pem',
          useSslClientAuthentication: true,
          user: null,
          password: null,
        },
      });
      brokers.push(broker);
      return broker.connection({ amqpUrl: `amqps://127.0.0.1:${port}` });
    }

    before(async () => {
      const all = ['east', 'west'].flatMap((side) => {
        const issuer = certificate(folder, `${side}-ca`);
        return [
          issuer,
          certificate(folder, `${side}-server`, { issuer, hosts: ['127.0.0.1'] }),
          certificate(folder, `${side}-client`, { issuer }),
        ];
      });
      await packPkcs12(folder, passphrase, all);
      [east, west] = await Promise.all([secureBroker('east'), secureBroker('west', { jolokiaPolicy })]);
      east.tls = { ca: 'east-ca.pem', cert: 'east-client.pem', key: 'east-client.key' };
      west.tls = { ca: 'west-ca.pem', pfx: 'west-client.p12' };
    });
    after(() => Promise.all(brokers.map((broker) => broker.stop())));

    it('works with PEM and PKCS#12 together, asking for the passphrase once', async () => {
      const stacks = [connect(east), connect({ ...west, origin: allowedOrigin }, { answers: [passphrase] })];
      for (const { management, messaging } of await Promise.all(stacks.map(({ check }) => check(interactive)))) {
        assert.deepEqual(
          [management.status, messaging.status],
          ['ok', 'ok'],
          `${management.message} ${messaging.message}`,
        );
      }
      assert.deepEqual(
        stacks.map(({ asked }) => asked.length),
        [0, 1],
      );
    });

    it('keeps no wrong passphrase', async () => {
      const stack = connect(west, { answers: ['wrong'] });
      await assert.rejects(stack.session(interactive), /passphrase does not open .*west-client\.p12/);
      assert.equal(stack.secrets.size, 0);
    });

    it('names the Origin rule and our setting where another origin alone is allowed', async () => {
      const refused = connect({ ...west, tls: { ...west.tls, passphrase } }).session();
      await assert.rejects(refused, { kind: 'origin', message: /Origin rule.*Set "origin"/ });
    });

    it('tells trust, host name and client certificate apart', async () => {
      const failure = async (changes) => (await connect({ ...east, ...changes }).check()).management;
      assert.equal((await failure({ tls: { ...east.tls, ca: 'west-ca.pem' } })).kind, 'certificate-trust');
      assert.equal(
        (await failure({ managementUrl: east.managementUrl.replace('127.0.0.1', 'localhost') })).kind,
        'certificate-host',
      );
      for (const tls of [
        { ca: 'east-ca.pem' },
        { ca: 'east-ca.pem', cert: 'west-client.pem', key: 'west-client.key' },
      ]) {
        const { kind, message } = await failure({ tls });
        assert.equal(kind, 'certificate-client', message);
      }
    });

    it('names a missing client certificate and keeps the password where, as in Electron, TLS does not tell of the request', async () => {
      const silent = mock.method(TLSSocket.prototype, 'getSharedSigalgs', () => []);
      cleanUps.push(() => silent.mock.restore());
      const stack = connect({ ...east, password: undefined, tls: { ca: 'east-ca.pem' } }, { answers: [east.password] });
      const { kind, message } = (await stack.check(interactive)).management;
      assert.deepEqual([kind, stack.secrets.size], ['certificate-client', 1], message);
      assert.match(message, /requires a client certificate/);
    });
  });

  it('labels a backup that is listed first, and follows it when the primary stops', async () => {
    const { primary, backup, nodes, stop } = await startReplicatedPair();
    cleanUps.push(stop);
    const { user, password } = primary;
    const stack = connect({ user, password, nodes });
    const moves = [];
    stack.sessions.onDidMove((sentence) => moves.push(sentence));

    assert.equal((await stack.session()).node, 'primary');
    assert.deepEqual(
      (await stack.sessions.nodes(stack.profile, quiet)).map(({ identity }) => identity.role),
      ['backup', 'active'],
    );
    await assert.rejects(stack.session(quiet, 'backup'), /The node backup is a backup/);
    await assert.rejects(connect(backup.connection()).session(), /is a backup/);

    const product = productFor({ connections: [{ name: 'pair', user, password, nodes }] });
    const backupAlone = productFor({ connections: [backup.connection({ managementUrl: undefined })] });
    cleanUps.push(product.dispose, backupAlone.dispose);
    const queue = await primary.newQueue('replicated');
    await primary.send(queue, 'survives');
    const opened = async () => {
      const [{ ref }] = (await product.run('browse', { queue })).rows;
      return (await product.run('openMessage', { queue, ref })).body.text;
    };
    assert.equal(await opened(), 'survives');
    await assert.rejects(backupAlone.run('listQueues'), { kind: 'refused', message: /backup.*"managementUrl"/ });

    await primary.kill();
    await eventually(async () => assert.equal(await backup.read('Active'), true));
    assert.equal(await eventually(opened), 'survives');
    assert.equal((await backupAlone.run('count', { queue })).count, 1);
    assert.equal((await stack.session()).node, 'backup');
    assert.deepEqual(moves, ['"it" failed over from primary to backup, which is now active.']);
  });
});
