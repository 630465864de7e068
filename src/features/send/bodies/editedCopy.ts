import * as z from 'zod';
import { invalid, toQueuescopeError, type QueuescopeError } from '../../../base/errors';
import { listOf } from '../../../base/text';
import type { Decoded } from '../../../model/body/decoded';
import { formatNames, formatTitles } from '../../../model/body/formatNames';
import type { BodyChoice } from '../../../model/body/hints';
import type { BodyReader } from '../../../model/body/reader';
import type { BodyValue } from '../../../model/body/value';
import { JsonSource } from '../../../model/message/jsonSource';
import type { Body, Message } from '../../../model/message/message';
import { sameBody } from '../../../model/message/messageFile';
import { nameArgument } from '../../../engine/commands/command';
import { editedBody } from './bodyTab';
import { rewriteTyped } from './typedBody';

export const editArguments = {
  decoded: z.unknown().optional().describe("The body's new value, as `decodeBody` gives it."),
  bodyText: z.string().optional().describe('In place of `decoded`: the new text, or the fields as JSON text.'),
  format: z.enum(formatNames).optional().describe("The body's format, where several fit."),
  type: nameArgument.optional().describe('Its type, where several fit.'),
};

type Edit = z.infer<z.ZodObject<typeof editArguments>>;

export const editsBody = ({ decoded, bodyText }: Edit): boolean => decoded !== undefined || bodyText !== undefined;

/** How to read a changed body as this one was read. */
export const choiceOf = ({ reading }: Decoded): BodyChoice =>
  reading ? { format: reading.format, type: reading.schema?.name } : {};

/** The original's body as the edit reads it, and the edited one. */
export function applyEdit(reader: BodyReader, original: Message, edit: Edit): { read: Decoded; body: Body } {
  const { decoded, bodyText, format, type } = edit;
  if (decoded !== undefined && bodyText !== undefined) throw invalid('Give either "decoded" or "bodyText".');
  const first = reader.read(original, { format, type });
  if ((format && first.format !== format) || (type && (!first.schema || first.problem)))
    throw first.problem ?? invalid(`The body is ${formatTitles[first.format]}.`);
  if (!editsBody(edit)) return { read: first, body: original.body };
  const value = bodyText === undefined ? (JSON.parse(JsonSource.of(decoded).text) as BodyValue) : null;
  const write = (read: Decoded) =>
    bodyText === undefined
      ? (rewriteTyped(read.body, value) ?? reader.rewrite(read, value))
      : editedBody(reader, read, bodyText);
  if (first.certain || !first.reading) return { read: first, body: write(first) };

  // The names of the edited fields mostly tell which of several types is meant.
  const errors: QueuescopeError[] = [];
  const [taken, ...others] = first.readings.flatMap(({ format, schema }) => {
    const read = first.readings.length === 1 ? first : reader.read(original, { format, type: schema?.name });
    try {
      return { read, body: write(read) };
    } catch (error) {
      errors.push(toQueuescopeError(error));
      return [];
    }
  });
  if (!taken) throw errors[0] ?? invalid('The body has no fields to edit.');
  if (others.every(({ body }) => sameBody(body, taken.body))) return taken;
  const names = [taken, ...others].map(({ read }) => read.type ?? formatTitles[read.format]);
  throw invalid(
    `The body could be ${listOf([...new Set(names)])}, which write it differently.`,
    'Give "type" or "format".',
  );
}
