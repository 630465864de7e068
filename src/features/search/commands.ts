import * as z from 'zod';
import { isKind } from '../../base/errors';
import { idText } from '../../model/message/valueText';
import { searchFields } from './matching/criteria';
import { parseTime } from '../../base/time';
import { type ApiCommand, brokerCommand, nameArgument } from '../../engine/commands/command';
import type { ExportRequest, Exports } from './exports';
import type { Caller } from '../../engine/host';
import { searchModes } from './matching/finders';
import { limitRanges } from './limits';
import type { Search } from './search';
import type { Searches } from './searches';

/** What only our own screens can add to a command. No argument can, so none can claim that a file was picked. */
export interface ScreenCaller extends Caller, Pick<ExportRequest, 'picked' | 'onProgress'> {
  /** Takes the search over as it starts, and must cancel it in the end. */
  adopt?(search: Search): void;
}

const text = z.string().optional();
const upTo = (limit: keyof typeof limitRanges) => z.int().min(1).max(limitRanges[limit].most).optional();

const searchArguments = {
  queues: z.preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(nameArgument).min(1)),
  term: text,
  mode: z.enum(searchModes).optional(),
  fields: z.array(z.enum(searchFields)).optional(),
  destination: text,
  messageId: text,
  correlationId: text,
  property: z
    .strictObject({
      name: nameArgument,
      value: z.union([z.string(), z.number(), z.boolean()]).transform(String).optional(),
    })
    .optional(),
  payload: text,
  selector: text,
  from: text,
  to: text,
  maxScanned: upTo('maxScanned'),
  maxResults: upTo('maxResults'),
  allHeld: z.boolean().optional(),
};

export function searchCommands(searches: Searches, exports: Exports): ApiCommand[] {
  return [
    brokerCommand('search', searchArguments, async (scope, args, caller: ScreenCaller) => {
      const { queues, term, mode, fields, destination, messageId, correlationId, property, payload, selector } = args;
      const [from, to] = [args.from, args.to].map((time) => (time ? parseTime(time, 'utc') : undefined));
      const search = searches.start({
        scope,
        queues,
        criteria: { term, mode, fields, destination, messageId, correlationId, property, payload, selector, from, to },
        maxScanned: args.maxScanned,
        maxResults: args.maxResults,
        allHeld: args.allHeld,
        rests: caller.adopt !== undefined,
        interactive: caller.interactive,
      });
      caller.adopt?.(search);
      const cancel = () => search.cancel();
      caller.signal.addEventListener('abort', cancel);
      if (caller.signal.aborted) cancel();
      await search.settled();
      caller.signal.removeEventListener('abort', cancel);
      if (search.failure) throw search.failure;
      return search.stop === 'declined' ? undefined : resultOf(search);
    }),

    brokerCommand(
      'export',
      { queue: nameArgument, file: nameArgument, selector: text, refs: z.array(nameArgument).min(1).optional() },
      async (scope, { queue, file, selector, refs }, caller: ScreenCaller) => {
        const { picked, onProgress } = caller;
        try {
          return await exports.run(scope, { queue, file, selector, refs, picked, onProgress }, caller);
        } catch (error) {
          if (isKind(error, 'cancelled') && !caller.signal.aborted) return undefined;
          throw error;
        }
      },
    ),
  ];
}

function resultOf({ results, progress: { total, gaps }, complete, shortfalls }: Search) {
  const where = (node: string | null | undefined, scope?: string) => ({
    ...(node && { node }),
    ...(scope && { scope }),
  });
  return {
    hits: results.hits.map(({ row, target: { queue, node }, place }) => ({
      ref: row.ref,
      queue: queue.name,
      messageId: idText(row.messageId),
      ...where(node, queue.scope),
      ...(place !== 'waiting' && { state: place }),
    })),
    scanned: results.scanned,
    total,
    complete,
    ...(!complete && {
      reason: shortfalls.join(' '),
      skipped: gaps
        .filter(({ skipped }) => skipped)
        .map(({ queue, node, reason }) => ({ queue, ...where(node), reason })),
    }),
  };
}
