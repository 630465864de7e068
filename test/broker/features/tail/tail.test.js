import { tailService } from '../../../../src/features/tail/tails.ts';
import assert from 'node:assert/strict';
import { tailRingSize } from '../../../../src/brokers/artemis/tail/tailing.ts';
import { tailLimits } from '../../../../src/features/tail/buffer.ts';
import {
  dataBody,
  eventually,
  freePorts,
  sharedBroker,
  startBroker,
  startProxy,
  types,
  versions,
} from '../../../support/brokers.js';
import { productFor } from '../../../support/product.js';
import { failingQueue } from '../../../support/writes.js';

const numbered = (count, from = 0) =>
  Array.from({ length: count }, (_, n) => ({ message_id: `m${from + n}`, body: `body ${from + n}`, durable: false }));

function stage(version, overrides) {
  const on = {
    start(entry, file, options) {
      const connections = [on.broker.connection({ ...overrides, ...entry })];
      const product = productFor({ connections, ...file }, options);
      products.push(product);
      return product;
    },
    /** What the broker has for tails of this address, by another route. */
    async traces(address) {
      const queues = (await on.broker.address(address).read('BindingNames')).filter((name) => /^queuescope/.test(name));
      return [...queues, ...(await on.broker.read('AddressNames')).filter((name) => name === `${address}.#`)];
    },
    arrived: (product, address, count) =>
      eventually(async () => {
        const reading = await product.run('readTail', { address });
        assert.equal(reading.received + reading.missed, count);
        return reading;
      }),
  };
  const products = [];
  before(async () => (on.broker = await sharedBroker(version)));
  afterEach(() => products.splice(0).forEach((product) => product.dispose()));
  return on;
}

for (const [version, overrides] of [
  [versions[0], { managementUrl: undefined }],
  [versions[1], {}],
]) {
  describe(`a live tail on ${version}`, () => {
    const on = stage(version, overrides);

    for (const routingType of ['anycast', 'multicast']) {
      it(`leaves a real consumer every ${routingType} message, stays out of lists, and leaves nothing behind`, async () => {
        const { broker } = on;
        const product = on.start();
        const address = await broker.newQueue('tailed', { routingType });
        const child = await broker.newQueue(address);
        await product.run('startTail', { queue: address });
        const consumer = await broker.hold(address);
        await broker.send(child, 'for another address');
        await broker.send(address, numbered(50), { multicast: routingType === 'multicast' });
        await consumer.take(50);
        await consumer.close();
        const ids = numbered(50).map(({ message_id }) => message_id);
        assert.deepEqual(
          consumer.messages.map(({ message_id }) => message_id),
          ids,
        );
        const { rows, complete } = await on.arrived(product, address, 50);
        assert.deepEqual([rows.map(({ messageId }) => messageId), complete], [ids.toReversed(), true]);

        const traces = await on.traces(address);
        assert.equal(traces.length, routingType === 'anycast' ? 3 : 2);
        const listed = [];
        for (const list of ['listQueues', 'listAddresses', 'listConsumers'])
          listed.push(...(await product.run(list)).rows);
        assert.deepEqual(
          listed.filter(({ name, queue }) => traces.includes(name ?? queue)),
          [],
        );

        assert.deepEqual(await product.run('stopTail', { address }), { received: 50 });
        assert.deepEqual(await on.traces(address), []);
        assert.equal((await product.run('readTail', { address })).rows.length, 50);
        const audited = (await product.run('readAudit')).rows.filter(({ action }) => action === 'startTail');
        assert.deepEqual(audited.map(({ outcome, subject }) => [outcome, subject]).sort(), [
          ['completed', address],
          ['started', address],
        ]);
      });
    }

    it('puts no copy on the expiry queue, and says which messages it left out for that', async () => {
      const { broker } = on;
      const product = on.start();
      const { queue: address, expired } = await failingQueue(broker);
      assert.match((await product.run('startTail', { address })).notes[0], /have an expiry are not shown/);
      const late = numbered(200).map((message) => ({ ...message, absolute_expiry_time: new Date(Date.now() - 1000) }));
      await broker.send(address, late);
      await broker.sendCore(address, { text: 'late', timeToLive: 1 });
      await broker.send(address, numbered(1));
      await broker.consume(address);
      await broker.waitForCount(address, 0);
      const { leftOut, complete, reason } = await on.arrived(product, address, 1);
      assert.deepEqual([leftOut, complete], [201, false]);
      assert.match(reason, /have an expiry/);
      await product.run('stopTail', { address });
      assert.equal(await broker.count(expired), 201);

      // The broker gives these their expiry itself.
      const { queue: timed } = await failingQueue(broker, { settings: { expiryDelay: 600_000 } });
      await product.run('startTail', { address: timed });
      await broker.send(timed, numbered(2));
      await broker.sendCore(timed, 'core');
      assert.equal((await on.arrived(product, timed, 0)).leftOut, 3);
    });

    it('shows Core messages, large and malformed ones too, and dead-letters none', async () => {
      const { broker } = on;
      const product = on.start();
      const { queue: address, dlq } = await failingQueue(broker);
      await product.run('startTail', { address });
      const [large, tooLarge] = [Buffer.alloc(600_000, 7), Buffer.alloc(tailLimits.messageBytes + 1)];
      const malformed = ['text', 'map', 'stream'].map((malformed) => ({ malformed }));
      const sent = [...malformed, { bytes: tooLarge }, { bytes: large }, { text: 'fine' }];
      await broker.sendCore(
        address,
        sent.map((message, n) => ({ ...message, properties: { n } })),
      );
      const shown = [];
      for (const { ref } of (await on.arrived(product, address, sent.length)).rows.toReversed()) {
        const { properties, body, incomplete } = await product.run('openTailMessage', { address, ref });
        shown.push([properties.n, incomplete ?? body]);
      }
      const expected = ['cut', 'cut', 'cut', 'cut', { base64: large.toString('base64') }, { text: 'fine' }];
      assert.deepEqual(shown, [...expected.entries()]);
      await product.run('stopTail', { address });
      assert.deepEqual([await broker.count(address), await broker.count(dlq)], [sent.length, 0]);
    });

    it('is refused where it would stop unrouted messages from being dead-lettered, there or below', async () => {
      const { broker } = on;
      const product = on.start();
      const [parent, failed] = [await broker.newQueue('parent'), await broker.newQueue('failed')];
      const child = await broker.createAddress(`${parent}.events`, 'multicast');
      await broker.addressSettings(child, { deadLetterAddress: failed, sendToDLAOnNoRoute: true });
      for (const address of [child, parent]) {
        await assert.rejects(product.run('startTail', { address }), {
          kind: 'unsafe',
          message: /dead-letters .*\.events/,
        });
        assert.deepEqual(await on.traces(address), []);
      }
      await broker.send(child, 'unrouted', { multicast: true });
      await broker.waitForCount(failed, 1);
    });

    it('loses its queue with the socket, and its address at the next connection', async () => {
      const proxy = await startProxy(on.broker.ports.amqp);
      const state = new Map();
      const killed = on.start({ managementUrl: undefined, amqpUrl: proxy.url(on.broker.amqpUrl) }, {}, { state });
      const address = await on.broker.newQueue('tailed');
      await killed.run('startTail', { address });
      await on.start({}, {}, { state }).run('listQueues');
      await on.broker.send(address, numbered(1));
      await on.arrived(killed, address, 1);

      await proxy.close();
      await eventually(async () => assert.deepEqual(await on.traces(address), [`${address}.#`]));
      const { running, complete, reason, rows } = await killed.run('readTail', { address });
      assert.deepEqual([running, complete, rows.length], [false, false, 1]);
      assert.match(reason, new RegExp(`127.0.0.1:${proxy.port}`));

      await on.start({}, {}, { state }).run('listQueues');
      await eventually(async () => assert.deepEqual(await on.traces(address), []));
      await eventually(() => assert.deepEqual(state.get('tailTraces').traces, []));
    });
  });
}

describe('a live tail', () => {
  const on = stage(versions[0]);

  async function tailing(...given) {
    const product = on.start(...given);
    const address = await on.broker.newQueue('tailed');
    await product.run('startTail', { address });
    return { product, address, tail: product.engine.get(tailService).find(product.scope, address) };
  }

  it('opens a message with its bytes and types, and finds text deep in a body', async () => {
    const { product, address, tail } = await tailing();
    const bytes = Buffer.from(`${'x'.repeat(3000)} ann@example.com ORD-4471`);
    const application_properties = { n: types.wrap_long(7), tenant: 'acme' };
    await on.broker.send(address, [
      { message_id: 'deep', body: dataBody(bytes), application_properties },
      ...numbered(2),
    ]);
    await on.arrived(product, address, 3);
    const found = async (filter) => (await tail.read(filter)).rows[0].found;
    assert.deepEqual(await found('ord-4471'), { text: '…xxxxxxxxxx •••• ORD-4471', match: [17, 25] });
    assert.deepEqual(await found('ann@'), { text: '••••' });
    for (const filter of ['ord-4471', 'tenant=acme', 'DEEP']) {
      const [{ ref }, ...others] = (await product.run('readTail', { address, filter })).rows;
      const { body, properties } = await product.run('openTailMessage', { address, ref });
      assert.deepEqual(
        [body, properties, others],
        [{ base64: bytes.toString('base64') }, { n: { long: '7' }, tenant: 'acme' }, []],
      );
    }
  });

  it('holds its rows still during a pause, loses nothing by it, and clears', async () => {
    const { product, address, tail } = await tailing();
    await on.broker.send(address, numbered(1));
    await on.arrived(product, address, 1);
    tail.setPaused(true);
    await on.broker.send(address, numbered(2, 1));
    const paused = await on.arrived(product, address, 3);
    assert.deepEqual([paused.rows.length, paused.complete], [1, false]);
    tail.setPaused(false);
    assert.deepEqual(
      (await product.run('readTail', { address })).rows.map(({ messageId }) => messageId),
      ['m2', 'm1', 'm0'],
    );
    tail.clear();
    assert.deepEqual((await on.arrived(product, address, 0)).rows, []);
    await assert.rejects(product.run('openTailMessage', { address, ref: paused.rows[0].ref }), /no longer holds/);
  });

  it('keeps the latest messages within its count, and says how many it dropped', async () => {
    const { product, address } = await tailing();
    await on.broker.send(address, numbered(tailLimits.messages));
    assert.equal((await on.arrived(product, address, tailLimits.messages)).complete, true);
    await on.broker.send(address, numbered(1, tailLimits.messages));
    const { rows, dropped, complete } = await on.arrived(product, address, tailLimits.messages + 1);
    assert.deepEqual([rows.length, rows.at(-1).messageId, dropped, complete], [tailLimits.messages, 'm1', 1, false]);
  });

  it('keeps within its bytes, and gives only the headers of a message that is too large', async () => {
    const { product, address } = await tailing();
    const count = tailLimits.bytes / tailLimits.messageBytes + 1;
    const large = { body: dataBody(Buffer.alloc(tailLimits.messageBytes)), application_properties: { a: '\0Su' } };
    await on.broker.send(
      address,
      numbered(count).map((message) => ({ ...message, ...large })),
    );
    const { rows, dropped } = await on.arrived(product, address, count);
    assert.equal(dropped, 1);
    const { messageId, properties, incomplete } = await product.run('openTailMessage', { address, ref: rows[0].ref });
    assert.deepEqual([messageId, properties, incomplete], [`m${count - 1}`, { a: '\0Su' }, 'cut']);
    await on.broker.queue(address).exec('removeAllMessages()');
  });

  it('holds no producer back while it is stalled, and says how many the broker dropped', async () => {
    const proxy = await startProxy(on.broker.ports.amqp);
    const { product, address } = await tailing({ amqpUrl: proxy.url(on.broker.amqpUrl) });
    proxy.stall();
    const sent = tailRingSize + 500;
    await on.broker.send(address, numbered(sent));
    await on.broker.waitForCount(address, sent);
    proxy.resume();
    const { missed, complete } = await on.arrived(product, address, sent);
    assert.ok(missed > 0 && !complete, `${missed} missed`);
    await product.run('stopTail', { address });
    await proxy.close();
  });

  it('dead-letters nothing that was on its way when its socket broke', async () => {
    const { broker } = on;
    const proxy = await startProxy(broker.ports.amqp);
    const product = on.start({ amqpUrl: proxy.url(broker.amqpUrl), brokerUrl: undefined });
    const { queue: address, dlq } = await failingQueue(broker);
    await broker.addressSettings(`${address}.#`, { deadLetterAddress: dlq });
    await product.run('startTail', { address });
    proxy.stall();
    await broker.sendCore(address, ['a', 'b', { bytes: Buffer.alloc(600_000) }]);
    await broker.send(address, numbered(3));
    await proxy.close();
    await eventually(async () => assert.ok((await on.traces(address)).length <= 1));
    assert.deepEqual([await broker.count(address), await broker.count(dlq)], [6, 0]);
  });

  it('leaves out only what its port and the settings force it to, and ends once those make it unsafe', async function () {
    this.timeout(60_000);
    const [amqp, management, amqpOnly] = await freePorts(3);
    const acceptors = `<acceptor name="only">tcp://127.0.0.1:${amqpOnly}?protocols=AMQP;securityDomain=activemq</acceptor>`;
    const broker = await startBroker({ ports: { amqp, management }, acceptors });
    try {
      await broker.addressSettings('#', { autoDeleteQueues: false, deadLetterAddress: 'DLQ' });
      const [address, guarded] = [await broker.newQueue('plain'), await broker.newQueue('guarded')];
      const product = on.start(broker.connection());
      for (const each of [address, guarded]) await product.run('startTail', { address: each });
      await broker.send(address, { body: 'soon', ttl: 600_000 });
      assert.equal((await on.arrived(product, address, 1)).complete, true);

      const narrow = on.start(broker.connection({ amqpUrl: `amqp://127.0.0.1:${amqpOnly}`, brokerUrl: undefined }));
      const mixed = await broker.newQueue('mixed');
      await narrow.run('startTail', { address: mixed });
      await broker.sendCore(mixed, { malformed: 'map' });
      await broker.send(mixed, 'over AMQP');
      const { leftOut, reason } = await on.arrived(narrow, mixed, 1);
      assert.deepEqual([leftOut, await broker.count('DLQ')], [1, 0]);
      assert.match(reason, /Core.*not shown. Add "brokerUrl"/);

      await broker.addressSettings(address, { expiryAddress: 'ExpiryQueue' });
      await broker.addressSettings(guarded, { sendToDLAOnNoRoute: true });
      for (const [each, why] of [
        [address, /now has an expiry/],
        [guarded, /dead-letters what no queue takes/],
      ]) {
        await eventually(async () => assert.match((await product.run('readTail', { address: each })).reason, why));
      }
    } finally {
      await broker.stop();
    }
  });

  it('is refused where it could take messages or consumers from anyone', async () => {
    const { broker } = on;
    const { address: tailed } = await tailing();
    const [shared, parent, renamed] = [await broker.newQueue('a'), await broker.newQueue('b'), broker.unique('c')];
    await broker.newQueue('all', { address: `${shared}.#` });
    await broker.newQueue('other', { address: `${parent}.eu` });
    await broker.newQueue('other', { address: renamed });
    const product = on.start();
    for (const [address, message] of [
      [tailed, /another window or user/],
      [shared, /would take messages from the queue all\./],
      [parent, /\.eu has no queue of its own name/],
      [renamed, /has no queue of its own name/],
      [await broker.newQueue('a?b'), /splits a name/],
      [broker.unique('missing'), /does not exist/],
    ]) {
      await assert.rejects(product.run('startTail', { address }), { message });
    }
  });

  it('is refused, and recorded, outside an open environment and against the access rules', async () => {
    const address = await on.broker.createAddress(on.broker.unique('events'), 'multicast');
    await on.broker.newQueue('payments', { address, routingType: 'multicast' });
    for (const [entry, message] of [
      [{ environment: 'production' }, /open environments only/],
      [{ readOnly: true }, /read-only/],
      [{ access: [{ queues: '*', allow: ['browse', 'content'] }] }, /"manage" access/],
      [{ access: [{ queues: 'payments.*', allow: ['browse'] }] }, /"payload" access to payments/],
      [{ amqpUrl: undefined, brokerUrl: undefined }, /Add "amqpUrl"/],
    ]) {
      const product = on.start(entry);
      await assert.rejects(product.run('startTail', { address }), { message });
      assert.deepEqual(
        (await product.run('readAudit')).rows.map(({ action, outcome }) => [action, outcome]),
        [['startTail', 'refused']],
      );
    }
    assert.deepEqual(await on.traces(address), []);
  });

  it('masks by the rules as they are now, and ends when its environment is no longer open', async () => {
    const { product, address } = await tailing();
    await on.broker.send(address, { body: 'pay with tok_abc123' });
    const [{ ref }] = (await on.arrived(product, address, 1)).rows;
    const access = [{ queues: '*', allow: ['browse', 'payload', 'manage'] }];
    product.load({ connections: [on.broker.connection({ access })], masking: [{ pattern: 'tok_[a-z0-9]+' }] });
    const { body, incomplete } = await product.run('openTailMessage', { address, ref });
    assert.deepEqual([body.text.includes('abc123'), incomplete], [false, 'masked']);
    assert.deepEqual((await product.run('readTail', { address, filter: 'abc123' })).rows, []);

    product.load({ connections: [on.broker.connection({ environment: 'production' })] });
    await eventually(async () => assert.deepEqual(await on.traces(address), [`${address}.#`]));
    await assert.rejects(product.run('readTail', { address }), { kind: 'policy' });
  });

  it('says that a filter for a number or a symbol could not read a body that nothing decodes', async () => {
    const { product, address } = await tailing();
    await on.broker.send(address, { body: dataBody([8, 0xee, 0x45]) });
    await on.arrived(product, address, 1);
    const reasonFor = async (filter) => (await product.run('readTail', { address, filter })).reason ?? '';
    for (const filter of ['4471', 'paid'])
      assert.match(await reasonFor(filter), /could not read the body of 1 message/);
    assert.doesNotMatch(await reasonFor('an order'), /could not read/);
  });

  it('refuses one more than the most that a window keeps', async () => {
    const product = on.start();
    const start = async () =>
      product.run('startTail', { address: await on.broker.createAddress(on.broker.unique('t'), 'multicast') });
    for (let count = 0; count < tailLimits.tails; count++) await start();
    await assert.rejects(start(), { kind: 'limit' });
  });
});
