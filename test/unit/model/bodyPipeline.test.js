import assert from 'node:assert/strict';
import { deflateSync, gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import * as msgpack from '@msgpack/msgpack';
import * as cbor from 'cbor-x';
import fc from 'fast-check';
import { basisOf, cautionsOf } from '../../../src/features/bodies/describing.ts';
import { bodyRuleFor } from '../../../src/model/body/hints.ts';
import { toPlain, valueJson } from '../../../src/model/body/value.ts';
import { readConnectionFile } from '../../../src/model/connection/connectionFile.ts';
import { setBodyRule } from '../../../src/model/connection/fileEdits.ts';
import { createMasker } from '../../../src/model/masking/masker.ts';
import { summaryOf } from '../../../src/model/message/lead.ts';
import { emptyMessage } from '../../../src/model/message/message.ts';
import { seeded } from '../../support/messageArbitraries.js';
import { asMessage, avroType, orderProto, paymentAvsc, protobufType, readerFor } from '../../support/schemaSamples.js';

const reader = readerFor();
const orders = protobufType();
const order = { order_id: 'O-1', ledger: '9007199254740993', lines: [{ sku: 'A', quantity: -2 }], status: 'PAID' };
const unset = { stock: {}, codes: [], stamp: 0 };
const payment = avroType().toBuffer({ id: 'P-1', ledger: { long: 5 }, amount: Buffer.of(7, 0xc6), tags: ['x'] });
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const join = (...parts) => Buffer.concat(parts.map((part) => (typeof part === 'string' ? hex(part) : part)));
const property = (name, value) => ({ properties: [{ name, value: { type: 'string', value } }] });

const read = (bytes, more, using = reader) => using.read(asMessage(bytes, more));
const found = ({ format, type, certain }) => [format, type, certain];
const cautions = (decoded, using = reader) => cautionsOf(decoded, using.schemas).join(' ');
/** The bytes after `change` is laid over the value, in the form that a command gives it. */
function edited(bytes, change, more) {
  const decoded = read(bytes, more);
  return Buffer.from(reader.rewrite(decoded, { ...toPlain(decoded.value), ...change }).bytes);
}

describe('reading a body', () => {
  it("gives Protobuf and Avro under the schema's own names, with every digit, through any packing", () => {
    for (const pack of [(bytes) => bytes, gzipSync, deflateSync]) {
      const [a, b] = [read(pack(orders.write(order))), read(pack(payment))];
      assert.deepEqual([...found(a), toPlain(a.value)], ['protobuf', 'shop.Order', true, { ...order, ...unset }]);
      assert.deepEqual(found(b), ['avro', 'shop.Payment', true]);
      assert.equal(valueJson(b.value), '{"id":"P-1","ledger":5,"amount":19.90,"tags":["x"],"method":"CARD"}');
    }
  });

  it('tells JSON, XML, text and bytes apart', () => {
    const cases = [
      ['{"n": 12345678901234567890.10, "__proto__": 1}', 'json', '{"n":12345678901234567890.10,"__proto__":1}'],
      ['<o:a xmlns:o="u" id="1"><b>x</b><b>y</b></o:a>', 'xml', '{"a":{"@id":"1","b":["x","y"]}}'],
      ['x^ starts like zlib', 'text', undefined],
      [hex('00 01 02 ff'), 'bytes', undefined],
    ];
    for (const [content, format, json] of cases) {
      const decoded = read(content);
      assert.deepEqual(
        [decoded.format, decoded.value && valueJson(decoded.value), decoded.problem],
        [format, json, null],
      );
    }
  });

  it('points to a broken schema only where that may hold the type', () => {
    const broken = readerFor({ 'a.proto': 'message {' });
    const says = (bytes) => /a schema that has a problem: a\.proto:1/.test(cautions(read(bytes, {}, broken), broken));
    assert.deepEqual([payment, '{}', gzipSync(payment).subarray(0, 20)].map(says), [true, false, false]);
  });

  it('says why truncated gzip or zlib does not unpack', () => {
    for (const [name, pack] of Object.entries({ gzip: gzipSync, zlib: deflateSync })) {
      const decoded = read(pack(JSON.stringify(order)).subarray(0, 30));
      assert.equal(cautions(decoded), `The body starts like ${name} but does not unpack: unexpected end of file.`);
    }
  });

  it('takes padding after a packed body, and nothing that an edit would drop', () => {
    for (const pack of [gzipSync, deflateSync]) {
      assert.equal(read(join(pack('{}'), '0000 0a')).format, 'json');
      assert.match(cautions(read(join(pack('{}'), '00 5349'))), /does not unpack: 3 bytes follow its end/);
    }
  });

  it('reads proto2 groups, required fields and extensions, and the features of an edition', () => {
    const old = readerFor({
      'a.proto':
        'message A { required int32 n = 1; optional group G = 2 { optional string s = 3; } extensions 9; } extend A { optional bool on = 9; }',
    });
    assert.deepEqual(read(hex('0800 13 1a0178 14 4801'), {}, old).value, { n: 0, g: { s: 'x' }, '[on]': true });
    assert.equal(read(hex('13 1a0178 14'), {}, old).type, null);
    const edition = readerFor({
      'b.proto':
        'edition = "2023"; message B { int32 a = 1; int32 b = 2; int32 c = 3 [features.field_presence = IMPLICIT]; }',
    });
    assert.deepEqual(read(hex('0800'), {}, edition).value, { a: 0, c: 0 });
  });
});

describe("finding a body's type", () => {
  const twins = {
    'money.proto':
      'syntax = "proto3"; package money; option java_package = "com.acme"; message Charge { string id = 1; int64 cents = 2; } message Refund { string id = 1; int64 cents = 2; }',
  };
  const twin = hex('0a03 522d31 102a');
  const twinReader = readerFor(twins);

  it('says so where several fit', () => {
    const decoded = read(twin, {}, twinReader);
    assert.deepEqual([decoded.certain, decoded.candidates], [false, ['money.Charge', 'money.Refund']]);
    assert.equal(cautions(decoded), 'This body is shown as money.Charge, but it also fits money.Refund.');
    const row = { ...emptyMessage(), brokerId: '1', preview: { body: decoded.body, cut: false } };
    assert.equal(summaryOf(createMasker([], twinReader).row(row)), 'R-1 · (type guessed) cents: 42');
  });

  it('takes a hint from the setting, the content type, a property or the framing, in that order', () => {
    const hints = [
      { contentType: 'application/x-protobuf; messageType="money.Refund"', ...property('_type', 'money.Charge') },
      property('_type', 'com.acme.Money$Refund'),
      property('__TypeId__', 'com.acme.Refund'),
      property('ce_dataschema', 'type.googleapis.com/money.Refund'),
      { subject: 'Refund' },
    ];
    for (const hint of hints) assert.deepEqual(found(read(twin, hint, twinReader)), ['protobuf', 'money.Refund', true]);
    assert.deepEqual(found(read(join('00 0000002a 0202', twin), {}, twinReader)), ['protobuf', 'money.Refund', true]);
    assert.deepEqual(found(read(twin, hints[0], readerFor(twins, { type: 'money.Charge' }))), [
      'protobuf',
      'money.Charge',
      true,
    ]);
    assert.equal(read(twin, property('replyType', 'money.Refund'), twinReader).certain, false);
    assert.deepEqual(found(read('{"id":1}', hints[1], twinReader)), ['json', null, true]);
    assert.deepEqual(
      found(
        read(hex('07'), { contentType: 'application/octet-stream', ...property('contentType', 'application/cbor') }),
      ),
      ['cbor', null, true],
    );
    assert.equal(read(hex('cff0e8'), {}, readerFor({}, { charset: 'windows-1251' })).text, 'При');
  });

  it('names a hint that does not fit, and then only guesses', () => {
    const files = { 'order.proto': orderProto, 'payment.avsc': paymentAvsc };
    const decoded = read(orders.write(order), {}, readerFor(files, { type: 'shop.Payment' }));
    assert.deepEqual(found(decoded), ['protobuf', 'shop.Order', false]);
    assert.match(cautions(decoded), /^The body cannot be read as shop\.Payment: it /);
    assert.match(
      read(payment, {}, readerFor(files, { type: 'shop.Paymnet' })).problem.message,
      /Did you mean "shop\.Payment"/,
    );
  });

  it('only guesses where the message names a type that the workspace lacks', () => {
    const decoded = read(orders.write(order), property('_type', 'com.acme.Refund'));
    assert.deepEqual(found(decoded), ['protobuf', 'shop.Order', false]);
    assert.match(cautions(decoded), /^This body fits shop\.Order, but the property _type names another type/);
    assert.equal(read(orders.write(order), property('type', 'order.created')).certain, true);
  });

  it('says of a type that nothing names that it is inferred, also once the body is masked', () => {
    const masker = createMasker([], reader);
    for (const [more, basis] of [
      [{}, 'inferred: no other type in the workspace fits'],
      [property('_type', 'shop.Order'), 'named by the property _type'],
    ]) {
      const message = { ...emptyMessage(), ...asMessage(orders.write(order), more) };
      for (const each of [message, masker.message(message)]) assert.equal(basisOf(reader.read(each)), basis);
    }
  });

  it('keeps only a type that explains every byte, and otherwise shows field numbers', () => {
    const start = orders.write({ order_id: 'O-1' });
    for (const rest of ['7801', '2005', '1201ff', '3201ff', '0a0141', '3201413a0142', '1a06108080808010']) {
      assert.deepEqual(found(read(join(start, rest))), ['protobuf', null, false], rest);
    }
    assert.equal(read(join(payment, '00')).type, null);
    const untyped = read(orders.write(order), {}, readerFor({}));
    assert.deepEqual(toPlain(untyped.value), { 1: 'O-1', 2: '9007199254740993', 3: { 1: 'A', 2: -2 }, 4: 1 });
    assert.match(cautions(untyped), /No type in the workspace fits/);
  });

  it('is not certain of a type that a short body fits among many, or that text fits', () => {
    const many = Array.from({ length: 30 }, (_, at) => `message M${at} { string s = ${at + 1}; }`).join('');
    const among = readerFor({ 'many.proto': `syntax = "proto3"; ${many}` });
    assert.deepEqual(found(read(hex('1201 41'), {}, among)), ['protobuf', 'M1', false]);
    const text = read(`" ${'x'.repeat(32)}`, {}, among);
    assert.deepEqual([...found(text), text.candidates], ['text', null, false, ['M3']]);
  });

  it('reads "bodies" from the connection file, where a mistake closes no connection', () => {
    const bodies = [
      { queues: 'a.*', format: 'proto' },
      { queues: 'a.*', charset: 'CP1251', keys: ['$.id'] },
      { queues: '*', format: 'Avro' },
    ];
    const file = readConnectionFile(
      Buffer.from(JSON.stringify({ connections: [{ name: 'c', managementUrl: 'http://127.0.0.1:1' }], bodies })),
    );
    assert.deepEqual([file.entries[0].fault, file.entries[0].doubtful], [undefined, false]);
    assert.match(
      file.problems.map(({ message }) => message).join('\n'),
      /^"proto" is not a value of "format".*ignored until this is fixed\.$/,
    );
    assert.deepEqual(bodyRuleFor(file, 'a.b'), { queues: 'a.*', charset: 'windows-1251', keys: ['$.id'] });
    assert.equal(bodyRuleFor(file, 'b').format, 'avro');
  });

  it('saves a choice ahead of the rule that would hide it', () => {
    const rule = { queues: 'a.b', format: 'avro', type: 'T' };
    const saved = (text) => readConnectionFile(Buffer.from(setBodyRule(text, rule))).bodies;
    for (const text of ['', '// note\n', '{}', '{"bodies": [{"queues": "a.b", "format": "json"}]}'])
      assert.deepEqual(saved(text), [rule]);
    const wide = { queues: 'a.*', keys: ['id'] };
    assert.deepEqual(saved(JSON.stringify({ bodies: [{ queues: 'z' }, wide] })), [
      { queues: 'z' },
      { ...wide, ...rule },
      wide,
    ]);
    assert.deepEqual(saved('{"bodies": [{"queues": "z"}]}'), [{ queues: 'z' }, rule]);
  });
});

describe('writing a changed body', () => {
  it('agrees with protobufjs on any order, new or edited', () => {
    const text = fc.string({ unit: 'grapheme', minLength: 1 });
    const wide = (least, most) => fc.bigInt(least, most).filter(Boolean).map(String);
    const any = fc.record(
      {
        order_id: text,
        ledger: wide(-(2n ** 63n), 2n ** 63n - 1n),
        lines: fc.array(fc.record({ sku: text, quantity: fc.integer().filter(Boolean) }, { noNullPrototype: true }), {
          minLength: 1,
        }),
        stock: fc.dictionary(fc.stringMatching(/^[a-z]{1,3}$/), fc.integer(), { minKeys: 1, noNullPrototype: true }),
        token: fc.base64String({ minLength: 4 }).map((each) => Buffer.from(each, 'base64').toString('base64')),
        codes: fc.array(wide(0n, 2n ** 64n - 1n), { minLength: 1 }),
        weight: fc.constantFrom(0, 0.5),
        stamp: wide(-(2n ** 63n), 2n ** 63n - 1n),
      },
      { requiredKeys: ['order_id'], noNullPrototype: true },
    );
    const holds = (before, after) => {
      const decoded = reader.read(asMessage(orders.write(before)), { type: 'shop.Order' });
      assert.deepEqual(orders.read(reader.encode(decoded.schema, toPlain(decoded.value))), before);
      assert.deepEqual(orders.read(reader.rewrite(decoded, after).bytes), after);
    };
    fc.assert(fc.property(any, any, holds), seeded(150));
  });

  it('keeps packing, registry framing and unknown fields, also those of an item that moves', () => {
    const hint = property('_type', 'shop.Order');
    const sent = (id, lines) => join('00 0000002a 00', `0a01${id}`, 'f80107', lines, 'fa0101ff');
    const [a, b] = ['1a05 0a0141 7801', '1a05 0a0142 7802'];
    const lines = [{ sku: 'B', quantity: 3, 15: 2 }];
    assert.deepEqual(gunzipSync(edited(gzipSync(sent('31', a + b)), { order_id: '2' }, hint)), sent('32', a + b));
    assert.deepEqual(edited(sent('31', a + b), { lines }, hint), sent('31', '1a07 0a0142 1003 7802'));
    const decoded = read(sent('31', ''), hint);
    assert.deepEqual(Buffer.from(reader.rewrite(decoded, { order_id: '2' }).bytes), sent('32', ''));
    assert.match(cautions(decoded), /fields that shop\.Order does not declare/);
    assert.throws(() => edited(sent('31', ''), { 31: 8 }, hint), /\$\.31 is not declared/);
  });

  it("keeps Avro's framing and a union's branch", () => {
    for (const framing of [
      '',
      '00 0000002a',
      '00 000000000000002a',
      `c301${reader.typeNamed('Payment').fingerprint}`,
    ]) {
      const bytes = inflateSync(edited(deflateSync(join(framing, payment)), { ledger: 6, amount: '-1.5' }));
      const expected = { id: 'P-1', ledger: { long: 6 }, amount: hex('ff6a'), tags: ['x'] };
      assert.deepEqual(bytes, join(framing, avroType().toBuffer(expected)));
    }
  });

  it('names the field that is wrong', () => {
    const refusals = [
      ['Order', { lines: [{ quantity: 2 ** 31 }] }, /^\$\.lines\[0\]\.quantity must lie between/],
      ['Order', { ledger: 2 ** 60 }, /^\$\.ledger is past 2\^53/],
      ['Order', { orderId: 'x' }, /^\$\.orderId is not a field of shop\.Order\. Did you mean "order_id"/],
      ['Order', { status: 'LOST' }, /^\$\.status must be one of NEW and PAID/],
      ['Order', { card: 'x', token: 'AA==' }, /^\$\.token cannot be given with card/],
      ['Payment', { amount: 1 }, /^\$\.id is required/],
      ['Payment', { id: 'x', amount: 1.005 }, /^\$\.amount can have at most 2 digits after/],
      ['Payment', { id: 'x', amount: 1, ledger: 'x' }, /^\$\.ledger must be a number/],
    ];
    for (const [type, value, message] of refusals)
      assert.throws(() => reader.encode(reader.typeNamed(type), value), { message });
  });

  it('changes only the edited item of CBOR and MessagePack, in its own kind', () => {
    // 1.0 as a float, a tagged time, a decimal and bytes.
    const inCbor = (real, decimal) =>
      join('a4 62 6161', real, '62 6262 c1 01', '62 6363 c482 21', decimal, '62 6464 41ff');
    assert.equal(valueJson(read(inCbor('fa3f800000', '19 07c6')).value), '{"aa":1,"bb":1,"cc":19.90,"dd":"/w=="}');
    assert.deepEqual(edited(inCbor('fa3f800000', '19 07c6'), { aa: 2, cc: 0.1 }), inCbor('fa40000000', '0a'));
    const inPack = (real, time) => join('83 a26161', real, '01 d30000000000000001', 'a26262 d6ff', time);
    const change = { aa: 2, bb: '1970-01-01T00:00:02Z' };
    assert.deepEqual(
      edited(inPack('cb3ff0000000000000', '00000001'), change),
      inPack('cb4000000000000000', '00000002'),
    );
    const noSuchDay = { bb: '2026-02-31T00:00:00Z' };
    assert.throws(() => edited(inPack('cb3ff0000000000000', '00000001'), noSuchDay), /must be a time/);
  });

  it('agrees with the libraries of CBOR and MessagePack, and with JSON, on any value', () => {
    const plain = new cbor.Encoder({ useRecords: false });
    const json = {
      encode: (value) => Buffer.from(JSON.stringify(value, null, 1)),
      decode: (bytes) => JSON.parse(Buffer.from(bytes)),
    };
    const any = fc
      .json({ maxDepth: 3 })
      .filter((text) => !/__proto__|-0\b/.test(text))
      .map((text) => ({ it: JSON.parse(text) }));
    const holds = (before, after) => {
      for (const [format, library] of Object.entries({ cbor: plain, msgpack, json })) {
        const decoded = reader.read(asMessage(library.encode(before)), { format });
        assert.deepEqual(JSON.parse(valueJson(decoded.value)), before);
        const written = library.decode(reader.rewrite(decoded, after).bytes);
        assert.deepEqual(
          JSON.parse(JSON.stringify(written, (_, value) => (typeof value === 'bigint' ? Number(value) : value))),
          after,
        );
      }
    };
    fc.assert(fc.property(any, any, holds), seeded(150));
  });

  it("keeps JSON's layout, digits and charset", () => {
    const text = (name) => `{\r\n\t"name" : "${name}",\r\n\t"n" : 12345678901234567890,\r\n\t"p" : 1.10\r\n}\r\n`;
    const utf16 = (name) => Buffer.from(`\ufeff${text(name)}`, 'utf16le');
    assert.deepEqual(edited(utf16('a'), { name: 'я' }), utf16('я'));
    const cyrillic = { contentType: 'application/json; charset=windows-1251' };
    assert.deepEqual(edited(text('a'), { name: 'я' }, cyrillic), Buffer.from(text('\xff'), 'latin1'));
    assert.throws(() => edited(text('a'), { name: 'é' }, cyrillic), /Line 2 of the body holds a character/);
  });
});
