/** Paths, previews and masking on bodies that a real Java client sent. Each broker's tests call `bodyFields` once. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import protobuf from 'protobufjs';
import { bodyStart } from '../../src/model/message/lead.ts';
import { sendWithJava } from './javaClient.js';

export const orderProto = `syntax = "proto3"; package shop;
  enum Status { NEW = 0; PAID = 1; }
  message Order { string orderId = 1; int64 total = 2; Status status = 3; string ssn = 4; string note = 5; }`;
const Order = protobuf.parse(orderProto).root.lookupType('shop.Order');

export const orderBytes = (order) => Buffer.from(Order.encode(Order.fromObject(order)).finish());

/** The product, with the schema of `orderBytes` in its workspace. */
export function withOrderSchema(product) {
  writeFileSync(path.join(product.folder, 'order.proto'), orderProto);
  return product;
}

/** JMS has no header for it. */
const declared = (bytes, contentType) => ({ bytes, properties: { contentType } });

/** Each of them says "Привет". */
export const greetings = [
  { bytes: gzipSync('Привет, gzip') },
  { bytes: Buffer.from('\ufeffПривет, UTF-16', 'utf16le') },
  declared(Buffer.from([0xcf, 0xf0, 0xe8, 0xe2, 0xe5, 0xf2, 0x21]), 'text/plain; charset=windows-1251'),
];

/** `context()` gives the broker and a product on it. */
export function bodyFields(client, context) {
  async function filled(messages) {
    const { broker, product } = context();
    const queue = await broker.newQueue('fields');
    const ids = await sendWithJava(broker, client, queue, messages);
    const search = async (term, more) => {
      const { hits, ...rest } = await product.run('search', { queues: [queue], term, ...more });
      return { found: hits.map(({ messageId }) => ids.indexOf(messageId)).sort(), ...rest };
    };
    const { messages: reads } = withOrderSchema(product).engine.reads;
    const { scope, caller } = product;
    const rows = async () => (await reads.browse(scope, queue, { offset: 0, limit: 25 }, caller)).rows;
    const valuesAt = async (...paths) =>
      reads.valuesAt(
        scope,
        queue,
        (await rows()).map(({ ref }) => ref),
        paths,
        caller,
      );
    return { product, queue, search, rows, valuesAt };
  }

  it(`searches, counts and pins by a path into each kind of body that ${client} sends`, async () => {
    const note = 'n'.repeat(3000);
    const { product, queue, search, valuesAt } = await filled([
      JSON.stringify({ note, orderId: 'A', total: 99.5, status: 'PAID' }),
      { bytes: gzipSync(JSON.stringify({ orderId: 'A', total: 100.01, status: 'NEW' })) },
      { bytes: orderBytes({ orderId: 'B', total: '9007199254740993', status: 'PAID', note }) },
      { bytes: orderBytes({ orderId: 'B', total: 100 }) },
      { map: { orderId: 'A', total: 101n, status: 'PAID' } },
      'no fields',
    ]);
    for (const [term, found] of Object.entries({
      '$.total>100': [1, 2, 4],
      '$.status!=PAID': [1, 3],
      '$.total > 9007199254740992': [2],
      '$.total <= 100': [0, 3],
      '9007199254740993': [2],
      paid: [0, 2, 4],
    })) {
      assert.deepEqual(await search(term), { found, scanned: 6, total: 6, complete: true }, term);
    }
    const groups = [
      { value: 'A', count: 3 },
      { value: 'B', count: 2 },
      { value: null, count: 1 },
    ];
    assert.deepEqual(await product.run('count', { queue, groupBy: '$.orderId' }), { count: 6, groups, complete: true });
    assert.deepEqual(
      (await valuesAt('$.total')).map(([{ texts }]) => texts),
      [['99.5'], ['100.01'], ['9007199254740993'], ['100'], ['101'], []],
    );
    await assert.rejects(search('$.total=>100'), /JSON path cannot be read from character 9/);
    await assert.rejects(product.run('count', { queue, groupBy: '$.total>1' }), /JSON path cannot be read/);
  });

  it(`counts what ${client} sent and no format explains as not searched`, async () => {
    const { product, queue, search } = await filled([
      '{"total":101}',
      '{"total":102',
      { bytes: gzipSync('{"total":103}').subarray(0, -9) },
      { bytes: Buffer.from([0xff, 0xff, 0, 0xff]) },
      { object: [104, 1] },
    ]);
    const { found, complete, reason } = await search('$.total > 100');
    assert.deepEqual([found, complete], [[0], false]);
    assert.match(reason, /1 message .*malformed.*1 message .*gzip that does not unpack.*1 message .*fit no format/);
    assert.deepEqual((await search('$[0] = 104')).found, [4]);
    // Those bytes may hold it as the number of an enum's symbol.
    assert.match((await search('SHIPPED')).reason, /1 message .*fit no format/);
    assert.doesNotMatch((await search('on its way')).reason, /fit no format/);
    const counted = await product.run('count', { queue, groupBy: '$.total' });
    assert.deepEqual([counted.groups.map(({ value }) => value), counted.complete], [['101', null], false]);
  });

  it(`previews the gzip, UTF-16, Windows-1251 and Protobuf bodies of ${client} as the viewer reads them`, async () => {
    const { search, rows } = await filled([
      ...greetings,
      { bytes: orderBytes({ orderId: 'B', note: 'ann@example.com' }) },
    ]);
    assert.deepEqual(
      (await rows()).map((row) => bodyStart(row).text),
      ['Привет, gzip', 'Привет, UTF-16', 'Привет!', '{"orderId":"B","total":0,"status":"NEW","ssn":"","note":"••••"}'],
    );
    assert.deepEqual((await search('привет')).found, [0, 1, 2]);
  });
}
