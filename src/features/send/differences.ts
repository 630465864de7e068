import { clip, formatBytes, formatCount, revealControls } from '../../base/text';
import type { Decoded } from '../../model/body/decoded';
import type { Body, Field, Message } from '../../model/message/message';
import { sameBody, toFileValue, toMessageFile } from '../../model/message/messageFile';
import type { TypedValue } from '../../model/message/typedValue';
import { typeText, valueText } from '../../model/message/valueText';
import { compact } from '../../base/compact';
import { charsets } from '../../model/body/charset';
import { formatTitles } from '../../model/body/formatNames';
import { fieldChanges, textChanges, unset } from './bodies/bodyChanges';

const mostLines = 20;
const longestValue = 80;

/** What an edit changed, a line each, with types. It is for a confirmation, so long values are shortened. */
export function differences(before: Message, after: Message, read: (message: Message) => Decoded): string[] {
  const head = [
    ...headerLines(before, after),
    ...fieldLines('property', before.properties, after.properties),
    ...fieldLines('annotation', before.annotations, after.annotations),
  ];
  const body = sameBody(before.body, after.body) ? [] : bodyLines(read(before), read(after));
  const shortened = (lines: string[]) =>
    lines.length > mostLines
      ? [...lines.slice(0, mostLines), `and ${formatCount(lines.length - mostLines)} more`]
      : lines;
  return [...shortened(head), ...shortened(body)].map((line) => revealControls(line.replaceAll('\t', ' ')));
}

/** What an edit leaves as it is: "Protobuf (shop.Order), registry schema 42, packed with gzip". */
export function formOf({ reading, format, type, inferred, packing, charset }: Decoded): string {
  const label = charsets.find(({ id }) => id === charset)?.label;
  const what =
    formatTitles[format] + (label ? ` as ${label} bytes` : type ? ` (${type}${inferred ? ', inferred' : ''})` : '');
  return compact(what, reading?.framing?.replace(/ of .*/, ''), packing && `packed with ${packing}`).join(', ');
}

/** The confirmation's title says where it goes. */
function headerLines(before: Message, after: Message): string[] {
  const [old, now] = [before, after].map((message) => {
    const file = toMessageFile({ ...message, address: null, properties: [], annotations: [], body: { kind: 'none' } });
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

/** Fields where both have them, else lines of text, else sizes. Typed values are compared with their types. */
function bodyLines(before: Decoded, after: Decoded): string[] {
  const [old, now] = [before.body, after.body];
  const kind = old.kind === now.kind ? [] : [`body: ${old.kind} → ${now.kind}`];
  const packing =
    before.packing === after.packing ? [] : [`packing: ${before.packing ?? unset} → ${after.packing ?? unset}`];
  const typed = old.kind === now.kind ? typedLines(old, now) : undefined;
  if (typed) return typed;
  const isAlike = before.format === after.format && before.value !== undefined && after.value !== undefined;
  const fields = isAlike ? fieldChanges(before.value, after.value) : [];
  const text =
    fields.length > 0 || before.text === null || after.text === null ? [] : textChanges(before.text, after.text);
  const lines = [...kind, ...packing, ...fields, ...text];
  if (lines.length > 0 || !('bytes' in old && 'bytes' in now)) return lines;
  return [`body: ${formatBytes(old.bytes.length)} → ${formatBytes(now.bytes.length)} of other bytes`];
}

function typedLines(before: Body, after: Body): string[] | undefined {
  const [old, now] = [before, after].map((body): Field[] | undefined => {
    if (body.kind === 'map') return body.entries.map(([key, value]) => ({ name: valueText(key), value }));
    if (body.kind === 'list') return body.items.map((value, at) => ({ name: `item ${at + 1}`, value }));
    return body.kind === 'value' ? [{ name: 'value', value: body.value }] : undefined;
  });
  const lines = old && now && fieldLines('body', old, now);
  return lines?.length === 0 ? ['body: its keys have another order or type'] : lines;
}
