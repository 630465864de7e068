/** The typed values of OpenWire, in properties and in map and stream bodies. */
import { invalid } from '../../base/errors';
import type { Field } from '../../model/message/message';
import { maxValueDepth, type TypedValue } from '../../model/message/typedValue';
import { valueText } from '../../model/message/valueText';
import { toJavaUtf8 } from '../binary';
import { WireReader, WireWriter } from './wire';

/** A Java client writes a longer text with an int for its length. */
const mostShortText = 8190;

export const toEntries = (fields: readonly Field[]): [TypedValue, TypedValue][] =>
  fields.map(({ name, value }) => [{ type: 'string', value: name }, value]);

export const toFields = (entries: readonly [TypedValue, TypedValue][]): Field[] =>
  entries.map(([key, value]) => ({ name: valueText(key), value }));

export function decodeFields(bytes: Uint8Array | null): Field[] {
  return bytes?.length ? readFields(new WireReader(bytes), 0) : [];
}

export function decodeItems(bytes: Uint8Array): TypedValue[] {
  const reader = new WireReader(bytes);
  const items: TypedValue[] = [];
  while (reader.left > 0) items.push(readValue(reader, 0));
  return items;
}

export const encodeFields = (fields: readonly Field[]): Buffer => writeFields(new WireWriter(), fields).done();

export const encodeItems = (items: readonly TypedValue[]): Buffer => items.reduce(writeValue, new WireWriter()).done();

function readFields(reader: WireReader, depth: number): Field[] {
  // -1 stands for a map that is null.
  const length = reader.count(Math.max(0, reader.int()));
  return Array.from({ length }, () => ({
    name: reader.javaUtf8(reader.unsignedShort()),
    value: readValue(reader, depth),
  }));
}

function readValue(reader: WireReader, depth: number): TypedValue {
  if (depth > maxValueDepth) throw reader.fail('its values are nested too deeply');
  reader.countValue();
  const tag = reader.byte();
  switch (tag) {
    case 0:
      return { type: 'null' };
    case 1:
      return { type: 'boolean', value: reader.boolean() };
    case 2:
      return { type: 'byte', value: BigInt(reader.byte()) };
    case 3:
      return { type: 'char', value: String.fromCharCode(reader.unsignedShort()) };
    case 4:
      return { type: 'short', value: BigInt(reader.short()) };
    case 5:
      return { type: 'int', value: BigInt(reader.int()) };
    case 6:
      return { type: 'long', value: reader.long() };
    case 7:
      return { type: 'double', value: reader.double() };
    case 8:
      return { type: 'float', value: reader.float() };
    case 9:
      return { type: 'string', value: reader.javaUtf8(reader.unsignedShort()) };
    case 10:
      return { type: 'binary', value: reader.bytes(reader.int()) };
    case 11:
      return { type: 'map', value: toEntries(readFields(reader, depth + 1)) };
    case 12: {
      const length = reader.count(reader.int());
      return { type: 'list', value: Array.from({ length }, () => readValue(reader, depth + 1)) };
    }
    case 13:
      return { type: 'string', value: reader.javaUtf8(reader.int()) };
    default:
      throw reader.fail(`a value has the unknown type ${tag}`);
  }
}

function writeFields(writer: WireWriter, fields: readonly Field[]): WireWriter {
  writer.int(fields.length);
  for (const { name, value } of fields) writeValue(writer.shortText(name), value);
  return writer;
}

function writeValue(writer: WireWriter, typed: TypedValue): WireWriter {
  switch (typed.type) {
    case 'null':
      return writer.byte(0);
    case 'boolean':
      return writer.byte(1).boolean(typed.value);
    case 'byte':
      return writer.byte(2).byte(Number(typed.value));
    case 'char':
      return writer.byte(3).short(typed.value.charCodeAt(0));
    case 'short':
      return writer.byte(4).short(Number(typed.value));
    case 'int':
      return writer.byte(5).int(Number(typed.value));
    case 'long':
      return writer.byte(6).long(typed.value);
    case 'double':
      return writer.byte(7).double(typed.value);
    case 'float':
      return writer.byte(8).float(typed.value);
    case 'string': {
      if (typed.value.length <= mostShortText) return writer.byte(9).shortText(typed.value);
      const bytes = toJavaUtf8(typed.value);
      return writer.byte(13).int(bytes.length).bytes(bytes);
    }
    case 'binary':
      return writer.byte(10).int(typed.value.length).bytes(typed.value);
    case 'map':
      return writeFields(writer.byte(11), toFields(typed.value));
    case 'list':
      return typed.value.reduce(writeValue, writer.byte(12).int(typed.value.length));
    default:
      throw invalid(`An OpenWire message cannot hold a value of type ${typed.type}.`);
  }
}
