/** What a real Java consumer gets from files that were not written for Queuescope, and from edited bodies. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import { bodyTab } from '../../src/features/send/bodies/bodyTab.ts';
import { readableBody } from '../../src/features/send/bodies/encodedBody.ts';
import { fixtureText, skeletonText } from '../../src/features/send/files/fixture.ts';
import { parseMessageText } from '../../src/model/message/readMessage.ts';
import { toolMessages } from './artemisTool.js';
import { consumeWithJava, producersPart, sendWithJava } from './javaClient.js';
import { root } from './paths.js';
import { javaParses, javaWrites, writeSchemas } from './schemaPeer.js';
import { writingProduct } from './writes.js';

const order = (status, quantity) =>
  `id: 9007199254740993 status: ${status} buyer: "Zoë" lines { sku: "a" quantity: ${quantity} colour: "red" } lines { sku: "b" quantity: 2 } total: 0.1 card: "4" coupon: "TEN"`;
/** Avro 1.12.0 rounds the items of an array of doubles to floats as it reads them, so these are exact in both. */
const refund = (reason, note) =>
  `{"id": 9007199254740993, "reason": "${reason}", "note": ${note}, "amounts": [0.25, 2.0], "tags": {"a": 1}}`;

/** What lies round a message or record, and how a consumer takes it off. */
const plain = { wrap: (bytes) => bytes, unwrap: (bytes) => bytes };
const prefixed = (...head) => ({
  wrap: (bytes) => Buffer.concat([Buffer.of(...head), bytes]),
  unwrap: (bytes) => (assert.deepEqual([...bytes.subarray(0, head.length)], head), bytes.subarray(head.length)),
});
const protobuf = {
  form: 'protobuf',
  // Unknown fields fit a type only where something names it.
  properties: { _type: 'till.Order' },
  written: order('BROKEN', -1),
  before: order('BROKEN', -1),
  after: order('PAID', 3),
  edit: (value) => ({ ...value, status: 'PAID', lines: [{ ...value.lines[0], quantity: 3 }, value.lines[1]] }),
  changes: '$.status: "BROKEN" → "PAID"\n$.lines[0].quantity: -1 → 3\n',
};
const avro = {
  form: 'avro',
  properties: { tenant: 'acme' },
  written: refund('LATE', '{"string": "Zoë"}'),
  before: refund('LATE', '"Zoë"'),
  after: refund('DAMAGED', null),
  edit: (value) => ({ ...value, reason: 'DAMAGED', note: null }),
  changes: 'reason: "LATE" → "DAMAGED"\n',
};
const binaryBodies = [
  { ...protobuf, ...plain },
  { ...protobuf, wrap: gzipSync, unwrap: gunzipSync },
  { ...protobuf, ...prefixed(0, 0, 0, 0, 42, 0) },
  { ...avro, wrap: deflateSync, unwrap: inflateSync },
  { ...avro, ...prefixed(0, 0, 0, 0, 42) },
  { ...avro, ...plain, form: 'single' },
  { ...avro, ...plain, form: 'container', edit: (records) => records.map(avro.edit) },
];

export function bodySuite({ title, client, start }) {
  describe(`bodies on ${title}`, () => {
    let broker, product, queue;
    before(async () => {
      broker = await start();
      product = writingProduct({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
      writeSchemas(product.folder);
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

    /** Each message on a queue of originals: the arguments that name it, itself, and how its body reads. */
    async function originals(messages, producer = client) {
      const source = await broker.newQueue('originals');
      await sendWithJava(broker, producer, source, messages);
      const reader = await product.engine.schemas.reader();
      const opened = [];
      for (const ref of await product.refsOf(source)) {
        const message = parseMessageText(JSON.stringify(await product.run('openMessage', { queue: source, ref })));
        opened.push({ args: { queue: source, ref }, message, reader, read: reader.read(message) });
      }
      return opened;
    }
    const resend = async ({ args }, edit) =>
      assert.equal((await product.write('editAndResend', { ...args, target: queue, ...edit })).status, 'completed');

    it('edits Protobuf and Avro in each framing, so that Java sees only the change, and sends their fixtures', async () => {
      const messages = [];
      for (const { form, written, wrap, properties } of binaryBodies)
        messages.push({ bytes: wrap(await javaWrites(form, written)), properties, correlationId: 'c-7', priority: 6 });
      const opened = await originals(messages);
      for (const [at, original] of opened.entries()) {
        const { value } = await product.run('decodeBody', original.args);
        await resend(original, { decoded: binaryBodies[at].edit(value) });
        assert.ok(product.modal().includes(binaryBodies[at].changes), product.modal());
      }
      const fixtures = opened.map(({ message, reader, read }) =>
        fixtureText(message, null, { readable: readableBody(reader, read) }),
      );
      for (const text of fixtures) assert.match(text, /"json": [^]*"id": 9007199254740993,/);
      await product.write('send', { file: write('all.messages.jsonl', `[${fixtures.join()}]`), queue });

      const sent = await consumeWithJava(broker, client, opened[0].args.queue, opened.length);
      const got = await take(2 * opened.length);
      for (const [at, { form, unwrap, after, before }] of binaryBodies.entries()) {
        const [edited, fixture] = [got[at], got[at + opened.length]];
        assert.equal(await javaParses(form, unwrap(edited.body)), after);
        assert.equal(await javaParses(form, unwrap(fixture.body)), before);
        assert.deepEqual(unwrap(fixture.body), unwrap(sent[at].body));
        for (const copy of [edited, fixture])
          assert.deepEqual(producersPart({ ...copy, body: null }), producersPart({ ...sent[at], body: null }));
      }
    });

    it('sends JSON as a type, and the skeleton of each type, which Java parses', async () => {
      const json =
        '{\n  // as people write it\n  "id": 9007199254740993, "status": "PAID", "lines": [{ "sku": "é" }],\n}\n';
      await product.write('send', { file: write('order.json', json), type: 'till.Order', queue });
      const lines = `${refund('LATE', '"Zoë"')}\n${refund('DAMAGED', null)}\n`;
      await product.write('send', { file: write('refunds.jsonl', lines), type: 'Refund', queue });
      const reader = await product.engine.schemas.reader();
      for (const type of ['till.Order', 'till.Refund'])
        await product.write('send', { message: skeletonText(reader.schemas, reader.typeNamed(type)), queue });
      const got = await take(5);
      for (const [at, [form, expected]] of [
        ['protobuf', 'id: 9007199254740993 status: PAID lines { sku: "é" }'],
        ['avro', avro.before],
        ['avro', avro.after],
        ['protobuf', 'lines { } card: ""'],
        ['avro', '{"id": 0, "reason": "LATE", "note": null, "amounts": [0.0], "tags": {"key": 0}}'],
      ].entries()) {
        assert.deepEqual([got[at].class, await javaParses(form, got[at].body)], ['bytes', expected]);
      }
      const wrong = write('wrong.jsonl', '{"id":1}\n{"stauts":"PAID"}\n');
      await product.refuses(
        'send',
        { file: wrong, type: 'till.Order', queue },
        /line 2: \$\.stauts is not a field.*"status"/,
      );
      assert.equal(await broker.count(queue), 0);
    });

    it("edits the JSON of Spring's Jackson converter, which stays bytes in its charset", async () => {
      const json = (quantity) => `{"id":9007199254740993,"price":1.10,"name":"Привет","quantity":${quantity}}`;
      const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
      const properties = { _type: 'com.shop.Order' };
      const [spring, wide] = await originals(
        [Buffer.from, utf16].map((encode) => ({ bytes: encode(json(-1)), properties })),
      );
      const { text, extension } = bodyTab(spring.read);
      assert.deepEqual([extension, text.split('\n')[2]], ['json', '  "price": 1.10,']);
      await resend(spring, { bodyText: text.replace('-1', '2.0') });
      assert.match(product.modal(), /\$\.quantity: -1 → 2\n\nThe body stays JSON as UTF-8 bytes\./);
      const { value } = await product.run('decodeBody', wide.args);
      await resend(wide, { decoded: { ...value, quantity: 2 } });
      assert.deepEqual(
        (await take(2)).map((message) => [message.class, message.body, message.properties._type]),
        [Buffer.from(json('2.0')), utf16(json(2))].map((bytes) => ['bytes', bytes, 'com.shop.Order']),
      );
    });

    it('edits pretty-printed JSON and XML as they were written, with a diff of fields', async () => {
      const json = (status) => `{\r\n    "name": "Caf\\u00e9",\r\n    "status": "${status}"\r\n}\r\n`;
      const xml = (status) => `<order id="7">\r\n  <!-- by hand -->\n  <status>${status}</status>\r\n</order>`;
      const opened = await originals([json('BROKEN'), xml('BROKEN')], 'qpid');
      for (const [at, [extension, path]] of [
        ['json', 'status'],
        ['xml', 'order.status'],
      ].entries()) {
        const tab = bodyTab(opened[at].read);
        assert.equal(tab.extension, extension);
        await resend(opened[at], { bodyText: tab.text.replace(/\r?\n/g, '\r\n').replace('BROKEN', 'FIXED') });
        assert.ok(product.modal().includes(`\n$.${path}: "BROKEN" → "FIXED"\n\n`), product.modal());
      }
      const got = await consumeWithJava(broker, 'qpid', queue, 2);
      assert.deepEqual(
        got.map(({ body }) => body),
        [json('FIXED'), xml('FIXED')],
      );
    });

    it('keeps the types of an edited map, and refuses to edit a Java object', async () => {
      const map = { count: 7n, share: { float: 0.5 }, raw: Buffer.of(1), name: 'a' };
      const [original, object] = await originals([{ map }, { object: 'a' }]);
      const { value } = await product.run('decodeBody', original.args);
      await resend(original, { decoded: { ...value, count: 8, share: 1 } });
      assert.match(product.modal(), /body count: 7 \(long\) → 8 \(long\)/);
      assert.deepEqual((await take(1))[0].body, { ...map, count: 8n, share: { float: 1 } });
      await product.refuses('editAndResend', { ...object.args, decoded: 'b' }, /Java object cannot be edited/);
      const twice = { ...original.args, decoded: value, message: { address: queue, body: { text: 'other' } } };
      await product.refuses('editAndResend', twice, /changed twice/);
    });
  });
}
