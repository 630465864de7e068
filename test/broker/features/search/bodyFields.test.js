import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { comparisonText } from '../../../../src/features/bodies/comparison.ts';
import { renderBody } from '../../../../src/features/bodies/rendering.ts';
import { bodyFields, greetings, orderBytes, withOrderSchema } from '../../../support/bodyFields.js';
import { eventually, sharedBroker } from '../../../support/brokers.js';
import { sendWithJava } from '../../../support/javaClient.js';
import { linesOf, searchingProducts, startSearch } from '../../../support/searching.js';

describe('the fields of bodies on Artemis', () => {
  const productOn = searchingProducts();
  let broker;
  const productWith = (entry, file) =>
    withOrderSchema(productOn(broker.connection({ brokerUrl: broker.brokerUrl, ...entry }), { file }));
  before(async () => (broker = await sharedBroker()));

  for (const client of ['core', 'qpid']) bodyFields(client, () => ({ broker, product: productWith() }));

  it('filters a tail by what the viewer reads, and says which bodies it could not', async () => {
    const [product, address] = [productWith(), await broker.newQueue('tailed')];
    await product.run('startTail', { address });
    const broken = { bytes: gzipSync('other words').subarray(0, -9) };
    await sendWithJava(broker, 'core', address, [
      ...greetings,
      { bytes: orderBytes({ orderId: 'A', total: 4471 }) },
      broken,
    ]);
    await eventually(async () => assert.equal((await product.run('readTail', { address })).received, 5));
    const { rows, complete, reason } = await product.run('readTail', { address, filter: 'привет' });
    assert.deepEqual([rows.length, complete, reason], [3, false, 'The filter could not read the body of 1 message.']);
    assert.equal((await product.run('readTail', { address, filter: '4471' })).rows.length, 1);
    await product.run('stopTail', { address });
  });

  describe('under masking', () => {
    const secrets = /078-05|4111111111111111|ann@example/;
    const masking = [{ property: 'ssn' }];
    let queue;
    before(async () => {
      queue = await broker.newQueue('masked');
      const order = { orderId: 'A', total: '4111111111111111', ssn: '078-05-1120', note: 'to ann@example.com' };
      await sendWithJava(broker, 'core', queue, [{ bytes: orderBytes(order) }, { bytes: gzipSync(orderBytes(order)) }]);
    });

    it('gives a user without "content" the masked fields everywhere, and never the bytes', async () => {
      const product = productWith({ access: [{ queues: '*', allow: ['browse', 'payload'] }] }, { masking });
      const { scope, caller, run } = product;
      const { messages } = product.engine.reads;
      const value = { orderId: 'A', total: '••••', status: 'NEW', ssn: '••••', note: 'to ••••' };
      const { rows } = await messages.browse(scope, queue, { offset: 0, limit: 25 }, caller);
      await run('export', { queue, file: 'masked.messages.jsonl' });
      const exported = await linesOf(product, 'masked.messages.jsonl');
      for (const [at, { ref, preview }] of rows.entries()) {
        const { message } = await messages.open(scope, queue, ref, caller);
        const opened = await run('openMessage', { queue, ref });
        for (const { text } of [preview.body, opened.body, exported[at].body])
          assert.deepEqual(JSON.parse(text), value);
        assert.equal(exported[at].incomplete, 'masked');
        const decoded = (await product.engine.schemas.reader()).read(message);
        assert.match(comparisonText(message, decoded), /"ssn": "••••"/);
        assert.doesNotMatch(comparisonText(message, decoded) + renderBody(decoded, 'hex').text, secrets);
        assert.equal(decoded.bytes, null);
        const result = await run('decodeBody', { queue, ref });
        assert.deepEqual([result.format, result.type, result.value], ['protobuf', 'shop.Order', value]);
      }
      assert.deepEqual((await run('count', { queue, groupBy: '$.ssn' })).groups, [{ value: '••••', count: 2 }]);
      await assert.rejects(run('search', { queues: [queue], term: '$.ssn > "07"' }), /"content"/);
    });

    it('masks excerpts and pinned columns for everyone', async () => {
      const product = productWith({}, { masking });
      const excerptOf = async (term) => {
        const search = startSearch(product, [queue], { term });
        await search.settled();
        assert.equal(search.results.hits.length, 2, term);
        return search.results.hits[1].excerpt;
      };
      const { name, text, match } = await excerptOf('$.orderId = a');
      assert.deepEqual([name, text.slice(...match)], [undefined, 'A']);
      assert.equal(text, 'orderId: A · total: •••• · status: NEW · ssn: •••• · note: to ••••');
      for (const term of ['$.ssn = 078-05-1120', '078-05', '$.total > 1', '41111', 'ann@']) {
        assert.deepEqual(await excerptOf(term), { field: 'payload', text: '••••', match: null }, term);
      }
      const [{ ref }] = (await product.run('browse', { queue })).rows;
      const values = await product.engine.reads.messages.valuesAt(
        product.scope,
        queue,
        [ref],
        ['$.ssn'],
        product.caller,
      );
      assert.deepEqual(values, [[{ texts: ['••••'] }]]);
    });
  });
});
