/** Avro's bytes name no field, so only strictness tells its types apart: what no writer produces is refused. */
import { bigIntOf, Cursor, tooLong, tooMany, unzigzag, wideUnzigzag } from '../cursor';
import type { ScalarShape, Shape } from '../schema';
import { type BodyFields, bodyLimits, type BodyValue, decimalNumber, setField, wholeNumber } from '../value';

/** Whether a value may take no bytes at all, so that a count cannot be held against the bytes that are left. */
const mayBeEmpty = (shape: Shape) =>
  shape.kind === 'record' || (shape.kind === 'scalar' && (shape.type === 'null' || shape.size === 0));

export class AvroReader extends Cursor {
  value(shape: Shape, depth = 1): BodyValue {
    if (!this.admits(depth)) return null;
    switch (shape.kind) {
      case 'scalar':
        return this.scalar(shape);
      case 'enum':
        return this.named(shape.symbols.get(this.long())) ?? this.fail('holds a symbol that its enum lacks');
      case 'union': {
        const branch = shape.of[this.long()];
        if (!branch) return this.fail('holds a branch that its union lacks');
        const value = this.value(branch, depth + Number(branch.kind === 'union'));
        return shape.named && branch.kind === 'record' ? { [this.named(branch.name)]: value } : value;
      }
      case 'record': {
        const fields: BodyFields | null = this.builds ? {} : null;
        for (const field of shape.fields) {
          this.named(field.name);
          const value = this.value(field.shape, depth + 1);
          if (this.fault) return null;
          this.filled++;
          if (fields) setField(fields, field.name, value);
        }
        return fields;
      }
      case 'list': {
        const items: BodyValue[] = [];
        this.blocks(mayBeEmpty(shape.of), () => {
          const item = this.value(shape.of, depth + 1);
          if (this.builds) items.push(item);
        });
        return items;
      }
      case 'map': {
        const entries: BodyFields = {};
        this.blocks(false, () => {
          const [key, item] = [this.text(this.long()), this.value(shape.of, depth + 1)];
          if (this.builds) setField(entries, key, item);
        });
        return entries;
      }
    }
  }

  /** Calls `readItem` for each item of a list or map. */
  blocks(emptyItems: boolean, readItem: () => void): void {
    for (let count; (count = this.long()) !== 0 && !this.fault;) {
      const end = count < 0 ? this.long() + this.at : null;
      if (!emptyItems && Math.abs(count) > this.left) this.fail('ends early');
      for (let left = Math.abs(count); left > 0 && !this.fault; left--) {
        const start = this.at;
        readItem();
        if (this.at === start && left > bodyLimits.values) this.fail(tooMany);
      }
      if (end !== null && this.at !== end) this.fail('has a block of the wrong size');
    }
  }

  /** Exact below 2^52. */
  long(): number {
    const start = this.at;
    const value = this.varint();
    if (this.at - start > 1 && this.bytes[this.at - 1] === 0) this.fail('holds a number with padding');
    return this.fault ? 0 : unzigzag(value);
  }

  /** A container's schema comes from its sender, and a long name in it would be repeated for every record. */
  private named<T extends string | undefined>(name: T): T {
    this.values += (name?.length ?? 0) >> 5;
    return name;
  }

  private scalar({ type, size, decimal }: ScalarShape): BodyValue {
    const { bytes, at } = this;
    switch (type) {
      case 'null':
        return null;
      case 'boolean':
        return this.byte() > 1 ? this.fail('holds a boolean that is neither') : bytes[at] === 1;
      case 'string':
        return this.text(this.long());
      case 'float':
      case 'double':
        return this.real(type);
      case 'bytes': {
        const content = this.take(size ?? this.long());
        this.doubt += 2;
        if (!decimal) return content;
        if (content.length > bodyLimits.numberBytes) return this.fail(tooLong);
        return this.builds ? decimalNumber(bigIntOf(content, true), decimal.scale) : null;
      }
    }
    const value = this.long();
    if (type === 'int32')
      return value === (value | 0) ? value : this.fail('holds a number that is too large for an int');
    return Math.abs(value) < 2 ** 51 ? value : wholeNumber(wideUnzigzag(this.wideVarint(at)));
  }
}
