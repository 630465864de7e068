import type { FormatName } from './formatNames';
import type { SchemaFormat, SchemaType } from './schema';
import type { TypeIndex } from './typeIndex';
import type { BodyValue } from './value';

/** One way to read a binary body. */
export interface Reading {
  format: FormatName;
  /** The full name of its message, record or class. */
  type: string | null;
  /** Where the workspace declares that type. */
  schema: SchemaType | null;
  /** What surrounds the value, in words: "registry schema 42". */
  framing: string | null;
  /** Made on first use. */
  readonly value: BodyValue;
  /** The reading with the least comes first. */
  doubt: number;
  /** Chance could have made the bytes fit, so it is not certain even where nothing else fits. */
  weak?: boolean;
  /** The bytes themselves name the type. */
  selfNamed?: boolean;
  /** It has fields that its type does not declare. */
  partial?: boolean;
  /** The bytes of a changed value, framed like these. What was not changed is copied. Throws `FieldError`. */
  write?: (value: BodyValue) => Uint8Array;
}

/** One attempt to read unpacked bytes. */
export interface Trial {
  bytes: Buffer;
  index: TypeIndex;
  /** The types that a hint names. Without them, every type is a candidate. */
  types?: readonly SchemaType[];
  /** A hint is trusted, so what a newer or unusual writer may produce is taken too. */
  lenient: boolean;
  /** How many more values the candidates may read between them. */
  budget: number;
  /** Told why the bytes are not in the format. A fault follows "it". */
  refuse(fault: string, isLimit?: boolean): void;
}

export interface BinaryFormat {
  name: FormatName;
  /** Its content types, in lower case and without parameters. */
  declaredAs: RegExp;
  /** Whether the bytes start with its own mark, after which no other format is tried. */
  marks?: (bytes: Buffer) => boolean;
  /** Every reading that explains every byte. It never throws. */
  read: (trial: Trial) => Reading[];
  /** For where no type fits. */
  readUntyped?: (trial: Trial) => Reading[];
  /** A new body of one of its types. */
  encode?: (type: SchemaType, value: BodyValue) => Uint8Array;
}

export interface TextFormat {
  name: FormatName;
  /** Of the tab that shows it, from which the editor takes the language. */
  extension: string;
  /** Goes by how the text starts, so that it works on a cut body and where the content type is wrong. */
  starts?: RegExp;
  /** Its content types. They decide where the body starts like no format. */
  declaredAs?: RegExp;
  /** The Formatted view: `null` for text that is malformed or would grow past `maxLength`. */
  format?: (text: string, options: { cut: boolean; maxLength: number }) => string | null;
  /** Throws for text that is malformed or past a limit. */
  parse?: (text: string) => BodyValue;
  /** The text with a changed value in it. Without this, the value of such a body is its text. */
  write?: (text: string, value: BodyValue) => string;
}

/** A reading under a type of the workspace, whose value is made only when it is asked for. */
export class TypedReading implements Reading {
  readonly format: FormatName;
  readonly type: string;
  weak = false;
  partial = false;
  selfNamed = false;
  private made: BodyValue | undefined;

  constructor(
    readonly schema: SchemaType,
    readonly framing: string | null,
    readonly doubt: number,
    private readonly make: () => BodyValue,
    readonly write: (value: BodyValue) => Uint8Array,
  ) {
    this.format = schema.format;
    this.type = schema.name;
  }

  get value(): BodyValue {
    return (this.made ??= this.make());
  }
}

/**
 * Whether a type may fit only by chance, while the body's own is not in the workspace. Each further field that the body
 * fills leaves about one type in five.
 */
export function mayBeChance(
  { types, index }: Pick<Trial, 'types' | 'index'>,
  format: SchemaFormat,
  filled: number,
): boolean {
  return !types && 5 ** filled < 2 * index.byFormat[format].length;
}

/** A schema registry's serialiser starts a body with a zero and the schema's id. */
export function registryFraming(bytes: Buffer, idBytes: 4 | 8 = 4): { words: string; length: number } | null {
  if (bytes[0] !== 0 || bytes.length <= idBytes || (idBytes === 8 && bytes.readUInt32BE(1) !== 0)) return null;
  return { words: `registry schema ${bytes.readUInt32BE(idBytes - 3)}`, length: 1 + idBytes };
}
