/** The strings, typed values and property tables of the Core protocol. */
import { invalid } from '../../base/errors';
import type { Field } from '../../model/message/message';
import type { TypedValue } from '../../model/message/typedValue';
import { ByteReader, ByteWriter, toJavaUtf8 } from '../binary';

/** From these lengths on, a `string` changes its form. */
const [shortString, longString] = [9, 4095];

export class CoreReader extends ByteReader {
  constructor(bytes: Uint8Array, at = 0) {
    super(bytes, 'Core', at);
  }

  /** The broker's `SimpleString`, in which names, filters, properties and texts travel. */
  simpleString(): string {
    const length = this.int();
    if (length % 2 !== 0) throw this.fail('a text has an odd length');
    const start = this.skip(length);
    return this.buffer.toString('utf16le', start, start + length);
  }

  optionalSimpleString(): string | null {
    return this.boolean() ? this.simpleString() : null;
  }

  /** The other kind of text, in logins, errors and stream messages. */
  optionalString(): string | null {
    if (!this.boolean()) return null;
    const units = this.int();
    if (units >= longString) return this.simpleString();
    if (units >= shortString) return this.javaUtf8(this.unsignedShort());
    return Buffer.from(this.bytes(2 * units))
      .swap16()
      .toString('utf16le');
  }

  properties(): Field[] {
    const fields: Field[] = [];
    for (let left = this.boolean() ? this.count(this.int()) : 0; left > 0; left--) {
      fields.push({ name: this.simpleString(), value: this.value(false) });
    }
    return fields;
  }

  value(inStream: boolean): TypedValue {
    this.countValue();
    const tag = this.byte();
    switch (tag) {
      case 0:
        return { type: 'null' };
      case 2:
        return { type: 'boolean', value: this.boolean() };
      case 3:
        return { type: 'byte', value: BigInt(this.byte()) };
      case 4:
        return { type: 'binary', value: this.bytes(this.int()) };
      case 5:
        return { type: 'short', value: BigInt(this.short()) };
      case 6:
        return { type: 'int', value: BigInt(this.int()) };
      case 7:
        return { type: 'long', value: this.long() };
      case 8:
        return { type: 'float', value: this.float() };
      case 9:
        return { type: 'double', value: this.double() };
      case 10: {
        const value = inStream ? this.optionalString() : this.simpleString();
        return value === null ? { type: 'null' } : { type: 'string', value };
      }
      case 11:
        return { type: 'char', value: String.fromCharCode(this.unsignedShort()) };
      default:
        throw this.fail(`a value has the unknown type ${tag}`);
    }
  }
}

export class CoreWriter extends ByteWriter {
  simpleString(text: string): this {
    return this.int(2 * text.length).utf16(text);
  }

  optionalSimpleString(text: string | null): this {
    return text === null ? this.boolean(false) : this.boolean(true).simpleString(text);
  }

  string(text: string): this {
    this.int(text.length);
    if (text.length >= longString) return this.simpleString(text);
    if (text.length < shortString) return this.bytes(Buffer.from(text, 'utf16le').swap16());
    const bytes = toJavaUtf8(text);
    return this.short(bytes.length).bytes(bytes);
  }

  optionalString(text: string | null): this {
    return text === null ? this.boolean(false) : this.boolean(true).string(text);
  }

  properties(fields: readonly Field[]): this {
    if (fields.length === 0) return this.boolean(false);
    this.boolean(true).int(fields.length);
    for (const { name, value } of fields) this.simpleString(name).value(value, false);
    return this;
  }

  value(typed: TypedValue, inStream: boolean): this {
    switch (typed.type) {
      case 'null':
        // A JMS client reads a null in a stream only as a string that is missing.
        return inStream ? this.byte(10).optionalString(null) : this.byte(0);
      case 'boolean':
        return this.byte(2).boolean(typed.value);
      case 'byte':
        return this.byte(3).byte(Number(typed.value));
      case 'binary':
        return this.byte(4).int(typed.value.length).bytes(typed.value);
      case 'short':
        return this.byte(5).short(Number(typed.value));
      case 'int':
        return this.byte(6).int(Number(typed.value));
      case 'long':
        return this.byte(7).long(typed.value);
      case 'float':
        return this.byte(8).float(typed.value);
      case 'double':
        return this.byte(9).double(typed.value);
      case 'string':
        return inStream ? this.byte(10).optionalString(typed.value) : this.byte(10).simpleString(typed.value);
      case 'char':
        return this.byte(11).short(typed.value.charCodeAt(0));
      default:
        throw invalid(`A Core message cannot hold a value of type ${typed.type}.`);
    }
  }
}
