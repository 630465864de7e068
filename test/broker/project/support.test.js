import assert from 'node:assert/strict';
import { Broker } from '../../support/broker.js';
import { allVersions, eventually, sharedBroker, startProxy, unique, versions } from '../../support/brokers.js';

for (const version of allVersions) {
  describe(`the tests' own route to Artemis ${version}`, () => {
    let broker;
    before(async () => (broker = await sharedBroker(version)));

    it('sends, browses, holds and consumes more than one session window', async () => {
      const queue = await broker.newQueue('route');
      await broker.send(
        queue,
        Array.from({ length: 2100 }, (_, n) => `m${n}`),
      );
      const raw = await broker.browseRaw(queue);
      assert.equal(raw.length, 2100);
      assert.ok(raw[2099].includes('m2099'));
      const consumer = await broker.hold(queue, 3);
      assert.equal((await broker.counts(queue)).delivering, 3);
      consumer.accept();
      await consumer.close();
      assert.equal((await broker.consume(queue, 2097)).at(-1).body, 'm2099');
      await broker.waitForCount(queue, 0);
    });

    it('makes dead letters', async () => {
      const [queue, dead] = [await broker.newQueue('route'), await broker.newQueue('dead')];
      await broker.addressSettings(queue, { deadLetterAddress: dead });
      await broker.deadLetter(queue, ['a', 'b']);
      await broker.waitForCount(dead, 2);
    });

    it('sends in every protocol', async () => {
      const queue = await broker.newQueue('route');
      const bodies = [{ bytes: Buffer.from('b') }, { map: { n: 1n } }, { stream: [1, 'x'] }, { object: ['o'] }, {}];
      await broker.sendCore(queue, [{ text: 'core', properties: { n: { short: 1 } } }, ...bodies]);
      await broker.sendCore(queue, 'x'.repeat(300_000), { compress: true });
      await broker.sendStomp(queue, 'stomp');
      if (broker.ports.openwire) await broker.sendOpenWire(queue, 'openwire');
      const messages = await broker.browse(queue);
      assert.deepEqual(
        messages.slice(0, 6).map((each) => each.message_annotations['x-opt-jms-msg-type']),
        [5, 3, 2, 4, 1, 0],
      );
      assert.equal(messages[6].body.length, 300_000);
      assert.deepEqual(
        messages.slice(7).map((each) => each.body),
        broker.ports.openwire ? ['stomp', 'openwire'] : ['stomp'],
      );
      await broker.sendCore(queue, { malformed: 'text' });
      await broker.waitForCount(queue, messages.length + 1);

      const address = unique('topic');
      const subscription = await broker.newQueue('route', { address, routingType: 'multicast' });
      await broker.sendMqtt(address.replace('.', '/'), 'mqtt');
      assert.equal(String((await broker.consume(subscription))[0].body.content), 'mqtt');
    });

    if (versions.includes(version)) {
      it('orphans a consumer', async () => {
        const queue = await broker.newQueue('route');
        const consumer = await broker.orphanConsumer(queue);
        await eventually(async () => assert.equal((await broker.consumers(queue))[0].status, 'Orphaned')).finally(
          consumer.close,
        );
      });
    } else {
      it('has a user who may read and retry, and not purge', async () => {
        const queue = new Broker({ ...broker.record, ...broker.viewer }).queue(await broker.newQueue('route'));
        assert.equal(await queue.read('MessageCount'), 0);
        assert.equal(await queue.exec('retryMessages()'), 0);
        await assert.rejects(queue.exec('removeAllMessages()'), /not authorized/);
      });
    }

    it('cuts a reply short through the proxy', async () => {
      const proxy = await startProxy(broker.ports.management);
      const proxied = new Broker({ ...broker.record, managementUrl: proxy.url(broker.managementUrl) });
      assert.ok((await proxied.read('Version')).startsWith(version));
      proxy.cutAfter(20);
      await assert.rejects(proxied.read('Version'), /fetch failed/).finally(proxy.close);
    });
  });
}
