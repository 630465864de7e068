/**
 * A Java application with its own copy of two schemas, which writes and parses bodies with protobuf-java and avro.
 *
 *   javaWrites(form, text)     the bytes of a message in Protobuf's text format, or of a record in Avro's JSON
 *   javaParses(form, bytes)    what the library prints for them. It rejects where the library does
 *
 * `form` is 'protobuf', or for Avro 'avro' (plain), 'single' or 'container'. `writeSchemas(folder)` gives a workspace
 * the schemas. Its .proto is older than the application's, and lacks `coupon` and `colour`.
 */
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { smallJvm } from '../../src/features/lab/javaProcess.ts';
import { compile, java } from './javaClasses.js';
import { schemaLibraries } from './schemaLibraries.js';

const proto = `syntax = "proto3";
package till;
message Order {
  // As the shop numbers it.
  int64 id = 1;
  Status status = 2;
  string buyer = 3;
  repeated Line lines = 4;
  double total = 5;
  oneof payment {
    string card = 6;
    bytes voucher = 7;
  }
}
message Line {
  string sku = 1;
  sint32 quantity = 2;
}
enum Status {
  NEW = 0;
  PAID = 1;
  BROKEN = 2;
}
`;

const field = (name, number, type, more = '') =>
  `field { name: "${name}" number: ${number} type: TYPE_${type} ${more} }`;
const descriptor = `name: "order.proto" package: "till" syntax: "proto3"
  message_type { name: "Order" oneof_decl { name: "payment" }
    ${field('id', 1, 'INT64')} ${field('status', 2, 'ENUM', 'type_name: ".till.Status"')} ${field('buyer', 3, 'STRING')}
    ${field('lines', 4, 'MESSAGE', 'type_name: ".till.Line" label: LABEL_REPEATED')} ${field('total', 5, 'DOUBLE')}
    ${field('card', 6, 'STRING', 'oneof_index: 0')} ${field('voucher', 7, 'BYTES', 'oneof_index: 0')}
    ${field('coupon', 20, 'STRING')} }
  message_type { name: "Line" ${field('sku', 1, 'STRING')} ${field('quantity', 2, 'SINT32')} ${field('colour', 9, 'STRING')} }
  enum_type { name: "Status" value { name: "NEW" number: 0 } value { name: "PAID" number: 1 } value { name: "BROKEN" number: 2 } }`;

const avsc = JSON.stringify({
  type: 'record',
  name: 'till.Refund',
  fields: [
    { name: 'id', type: 'long' },
    { name: 'reason', type: { type: 'enum', name: 'Reason', symbols: ['LATE', 'DAMAGED'] } },
    { name: 'note', type: ['null', 'string'], default: null },
    { name: 'amounts', type: { type: 'array', items: 'double' } },
    { name: 'tags', type: { type: 'map', values: 'int' } },
  ],
});

export const schemaFiles = { 'order.proto': proto, 'refund.avsc': avsc };

export function writeSchemas(folder) {
  for (const [name, text] of Object.entries(schemaFiles)) writeFileSync(path.join(folder, name), text);
}

async function start() {
  const libraries = await schemaLibraries();
  const classPath = [path.join(libraries, '*'), await compile('SchemaPeer', libraries)].join(path.delimiter);
  const child = spawn(await java(), [...smallJvm, '-cp', classPath, 'SchemaPeer'], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  // It ends with its input, so an idle one need not keep this process alive.
  child.unref();
  return async (request) => {
    child.stdout.ref();
    child.stdin.write(`${request}\n`);
    const { value = 'failed ' } = await lines.next();
    child.stdout.unref();
    return value.split(' ');
  };
}

let jvm;

async function ask(action, form, content) {
  const parts = [form === 'protobuf' ? descriptor : avsc, content].map((each) => Buffer.from(each).toString('base64'));
  const [status, answer] = await (await (jvm ??= start()))([action, form, ...parts].join(' '));
  if (status !== 'ok') throw new Error(`Java could not ${action} it: ${Buffer.from(answer, 'base64')}`);
  return Buffer.from(answer, 'base64');
}

export const javaWrites = (form, text) => ask('write', form, text);
export const javaParses = async (form, bytes) => String(await ask('parse', form, bytes));
