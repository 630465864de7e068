import { isUtf8 } from 'node:buffer';
import { formatBytes, formatCount } from '../../base/text';
import { shortestFloat } from '../message/valueText';
import { maxUnpackedBytes } from './packing';
import { bodyLimits, realNumber } from './value';

/** These follow "it", as every fault does. None quotes content. */
export const tooDeep = `is nested more than ${bodyLimits.depth} deep`;
export const tooMany = `holds more than ${formatCount(bodyLimits.values)} values`;
export const tooLong = `holds a number of more than ${formatCount(bodyLimits.numberBytes)} bytes`;
export const tooLarge = `unpacks to more than ${formatBytes(maxUnpackedBytes)}`;
export const isLimit = (fault: string): boolean =>
  fault === tooDeep || fault === tooMany || fault === tooLong || fault === tooLarge;

/**
 * A place in bytes that may be anything. Most candidate types fail on a body, and throwing would cost more than reading.
 * So a fault is kept, after which every read gives zero or nothing.
 */
export class Cursor {
  fault: string | null = null;
  values = 0;
  /** How unlike a real writer's work the bytes are, which ranks the types that fit. */
  doubt = 0;
  /** How many fields the bytes fill. */
  filled = 0;

  constructor(
    readonly bytes: Buffer,
    /** Without it the bytes are only checked, and values are not made. */
    readonly builds = true,
    public at = 0,
  ) {}

  get left(): number {
    return this.bytes.length - this.at;
  }

  fail(fault: string): null {
    this.fault ??= fault;
    this.at = this.bytes.length;
    return null;
  }

  /** Counts values against the limits. `false` after any fault. */
  admits(depth: number, values = 1): boolean {
    if (depth > bodyLimits.depth) this.fail(tooDeep);
    else if ((this.values += values) > bodyLimits.values) this.fail(tooMany);
    return this.fault === null;
  }

  /** Steps past `length` bytes. `false` where there are not so many. */
  skip(length: number): boolean {
    if (length < 0 || length > this.left) this.fail('ends early');
    else this.at += length;
    return this.fault === null;
  }

  byte(): number {
    return this.skip(1) ? (this.bytes[this.at - 1] ?? 0) : 0;
  }

  take(length: number): Buffer {
    return this.skip(length) ? this.bytes.subarray(this.at - length, this.at) : this.bytes.subarray(0, 0);
  }

  /** Big-endian, and exact below 2^53. */
  unsigned(width: number): number {
    let value = 0;
    for (let left = width; left > 0; left--) value = value * 256 + this.byte();
    return value;
  }

  /** Exact below 2^53. For a larger one, `wideVarint` reads it again. */
  varint(): number {
    const { bytes } = this;
    for (let value = 0, weight = 1, count = 1; this.at < bytes.length; weight *= 128, count++) {
      const byte = bytes[this.at++] ?? 0;
      if (count === 10 && byte > 1) return this.fail('holds a number of more than 64 bits') ?? 0;
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return value;
    }
    return this.fail('ends early') ?? 0;
  }

  /** The varint that lies between `start` and the cursor. */
  wideVarint(start: number): bigint {
    let value = 0n;
    if (this.fault) return value;
    for (let at = this.at - 1; at >= start; at--) value = (value << 7n) | BigInt((this.bytes[at] ?? 0) & 0x7f);
    return value;
  }

  text(length: number): string {
    if (!this.skip(length)) return '';
    const { bytes, at: end } = this;
    let ascii = end - length;
    while (ascii < end && (bytes[ascii] ?? 0) < 0x80) if ((bytes[ascii++] ?? 0) < 9) this.doubt++;
    if (ascii < end && !isUtf8(bytes.subarray(ascii, end))) return this.fail('holds text that is not UTF-8') ?? '';
    return this.builds ? bytes.toString('utf8', end - length, end) : '';
  }

  /** Little-endian. One of an unlikely size adds to the doubt. */
  real(type: 'float' | 'double'): number | string {
    const { bytes, at } = this;
    if (!this.skip(type === 'float' ? 4 : 8)) return 0;
    const value = type === 'float' ? bytes.readFloatLE(at) : bytes.readDoubleLE(at);
    if (value !== 0 && !(Math.abs(value) > 1e-20 && Math.abs(value) < 1e20)) this.doubt += 3;
    return realNumber(type === 'float' && this.builds ? shortestFloat(value) : value);
  }

  requireEnd(): void {
    if (this.left > 0) this.fail('has bytes left over');
  }
}

export const unzigzag = (value: number): number => (value % 2 ? -(value + 1) / 2 : value / 2);
export const wideUnzigzag = (value: bigint): bigint => (value >> 1n) ^ -(value & 1n);

/** Big-endian, in two's complement where it is `signed`. */
export function bigIntOf(bytes: Uint8Array, signed: boolean): bigint {
  const value = BigInt(`0x0${Buffer.from(bytes).toString('hex')}`);
  return signed ? BigInt.asIntN(bytes.length * 8, value) : value;
}
