import { toHex } from '../../base/bytes';
import type { TypedValue } from './typedValue';

/** A value as people read and copy it, with every digit. Strings are quoted only inside a list or map. */
export function valueText(value: TypedValue): string {
  switch (value.type) {
    case 'null':
      return 'null';
    case 'float':
    case 'double':
      return Object.is(value.value, -0)
        ? '-0'
        : String(value.type === 'float' ? shortestFloat(value.value) : value.value);
    case 'timestamp':
      return timestampText(value.value);
    case 'binary':
    case 'decimal32':
    case 'decimal64':
    case 'decimal128':
      return `0x${toHex(value.value)}`;
    case 'list':
    case 'array':
      return `[${value.value.map(itemText).join(', ')}]`;
    case 'map':
      return `{${value.value.map(([key, item]) => `${itemText(key)}: ${itemText(item)}`).join(', ')}}`;
    case 'described':
      return `${valueText(value.descriptor)}(${itemText(value.value)})`;
    default:
      return String(value.value);
  }
}

export function idText(id: TypedValue | null): string | null {
  return id === null || id.type === 'null' ? null : valueText(id);
}

/** A broker may know a JMS message by its producer's id, to which its adapter may add a word. */
export function isSameId(brokerId: string, messageId: TypedValue | null): boolean {
  return `${brokerId} `.startsWith(`${idText(messageId)} `);
}

/** "long", "array of int". */
export function typeText(value: TypedValue): string {
  return value.type === 'array' ? `array of ${value.of}` : value.type;
}

/** ISO 8601 in UTC, or the count of milliseconds where that lies outside the years 0 to 9999. */
export function timestampText(milliseconds: bigint | number): string {
  const time = Number(milliseconds);
  return time >= -62167219200000 && time < 253402300800000 ? new Date(time).toISOString() : String(milliseconds);
}

/** The fewest digits that give the same 32-bit float: 0.1 rather than 0.10000000149011612. */
export function shortestFloat(value: number): number {
  for (let digits = 1; digits < 10; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Object.is(Math.fround(candidate), value)) return candidate;
  }
  return value;
}

function itemText(value: TypedValue): string {
  return value.type === 'string' ? JSON.stringify(value.value) : valueText(value);
}
