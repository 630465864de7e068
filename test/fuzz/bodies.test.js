/** This suite runs with 256 MB of heap, so a body that made a reader allocate what it claims would end the process. */
import assert from 'node:assert/strict';
import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import * as msgpack from '@msgpack/msgpack';
import * as cbor from 'cbor-x';
import fc from 'fast-check';
import { renderStart } from '../../src/features/bodies/rendering.ts';
import { restockObject } from '../../src/features/lab/restockObject.ts';
import { varintBytes, zigzagBytes } from '../../src/model/body/encoding.ts';
import { bodyLimits, toPlain } from '../../src/model/body/value.ts';
import { seeded } from '../support/messageArbitraries.js';
import { asMessage, avroType, orderProto, paymentAvsc, protobufType, readerFor } from '../support/schemaSamples.js';

const join = (...parts) =>
  Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part.replaceAll(' ', ''), 'hex') : part)));
const times = (count, part) => Buffer.alloc(count * join(part).length, join(part));
const sized = (bytes) => join(zigzagBytes(Buffer.byteLength(bytes)), Buffer.from(bytes));
const record = (name, type) => ({ type: 'record', name, fields: [{ name: 'it', type }] });
const tooMany = bodyLimits.values + 1;

const hostile = readerFor({
  'node.proto': 'syntax = "proto3"; message Node { Node next = 1; repeated Node all = 2; repeated int32 numbers = 3; }',
  'a.avsc': JSON.stringify([
    record('Nulls', { type: 'array', items: 'null' }),
    record('Chain', ['null', 'Chain']),
    record('Text', 'string'),
    record('Amount', { type: 'bytes', logicalType: 'decimal', precision: 9 }),
  ]),
});

function container(schema, count, content, codec = 'null') {
  const sync = times(16, '07');
  const header = [sized('avro.schema'), sized(JSON.stringify(schema)), sized('avro.codec'), sized(codec)];
  return join('4f626a01 04', ...header, '00', sync, zigzagBytes(count), sized(content), sync);
}

function nested(depth) {
  let bytes = join('0801');
  for (let left = depth; left > 0; left--) bytes = join('0a', varintBytes(bytes.length), bytes);
  return bytes;
}

const javaArray = (type, count) =>
  join(
    '75 72',
    Buffer.of(0, type.length),
    Buffer.from(type),
    '0000000000000000 02 0000 78 70',
    count.toString(16).padStart(8, '0'),
  );
const zeros = () => Buffer.alloc(33 * 2 ** 20);
const doubling = (level) =>
  level === 0
    ? 'null'
    : {
        type: 'record',
        name: `D${level}`,
        fields: [
          { name: 'a', type: doubling(level - 1) },
          { name: 'b', type: level === 1 ? 'null' : `D${level - 1}` },
        ],
      };
const [deep, many, early, large] = [
  /nested more than/,
  /more than 1,000,000 values/,
  /ends early/,
  /more than (the limit of )?32\.0 MiB/,
];

const cases = {
  'gzip that unpacks past the limit': [() => gzipSync(zeros(), { level: 1 }), {}, large],
  'zlib that unpacks past the limit': [() => deflateSync(zeros(), { level: 1 }), {}, large],
  'deep JSON': [() => '['.repeat(1e6), {}, deep],
  'JSON of many values': [() => `[${'[],'.repeat(5e6)}1]`, {}, many],
  'deep XML': [() => '<a>'.repeat(1e6), {}, deep],
  'XML of many elements': [() => `<a>${'<b/>'.repeat(tooMany)}</a>`, {}, many],
  'XML with entities': [() => '<!DOCTYPE a [<!ENTITY b "&b;&b;">]><a>&b;</a>', {}, /not valid at line 1/],
  'deep Protobuf': [() => nested(3000), { type: 'Node' }, deep],
  'deep Protobuf of no type': [() => nested(3000), {}, deep],
  'Protobuf of deep groups': [() => times(1e5, '0b'), {}, deep],
  'Protobuf of many messages': [() => times(5e6, '1200'), {}, many],
  'Protobuf of many packed numbers': [() => join('1a', varintBytes(2e7), times(2e7, '01')), { type: 'Node' }, many],
  'Protobuf with a false length': [() => join('0a', varintBytes(2 ** 40)), { format: 'protobuf' }, early],
  'Avro with a false count': [() => join(zigzagBytes(2 ** 40), '00'), { type: 'Nulls' }, many],
  'Avro with a false length': [() => zigzagBytes(2 ** 30), { type: 'Text' }, early],
  'deep Avro': [() => times(1e5, '02'), { type: 'Chain' }, deep],
  'Avro with a huge decimal': [() => sized(times(1e6, '7f')), { type: 'Amount' }, /number of more than 1,024 bytes/],
  'a container with a false count': [() => container('null', 2 ** 40, ''), {}, many],
  'a container that unpacks past the limit': [
    () => container('int', 1, deflateRawSync(zeros(), { level: 1 }), 'deflate'),
    {},
    large,
  ],
  'a container whose schema doubles at each level': [() => container(doubling(30), 1, ''), {}, many],
  'a container whose schema never ends': [() => container(record('Loop', 'Loop'), 1, ''), {}, deep],
  'a container that repeats a long name': [
    () => container({ ...record('R'), fields: [{ name: 'n'.repeat(1e5), type: 'null' }] }, 1e5, ''),
    {},
    many,
  ],
  'deep CBOR': [() => times(1e5, '81'), {}, deep],
  'CBOR of deep tags': [() => times(1e5, 'c1'), { format: 'cbor' }, deep],
  'CBOR with a false count': [() => join('9a7fffffff'), { format: 'cbor' }, early],
  'CBOR of many values': [() => join('9f', times(5e6, 'a0'), 'ff'), {}, many],
  'CBOR with a huge number': [() => join('c2 5a000f4240', times(1e6, '7f')), { format: 'cbor' }, /number of more than/],
  'deep MessagePack': [() => times(1e5, '91'), {}, deep],
  'MessagePack with false counts': [() => times(50, 'dd7fffffff'), { format: 'msgpack' }, early],
  'MessagePack of many values': [() => join('dd004c4b40', times(5e6, '80')), {}, many],
  'a Java array with a false length': [() => join('aced0005', javaArray('[B', 2 ** 31 - 1)), {}, early],
  'a deep Java array': [() => join('aced0005', times(1000, javaArray('[Lx;', 1))), {}, deep],
  'a Java array of many values': [() => join('aced0005', javaArray('[Lx;', 5e6), times(5e6, '70')), {}, many],
  'a Java array that repeats a long string': [
    () => join('aced0005', javaArray('[Lx;', 1e5), '74ffff', times(0xffff, '61'), times(1e5 - 1, '71007e0002')),
    {},
    large,
  ],
};

describe('a hostile body', () => {
  for (const [name, [make, choice, message]] of Object.entries(cases)) {
    it(`is refused with its cause: ${name}`, () => {
      const decoded = hostile.read(asMessage(make()), choice);
      assert.match(decoded.problem?.message ?? 'It was read.', message);
      assert.equal(typeof renderStart(decoded, 1000).text, 'string');
    });
  }

  it('is read up to the limits of depth and values', () => {
    const lists = (depth) => hostile.read(asMessage(join(times(depth - 1, '81'), '80')), { format: 'cbor' });
    assert.deepEqual([lists(bodyLimits.depth).problem, lists(bodyLimits.depth + 1).problem.kind], [null, 'limit']);
    const { value } = hostile.read(asMessage(join('9f', times(bodyLimits.values - 1, 'a0'), 'ff')));
    assert.equal(value.length, bodyLimits.values - 1);
  });

  it('is read or refused however it is damaged, and is written back as it was read', () => {
    const reader = readerFor({ 'order.proto': orderProto, 'payment.avsc': paymentAvsc });
    const payment = avroType().toBuffer({ id: 'P-1', ledger: { int: 5 }, amount: Buffer.of(7), tags: ['x', 'y'] });
    const value = { id: 'é', list: [1, -300, 1.5, null, true, new Date(5), Buffer.of(1)], map: { big: 2n ** 60n } };
    const samples = [
      [
        protobufType().write({
          order_id: 'O-1',
          ledger: -1,
          lines: [{ sku: 'A' }],
          stock: { a: 1 },
          card: 'c',
          codes: [1, 2],
          weight: 1,
        }),
        { type: 'Order' },
      ],
      [payment, { type: 'Payment' }],
      [container(JSON.parse(paymentAvsc), 1, payment), { format: 'avro' }],
      [cbor.encode(value), { format: 'cbor' }],
      [msgpack.encode(value, { useBigInt64: true }), { format: 'msgpack' }],
      [restockObject('MUG-014'), { format: 'java' }],
      [gzipSync('{"a":[1e3,"b"]}'), { format: 'json' }],
    ];
    const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
    const holds = ([sample, choice], edits, isHinted) => {
      const bytes = Buffer.from(sample);
      for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
      const decoded = reader.read(asMessage(bytes), isHinted ? choice : {});
      assert.ok([undefined, 'invalid-input', 'limit'].includes(decoded.problem?.kind), decoded.problem?.stack);
      renderStart(decoded, 1000);
      if (!decoded.reading?.write || decoded.reading.selfNamed) return;
      assert.deepEqual(Buffer.from(reader.rewrite(decoded, toPlain(decoded.value)).bytes), bytes);
    };
    fc.assert(fc.property(fc.constantFrom(...samples), changes, fc.boolean(), holds), seeded(2000));
  });
});
