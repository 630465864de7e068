/** Makes types of `.avsc` files. avsc checks each, and gives the canonical form that a fingerprint is taken of. */
import avsc, { type Schema, type Type } from 'avsc';
import { stripComments } from 'jsonc-parser';
import { toQueuescopeError } from '../../../base/errors';
import { clip } from '../../../base/text';
import {
  nearestTo,
  type SchemaFile,
  type SchemaParser,
  type SchemaProblem,
  type SchemaType,
  type Shape,
} from '../schema';
import { parseJson } from '../text/json';
import { AvroShapes } from './shapes';

interface Declared {
  file: string;
  shape: Shape;
  type: Type;
}

const emptyFingerprint = 0xc15d213aa4d7a795n;
const fingerprintTable = Array.from({ length: 256 }, (_, byte) => {
  let value = BigInt(byte);
  for (let bit = 0; bit < 8; bit++) value = (value >> 1n) ^ (emptyFingerprint & -(value & 1n));
  return value;
});

/** CRC-64-AVRO, least significant byte first. */
function fingerprintOf(canonical: string): string {
  let value = emptyFingerprint;
  for (const byte of Buffer.from(canonical))
    value = (value >> 8n) ^ (fingerprintTable[Number(value & 0xffn) ^ byte] ?? 0n);
  return Buffer.from(value.toString(16).padStart(16, '0'), 'hex').reverse().toString('hex');
}

const lineAt = (text: string, offset: number) => text.slice(0, Math.max(offset, 0)).split('\n').length;

/** A record's name is written whole or without its namespace, and a field may have the same. */
function lineOf(text: string, name: string): number {
  const spellings = [name, name.replace(/^.*\./, '')].map((each) => each.replace(/\W/g, '\\$&'));
  return lineAt(text, text.search(new RegExp(`"name"\\s*:\\s*"(${spellings.join('|')})"`)));
}

function readFile(source: SchemaFile, known: Map<string, Declared[]>): [name: string, Declared][] {
  // Java's parser takes comments, and many schemas start with a licence in one.
  const [file, text] = [source.file, stripComments(source.text, ' ')];
  const registry: Record<string, Type> = {};
  const shapes = new AvroShapes((name) => {
    const [nearest] = known.get(name)?.toSorted(nearestTo(file)) ?? [];
    if (nearest) registry[name] = nearest.type;
    return nearest?.shape;
  });
  shapes.of(parseJson(text));
  // avsc refuses defaults that Java takes: a long past 2^53, or one in a later branch of a union.
  const schema = JSON.parse(text, (key, value: unknown) => (key === 'default' ? undefined : value)) as Schema;
  avsc.Type.forSchema(schema, { registry, wrapUnions: true, omitRecordMethods: true });
  return [...shapes.declared].flatMap(([name, shape]) =>
    registry[name] ? [[name, { file, shape, type: registry[name] }]] : [],
  );
}

function problemOf({ file, text }: SchemaFile, error: unknown): SchemaProblem {
  const { message } = toQueuescopeError(error);
  const position = /position (\d+)/.exec(message)?.[1];
  const missing = /^the type .*?([^.]*) is not declared/.exec(message)?.[1];
  const line = lineAt(text, missing ? text.indexOf(`${missing}"`) : Number(position ?? 0));
  const reason = position ? 'it is not valid JSON' : clip(message.replace(/\.$/, ''), 300);
  return { file, line, message: `This is not a valid Avro schema: ${reason}.` };
}

/** A file may name a type of any other, with no import. So those that fail are tried again while any succeeds. */
export function* readAvscFiles(sources: readonly SchemaFile[]): ReturnType<SchemaParser> {
  const types = new Map<string, SchemaType>();
  const known = new Map<string, Declared[]>();
  const problems = new Map<SchemaFile, SchemaProblem>();
  const add = (source: SchemaFile) => {
    for (const [name, declared] of readFile(source, known)) {
      known.set(name, [...(known.get(name) ?? []), declared]);
      const { file, shape, type } = declared;
      if (shape.kind !== 'record') continue;
      const fingerprint = fingerprintOf(JSON.stringify(type.schema()));
      // The canonical form leaves out a decimal's scale, which changes what the bytes mean.
      const key =
        fingerprint + JSON.stringify(shape.fields.map((field) => field.shape.kind === 'scalar' && field.shape));
      if (!types.has(key))
        types.set(key, { format: 'avro', name, file, line: lineOf(source.text, name), shape, fingerprint });
    }
  };
  for (let pending = sources, before = Infinity; pending.length < before; pending = [...problems.keys()]) {
    before = pending.length;
    for (const source of pending) {
      yield;
      try {
        add(source);
        problems.delete(source);
      } catch (error) {
        problems.set(source, problemOf(source, error));
      }
    }
  }
  return { types: [...types.values()], problems: [...problems.values()] };
}
