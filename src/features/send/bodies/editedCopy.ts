import * as z from 'zod';
import { invalid } from '../../../base/errors';
import type { Decoded } from '../../../model/body/decoded';
import type { Reading } from '../../../model/body/format';
import { formatNames, formatTitles } from '../../../model/body/formatNames';
import type { BodyChoice } from '../../../model/body/hints';
import type { BodyReader } from '../../../model/body/reader';
import type { BodyValue } from '../../../model/body/value';
import { JsonSource } from '../../../model/message/jsonSource';
import type { Body, Message } from '../../../model/message/message';
import { sameBody } from '../../../model/message/messageFile';
import { nameArgument } from '../../../engine/commands/command';
import { schemaArgument } from '../input';
import { editedBody } from './bodyTab';
import { rewriteTyped } from './typedBody';
import { soleWay, titleOf, versionsOf } from './typeVersions';

export const editArguments = {
  decoded: z.unknown().optional().describe("The body's new value, as `decodeBody` gives it."),
  bodyText: z.string().optional().describe('In place of `decoded`: the new text, or the fields as JSON text.'),
  format: z.enum(formatNames).optional().describe("The body's format, where several fit."),
  type: nameArgument.optional().describe('Its type, where several fit.'),
  schema: schemaArgument,
};

export type Edit = z.infer<z.ZodObject<typeof editArguments>>;

export const editsBody = ({ decoded, bodyText }: Edit): boolean => decoded !== undefined || bodyText !== undefined;

/** How to read a changed body as this one was read. */
export const choiceOf = ({ reading }: Pick<Decoded, 'reading'>): BodyChoice =>
  reading ? { format: reading.format, type: reading.schema?.name, file: reading.schema?.file } : {};

/** How the arguments say that the body is to be read. */
export function chosenBy(reader: BodyReader, { format, type, schema }: Edit): BodyChoice {
  return { format, type, file: type && schema ? versionsOf(reader, { type, format, schema })[0]?.file : undefined };
}

/** The original's body as the edit reads it, and the edited one. */
export function applyEdit(reader: BodyReader, original: Message, edit: Edit): { read: Decoded; body: Body } {
  const { decoded, bodyText, format, type } = edit;
  if (decoded !== undefined && bodyText !== undefined) throw invalid('Give either "decoded" or "bodyText".');
  const first = reader.read(original, chosenBy(reader, edit));
  if ((format && first.format !== format) || (type && (!first.schema || first.problem)))
    throw first.problem ?? invalid(`The body is ${formatTitles[first.format]}.`);
  if (!editsBody(edit)) return { read: first, body: original.body };
  const value = bodyText === undefined ? (JSON.parse(JsonSource.of(decoded).text) as BodyValue) : null;
  const write = (read: Decoded) =>
    bodyText === undefined
      ? (rewriteTyped(read.body, value) ?? reader.rewrite(read, value))
      : editedBody(reader, read, bodyText);
  if (first.certain || !first.reading) return { read: first, body: write(first) };

  const rewritten = (reading: Reading) => {
    const read = reading === first.reading ? first : reader.read(original, choiceOf({ reading }));
    return { read, body: write(read) };
  };
  return soleWay(first.readings, rewritten, {
    same: (a, b) => sameBody(a.body, b.body),
    title: ({ schema, format }) => (schema ? titleOf(reader.schemas, schema) : formatTitles[format]),
  });
}
