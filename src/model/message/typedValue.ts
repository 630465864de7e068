export type IntegerType = 'byte' | 'short' | 'int' | 'long' | 'ubyte' | 'ushort' | 'uint' | 'ulong' | 'timestamp';

/** One AMQP value with its exact type. */
export type TypedValue =
  | { type: 'null' }
  | { type: 'boolean'; value: boolean }
  | { type: IntegerType; value: bigint }
  | { type: 'float' | 'double'; value: number }
  | { type: 'string' | 'symbol' | 'char' | 'uuid'; value: string }
  | { type: 'binary' | 'decimal32' | 'decimal64' | 'decimal128'; value: Uint8Array }
  | { type: 'list'; value: TypedValue[] }
  | { type: 'array'; of: TypedValue['type']; value: TypedValue[] }
  | { type: 'map'; value: [TypedValue, TypedValue][] }
  | { type: 'described'; descriptor: TypedValue; value: TypedValue };

export type ValueType = TypedValue['type'];

/** How deep lists, maps, arrays and described values may nest, on the wire and in a file. */
export const maxValueDepth = 100;
/** In one message. A value takes far more memory than bytes on the wire, where a null may take one or none. */
export const maxValues = 2_000_000;

const signed = (bits: bigint): [bigint, bigint] => [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n];
const unsigned = (bits: bigint): [bigint, bigint] => [0n, (1n << bits) - 1n];

export const integerRanges: Record<IntegerType, [least: bigint, most: bigint]> = {
  byte: signed(8n),
  short: signed(16n),
  int: signed(32n),
  long: signed(64n),
  timestamp: signed(64n),
  ubyte: unsigned(8n),
  ushort: unsigned(16n),
  uint: unsigned(32n),
  ulong: unsigned(64n),
};

export function fitsInteger(type: IntegerType, value: bigint): boolean {
  const [least, most] = integerRanges[type];
  return value >= least && value <= most;
}
