import {
  Decoder,
  decodeTimestampToTimeSpec,
  encode,
  encodeTimeSpecToTimestamp,
  EXT_TIMESTAMP,
  ExtData,
} from '@msgpack/msgpack';
import { tryTo } from '../../../base/errors';
import { shortestFloat } from '../../message/valueText';
import { asBytes, bigIntBytes } from '../encoding';
import { instantText } from '../instant';
import { type BodyValue, FieldError, fieldOf, realNumber, wholeNumber } from '../value';
import { type ItemCodec, itemFormat } from './items';

/** Extensions stay bytes: the library's own timestamp would lose its nanoseconds. */
const extensionCodec = { tryToEncode: () => null, decode: (data: Uint8Array, type: number) => new ExtData(type, data) };
const decoder = new Decoder({ useBigInt64: true, extensionCodec });

/** The bytes that follow each first byte from 0xca on: reals, whole numbers, and extensions of a fixed size. */
const widths = [4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17];
const isExtension = (first: number) => (first >= 0xc7 && first <= 0xc9) || (first >= 0xd4 && first <= 0xd8);
const extensionIn = (bytes: Uint8Array) => decoder.decode(bytes) as ExtData & { data: Uint8Array };

function extensionValue({ type, data }: ReturnType<typeof extensionIn>): BodyValue {
  const time = type === EXT_TIMESTAMP ? tryTo(() => decodeTimestampToTimeSpec(data)) : undefined;
  return (time && instantText(time.sec, time.nsec)) ?? { '@extension': type, '@value': data };
}

const codec: ItemCodec = {
  reals: { single: [0xca], double: 0xcb },

  open(cursor) {
    const first = cursor.bytes[cursor.at] ?? 0;
    if (first >= 0x80 && first <= 0x9f) return { kind: first < 0x90 ? 'map' : 'list', count: cursor.byte() & 15 };
    if (first < 0xdc || first > 0xdf) return null;
    return { kind: first < 0xde ? 'list' : 'map', count: cursor.unsigned(cursor.byte() & 1 ? 4 : 2) };
  },

  read(cursor) {
    const [start, first] = [cursor.at, cursor.byte()];
    if (first < 0x80 || first >= 0xe0) return (first << 24) >> 24;
    if (first <= 0xbf) return cursor.text(first & 31);
    if (first >= 0xd9) return cursor.text(cursor.unsigned(2 ** (first - 0xd9)));
    if (first === 0xc1) return cursor.fail('holds an item of no known kind');
    if (first >= 0xc4 && first <= 0xc6) return cursor.take(cursor.unsigned(2 ** (first - 0xc4)));
    if (
      !cursor.skip(
        first >= 0xc7 && first <= 0xc9 ? cursor.unsigned(2 ** (first - 0xc7)) + 1 : (widths[first - 0xca] ?? 0),
      )
    )
      return null;
    const bytes = cursor.bytes.subarray(start, cursor.at);
    if (isExtension(first)) return extensionValue(extensionIn(bytes));
    const value = decoder.decode(bytes) as bigint | number | boolean | null;
    if (typeof value === 'bigint') return wholeNumber(value);
    return typeof value === 'number' ? realNumber(first === 0xca ? shortestFloat(value) : value) : value;
  },

  header(kind, count) {
    const [short, long] = kind === 'map' ? [0x80, 0xde] : [0x90, 0xdc];
    if (count < 16) return Uint8Array.of(short + count);
    return count < 2 ** 16
      ? Uint8Array.of(long, ...bigIntBytes(BigInt(count), 2))
      : Uint8Array.of(long + 1, ...bigIntBytes(BigInt(count), 4));
  },

  write(value, path) {
    if (typeof value === 'bigint') {
      if (value < -(2n ** 63n) || value >= 2n ** 64n) throw new FieldError(path, 'does not fit in 64 bits.');
      return Number.isSafeInteger(Number(value)) ? encode(Number(value)) : encode(value, { useBigInt64: true });
    }
    const isReal = typeof value === 'object' && value !== null && 'real' in value;
    return isReal ? encode(value.real, { forceIntegerToFloat: true, forceFloat32: value.single }) : encode(value);
  },

  rewrite(original, value, path) {
    if (!isExtension(original.bytes[0] ?? 0) || value === null) return undefined;
    const { type } = extensionIn(original.bytes);
    if (typeof original.value !== 'string')
      return encode(new ExtData(type, asBytes(fieldOf(value, '@value') ?? null, [...path, '@value'])));
    const [, seconds = '', fraction = ''] =
      /^([\d-]+T[\d:]+)(?:\.(\d{1,9}))?Z$/.exec(typeof value === 'string' ? value : '') ?? [];
    const sec = seconds ? Date.parse(`${seconds}Z`) / 1000 : NaN;
    // Date.parse takes 31 February for a day in March.
    if (Number.isNaN(sec) || !new Date(sec * 1000).toISOString().startsWith(seconds))
      throw new FieldError(path, 'must be a time like 2026-01-31T09:30:00Z.');
    return encode(new ExtData(type, encodeTimeSpecToTimestamp({ sec, nsec: Number(fraction.padEnd(9, '0')) })));
  },
};

export const msgpack = itemFormat('msgpack', /[/+.](x-)?(msgpack|messagepack)$/, codec);
