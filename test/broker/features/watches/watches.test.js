import { watchService } from '../../../../src/features/watches/watches.ts';
import assert from 'node:assert/strict';
import { eventually, sharedBroker, startProxy, versions } from '../../../support/brokers.js';
import { productFor } from '../../../support/product.js';

for (const version of versions) {
  describe(`watches on ${version}`, () => {
    let broker;
    const products = [];
    before(async () => (broker = await sharedBroker(version)));
    afterEach(() => products.splice(0).forEach((product) => product.dispose()));

    function watching(changes, options) {
      const product = productFor(
        { connections: [broker.connection({ name: 'shop', refreshSeconds: 1, ...changes })] },
        options,
      );
      const watches = product.engine.get(watchService);
      const raised = [];
      watches.onDidRaise(({ text }) => raised.push(text));
      products.push(product);
      const stillRaised = () =>
        watches
          .alerts()
          .map(({ text }) => text)
          .sort();
      const stands = (...texts) => eventually(() => assert.deepEqual(stillRaised(), texts.sort()));
      return { product, watches, raised, stillRaised, stands };
    }

    it('raises each condition when it holds, and not before', async () => {
      const { product, stands, stillRaised } = watching();
      const [deep, old, late, lonely, failing] = await Promise.all([...'abcde'].map((name) => broker.newQueue(name)));
      const topic = broker.unique('topic');
      await broker.createAddress(topic, 'multicast');
      await broker.send(topic, 'before the watch', { multicast: true });
      await broker.send(deep, ['1', '2']);
      const consumer = await broker.hold(lonely);
      for (const watch of [
        { queue: deep, condition: 'depth', threshold: 3 },
        { queue: old, condition: 'oldestAge', threshold: 3600 },
        { queue: late, condition: 'scheduled', threshold: 1 },
        { queue: lonely, condition: 'noConsumers' },
        { address: failing, condition: 'newDeadLetters' },
        { address: topic, condition: 'unrouted' },
      ]) {
        await product.run('watch', watch);
      }
      assert.deepEqual(stillRaised(), []);

      await broker.send(deep, '3');
      await broker.send(old, { body: 'x', creation_time: new Date(Date.now() - 50 * 3_600_000) });
      await broker.send(late, { body: 'x', message_annotations: { 'x-opt-delivery-delay': 3_600_000 } });
      await consumer.close();
      await broker.deadLetter(failing, ['x', 'y']);
      await broker.send(topic, 'lost', { multicast: true });
      await stands(
        `${deep} on shop holds 3 messages.`,
        `${old} on shop has a message that has waited 2 d 2 h.`,
        `${late} on shop holds 1 scheduled message.`,
        `${lonely} on shop has no consumers.`,
        `${failing} on shop has 2 new dead letters.`,
        `${topic} on shop has 1 new unrouted message.`,
      );
      assert.equal((await broker.consumers(deep)).length, 0);
    });

    if (version !== versions[0]) return;

    it('tells once for each crossing', async () => {
      const { product, raised, stands } = watching();
      const queue = await broker.newQueue('once');
      await broker.send(queue, 'a');
      await product.run('watch', { queue, condition: 'depth', threshold: 1 });
      await broker.send(queue, 'b');
      await stands(`${queue} on shop holds 2 messages.`);
      assert.equal(raised.length, 1);
      await broker.consume(queue, 2);
      await stands();
      await broker.send(queue, 'c');
      await eventually(() => assert.equal(raised.length, 2));
    });

    it('counts what arrives in a dead-letter queue, from the last look, across a restart', async () => {
      const [source, collector] = [await broker.newQueue('source'), await broker.newQueue('failed')];
      await broker.addressSettings(source, { deadLetterAddress: collector });
      const first = watching();
      const { id } = await first.product.run('watch', { queue: collector, condition: 'newDeadLetters' });
      await broker.deadLetter(source, ['a']);
      await first.stands(`${collector} on shop has 1 new dead letter.`);
      await first.watches.acknowledge(id);
      assert.deepEqual(first.stillRaised(), []);
      first.watches.dispose();

      await broker.deadLetter(source, ['b', 'c']);
      const second = watching({}, { state: first.product.state, folder: first.product.folder });
      await second.stands(`${collector} on shop has 2 new dead letters.`);
      await second.product.run('unwatch', { watch: id });
      assert.deepEqual([second.stillRaised(), (await second.product.run('listWatches')).rows], [[], []]);
    });

    it('reports a broker that cannot be reached, and a queue that has gone', async () => {
      const proxy = await startProxy(broker.ports.management);
      const { product, stillRaised, stands } = watching({ managementUrl: proxy.url(broker.managementUrl) });
      const queue = await broker.newQueue('gone');
      await product.run('watch', { queue, condition: 'depth' });
      await broker.exec('destroyQueue(java.lang.String)', queue);
      await stands(`${queue} on shop does not exist.`);
      await proxy.close();
      await eventually(() => assert.match(stillRaised().join(), /The watches on shop cannot be checked/));
    });

    it('refuses a queue that does not exist, and leaves watches of a later version alone', async () => {
      const later = { version: 2, watches: [{ future: true }] };
      const { product } = watching({}, { state: new Map([['watches', later]]) });
      await assert.rejects(
        product.run('watch', { queue: 'no.such', condition: 'depth' }),
        /There is no queue no\.such/,
      );
      await assert.rejects(product.run('watch', { queue: 'DLQ', condition: 'depth' }), /cannot read/);
      assert.equal(product.state.get('watches'), later);
    });
  });
}
