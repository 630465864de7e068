import type { Reading } from '../body/format';
import { type BodyValue, fieldOf, type FieldPath, isFields } from '../body/value';
import type { JsonPath } from './jsonPath';

/** One way to read a body as fields. */
export type FieldTree = Pick<Reading, 'format' | 'type' | 'value' | 'partial'>;

interface Found {
  value: BodyValue;
  keys: FieldPath;
}

/** The first value at a path that passes the test, with the keys that lead to it. */
export function findAt(tree: FieldTree, path: JsonPath, test: (value: BodyValue) => boolean): Found | null {
  // XML and Protobuf of no known type do not say whether a field is a list, so one item and many are read alike.
  const isLoose = tree.format === 'xml' || (tree.format === 'protobuf' && tree.type === null);
  /** For each deep step, where it has been. Several such steps can reach one place in very many ways. */
  const visited: Set<object>[] = [];
  const below = (key: string | number, value: BodyValue | undefined, at: number): Found | null => {
    const found = value === undefined ? null : from(value, at);
    return found && { value: found.value, keys: [key, ...found.keys] };
  };
  const from = (value: BodyValue, at: number): Found | null => {
    const step = path[at];
    const isList = Array.isArray(value);
    if (isLoose && isList && !step?.item) return firstOf(value, (item, index) => below(index, item, at));
    if (!step && tree.format === 'xml' && isTextElement(value)) return below('#text', fieldOf(value, '#text'), at);
    if (!step) {
      const own = tree.format === 'xml' && typeof value === 'string' ? value.trim() : value;
      return test(own) ? { value: own, keys: [] } : null;
    }
    const { key, deep, item } = step;
    if (isLoose && item && !isList && !deep) return key === null || key === '0' ? from(value, at + 1) : null;
    if (!isList && !isFields(value)) return isLoose && key === '#text' ? from(value, at + 1) : null;
    if (key !== null && !deep) {
      if (!isList) return below(key, fieldOf(value, key), at + 1);
      return /^\d+$/.test(key) ? below(Number(key), value[Number(key)], at + 1) : null;
    }
    if (visited[at]?.has(value)) return null;
    if (deep) (visited[at] ??= new Set()).add(value);
    const within = (name: string | number, child: BodyValue) =>
      (key === null || key === String(name) ? below(name, child, at + 1) : null) ??
      (deep ? below(name, child, at) : null);
    return isList
      ? firstOf(value, (child, index) => within(index, child))
      : firstOf(Object.entries(value), ([name, child]) => within(name, child));
  };
  return from(tree.value, 0);
}

export function allAt(tree: FieldTree, path: JsonPath): BodyValue[] {
  const all: BodyValue[] = [];
  findAt(tree, path, (value) => (all.push(value), false));
  return all;
}

/** An element with attributes and text, but no other elements. */
function isTextElement(value: BodyValue): boolean {
  return isFields(value) && '#text' in value && Object.keys(value).every((name) => /^[@#]/.test(name));
}

function firstOf<T>(items: readonly T[], find: (item: T, index: number) => Found | null): Found | null {
  let found: Found | null = null;
  items.some((item, index) => (found = find(item, index)));
  return found;
}
