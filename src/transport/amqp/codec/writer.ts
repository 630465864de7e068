import { concatBytes, fromHex } from '../../../base/bytes';
import { encodeUtf8 } from '../../../base/utf8';
import { invalid, type QueuescopeError } from '../../../base/errors';
import { fitsInteger, type TypedValue } from '../../../model/message/typedValue';
import { widestCode } from './reader';

const integerWidths = { byte: 1, ubyte: 1, short: 2, ushort: 2, int: 4, uint: 4, long: 8, ulong: 8, timestamp: 8 };
const nothing = new Uint8Array();

export function encodeValue(value: TypedValue): Uint8Array {
  if (value.type === 'described') {
    return concatBytes([Uint8Array.of(0), encodeValue(value.descriptor), encodeValue(value.value)]);
  }
  if (value.type === 'boolean') return Uint8Array.of(value.value ? 0x41 : 0x42);
  const code = widestCode(value.type);
  const content = contentOf(value);
  // A string, symbol or binary of under 256 bytes has a form with a one-byte size.
  if (code >> 4 === 0xb && content.length < 256 + 4)
    return concatBytes([Uint8Array.of(code - 0x10), content.subarray(3)]);
  return concatBytes([Uint8Array.of(code), content]);
}

/** A list or map of items that are already encoded. */
export function encodeItems(type: 'list' | 'map', items: Uint8Array[]): Uint8Array {
  return concatBytes([Uint8Array.of(widestCode(type)), counted(items.length, items)]);
}

/** What follows the widest format code of the value's type. */
function contentOf(value: TypedValue): Uint8Array {
  switch (value.type) {
    case 'null':
      return nothing;
    case 'boolean':
      return Uint8Array.of(Number(value.value));
    case 'float':
      return fixed(4, (view) => view.setFloat32(0, value.value));
    case 'double':
      return fixed(8, (view) => view.setFloat64(0, value.value));
    case 'char':
      return uint32(value.value.codePointAt(0) ?? 0);
    case 'uuid':
      return exactly(16, fromHex(value.value.replaceAll('-', '')), value);
    case 'decimal32':
    case 'decimal64':
    case 'decimal128':
      return exactly(Number(value.type.slice('decimal'.length)) / 8, value.value, value);
    case 'binary':
      return sized([value.value]);
    case 'string':
    case 'symbol':
      return sized([encodeUtf8(value.value)]);
    case 'list':
      return counted(value.value.length, value.value.map(encodeValue));
    case 'map':
      return counted(value.value.length * 2, value.value.flat().map(encodeValue));
    case 'array':
      return arrayContent(value.of, value.value);
    case 'described':
      return contentOf(value.value);
    default:
      if (!fitsInteger(value.type, value.value)) throw unfit(value);
      return fixed(8, (view) => view.setBigInt64(0, value.value)).subarray(8 - integerWidths[value.type]);
  }
}

function arrayContent(of: TypedValue['type'], items: TypedValue[]): Uint8Array {
  const constructor = items[0] ? constructorOf(items[0]) : Uint8Array.of(widestCode(of === 'described' ? 'null' : of));
  const shared = constructor.join();
  if (items.some((item) => item.type !== of || constructorOf(item).join() !== shared)) {
    throw invalid('The items of an AMQP array must share one type and descriptor.');
  }
  return counted(items.length, [constructor, ...items.map(contentOf)]);
}

function constructorOf(value: TypedValue): Uint8Array {
  if (value.type !== 'described') return Uint8Array.of(widestCode(value.type));
  return concatBytes([Uint8Array.of(0), encodeValue(value.descriptor), constructorOf(value.value)]);
}

function counted(count: number, parts: Uint8Array[]): Uint8Array {
  return sized([uint32(count), ...parts]);
}

function sized(parts: Uint8Array[]): Uint8Array {
  return concatBytes([uint32(parts.reduce((sum, part) => sum + part.length, 0)), ...parts]);
}

function uint32(value: number): Uint8Array {
  return Uint8Array.of(value >>> 24, value >>> 16, value >>> 8, value);
}

const scratch = new DataView(new ArrayBuffer(8));

function fixed(size: number, write: (view: DataView) => void): Uint8Array {
  write(scratch);
  return new Uint8Array(scratch.buffer).slice(0, size);
}

function exactly(size: number, bytes: Uint8Array | null, value: TypedValue): Uint8Array {
  if (bytes?.length !== size) throw unfit(value);
  return bytes;
}

function unfit({ type }: TypedValue): QueuescopeError {
  return invalid(`A value does not fit its AMQP type, ${type}.`);
}
