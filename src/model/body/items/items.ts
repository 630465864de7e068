/**
 * CBOR and MessagePack are both a tree of items that say their own kind. Their libraries read and write single values here.
 * Lists and maps are walked by this file, which holds them to the limits and knows where each item lies.
 */
import { isNumber } from 'lossless-json';
import { asBuffer, concatBytes } from '../../../base/bytes';
import { Cursor } from '../cursor';
import { asBytes, asDecimal, asReal, asText, originsOf, requireDepth } from '../encoding';
import type { BinaryFormat, Reading, Trial } from '../format';
import type { FormatName } from '../formatNames';
import {
  type BodyFields,
  type BodyValue,
  type FieldPath,
  isFields,
  isQuotedNumber,
  numberText,
  sameValue,
  setField,
  valueJson,
} from '../value';

export interface Item {
  value: BodyValue;
  bytes: Uint8Array;
}

export type Scalar = null | boolean | string | bigint | Uint8Array | { real: number; single: boolean };

export interface ItemCodec {
  /** Steps into a list or map. A `count` of `null` says that a break ends it. */
  open(cursor: Cursor): { kind: 'list' | 'map'; count: number | null } | null;
  /** Any other item. `inner` reads one that it wraps. */
  read(cursor: Cursor, inner: () => BodyValue): BodyValue;
  header(kind: 'list' | 'map', count: number): Uint8Array;
  write(value: Scalar, path: FieldPath): Uint8Array;
  /** The first bytes of a real number of at most 32 bits, and of 64. */
  reals: { single: number[]; double: number };
  /** Writes a changed value in the form of a tag or extension that the original had. */
  rewrite(original: Item, value: BodyValue, path: FieldPath): Uint8Array | undefined;
}

const breakCode = 0xff;
const keyText = (key: BodyValue) => (typeof key === 'string' ? key : valueJson(key));

function eachItem(cursor: Cursor, count: number | null, read: () => void): void {
  if (count !== null && count > cursor.left) cursor.fail('ends early');
  for (let left = count ?? Infinity; left > 0 && !cursor.fault; left--) {
    if (count === null && cursor.bytes[cursor.at] === breakCode) return void cursor.skip(1);
    read();
  }
}

export function readItem(codec: ItemCodec, cursor: Cursor, depth = 1): BodyValue {
  if (!cursor.admits(depth)) return null;
  const inner = () => readItem(codec, cursor, depth + 1);
  const opened = codec.open(cursor);
  if (!opened) return codec.read(cursor, inner);
  if (opened.kind === 'list') {
    const items: BodyValue[] = [];
    eachItem(cursor, opened.count, () => items.push(inner()));
    return items;
  }
  const fields: BodyFields = {};
  eachItem(cursor, opened.count, () => {
    const key = inner();
    // As text, keys within keys would double in length at each level.
    if (isFields(key) || Array.isArray(key)) cursor.fail('has a key that is a list or map');
    else if (Object.hasOwn(fields, keyText(key))) cursor.fail('gives a key twice');
    else setField(fields, keyText(key), inner());
  });
  return fields;
}

export function itemAt(codec: ItemCodec, cursor: Cursor): Item {
  const start = cursor.at;
  return { value: readItem(codec, cursor), bytes: cursor.bytes.subarray(start, cursor.at) };
}

/** What is as it was in `original` is copied. A changed value keeps its kind: a real number, bytes, a tag. */
export function writeItem(codec: ItemCodec, value: BodyValue, original?: Item, path: FieldPath = []): Uint8Array {
  requireDepth(path);
  if (original && sameValue(original.value, value)) return original.bytes;
  const special = original && codec.rewrite(original, value, path);
  if (special) return special;
  if (!Array.isArray(value) && !isFields(value)) return codec.write(scalarOf(codec, value, original, path), path);

  const cursor = new Cursor(asBuffer(original?.bytes ?? new Uint8Array()));
  const opened = original && codec.open(cursor);
  if (Array.isArray(value)) {
    const originals: Item[] = [];
    if (opened?.kind === 'list') eachItem(cursor, opened.count, () => originals.push(itemAt(codec, cursor)));
    const origins = originsOf(
      originals.map((each) => each.value),
      value,
    );
    const items = value.map((item, at) => writeItem(codec, item, originals[origins[at] ?? -1], [...path, at]));
    return concatBytes([codec.header('list', items.length), ...items]);
  }
  const originals = new Map<string, [key: Item, item: Item]>();
  if (opened?.kind === 'map') {
    eachItem(cursor, opened.count, () => {
      const key = itemAt(codec, cursor);
      originals.set(keyText(key.value), [key, itemAt(codec, cursor)]);
    });
  }
  const names = new Set([...[...originals.keys()].filter((name) => Object.hasOwn(value, name)), ...Object.keys(value)]);
  const hasNumberKeys = originals.size > 0 && [...originals.values()].every(([key]) => typeof key.value === 'number');
  const entries = [...names].flatMap((name) => {
    const [key, item] = originals.get(name) ?? [];
    const newKey = hasNumberKeys && /^-?\d{1,15}$/.test(name) ? BigInt(name) : name;
    return [key?.bytes ?? codec.write(newKey, path), writeItem(codec, value[name] ?? null, item, [...path, name])];
  });
  return concatBytes([codec.header('map', names.size), ...entries]);
}

function scalarOf(codec: ItemCodec, value: BodyValue, original: Item | undefined, path: FieldPath): Scalar {
  if (value === null || typeof value === 'boolean' || value instanceof Uint8Array) return value;
  const first = original?.bytes[0] ?? -1;
  const single = codec.reals.single.includes(first);
  const wasReal = single || first === codec.reals.double;
  if (typeof value === 'string') {
    if (original?.value instanceof Uint8Array) return asBytes(value, path);
    const isNumeric = wasReal
      ? /^(NaN|-?Infinity)$/.test(value)
      : original && isQuotedNumber(original.value) && isNumber(value);
    if (!isNumeric) return asText(value, path);
  }
  const isWhole = typeof value === 'number' ? Number.isSafeInteger(value) : !/[.e]/i.test(numberText(value) ?? '');
  if (!wasReal && isWhole) {
    const { digits, scale } = asDecimal(value, path);
    if (scale <= 0) return digits * 10n ** BigInt(-scale);
  }
  const real = asReal(value, 'double', path);
  return { real, single: single && Number(Math.fround(real).toPrecision(7)) === real };
}

/** Many bytes are some item or other. So without a hint, only a list or map that fills the body counts. */
export function itemFormat(
  name: FormatName,
  declaredAs: RegExp,
  codec: ItemCodec,
  marks?: BinaryFormat['marks'],
): BinaryFormat {
  const read = (trial: Trial): Reading[] => {
    const { bytes } = trial;
    const isTold = trial.lenient || (marks?.(bytes) ?? false);
    const opened = isTold ? null : codec.open(new Cursor(bytes));
    if (!isTold && (!opened || opened.count === 0)) return [];
    const cursor = new Cursor(bytes);
    const item = itemAt(codec, cursor);
    cursor.requireEnd();
    if (cursor.fault) return (trial.refuse(cursor.fault), []);
    const hasName = isFields(item.value) && Object.keys(item.value).some((key) => /^[a-z_]\w+$/i.test(key));
    const weak = !isTold && !hasName && bytes.length < 16;
    const write = (value: BodyValue) => writeItem(codec, value, item);
    return [
      {
        format: name,
        type: null,
        schema: null,
        framing: null,
        value: item.value,
        doubt: hasName ? -1 : 5,
        weak,
        write,
      },
    ];
  };
  return { name, declaredAs, marks, read };
}
