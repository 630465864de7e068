/**
 * Finding the type with no hints. The 200 types are generated: 120 Protobuf messages and 80 Avro records of 2 to 10 fields,
 * most of which start with a text id. A body "can be told apart" where Java's own libraries find one type for it.
 */
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';
import { BodyReader } from '../../src/model/body/reader.ts';
import { bodiesFromJava } from '../support/schemaLibraries.js';
import { benchmark, count, measure, note, scaled } from './measure.js';

const weights = { string: 8, long: 3, int: 3, double: 2, float: 1, boolean: 2, bytes: 1, enum: 2, record: 3 };
const weighted = (table) =>
  fc.oneof(...Object.entries(table).map(([value, weight]) => ({ weight, arbitrary: fc.constant(value) })));
const field = fc.record({
  kind: weighted(weights),
  form: weighted({ one: 12, optional: 3, list: 3 }),
  of: fc.nat(1000),
});
const first = fc.record({ kind: weighted({ string: 4, long: 1 }), form: fc.constant('one') });
const fields = fc
  .tuple(first, fc.array(field, { minLength: 1, maxLength: 9, size: 'max' }))
  .map((parts) => parts.flat());
const types = fc.sample(fields, { seed: 18, numRuns: 200, unbiased: true });
/** Only the first few types are parts of others, and hold none themselves. */
const parts = 12;
const kindOf = ({ kind }, at) => (kind === 'record' && at < parts ? 'string' : kind);

function protoText(messages) {
  const names = { long: 'int64', int: 'int32', boolean: 'bool', enum: 'Status' };
  const declarations = messages.map((message, at) => {
    const lines = message.map((each, index) => {
      const kind = kindOf(each, at);
      const type = kind === 'record' ? `M${each.of % parts}` : (names[kind] ?? kind);
      return `  ${each.form === 'list' ? 'repeated ' : ''}${type} f${index} = ${index + 1};`;
    });
    return `message M${at} {\n${lines.join('\n')}\n}`;
  });
  return [
    'syntax = "proto3";',
    'package shop;',
    'enum Status { NEW = 0; PAID = 1; SENT = 2; LOST = 3; }',
    ...declarations,
  ].join('\n');
}

function avroSchema(records, at, declared = new Set()) {
  const once = (name, make) => (declared.has(name) ? name : (declared.add(name), make()));
  const typeOf = (each) => {
    const kind = kindOf(each, at);
    if (kind === 'record') return avroSchema(records, each.of % parts, declared);
    return kind === 'enum'
      ? once('Status', () => ({ type: 'enum', name: 'Status', symbols: ['NEW', 'PAID', 'SENT', 'LOST'] }))
      : kind;
  };
  const formed = (form, type) => ({ one: type, optional: ['null', type], list: { type: 'array', items: type } })[form];
  return once(`R${at}`, () => ({
    type: 'record',
    name: `R${at}`,
    namespace: 'shop',
    fields: records[at].map((each, index) => ({ name: `f${index}`, type: formed(each.form, typeOf(each)) })),
  }));
}

await benchmark(async ({ product, goal }) => {
  const { engine, folder } = product({ connections: [] });
  const proto = protoText(types.slice(0, 120));
  const records = types.slice(120);
  const set = protobuf.parse(proto, { keepCase: true }).root.resolveAll().toDescriptor('proto3');
  await writeFile(path.join(folder, 'shop.proto'), proto);
  await writeFile(path.join(folder, 'types.desc'), descriptor.FileDescriptorSet.encode(set).finish());
  for (const at of records.keys())
    await writeFile(path.join(folder, `R${at}.avsc`), JSON.stringify(avroSchema(records, at)));
  const bodies = await bodiesFromJava('random', folder, String(scaled(10_000)));

  const { result: reader, ms: loadMs } = await measure(() => engine.schemas.reader());
  const read = (reader, { bytes }) => reader.read({ body: { kind: 'bytes', bytes } });
  const { result: found, ms } = await measure(() => bodies.map((body) => ({ ...body, decoded: read(reader, body) })));
  const isRight = ({ name, decoded }) => decoded.type === name;
  const distinct = found.filter(({ fits }) => fits === 1);
  const share = (some, all) => `${count(some.length)} of ${count(all.length)}`;
  note(
    `${reader.schemas.types.length} types loaded in ${Math.round(loadMs)} ms; ${Math.round((1000 * ms) / bodies.length)} µs a body`,
  );
  note(
    `${share(distinct, found)} bodies can be told apart. Of those, ${count(distinct.filter(isRight).length)} are right`,
  );
  note(`and ${count(distinct.filter(({ decoded }) => decoded.certain).length)} are marked as certain`);
  note(
    `The true type is among the candidates for ${share(
      found.filter(({ name, decoded }) => decoded.candidates.includes(name)),
      found,
    )}`,
  );
  goal('Types in the workspace', reader.schemas.types.length, { atLeast: 200 });
  goal('Right type, of the bodies that can be told apart', (100 * distinct.filter(isRight).length) / distinct.length, {
    atLeast: 95,
    unit: '%',
  });
  goal(
    'Wrong type or format marked as certain',
    found.filter((each) => each.decoded.certain && !isRight(each)).length,
    { atMost: 0 },
  );

  const without = new Map(
    reader.schemas.types.map(({ name }) => [
      name,
      new BodyReader({ types: reader.schemas.types.filter((type) => type.name !== name), problems: [] }),
    ]),
  );
  const strangers = bodies
    .map((body) => read(without.get(body.name), body))
    .filter(({ type, certain }) => type && certain);
  note(`With a body's own schema taken away, another type is marked as certain for ${share(strangers, bodies)}`);
});
