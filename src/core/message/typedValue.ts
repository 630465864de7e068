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
