import type { Arithmetic } from './syntax';

/** The broker computes with Java's types, and its answers depend on them: an int overflows, a byte has no negative. */
type Whole = { type: 'byte' | 'short' | 'int' | 'long'; value: bigint };
type Fraction = { type: 'float' | 'double'; value: number };
type Numeric = Whole | Fraction;

export type Value =
  | Numeric
  | { type: 'string'; value: string }
  | { type: 'boolean'; value: boolean }
  /** No literal can equal one of these. */
  | { type: 'symbol' | 'char' | 'uuid' | 'timestamp' | 'binary' }
  /** The value exists, but is not available to us. */
  | { type: 'hidden'; why: string };

/** Thrown where the answer depends on something that we do not have. */
export class Undecidable extends Error {}

/** Thrown where the broker's evaluation fails, which makes the whole selector not match. */
export class EvaluationFailure extends Error {}

const widening = ['byte', 'short', 'int', 'long', 'float', 'double'];
const bits = { byte: 8, short: 16, int: 32, long: 64 };

const isNumeric = (value: Value): value is Numeric => widening.includes(value.type);
const isWhole = (value: Value): value is Whole => value.type in bits;

export function known(value: Value): Value {
  if (value.type === 'hidden') throw new Undecidable(value.why);
  return value;
}

export function wholeNumber(value: bigint): Value {
  if (BigInt.asIntN(64, value) !== value) return { type: 'hidden', why: 'it has a number beyond 64 bits' };
  return { type: BigInt.asIntN(32, value) === value ? 'int' : 'long', value };
}

/** Negative, zero or positive; `null` where the two cannot be compared, which makes every comparison false. */
export function compare(leftValue: Value, rightValue: Value, convertStrings: boolean): number | null {
  let left: Value | null = known(leftValue);
  let right: Value | null = known(rightValue);
  if (convertStrings && left.type === 'string') left = converted(left.value, right);
  else if (convertStrings && right.type === 'string') right = converted(right.value, left);
  if (!left || !right) return null;
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right);
  if (left.type !== right.type) return null;
  if (!('value' in left && 'value' in right)) throw new Undecidable(`it compares two values of type ${left.type}`);
  return left.value < right.value ? -1 : Number(left.value > right.value);
}

function compareNumbers(left: Numeric, right: Numeric): number | null {
  const [leftRank, rightRank] = [widening.indexOf(left.type), widening.indexOf(right.type)];
  // The broker widens a byte or a short only on the left: `s = 1` can match, but `1 = s` cannot.
  if (rightRank < leftRank && (right.type === 'byte' || right.type === 'short')) return null;
  if (isWhole(left) && isWhole(right)) return Math.sign(Number(left.value - right.value));
  const widen = widening[Math.max(leftRank, rightRank)] === 'float' ? Math.fround : Number;
  const [a, b] = [widen(Number(left.value)), widen(Number(right.value))];
  // Java orders all doubles: -0 below 0, and NaN above the rest.
  if (Object.is(a, b)) return 0;
  return Number.isNaN(b) || a < b || (Object.is(a, -0) && b === 0) ? -1 : 1;
}

function converted(text: string, { type }: Pick<Value, 'type'>): Value | null {
  switch (type) {
    case 'string':
      return { type, value: text };
    case 'boolean':
      return { type, value: text.toLowerCase() === 'true' };
    case 'float':
    case 'double': {
      const found = /^[+-]?(?:NaN$|Infinity$|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?(?=[fFdD]?$))/.exec(text.trim());
      return found && { type, value: type === 'float' ? Math.fround(Number(found[0])) : Number(found[0]) };
    }
    case 'byte':
    case 'short':
    case 'int':
    case 'long': {
      const value = /^[+-]?\d+$/.test(text) ? BigInt(text) : null;
      return value !== null && BigInt.asIntN(bits[type], value) === value ? { type, value } : null;
    }
    default:
      return null;
  }
}

export function negate(operand: Value): Value | null {
  const value = known(operand);
  if (!isNumeric(value)) return null;
  if (value.type === 'byte' || value.type === 'short') throw new EvaluationFailure();
  if (isWhole(value)) return { type: value.type, value: BigInt.asIntN(bits[value.type], -value.value) };
  return { type: value.type, value: -value.value };
}

export function calculate(left: Value, operator: Arithmetic, right: Value, convertStrings: boolean): Value {
  if (left.type === 'string' && operator === '+') return { type: 'string', value: left.value + asText(known(right)) };
  const [a, b] = [asNumber(known(left), convertStrings), asNumber(known(right), convertStrings)];
  if (isWhole(a) && isWhole(b) && operator !== '/' && operator !== '%') {
    const type = a.type === 'long' || b.type === 'long' ? 'long' : 'int';
    const exact = { '+': a.value + b.value, '-': a.value - b.value, '*': a.value * b.value }[operator];
    return { type, value: BigInt.asIntN(bits[type], exact) };
  }
  const [x, y] = [Number(a.value), Number(b.value)];
  return { type: 'double', value: { '+': x + y, '-': x - y, '*': x * y, '/': x / y, '%': x % y }[operator] };
}

function asText(value: Value): string {
  if (isWhole(value) || value.type === 'string' || value.type === 'boolean') return String(value.value);
  throw new Undecidable(`it joins a ${value.type} to a text`);
}

function asNumber(value: Value, convertStrings: boolean): Numeric {
  const number =
    convertStrings && value.type === 'string'
      ? converted(value.value, { type: value.value.includes('.') ? 'double' : 'long' })
      : value;
  if (!number || !isNumeric(number)) throw new EvaluationFailure();
  return number;
}
