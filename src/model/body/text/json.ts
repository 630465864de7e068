import { type Node, parseTree } from 'jsonc-parser';
import { isNumber, isSafeNumber, LosslessNumber, parse } from 'lossless-json';
import { invalid, overLimit, tryTo } from '../../../base/errors';
import { tooDeep, tooMany } from '../cursor';
import { originsOf, requireDepth } from '../encoding';
import { endOfJsonString } from '../formatJson';
import {
  bodyLimits,
  type BodyValue,
  fieldOf,
  type FieldPath,
  isFields,
  isQuotedNumber,
  sameValue,
  valueJson,
} from '../value';

/** Holds the text to the limits, and tells whether a double might change one of its numbers. */
function hasLongNumber(text: string): boolean {
  let [depth, values, digits, found] = [0, 0, 0, false];
  for (let at = 0; at >= 0 && at < text.length;) {
    const code = text.charCodeAt(at);
    if (digits > 0 && (code | 0x20) === 0x65) found = true;
    digits = (code >= 0x30 && code <= 0x39) || code === 0x2e ? digits + 1 : 0;
    if (digits > 15) found = true;
    if ((code | 0x20) === 0x7b && ++depth > bodyLimits.depth) throw overLimit(`The JSON ${tooDeep}.`);
    if ((code | 0x20) === 0x7d) depth--;
    if ((code === 0x2c || (code | 0x20) === 0x7b) && ++values > bodyLimits.values)
      throw overLimit(`The JSON ${tooMany}.`);
    at = code === 0x22 ? endOfJsonString(text, at) : at + 1;
  }
  return found;
}

function parseNumber(text: string): number | LosslessNumber {
  return isSafeNumber(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER
    ? Number(text)
    : new LosslessNumber(text);
}

/** Keeps every digit. Of a key that is given twice, the last counts. The error quotes no content. */
export function parseJson(source: string): BodyValue {
  const text = source.charCodeAt(0) === 0xfeff ? source.slice(1) : source;
  const quick = hasLongNumber(text) ? undefined : tryTo(() => JSON.parse(text) as BodyValue);
  if (quick !== undefined) return quick;
  try {
    return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as BodyValue;
  } catch (error) {
    throw invalid(`The JSON is not valid at position ${/position (\d+)$/.exec(String(error))?.[1] ?? text.length}.`);
  }
}

/** The text with `value` in it. What was not changed stays as it was written, with its white space. */
export function rewriteJson(text: string, value: BodyValue): string {
  const source = (node: Node) => text.slice(node.offset, node.offset + node.length);
  const end = (node: Node) => node.offset + node.length;

  function write(node: Node | undefined, original: BodyValue | undefined, edited: BodyValue, path: FieldPath): string {
    requireDepth(path);
    if (!node || original === undefined) return valueJson(edited);
    if (sameValue(original, edited)) return source(node);
    if (typeof edited === 'string' && isQuotedNumber(original) && isNumber(edited)) return edited;
    const { children = [] } = node;
    const [first, second] = children;
    let items: string[];
    if (first && Array.isArray(original) && Array.isArray(edited)) {
      const origins = originsOf(original, edited);
      items = edited.map((item, at) =>
        write(children[origins[at] ?? -1], original[origins[at] ?? -1], item, [...path, at]),
      );
    } else if (first && isFields(original) && isFields(edited)) {
      const last = new Map(children.map((property) => [String(property.children?.[0]?.value), property]));
      items = children.flatMap((property) => {
        const [key, item] = property.children ?? [];
        const name = String(key?.value);
        const given = fieldOf(edited, name);
        if (given === undefined || !item) return [];
        if (last.get(name) !== property) return source(property);
        return text.slice(property.offset, item.offset) + write(item, fieldOf(original, name), given, [...path, name]);
      });
      const [key, item] = first.children ?? [];
      const colon = key && item ? text.slice(end(key), item.offset) : ':';
      for (const [name, added] of Object.entries(edited))
        if (!last.has(name)) items.push(JSON.stringify(name) + colon + valueJson(added));
    } else return valueJson(edited);
    const opening = text.slice(node.offset, first.offset);
    const comma = second ? text.slice(end(first), second.offset) : `,${opening.slice(1)}`;
    return opening + items.join(comma) + text.slice(end(children.at(-1) ?? first), end(node));
  }

  const original = tryTo(() => parseJson(text));
  const root = original === undefined ? undefined : parseTree(text.replace(/^\ufeff/, ' '));
  return root
    ? text.slice(0, root.offset) + write(root, original, value, []) + text.slice(end(root))
    : valueJson(value);
}
