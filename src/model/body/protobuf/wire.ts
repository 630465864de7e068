import { isUtf8 } from 'node:buffer';
import { shortestFloat } from '../../message/valueText';
import { Cursor, isLimit } from '../cursor';
import type { Shape, ShapeField } from '../schema';
import { type BodyFields, type BodyValue, wholeNumber } from '../value';

export const wire = { varint: 0, fixed64: 1, sized: 2, group: 3, groupEnd: 4, fixed32: 5 };
const largestTag = 2 ** 32 - 1;

/** One field as it lies in the bytes. Its content is between `from` and `to`. */
export interface WireField {
  number: number;
  type: number;
  start: number;
  from: number;
  to: number;
  end: number;
}

export function wireTypeOf(shape: Shape, group = false): number {
  if (shape.kind === 'list') return wireTypeOf(shape.of, group);
  if (shape.kind === 'enum') return wire.varint;
  if (shape.kind !== 'scalar') return group ? wire.group : wire.sized;
  switch (shape.type) {
    case 'string':
    case 'bytes':
      return wire.sized;
    case 'double':
    case 'fixed64':
    case 'sfixed64':
      return wire.fixed64;
    case 'float':
    case 'fixed32':
    case 'sfixed32':
      return wire.fixed32;
    default:
      return wire.varint;
  }
}

export const isPackable = (type: number): boolean => type !== wire.sized && type !== wire.group;

/** A parser takes a list of numbers packed or not, whatever the schema says. */
export function takes({ shape, group }: ShapeField, type: number): boolean {
  const own = wireTypeOf(shape, group);
  return type === own || (shape.kind === 'list' && type === wire.sized && isPackable(own));
}

export function readTag(cursor: Cursor): number {
  const tag = cursor.varint();
  return tag < 8 || tag > largestTag ? (cursor.fail('holds a field number that cannot be') ?? 0) : tag;
}

/** The rest of the field whose tag began at `start`. */
export function readWireField(cursor: Cursor, tag: number, start: number, depth: number): WireField {
  const [number, type] = [tag >>> 3, tag & 7];
  const size = type === wire.sized ? cursor.varint() : type === wire.fixed64 ? 8 : 4;
  const from = cursor.at;
  let to: number | undefined;
  if (type === wire.varint) cursor.varint();
  else if (type === wire.group) {
    for (let inner; cursor.admits(depth + 1) && ((to = cursor.at), (inner = readTag(cursor))) !== tag + 1;) {
      readWireField(cursor, inner, to, depth + 1);
    }
  } else if (type === wire.groupEnd || type > wire.fixed32) cursor.fail('holds a field of no known wire type');
  else cursor.skip(size);
  return { number, type, start, from, to: to ?? cursor.at, end: cursor.at };
}

/** Every field from the cursor to the end of its bytes. */
export function readWireFields(cursor: Cursor, depth = 1): WireField[] {
  const fields: WireField[] = [];
  while (cursor.left > 0 && cursor.admits(depth)) {
    const start = cursor.at;
    fields.push(readWireField(cursor, readTag(cursor), start, depth));
  }
  return fields;
}

/** Fields of no known type, under their numbers. One that occurs several times is a list. */
export function untypedFields(cursor: Cursor, fields: readonly WireField[], depth: number): BodyFields {
  const values: BodyFields = {};
  for (const field of fields) {
    if (cursor.fault) break;
    const [known, value] = [values[field.number], untypedValue(cursor, field, depth)];
    if (Array.isArray(known)) known.push(value);
    else values[field.number] = known === undefined ? value : [known, value];
  }
  return values;
}

/** Text is preferred to a message, and a real number of a likely size to a whole one. */
function untypedValue(cursor: Cursor, { type, from, to }: WireField, depth: number): BodyValue {
  const content = cursor.bytes.subarray(from, to);
  const inner = new Cursor(content);
  const isLikely = (real: number) => Math.abs(real) > 1e-9 && Math.abs(real) < 1e15;
  switch (type) {
    case wire.varint:
      inner.varint();
      return wholeNumber(BigInt.asIntN(64, inner.wideVarint(0)));
    case wire.fixed64:
      return isLikely(content.readDoubleLE()) ? content.readDoubleLE() : wholeNumber(content.readBigInt64LE());
    case wire.fixed32:
      return isLikely(content.readFloatLE()) ? shortestFloat(content.readFloatLE()) : content.readInt32LE();
  }
  const isText =
    type === wire.sized && !content.some((byte) => byte < 9 || (byte > 13 && byte < 32)) && isUtf8(content);
  // A message whose first field is text starts with a line feed.
  if (isText && content[0] !== 0x0a) return content.toString();
  inner.values = cursor.values;
  const fields = readWireFields(inner, depth + 1);
  const value = inner.fault ? null : untypedFields(inner, fields, depth + 1);
  cursor.values = inner.values;
  if (inner.fault && isLimit(inner.fault)) return cursor.fail(inner.fault);
  return value ?? (isText ? content.toString() : content);
}
