import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { bodyBytes } from '../../../../src/features/bodies/rendering.ts';
import { sharedBroker } from '../../../support/brokers.js';
import { productFor } from '../../../support/product.js';

const hash = (data) => createHash('sha256').update(data).digest('hex');

describe('the bytes that Save Body As writes', () => {
  it('have the hash of a 20 MB text that was sent, also over AMQP alone', async () => {
    const broker = await sharedBroker();
    const queue = await broker.newQueue('large');
    const text = `\ufeffПривет 🙂\r\n${randomBytes(10 * 1024 * 1024).toString('hex')}`;
    await broker.send(queue, { message_id: 'large', body: text });
    const product = productFor({ connections: [broker.connection({ managementUrl: undefined })] });
    try {
      const [{ ref }] = (await product.run('browse', { queue })).rows;
      const { message } = await product.engine.reads.messages.open(product.scope, queue, ref, product.caller);
      assert.equal(hash(bodyBytes(message.body)), hash(text));
    } finally {
      product.dispose();
      await broker.queue(queue).exec('removeAllMessages()');
    }
  });
});
