/** Protobuf and Avro types as plain data, which a worker thread can be sent. A shape may contain itself. */

export type SchemaFormat = 'protobuf' | 'avro';

export type WholeType =
  'int32' | 'int64' | 'uint32' | 'uint64' | 'sint32' | 'sint64' | 'fixed32' | 'fixed64' | 'sfixed32' | 'sfixed64';

/** Avro's `int` and `long` are `int32` and `int64`. Bytes are written as base64. */
export interface ScalarShape {
  kind: 'scalar';
  type: WholeType | 'null' | 'boolean' | 'string' | 'bytes' | 'float' | 'double';
  /** Of Avro's `fixed`. */
  size?: number;
  /** Set where the bytes are an Avro decimal, whose value is a number. */
  decimal?: { precision: number; scale: number };
  /** Avro's logical type, such as `timestamp-millis`. */
  logical?: string;
}

export interface EnumShape {
  kind: 'enum';
  name: string;
  /** The first symbol of each number. */
  symbols: Map<number, string>;
  numbers: Map<string, number>;
}

export interface RecordShape {
  kind: 'record';
  name: string;
  fields: ShapeField[];
  /** Protobuf: each field's place in `fields`, by its number. */
  places: Map<number, number>;
}

export interface ListShape {
  kind: 'list';
  of: Shape;
}

export interface MapShape {
  kind: 'map';
  key: ScalarShape;
  of: Shape;
}

/** Its value is that of one branch. Where it is `named`, a record is written `{ "its.FullName": { … } }`. */
export interface UnionShape {
  kind: 'union';
  of: Shape[];
  named: boolean;
}

export type Shape = ScalarShape | EnumShape | RecordShape | ListShape | MapShape | UnionShape;

export interface ShapeField {
  name: string;
  shape: Shape;
  /** It cannot be left out. */
  required: boolean;
  doc?: string;
  /** Avro: its default, as JSON. */
  default?: string;
  /** 0 in Avro. What follows is Protobuf's too. */
  number: number;
  /** Left out, it reads as zero or empty rather than as absent. */
  implicit?: boolean;
  packed?: boolean;
  group?: boolean;
  oneof?: string;
}

/** A message or record that a body may be. */
export interface SchemaType {
  format: SchemaFormat;
  /** With its package or namespace. */
  name: string;
  /** An absolute path. */
  file: string;
  /** Counts from 1. */
  line: number;
  shape: RecordShape;
  /** Protobuf: the classes that Java's code generator may give it, with dots for `$`. */
  javaNames?: string[];
  /** Protobuf: its place in its file, by which registry framing names it. */
  indexes?: number[];
  /** Avro: the 64-bit fingerprint in hex, as the single-object encoding has it. */
  fingerprint?: string;
}

export interface SchemaFile {
  file: string;
  text: string;
}

export interface SchemaProblem {
  /** A folder, where the search for schemas was cut short. */
  file: string;
  line: number;
  message: string;
}

export interface Schemas {
  types: SchemaType[];
  problems: SchemaProblem[];
}

/** Pauses after each file, so that its caller can let other work run. */
export type SchemaParser = (files: readonly SchemaFile[]) => Generator<void, Schemas, void>;

export const noSchemas: Schemas = { types: [], problems: [] };

export const isWhole = (type: ScalarShape['type']): type is WholeType => /\d$/.test(type);

/** Sorts files by how much of their path they share with `file`, so that a module's own copy of a schema comes first. */
export function nearestTo(file: string): (a: { file: string }, b: { file: string }) => number {
  const shared = (other: string) => {
    let length = 0;
    while (length < file.length && file[length] === other[length]) length++;
    return length;
  };
  return (a, b) => shared(b.file) - shared(a.file);
}

/** The shapes of these types, and of all that they contain. */
export function shapesIn(types: readonly SchemaType[]): Shape[] {
  const shapes = new Set<Shape>(types.map(({ shape }) => shape));
  for (const shape of shapes) {
    const inner =
      shape.kind === 'record' ? shape.fields.map((field) => field.shape) : 'of' in shape ? [shape.of].flat() : [];
    for (const each of inner) shapes.add(each);
  }
  return [...shapes];
}
