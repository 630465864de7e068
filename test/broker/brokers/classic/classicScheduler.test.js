import assert from 'node:assert/strict';
import { startClassic } from '../../../support/classic.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { writingProduct } from '../../../support/writes.js';

describe('Classic with more scheduled messages than a poll counts', () => {
  let broker, product;
  before(async () => {
    [broker] = await Promise.all([startClassic({ without: ['amqp'] }), buildWorker()]);
    product = writingProduct({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
  });
  after(async () => (product?.dispose(), broker?.stop()));

  it('calls a search or an export that leaves them out partial', async () => {
    const [queue, empty] = [await broker.newQueue('later'), await broker.newQueue('empty')];
    const later = { text: 'needle', properties: { AMQ_SCHEDULED_DELAY: 3_600_000n } };
    await broker.sendOpenWire(queue, ['now', ...Array(2000).fill(later)]);
    await broker.sendOpenWire(empty, later);
    assert.equal((await product.run('listQueues')).rows.find(({ name }) => name === queue).scheduledCount, 2000);
    for (const name of [queue, empty]) {
      const found = await product.run('search', { queues: [name], term: 'needle' });
      const exported = await product.run('export', { queue: name, file: `${name}.messages.jsonl` });
      assert.deepEqual([found.complete, exported.complete], [false, false]);
      for (const result of [found, exported]) assert.match(JSON.stringify(result), /scheduled messages were left out/);
    }
  });
});
