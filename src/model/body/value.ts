import { compareNumber, isNumber, isSafeNumber, LosslessNumber } from 'lossless-json';
import { toBase64 } from '../../base/bytes';
import { QueuescopeError } from '../../base/errors';

/** What a structured body holds. A number that a double would change is a `LosslessNumber`. */
export type BodyValue = null | boolean | string | number | LosslessNumber | Uint8Array | BodyValue[] | BodyFields;

export interface BodyFields {
  [name: string]: BodyValue;
}

export type FieldPath = readonly (string | number)[];

/** Of one body. A value takes far more memory than the byte or so that it needs on the wire. */
export const bodyLimits = { depth: 100, values: 1_000_000, numberBytes: 1024 };

export function isFields(value: BodyValue | undefined): value is BodyFields {
  if (typeof value !== 'object' || value === null) return false;
  return !(Array.isArray(value) || value instanceof LosslessNumber || value instanceof Uint8Array);
}

/** Safe for any name, `__proto__` too. */
export function setField(fields: BodyFields, name: string, value: BodyValue): void {
  if (name !== '__proto__') fields[name] = value;
  else Object.defineProperty(fields, name, { value, enumerable: true, writable: true, configurable: true });
}

export function fieldOf(value: BodyValue | undefined, name: string): BodyValue | undefined {
  return isFields(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

export function wholeNumber(value: bigint): number | LosslessNumber {
  return Number.isSafeInteger(Number(value)) ? Number(value) : new LosslessNumber(String(value));
}

/** JSON has no word for NaN or infinity, so they are text. */
export function realNumber(value: number): number | string {
  return Number.isFinite(value) ? value : String(value);
}

/** `unscaled` × 10^-`scale`, with its trailing zeros. */
export function decimalNumber(unscaled: bigint, scale: number): LosslessNumber {
  if (scale < 0 || scale > 100) return new LosslessNumber(`${unscaled}e${-scale}`);
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return new LosslessNumber(
    `${unscaled < 0n ? '-' : ''}${digits.slice(0, point)}${scale ? '.' : ''}${digits.slice(point)}`,
  );
}

/** Every digit of a number, or `undefined` for any other value. */
export function numberText(value: BodyValue | undefined): string | undefined {
  if (typeof value === 'number') return Object.is(value, -0) ? '-0' : String(value);
  return value instanceof LosslessNumber ? value.value : undefined;
}

/** JSON with every digit, and bytes as base64. It breaks off somewhere past `maxLength`. */
export function valueJson(value: BodyValue, indent = 0, maxLength = Infinity): string {
  let json = '';
  const write = (each: BodyValue, margin: string): void => {
    if (each instanceof Uint8Array) return void (json += `"${toBase64(each)}"`);
    if (!Array.isArray(each) && !isFields(each)) return void (json += numberText(each) ?? JSON.stringify(each));
    const inner = margin + ' '.repeat(indent);
    const isList = Array.isArray(each);
    let comma = '';
    json += isList ? '[' : '{';
    for (const [name, item] of isList ? each.entries() : Object.entries(each)) {
      json += comma + inner + (isList ? '' : `${JSON.stringify(name)}:${indent ? ' ' : ''}`);
      write(item, inner);
      if (json.length > maxLength) return;
      comma = ',';
    }
    json += (comma && margin) + (isList ? ']' : '}');
  };
  write(value, indent ? '\n' : '');
  return json;
}

/** For a command's result: bytes are base64, and a whole number past 2^53 or a longer decimal is a string. */
export function toPlain(value: BodyValue): unknown {
  if (value instanceof Uint8Array) return toBase64(value);
  if (Array.isArray(value)) return value.map(toPlain);
  if (isFields(value)) return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, toPlain(item)]));
  if (!(value instanceof LosslessNumber)) return value;
  const number = Number(value.value);
  return isSafeNumber(value.value) && Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : value.value;
}

/** Whether `edited` says what `original` does, as it is or in the form that `toPlain` gives it. */
export function sameValue(original: BodyValue | undefined, edited: BodyValue | undefined): boolean {
  if (original === edited) return true;
  if (original instanceof Uint8Array) {
    return toBase64(original) === (edited instanceof Uint8Array ? toBase64(edited) : edited);
  }
  if (Array.isArray(original)) {
    return (
      Array.isArray(edited) &&
      original.length === edited.length &&
      original.every((item, at) => sameValue(item, edited[at]))
    );
  }
  if (isFields(original)) {
    if (!isFields(edited)) return false;
    const names = Object.keys(original);
    return (
      names.length === Object.keys(edited).length &&
      names.every((name) => sameValue(original[name], fieldOf(edited, name)))
    );
  }
  const before = numberText(original);
  const after =
    typeof edited === 'string' && original !== undefined && isQuotedNumber(original) ? edited : numberText(edited);
  return before !== undefined && after !== undefined && isNumber(after) && compareNumber(before, after) === 0;
}

/** Whether `toPlain` gives this number as a string. */
export function isQuotedNumber(value: BodyValue): boolean {
  return value instanceof LosslessNumber && typeof toPlain(value) === 'string';
}

/** `$.items[0].sku`. */
export function pathText(path: FieldPath): string {
  const step = (key: string | number) =>
    typeof key === 'number' ? `[${key}]` : /^[\w@$-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return `$${path.map(step).join('')}`;
}

/** A value that its field cannot take. It quotes no value, since errors reach logs. */
export class FieldError extends QueuescopeError {
  constructor(
    readonly path: FieldPath,
    /** Follows the field's name: "must be a whole number." */
    readonly reason: string,
  ) {
    super('invalid-input', `${path.length ? pathText(path) : 'The body'} ${reason}`);
  }
}
