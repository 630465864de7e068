import { clip, formatBytes, formatCount, revealControls } from '../../base/text';
import type { Body, Field, Message } from '../../model/message/message';
import { toFileValue, toMessageFile } from '../../model/message/messageFile';
import type { TypedValue } from '../../model/message/typedValue';
import { typeText, valueText } from '../../model/message/valueText';
import { bodyValue } from '../../model/body/snippet';

const mostLines = 20;
const longestValue = 80;
const context = 20;
const unset = '(not set)';

/** What an edit changed, a line each, with types. It is for a confirmation, so long values are shortened. */
export function differences(before: Message, after: Message): string[] {
  const lines = [
    ...headerLines(before, after),
    ...fieldLines('property', before.properties, after.properties),
    ...fieldLines('annotation', before.annotations, after.annotations),
  ];
  const shown = lines.slice(0, mostLines);
  if (lines.length > mostLines) shown.push(`and ${formatCount(lines.length - mostLines)} more`);
  const sameBody = JSON.stringify(toMessageFile(before).body) === JSON.stringify(toMessageFile(after).body);
  return [...shown, ...(sameBody ? [] : [bodyLine(before.body, after.body)])].map((line) => revealControls(line));
}

function headerLines(before: Message, after: Message): string[] {
  const [old, now] = [before, after].map((message) => {
    const file = toMessageFile({ ...message, properties: [], annotations: [], body: { kind: 'none' } });
    return new Map(Object.entries(file).map(([key, value]) => [key, JSON.stringify(value)]));
  }) as [Map<string, string>, Map<string, string>];
  const shown = (json = unset) => clip(json, longestValue);
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((key) => old.get(key) !== now.get(key))
    .map((key) => `${key}: ${shown(old.get(key))} → ${shown(now.get(key))}`);
}

function fieldLines(noun: string, before: Field[], after: Field[]): string[] {
  const byName = (fields: Field[]) => new Map(fields.map(({ name, value }) => [name, value]));
  const [old, now] = [byName(before), byName(after)];
  const exact = (value?: TypedValue) => value && JSON.stringify(toFileValue(value));
  const shown = (value?: TypedValue) =>
    value ? `${clip(valueText(value), longestValue)} (${typeText(value)})` : unset;
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((name) => exact(old.get(name)) !== exact(now.get(name)))
    .map((name) => `${noun} ${clip(name, longestValue)}: ${shown(old.get(name))} → ${shown(now.get(name))}`);
}

function bodyLine(before: Body, after: Body): string {
  if (before.kind !== after.kind) return `body: ${before.kind} → ${after.kind}`;
  if ('bytes' in before && 'bytes' in after) {
    return `body: ${formatBytes(before.bytes.length)} → ${formatBytes(after.bytes.length)} of other bytes`;
  }
  const [old, now] = [bodyText(before), bodyText(after)];
  let [start, end] = [0, 0];
  const shortest = Math.min(old.length, now.length);
  while (start < shortest && old[start] === now[start]) start++;
  while (end < shortest - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const excerpt = (text: string) => {
    const [from, to] = [Math.max(0, start - context), Math.min(text.length, text.length - end + context)];
    return clip(`${from > 0 ? '…' : ''}${text.slice(from, to)}${to < text.length ? '…' : ''}`, 2 * longestValue);
  };
  return `body: ${excerpt(old)} → ${excerpt(now)}`;
}

function bodyText(body: Body): string {
  if (body.kind === 'text') return body.text;
  if (body.kind === 'list') return JSON.stringify(body.items.map(toFileValue));
  return body.kind === 'map' || body.kind === 'value' ? JSON.stringify(toFileValue(bodyValue(body))) : '';
}
