/** Big-endian fields, as Java's data streams write them. */
import { isUtf8 } from 'node:buffer';
import { overLimit, QueuescopeError } from '../base/errors';
import { maxValues } from '../model/message/typedValue';
import { formatCount } from '../base/text';
import { asBuffer } from '../base/bytes';

/** Up to this length, looking at each byte costs less than a call that does. */
const shortText = 100;

export class Malformed extends QueuescopeError {
  constructor(
    protocol: string,
    readonly detail: string,
  ) {
    super('unexpected-reply', `This is not well-formed ${protocol}: ${detail}.`);
  }
}

/** Checks every length against the remaining bytes before it allocates. Bytes are returned as views. */
export class ByteReader {
  readonly buffer: Buffer;
  private values = 0;

  constructor(
    bytes: Uint8Array,
    private readonly protocol: string,
    public at = 0,
  ) {
    this.buffer = asBuffer(bytes);
  }

  get left(): number {
    return this.buffer.length - this.at;
  }

  fail(detail: string): QueuescopeError {
    return new Malformed(this.protocol, detail);
  }

  /** Gives where the skipped bytes start. */
  skip(length: number): number {
    if (length < 0 || length > this.left) throw this.fail('a length runs past the end');
    return (this.at += length) - length;
  }

  /** For a count of items that take at least one byte each. */
  count(count: number): number {
    if (count < 0 || count > this.left) throw this.fail('a count runs past the end');
    return count;
  }

  /** To be called for each typed value that is read. */
  countValue(): void {
    if (++this.values <= maxValues) return;
    throw overLimit(`The message holds more than ${formatCount(maxValues)} values.`);
  }

  bytes(length: number): Buffer {
    const start = this.skip(length);
    return this.buffer.subarray(start, start + length);
  }

  boolean(): boolean {
    return this.byte() !== 0;
  }

  byte(): number {
    return ((this.buffer[this.skip(1)] ?? 0) << 24) >> 24;
  }

  short(): number {
    return this.buffer.readInt16BE(this.skip(2));
  }

  unsignedShort(): number {
    return this.buffer.readUInt16BE(this.skip(2));
  }

  int(): number {
    return this.buffer.readInt32BE(this.skip(4));
  }

  long(): bigint {
    const at = this.skip(8);
    const high = this.buffer.readInt32BE(at);
    // Most are small, and making one BigInt from a number is several times quicker than joining two.
    if (high < 0 || high >= 2 ** 21) return this.buffer.readBigInt64BE(at);
    const value = high * 2 ** 32 + this.buffer.readUInt32BE(at + 4);
    return value === 0 ? 0n : BigInt(value);
  }

  float(): number {
    return this.buffer.readFloatBE(this.skip(4));
  }

  double(): number {
    return this.buffer.readDoubleBE(this.skip(8));
  }

  /** Java's modified UTF-8, in which NUL takes two bytes and each surrogate three. */
  javaUtf8(length: number): string {
    const start = this.skip(length);
    if (length <= shortText && this.isAscii(start)) return this.buffer.toString('latin1', start, this.at);
    const bytes = this.buffer.subarray(start, this.at);
    if (isUtf8(bytes)) return bytes.toString();
    const units = Buffer.allocUnsafe(2 * length);
    let end = 0;
    for (let at = 0; at < length;) {
      const first = bytes.readUInt8(at++);
      const more = first < 0x80 ? 0 : first >> 5 === 6 ? 1 : first >> 4 === 14 ? 2 : -1;
      if (more < 0 || at + more > length) throw this.fail('a text is not in UTF-8');
      let unit = more === 0 ? first : first & (0x3f >> more);
      for (const stop = at + more; at < stop; at++) unit = (unit << 6) | (bytes.readUInt8(at) & 0x3f);
      end = units.writeUInt16LE(unit, end);
    }
    return units.toString('utf16le', 0, end);
  }

  private isAscii(from: number): boolean {
    for (let at = from; at < this.at; at++) if ((this.buffer[at] ?? 0) > 0x7f) return false;
    return true;
  }
}

export function toJavaUtf8(text: string): Buffer {
  if (!/[\0\ud800-\udfff]/.test(text)) return Buffer.from(text);
  const bytes = Buffer.allocUnsafe(3 * text.length);
  let end = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit > 0 && unit < 0x80) bytes[end++] = unit;
    else {
      if (unit >= 0x800) bytes[end++] = 0xe0 | (unit >> 12);
      bytes[end++] = unit >= 0x800 ? 0x80 | ((unit >> 6) & 0x3f) : 0xc0 | (unit >> 6);
      bytes[end++] = 0x80 | (unit & 0x3f);
    }
  }
  return bytes.subarray(0, end);
}

export class ByteWriter {
  private buffer = Buffer.allocUnsafe(256);
  private at = 0;

  done(): Buffer {
    return this.buffer.subarray(0, this.at);
  }

  bytes(bytes: Uint8Array): this {
    this.room(bytes.length).set(bytes, this.at);
    this.at += bytes.length;
    return this;
  }

  /** Little-endian, with no length. */
  utf16(text: string): this {
    return this.moveTo(this.at + this.room(2 * text.length).write(text, this.at, 'utf16le'));
  }

  boolean(value: boolean): this {
    return this.byte(value ? 1 : 0);
  }

  byte(value: number): this {
    return this.moveTo(this.room(1).writeUInt8(value & 0xff, this.at));
  }

  /** Signed or not. */
  short(value: number): this {
    return this.moveTo(this.room(2).writeUInt16BE(value & 0xffff, this.at));
  }

  int(value: number): this {
    return this.moveTo(this.room(4).writeInt32BE(value | 0, this.at));
  }

  long(value: bigint | number): this {
    return this.moveTo(this.room(8).writeBigInt64BE(BigInt(value), this.at));
  }

  float(value: number): this {
    return this.moveTo(this.room(4).writeFloatBE(value, this.at));
  }

  double(value: number): this {
    return this.moveTo(this.room(8).writeDoubleBE(value, this.at));
  }

  private moveTo(at: number): this {
    this.at = at;
    return this;
  }

  private room(length: number): Buffer {
    if (this.at + length > this.buffer.length) {
      const larger = Buffer.allocUnsafe(Math.max(2 * this.buffer.length, this.at + length + 512));
      this.buffer.copy(larger, 0, 0, this.at);
      this.buffer = larger;
    }
    return this.buffer;
  }
}
