import { toHex } from '../../../base/bytes';
import { decodeUtf8 } from '../../../base/utf8';
import { overLimit, type QueuescopeError, unexpectedReply } from '../../../base/errors';
import { maxValueDepth, maxValues, type TypedValue, type ValueType } from '../../../model/message/typedValue';
import { formatCount } from '../../../base/text';

const codes: Record<ValueType, number[]> = {
  described: [0x00],
  null: [0x40],
  boolean: [0x56, 0x41, 0x42],
  ubyte: [0x50],
  ushort: [0x60],
  uint: [0x70, 0x52, 0x43],
  ulong: [0x80, 0x53, 0x44],
  byte: [0x51],
  short: [0x61],
  int: [0x71, 0x54],
  long: [0x81, 0x55],
  float: [0x72],
  double: [0x82],
  decimal32: [0x74],
  decimal64: [0x84],
  decimal128: [0x94],
  char: [0x73],
  timestamp: [0x83],
  uuid: [0x98],
  binary: [0xb0, 0xa0],
  string: [0xb1, 0xa1],
  symbol: [0xb3, 0xa3],
  list: [0xd0, 0xc0, 0x45],
  map: [0xd1, 0xc1],
  array: [0xf0, 0xe0],
};
const types: (ValueType | undefined)[] = [];
for (const [type, list] of Object.entries(codes)) for (const code of list) types[code] = type as ValueType;

/** The format code that can hold any value of a type. */
export function widestCode(type: ValueType): number {
  return codes[type][0] ?? 0;
}

/** Bytes of a fixed-width value, by the high half of its format code less 4. */
const fixedWidths = [0, 1, 2, 4, 8, 16];

export function malformed(cause: string): QueuescopeError {
  return unexpectedReply(`The message is not valid AMQP 1.0: ${cause}.`);
}

/** Reads AMQP values with their exact types. Binary values are views of the given bytes, not copies. */
export class ValueReader {
  private readonly view: DataView;
  private remainingValues = maxValues;

  constructor(
    private readonly bytes: Uint8Array,
    public position = 0,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  read(depth = 0): TypedValue {
    return this.readAs(this.unsigned(1), depth);
  }

  /** Steps over one value by its size, without looking inside it. */
  skip(): void {
    for (let pending = 1; pending > 0; pending--) {
      const code = this.unsigned(1);
      if (this.typeOf(code) === 'described') pending += 2;
      else this.take(this.sizeOf(code));
    }
  }

  /** The encoded items of the list or map that starts here, undecoded. A null has none. */
  encodedItems(): Uint8Array[] {
    const code = this.unsigned(1);
    if (code === 0x40 || code === 0x45) return [];
    const type = this.typeOf(code);
    if (type !== 'list' && type !== 'map') throw malformed(`a ${type} stands where a list or map belongs`);
    const size = this.sizeOf(code);
    const end = this.take(size) + size;
    this.position = end - size;
    const items = Array.from({ length: this.countOf(code, end) }, () => {
      const start = this.position;
      this.skip();
      return this.bytes.subarray(start, this.position);
    });
    this.leave(end);
    return items;
  }

  private readAs(code: number, depth: number): TypedValue {
    if (depth > maxValueDepth) {
      throw overLimit(`The message nests its values more than ${maxValueDepth} deep.`);
    }
    const type = this.typeOf(code);
    if (type === 'described') return { type, descriptor: this.read(depth + 1), value: this.read(depth + 1) };
    const size = this.sizeOf(code);
    const at = this.take(size);
    const { view } = this;
    switch (type) {
      case 'null':
        return { type };
      case 'boolean':
        return { type, value: size === 0 ? code === 0x41 : view.getUint8(at) !== 0 };
      case 'ubyte':
      case 'ushort':
      case 'uint':
      case 'ulong':
        return { type, value: this.integer(at, size) };
      case 'byte':
      case 'short':
      case 'int':
      case 'long':
      case 'timestamp':
        return { type, value: BigInt.asIntN(size * 8, this.integer(at, size)) };
      case 'float':
        return { type, value: view.getFloat32(at) };
      case 'double':
        return { type, value: view.getFloat64(at) };
      case 'char':
        if (view.getUint32(at) > 0x10ffff) throw malformed(`the char at byte ${at} is not in Unicode`);
        return { type, value: String.fromCodePoint(view.getUint32(at)) };
      case 'uuid':
        return {
          type,
          value: toHex(this.bytes.subarray(at, at + size)).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
        };
      case 'string':
      case 'symbol':
        return { type, value: decodeUtf8(this.bytes.subarray(at, at + size)) };
      case 'binary':
      case 'decimal32':
      case 'decimal64':
      case 'decimal128':
        return { type, value: new Uint8Array(this.bytes.buffer, this.bytes.byteOffset + at, size) };
      case 'list':
      case 'map':
      case 'array': {
        if (code === 0x45) return { type: 'list', value: [] };
        this.position = at;
        const value = this.readCompound(type, this.countOf(code, at + size), depth + 1);
        this.leave(at + size);
        return value;
      }
    }
  }

  private readCompound(type: 'list' | 'map' | 'array', length: number, depth: number): TypedValue {
    if (type === 'list') return { type, value: Array.from({ length }, () => this.read(depth)) };
    if (type === 'map') {
      return { type, value: Array.from({ length: length / 2 }, () => [this.read(depth), this.read(depth)]) };
    }
    const descriptors: TypedValue[] = [];
    let code: number;
    while ((code = this.unsigned(1)) === 0) descriptors.unshift(this.read(depth + descriptors.length + 1));
    this.spend(length * descriptors.length);
    const item = () =>
      descriptors.reduce<TypedValue>(
        (value, descriptor) => ({ type: 'described', descriptor, value }),
        this.readAs(code, depth + descriptors.length),
      );
    return {
      type,
      of: descriptors.length && length ? 'described' : this.typeOf(code),
      value: Array.from({ length }, item),
    };
  }

  private countOf(code: number, end: number): number {
    const count = this.unsigned(code & 0x10 ? 4 : 1);
    const type = this.typeOf(code);
    if (type !== 'array' && count > end - this.position)
      throw malformed(`a ${type} claims more items than it has bytes`);
    if (type === 'map' && count % 2) throw malformed('a map has a key with no value');
    this.spend(count);
    return count;
  }

  private spend(values: number): void {
    this.remainingValues -= values;
    if (this.remainingValues < 0) {
      throw overLimit(`The message holds more than ${formatCount(maxValues)} values.`);
    }
  }

  private leave(end: number): void {
    if (this.position > end) throw malformed(`the items that end at byte ${this.position} overrun their container`);
    this.position = end;
  }

  private typeOf(code: number): ValueType {
    const type = types[code];
    if (!type) throw malformed(`0x${code.toString(16)} at byte ${this.position - 1} is not a type`);
    return type;
  }

  private sizeOf(code: number): number {
    return fixedWidths[(code >> 4) - 4] ?? this.unsigned(code & 0x10 ? 4 : 1);
  }

  private integer(at: number, size: number): bigint {
    if (size === 8) return this.view.getBigUint64(at);
    let value = 0;
    for (let index = 0; index < size; index++) value = value * 256 + this.view.getUint8(at + index);
    return BigInt(value);
  }

  private unsigned(size: 1 | 4): number {
    const at = this.take(size);
    return size === 1 ? this.view.getUint8(at) : this.view.getUint32(at);
  }

  private take(size: number): number {
    const at = this.position;
    if (size > this.bytes.length - at) throw malformed(`it ends inside the value at byte ${at}`);
    this.position += size;
    return at;
  }
}
