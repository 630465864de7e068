/** Reads Java's object serialisation stream as data. No class is looked up, and nothing in a stream is run. */
import { formatCount } from '../../../base/text';
import { shortestFloat } from '../../message/valueText';

export const javaLimits = { bytes: 16 * 1024 * 1024, depth: 64, values: 1_000_000, ancestors: 16 };

/** A `long` is a bigint, and an enum constant or a class is its name. References may form cycles. */
export type JavaValue = null | boolean | number | bigint | string | Uint8Array | JavaValue[] | JavaObject;

export class JavaObject {
  /** A field that a subclass hides has `super.` before its name. */
  readonly fields = new Map<string, JavaValue>();
  /** The objects that its own `writeObject` added, such as a map's keys and values in turn. */
  readonly written: JavaValue[] = [];
  /** The raw bytes that it added between those. */
  readonly blocks: Buffer[] = [];

  constructor(
    readonly className: string,
    /** The names of its serialisable ancestors, eldest first. */
    readonly ancestors: readonly string[],
  ) {}
}

class JavaClass {
  readonly ancestorNames: string[];

  constructor(
    readonly name: string,
    readonly flags: number,
    readonly fields: [name: string, type: string][],
    /** Its serialisable ancestors, eldest first. */
    readonly ancestors: JavaClass[],
  ) {
    this.ancestorNames = ancestors.map((each) => each.name);
  }
}

const tag = {
  null: 0x70,
  reference: 0x71,
  class: 0x72,
  object: 0x73,
  string: 0x74,
  array: 0x75,
  classObject: 0x76,
  block: 0x77,
  reset: 0x79,
  end: 0x78,
  longBlock: 0x7a,
  longString: 0x7c,
  proxy: 0x7d,
  enum: 0x7e,
};
const primitives: Record<string, [width: number, read: (bytes: Buffer, at: number) => JavaValue]> = {
  Z: [1, (bytes, at) => bytes.readUInt8(at) !== 0],
  B: [1, (bytes, at) => bytes.readInt8(at)],
  C: [2, (bytes, at) => String.fromCharCode(bytes.readUInt16BE(at))],
  S: [2, (bytes, at) => bytes.readInt16BE(at)],
  I: [4, (bytes, at) => bytes.readInt32BE(at)],
  J: [8, (bytes, at) => bytes.readBigInt64BE(at)],
  F: [4, (bytes, at) => shortestFloat(bytes.readFloatBE(at))],
  D: [8, (bytes, at) => bytes.readDoubleBE(at)],
};
const header = 0xaced0005;
const firstHandle = 0x7e0000;
const hasWriteMethod = 1;
const externalizable = 4;
const inBlocks = 8;
/** An object takes the memory of about this many plain values. */
const objectWeight = 4;

/** Its message is a clause that quotes no value, since streams hold message content. */
export class JavaFault extends Error {
  constructor(
    cause: string,
    readonly isLimit = false,
  ) {
    super(cause);
  }
}

export const javaTooDeep = () => new JavaFault(`it is nested more than ${javaLimits.depth} deep`, true);
export const javaTooMany = () => new JavaFault(`it holds more than ${formatCount(javaLimits.values)} values`, true);

export const isJavaStream = (bytes: Buffer): boolean => bytes.length >= 4 && bytes.readUInt32BE() === header;

/** The stream's one value. `type` is the class of an object, array or enum constant. Throws `JavaFault`. */
export function readJava(bytes: Buffer): { value: JavaValue; type: string | null } {
  if (bytes.length > javaLimits.bytes)
    throw new JavaFault(`it is larger than ${formatCount(javaLimits.bytes)} bytes`, true);
  return new StreamReader(bytes).only();
}

/** Makes room for a subclass's field. A class has no two of one name, so no more are hidden than it has ancestors. */
function hide(fields: JavaObject['fields'], name: string, depth = 0): void {
  const hidden = fields.get(name);
  if (hidden === undefined) return;
  if (depth >= javaLimits.ancestors) throw new JavaFault('a class gives a field twice');
  hide(fields, `super.${name}`, depth + 1);
  fields.set(`super.${name}`, hidden);
}

class StreamReader {
  private at = 0;
  private values = 0;
  /** `undefined` for a class whose description is still being read. */
  private readonly handles: (JavaValue | JavaClass | undefined)[] = [];

  constructor(private readonly bytes: Buffer) {}

  only(): ReturnType<typeof readJava> {
    if (this.bytes.readUInt32BE(this.take(4)) !== header) throw new JavaFault('it does not start as one');
    const value = this.value(1);
    // The OpenWire client resets its stream after the object.
    if (this.bytes[this.at] === tag.reset) this.at++;
    if (this.at < this.bytes.length) throw new JavaFault('more follows its end');
    const [first] = this.handles;
    return {
      value,
      type: first instanceof JavaClass ? first.name : typeof value === 'string' ? 'java.lang.String' : null,
    };
  }

  private value(depth: number): JavaValue {
    const item = this.item(depth);
    if (item instanceof JavaClass) throw new JavaFault('a class stands where a value belongs');
    return item;
  }

  private item(depth: number): JavaValue | JavaClass {
    if (depth > javaLimits.depth) throw javaTooDeep();
    this.count();
    const code = this.bytes.readUInt8(this.take(1));
    switch (code) {
      case tag.null:
        return null;
      case tag.reference: {
        const known = this.handles[this.bytes.readUInt32BE(this.take(4)) - firstHandle];
        if (known === undefined) throw new JavaFault('it refers to something that it has not given');
        return known;
      }
      case tag.string:
        return this.remember(this.name());
      case tag.longString:
        return this.remember(this.text(Number(this.bytes.readBigUInt64BE(this.take(8)))));
      case tag.class:
        return this.description(depth);
      case tag.proxy:
        return this.proxy(depth);
      case tag.classObject:
        return this.remember(this.type(depth).name);
      case tag.object:
        return this.object(depth);
      case tag.array:
        return this.array(depth);
      case tag.enum: {
        this.type(depth);
        const handle = this.handles.push(undefined) - 1;
        return (this.handles[handle] = this.value(depth + 1));
      }
      default:
        throw new JavaFault(`it holds an item of kind 0x${code.toString(16)}, which is not plain data`);
    }
  }

  private type(depth: number): JavaClass {
    const type = this.item(depth + 1);
    if (!(type instanceof JavaClass)) throw new JavaFault('an object names no class');
    return type;
  }

  private description(depth: number): JavaClass {
    const name = this.name();
    this.take(8);
    const handle = this.handles.push(undefined) - 1;
    const flags = this.bytes.readUInt8(this.take(1));
    const fields: JavaClass['fields'] = [];
    for (let left = this.bytes.readUInt16BE(this.take(2)); left > 0; left--) {
      this.count();
      const type = String.fromCharCode(this.bytes.readUInt8(this.take(1)));
      fields.push([this.name(), type]);
      if (type === 'L' || type === '[') this.value(depth + 1);
    }
    return (this.handles[handle] = new JavaClass(name, flags, fields, this.ancestors(depth)));
  }

  private proxy(depth: number): JavaClass {
    const handle = this.handles.push(undefined) - 1;
    const interfaces: string[] = [];
    for (let left = this.bytes.readUInt32BE(this.take(4)); left > 0; left--) {
      this.count();
      interfaces.push(this.name());
    }
    return (this.handles[handle] = new JavaClass(
      `a proxy of ${interfaces[0] ?? 'nothing'}`,
      0,
      [],
      this.ancestors(depth),
    ));
  }

  /** The end of a class's description. */
  private ancestors(depth: number): JavaClass[] {
    this.annotations(depth, new JavaObject('', []));
    const parent = this.item(depth + 1);
    if (parent !== null && !(parent instanceof JavaClass)) throw new JavaFault('a class extends a value');
    const ancestors = parent ? [...parent.ancestors, parent] : [];
    if (ancestors.length > javaLimits.ancestors) {
      throw new JavaFault(`a class has more than ${javaLimits.ancestors} ancestors`, true);
    }
    return ancestors;
  }

  private object(depth: number): JavaObject {
    const type = this.type(depth);
    this.count(objectWeight);
    const object = this.remember(new JavaObject(type.name, type.ancestorNames));
    if (type.flags & externalizable) {
      if (!(type.flags & inBlocks)) throw new JavaFault('it holds an object that only its own class can read');
      this.annotations(depth, object);
      return object;
    }
    for (const { flags, fields } of [...type.ancestors, type]) {
      for (const [name, code] of fields) {
        hide(object.fields, name);
        object.fields.set(name, this.field(code, depth));
      }
      if (flags & hasWriteMethod) this.annotations(depth, object);
    }
    return object;
  }

  /** It grows as elements arrive, so a false length allocates nothing. */
  private array(depth: number): JavaValue {
    const code = this.type(depth).name.charAt(1);
    const length = this.bytes.readUInt32BE(this.take(4));
    if (code === 'B') return this.remember(this.slice(length));
    const elements = this.remember<JavaValue[]>([]);
    for (let left = length; left > 0; left--) elements.push(this.field(code, depth));
    return elements;
  }

  private annotations(depth: number, { written, blocks }: JavaObject): void {
    for (;;) {
      const code = this.bytes[this.at];
      if (code !== tag.end && code !== tag.block && code !== tag.longBlock) {
        written.push(this.value(depth + 1));
        continue;
      }
      this.take(1);
      if (code === tag.end) return;
      const width = code === tag.block ? 1 : 4;
      blocks.push(this.slice(this.bytes.readUIntBE(this.take(width), width)));
    }
  }

  private slice(length: number): Buffer {
    this.count();
    return this.bytes.subarray(this.take(length), this.at);
  }

  private field(code: string, depth: number): JavaValue {
    if (code === 'L' || code === '[') return this.value(depth + 1);
    this.count();
    const primitive = primitives[code];
    if (!primitive) throw new JavaFault('a field has no known type');
    const [width, read] = primitive;
    return read(this.bytes, this.take(width));
  }

  private name(): string {
    return this.text(this.bytes.readUInt16BE(this.take(2)));
  }

  /** Java's variant of UTF-8 writes each half of a surrogate pair by itself, and NUL in two bytes. */
  private text(length: number): string {
    const start = this.take(length);
    const latin = this.bytes.toString('latin1', start, start + length);
    if (!/[\x80-\xff]/.test(latin)) return latin;
    return latin.replace(/[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\x80-\xff]/g, (run) => {
      if (run.length === 1) throw new JavaFault('a string is not well formed');
      let unit = run.charCodeAt(0) & (run.length === 2 ? 0x1f : 0x0f);
      for (let index = 1; index < run.length; index++) unit = (unit << 6) | (run.charCodeAt(index) & 0x3f);
      return String.fromCharCode(unit);
    });
  }

  private remember<T extends JavaValue>(value: T): T {
    this.handles.push(value);
    return value;
  }

  private count(values = 1): void {
    if ((this.values += values) > javaLimits.values) throw javaTooMany();
  }

  /** Gives where the next `length` bytes start, and steps past them. */
  private take(length: number): number {
    if (length > this.bytes.length - this.at) throw new JavaFault('it ends early');
    return (this.at += length) - length;
  }
}
