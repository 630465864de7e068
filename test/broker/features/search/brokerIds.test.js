import assert from 'node:assert/strict';
import { sharedBroker } from '../../../support/brokers.js';
import { sharedClassic } from '../../../support/classic.js';
import { sendWithJava } from '../../../support/javaClient.js';
import { panelsFor } from '../../../support/panels.js';
import { idsOf, numbered, searchingProducts } from '../../../support/searching.js';

describe('the broker’s id in a search', () => {
  const productOn = searchingProducts();
  const listing = (broker, queue, page, size) =>
    broker.queue(queue).exec('browse(int,int,java.lang.String)', page, size, '');

  it('finds a Core or an AMQP message on Artemis, and shows beside the message id', async () => {
    const broker = await sharedBroker();
    const [product, queue] = [productOn(broker.connection()), await broker.newQueue('mixed')];
    const ids = [...(await sendWithJava(broker, 'core', queue, ['body', 'body'])), 'm0', 'm1'];
    await broker.send(queue, numbered(2));
    const brokerIds = (await listing(broker, queue, 1, 10)).map(({ messageID }) => messageID);
    for (const at of [1, 3]) {
      const { hits, scanned, complete } = await product.run('search', { queues: [queue], term: brokerIds[at] });
      const hit = hits.find(({ brokerId }) => brokerId === brokerIds[at]);
      assert.deepEqual(
        [hit?.messageId, hit?.summary, scanned, complete],
        [ids[at], `Broker’s id: ${brokerIds[at]}`, 4, true],
      );
      assert.deepEqual(idsOf(await product.run('search', { queues: [queue], messageId: brokerIds[at] })), [ids[at]]);
      assert.equal((await product.run('openMessage', { queue, ref: hit.ref })).messageId, ids[at]);
    }
    const narrowed = { queues: [queue], term: brokerIds[3], payload: 'body 0' };
    assert.deepEqual(idsOf(await product.run('search', narrowed)), []);

    const screens = await panelsFor(product);
    try {
      const page = screens.open({ page: 'search' });
      await page.shows(() => {});
      page.press('Search', { values: { term: 'body', queues: queue } });
      await page.shows(({ blocks }) => {
        const { columns, rows } = blocks.find(({ id }) => id === 'Matches');
        const under = (name) => {
          const at = columns.findIndex(({ label, hidden }) => label === name && !hidden);
          return rows.map(({ cells }) => cells[at]?.value ?? cells[at]);
        };
        assert.deepEqual([under('Message id'), under('Broker’s id')], [ids, brokerIds]);
      });
    } finally {
      screens.dispose();
    }
  });

  it('finds an AMQP message in a deep queue on Artemis, also behind one of a higher priority', async () => {
    const broker = await sharedBroker();
    const [product, queue] = [productOn(broker.connection()), await broker.newQueue('deep')];
    await broker.send(
      queue,
      numbered(2100, () => ({ durable: false })),
    );
    const [{ messageID: term }] = await listing(broker, queue, 2099, 1);
    const found = async () => {
      const { hits } = await product.run('search', { queues: [queue], term });
      return hits.filter(({ brokerId }) => brokerId === term).map(({ messageId }) => messageId);
    };
    assert.deepEqual(await found(), ['m2098']);
    const farOff = async () => (await product.run('search', { queues: [queue], term: '9'.repeat(15) })).complete;
    assert.equal(await farOff(), true);
    await broker.send(queue, { body: 'urgent', priority: 9 });
    assert.deepEqual([await found(), await farOff()], [['m2098'], false]);
  });

  it('finds an AMQP message on Classic by the key that OpenWire has for it, or by the id that management has', async () => {
    const broker = await sharedClassic();
    const product = productOn(broker.connection({ brokerUrl: broker.brokerUrl }));
    const queue = await broker.newQueue('keys');
    await broker.send(queue, numbered(2));
    const { hits } = await product.run('search', { queues: [queue], term: 'm1', fields: ['messageId'] });
    const { brokerId } = hits.find(({ messageId }) => messageId === 'm1');
    assert.match(brokerId, /^ID:.*:\d+$/);
    for (const by of ['term', 'messageId'])
      assert.deepEqual(idsOf(await product.run('search', { queues: [queue], [by]: brokerId })), ['m1']);
    const listed = await productOn(broker.connection()).run('search', { queues: [queue], term: 'ID:m1' });
    assert.deepEqual(
      listed.hits.map(({ messageId, brokerId }) => [messageId, brokerId]),
      [['m1', 'ID:m1']],
    );
  });
});
