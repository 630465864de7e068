import { isDeepStrictEqual } from 'node:util';
import { concatBytes } from '../../../base/bytes';
import type { Field, Message } from '../../../model/message/message';
import { toMessageFile } from '../../../model/message/messageFile';
import { decodeMessage } from './decode';
import { headerFields, propertyFields, sectionBounds } from './sections';
import { type FieldChanges, type MapChanges, spliceMessage } from './splice';

/** `base` with the changes that make it mean what `wanted` does. Whatever did not change keeps its bytes. */
export function spliceEdits(base: Uint8Array, wanted: Uint8Array): Uint8Array {
  const [before, after] = [decodeMessage(base), decodeMessage(wanted)];
  const fields: FieldChanges = {};
  for (const name of [...headerFields, ...propertyFields]) {
    if (name !== 'firstAcquirer' && !same(before[name], after[name])) fields[name] = after[name] ?? null;
  }
  const spliced = spliceMessage(base, {
    fields,
    properties: mapChanges(before.properties, after.properties),
    annotations: mapChanges(before.annotations, after.annotations),
  });
  if (isDeepStrictEqual(bodyOf(before), bodyOf(after))) return spliced;
  // A footer holds what was computed from the old body, so it goes with it.
  return concatBytes([spliced.subarray(0, bodyStart(spliced)), wanted.subarray(bodyStart(wanted))]);
}

function bodyOf(message: Message): unknown {
  const { body, bodySection, bodyParts } = toMessageFile(message);
  return { body, bodySection, bodyParts };
}

function bodyStart(raw: Uint8Array): number {
  return (
    sectionBounds(raw).find(({ name }) => ['data', 'sequence', 'value', 'footer'].includes(name))?.start ?? raw.length
  );
}

/** A Buffer and a Uint8Array with the same bytes are the same here. */
function same(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(structuredClone(a ?? null), structuredClone(b ?? null));
}

function mapChanges(before: Field[], after: Field[]): MapChanges {
  const [old, kept] = [new Map(before.map(({ name, value }) => [name, value])), new Set(after.map(({ name }) => name))];
  return { drop: (name) => !kept.has(name), set: after.filter(({ name, value }) => !same(old.get(name), value)) };
}
