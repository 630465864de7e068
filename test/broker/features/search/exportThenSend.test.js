import assert from 'node:assert/strict';
import fc from 'fast-check';
import { encodeMessage } from '../../../../src/transport/amqp/codec/index.ts';
import { sharedBroker, versions } from '../../../support/brokers.js';
import { message, scalar, seeded } from '../../../support/messageArbitraries.js';
import { productFor } from '../../../support/product.js';

/** The broker refuses text that is not UTF-8, so a stray byte is replaced. */
const wellFormed = (value) =>
  typeof value === 'string'
    ? value.toWellFormed()
    : Array.isArray(value)
      ? value.map(wellFormed)
      : value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, wellFormed(each)]))
        : value;

/** AMQP allows only simple values as properties, and the broker acts on a time to live and a priority. A file always says whether it is durable. */
const sendable = fc
  .tuple(message, fc.array(scalar(), { maxLength: 8 }), fc.array(scalar(), { maxLength: 3 }))
  .map(([whole, properties, annotations]) =>
    wellFormed({
      ...whole,
      timeToLive: undefined,
      priority: 4,
      durable: whole.durable ?? false,
      properties: properties.map((value, index) => ({ name: `p${index}`, value })),
      annotations: annotations.map((value, index) => ({ name: `x-opt-own-${index}`, value })),
    }),
  );

for (const [from, to] of [versions, [...versions].reverse()]) {
  describe(`export from ${from}, then send to ${to}`, function () {
    this.timeout(180_000);
    let source, target, product;
    before(async () => {
      [source, target] = await Promise.all([sharedBroker(from), sharedBroker(to)]);
      product = productFor({ connections: [source.connection(), target.connection()] });
    });
    after(() => product.dispose());

    async function carry(queue, count) {
      const file = `${queue}.messages.jsonl`;
      await target.createQueue(queue);
      const { written, complete } = await product.run('export', { queue, file });
      assert.deepEqual({ written, complete }, { written: count, complete: true });
      const report = await product.run('send', { connection: target.name, file });
      assert.deepEqual([report.status, report.done], ['completed', count], JSON.stringify(report.items[0]));
    }

    it('keeps every AMQP type and every byte, in order', async () => {
      const batches = fc.array(sendable, { minLength: 50, maxLength: 50 });
      const property = fc.asyncProperty(batches, async (messages) => {
        const queue = await source.newQueue('exact');
        const sent = messages.map((each) => Buffer.from(encodeMessage({ ...each, address: queue })));
        await source.send(queue, sent);
        await carry(queue, sent.length);
        const hex = (all) => all.map((raw) => raw.toString('hex'));
        assert.deepEqual(hex(await target.browseRaw(queue)), hex(await source.browseRaw(queue)));
      });
      await fc.assert(property, { ...seeded(3), endOnFailure: true });
    });

    it('keeps what a Core client sent: text, bytes, map, stream, object and no body', async () => {
      const queue = await source.newQueue('core');
      const properties = { i: 7, l: 2n ** 62n, d: { double: 2 }, f: { float: 0.1 }, s: { short: -3 }, t: 'Привет 🙂' };
      const bodies = [
        { text: 'a' },
        { bytes: Buffer.from([0, 255]) },
        { map: { n: 1n } },
        { stream: [1, 'b'] },
        { object: 'o' },
        {},
      ];
      await source.sendCore(
        queue,
        bodies.map((body) => ({ ...body, properties, correlationId: 'c' })),
      );
      await carry(queue, bodies.length);
      const content = async (broker) =>
        (await broker.browse(queue)).map(
          ({ body, message_id, correlation_id, content_type, application_properties }) => {
            const own = { ...application_properties, JMSXDeliveryCount: null };
            return { body, message_id, correlation_id, content_type, own };
          },
        );
      assert.deepEqual(await content(target), await content(source));
      const [row] = await target.queue(queue).exec('browse()');
      const kinds = { i: 'Int', l: 'Long', d: 'Double', f: 'Float', s: 'Short' };
      for (const [name, kind] of Object.entries(kinds)) assert.ok(name in row[`${kind}Properties`], name);
      assert.equal(row.protocol, 'CORE');
    });
  });
}
