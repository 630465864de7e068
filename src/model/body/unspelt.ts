/** Text that a binary body can hold without its bytes spelling it, so that only decoding finds it. */
import { type Schemas, shapesIn } from './schema';

/** What numbers, times, UUIDs, binary values and chars look like as text. */
export const scalarText = /^([-+.:\da-ftxz]+|.)$/isu;

/** No binary format starts so and goes on without a control character. */
export const markup = /^[{[<][^\0-\x08]*$/; // eslint-disable-line no-control-regex

/** An enum's symbol or a part of one, of a schema that the workspace may lack. */
export const symbolText = /^\w+$/;

const symbols = new WeakMap<Schemas, string[]>();

/** Of every enum. */
export function symbolsOf(schemas: Schemas): string[] {
  const known = symbols.get(schemas);
  if (known) return known;
  const all = shapesIn(schemas.types).flatMap((shape) => (shape.kind === 'enum' ? [...shape.numbers.keys()] : []));
  symbols.set(schemas, all);
  return all;
}

/** Whether it reads as a number, a time, a UUID, a boolean or an enum's symbol. */
export function mayBeUnspelt(text: string): boolean {
  return (/\d/.test(text) && scalarText.test(text)) || symbolText.test(text);
}
