/** Text that a binary body can hold without its bytes spelling it, so that only decoding finds it. */
import type { Schemas, Shape } from './schema';

/** What numbers, times, UUIDs, binary values and chars look like as text. */
export const scalarText = /^([-+.:\da-ftxz]+|.)$/isu;

/** No binary format starts so and goes on without a control character. */
export const markup = /^[{[<][^\0-\x08]*$/; // eslint-disable-line no-control-regex

const symbols = new WeakMap<Schemas, string[]>();

/** Of every enum. */
export function symbolsOf(schemas: Schemas): string[] {
  const known = symbols.get(schemas);
  if (known) return known;
  const shapes = new Set<Shape>(schemas.types.map(({ shape }) => shape));
  for (const shape of shapes) {
    const inner =
      shape.kind === 'record' ? shape.fields.map((field) => field.shape) : 'of' in shape ? [shape.of].flat() : [];
    for (const each of inner) shapes.add(each);
  }
  const all = [...shapes].flatMap((shape) => (shape.kind === 'enum' ? [...shape.numbers.keys()] : []));
  symbols.set(schemas, all);
  return all;
}

/** Whether it reads as a number, a time, a UUID, a boolean or the symbol of a known enum. */
export function mayBeUnspelt(text: string, schemas: Schemas): boolean {
  if ((/\d/.test(text) && scalarText.test(text)) || /^(true|false)$/i.test(text)) return true;
  const lower = text.toLowerCase();
  return symbolsOf(schemas).some((symbol) => symbol.toLowerCase() === lower);
}
