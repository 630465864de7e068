import { concatBytes } from '../../../base/bytes';
import type { Field } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import { valueText } from '../../../model/message/valueText';
import { ValueReader } from './reader';
import { headerFields, propertyFields, sectionBounds, sectionCode, type FieldName, type SectionName } from './sections';
import { encodeItems, encodeValue } from './writer';

/** `null` clears a field, and a field that is left out stays as it is. */
export type FieldChanges = Partial<Record<FieldName, boolean | number | string | Uint8Array | TypedValue | null>>;

export interface MapChanges {
  drop?: readonly string[] | ((name: string) => boolean);
  /** Replaces a value where it stands, or is added at the end. */
  set?: readonly Field[];
}

export interface Changes {
  /** The header and the standard properties. `address` is AMQP's `to`. */
  fields?: FieldChanges;
  properties?: MapChanges;
  annotations?: MapChanges;
  deliveryAnnotations?: MapChanges;
}

const nullValue = encodeValue({ type: 'null' });

/** Re-encodes only what changes. Every other section, and every other item of a changed section, keeps its bytes. */
export function spliceMessage(raw: Uint8Array, changes: Changes): Uint8Array {
  const sections = sectionBounds(raw).map(({ name, start, valueStart, end }) => ({
    name,
    bytes: raw.subarray(start, end),
    valueStart,
  }));
  const edit = (name: SectionName, type: 'list' | 'map', change: (items: Uint8Array[]) => Uint8Array[]) => {
    const section = sections.find((section) => section.name === name);
    const before = section ? new ValueReader(raw, section.valueStart).encodedItems() : [];
    const after = change(before);
    if (after.length === before.length && after.every((item, at) => item === before[at])) return;
    const bytes = after.length ? encodeSection(name, encodeItems(type, after)) : new Uint8Array();
    if (section) section.bytes = bytes;
    else {
      const next = sections.findIndex((other) => sectionCode(other.name) > sectionCode(name));
      sections.splice(next < 0 ? sections.length : next, 0, { name, bytes, valueStart: 0 });
    }
  };
  const { fields, properties, annotations, deliveryAnnotations } = changes;
  if (fields) edit('header', 'list', (items) => changeList(items, headerFields, fields));
  if (fields) edit('properties', 'list', (items) => changeList(items, propertyFields, fields));
  if (deliveryAnnotations)
    edit('deliveryAnnotations', 'map', (items) => changeMap(items, 'symbol', deliveryAnnotations));
  if (annotations) edit('annotations', 'map', (items) => changeMap(items, 'symbol', annotations));
  if (properties) edit('applicationProperties', 'map', (items) => changeMap(items, 'string', properties));
  return concatBytes(sections.map(({ bytes }) => bytes));
}

export function encodeSection(name: SectionName, value: Uint8Array): Uint8Array {
  return concatBytes([Uint8Array.of(0x00, 0x53, sectionCode(name)), value]);
}

function changeList(before: Uint8Array[], names: readonly FieldName[], changes: FieldChanges): Uint8Array[] {
  const items = [...before];
  names.forEach((name, at) => {
    const change = changes[name];
    if (change === undefined || (change === null && (items[at] ?? nullValue)[0] === nullValue[0])) return;
    while (items.length < at) items.push(nullValue);
    items[at] = change === null ? nullValue : encodeValue(fieldValue(name, change));
  });
  return items;
}

function fieldValue(name: FieldName, value: NonNullable<FieldChanges[FieldName]>): TypedValue {
  if (typeof value === 'boolean') return { type: 'boolean', value };
  if (typeof value === 'string')
    return { type: name === 'contentType' || name === 'contentEncoding' ? 'symbol' : 'string', value };
  if (value instanceof Uint8Array) return { type: 'binary', value };
  if (typeof value !== 'number') return value;
  const type = name === 'priority' ? 'ubyte' : name === 'timestamp' || name === 'expiration' ? 'timestamp' : 'uint';
  return { type, value: BigInt(value) };
}

function changeMap(
  before: Uint8Array[],
  keyType: 'string' | 'symbol',
  { drop = [], set = [] }: MapChanges,
): Uint8Array[] {
  const pending = new Map(set.map(({ name, value }) => [name, encodeValue(value)]));
  const replaced = new Set(pending.keys());
  const items: Uint8Array[] = [];
  for (let at = 0; at < before.length; at += 2) {
    const [key = nullValue, value = nullValue] = before.slice(at, at + 2);
    const name = valueText(new ValueReader(key).read());
    const replacement = pending.get(name);
    pending.delete(name);
    if (replacement) items.push(key, replacement);
    else if (!replaced.has(name) && !(typeof drop === 'function' ? drop(name) : drop.includes(name)))
      items.push(key, value);
  }
  for (const [name, value] of pending) items.push(encodeValue({ type: keyType, value: name }), value);
  return items;
}
