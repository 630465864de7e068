import assert from 'node:assert/strict';
import rhea from 'rhea';
import { eventually, sharedBroker, types, unique, versions } from '../../support/brokers.js';
import { diagnosisFor } from '../../support/diagnosis.js';

/** Sends with no link capability, so that only the message says how it is routed. Resolves to whether it was taken. */
function sendPlainly(broker, { address, routingType, properties }, count) {
  const container = rhea.create_container();
  const { ports, user, password } = broker;
  const connection = container.connect({
    host: '127.0.0.1',
    port: ports.amqp,
    username: user,
    password,
    reconnect: false,
  });
  const sender = connection.open_sender(address);
  const annotations = routingType && { 'x-opt-routing-type': types.wrap_byte(routingType === 'anycast' ? 1 : 0) };
  let accepted = 0;
  return new Promise((resolve, reject) => {
    sender.once('sendable', () => {
      for (let sent = 0; sent < count; sent++) {
        sender.send({ body: 'x', durable: true, application_properties: properties, message_annotations: annotations });
      }
    });
    sender.on('accepted', () => ++accepted === count && resolve(true));
    for (const event of ['rejected', 'sender_error']) sender.on(event, () => resolve(false));
    container.on('disconnected', () => reject(new Error('The broker hung up.')));
  }).finally(() => connection.close());
}

for (const version of versions) {
  describe(`route preview on ${version}`, () => {
    let broker, product;
    let n; // Gives each test names of its own.
    before(async () => {
      broker = await sharedBroker(version);
      product = await diagnosisFor(broker.connection());
    });
    after(() => product.close());
    beforeEach(() => {
      const prefix = unique('route');
      n = (name) => `${prefix}.${name}`;
    });

    const queue = (name, address, config) => broker.createQueue(n(name), { address: n(address), ...config });
    const topic = (name, address, config) => queue(name, address, { routingType: 'multicast', ...config });
    const divert = (from, to, config) =>
      broker.createDivert({ address: n(from), forwardingAddress: to.split(',').map(n).join(','), ...config });

    async function added() {
      const options = JSON.stringify({ field: 'name', operation: 'CONTAINS', value: n('') });
      const { data } = JSON.parse(await broker.exec('listQueues(java.lang.String,int,int)', options, 1, 100));
      return new Map(data.map((row) => [row.name, Number(row.messagesAdded)]));
    }

    /** Previews a message, then really sends it often enough for every queue to have its turn. */
    async function reaches(to, expected, fields = {}) {
      const message = { address: to.split('::').map(n).join('::'), ...fields };
      const before = await added();
      const preview = await product.run('previewRoute', { message });
      assert.deepEqual(await added(), before, 'the preview changed the broker');
      const accepted = await sendPlainly(broker, message, 6);
      await eventually(async () => {
        const grown = [...(await added())].filter(([name, count]) => count > (before.get(name) ?? 0));
        assert.deepEqual(grown.map(([name]) => name).sort(), expected.map(n).sort(), 'what the broker did');
      }, 3000);
      assert.deepEqual(preview.queues, expected.map(n).sort(), 'what the preview said');
      assert.equal(preview.complete, true);
      assert.equal(preview.summary.includes('refuses'), !accepted, preview.summary);
    }

    it('shares an anycast message among the queues whose filters match', async () => {
      await queue('one', 'a');
      await queue('two', 'a');
      await queue('acme', 'a', { filter: "tenant = 'acme'" });
      await reaches('a', ['one', 'two', 'acme'], { properties: { tenant: 'acme' } });
      await reaches('a', ['one', 'two'], { properties: { tenant: 'other' } });
    });

    it('copies a multicast message to every queue that is able to take it', async () => {
      await topic('all', 'a');
      await topic('jms', 'a', { filter: 'JMSPriority = 4' });
      await topic('native', 'a', { filter: 'AMQPriority = 4' });
      await topic('off', 'a', { enabled: false });
      await topic('purging', 'a', { 'purge-on-no-consumers': true });
      await topic('paused', 'a');
      await broker.queue(n('paused')).exec('pause()');
      await reaches('a', ['all', 'native', 'paused']);
    });

    it("follows the message's routing type on an address that has both", async () => {
      await queue('any', 'a');
      await topic('multi', 'a');
      await reaches('a', ['any', 'multi']);
      await reaches('a', ['any'], { routingType: 'anycast' });
      await reaches('a', ['multi'], { routingType: 'multicast' });
    });

    it('sends to a fully qualified queue alone, through its filter and past no divert', async () => {
      await queue('one', 'a');
      await queue('two', 'a', { filter: "k = 'x'" });
      await reaches('a::one', ['one'], { properties: { k: 'x' } });
      await reaches('a::two', []);
      await queue('copy', 'b');
      await divert('a', 'b');
      await reaches('a::one', ['one', 'copy']);
      await queue('moved', 'c');
      await divert('a', 'c', { exclusive: true });
      await reaches('a::one', ['moved']);
    });

    it('reaches queues and diverts on wildcard addresses', async () => {
      await topic('exact', 'eu.de');
      await topic('word', 'eu.*');
      await topic('rest', 'eu.#');
      await topic('other', 'us.#');
      await reaches('eu.de', ['exact', 'word', 'rest']);
      await reaches('eu.de.berlin', ['rest']);
      await reaches('eu', ['rest']);
      await queue('audit', 'audit');
      await divert('eu.*', 'audit');
      await reaches('eu.fr', ['word', 'rest', 'audit']);
    });

    it('lets every matching exclusive divert take the message from all else', async () => {
      for (const name of ['a', 'b', 'c', 'd']) await queue(name, name);
      await divert('a', 'b', { exclusive: true, filter: "k = 'x'" });
      await divert('a', 'c', { exclusive: true, filter: "k LIKE '_'" });
      await divert('a', 'd');
      await reaches('a', ['b', 'c'], { properties: { k: 'x' } });
      await reaches('a', ['a', 'd']);
    });

    it('follows chains and forwarding lists, with the origin that each divert stamps', async () => {
      for (const name of ['a', 'b', 'c', 'd']) await queue(name, name);
      await topic('fromB', 'e', { filter: `_AMQ_ORIG_ADDRESS = '${n('b')}' AND AMQAddress = '${n('e')}'` });
      await topic('fromA', 'e', { filter: `_AMQ_ORIG_ADDRESS = '${n('a')}'` });
      await divert('a', 'b,c');
      await divert('b', 'd,e', { exclusive: true });
      await reaches('a', ['a', 'c', 'd', 'fromB']);
    });

    it('ends a ring of diverts where a filter ends it', async () => {
      for (const name of ['a', 'b']) await queue(name, name);
      await divert('a', 'b', { filter: '_AMQ_ORIG_ADDRESS IS NULL' });
      await divert('b', 'a');
      await reaches('a', ['a', 'b']);
    });

    for (const [change, routingType, expected] of [
      ['STRIP', 'anycast', ['any', 'multi']],
      ['PASS', 'anycast', ['any']],
      ['PASS', undefined, ['any', 'multi']],
      ['MULTICAST', 'anycast', ['multi']],
    ]) {
      it(`applies a divert's ${change} to a message of routing type ${routingType}`, async () => {
        await queue('a', 'a');
        await queue('any', 'b');
        await topic('multi', 'b');
        await divert('a', 'b', { exclusive: true, 'routing-type': change });
        await reaches('a', expected, { routingType });
      });
    }

    it('knows what a send creates', async () => {
      await reaches('new', []);
      await reaches('newQueue', ['newQueue'], { routingType: 'anycast' });
      await broker.createAddress(n('bare'));
      await reaches('bare', ['bare']);
      await reaches('bare::named', ['named']);
    });

    it('allows for the queue that a Core send creates behind a divert', async () => {
      await queue('a', 'a');
      await divert('a', 'stripped', { 'routing-type': 'STRIP' });
      await reaches('a', ['a']);
      await divert('a', 'typed', { 'routing-type': 'ANYCAST' });
      const message = { address: n('a') };
      const { summary } = await product.run('previewRoute', { message });
      assert.equal(summary, `The message would reach ${n('a')}, and may reach ${n('typed')}.`);
      await sendPlainly(broker, message, 1);
      assert.deepEqual([...(await added()).keys()], [n('a')]);
      await broker.sendCore(n('a'), [{ text: 'x' }]);
      assert.equal((await added()).get(n('typed')), 1);
    });

    it('knows when the broker refuses a send', async () => {
      await broker.addressSettings(n('#'), { autoCreateAddresses: false, autoCreateQueues: false });
      await reaches('missing', []);
      await broker.createAddress(n('bare'));
      await reaches('bare', []);
      await topic('multi', 'topic');
      await reaches('topic', [], { routingType: 'anycast' });
    });

    it('dead-letters what is unrouted, as this version understands it', async () => {
      const widely = version !== '2.44';
      await queue('dead', 'dead');
      await broker.addressSettings(n('a'), { sendToDLAOnNoRoute: true, deadLetterAddress: n('dead') });
      await broker.createAddress(n('a'), 'multicast');
      await reaches('a', ['dead']);
      await topic('picky', 'a', { filter: "k = 'x'" });
      await reaches('a', ['picky'], { properties: { k: 'x' } });
      await reaches('a', widely ? ['dead'] : []);
      await queue('b', 'b');
      await divert('a', 'b', { exclusive: true });
      await reaches('a', widely ? ['b', 'dead'] : ['b']);
    });

    it('marks what follows a transformer as unpredictable', async () => {
      await queue('a', 'a');
      await queue('b', 'b', { filter: "k = 'x'" });
      const transformer = 'org.apache.activemq.artemis.core.server.transformer.AddHeadersTransformer';
      const signature = `createDivert(${'java.lang.String,'.repeat(4)}boolean,java.lang.String,java.lang.String)`;
      await broker.exec(signature, n('divert'), n('divert'), n('a'), n('b'), true, null, transformer);
      const { queues, complete } = await product.run('previewRoute', { message: { address: n('a') } });
      assert.deepEqual({ queues, complete }, { queues: [n('b')], complete: false });
    });

    it('draws diverts, queues, consumers and failure targets with their counts', async () => {
      await queue('q', 'a', { filter: 'k IS NULL' });
      await queue('copy', 'b');
      const name = await divert('a', 'b');
      await broker.send(n('a'), ['1', '2', '3']);
      const consumer = await broker.hold(n('q'), 1, { selector: 'x IS NULL' });
      try {
        const root = await product.routeMap(n('a'));
        const [forward, held] = root.children;
        assert.deepEqual([forward.name, forward.children[0].children[0].name], [name, n('copy')]);
        assert.deepEqual(
          held.counts.map(({ value }) => value),
          [2, 0, 1],
        );
        assert.deepEqual(
          held.children.map(({ kind, filter, name }) => [kind, filter ?? name]),
          [
            ['consumer', 'x IS NULL'],
            ['dead-letter', 'DLQ'],
            ['expiry', 'ExpiryQueue'],
          ],
        );
      } finally {
        await consumer.close();
      }
    });

    it('refuses a message with no address', async () => {
      await assert.rejects(product.run('previewRoute', { message: { body: { text: 'x' } } }), /has no address/);
    });
  });
}
