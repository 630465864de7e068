import { clip } from '../../../base/text';
import { originsOf } from '../../../model/body/encoding';
import {
  fieldOf,
  isFields,
  pathText,
  sameValue,
  valueJson,
  type BodyValue,
  type FieldPath,
} from '../../../model/body/value';

const longestValue = 80;
const context = 20;
export const unset = '(not set)';

/** A line for each field that differs. An item that only moved up or down as others came or went is no change. */
export function fieldChanges(
  before: BodyValue | undefined,
  after: BodyValue | undefined,
  path: FieldPath = [],
): string[] {
  if (isFields(before) && isFields(after)) {
    const names = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...names].flatMap((name) => fieldChanges(fieldOf(before, name), fieldOf(after, name), [...path, name]));
  }
  if (Array.isArray(before) && Array.isArray(after)) {
    const origins = originsOf(before, after);
    const kept = origins.filter((from) => from !== undefined);
    const isKept = new Set(kept);
    return [
      ...before.flatMap((item, at) => (isKept.has(at) ? [] : fieldChanges(item, undefined, [...path, at]))),
      ...after.flatMap((item, at) => fieldChanges(before[origins[at] ?? -1], item, [...path, at])),
      ...(kept.some((from, at) => from < (kept[at - 1] ?? 0))
        ? [`${pathText(path)}: its items are in another order`]
        : []),
    ];
  }
  if (sameValue(before, after) && sameValue(after, before)) return [];
  const [old = unset, now = unset] = [before, after].map((value) => (value === undefined ? value : valueJson(value)));
  return [`${path.length ? clip(pathText(path), longestValue) : 'body'}: ${changeOf(old, now)}`];
}

/** A line for each line that differs, or one for a part that grew or shrank. */
export function textChanges(before: string, after: string): string[] {
  const [old = [], now = []] = [before, after].map((text) => text.split(/\r\n?|\n/));
  if (old.length === 1 && now.length === 1) return before === after ? [] : [`body: ${changeOf(before, after)}`];
  const [start, end] = sharedEnds(old, now);
  const [gone = [], come = []] = [old, now].map((lines) => lines.slice(start, lines.length - end));
  const label = (at: number) => `body, line ${start + at + 1}`;
  if (gone.length === 0 && come.length === 0) return before === after ? [] : ['body: only its line ends differ'];
  if (gone.length === come.length)
    return gone.flatMap((line, at) => (line === come[at] ? [] : `${label(at)}: ${changeOf(line, come[at] ?? '')}`));
  const shown = (lines: string[]) => (lines.length ? lines.join('⏎') || '⏎' : '(no line)');
  return [`${label(0)}: ${changeOf(shown(gone), shown(come))}`];
}

/** "old → new". A long text is cut down to the part that differs. */
function changeOf(old: string, now: string): string {
  const [start, end] = Math.max(old.length, now.length) > longestValue ? sharedEnds(old, now) : [0, 0];
  const excerpt = (text: string) => {
    const [from, to] = [Math.max(0, start - context), Math.min(text.length, text.length - end + context)];
    return clip(`${from > 0 ? '…' : ''}${text.slice(from, to)}${to < text.length ? '…' : ''}`, 2 * longestValue);
  };
  return `${excerpt(old)} → ${excerpt(now)}`;
}

/** How many items they share at their start, and at their end. */
function sharedEnds(a: ArrayLike<string>, b: ArrayLike<string>): [number, number] {
  let [start, end] = [0, 0];
  const shortest = Math.min(a.length, b.length);
  while (start < shortest && a[start] === b[start]) start++;
  while (end < shortest - start && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return [start, end];
}
