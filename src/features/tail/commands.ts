import * as z from 'zod';
import { QueuescopeError } from '../../base/errors';
import { toMessageFile } from '../../model/message/messageFile';
import { idText } from '../../model/message/valueText';
import { isoTime } from '../../base/time';
import { brokerCommand, nameArgument, type ApiCommand } from '../../engine/commands/command';
import type { Engine } from '../../engine/engine';
import type { Scope } from '../../engine/reads/scope';
import type { Tail } from './tail';
import { tailService } from './tails';

export function tailCommands(engine: Engine): ApiCommand[] {
  const tails = engine.get(tailService);
  const address = nameArgument;

  function tailOf(scope: Scope, name: string): Tail {
    const tail = tails.find(scope, name);
    if (tail) return tail;
    throw new QueuescopeError('not-found', `There is no live tail of ${name} in this window.`, {
      nextStep: 'Start one first.',
    });
  }

  const target = {
    address: address.optional(),
    queue: nameArgument.optional(),
    routingType: z.enum(['anycast', 'multicast']).optional(),
  };
  return [
    brokerCommand('startTail', target, async (scope, args, caller) => {
      if ((args.address === undefined) === (args.queue === undefined)) {
        throw new QueuescopeError('invalid-input', 'startTail: Give either "address" or "queue".');
      }
      const queue = args.queue === undefined ? undefined : await engine.reads.stats.queue(scope, args.queue, caller);
      const name = args.address ?? queue?.address ?? args.queue ?? '';
      const { plan } = await tails.start(scope, name, args.routingType ?? queue?.routingType ?? undefined, caller);
      return { address: plan.address, routingType: plan.routingType, notes: [...plan.leftOut, ...plan.notes] };
    }),

    brokerCommand('readTail', { address, filter: z.string().optional() }, async (scope, args, caller) => {
      const tail = tailOf(scope, args.address);
      await tail.countMissed(caller.signal);
      const { rows, received, dropped, missed, leftOut, waiting } = tail.read(args.filter);
      return {
        rows: rows.map(({ row, time }) => ({ ref: row.ref, messageId: idText(row.messageId), time: isoTime(time) })),
        running: !tail.ended,
        ...{ received, dropped, missed, leftOut },
        complete: dropped + missed + leftOut + waiting === 0 && !tail.ended?.failure,
        ...(leftOut > 0 && { reason: tail.plan.leftOut.join(' ') }),
        ...(tail.ended?.failure && { reason: tail.ended.failure.message }),
      };
    }),

    brokerCommand('openTailMessage', { address, ref: nameArgument }, async (scope, args) =>
      toMessageFile((await tails.open(scope, args.address, args.ref)).message),
    ),

    brokerCommand('stopTail', { address }, async (scope, args) => {
      const tail = tailOf(scope, args.address);
      await tails.stop(scope, args.address);
      return { received: tail.total };
    }),
  ];
}
