import assert from 'node:assert/strict';
import { once } from 'node:events';
import fc from 'fast-check';
import rhea from 'rhea';
import { managementAddress, operationRequest } from '../../../../src/brokers/artemis/amqpManagementCodec.ts';
import { artemisDriver, connectManagement } from '../../../../src/brokers/artemis/driver.ts';
import { ArtemisInventory, mostAskedIfBlocked } from '../../../../src/brokers/artemis/inventory.ts';
import { AmqpConnection } from '../../../../src/transport/amqp/connection.ts';
import { Requester } from '../../../../src/transport/amqp/requester.ts';
import { readOpenData } from '../../../../src/transport/javaOpenData.ts';
import { allVersions, dataBody, eventually, sharedBroker, types } from '../../../support/brokers.js';
import { productFor } from '../../../support/product.js';

const { signal } = new AbortController();
const queueNamed = (name) => ({ type: 'queue', name, address: name, routingType: 'anycast' });
const amqpAlone = (broker) => ({ ...broker.endpoint, managementUrl: undefined });
const browse = 'browse(int,int,java.lang.String)';
const noHarm = { reasonFor: () => undefined, record: () => undefined };

for (const version of allVersions) {
  describe(`management over AMQP on ${version}`, () => {
    let broker, amqp, jolokia;
    before(async () => {
      broker = await sharedBroker(version);
      [amqp, jolokia] = await Promise.all(
        [amqpAlone(broker), broker.endpoint].map((each) => connectManagement(each, signal)),
      );
    });
    after(() => Promise.all([amqp?.close(), jolokia?.close()]));

    it('lists the same rows as Jolokia, whatever their types and characters', async () => {
      const queue = await broker.newQueue('rows');
      const application_properties = {
        text: 'Привет 🙂 \0 "q"',
        long: types.wrap_long(Buffer.from('7fffffffffffffff', 'hex')),
        least: types.wrap_long(Buffer.from('8000000000000000', 'hex')),
        int: types.wrap_int(-7),
        short: types.wrap_short(300),
        byte: types.wrap_byte(-1),
        float: types.wrap_float(0.5),
        double: types.wrap_double(1.1),
        flag: true,
        stack: 's'.repeat(4000),
      };
      await broker.send(queue, [
        { message_id: 'a', body: 'x'.repeat(300), application_properties },
        { body: dataBody([0, 200]) },
        {},
      ]);
      await broker.sendStomp(queue, ['text', { body: Buffer.from([1, 200]) }]);
      await broker.waitForCount(queue, 5);
      const [ours, theirs] = await Promise.all(
        [amqp, jolokia].map((each) => each.call(queueNamed(queue), browse, [1, 10, ''], signal)),
      );
      assert.equal(ours[0].LongProperties['applicationProperties.long'], 9223372036854775807n);
      assert.equal(ours.length, 5);
      assert.deepEqual(ours, theirs);
    });

    it('runs a long batch in order, takes ids as digits or bigints, and fails each part on its own', async () => {
      const queue = queueNamed(await broker.newQueue('batch'));
      await broker.send(
        queue.name,
        Array.from({ length: 120 }, () => ({ body: 'x', durable: false })),
      );
      const ids = (await amqp.call(queue, browse, [1, 200, ''], signal)).map(({ messageID }) => messageID);
      const remove = (id) => ({ resource: queue, signature: 'removeMessage(long)', args: [id] });
      const missing = queueNamed(broker.unique('missing'));
      const outcomes = await amqp.batch(
        [
          { resource: missing, attributes: ['Paused'] },
          { resource: missing, signature: 'resume()', args: [] },
          { resource: queue, attributes: ['Name', 'NoSuchAttribute'] },
          { resource: queue, signature: 'noSuchOperation()', args: [] },
          { resource: queue, signature: 'countMessages(java.lang.String)', args: ['a = = 1'] },
          ...ids.slice(1).map((id, index) => remove(index % 2 ? id : BigInt(id))),
          remove(9223372036854775807n),
          { resource: queue, attributes: ['MessageCount', 'Filter'] },
        ],
        signal,
      );
      assert.deepEqual(
        outcomes.map((outcome) => outcome.error?.kind ?? outcome.value),
        [
          'not-found',
          'not-found',
          'unsupported',
          'unsupported',
          'broker',
          ...Array(119).fill(true),
          false,
          { MessageCount: 1, Filter: null },
        ],
      );
      assert.deepEqual(
        (await broker.queue(queue.name).exec(browse, 1, 10, '')).map(({ messageID }) => messageID),
        [ids[0]],
      );
    });

    it('gives the same stats, settings and lists as Jolokia', async () => {
      const name = await broker.newQueue('figures', { 'max-consumers': 3 });
      await broker.send(name, 'x');
      const [ours, theirs] = await Promise.all(
        [amqpAlone(broker), broker.endpoint].map(async (endpoint) => {
          const adapter = await artemisDriver.connect(endpoint, noHarm, signal);
          const { inventory, monitoring } = adapter.reads;
          const queue = await inventory.queue(name, signal);
          const stats = {
            queue,
            identity: await adapter.identify(signal),
            address: { ...(await inventory.addresses(signal)).find((each) => each.name === name), blocked: null },
            details: await monitoring.queueDetails([queue], signal),
            settings: await monitoring.settings([name, null], signal),
            history: (await monitoring.history(queue, signal)) === null,
            cluster: await monitoring.cluster(signal),
            limits: (await monitoring.overview(signal)).resources.map(({ limit }) => limit),
            bridges: await monitoring.listings.find(({ id }) => id === 'bridges').read(signal),
            editable: await adapter.writes.administration.queues.read(queue, signal),
          };
          await adapter.close();
          return stats;
        }),
      );
      assert.deepEqual(ours, theirs);
    });
  });
}

describe('management over AMQP', () => {
  let broker;
  const closing = [];
  const productOn = (overrides) => {
    const product = productFor({ connections: [broker.connection({ managementUrl: undefined, ...overrides })] });
    closing.push(product.dispose);
    return product;
  };
  before(async () => (broker = await sharedBroker()));
  afterEach(() => Promise.all(closing.splice(0).map((close) => close())));

  it("hides its reply queue from itself and from other windows, but no application's", async () => {
    const management = await connectManagement(amqpAlone(broker), signal);
    const application = await broker.hold(await broker.newQueue('app'));
    closing.push(() => management.close(), application.close);
    const receiver = application.connection.open_receiver({ source: { dynamic: true } });
    await once(receiver, 'receiver_open');
    const temporary = [management.replyQueue, receiver.source.address];
    assert.equal((await broker.read('QueueNames')).filter((name) => temporary.includes(name)).length, 2);
    for (const product of [productOn(), productOn({ managementUrl: broker.managementUrl })]) {
      for (const list of ['listQueues', 'listAddresses', 'listConsumers']) {
        const names = (await product.run(list)).rows.map(({ name, queue }) => name ?? queue);
        assert.deepEqual(
          names.filter((name) => temporary.includes(name)),
          [receiver.source.address],
          list,
        );
      }
    }
    await management.close();
    await eventually(async () => assert.ok(!(await broker.read('AddressNames')).includes(temporary[0])));
  });

  it('lets a call that is under way end before it closes', async () => {
    const management = await connectManagement(amqpAlone(broker), signal);
    const queue = queueNamed(await broker.newQueue('closing'));
    const calls = Array.from({ length: 250 }, () => ({ resource: queue, signature: 'pause()', args: [] }));
    const batch = management.batch(calls, signal);
    await new Promise(setImmediate);
    await management.close();
    assert.deepEqual(new Set((await batch).map(({ ok }) => ok)), new Set([true]));
    await assert.rejects(management.batch(calls, signal), { kind: 'cancelled' });
  });

  it('tells a blocked address, up to the most addresses that it asks about', async () => {
    const name = await broker.createAddress(broker.unique('blocked'));
    await broker.address(name).exec('block()');
    const management = await connectManagement(amqpAlone(broker), signal);
    closing.push(() => management.close());
    const options = JSON.stringify({ field: 'name', operation: 'EQUALS', value: name });
    const [row] = JSON.parse(await broker.exec('listAddresses(java.lang.String,int,int)', options, 1, 1)).data;
    // A shared broker holds any number of addresses, so the list alone is given.
    const blockedAmong = async (count) => {
      const call = async () => JSON.stringify({ data: Array(count).fill(row) });
      const listed = Object.assign(Object.create(management), { call });
      const node = { endpoint: amqpAlone(broker), management: listed, identity: { version: '2.57.0' } };
      return (await new ArtemisInventory(node).addresses(signal))[0].blocked;
    };
    assert.deepEqual(
      [await blockedAmong(mostAskedIfBlocked), await blockedAmong(mostAskedIfBlocked + 1)],
      [true, null],
    );
  });

  it('lists more rows than one reply may hold', async () => {
    const queue = await broker.newQueue('deep');
    const ids = Array.from({ length: 1100 }, (_, n) => `m${n}`);
    await broker.send(
      queue,
      ids.map((message_id) => ({ message_id, durable: false })),
    );
    const { rows } = await productOn().run('browse', { queue, limit: 1100 });
    assert.deepEqual(
      rows.map(({ messageId }) => messageId),
      ids,
    );
  });

  it('lists around a malformed Core message, as Jolokia does', async () => {
    const queue = await broker.newQueue('malformed');
    await broker.sendCore(queue, ['before', { malformed: 'text' }, 'after']);
    assert.equal((await productOn().run('browse', { queue })).rows.length, 3);
    assert.equal(await broker.count(queue), 3);
  });

  it('refuses a reply just over its limit, and reads or refuses any damaged row', async () => {
    const queue = await broker.newQueue('row');
    await broker.send(queue, { body: 'x', application_properties: { n: types.wrap_int(7), a: 'é' } });
    const ask = async (mostBytes) => {
      const requester = await Requester.open(
        await AmqpConnection.open(broker.endpoint, 'test-', signal),
        managementAddress,
        signal,
        mostBytes,
      );
      closing.push(() => requester.close());
      return (await requester.exchange([operationRequest(queueNamed(queue), browse, [1, 1, ''])], signal))[0].body;
    };
    const body = await ask();
    await assert.rejects(ask(body.length), { kind: 'limit' });
    const row = Buffer.from(Object.values(JSON.parse(body)[0])[0][0], 'base64');
    assert.equal(readOpenData(row).text, 'x');
    const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const property = fc.property(edits, (changes) => {
      const damaged = Buffer.from(row);
      for (const [at, byte] of changes) damaged[at % row.length] = byte;
      try {
        readOpenData(damaged);
      } catch (error) {
        assert.ok(['unexpected-reply', 'limit'].includes(error.kind), error.stack);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('attaches nothing on an AMQP server that is not Artemis', async () => {
    const container = rhea.create_container();
    const links = [];
    container.sasl_server_mechanisms.enable_plain(() => true);
    container.on('sender_open', (link) => links.push(link)).on('receiver_open', (link) => links.push(link));
    container.on('disconnected', () => undefined);
    const server = container.listen({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
    closing.push(() => server.close());
    const product = productOn({ amqpUrl: `amqp://127.0.0.1:${server.address().port}` });
    await assert.rejects(product.run('listQueues'), { kind: 'not-management', message: /Add "managementUrl"/ });
    assert.deepEqual(links, []);
  });
});
