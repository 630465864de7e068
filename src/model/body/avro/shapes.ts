/** Makes shapes of an Avro schema. It compiles no code, so it also serves the schema that a container brings with it. */
import { toBase64 } from '../../../base/bytes';
import { invalid } from '../../../base/errors';
import { clip } from '../../../base/text';
import { bigIntOf } from '../cursor';
import type { RecordShape, ScalarShape, Shape } from '../schema';
import { type BodyFields, type BodyValue, decimalNumber, fieldOf, isFields, valueJson } from '../value';

const primitives = new Map<string, ScalarShape['type']>([
  ...(['null', 'boolean', 'float', 'double', 'bytes', 'string'] as const).map((type) => [type, type] as const),
  ['int', 'int32'],
  ['long', 'int64'],
]);

export class AvroShapes {
  /** What the schema itself declares, by full name. */
  readonly declared = new Map<string, Shape>();

  /** `elsewhere` finds a type that another file declares. */
  constructor(private readonly elsewhere: (name: string) => Shape | undefined = () => undefined) {}

  of(schema: BodyValue | undefined, namespace = ''): Shape {
    if (typeof schema === 'string') return this.named(schema, namespace);
    if (Array.isArray(schema)) {
      const of = schema.map((branch) => this.of(branch, namespace));
      return { kind: 'union', of, named: of.filter(({ kind }) => kind === 'record' || kind === 'map').length > 1 };
    }
    if (!isFields(schema)) throw invalid('a type is missing');
    switch (schema.type) {
      case 'array':
        return { kind: 'list', of: this.of(schema.items, namespace) };
      case 'map':
        return { kind: 'map', key: { kind: 'scalar', type: 'string' }, of: this.of(schema.values, namespace) };
      case 'record':
      case 'error':
        return this.record(schema, fullName(schema, namespace));
      case 'enum': {
        const name = fullName(schema, namespace);
        const symbols = new Map(listIn(schema, 'symbols').map((symbol, at) => [at, textOf(symbol, 'a symbol')]));
        return this.declare(name, {
          kind: 'enum',
          name,
          symbols,
          numbers: new Map([...symbols].map(([at, symbol]) => [symbol, at])),
        });
      }
      case 'fixed':
        if (!isCount(schema.size)) throw invalid('a fixed type has no size');
        return this.declare(
          fullName(schema, namespace),
          withLogicalType({ kind: 'scalar', type: 'bytes', size: schema.size }, schema),
        );
    }
    const shape = this.of(schema.type, namespace);
    return shape.kind === 'scalar' ? withLogicalType(shape, schema) : shape;
  }

  private named(name: string, namespace: string): Shape {
    const type = primitives.get(name);
    if (type) return { kind: 'scalar', type };
    const full = name.includes('.') || !namespace ? name : `${namespace}.${name}`;
    const shape = this.declared.get(full) ?? this.declared.get(name) ?? this.elsewhere(full) ?? this.elsewhere(name);
    if (!shape) throw invalid(`the type ${clip(full, 200)} is not declared`);
    return shape;
  }

  private record(schema: BodyFields, name: string): Shape {
    const record = this.declare<RecordShape>(name, { kind: 'record', name, fields: [], places: new Map() });
    for (const field of listIn(schema, 'fields')) {
      const shape = this.of(fieldOf(field, 'type'), name.replace(/\.?[^.]*$/, ''));
      const [doc, fallback] = [fieldOf(field, 'doc'), fieldOf(field, 'default')];
      const isOptional =
        shape.kind === 'union' && shape.of.some((branch) => branch.kind === 'scalar' && branch.type === 'null');
      record.fields.push({
        name: textOf(fieldOf(field, 'name'), "a field's name"),
        shape,
        number: 0,
        required: fallback === undefined && !isOptional,
        doc: typeof doc === 'string' ? doc : undefined,
        default: fallback === undefined ? undefined : valueJson(defaultValue(shape, fallback)),
      });
    }
    return record;
  }

  private declare<T extends Shape>(name: string, shape: T): T {
    this.declared.set(name, shape);
    return shape;
  }
}

const isCount = (value: BodyValue | undefined): value is number => Number.isSafeInteger(value) && Number(value) >= 0;

function textOf(value: BodyValue | undefined, what: string): string {
  if (typeof value !== 'string') throw invalid(`${what} is missing`);
  return value;
}

function listIn(schema: BodyFields, key: string): BodyValue[] {
  const list = schema[key];
  if (!Array.isArray(list)) throw invalid(`a type has no list of ${key}`);
  return list;
}

function fullName(schema: BodyFields, outer: string): string {
  const name = textOf(schema.name, "a type's name");
  const namespace = typeof schema.namespace === 'string' ? schema.namespace : outer;
  return name.includes('.') || !namespace ? name : `${namespace}.${name}`;
}

function withLogicalType(shape: ScalarShape, { logicalType, precision, scale = 0 }: BodyFields): ScalarShape {
  if (typeof logicalType !== 'string') return shape;
  const isDecimal =
    logicalType === 'decimal' && shape.type === 'bytes' && isCount(precision) && isCount(scale) && scale <= precision;
  return { ...shape, logical: logicalType, decimal: isDecimal ? { precision, scale } : undefined };
}

/** A schema spells a default's bytes as Latin-1, and gives a union's in its first branch. */
function defaultValue(shape: Shape, value: BodyValue): BodyValue {
  const [first] = shape.kind === 'union' ? shape.of : [];
  if (first?.kind === 'record' && shape.kind === 'union' && shape.named && isFields(value))
    return { [first.name]: value };
  if (first) return defaultValue(first, value);
  if (shape.kind === 'list' && Array.isArray(value)) return value.map((item) => defaultValue(shape.of, item));
  if (shape.kind !== 'scalar' || shape.type !== 'bytes' || typeof value !== 'string') return value;
  const bytes = Buffer.from(value, 'latin1');
  return shape.decimal && bytes.length < 100
    ? decimalNumber(bigIntOf(bytes, true), shape.decimal.scale)
    : toBase64(bytes);
}
