/** Reads by a type, and refuses what a general parser would skip or cut to fit. That is what tells types apart. */
import { Cursor, unzigzag, wideUnzigzag } from '../cursor';
import type { MapShape, RecordShape, ScalarShape, Shape, ShapeField } from '../schema';
import { type BodyFields, type BodyValue, fieldOf, isFields, setField, valueJson, wholeNumber } from '../value';
import { isPackable, readTag, readWireField, takes, untypedFields, wire, type WireField, wireTypeOf } from './wire';

const outOfRange = 'holds a number that is too large for its field';

/** What a field without presence reads as, when it is left out. */
export function zeroOf(shape: Shape): BodyValue {
  if (shape.kind === 'list') return [];
  if (shape.kind === 'enum') return shape.symbols.values().next().value ?? 0;
  if (shape.kind !== 'scalar') return {};
  if (shape.type === 'string') return '';
  return shape.type === 'bytes' ? new Uint8Array() : shape.type === 'boolean' ? false : 0;
}

/** A map travels as a list of these. */
export function entryShape({ key, of }: MapShape): RecordShape {
  const field = (name: string, shape: Shape, number: number) => ({ name, shape, number, required: false });
  return {
    kind: 'record',
    name: 'a map entry',
    fields: [field('key', key, 1), field('value', of, 2)],
    places: entryPlaces,
  };
}
const entryPlaces = new Map([1, 2].map((number) => [number, number - 1]));

export function entryKey(entry: BodyValue, { key }: MapShape): string {
  const value = fieldOf(entry, 'key') ?? zeroOf(key);
  return typeof value === 'string' ? value : valueJson(value);
}

export class ProtobufReader extends Cursor {
  /** Takes unknown fields and enum numbers, and a field that is given twice. */
  lenient = true;
  unknown = 0;

  /** Reads up to `end`, or for a group up to `endTag`. A message that is given twice adds to the `earlier` one. */
  message(shape: RecordShape, end = this.bytes.length, depth = 1, endTag = 0, earlier?: BodyValue): BodyValue {
    const { fields } = shape;
    if (!this.admits(depth, 1 + fields.length)) return null;
    const values = this.builds ? fields.map(({ name }) => fieldOf(earlier, name)) : [];
    const seen: ShapeField[] = [];
    const unknown: WireField[] = [];
    while ((endTag || this.at < end) && !this.fault) {
      const start = this.at;
      const tag = readTag(this);
      if (tag === endTag) break;
      const place = shape.places.get(tag >>> 3) ?? -1;
      const field = place < 0 ? undefined : fields[place];
      if (!field) {
        if (!this.lenient) return this.fail('holds a field that the type lacks');
        if (this.admits(depth)) unknown.push(readWireField(this, tag, start, depth));
        continue;
      }
      if (!takes(field, tag & 7)) return this.fail(`holds another kind of value in the field ${field.name}`);
      const isNew = !seen.includes(field);
      const isMany = field.shape.kind === 'list' || field.shape.kind === 'map';
      const rival = field.oneof && seen.find((other) => other !== field && other.oneof === field.oneof);
      if (!this.lenient && (rival || (!isNew && !isMany))) return this.fail(`gives the field ${field.name} twice`);
      if (rival && this.builds)
        fields.forEach((other, at) => other !== field && other.oneof === field.oneof && (values[at] = undefined));
      if (isNew) seen.push(field);
      const value = this.field(field, tag, depth, values[place]);
      if (this.builds) values[place] = value;
    }
    if (this.at > end) return this.fail('has a field that runs past its message');
    const missing =
      seen.length < fields.length && !earlier && fields.find((field) => field.required && !seen.includes(field));
    if (missing) return this.fail(`lacks the required field ${missing.name}`);
    this.doubt += fields.length - seen.length + unknown.length * 10;
    this.filled += seen.length;
    this.unknown += unknown.length;
    if (depth === 1 && unknown.length > 0 && seen.length === 0 && !this.builds)
      return this.fail('holds no field of the type');
    const others = unknown.length > 0 && !this.fault ? untypedFields(this, unknown, depth) : undefined;
    if (!this.builds) return null;
    const result: BodyFields = others ?? {};
    for (const [at, field] of fields.entries()) {
      const value = values[at] ?? (field.implicit ? zeroOf(field.shape) : undefined);
      if (value !== undefined) setField(result, field.name, value);
    }
    return result;
  }

  private field(field: ShapeField, tag: number, depth: number, earlier: BodyValue | undefined): BodyValue {
    const { shape } = field;
    if (shape.kind === 'map') {
      const entries = isFields(earlier) ? earlier : {};
      const entry = this.single(entryShape(shape), tag, depth);
      if (this.builds) setField(entries, entryKey(entry, shape), fieldOf(entry, 'value') ?? zeroOf(shape.of));
      return entries;
    }
    if (shape.kind !== 'list') {
      // Most writers leave out a zero that a reader would assume.
      if (field.implicit && this.bytes[this.at] === 0 && (tag & 5) === 0) this.doubt += 3;
      return this.single(shape, tag, depth, earlier);
    }
    const items = Array.isArray(earlier) ? earlier : [];
    const packable = isPackable(wireTypeOf(shape, field.group));
    const packed = packable && (tag & 7) === wire.sized;
    if (packable && packed !== (field.packed ?? false)) this.doubt += 5;
    else if (packed) this.doubt += 1;
    const end = packed ? this.varint() + this.at : 0;
    if (end > this.bytes.length) return this.fail('ends early');
    for (let first = !packed; (first || this.at < end) && this.admits(depth); first = false) {
      const item = this.single(shape.of, tag, depth + 1);
      if (this.builds) items.push(item);
    }
    return packed && this.at > end ? this.fail(`has a number that runs past the field ${field.name}`) : items;
  }

  private single(shape: Shape, tag: number, depth: number, earlier?: BodyValue): BodyValue {
    if (shape.kind === 'scalar') return this.scalar(shape.type);
    if (shape.kind === 'enum') {
      const number = Number(this.scalar('int32'));
      return (
        shape.symbols.get(number) ?? (this.lenient ? number : this.fail(`holds a number that ${shape.name} lacks`))
      );
    }
    if (shape.kind !== 'record') return null;
    if ((tag & 7) === wire.group) return this.message(shape, this.bytes.length, depth + 1, tag + 1, earlier);
    const end = this.varint() + this.at;
    return end > this.bytes.length ? this.fail('ends early') : this.message(shape, end, depth + 1, 0, earlier);
  }

  private scalar(type: ScalarShape['type']): BodyValue {
    const { bytes, at } = this;
    switch (type) {
      case 'string':
        return this.text(this.varint());
      case 'bytes':
        // Bytes explain anything, so a type that sees text or a message there is the likelier.
        this.doubt += 2;
        return this.take(this.varint());
      case 'double':
      case 'float':
        return this.real(type);
      case 'fixed32':
        return this.skip(4) ? bytes.readUInt32LE(at) : null;
      case 'sfixed32':
        return this.skip(4) ? bytes.readInt32LE(at) : null;
      case 'fixed64':
        return this.skip(8) ? wholeNumber(bytes.readBigUInt64LE(at)) : null;
      case 'sfixed64':
        return this.skip(8) ? wholeNumber(bytes.readBigInt64LE(at)) : null;
    }
    const value = this.varint();
    const wide = value > Number.MAX_SAFE_INTEGER ? this.wideVarint(at) : null;
    switch (type) {
      case 'boolean':
        return value > 1 ? this.fail(outOfRange) : value === 1;
      case 'int32': {
        const signed = wide === null ? value : Number(BigInt.asIntN(64, wide));
        // Some writers give a negative number in five bytes rather than ten.
        if (this.lenient && wide === null && value < 2 ** 32) return value | 0;
        return signed === (signed | 0) ? signed : this.fail(outOfRange);
      }
      case 'uint32':
        return value < 2 ** 32 ? value : this.fail(outOfRange);
      case 'sint32':
        return value < 2 ** 32 ? unzigzag(value) : this.fail(outOfRange);
      case 'sint64':
        return wide === null ? unzigzag(value) : wholeNumber(wideUnzigzag(wide));
      default:
        return wide === null ? value : wholeNumber(type === 'int64' ? BigInt.asIntN(64, wide) : wide);
    }
  }
}
