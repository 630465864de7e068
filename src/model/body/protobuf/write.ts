import { asBuffer, concatBytes } from '../../../base/bytes';
import { groupBy } from '../../../base/groupBy';
import { Cursor } from '../cursor';
import {
  asBoolean,
  asBytes,
  asFields,
  asList,
  asSymbol,
  asText,
  asWhole,
  bigIntBytes,
  originsOf,
  realBytes,
  requireDepth,
  unknownField,
  varintBytes,
  zigzagBytes,
} from '../encoding';
import type { MapShape, RecordShape, Shape, ShapeField } from '../schema';
import { type BodyValue, FieldError, fieldOf, type FieldPath, numberText, sameValue } from '../value';
import { entryKey, entryShape, ProtobufReader, zeroOf } from './read';
import { isPackable, readWireFields, wire, wireTypeOf } from './wire';

/** One field of the original: all of it, and its content. */
interface Original {
  whole: Uint8Array;
  content: Uint8Array;
  type: number;
}

const read = (shape: RecordShape, bytes: Uint8Array) => new ProtobufReader(asBuffer(bytes)).message(shape);

/**
 * The fields of `original` that `value` leaves as they were are copied, in their places. So are those that the type does
 * not declare, unless `value` gives `null` under their number.
 */
export function writeMessage(
  shape: RecordShape,
  value: BodyValue,
  original?: Uint8Array,
  path: FieldPath = [],
): Uint8Array {
  requireDepth(path);
  const edited = asFields(value, path);
  const bytes = asBuffer(original ?? new Uint8Array());
  const before = original && read(shape, bytes);
  const parts: { number: number; type: number; whole: Uint8Array; content: Buffer }[] = readWireFields(
    new Cursor(bytes),
  ).map(({ number, type, start, from, to, end }) => ({
    number,
    type,
    whole: bytes.subarray(start, end),
    content: bytes.subarray(from, to),
  }));
  const originals = groupBy(parts, ({ number }) => number);
  const replace = (number: number, whole: Uint8Array) => {
    const own = originals.get(number) ?? [];
    own.forEach((part, at) => (part.whole = at === 0 ? whole : new Uint8Array()));
    const next = parts.findIndex((part) => part.number > number);
    if (own.length === 0) parts.splice(next < 0 ? parts.length : next, 0, { number, type: 0, whole, content: bytes });
  };

  for (const [name, item] of Object.entries(edited)) {
    if (shape.fields.some((field) => field.name === name)) continue;
    const kept = fieldOf(before, name);
    if (kept === undefined) throw unknownField(shape, name, path);
    if (item === null) replace(Number(name), new Uint8Array());
    else if (!sameValue(kept, item)) {
      throw new FieldError(
        [...path, name],
        `is not declared in ${shape.name}, so it can be kept, or removed with null, but not changed.`,
      );
    }
  }
  const chosen = new Map<string, string>();
  const changedOneofs = new Set(
    shape.fields
      .filter(({ name }) => !sameValue(fieldOf(before, name), fieldOf(edited, name)))
      .map(({ oneof }) => oneof),
  );
  for (const field of shape.fields) {
    const [at, item] = [[...path, field.name], fieldOf(edited, field.name) ?? undefined];
    if (item === undefined && field.required) throw new FieldError(at, 'is required.');
    if (item !== undefined && field.oneof) {
      const rival = chosen.get(field.oneof);
      if (rival)
        throw new FieldError(at, `cannot be given with ${rival}, since both belong to the oneof ${field.oneof}.`);
      chosen.set(field.oneof, field.name);
    }
    // A member that a later one overrode would come back when that one goes.
    const isOverridden = item === undefined && field.oneof !== undefined && changedOneofs.has(field.oneof);
    if (!isOverridden && sameValue(fieldOf(before, field.name), item)) continue;
    replace(
      field.number,
      concatBytes(item === undefined ? [] : writeField(field, item, originals.get(field.number) ?? [], at)),
    );
  }
  return concatBytes(parts.map(({ whole }) => whole));
}

function writeField(field: ShapeField, value: BodyValue, originals: Original[], path: FieldPath): Uint8Array[] {
  const { shape, number } = field;
  const type = wireTypeOf(shape, field.group);
  if (shape.kind === 'map') return writeMap(number, shape, value, originals, path);
  if (shape.kind !== 'list') {
    const earlier = originals.length ? concatBytes(originals.map(({ content }) => content)) : undefined;
    const content = writeSingle(shape, value, path, earlier);
    const isZero = type === wire.sized ? content.length === 0 : content.every((byte) => byte === 0);
    return field.implicit && isZero ? [] : [tagged(number, type, content)];
  }
  const { of } = shape;
  const items = asList(value, path);
  const origins =
    of.kind === 'record'
      ? originsOf(
          originals.map(({ content }) => read(of, content)),
          items,
        )
      : [];
  const contents = items.map((item, at) => writeSingle(of, item, [...path, at], originals[origins[at] ?? -1]?.content));
  const packed = isPackable(type) && (originals[0] ? originals[0].type === wire.sized : field.packed);
  if (packed && items.length > 0) return [tagged(number, wire.sized, concatBytes(contents))];
  return contents.map((content) => tagged(number, type, content));
}

function writeMap(
  number: number,
  shape: MapShape,
  value: BodyValue,
  originals: Original[],
  path: FieldPath,
): Uint8Array[] {
  const entries = new Map(Object.entries(asFields(value, path)));
  const entry = entryShape(shape);
  const known = new Map(originals.map((original) => [entryKey(read(entry, original.content), shape), original]));
  const keys = new Set([...[...known.keys()].filter((key) => entries.has(key)), ...entries.keys()]);
  return [...keys].map((key) => {
    const [at, item, original] = [[...path, key], entries.get(key) ?? null, known.get(key)];
    if (original && sameValue(fieldOf(read(entry, original.content), 'value') ?? zeroOf(shape.of), item))
      return original.whole;
    const inner =
      original && readWireFields(new Cursor(asBuffer(original.content))).findLast((each) => each.number === 2);
    const earlier = inner && original.content.subarray(inner.from, inner.to);
    const keyValue = shape.key.type === 'boolean' && /^(true|false)$/.test(key) ? key === 'true' : key;
    const parts = [
      tagged(1, wireTypeOf(shape.key), writeSingle(shape.key, keyValue, at)),
      tagged(2, wireTypeOf(shape.of), writeSingle(shape.of, item, at, earlier)),
    ];
    return tagged(number, wire.sized, concatBytes(parts));
  });
}

function tagged(number: number, type: number, content: Uint8Array): Uint8Array {
  const tag = varintBytes(number * 8 + type);
  if (type === wire.group) return concatBytes([tag, content, varintBytes(number * 8 + wire.groupEnd)]);
  return concatBytes(type === wire.sized ? [tag, varintBytes(content.length), content] : [tag, content]);
}

function writeSingle(shape: Shape, value: BodyValue, path: FieldPath, original?: Uint8Array): Uint8Array {
  if (shape.kind === 'record') return writeMessage(shape, value, original, path);
  if (shape.kind === 'enum') {
    return varintBytes(numberText(value) === undefined ? asSymbol(value, shape, path) : asWhole(value, 'int32', path));
  }
  const type = shape.kind === 'scalar' ? shape.type : 'null';
  switch (type) {
    case 'null':
      return new Uint8Array();
    case 'string':
      return Buffer.from(asText(value, path));
    case 'bytes':
      return asBytes(value, path);
    case 'boolean':
      return Uint8Array.of(Number(asBoolean(value, path)));
    case 'float':
    case 'double':
      return realBytes(value, type, path);
  }
  const whole = asWhole(value, type, path);
  if (type.includes('fixed')) return bigIntBytes(whole, type.endsWith('32') ? 4 : 8).reverse();
  return type.startsWith('sint') ? zigzagBytes(whole) : varintBytes(whole);
}
