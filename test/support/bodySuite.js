/** What a real Java consumer gets from files that were not written for Queuescope, and from edited bodies. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolMessages } from './artemisTool.js';
import { consumeWithJava, producersPart, sendWithJava } from './javaClient.js';
import { root } from './paths.js';
import { writingProduct } from './writes.js';

export function bodySuite({ title, client, start }) {
  describe(`bodies on ${title}`, () => {
    let broker, product, queue;
    before(async () => {
      broker = await start();
      product = writingProduct({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
    });
    beforeEach(async () => (queue = await broker.newQueue('bodies')));
    after(() => product?.dispose());
    const write = (name, content) => (writeFileSync(join(product.folder, name), content), name);
    const take = (count) => consumeWithJava(broker, client, queue, count);

    it('sends order.json, order.xml, lines of payloads and a binary file, as text or as bytes', async () => {
      const [json, xml] = ['{\r\n  "id": 9007199254740993\r\n}\r\n', '<order id="7">Zoë</order>\n'];
      const binary = Buffer.of(8, 150, 1, 0, 255);
      for (const args of [
        { file: write('order.json', `\ufeff${json}`), as: 'body' },
        { file: write('order.xml', xml), as: 'body' },
        { file: 'order.xml', as: 'body', bytes: true },
        { file: write('orders.jsonl', '{"n":1}\r\n\r\n{"n":2}\r\n'), as: 'lines' },
        { message: 'é\nb', as: 'lines', bytes: true },
        { file: write('order.bin', binary), as: 'body' },
      ]) {
        assert.equal((await product.write('send', { ...args, queue })).status, 'completed');
      }
      const bytes = (content) => ['bytes', Buffer.from(content)];
      assert.deepEqual(
        (await take(8)).map((message) => [message.class, message.body]),
        [
          ['text', json],
          ['text', xml],
          bytes(xml),
          ['text', '{"n":1}'],
          ['text', '{"n":2}'],
          ...['é', 'b', binary].map(bytes),
        ],
      );
    });

    it('sends the XML of "artemis consumer --data" and "artemis data exp", with types and large bodies', async () => {
      await sendWithJava(broker, client, queue, toolMessages);
      const direct = (await take(toolMessages.length)).map(producersPart);
      for (const [name, expected, others = 0] of [
        ['consumer.xml', direct.slice(0, -2)],
        ['consumer-large.xml', direct.slice(-2, -1)],
        ['journal.xml', direct, 2],
      ]) {
        const file = write(name, readFileSync(join(root, 'test/samples/artemis-tool', name)));
        const { status, done } = await product.write('send', { file, queue });
        assert.deepEqual([status, done], ['completed', expected.length + others]);
        assert.deepEqual((await take(done)).slice(0, expected.length).map(producersPart), expected, name);
      }
    });
  });
}
