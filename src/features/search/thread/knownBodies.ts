/** Tells that a binary body is surely of a known type or format, so that it holds no symbol of a missing schema. */
import { mayBeChance } from '../../../model/body/format';
import type { BodyReader } from '../../../model/body/reader';
import type { SchemaType } from '../../../model/body/schema';
import { TypeIndex } from '../../../model/body/typeIndex';
import { whyUndecoded } from '../../../model/path/fields';
import { layoutOf, ProtobufWalk } from './protobufWalk';

/** A name such as `com.acme.Refund`, by which a header or property may dispute the type that fits. */
const typeName = /\w\0?\.\0?[A-Z]/;

export class KnownBodies {
  private readonly walk = new ProtobufWalk();
  private readonly index: TypeIndex;
  /** The bodies of one queue are mostly of one type. */
  private last: SchemaType | null = null;

  constructor(private readonly reader: BodyReader) {
    this.index = TypeIndex.of(reader.schemas);
  }

  /** `head` is the encoded headers and properties. Where it is unsure, the body pipeline decides. */
  isKnown(bytes: Buffer, head: Buffer): boolean {
    if (!this.fitsLast(bytes)) {
      const decoded = this.reader.read({ body: { kind: 'bytes', bytes } });
      if (decoded.fault || whyUndecoded(decoded)) return false;
      this.last = decoded.schema;
    }
    return !this.last || !mayNameAnother(head.toString('latin1'), this.last);
  }

  private fitsLast(bytes: Buffer): boolean {
    const { last, walk, index } = this;
    if (last?.format !== 'protobuf' || !walk.fits(bytes, layoutOf(last.shape))) return false;
    return !mayBeChance({ index }, 'protobuf', walk.filled);
  }
}

function mayNameAnother(head: string, { name }: SchemaType): boolean {
  if (!typeName.test(head)) return false;
  const own = name.slice(name.lastIndexOf('.') + 1);
  // Core writes its strings in UTF-16.
  const text = head.replace(/(?<=[ -~])\0(?=[ -~]\0)/g, '');
  return !text.split(own).some((after, at, parts) => /[.$]$/.test(parts[at - 1] ?? '') && !/^[a-z]/i.test(after));
}
