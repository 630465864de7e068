import { asBuffer, concatBytes } from '../../../base/bytes';
import { plural } from '../../../base/text';
import {
  asBoolean,
  asBytes,
  asDecimal,
  asFields,
  asList,
  asSymbol,
  asText,
  asWhole,
  bigIntBytes,
  originsOf,
  realBytes,
  requireDepth,
  unknownField,
  zigzagBytes,
} from '../encoding';
import type { ScalarShape, Shape, UnionShape } from '../schema';
import { parseJson } from '../text/json';
import {
  type BodyValue,
  FieldError,
  fieldOf,
  type FieldPath,
  isFields,
  isQuotedNumber,
  numberText,
  sameValue,
} from '../value';
import { AvroReader } from './read';

/** A value of the original body, with the bytes that hold it. */
export interface Original {
  value: BodyValue;
  bytes: Uint8Array;
}

export function readOriginal(reader: AvroReader, shape: Shape): Original {
  const start = reader.at;
  return { value: reader.value(shape), bytes: reader.bytes.subarray(start, reader.at) };
}

export const sized = (bytes: Uint8Array): Uint8Array => concatBytes([zigzagBytes(bytes.length), bytes]);
const block = (items: Uint8Array[]) =>
  concatBytes([...(items.length ? [zigzagBytes(items.length)] : []), ...items, Uint8Array.of(0)]);

export function writeItems(shape: Shape, value: BodyValue, originals: Original[], path: FieldPath): Uint8Array[] {
  const items = asList(value, path);
  const origins = originsOf(
    originals.map((each) => each.value),
    items,
  );
  return items.map((item, at) => writeAvro(shape, item, originals[origins[at] ?? -1], [...path, at]));
}

/** What is as it was in `original` is copied, so that it keeps its branch of a union. */
export function writeAvro(shape: Shape, value: BodyValue, original?: Original, path: FieldPath = []): Uint8Array {
  requireDepth(path);
  if (original && sameValue(original.value, value)) return original.bytes;
  const reader = original && new AvroReader(asBuffer(original.bytes));
  switch (shape.kind) {
    case 'scalar':
      return writeScalar(shape, value, path);
    case 'enum':
      return zigzagBytes(asSymbol(value, shape, path));
    case 'union':
      return writeUnion(shape, value, reader, path);
    case 'record': {
      const stranger = Object.keys(asFields(value, path)).find(
        (name) => !shape.fields.some((field) => field.name === name),
      );
      if (stranger !== undefined) throw unknownField(shape, stranger, path);
      const fields = shape.fields.map((field) => {
        const [at, given] = [[...path, field.name], fieldOf(value, field.name)];
        if (given === undefined && field.required) throw new FieldError(at, 'is required.');
        const item = given === undefined ? parseJson(field.default ?? 'null') : given;
        return writeAvro(field.shape, item, reader && readOriginal(reader, field.shape), at);
      });
      return concatBytes(fields);
    }
    case 'list': {
      const originals: Original[] = [];
      reader?.blocks(true, () => originals.push(readOriginal(reader, shape.of)));
      return block(writeItems(shape.of, value, originals, path));
    }
    case 'map': {
      const originals = new Map<string, Original>();
      reader?.blocks(false, () => originals.set(reader.text(reader.long()), readOriginal(reader, shape.of)));
      const entries = Object.entries(asFields(value, path)).map(([key, item]) =>
        concatBytes([
          sized(Buffer.from(asText(key, path))),
          writeAvro(shape.of, item, originals.get(key), [...path, key]),
        ]),
      );
      return block(entries);
    }
  }
}

/** Whether the value is of the branch's kind in JSON. A number in quotes is not, though a numeric branch takes it. */
function suits(shape: Shape, value: BodyValue): boolean {
  if (shape.kind !== 'scalar') {
    return shape.kind === 'enum'
      ? typeof value === 'string'
      : shape.kind === 'list'
        ? Array.isArray(value)
        : isFields(value);
  }
  if (shape.type === 'null') return value === null;
  if (shape.type === 'boolean' || shape.type === 'string') return typeof value === shape.type;
  if (shape.type === 'bytes' && !shape.decimal) return typeof value === 'string' || value instanceof Uint8Array;
  return numberText(value) !== undefined;
}

/** The original's branch is kept where it takes the value. Otherwise it is the first that does. */
function writeUnion(shape: UnionShape, value: BodyValue, reader: AvroReader | undefined, path: FieldPath): Uint8Array {
  const own = reader && shape.of[reader.long()];
  const original = own && readOriginal(reader, own);
  const write = (branch: Shape, item: BodyValue, at: FieldPath) =>
    concatBytes([
      zigzagBytes(shape.of.indexOf(branch)),
      writeAvro(branch, item, branch === own ? original : undefined, at),
    ]);
  const [name = '', ...others] = isFields(value) ? Object.keys(value) : [];
  const named =
    shape.named && others.length === 0 && shape.of.find((branch) => branch.kind === 'record' && branch.name === name);
  if (named) return write(named, fieldOf(value, name) ?? null, [...path, name]);

  // A float would round what a later branch holds exactly, and bytes would take text for base64.
  const isLastResort = (branch: Shape) =>
    branch.kind === 'scalar' && /^(float|bytes)$/.test(branch.type) && !branch.decimal;
  const rank = (branch: Shape) => {
    if (branch === own && (suits(branch, value) || (original && isQuotedNumber(original.value)))) return 0;
    return !suits(branch, value) ? 3 : isLastResort(branch) ? 2 : 1;
  };
  const errors: FieldError[] = [];
  const branches = shape.of
    .filter((branch) => !(shape.named && branch.kind === 'record'))
    .sort((a, b) => rank(a) - rank(b));
  for (const branch of branches) {
    try {
      return write(branch, value, path);
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      if (branch.kind !== 'scalar' || branch.type !== 'null') errors.push(error);
    }
  }
  const record = shape.named && isFields(value) && shape.of.find((branch) => branch.kind === 'record');
  if (record) throw new FieldError(path, `must name its record, as in { "${record.name}": { … } }.`);
  throw errors[0] ?? new FieldError(path, 'must be null.');
}

function writeScalar({ type, size, decimal }: ScalarShape, value: BodyValue, path: FieldPath): Uint8Array {
  switch (type) {
    case 'null':
      if (value !== null) throw new FieldError(path, 'must be null.');
      return new Uint8Array();
    case 'boolean':
      return Uint8Array.of(Number(asBoolean(value, path)));
    case 'string':
      return sized(Buffer.from(asText(value, path)));
    case 'float':
    case 'double':
      return realBytes(value, type, path);
    case 'bytes': {
      const bytes = decimal ? decimalBytes(value, decimal, size, path) : asBytes(value, path);
      if (size !== undefined && bytes.length !== size) throw new FieldError(path, `must fill ${plural(size, 'byte')}.`);
      return size === undefined ? sized(bytes) : bytes;
    }
    default:
      return zigzagBytes(asWhole(value, type, path));
  }
}

function decimalBytes(
  value: BodyValue,
  { precision, scale }: NonNullable<ScalarShape['decimal']>,
  size = 0,
  path: FieldPath,
): Uint8Array {
  const given = asDecimal(value, path);
  if (given.scale > scale) throw new FieldError(path, `can have at most ${plural(scale, 'digit')} after the point.`);
  const digits = String(given.digits).replace('-', '').length + scale - given.scale;
  if (given.digits !== 0n && digits > Math.min(precision, 2000)) {
    throw new FieldError(path, `can have at most ${plural(precision - scale, 'digit')} before the point.`);
  }
  const unscaled = given.digits && given.digits * 10n ** BigInt(scale - given.scale);
  return bigIntBytes(unscaled, Math.max(size, bigIntBytes(unscaled).length));
}
