/** What decoding a message in full finds, against which the prefilters are held. */
import { Matcher } from '../../src/features/search/matching/matcher.ts';
import { bodyTexts, leafTexts, textsOf } from '../../src/features/search/matching/texts.ts';
import { BodyReader } from '../../src/model/body/reader.ts';
import { treesOf } from '../../src/model/path/fields.ts';
import { allAt } from '../../src/model/path/select.ts';

export const reader = new BodyReader();

export function searchedTexts(message, fields) {
  const decoded = reader.read(message);
  const values = treesOf(decoded).flatMap((tree) => [tree.value, ...allAt(tree, [{ key: null, deep: true }])]);
  const inBody = [...bodyTexts(decoded), ...values.flatMap(leafTexts)].map((text) => ({ text }));
  return fields
    .flatMap((field) => (field === 'payload' ? inBody : [...textsOf(message, field)]))
    .filter(({ text }) => text);
}

export const matchesInFull = (criteria, fields, message) =>
  new Matcher(criteria, fields, () => reader.read(message)).match(message) !== false;
