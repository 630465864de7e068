import * as z from 'zod';
import { invalid, QueuescopeError } from '../../base/errors';
import { defineCommand, nameArgument, queueArgument } from '../../engine/commands/command';
import { text, textOrNull } from '../../engine/commands/results';
import { formatNames, formatTitles } from '../../model/body/formatNames';
import { toPlain } from '../../model/body/value';
import { isBodyCut } from '../../model/message/message';
import { cautionsOf } from './describing';

const formatName = z.enum(formatNames);

export const decodeBody = defineCommand({
  name: 'decodeBody',
  title: 'Decode Body…',
  description: "Reads a message's body as fields, and finds its format and type.",
  arguments: {
    queue: queueArgument,
    ref: nameArgument.describe('The message, from a list or a search.'),
    format: formatName.optional().describe('Read it in this format, or fail.'),
    type: nameArgument.optional().describe('Read it as this Protobuf message or Avro record, or fail.'),
  },
  result: z.object({
    format: formatName,
    type: textOrNull,
    value: z.unknown(),
    certain: z.boolean(),
    candidates: z.array(text),
    inferred: z.literal(true).optional(),
    note: text.optional(),
    incomplete: z.enum(['cut', 'masked']).optional(),
  }),
  async run({ queue, ref, format, type }, { engine, scope, caller }) {
    const { message, masked } = await engine.reads.messages.open(scope, queue, ref, caller);
    const cut = isBodyCut(message);
    const reader = await engine.schemas.reader(engine.reads.profile(scope), queue, [message.body]);
    const decoded = reader.read(message, { format, type, cut });
    const { value, problem } = decoded;
    const isAsked =
      (format ?? decoded.format) === decoded.format &&
      (!type || `.${decoded.type}`.endsWith(`.${type}`) || decoded.hint === 'your choice');
    // Under another type a field has another name, which a masking rule would miss.
    if (!isAsked && masked && message.incomplete)
      throw new QueuescopeError('policy', 'Choosing how to read a masked body needs "content" access.');
    const isChosen = format !== undefined || type !== undefined;
    if (problem && (isChosen || problem.kind === 'limit' || decoded.format === 'bytes')) throw problem;
    if (!isAsked)
      throw invalid(
        `The body cannot be read as ${type ?? formatTitles[format ?? 'bytes']}: it is ${formatTitles[decoded.format]}.`,
      );

    const isText = decoded.textFormat !== null && (value === undefined || decoded.format === 'xml');
    const byFit = `Nothing names the body's type. ${decoded.type} is the only one in the workspace that fits.`;
    const note = [...cautionsOf(decoded, reader.schemas), ...(decoded.inferred && decoded.certain ? [byFit] : [])].join(
      ' ',
    );
    const incomplete = cut ? 'cut' : message.incomplete === 'masked' ? 'masked' : undefined;
    return {
      format: isText && value === undefined ? 'text' : decoded.format,
      type: decoded.type,
      value: isText ? decoded.text : toPlain(value === undefined ? decoded.bytes : value),
      certain: decoded.certain,
      candidates: decoded.candidates,
      ...(decoded.inferred && ({ inferred: true } as const)),
      ...(note && { note }),
      ...(incomplete && ({ incomplete } as const)),
    };
  },
});
