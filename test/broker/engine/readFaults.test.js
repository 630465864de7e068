/** After each fault the error is true, no list passes for empty, and the same product works again. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { listAttempts } from '../../../src/brokers/artemis/listRepeat.ts';
import { connectManagement } from '../../../src/brokers/artemis/driver.ts';
import { eventually, sharedBroker, startBroker, startProxy } from '../../support/brokers.js';
import { serve } from '../../support/httpServers.js';
import { productFor } from '../../support/product.js';

const closing = [];
const closeAll = () => Promise.all(closing.splice(0).map((close) => close()));

function productOn(connection, options) {
  const product = productFor({ connections: [connection] }, options);
  closing.push(product.dispose);
  return product;
}

async function bodyOfFirst(product, queue) {
  const [{ ref }] = (await product.run('browse', { queue })).rows;
  return (await product.run('openMessage', { queue, ref })).body.text;
}

const impatient = { timeoutMs: 1500 };

function repeat(response, chunk, everyMs) {
  const timer = setInterval(() => response.writableNeedDrain || response.write(chunk), everyMs);
  response.on('close', () => clearInterval(timer));
}

describe('reads while the console misbehaves', () => {
  let broker, queue, front, elsewhere, fault;
  before(async () => {
    broker = await sharedBroker();
    queue = await broker.newQueue('faults');
    await broker.send(queue, 'intact');
    elsewhere = await serve((_, response) => response.end());
    front = await serve((request, response) => {
      if (fault) return fault(response);
      const { method, headers, url: path } = request;
      const target = { host: '127.0.0.1', port: broker.ports.management, method, headers, path };
      const upstream = http.request(target, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
      request.pipe(upstream.on('error', () => response.destroy()));
    });
  });
  afterEach(closeAll);
  after(() => [front, elsewhere].forEach((server) => server?.close()));

  const json = { 'content-type': 'application/json' };
  const basic = { 'www-authenticate': 'Basic realm="jolokia"' };
  const faults = {
    hangs: [() => undefined, 'timeout', /1\.5 s/],
    trickles: [(response) => repeat(response.writeHead(200, json), ' ', 20), 'timeout', /1\.5 s/],
    'answers with HTML': [(response) => response.end('<html><h1>Welcome</h1></html>'), 'not-management', /Jolokia/],
    'cuts its JSON': [
      (response) => response.writeHead(200, json).end('[{"status":200,"value":"{\\"data'),
      'not-management',
      /Jolokia/,
    ],
    'hangs up inside a reply': [
      (response) => response.writeHead(200, { 'content-length': 99 }).write('[', () => response.destroy()),
      'unreachable',
      /./,
    ],
    'never ends its body': [
      (response) => repeat(response.writeHead(200, json), Buffer.alloc(2 ** 23, ' '), 1),
      'limit',
      /128 MiB/,
    ],
    redirects: [
      (response) => response.writeHead(307, { location: `${elsewhere.url}/jolokia` }).end(),
      'not-management',
      /a redirect to/,
    ],
    'answers 503': [(response) => response.writeHead(503).end(), 'unreachable', /503/],
    'answers 401': [(response) => response.writeHead(401, basic).end(), 'login', /password is wrong/],
    'answers 403': [(response) => response.writeHead(403).end(), 'allow-list', /allow-list/],
    'answers 429': [(response) => response.writeHead(429, { 'retry-after': 7 }).end(), 'rate-limit', /Wait 7 s/],
  };

  it('ask again for a list that the broker stumbled over, but only so often, and for nothing else', async () => {
    fault = undefined;
    const { signal } = new AbortController();
    const management = await connectManagement({ ...broker.endpoint, managementUrl: `${front.url}/jolokia` }, signal);
    closing.push(() => management.close());
    const error = 'Cannot invoke "org.apache.activemq.artemis.core.server.Queue.isAutoCreated()" because "q" is null';
    const stumbling = (times, signature, ...args) => {
      fault = (response) => {
        if (--times === 0) fault = undefined;
        response.end(JSON.stringify([{ status: 500, error_type: 'java.lang.NullPointerException', error }]));
      };
      return management.call({ type: 'broker' }, signature, args, signal);
    };
    const list = [
      'listQueues(java.lang.String,int,int)',
      JSON.stringify({ field: 'name', operation: 'EQUALS', value: queue }),
      1,
      1,
    ];
    assert.equal(JSON.parse(await stumbling(listAttempts - 1, ...list)).data[0].name, queue);
    await assert.rejects(stumbling(listAttempts, ...list), { kind: 'broker', message: /Try again/ });
    await assert.rejects(stumbling(1, 'closeConnectionWithID(java.lang.String)', 'none'), { kind: 'broker' });
  });

  for (const [what, [misbehave, kind, message]] of Object.entries(faults)) {
    it(`fail with the cause when it ${what}, and work again afterwards`, async () => {
      fault = undefined;
      const product = productOn(
        broker.connection({ managementUrl: `${front.url}/jolokia` }),
        kind === 'timeout' ? impatient : {},
      );
      await eventually(() => product.run('count', { queue }));
      fault = misbehave;
      await assert.rejects(product.run('browse', { queue }), (error) => {
        assert.equal(error.kind, kind, error.message);
        assert.match(error.message, message);
        return error.message.includes(`127.0.0.1:${front.port}`);
      });
      fault = undefined;
      if (kind === 'login') {
        const asked = front.requests.length;
        await assert.rejects(product.run('listQueues'), { kind });
        assert.equal(front.requests.length, asked, 'a refused login is not repeated');
        await product.engine.connections.signIn(product.engine.registry.list()[0]);
      }
      const read = () => bodyOfFirst(product, queue);
      assert.equal(await (kind === 'timeout' ? eventually(read) : read()), 'intact');
      assert.deepEqual(elsewhere.requests, []);
    });
  }
});

describe('reads over AMQP alone while the network misbehaves', () => {
  let broker, queue, proxy;
  const connect = (options) =>
    productOn(broker.connection({ managementUrl: undefined, amqpUrl: proxy.url(broker.amqpUrl) }), options);
  before(async () => {
    broker = await sharedBroker();
    queue = await broker.newQueue('faults');
    await broker.send(queue, Array(20).fill('intact'));
  });
  beforeEach(async () => (proxy = await startProxy(broker.ports.amqp)));
  afterEach(() => closeAll().then(proxy.close));

  it('time out or are cancelled on a stalled port, and work again afterwards', async () => {
    const product = connect(impatient);
    await eventually(() => product.run('count', { queue }));
    proxy.stall();
    await assert.rejects(product.run('count', { queue }, { signal: AbortSignal.timeout(50) }), { kind: 'cancelled' });
    await assert.rejects(product.run('count', { queue }), { kind: 'timeout', message: new RegExp(`:${proxy.port}`) });
    proxy.resume();
    assert.equal((await eventually(() => product.run('count', { queue }))).count, 20);
  });

  it('fail when a reply is cut short, work again afterwards, and leave no socket', async () => {
    const product = connect();
    await product.run('count', { queue });
    proxy.cutAfter(50_000);
    await assert.rejects(product.run('browse', { queue }), { kind: 'unreachable' });
    assert.equal(await bodyOfFirst(product, queue), 'intact');
    await closeAll();
    await eventually(() => assert.equal(proxy.open, 0));
  });
});

/** A port whose far end can change, as a forwarded one's does. */
async function forwardedPort(target) {
  const sockets = new Set();
  const server = net.createServer((client) => {
    const upstream = net.connect(target, '127.0.0.1');
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from.on('error', () => undefined).on('close', () => to.destroy()));
      from.pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const leadTo = (port) => {
    target = port;
    for (const socket of sockets) socket.destroy();
  };
  closing.push(() => (leadTo(target), server.close()));
  return { port: server.address().port, leadTo };
}

describe('reads on a broker of their own', () => {
  const routes = { Jolokia: { amqpUrl: undefined }, 'AMQP alone': { managementUrl: undefined } };
  let broker, other;
  before(async () => {
    other = await sharedBroker();
    const grant = (match, roles, types) =>
      `<security-setting match="${match}">${types.map((type) => `<permission type="${type}" roles="${roles}"/>`).join('')}</security-setting>`;
    const usual = ['createAddress', 'createNonDurableQueue', 'consume', 'send'];
    broker = await startBroker({
      version: '2.44',
      user: other.user,
      password: other.password,
      retention: false,
      users: ['client', 'nobody'].map((role) => ({ user: role, password: 'their-own', role })),
      securitySettings:
        grant('*', 'amq,client', usual) +
        grant('activemq.management', 'amq,client', usual).replace(
          '</sec',
          '<permission type="manage" roles="amq"/></sec',
        ),
    });
  });
  afterEach(closeAll);
  after(() => broker?.stop());

  for (const [route, overrides] of Object.entries(routes)) {
    it(`notice through ${route} that a port has come to lead to another broker, and use no old ref there`, async () => {
      const queue = await broker.newQueue('twin');
      await other.createQueue(queue);
      await Promise.all([broker.send(queue, 'first'), other.send(queue, ['second', 'second'])]);
      const side = route === 'Jolokia' ? 'management' : 'amqp';
      const { port, leadTo } = await forwardedPort(broker.ports[side]);
      const urls = { amqpUrl: `amqp://127.0.0.1:${port}`, managementUrl: `http://127.0.0.1:${port}/jolokia` };
      const product = productOn(broker.connection({ ...urls, ...overrides }));
      const moves = [];
      product.engine.connections.onDidMove((sentence) => moves.push(sentence));
      const [{ ref }] = (await product.run('browse', { queue })).rows;

      leadTo(other.ports[side]);
      await assert.rejects(product.run('openMessage', { queue, ref }));
      assert.equal((await eventually(() => product.run('count', { queue }))).count, 2);
      assert.match(moves.join(), /now leads to another broker/);
      await assert.rejects(product.run('openMessage', { queue, ref }), /listed on another broker/);
      await assert.rejects(
        product.run('delete', { queue, refs: [ref], reason: 'a test', safetyCopy: false }),
        /another broker/,
      );
      assert.deepEqual([await broker.count(queue), await other.count(queue)], [1, 2]);
    });
  }

  it('name the permission that a role lacks for management over AMQP, and repeat no refused login', async () => {
    const as = (user, password = 'their-own', amqpUrl = broker.amqpUrl) =>
      productOn({ name: user, amqpUrl, user, password });
    await assert.rejects(as('client').run('listQueues'), {
      kind: 'not-permitted',
      message: /"manage" on .*activemq\.management/,
    });
    await assert.rejects(as('nobody').run('listQueues'), { kind: 'not-permitted', message: /"createNonDurableQueue"/ });
    const proxy = await startProxy(broker.ports.amqp);
    closing.push(proxy.close);
    const wrong = as('client', 'wrong', proxy.url(broker.amqpUrl));
    for (const attempt of ['first', 'second'])
      await assert.rejects(wrong.run('listQueues'), { kind: 'login' }, attempt);
    assert.equal(proxy.connections, 1);
  });

  it('fail while the broker is down, and go on after its restart with the refs that they had', async () => {
    const queue = await broker.newQueue('restart');
    await broker.send(queue, 'durable');
    const products = [{}, { managementUrl: undefined }].map((overrides) => productOn(broker.connection(overrides)));
    const refs = [];
    for (const product of products) {
      refs.push((await product.run('browse', { queue })).rows[0].ref);
      assert.equal(await bodyOfFirst(product, queue), 'durable');
    }
    await broker.kill();
    for (const product of products) {
      await assert.rejects(product.run('listQueues'), ({ kind }) => ['refused', 'unreachable'].includes(kind));
    }
    await broker.restart();
    for (const [index, product] of products.entries()) {
      assert.equal((await product.run('openMessage', { queue, ref: refs[index] })).body.text, 'durable');
      assert.deepEqual(product.asked, []);
    }
  });
});
