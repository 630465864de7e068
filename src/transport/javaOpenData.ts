/** Gives JMX open data, read from a Java stream, the shape that it has in a Jolokia reply. */
import { QueuescopeError } from '../base/errors';
import {
  JavaFault,
  javaLimits,
  JavaObject,
  javaTooDeep,
  javaTooMany,
  type JavaValue,
  readJava,
} from '../model/body/java/stream';

const boxed = /^java\.lang\.(Boolean|Character|Byte|Short|Integer|Long|Float|Double)$/;
const composite = 'javax.management.openmbean.CompositeDataSupport';
const tabular = 'javax.management.openmbean.TabularDataSupport';

/** A whole number that a double cannot hold is a bigint. A table of keys and values is an object. */
export function readOpenData(bytes: Buffer): unknown {
  // A stream can refer to one value many times, or to a value from within itself.
  let left = javaLimits.values;

  function plain(value: JavaValue, depth: number): unknown {
    if (depth > javaLimits.depth) throw javaTooDeep();
    if (--left < 0) throw javaTooMany();
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
    if (Array.isArray(value)) return value.map((element) => plain(element, depth + 1));
    if (value instanceof Uint8Array) return plain([...new Int8Array(value.subarray(0, left + 1))], depth);
    if (!(value instanceof JavaObject)) return value;
    if (boxed.test(value.className)) return plain(fieldOf(value, 'value'), depth + 1);
    const entries =
      value.className === tabular
        ? entriesOf(value, 'dataMap').map(([, row]) => keyAndValue(row))
        : entriesOf(requireComposite(value), 'contents');
    return Object.fromEntries(entries.map(([key, item]) => [requireText(key), plain(item, depth + 1)]));
  }

  try {
    return plain(readJava(bytes).value, 1);
  } catch (error) {
    if (!(error instanceof JavaFault)) throw error;
    throw new QueuescopeError(
      error.isLimit ? 'limit' : 'unexpected-reply',
      `A Java-serialised reply cannot be read: ${error.message}.`,
      'Add "managementUrl" to the connection, so that the broker answers in JSON.',
    );
  }
}

type MapEntry = [key: JavaValue, value: JavaValue];

function requireComposite(value: JavaValue): JavaObject {
  if (value instanceof JavaObject && value.className === composite) return value;
  throw new JavaFault('it holds an object that is not management data');
}

function requireText(key: JavaValue): string {
  if (typeof key !== 'string') throw new JavaFault('a key is not text');
  return key;
}

function fieldOf(object: JavaObject, name: string): JavaValue {
  const value = object.fields.get(name);
  if (value === undefined) throw new JavaFault(`an object lacks its ${name}`);
  return value;
}

function entriesOf(owner: JavaObject, field: string): MapEntry[] {
  const map = fieldOf(owner, field);
  if (!(map instanceof JavaObject) || map.written.length % 2 !== 0) throw new JavaFault(`its ${field} is not a map`);
  const entries: MapEntry[] = [];
  for (let at = 0; at < map.written.length; at += 2)
    entries.push([map.written[at] ?? null, map.written[at + 1] ?? null]);
  return entries;
}

function keyAndValue(row: JavaValue): MapEntry {
  const cells = fieldOf(requireComposite(row), 'contents');
  // The columns are sorted by name.
  const [keyName, key = null, valueName, value = null] = cells instanceof JavaObject ? cells.written : [];
  if (keyName !== 'key' || valueName !== 'value') throw new JavaFault('a table is not one of keys and values');
  return [key, value];
}
