import { Decoder, Encoder } from 'cbor-x/index-no-eval';
import { asBuffer, concatBytes } from '../../../base/bytes';
import { shortestFloat } from '../../message/valueText';
import { bigIntOf, Cursor, tooLong } from '../cursor';
import { asDecimal, bigIntBytes } from '../encoding';
import { bodyLimits, type BodyValue, decimalNumber, fieldOf, numberText, realNumber, wholeNumber } from '../value';
import { itemAt, type ItemCodec, itemFormat, writeItem } from './items';

const major = { negative: 1, bytes: 2, text: 3, list: 4, map: 5, tag: 6, simple: 7 };
const tag = { positive: 2, negative: 3, decimal: 4, selfDescribed: 55799 };
/** Times, a URI, a UUID and the mark of CBOR itself, whose content is plain without them. */
const silentTags = [0, 1, 32, 37, tag.selfDescribed];
const open = 31;

const decoder = new Decoder();
const options = { useRecords: false, tagUint8Array: false };
const encoders = {
  plain: new Encoder(options),
  double: new Encoder({ ...options, alwaysUseFloat: true }),
  single: new Encoder({ ...options, alwaysUseFloat: true, useFloat32: 1 }),
};

/** The count, length or tag that follows an item's kind, or `null` where a break ends the item. */
function argument(cursor: Cursor): number | null {
  const info = cursor.byte() & 31;
  if (info < 24) return info;
  if (info < 28) return cursor.unsigned(2 ** (info - 24));
  return info === open ? null : (cursor.fail('holds an item of no known kind') ?? 0);
}

function head(kind: number, value: number): Uint8Array {
  const bytes = Uint8Array.from(encoders.plain.encode(value));
  bytes[0] = (bytes[0] ?? 0) | (kind << 5);
  return bytes;
}

/** Jackson writes long text in chunks. */
function chunked(cursor: Cursor, kind: number): BodyValue {
  const chunks: Uint8Array[] = [];
  while (cursor.bytes[cursor.at] !== 0xff && cursor.admits(1)) {
    const length = (cursor.bytes[cursor.at] ?? 0) >> 5 === kind ? argument(cursor) : null;
    chunks.push(cursor.take(length ?? -1));
  }
  cursor.skip(1);
  const whole = new Cursor(Buffer.concat(chunks));
  const value = kind === major.text ? whole.text(whole.left) : whole.bytes;
  return whole.fault ? cursor.fail(whole.fault) : value;
}

function tagged(cursor: Cursor, number: number, value: BodyValue): BodyValue {
  if (silentTags.includes(number)) return value;
  if ((number === tag.positive || number === tag.negative) && value instanceof Uint8Array) {
    if (value.length > bodyLimits.numberBytes) return cursor.fail(tooLong);
    return wholeNumber(number === tag.positive ? bigIntOf(value, false) : ~bigIntOf(value, false));
  }
  const [exponent, digits] = number === tag.decimal && Array.isArray(value) && value.length === 2 ? value : [];
  const isDecimal = Number.isSafeInteger(exponent) && /^-?\d+$/.test(numberText(digits) ?? '');
  return isDecimal
    ? decimalNumber(BigInt(numberText(digits) ?? 0), -Number(exponent))
    : { '@tag': number, '@value': value };
}

const codec: ItemCodec = {
  reals: { single: [0xf9, 0xfa], double: 0xfb },
  header: (kind, count) => head(major[kind], count),

  open(cursor) {
    const kind = (cursor.bytes[cursor.at] ?? 0) >> 5;
    return kind === major.list || kind === major.map
      ? { kind: kind === major.map ? 'map' : 'list', count: argument(cursor) }
      : null;
  },

  read(cursor, inner) {
    const start = cursor.at;
    const first = cursor.bytes[start] ?? 0;
    const [kind, size] = [first >> 5, argument(cursor)];
    if (cursor.fault) return null;
    if (kind === major.text) return size === null ? chunked(cursor, kind) : cursor.text(size);
    if (kind === major.bytes) return size === null ? chunked(cursor, kind) : cursor.take(size);
    if (size === null || (kind === major.simple && (first < 0xf4 || first === 0xf8)))
      return cursor.fail('holds an item of no known kind');
    if (kind === major.tag) return tagged(cursor, size, inner());
    if (kind <= major.negative && size < Number.MAX_SAFE_INTEGER) return kind === major.negative ? -1 - size : size;
    const value = decoder.decode(cursor.bytes.subarray(start, cursor.at)) as
      bigint | number | boolean | null | undefined;
    if (typeof value === 'bigint') return wholeNumber(value);
    return typeof value === 'number' ? realNumber(first === 0xfb ? value : shortestFloat(value)) : (value ?? null);
  },

  write(value) {
    if (typeof value === 'bigint') {
      const size = value < 0n ? ~value : value;
      const kind = value < 0n ? major.negative : 0;
      if (size < 2n ** 32n) return head(kind, Number(size));
      if (size < 2n ** 64n) return concatBytes([Uint8Array.of((kind << 5) | 27), bigIntBytes(size, 8)]);
      return concatBytes([head(major.tag, tag.positive + kind), encoders.plain.encode(bigIntBytes(size))]);
    }
    const isReal = typeof value === 'object' && value !== null && 'real' in value;
    // The encoder writes every result into one buffer.
    return Uint8Array.from(
      isReal ? encoders[value.single ? 'single' : 'double'].encode(value.real) : encoders.plain.encode(value),
    );
  },

  rewrite(original, value, path) {
    if ((original.bytes[0] ?? 0) >> 5 !== major.tag) return undefined;
    const cursor = new Cursor(asBuffer(original.bytes));
    const number = argument(cursor) ?? 0;
    const own = original.bytes.subarray(0, cursor.at);
    const inner = itemAt(codec, cursor);
    const content = silentTags.includes(number)
      ? value
      : fieldOf(value, '@tag') === number
        ? fieldOf(value, '@value')
        : undefined;
    if (content !== undefined && content !== null) return concatBytes([own, writeItem(codec, content, inner, path)]);
    if (number !== tag.decimal || value === null || !Array.isArray(inner.value)) return undefined;
    const given = asDecimal(value, path);
    const scale = Math.max(given.scale, Math.min(-Number(inner.value[0]), 100));
    const digits = given.digits * 10n ** BigInt(scale - given.scale);
    return concatBytes([own, head(major.list, 2), codec.write(BigInt(-scale), path), codec.write(digits, path)]);
  },
};

export const cbor = itemFormat(
  'cbor',
  /[/+](x-)?cbor$/,
  codec,
  (bytes) => bytes[0] === 0xd9 && bytes[1] === 0xd9 && bytes[2] === 0xf7,
);
