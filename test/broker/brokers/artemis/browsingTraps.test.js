import assert from 'node:assert/strict';
import { all, browsingOf, signal } from '../../../support/artemisBrowsing.js';
import { eventually, freePorts, sharedBroker, startProxy, versions } from '../../../support/brokers.js';
import { whyPartial } from '../../../../src/model/coverage.ts';

for (const version of versions) {
  describe(`looking changes nothing on ${version}`, () => {
    let broker, reader, proxy;
    before(async () => (broker = await sharedBroker(version)));
    beforeEach(async () => {
      proxy = await startProxy(broker.ports.amqp);
      reader = await browsingOf(broker, { amqpUrl: proxy.url(broker.amqpUrl) });
    });
    afterEach(async () => {
      await reader.close();
      await proxy.close();
    });
    const queueNames = () => broker.read('QueueNames');
    const ownConsumers = async (queue) =>
      JSON.parse(await broker.exec('listAllConsumersAsJSON()')).filter((each) => each.queueName === queue);

    it('attaches as a browser, holds back while nobody reads, and detaches when the reader stops', async () => {
      const name = await broker.newQueue('browser');
      await broker.send(
        name,
        Array.from({ length: 3000 }, () => ({ durable: false, body: 'x'.repeat(1000) })),
      );
      const before = await broker.counts(name);
      for await (const part of reader.browsing.stream(await reader.queue(name), {}, signal)) {
        assert.ok(part.messages.length > 0);
        assert.deepEqual(
          (await ownConsumers(name)).map((each) => each.browseOnly),
          [true],
        );
        assert.deepEqual(await broker.counts(name), before);
        assert.ok(proxy.bytesDown < 2_500_000, `${proxy.bytesDown} bytes arrived unasked`);
        break;
      }
      await eventually(async () => assert.deepEqual(await ownConsumers(name), []));
      assert.deepEqual((await reader.stream(name)).summary, { seen: 3000, expected: 3000, gaps: [] });
      assert.deepEqual([await broker.counts(name), proxy.connections], [before, 1]);
      await broker.queue(name).exec('removeAllMessages()');
    });

    it('browses one queue of an address, and subscribes to nothing', async () => {
      const address = broker.unique('topic');
      const queues = [`${address}.all`, `${address}.eu`];
      await broker.createQueue(queues[0], { address, routingType: 'multicast' });
      await broker.createQueue(queues[1], { address, routingType: 'multicast', filter: "region = 'eu'" });
      await broker.send(
        address,
        ['us', 'eu'].map((region) => ({ body: region, application_properties: { region } })),
        { multicast: true },
      );
      assert.deepEqual(
        (await reader.openEach(queues[1])).map((each) => each.raw && each.message.body.text),
        ['eu'],
      );
      assert.equal((await reader.stream(queues[0], { selector: "region = 'us'" })).raws.length, 1);
      assert.deepEqual((await broker.address(address).read('QueueNames')).sort(), queues);
    });

    it('does not dial for an empty queue', async () => {
      const name = await broker.newQueue('empty');
      assert.deepEqual((await reader.stream(name)).summary, { seen: 0, expected: 0, gaps: [] });
      assert.equal(proxy.connections, 0);
    });

    it('does not create a queue that was deleted while it dialled', async () => {
      const name = await broker.newQueue('deleted');
      await broker.send(name, 'x');
      const [row] = (await reader.page(name)).rows;
      proxy.stall();
      const opening = assert.rejects(reader.open(name, row), { kind: 'not-found' });
      await eventually(() => assert.equal(proxy.connections, 1));
      await broker.exec('destroyQueue(java.lang.String,boolean,boolean)', name, true, true);
      proxy.resume();
      await opening;
      assert.ok(!(await queueNames()).includes(name));
    });

    it('leaves a purge-on-no-consumers queue its messages, even if it became one a moment ago', async () => {
      const name = await broker.newQueue('purging');
      await broker.send(name, 'x'.repeat(300));
      const stale = await reader.queue(name);
      await broker.exec('updateQueue(java.lang.String)', JSON.stringify({ name, 'purge-on-no-consumers': true }));
      const [row] = (await reader.page(name)).rows;
      for (const queue of [stale, await reader.queue(name)]) {
        const opened = await reader.browsing.open(queue, row, signal);
        assert.deepEqual([opened.join, opened.message.incomplete], ['listing', 'cut']);
        assert.match(opened.notice, /purges itself/);
        await assert.rejects(all(reader.browsing.stream(queue, {}, signal)), { kind: 'unsafe' });
      }
      await reader.browsing.ports.close();
      assert.equal(await broker.count(name), 1);
    });

    it('does not browse over AMQP the names that it would split, but reads their Core messages', async () => {
      const base = broker.unique('split');
      const feeder = await broker.newQueue('feeder');
      for (const name of [`${base}?b`, `${base}:`]) {
        await broker.createQueue(name);
        await broker.send(feeder, 'amqp');
        await broker.sendCore(feeder, 'core');
        await broker.queue(feeder).exec('moveMessages(java.lang.String,java.lang.String)', '', name);
        assert.deepEqual(
          (await reader.openEach(name)).map(({ join, message }) => `${join} ${message.body.text}`),
          ['listing amqp', 'matched core'],
        );
        const { raws, summary } = await reader.stream(name);
        assert.equal(raws.length, 1);
        assert.match(whyPartial(summary), /^1 message stored as AMQP was left out.*splits its name/);
      }
      assert.match(
        reader.browsing.wholeBodiesUnavailable({ ...(await reader.queue(feeder)), name: 'a::b' }),
        /splits its name/,
      );
      assert.equal((await queueNames()).filter((name) => name.includes(base)).length, 2);
    });

    describe('with a malformed Core message, and consent to convert on a port that serves AMQP alone', () => {
      let name, dead, port, converting;
      before(async () => {
        port = await startProxy(broker.ports.amqp, { deafTo: 'ARTEMIS' });
        converting = await browsingOf(broker, { amqpUrl: port.url(broker.amqpUrl), mayConvert: true });
      });
      after(() => converting.close().then(port.close));

      async function plant(malformed) {
        [name, dead] = [await broker.newQueue('malformed'), await broker.newQueue('dead')];
        await broker.addressSettings(name, { deadLetterAddress: dead });
        await broker.sendCore(name, ['before', { malformed }, 'after']);
      }

      async function assertLeftOut() {
        const { raws, summary } = await converting.stream(name);
        assert.deepEqual(raws, []);
        assert.match(whyPartial(summary), /stored as Core (was|were) left out.*malformed Core message/);
      }

      it('marks compressed bytes, which the broker cuts as it converts them', async () => {
        const queue = await broker.newQueue('compressed');
        await broker.sendCore(queue, [{ bytes: Buffer.alloc(300_000, 'b') }], { compress: true });
        const [{ message, raw, notice }] = await converting.openEach(queue);
        assert.deepEqual([message.incomplete, raw], ['cut', null]);
        assert.match(notice, /of its 300,000 bytes/);
      });

      it('lists around a text one, and never browses that queue', async () => {
        await plant('text');
        const { rows, gaps } = await converting.page(name);
        assert.deepEqual([rows.map((row) => row.preview?.body.text), gaps], [['before', undefined, 'after'], []]);
        assert.match((await converting.open(name, rows[1])).notice, /malformed Core message/);
        await assertLeftOut();
        assert.deepEqual([await broker.count(name), await broker.count(dead)], [3, 0]);
      });

      it('opens the neighbours of a map one without meeting it', async () => {
        await plant('map');
        const { rows } = await converting.page(name);
        assert.equal((await converting.open(name, rows[2])).join, 'matched');
        assert.deepEqual([await broker.count(name), await broker.count(dead)], [3, 0]);
      });

      it('stays off once opening it did harm, and says that lists may be short', async () => {
        await plant('map');
        const { rows } = await converting.page(name);
        for (const attempt of [1, 2])
          assert.match((await converting.open(name, rows[1])).notice, /malformed Core message/, `attempt ${attempt}`);
        await assertLeftOut();
        assert.equal(await broker.count(dead), 1);
        assert.match(whyPartial(await converting.page(name)), /lost count/);
        await assert.rejects(all(converting.browsing.rows(await converting.queue(name), {}, signal)), {
          kind: 'unsafe',
        });
      });

      it('notices harm from a stream while a consumer keeps the in-flight count above zero', async () => {
        await plant('stream');
        const consumer = await broker.hold(name, 1);
        try {
          await assert.rejects(converting.stream(name), { kind: 'unsafe' });
          await assertLeftOut();
          assert.equal(await broker.count(dead), 1);
          assert.match(whyPartial(await converting.page(name)), /lost count/);
        } finally {
          await consumer.close();
        }
      });
    });

    it('refuses an AMQP port that leads to another broker, and creates nothing there', async () => {
      const other = await sharedBroker(versions.find((each) => each !== version));
      const crossed = await browsingOf(broker, { amqpUrl: other.amqpUrl, amqpLogin: other.endpoint.login });
      try {
        const name = await broker.newQueue('crossed');
        await broker.send(name, 'x');
        assert.equal((await reader.browsing.ports.check(signal)).length, 1);
        await assert.rejects(crossed.browsing.ports.check(signal), { kind: 'unsafe', message: /another broker/ });
        assert.match((await crossed.openEach(name))[0].notice, /another broker/);
        assert.ok(!(await other.read('QueueNames')).includes(name));
      } finally {
        await crossed.close();
      }
    });

    describe('when AMQP fails', () => {
      let name, row, failing;
      beforeEach(async () => {
        await broker.send((name = await broker.newQueue('failing')), 'x'.repeat(200_000));
        [row] = (await reader.page(name)).rows;
      });
      afterEach(() => failing?.close());
      const through = async (overrides) =>
        (failing = await browsingOf(broker, { amqpUrl: proxy.url(broker.amqpUrl), ...overrides }));

      it('names a port that accepts and never answers, can be cancelled, and still lists', async () => {
        proxy.stall();
        const cancel = new AbortController();
        const opening = assert.rejects(reader.open(name, row, cancel.signal), { kind: 'cancelled' });
        await eventually(() => assert.equal(proxy.connections, 1));
        assert.equal((await reader.page(name)).rows.length, 1);
        cancel.abort();
        await opening;
        await through({});
        failing.node.endpoint = { ...failing.node.endpoint, timeoutMs: 300 };
        await assert.rejects(failing.open(name, row), {
          kind: 'timeout',
          message: new RegExp(`:${proxy.port} accepted`),
        });
      });

      it('does not repeat a refused login', async () => {
        await through({ amqpLogin: { user: broker.unique('nobody'), password: 'wrong' } });
        await assert.rejects(failing.open(name, row), { kind: 'login' });
        await assert.rejects(failing.open(name, row), { kind: 'login' });
        assert.equal(proxy.connections, 1);
      });

      it('tells a closed port from one that speaks HTTP', async () => {
        const [closed] = await freePorts(1);
        await through({ amqpUrl: `amqp://127.0.0.1:${closed}` });
        await assert.rejects(failing.open(name, row), { kind: 'refused', message: new RegExp(`:${closed}`) });
        failing.node.endpoint = {
          ...failing.node.endpoint,
          amqpUrl: `amqp://127.0.0.1:${broker.ports.management}`,
          timeoutMs: 500,
        };
        await assert.rejects(failing.open(name, row), { message: new RegExp(`:${broker.ports.management} `) });
      });

      it('fails when the connection is cut inside a message, and works again afterwards', async () => {
        proxy.cutAfter(50_000);
        await assert.rejects(reader.open(name, row), { message: new RegExp(`:${proxy.port}`) });
        assert.deepEqual([(await reader.open(name, row)).join, reader.harm.size], ['matched', 0]);
      });
    });
  });
}
