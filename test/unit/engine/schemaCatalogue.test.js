import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { schemaLimits } from '../../../src/engine/schemas/schemaFiles.ts';
import { productFor } from '../../support/product.js';
import { asMessage, orderProto, paymentAvsc } from '../../support/schemaSamples.js';

describe("the workspace's schemas", () => {
  let product;
  beforeEach(() => (product = productFor({ connections: [] })));
  afterEach(() => product.dispose());

  function write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(path.dirname(path.join(product.folder, name)), { recursive: true });
      writeFileSync(path.join(product.folder, name), content);
    }
  }
  const place = ({ file, line }) => `${path.basename(file)}:${line}`;
  async function listed() {
    const { types, problems } = await product.engine.schemas.current();
    return [
      ...types.map((type) => `${type.name} ${place(type)}`),
      ...problems.map((each) => `${place(each)} ${each.message}`),
    ];
  }
  const record = (name, type) => JSON.stringify({ type: 'record', name, fields: [{ name: 'it', type }] });

  it('are found with their imports and lines, outside what was fetched or built', async () => {
    write({
      'api/src/main/proto/shop/order.proto': orderProto,
      'app/batch.proto': `syntax = "proto3";\nimport "shop/order.proto";\nimport "google/protobuf/timestamp.proto";\nimport "validate/validate.proto";\n/* message Not {} */\nmessage\nBatch { shop.Order first = 1 [(validate.rules).message = { required: true }]; google.protobuf.Timestamp at = 2; }`,
      'a.avsc': `/* A licence. */\n${record('shop.Envelope', 'Payment')}`,
      'z.avsc': paymentAvsc,
      'copy/z.avsc': paymentAvsc,
      'target/classes/other.proto': 'message Built {}',
      'node_modules/other.proto': 'message Fetched {}',
    });
    assert.deepEqual(await listed(), [
      'shop.Order order.proto:6',
      'shop.Order.Line order.proto:17',
      'Batch batch.proto:7',
      'shop.Payment z.avsc:3',
      'shop.Envelope a.avsc:2',
    ]);
    const { type, value } = (await product.engine.schemas.reader()).read(
      asMessage(Buffer.from('0a030a014112020805', 'hex')),
    );
    assert.deepEqual([type, value.first.order_id, value.at], ['Batch', 'A', { seconds: 5, nanos: 0 }]);
  });

  it('follow a change, a new file and a removal, and are kept while nothing changes', async () => {
    write({ 'a.proto': 'message A {}' });
    assert.equal(await product.engine.schemas.current(), await product.engine.schemas.current());
    write({ 'a.proto': 'message Changed {}', 'new/b.proto': 'message B {}' });
    assert.deepEqual(await listed(), ['Changed a.proto:1', 'B b.proto:1']);
    rmSync(path.join(product.folder, 'new'), { recursive: true });
    assert.deepEqual(await listed(), ['Changed a.proto:1']);
  });

  it('name a broken one with its line, and keep the others', async () => {
    write({
      'big.proto': ' '.repeat(schemaLimits.fileBytes + 1),
      'deep.proto': 'message A { '.repeat(20_000),
      'good.proto': 'message Good {}',
      'lost.proto': 'syntax = "proto3";\nimport "gone.proto";\nmessage Lost { Gone gone = 1; }',
      'typo.proto': 'syntax = "proto3";\n\nmessage A { string = 1; }',
      'a.avsc': '{\n"type": "record",\n"name" "A"}',
      'b.avsc': record('B', 'Missing'),
      'c.avsc': record('C', ['int', 'int']),
    });
    const expected = [
      /^Good /,
      /^Lost /,
      /^big\.proto:1 This schema is not read: one may have 1\.0 MiB/,
      /^deep\.proto:1 This is not valid Protobuf/,
      /^typo\.proto:3 This is not valid Protobuf/,
      /^lost\.proto:2 The type Gone is not declared, and the import "gone\.proto" is missing/,
      /^a\.avsc:3 .*not valid JSON/,
      /^b\.avsc:1 .*the type Missing is not declared/,
      /^c\.avsc:1 .*duplicate/,
    ];
    const lines = await listed();
    assert.equal(lines.length, expected.length, lines.join('\n'));
    lines.forEach((line, at) => assert.match(line, expected[at]));
  });

  it('read the same with a byte order mark, CRLF, UTF-16 or blank lines at the end', async () => {
    const savings = [
      (text) => text,
      (text) => `\ufeff${text.replaceAll('\n', '\r\n')}\r\n\r\n`,
      (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    ];
    for (const saved of savings) {
      write({ 'order.proto': saved(orderProto), 'payment.avsc': saved(paymentAvsc) });
      assert.deepEqual(await listed(), [
        'shop.Order order.proto:6',
        'shop.Order.Line order.proto:17',
        'shop.Payment payment.avsc:3',
      ]);
    }
  });
});
