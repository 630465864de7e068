import { concatBytes } from '../../../base/bytes';
import { Cursor, unzigzag } from '../cursor';
import { type BinaryFormat, mayBeChance, type Reading, registryFraming, type Trial, TypedReading } from '../format';
import type { SchemaType } from '../schema';
import { ProtobufReader } from './read';
import { readWireFields, takes, untypedFields, type WireField } from './wire';
import { writeMessage } from './write';

interface Framed {
  content: Buffer;
  framing: string | null;
  /** The type's place in its file, where the framing gives it. */
  indexes: string | null;
  fields: WireField[];
}

/** No message starts with a zero, so registry framing cannot be mistaken for one. */
function unframe(trial: Trial): Framed | null {
  const registry = registryFraming(trial.bytes);
  const head = new Cursor(trial.bytes, true, registry?.length);
  const indexes: number[] = [];
  if (registry) {
    const count = unzigzag(head.varint());
    if (count < 0 || count > 32) head.fail('has registry framing that names no message');
    while (indexes.length < count && !head.fault) indexes.push(unzigzag(head.varint()));
  }
  const cursor = new Cursor(registry ? trial.bytes.subarray(head.at) : trial.bytes);
  const fields = readWireFields(cursor);
  // A run of zeros would pass for an empty message.
  const fault = head.fault ?? cursor.fault ?? (fields.length === 0 && !trial.types ? 'holds no field' : null);
  if (fault) return (trial.refuse(fault), null);
  return {
    content: cursor.bytes,
    framing: registry?.words ?? null,
    indexes: registry && (indexes.join() || '0'),
    fields,
  };
}

/** Bodies of one queue mostly share their outer tags, so few types are left to try on each. */
function candidatesFor({ index }: Trial, fields: WireField[]): SchemaType[] {
  const tags = new Set<number>();
  for (const { number, type } of fields) tags.add(number * 8 + type);
  const key = [...tags].join();
  let types = index.byTags.get(key);
  if (types) return types;
  types = index.byFormat.protobuf.filter(({ shape }) => {
    for (const tag of tags) {
      const field = shape.fields[shape.places.get(tag >>> 3) ?? -1];
      if (!field || !takes(field, tag & 7)) return false;
    }
    return true;
  });
  if (index.byTags.size >= 5000) index.byTags.clear();
  if (key.length < 1000) index.byTags.set(key, types);
  return types;
}

function read(trial: Trial): Reading[] {
  const framed = (trial.types ?? trial.index.byFormat.protobuf).length > 0 ? unframe(trial) : null;
  if (!framed) return [];
  const { content, framing, indexes, fields } = framed;
  const readings: TypedReading[] = [];
  for (const type of trial.types ?? candidatesFor(trial, fields)) {
    if (type.format !== 'protobuf' || trial.budget < 0) continue;
    const check = new ProtobufReader(content, false);
    check.lenient = trial.lenient && trial.types !== undefined;
    check.message(type.shape);
    trial.budget -= check.values;
    if (check.fault) {
      trial.refuse(check.fault);
      continue;
    }
    const reading = new TypedReading(
      type,
      framing,
      check.doubt,
      () => new ProtobufReader(content).message(type.shape),
      (value) =>
        concatBytes([
          trial.bytes.subarray(0, trial.bytes.length - content.length),
          writeMessage(type.shape, value, content),
        ]),
    );
    reading.partial = check.unknown > 0;
    reading.weak = mayBeChance(trial, 'protobuf', check.filled);
    readings.push(reading);
  }
  if (indexes === null || trial.types) return readings;
  const placed = readings.filter(({ schema }) => schema.indexes?.join() === indexes);
  if (placed.length > 0) return placed;
  for (const reading of readings) reading.weak = true;
  return readings;
}

function readUntyped(trial: Trial): Reading[] {
  const framed = unframe(trial);
  if (!framed) return [];
  const cursor = new Cursor(framed.content);
  cursor.values = framed.fields.length;
  const value = untypedFields(cursor, framed.fields, 1);
  if (cursor.fault) return (trial.refuse(cursor.fault), []);
  return [{ format: 'protobuf', type: null, schema: null, framing: framed.framing, value, doubt: 0, weak: true }];
}

export const protobuf: BinaryFormat = {
  name: 'protobuf',
  declaredAs: /[/+.-]proto(buf)?$/,
  read,
  readUntyped,
  encode: ({ shape }, value) => writeMessage(shape, value),
};
