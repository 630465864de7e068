/** Small schemas, and the libraries' own readers and writers for them. */
import avsc from 'avsc';
import protobuf from 'protobufjs';
import { readAvscFiles } from '../../src/model/body/avro/avscFiles.ts';
import { readProtoFiles } from '../../src/model/body/protobuf/protoFiles.ts';
import { BodyReader } from '../../src/model/body/reader.ts';

export const orderProto = `syntax = "proto3";
package shop;
option java_package = "com.example.shop";

// An order.
message Order {
  string order_id = 1;
  int64 ledger = 2;
  repeated Line lines = 3;
  Status status = 4;
  map<string, sint32> stock = 5;
  oneof payment { string card = 6; bytes token = 7; }
  repeated uint64 codes = 8;
  optional float weight = 9;
  sfixed64 stamp = 10;

  message Line { string sku = 1; int32 quantity = 2; }
}
enum Status { NEW = 0; PAID = 1; }
`;

export const paymentAvsc = JSON.stringify(
  {
    type: 'record',
    name: 'Payment',
    namespace: 'shop',
    fields: [
      { name: 'id', type: 'string' },
      { name: 'ledger', type: ['null', 'int', 'long'] },
      { name: 'amount', type: { type: 'bytes', logicalType: 'decimal', precision: 30, scale: 2 } },
      { name: 'tags', type: { type: 'array', items: 'string' }, default: [] },
      { name: 'method', type: { type: 'enum', name: 'Method', symbols: ['CARD', 'WIRE'] }, default: 'CARD' },
    ],
  },
  null,
  2,
);

/** Runs a schema parser to its end. */
export function resultOf(steps) {
  for (let step; ;) if ((step = steps.next()).done) return step.value;
}

/** A reader for files that are given by name. Its schemas have crossed to it as they would to a worker. */
export function readerFor(files = { 'order.proto': orderProto, 'payment.avsc': paymentAvsc }, rule = undefined) {
  const sources = (end) =>
    Object.entries(files).flatMap(([name, text]) => (name.endsWith(end) ? { file: `/w/${name}`, text } : []));
  const [a, b] = [readProtoFiles(sources('.proto')), readAvscFiles(sources('.avsc'))].map(resultOf);
  return new BodyReader(
    structuredClone({ types: [...a.types, ...b.types], problems: [...a.problems, ...b.problems] }),
    rule,
  );
}

export function protobufType(text = orderProto, name = 'Order') {
  const type = protobuf.parse(text, { keepCase: true }).root.resolveAll().lookupType(name);
  return {
    write: (value) => Buffer.from(type.encode(type.fromObject(value)).finish()),
    read: (bytes) => type.toObject(type.decode(bytes), { longs: String, enums: String, bytes: String }),
  };
}

export const avroType = (text = paymentAvsc) => avsc.Type.forSchema(JSON.parse(text), { wrapUnions: true });

export const asMessage = (bytes, more = {}) => ({ body: { kind: 'bytes', bytes: Buffer.from(bytes) }, ...more });
