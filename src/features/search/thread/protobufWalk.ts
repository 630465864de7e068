/** Checks that bytes fit a Protobuf type, without making a value or ranking the fit. */
import { isUtf8 } from 'node:buffer';
import { entryShape } from '../../../model/body/protobuf/read';
import { isPackable, wire, wireTypeOf } from '../../../model/body/protobuf/wire';
import type { RecordShape, Shape } from '../../../model/body/schema';

const mostDepth = 20;

/** What may follow one tag. */
interface Slot {
  /** Fields that exclude each other share it, and one that may repeat has none. */
  bit: number;
  /** Of a number. */
  isValid?: (value: number) => boolean;
  isText?: boolean;
  message?: Layout;
  /** The wire type of a packed list's items. */
  packed?: number;
}

interface Layout {
  byTag: Map<number, Slot>;
  /** -1 where its required fields are too many to tell apart. */
  required: number;
}

const layouts = new WeakMap<RecordShape, Layout>();

export function layoutOf(record: RecordShape): Layout {
  const known = layouts.get(record);
  if (known) return known;
  const layout: Layout = { byTag: new Map(), required: 0 };
  layouts.set(record, layout);
  for (const [place, { shape, number, oneof, required, group }] of record.fields.entries()) {
    const first = oneof ? record.fields.findIndex((field) => field.oneof === oneof) : place;
    const bit = shape.kind === 'list' || shape.kind === 'map' ? 0 : 1 << Math.min(first, 30);
    if (required) layout.required |= place < 30 ? bit : -1;
    const item = shape.kind === 'list' ? shape.of : shape.kind === 'map' ? entryShape(shape) : shape;
    const type = wireTypeOf(item, group);
    const isText = item.kind === 'scalar' && item.type === 'string';
    const slot = {
      bit,
      isValid: rangeOf(item),
      isText,
      message: item.kind === 'record' ? layoutOf(item) : undefined,
      packed: undefined,
    };
    if (!group) layout.byTag.set(number * 8 + type, slot);
    if (shape.kind === 'list' && isPackable(type)) layout.byTag.set(number * 8 + wire.sized, { ...slot, packed: type });
  }
  return layout;
}

function rangeOf(shape: Shape): Slot['isValid'] {
  if (shape.kind === 'enum') return (value) => shape.symbols.has(value);
  const type = shape.kind === 'scalar' ? shape.type : '';
  const end = type === 'boolean' ? 2 : type === 'int32' ? 2 ** 31 : type.endsWith('32') ? 2 ** 32 : undefined;
  return end === undefined ? undefined : (value) => value < end;
}

/** One is used for a whole scan, so that a body allocates nothing. It takes no body that the pipeline would refuse. */
export class ProtobufWalk {
  /** How many single fields the last body filled, at any depth. */
  filled = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private at = 0;
  /** The number, start and end of each outer field. */
  private readonly outer: number[] = [];
  private outerLength = 0;

  fits(bytes: Buffer, layout: Layout): boolean {
    this.bytes = bytes;
    this.at = this.outerLength = this.filled = 0;
    return this.message(layout, bytes.length, 0);
  }

  /** Every occurrence of an outer field of the body that last fitted. */
  bytesOf(number: number): Buffer | undefined {
    const { outer, bytes } = this;
    const parts: Buffer[] = [];
    for (let at = 0; at < this.outerLength; at += 3)
      if (outer[at] === number) parts.push(bytes.subarray(outer[at + 1], outer[at + 2]));
    return parts.length > 1 ? Buffer.concat(parts) : parts[0];
  }

  private message({ byTag, required }: Layout, end: number, depth: number): boolean {
    let seen = 0;
    while (this.at < end) {
      const start = this.at;
      const tag = this.varint();
      const slot = byTag.get(tag);
      if (!slot || seen & slot.bit || !this.value(slot, tag & 7, end, depth)) return false;
      seen |= slot.bit;
      if (slot.bit) this.filled++;
      if (depth > 0) continue;
      this.outer[this.outerLength++] = tag >>> 3;
      this.outer[this.outerLength++] = start;
      this.outer[this.outerLength++] = this.at;
    }
    return this.at === end && (seen & required) === required;
  }

  private value(slot: Slot, type: number, outerEnd: number, depth: number): boolean {
    if (type === wire.varint) {
      const value = this.varint();
      return value >= 0 && (slot.isValid?.(value) ?? true);
    }
    const length = type === wire.sized ? this.varint() : type === wire.fixed64 ? 8 : 4;
    const { bytes, at: start } = this;
    const end = start + length;
    if (length < 0 || end > outerEnd) return false;
    if (slot.message) return depth < mostDepth && this.message(slot.message, end, depth + 1);
    if (type === wire.sized && slot.packed !== undefined) {
      while (this.at < end) if (!this.value(slot, slot.packed, end, depth)) return false;
      return this.at === end;
    }
    this.at = end;
    let bits = 0;
    if (slot.isText) for (let at = start; at < end; at++) bits |= bytes[at] ?? 0;
    return bits < 0x80 || isUtf8(bytes.subarray(start, end));
  }

  /** -1 where it is malformed. It need not be exact past 2^53. */
  private varint(): number {
    const { bytes } = this;
    const first = bytes[this.at++] ?? -1;
    if (first < 0x80) return first;
    for (let value = first & 0x7f, weight = 128, count = 2; ; weight *= 128, count++) {
      const byte = bytes[this.at++];
      if (byte === undefined || (count === 10 && byte > 1)) return -1;
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return value;
    }
  }
}
