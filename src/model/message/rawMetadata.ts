import { clip } from '../../base/text';
import type { Field } from './message';
import { typeText, valueText } from './valueText';

/** A field under the broker's own name. */
export interface RawField extends Field {
  /** The headers and properties that it stands for, so that a masking rule for one of those hides it too. */
  knownAs?: string[];
  /** It repeats other fields in a form that masking cannot take apart, so it shows only with `content`. */
  opaque?: true;
  /** It came with no type of its own, as in JSON. */
  untyped?: true;
}

/** One part of what a broker gave of a message. No part holds its body. */
export interface RawSection {
  title: string;
  fields: RawField[];
}

/** A name that could pass for several lines or for a value is quoted. */
const nameText = (name: string) => (/^[\w.$@#-]+$/.test(name) ? name : JSON.stringify(name));

function lineOf({ name, value, cut, untyped }: RawField, mostChars: number): string {
  const isPlain = untyped || ['string', 'boolean', 'null'].includes(value.type);
  const text = value.type === 'string' || value.type === 'symbol' ? JSON.stringify(value.value) : valueText(value);
  const notes = [!isPlain && typeText(value), cut && 'cut by the broker'];
  const note = notes.filter(Boolean).join(', ');
  return `  ${nameText(name)}: ${clip(text, mostChars)}${note && ` (${note})`}`;
}

/** `mostChars` bounds each value. */
export function rawText(sections: readonly RawSection[], mostChars = Infinity): string {
  return sections
    .map(({ title, fields }) => [title, ...fields.map((field) => lineOf(field, mostChars))].join('\n'))
    .join('\n\n');
}
