import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { comparisonText } from '../../../../src/features/bodies/comparison.ts';
import { dataBody, sharedBroker, unique } from '../../../support/brokers.js';
import { panelsFor } from '../../../support/panels.js';
import { productFor } from '../../../support/product.js';
import { bodiesFromJava } from '../../../support/schemaLibraries.js';
import { asMessage, orderProto, paymentAvsc, protobufType, readerFor } from '../../../support/schemaSamples.js';

describe('bodies that the Java libraries wrote', () => {
  const order = protobufType().write({ order_id: 'O-1', ledger: '9007199254740993', card: '4111111111111111' });
  const payment = { id: 'P-1', ledger: '9007199254740993', amount: -19.9, tags: [], method: 'CARD' };
  let broker, product, screens, written;
  before(async () => {
    broker = await sharedBroker();
    const access = [
      { queues: 'masked.*', allow: ['browse', 'payload'] },
      { queues: '*', allow: ['browse', 'payload', 'content'] },
    ];
    product = productFor({
      connections: [broker.connection({ access })],
      bodies: [{ queues: 'lines.*', type: 'shop.Order.Line' }],
    });
    screens = await panelsFor(product);
    await writeFile(path.join(product.folder, 'order.proto'), orderProto);
    await writeFile(path.join(product.folder, 'payment.avsc'), paymentAvsc);
    written = Object.fromEntries(
      (await bodiesFromJava('samples', paymentAvsc)).map(({ name, bytes }) => [name, bytes]),
    );
  });
  after(() => (screens?.dispose(), product?.dispose()));

  async function sent(bytes, prefix = 'decode') {
    const queue = unique(prefix);
    await broker.createQueue(queue);
    await broker.send(queue, { message_id: 'm', body: typeof bytes === 'string' ? bytes : dataBody(bytes) });
    return { queue, ref: (await product.run('browse', { queue })).rows[0].ref };
  }
  const decode = async (bytes, args, prefix) => product.run('decodeBody', { ...(await sent(bytes, prefix)), ...args });

  it('are read as Avro: plain, as a single object and in a container', async () => {
    const result = (value) => ({
      format: 'avro',
      type: 'shop.Payment',
      value,
      certain: true,
      candidates: ['shop.Payment'],
    });
    const note = "Nothing names the body's type. shop.Payment is the only one in the workspace that fits.";
    assert.deepEqual(await decode(written.avro), { ...result(payment), inferred: true, note });
    assert.deepEqual(await decode(written.single), result(payment));
    for (const name of ['container-null', 'container-deflate'])
      assert.deepEqual(await decode(written[name]), result([payment, payment]));
    await assert.rejects(decode(written['container-bzip2']), /packed with bzip2, and only deflate/);

    const bare = readerFor({});
    assert.match(bare.read(asMessage(written.single)).problem.message, /fingerprint \w{16}, which no \.avsc file has/);
    const container = bare.read(asMessage(written['container-deflate']));
    const changed = [payment, { ...payment, id: 'P-2' }];
    assert.deepEqual((await decode(Buffer.from(bare.rewrite(container, changed).bytes))).value, changed);
  });

  it('are read as CBOR and MessagePack with every digit', async () => {
    const shared = { id: '9007199254740993', weight: 0.1 };
    const [cbor, msgpack] = [await decode(written.cbor), await decode(written.msgpack)];
    assert.deepEqual(
      [cbor.format, cbor.certain, cbor.value],
      ['cbor', true, { ...shared, total: '12345678901234567890.10', text: 'é'.repeat(9000) }],
    );
    assert.deepEqual(
      [msgpack.format, msgpack.certain, msgpack.value],
      ['msgpack', true, { ...shared, at: '2026-03-01T09:30:00.123456789Z' }],
    );
  });

  it("show a Java object's class and fields in plain form, which cannot be edited", async () => {
    const { format, type, value } = await decode(written.object);
    const line = { '@class': 'BodyWriter$Line', quantity: 2, sku: 'A-1' };
    assert.deepEqual([format, type], ['java', 'BodyWriter$Order']);
    assert.deepEqual(value, {
      ...{
        id: '9007199254740993',
        weight: 0.1,
        boxed: 7,
        total: '-12345678901234567890.10',
        note: 'Grüße 🙂',
        status: 'PAID',
      },
      ...{
        token: 'AQID',
        sizes: [4, 5],
        lines: [line],
        kind: 'java.lang.String',
        self: '(the enclosing BodyWriter$Order)',
      },
    });
    assert.deepEqual((await decode(written.jdk)).value, {
      lists: Array(14).fill([1]),
      maps: Array(7).fill({ a: 1 }),
      empty: [[], {}, []],
      enums: [['PAID'], { PAID: 1 }],
      byLine: [{ key: line, value: true }],
      times: [
        ...['2026-03-01T09:30:00.123456789Z', '2026-03-01T09:30:00.123Z', '2026-03-01T09:30:00.123456789Z'],
        ...['2026-03-01', '09:00:00', '2026-03-01T09:30:05', '2026-03-01T06:00:00.123456789-03:30'],
        ...['2026-03-01T10:30:00.123456789+01:00[Europe/Berlin]', 'PT-1.500S', 'P1Y2M3D', '2026-03'],
      ],
      others: ['ffffffff-ffff-ffff-0000-000000000001', '1180591620717411303424', 'de_DE', 'EUR', 'text', 'x', 'NaN'],
    });
    const reader = readerFor({});
    assert.throws(() => reader.rewrite(reader.read(asMessage(written.object)), {}), /A Java object cannot be edited/);
  });

  it('are read as the setting or the arguments say, or refused', async () => {
    const twin = Buffer.from('0a01411002', 'hex');
    assert.deepEqual((await decode(twin)).candidates, ['shop.Order.Line', 'shop.Order']);
    const line = await decode(twin, {}, 'lines');
    assert.deepEqual([line.value, line.certain], [{ sku: 'A', quantity: 2 }, true]);
    assert.equal((await decode(twin, { type: 'shop.Order' }, 'lines')).value.ledger, 2);
    assert.equal((await decode(twin, { format: 'bytes' })).value, 'CgFBEAI=');
    assert.deepEqual(await decode('<a/>'), { format: 'xml', type: null, value: '<a/>', certain: true, candidates: [] });
    await assert.rejects(decode(twin, { type: 'shop.Payment' }), /cannot be read as shop\.Payment/);
    await assert.rejects(decode(twin, { type: 'shop.Ordr' }), /Did you mean "shop\.Order"/);
    await assert.rejects(decode('text', { format: 'avro' }), /cannot be read as Avro: it is text/);
    await assert.rejects(decode(gzipSync(order).subarray(0, 20)), /does not unpack/);
  });

  it('are masked field by field, under the one type', async () => {
    const { type, value, incomplete } = await decode(order, {}, 'masked');
    assert.deepEqual([type, value.order_id, value.card, incomplete], ['shop.Order', 'O-1', '••••', 'masked']);
    await assert.rejects(decode(order, { format: 'bytes' }, 'masked'), /needs "content" access/);
  });

  it('show as fields on the message page and in Compare, and truncated gzip with its reason', async () => {
    async function expectPage(bytes, check) {
      const page = screens.open({ page: 'message', ...(await sent(bytes)) });
      await page.shows(({ blocks }) =>
        check(
          blocks.find(({ type }) => type === 'code'),
          blocks.find(({ type }) => type === 'banner'),
        ),
      );
    }
    await expectPage(gzipSync(order), ({ subject, note, text }) => {
      assert.deepEqual(
        [subject.label, note],
        ['shop.Order', 'Protobuf, gzip, inferred: no other type in the workspace fits'],
      );
      assert.match(text, /"ledger": 9007199254740993,/);
    });
    await expectPage(written.single, ({ note, text }) =>
      assert.match(note + text, /^Avro, single object\{.*"amount": -19\.90,/s),
    );
    await expectPage(written.object, ({ subject, note, text }) =>
      assert.match(`${subject}, ${note}${text}`, /^BodyWriter\$Order, Java object\{.*"status": "PAID"/s),
    );
    await expectPage(gzipSync(order).subarray(0, 20), ({ hex }, { text }) =>
      assert.deepEqual([hex, text], [true, 'The body starts like gzip but does not unpack: unexpected end of file.']),
    );
    const { queue, ref } = await sent(order);
    const { message } = await product.engine.reads.messages.open(product.scope, queue, ref, product.caller);
    assert.match(
      comparisonText(message, readerFor().read(message)),
      /format: Protobuf\n {2}type: shop\.Order, inferred.*\n.*"order_id": "O-1"/s,
    );
  });
});
