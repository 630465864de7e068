import { asBytes, asReal, asText, originsOf, requireDepth } from '../../../model/body/encoding';
import { plainValue } from '../../../model/body/decoded';
import { bodyValue } from '../../../model/body/snippet';
import {
  FieldError,
  fieldOf,
  isFields,
  numberText,
  sameValue,
  type BodyValue,
  type FieldPath,
} from '../../../model/body/value';
import type { Body } from '../../../model/message/message';
import { fitsInteger, integerRanges, type IntegerType, type TypedValue } from '../../../model/message/typedValue';
import { valueText } from '../../../model/message/valueText';
import { tryTo } from '../../../base/errors';
import { parseTime } from '../../../base/time';

/** A map, list or value body with a changed value, in which each item keeps its type. `undefined` for any other body. */
export function rewriteTyped(body: Body, value: BodyValue): Body | undefined {
  if (body.kind !== 'map' && body.kind !== 'list' && body.kind !== 'value') return undefined;
  const typed = retyped(value, bodyValue(body), []);
  if (body.kind === 'value') return { kind: 'value', value: typed };
  if (typed.type === 'map' && body.kind === 'map') return { kind: 'map', entries: typed.value };
  if (typed.type === 'list' && body.kind === 'list') return { kind: 'list', items: typed.value };
  throw new FieldError([], `must stay a ${body.kind}.`);
}

function retyped(value: BodyValue, original: TypedValue | undefined, path: FieldPath): TypedValue {
  requireDepth(path);
  if (original && sameValue(plainValue(original), value)) return original;
  if (original?.type === 'described') return { ...original, value: retyped(value, original.value, path) };
  if (Array.isArray(value)) {
    const items = original?.type === 'list' || original?.type === 'array' ? original.value : [];
    const origins = originsOf(items.map(plainValue), value);
    const like = (at: number) => items[origins[at] ?? (original?.type === 'array' ? 0 : -1)];
    const list = value.map((item, at) => retyped(item, like(at), [...path, at]));
    const isArray = original?.type === 'array' && list.every(({ type }) => type === original.of);
    return isArray ? { ...original, value: list } : { type: 'list', value: list };
  }
  if (isFields(value)) {
    const entries = new Map(
      (original?.type === 'map' ? original.value : []).map((entry) => [valueText(entry[0]), entry]),
    );
    const names = new Set([...[...entries.keys()].filter((name) => Object.hasOwn(value, name)), ...Object.keys(value)]);
    const entryOf = (name: string): [TypedValue, TypedValue] => {
      const [key = { type: 'string', value: name } as const, item] = entries.get(name) ?? [];
      return [key, retyped(fieldOf(value, name) ?? null, item, [...path, name])];
    };
    return { type: 'map', value: [...names].map(entryOf) };
  }
  if (value === null) return { type: 'null' };
  if (typeof value === 'boolean') return { type: 'boolean', value };
  return scalarOf(value, original?.type, path);
}

function scalarOf(value: BodyValue, type: TypedValue['type'] | undefined, path: FieldPath): TypedValue {
  const text = numberText(value) ?? asText(value, path);
  const isWhole = /^-?\d{1,40}$/.test(text);
  if (type === 'timestamp' && !isWhole) {
    const time = tryTo(() => parseTime(text));
    if (time === undefined) throw new FieldError(path, 'must be an ISO 8601 time with its time zone.');
    return { type, value: BigInt(time) };
  }
  if (type !== undefined && type in integerRanges) {
    const own = type as IntegerType;
    if (isWhole && fitsInteger(own, BigInt(text))) return { type: own, value: BigInt(text) };
    throw new FieldError(path, `must be a whole number from ${integerRanges[own].join(' to ')}.`);
  }
  if (type === 'float' || type === 'double') return { type, value: asReal(value, type, path) };
  if (type === 'binary') return { type, value: asBytes(value, path) };
  if (
    type !== undefined &&
    !['string', 'symbol', 'null', 'boolean', 'list', 'array', 'map'].includes(type) &&
    !(type === 'char' && /^.$/su.test(text))
  )
    throw new FieldError(path, `is a ${type}, which only "message" can change in this way.`);
  if (typeof value === 'string') return { type: type === 'symbol' || type === 'char' ? type : 'string', value };
  if (!isWhole || !fitsInteger('long', BigInt(text))) return { type: 'double', value: asReal(value, 'double', path) };
  return { type: fitsInteger('int', BigInt(text)) ? 'int' : 'long', value: BigInt(text) };
}
