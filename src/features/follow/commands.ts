import * as z from 'zod';
import { invalid } from '../../base/errors';
import { completenessOf } from '../../model/coverage';
import { summaryOf } from '../../model/message/lead';
import { idText, timestampText } from '../../model/message/valueText';
import { defineCommand, nameArgument } from '../../engine/commands/command';
import { completeness, countOrNull, messageRow, text, textOrNull } from '../../engine/commands/results';
import { follow, type FollowRequest } from './following';

export const consumedNote = 'A message that has been consumed is no longer on the broker, and cannot be seen.';

const followArguments = {
  term: z
    .string()
    .trim()
    .min(1, 'must not be blank')
    .optional()
    .describe('An id, or a whole word of a property or body.'),
  queue: nameArgument.optional().describe('In place of `term`: the queue of the message to start from.'),
  ref: nameArgument.optional().describe('That message.'),
  queues: z
    .preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(nameArgument).min(1))
    .optional()
    .describe('Names or globs of the queues to scan. Without it, all.'),
};

/** `args` are the command's. */
export function requestIn(args: object): FollowRequest {
  const { term, queue, ref, queues } = z.object(followArguments).parse(args);
  if (term !== undefined && queue === undefined && ref === undefined) return { from: { term }, queues };
  if (term === undefined && queue !== undefined && ref !== undefined) return { from: { queue, ref }, queues };
  throw invalid('follow: Give either "term", or "queue" and "ref".');
}

const relative = messageRow.extend({
  ...{ queue: text, node: text.optional(), scope: text.optional() },
  ...{ time: textOrNull, state: text, linkedBy: text, summary: text },
});

export const followCommand = defineCommand({
  name: 'follow',
  title: 'Follow a Message…',
  description: 'Finds the copies, replies and other relatives of a message on every queue, oldest first.',
  icon: 'git-merge',
  arguments: followArguments,
  result: z.object({
    rows: z.array(relative),
    scanned: z.number(),
    total: countOrNull,
    notFollowed: z.array(z.object({ link: text, count: z.number() })),
    note: text,
    ...completeness,
  }),
  async run(args, { engine, scope, caller }) {
    const { relatives, scanned, total, notFollowed, gaps } = await follow(engine, scope, requestIn(args), caller);
    const rows = relatives.map(({ row, queue, node, scope, state, linkedBy }) => ({
      ref: row.ref,
      queue,
      ...(node && { node }),
      ...(scope && { scope }),
      messageId: idText(row.messageId),
      time: row.timestamp ? timestampText(row.timestamp) : null,
      state,
      linkedBy,
      summary: summaryOf(row),
    }));
    return { rows, scanned, total, notFollowed, note: consumedNote, ...completenessOf({ gaps }) };
  },
});
