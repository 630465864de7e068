/** Finds the format and type of a binary body: by what the user or the message says, and otherwise by what fits. */
import { QueuescopeError } from '../../base/errors';
import { Attempt } from './attempt';
import type { Decoded } from './decoded';
import type { BinaryFormat, Reading } from './format';
import { formatTitles } from './formatNames';
import { binaryFormats } from './formats';
import { type BodyChoice, type HintSource, typeHints } from './hints';
import type { SchemaType } from './schema';
import type { TypeIndex } from './typeIndex';

/** `com.acme.Refund`, unlike the `order.created` that a property `type` often holds. */
const fullName = /^(\S*\/)?\.?(\w+\.)+[A-Z][\w$]*$/;

const namesOf = (readings: readonly Reading[]) => [...new Set(readings.flatMap(({ type }) => type ?? []))];
const titleOf = ({ name }: BinaryFormat) => `${name === 'java' ? 'a ' : ''}${formatTitles[name]}`;

/** Each step fills in `decoded`, and tells whether that settles it. A hint that does not fit is left as its fault. */
export class Detection {
  /** The format whose own mark the body bears. */
  readonly marked: BinaryFormat | undefined;
  private readonly formats: BinaryFormat[];
  /** The hint that names a type, where the body could not be read as that. */
  private unmetHint: string | null = null;

  constructor(
    private readonly decoded: Decoded,
    private readonly bytes: Buffer,
    private readonly index: TypeIndex,
  ) {
    const isObject = decoded.body.kind === 'object';
    this.marked = binaryFormats.find(({ name, marks }) => (isObject ? name === 'java' : marks?.(bytes)));
    this.formats = this.marked ? [this.marked] : binaryFormats;
  }

  byChoice({ format, type, file }: BodyChoice, hint: string): boolean {
    const isTyped = typeof type === 'string' && format !== 'java';
    const found = isTyped ? this.index.declared(type, format) : undefined;
    if (found instanceof QueuescopeError) {
      // A body that names its own type needs no schema file.
      const own = this.marked?.read(this.attempt(true)).filter((reading) => reading.type === type) ?? [];
      if (this.take(own, hint)) return true;
      this.decoded.fault = found;
      return false;
    }
    const types = found?.some((each) => each.file === file) ? found.filter((each) => each.file === file) : found;
    const formats = types ? this.formatsOf(types) : this.formats.filter(({ name }) => name === (format ?? 'protobuf'));
    const attempt = this.attempt(true, types);
    const typed = type === null ? [] : attempt.read(formats);
    const readings = typed.length > 0 || types ? typed : attempt.readUntyped(formats);
    // With only a format, the type is still one that happens to fit.
    if (this.take(readings, type === undefined ? null : hint)) return true;
    if (formats.length === 0) attempt.refuse(this.marked ? `is ${titleOf(this.marked)}` : 'is not text');
    this.decoded.fault = attempt.problem(type ?? formatTitles[format ?? 'protobuf']);
    return false;
  }

  /** A name that is given whole is trusted with unknown fields. One that matches by its last part must explain every byte. */
  byMessage(source: HintSource, mediaType: string): boolean {
    const { decoded, index } = this;
    const declared = mediaType ? this.formats.find(({ declaredAs }) => declaredAs.test(mediaType)) : undefined;
    for (const { name, from } of index.types.length > 0 ? typeHints(source) : []) {
      const { types, exact } = index.named(name);
      const formats = this.formatsOf(types).filter((format) => format === (declared ?? format));
      if (name.length < 500 && fullName.test(name)) this.unmetHint ??= from;
      if (formats.length === 0) continue;
      const attempt = this.attempt(exact, types);
      if (this.take(attempt.read(formats), from)) return true;
      if (exact && !decoded.textFormat) decoded.fault ??= attempt.problem(`${types[0]?.name}, which ${from} names`);
    }
    if (!declared) return false;
    const attempt = this.attempt(true);
    const typed = attempt.read([declared]);
    if (this.take(typed.length > 0 ? typed : attempt.readUntyped([declared]), null)) return true;
    if (!decoded.textFormat) decoded.fault ??= attempt.problem(titleOf(declared));
    return attempt.limit !== null;
  }

  byFit(): void {
    const { decoded, bytes, marked } = this;
    if (!marked && (bytes.length === 0 || (decoded.textFormat && this.index.types.length === 0))) return;
    const attempt = this.attempt(false);
    const readings = attempt.read(this.formats);
    if (decoded.textFormat) return this.besideText(readings.filter(({ schema }) => schema));
    if (this.take(readings.length > 0 || attempt.budget < 0 ? readings : attempt.readUntyped(this.formats), null))
      return;
    if (marked) decoded.fault = attempt.problem(titleOf(marked));
    else if (attempt.limit) decoded.fault ??= attempt.problem();
  }

  /** Printable bytes fit a type now and then. A message whose first field is text starts with a line feed, as text seldom does. */
  private besideText(readings: Reading[]): void {
    if (readings.length === 0) return;
    if ((this.bytes[0] ?? 0) < 0x20) this.take(readings, null);
    else Object.assign(this.decoded, { readings, candidates: namesOf(readings) });
    this.decoded.certain = false;
  }

  /** A type that goes against a hint is never certain. */
  private take(readings: readonly Reading[], hint: string | null): boolean {
    const [first] = readings;
    if (!first) return false;
    const { decoded } = this;
    decoded.readings = readings;
    decoded.candidates = namesOf(readings);
    decoded.format = first.format;
    decoded.type = first.type;
    decoded.hint = hint;
    decoded.textFormat = decoded.charset = null;
    const isNamed = hint !== null && first.schema !== null;
    const isTakenOnTrust = first.schema !== null && !first.selfNamed;
    decoded.inferred = isTakenOnTrust && hint === null;
    decoded.disputedBy = decoded.inferred ? this.unmetHint : null;
    const isDisputed = decoded.disputedBy !== null || (isTakenOnTrust && decoded.fault !== null);
    decoded.certain = readings.length === 1 && (isNamed || !first.weak) && !isDisputed;
    return true;
  }

  private formatsOf(types: readonly SchemaType[]): BinaryFormat[] {
    return this.formats.filter(({ name }) => types.some(({ format }) => format === name));
  }

  private attempt(lenient: boolean, types?: readonly SchemaType[]): Attempt {
    return new Attempt(this.bytes, this.index, lenient, types);
  }
}
