import assert from 'node:assert/strict';
import { allVersions, eventually, sharedBroker, startBroker, startProxy } from '../../../support/brokers.js';
import { productFor } from '../../../support/product.js';

for (const version of allVersions) {
  describe(`the stats of Artemis ${version}`, () => {
    let broker, product, stats, scope, caller;
    const cleanUps = [];
    before(async () => {
      broker = await sharedBroker(version);
      product = productFor({ connections: [broker.connection()] });
      ({ scope, caller } = product);
      ({ stats } = product.engine.reads);
    });
    after(async () => {
      for (const cleanUp of cleanUps) await cleanUp();
      product.dispose();
    });

    it('gives the version, uptime and resources', async () => {
      const { identity } = await stats.offer(scope, caller);
      assert.equal(identity.version, await broker.read('Version'));
      assert.equal(identity.id, await broker.read('NodeID'));
      const { uptimeMs, resources } = await stats.overview(scope, caller);
      assert.ok(uptimeMs > 0 && uptimeMs <= (await broker.read('UptimeMillis')));
      assert.equal(resources.find(({ kind }) => kind === 'memory').limit, await broker.read('GlobalMaxSize'));
    });

    it('splits a depth into waiting, scheduled and in flight', async () => {
      const name = await broker.newQueue('split');
      await broker.send(name, [...'abcd']);
      const consumer = await broker.hold(name, 4);
      cleanUps.push(() => consumer.close());
      const later = { body: 'later', message_annotations: { 'x-opt-delivery-delay': 3_600_000 } };
      await broker.send(name, ['e', 'f', later, later, later]);
      await eventually(async () => {
        const queue = await stats.queue(scope, name, caller);
        const { messageCount, waitingCount, scheduledCount, deliveringCount } = queue;
        assert.deepEqual([messageCount, waitingCount, scheduledCount, deliveringCount], [9, 2, 3, 4]);
      });
      const [holder] = await stats.consumers(scope, name, caller);
      assert.equal(holder.inFlight, 4);
      assert.equal(holder.id, String((await broker.consumers(name))[0].sequentialId));
    });

    it('gives the age of the oldest message, and none where it has no timestamp', async () => {
      const [stamped, bare] = [await broker.newQueue('stamped'), await broker.newQueue('bare')];
      await broker.send(stamped, { body: 'old', creation_time: new Date(Date.now() - 600_000) });
      await broker.send(bare, 'timeless');
      const queues = await Promise.all([stamped, bare].map((name) => stats.queue(scope, name, caller)));
      const [old, timeless] = await stats.queueDetails(scope, queues, caller);
      assert.ok(old.oldestAgeMs >= 600_000 && old.oldestAgeMs < 900_000, String(old.oldestAgeMs));
      assert.equal(timeless.oldestAgeMs, null);
    });

    it('counts unrouted sends, and tells a blocked address only where the broker can', async () => {
      const name = broker.unique('empty "topic", a=b');
      await broker.createAddress(name, 'multicast');
      await broker.send(name, ['a', 'b'], { multicast: true });
      await broker.address(name).exec('block()');
      const address = (await stats.addresses(scope, caller)).find((each) => each.name === name);
      await broker.address(name).exec('unblock()');
      const { routingTypes, queueCount, unroutedCount, paging, blocked } = address;
      assert.deepEqual(
        { routingTypes, queueCount, unroutedCount, paging, blocked },
        {
          routingTypes: ['multicast'],
          queueCount: 0,
          unroutedCount: 2,
          paging: false,
          blocked: version === '2.57' || null,
        },
      );
    });

    it('tells the settings of an address from the defaults', async () => {
      const address = broker.unique('settings');
      await broker.addressSettings(address, { deadLetterAddress: 'elsewhere', maxDeliveryAttempts: 7 });
      const [own, defaults] = await stats.settings(scope, [address, null], caller);
      assert.deepEqual([own.deadLetterAddress, own.maxDeliveryAttempts], ['elsewhere', 7]);
      assert.equal(defaults.deadLetterAddress, 'DLQ');
    });

    it('reads every list that its page offers', async () => {
      const name = await broker.newQueue('listed');
      const consumer = await broker.hold(name);
      cleanUps.push(() => consumer.close());
      const [{ connectionID }] = await broker.consumers(name);
      const { rows } = await stats.listing(scope, 'connections', caller);
      assert.ok(rows.some(({ key }) => key === connectionID));
      assert.deepEqual((await stats.listing(scope, 'bridges', caller)).rows, []);
      const { availability, inSync } = await stats.cluster(scope, caller);
      assert.deepEqual([availability, inSync], ['none', null]);
    });

    it('has an hourly history only while counters are on', async () => {
      const queue = await stats.queue(scope, await broker.newQueue('history'), caller);
      const history = await stats.history(scope, queue, caller);
      assert.equal(Array.isArray(history), await broker.read('MessageCounterEnabled'));
    });
  });
}

describe('a snapshot of a broker', () => {
  let broker, proxy, product;
  const read = () => product.engine.reads.snapshots.read(product.scope, product.caller);
  before(async () => {
    broker = await startBroker({ retention: false });
    proxy = await startProxy(broker.ports.management);
    product = productFor({ connections: [broker.connection({ managementUrl: proxy.url(broker.managementUrl) })] });
  });
  after(async () => {
    product?.dispose();
    await proxy?.close();
    await broker?.stop();
  });

  it('costs as many requests for 200 queues as for 3', async () => {
    // Every few seconds a reading also checks the broker's identity, so the cheapest of three counts.
    const cost = async () => {
      let [queues, least] = [[], Infinity];
      for (let round = 0; round < 3; round++) {
        const before = proxy.requests;
        ({ queues } = await read());
        least = Math.min(least, proxy.requests - before);
      }
      return [queues.length, least];
    };
    await broker.createQueue('first');
    await read();
    const [few, fewCost] = await cost();
    await Promise.all(Array.from({ length: 200 }, (_, n) => broker.createQueue(`many.${n}`, { durable: false })));
    assert.deepEqual(await cost(), [few + 200, fewCost]);
    assert.ok(fewCost > 0);
  });

  it('keeps the last stats as stale while the broker is down, and has no negative rate after it', async () => {
    await broker.send('first', [...'abcde']);
    await eventually(async () => {
      await broker.send('first', 'more');
      assert.ok((await read()).rates.get('first')?.in > 0);
    });
    await broker.consume('first', 5);
    await broker.kill();
    await assert.rejects(read());
    const { snapshot, error } = product.engine.reads.snapshots.peek(product.scope);
    assert.ok(error && snapshot.queues.length > 0);

    await broker.restart();
    await eventually(async () => {
      const { rates } = await read();
      for (const rate of rates.values()) assert.ok(rate.in >= 0 && rate.out >= 0);
      assert.deepEqual(rates.get('first'), { in: 0, out: 0 });
    });
  });
});
