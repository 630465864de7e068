import * as z from 'zod';
import { invalid, notFound } from '../../base/errors';
import { toMessageFile } from '../../model/message/messageFile';
import { idText } from '../../model/message/valueText';
import { isoTime } from '../../base/time';
import { completenessOf, coverageOf } from '../../model/coverage';
import { plural } from '../../base/text';
import { defineCommand, nameArgument, type CommandContext } from '../../engine/commands/command';
import { onTreeRow, rowIs } from '../../engine/commands/menus';
import { listOfRows, messageFile, messageRow, routingType, text, textOrNull } from '../../engine/commands/results';
import type { Tail } from './tail';
import { tailService } from './tails';

const address = nameArgument.describe('The address that is tailed.');

function tailOf({ engine, scope }: CommandContext, name: string): Tail {
  const tail = engine.get(tailService).find(scope, name);
  if (tail) return tail;
  throw notFound(`There is no live tail of ${name} in this window.`, 'Start one first.');
}

export const startTail = defineCommand({
  name: 'startTail',
  title: 'Live Tail',
  description: 'Starts copying what reaches an address or a queue, until `stopTail`.',
  icon: 'broadcast',
  menus: [onTreeRow('1_look@6', rowIs('tailable'))],
  arguments: {
    address: nameArgument.optional().describe('The address to tail.'),
    queue: nameArgument.optional().describe('In place of `address`: a queue, whose address is tailed.'),
    routingType: routingType.optional().describe('Which traffic to copy, where the address has both kinds.'),
  },
  result: z.object({ address: text, routingType, notes: z.array(text) }),
  async run(args, { engine, scope, caller }) {
    if ((args.address === undefined) === (args.queue === undefined)) {
      throw invalid('startTail: Give either "address" or "queue".');
    }
    const queue = args.queue === undefined ? undefined : await engine.reads.stats.queue(scope, args.queue, caller);
    const name = args.address ?? queue?.address ?? args.queue ?? '';
    const type = args.routingType ?? queue?.routingType ?? undefined;
    const { plan } = await engine.get(tailService).start(scope, name, type, caller);
    return { address: plan.address, routingType: plan.routingType, notes: [...plan.leftOut, ...plan.notes] };
  },
});

export const readTail = defineCommand({
  name: 'readTail',
  title: 'Read Live Tail',
  description: 'Lists what a tail holds, newest first.',
  unlisted: true,
  arguments: { address, filter: z.string().optional().describe('Only the messages that hold this text, in any case.') },
  result: listOfRows(messageRow.extend({ time: textOrNull })).extend({
    running: z.boolean(),
    received: z.number(),
    dropped: z.number(),
    missed: z.number(),
    leftOut: z.number(),
  }),
  async run(args, context) {
    const tail = tailOf(context, args.address);
    await tail.countMissed(context.caller.signal);
    const { rows, received, dropped, missed, leftOut, waiting, unsearched } = await tail.read(args.filter);
    return {
      rows: rows.map(({ row, time }) => ({ ref: row.ref, messageId: idText(row.messageId), time: isoTime(time) })),
      running: !tail.ended,
      ...{ received, dropped, missed, leftOut },
      ...completenessOf(
        coverageOf(
          tail.ended?.failure?.message,
          leftOut > 0 && tail.plan.leftOut.join(' '),
          dropped + missed > 0 && `The tail dropped or missed ${plural(dropped + missed, 'message')}.`,
          unsearched > 0 && `The filter could not read the body of ${plural(unsearched, 'message')}.`,
          waiting > 0 && `The filter has yet to be tried on ${plural(waiting, 'message')}.`,
        ),
      ),
    };
  },
});

export const openTailMessage = defineCommand({
  name: 'openTailMessage',
  title: 'Open Tailed Message',
  description: 'Reads one tailed message whole.',
  unlisted: true,
  arguments: { address, ref: nameArgument.describe('The message, from `readTail`.') },
  result: messageFile,
  run: async ({ address, ref }, { engine, scope }) =>
    toMessageFile((await engine.get(tailService).open(scope, address, ref)).message),
});

export const stopTail = defineCommand({
  name: 'stopTail',
  title: 'Stop Live Tail',
  description: 'Ends a tail.',
  unlisted: true,
  arguments: { address },
  result: z.object({ received: z.number() }),
  async run(args, context) {
    const tail = tailOf(context, args.address);
    await context.engine.get(tailService).stop(context.scope, args.address);
    return { received: tail.total };
  },
});
