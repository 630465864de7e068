/** What the writers of every format share: reading an edited value as its field's type, and matching it to the original. */
import { isNumber, splitNumber } from 'lossless-json';
import { fromBase64 } from '../../base/bytes';
import { didYouMean, nearest } from '../../base/suggest';
import { listOf } from '../../base/text';
import { tooDeep } from './cursor';
import type { EnumShape, RecordShape, WholeType } from './schema';
import {
  type BodyFields,
  bodyLimits,
  type BodyValue,
  FieldError,
  fieldOf,
  type FieldPath,
  isFields,
  numberText,
  sameValue,
  toPlain,
} from './value';

export function varintBytes(value: bigint | number): Uint8Array {
  const bytes: number[] = [];
  let left = BigInt.asUintN(64, BigInt(value));
  for (; left > 0x7fn; left >>= 7n) bytes.push(Number(left & 0x7fn) | 0x80);
  return Uint8Array.from([...bytes, Number(left)]);
}

export const zigzagBytes = (value: bigint | number): Uint8Array =>
  varintBytes((BigInt(value) << 1n) ^ (BigInt(value) >> 63n));

/** Big-endian two's complement, in the fewest bytes or in `size`. */
export function bigIntBytes(
  value: bigint,
  size = Math.ceil(((value < 0n ? ~value : value).toString(2).length + 1) / 8),
): Buffer {
  return Buffer.from(
    BigInt.asUintN(size * 8, value)
      .toString(16)
      .padStart(size * 2, '0'),
    'hex',
  );
}

export function requireDepth(path: FieldPath): void {
  if (path.length > bodyLimits.depth) throw new FieldError([], `${tooDeep}.`);
}

/** A number, or one in quotes, as digits × 10^-scale with no trailing zeros. */
export function asDecimal(value: BodyValue, path: FieldPath): { digits: bigint; scale: number } {
  const text = typeof value === 'string' ? value : numberText(value);
  if (text === undefined || !isNumber(text)) throw new FieldError(path, 'must be a number.');
  const { sign, digits, exponent } = splitNumber(text);
  if (Math.max(digits.length, Math.abs(exponent)) > bodyLimits.numberBytes)
    throw new FieldError(path, 'has too many digits.');
  const whole = BigInt(sign + digits);
  return { digits: whole, scale: whole === 0n ? 0 : digits.length - 1 - exponent };
}

export function asWhole(value: BodyValue, type: WholeType, path: FieldPath): bigint {
  const { digits, scale } = asDecimal(value, path);
  if (scale > 0) throw new FieldError(path, 'must be a whole number.');
  const whole = digits * 10n ** BigInt(-scale);
  const bits = BigInt(type.slice(-2));
  const [least, most] = /^[uf]/.test(type) ? [0n, (1n << bits) - 1n] : [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n];
  if (whole < least || whole > most) throw new FieldError(path, `must lie between ${least} and ${most}.`);
  if (typeof value === 'number' && !Number.isSafeInteger(value)) {
    throw new FieldError(path, 'is past 2^53, where a JSON number loses digits. Give it as a string.');
  }
  return whole;
}

export function asReal(value: BodyValue, type: 'float' | 'double', path: FieldPath): number {
  if (value === 'NaN' || value === 'Infinity' || value === '-Infinity') return Number(value);
  const text = typeof value === 'string' ? value : numberText(value);
  if (text === undefined || !isNumber(text)) throw new FieldError(path, 'must be a number.');
  const real = type === 'float' ? Math.fround(Number(text)) : Number(text);
  if (!Number.isFinite(real)) throw new FieldError(path, `is too large for a ${type}.`);
  return real;
}

/** Little-endian, as Protobuf and Avro both have it. */
export function realBytes(value: BodyValue, type: 'float' | 'double', path: FieldPath): Uint8Array {
  const bytes = Buffer.alloc(type === 'float' ? 4 : 8);
  bytes[type === 'float' ? 'writeFloatLE' : 'writeDoubleLE'](asReal(value, type, path));
  return bytes;
}

export function asBoolean(value: BodyValue, path: FieldPath): boolean {
  if (typeof value !== 'boolean') throw new FieldError(path, 'must be true or false.');
  return value;
}

export function asText(value: BodyValue, path: FieldPath): string {
  if (typeof value !== 'string') throw new FieldError(path, 'must be text in quotes.');
  if (/\p{Surrogate}/u.test(value)) throw new FieldError(path, 'holds half a character, which UTF-8 cannot carry.');
  return value;
}

export function asBytes(value: BodyValue, path: FieldPath): Uint8Array {
  const bytes = typeof value === 'string' ? fromBase64(value) : value;
  if (!(bytes instanceof Uint8Array)) throw new FieldError(path, 'must be bytes in base64.');
  return bytes;
}

export function asList(value: BodyValue, path: FieldPath): BodyValue[] {
  if (!Array.isArray(value)) throw new FieldError(path, 'must be a list in [ ].');
  return value;
}

export function asFields(value: BodyValue, path: FieldPath): BodyFields {
  if (!isFields(value)) throw new FieldError(path, 'must be an object in { }.');
  return value;
}

export function asSymbol(value: BodyValue, { numbers }: EnumShape, path: FieldPath): number {
  const number = typeof value === 'string' ? numbers.get(value) : undefined;
  if (number === undefined) throw new FieldError(path, `must be one of ${listOf([...numbers.keys()], 12)}.`);
  return number;
}

export function unknownField(shape: RecordShape, name: string, path: FieldPath): FieldError {
  const meant = nearest(
    name,
    shape.fields.map((field) => field.name),
  );
  return new FieldError([...path, name], `is not a field of ${shape.name}.${didYouMean(meant)}`);
}

/**
 * For each item of an edited list, the place of the original item that it came from, if any. An item keeps what its value
 * does not show, such as unknown fields and the width of a number, when others are added, removed or moved.
 */
export function originsOf(originals: readonly BodyValue[], edited: readonly BodyValue[]): (number | undefined)[] {
  const keyOf = (value: BodyValue) => JSON.stringify(toPlain(value));
  const places = new Map<string, number[]>();
  for (let at = originals.length - 1; at >= 0; at--) {
    const key = keyOf(originals[at] ?? null);
    if (!places.get(key)?.push(at)) places.set(key, [at]);
  }
  const origins = edited.map((item) => places.get(keyOf(item))?.pop());
  const spare = [...places.values()].flat().sort((a, b) => a - b);
  const changed = [...origins.keys()].filter((at) => origins[at] === undefined);
  if (spare.length * changed.length <= 100_000) {
    const likeness = (from: number, to: number) =>
      Object.entries(isFields(originals[from]) ? originals[from] : {}).filter(([name, item]) =>
        sameValue(item, fieldOf(edited[to], name)),
      ).length;
    const pairs = spare.flatMap((from) => changed.map((to) => ({ from, to, alike: likeness(from, to) })));
    for (const { from, to, alike } of pairs.sort((a, b) => b.alike - a.alike)) {
      if (alike === 0 || origins[to] !== undefined || !spare.includes(from)) continue;
      origins[to] = from;
      spare.splice(spare.indexOf(from), 1);
    }
  }
  const rest = changed.filter((at) => origins[at] === undefined);
  if (rest.length === spare.length) rest.forEach((to, at) => (origins[to] = spare[at]));
  return origins;
}
