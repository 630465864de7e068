import * as z from 'zod';
import { isKind } from '../../base/errors';
import { idText } from '../../model/message/valueText';
import { searchFields } from './matching/criteria';
import { parseTime } from '../../base/time';
import { completenessOf, isWhole } from '../../model/coverage';
import { defineCommand, failureArgument, nameArgument } from '../../engine/commands/command';
import { hasConnections, inTreeTitle, onTreeRow, rowIs } from '../../engine/commands/menus';
import { completeness, countOrNull, messageRow, text, textOrNull } from '../../engine/commands/results';
import { exportQueue, type ExportRequest } from './exports';
import type { Caller } from '../../engine/host';
import { searchModes } from './matching/finders';
import { highestLimits } from './settings';
import type { Search } from './search';
import { searchService } from './service';

/** What only our own screens can add to a command. No argument can, so none can claim that a file was picked. */
export interface ScreenCaller extends Caller, Pick<ExportRequest, 'picked'> {
  /** Takes ownership of the search as it starts, and must cancel it in the end. */
  adopt?(search: Search): void;
}

const optional = (description: string) => z.string().optional().describe(description);
const upTo = (limit: keyof typeof highestLimits) =>
  z.int().min(1).max(highestLimits[limit]).optional().describe(`In place of the setting \`search.${limit}\`.`);
const selector = optional('Only the messages that this JMS selector matches.');

const hit = messageRow.extend({
  brokerId: textOrNull,
  queue: text,
  node: text.optional(),
  scope: text.optional(),
  state: text.optional(),
  summary: text,
});

export const search = defineCommand({
  name: 'search',
  title: 'Search Messages…',
  description: 'Finds messages by their content. It fails where nothing could be scanned.',
  icon: 'search',
  menus: [inTreeTitle('navigation@1', hasConnections)],
  arguments: {
    queues: z
      .preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(nameArgument).min(1))
      .describe('Names or globs of the queues to scan.'),
    term: optional('What to look for.'),
    mode: z
      .enum(searchModes)
      .optional()
      .describe('How `term` is read. Without it, as text unless it compares a JSON path.'),
    fields: z.array(z.enum(searchFields)).optional().describe('Where `term` is looked for.'),
    destination: optional('The exact name of its destination.'),
    messageId: optional('Its exact message id, or the broker’s id.'),
    correlationId: optional('Its exact correlation id.'),
    property: z
      .strictObject({
        name: nameArgument,
        value: z.union([z.string(), z.number(), z.boolean()]).transform(String).optional(),
      })
      .optional()
      .describe('A property that it has, and optionally its value.'),
    payload: optional('Text in its body.'),
    selector,
    from: optional('The earliest timestamp, as ISO 8601, in UTC unless it states a zone.'),
    to: optional('The latest timestamp, as `from`.'),
    maxScanned: upTo('maxScanned'),
    maxResults: upTo('maxResults'),
    allHeld: z.boolean().optional().describe('Read scheduled and in-flight lists of any length.'),
  },
  result: z
    .object({
      hits: z.array(hit),
      scanned: z.number(),
      total: countOrNull,
      skipped: z.array(z.object({ queue: textOrNull, node: text.optional(), reason: text })).optional(),
      ...completeness,
    })
    .optional(),
  async run(args, { engine, scope, ...context }) {
    const caller: ScreenCaller = context.caller;
    const { queues, term, mode, fields, destination, messageId, correlationId, property, payload, selector } = args;
    const [from, to] = [args.from, args.to].map((time) => (time ? parseTime(time, 'utc') : undefined));
    const search = engine.get(searchService).start({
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
    search.onDidChange(() => caller.onProgress?.(search.results.scanned, search.progress.total));
    await search.settled(caller.signal);
    if (search.failure) throw search.failure;
    return search.stop === 'declined' ? undefined : resultOf(search);
  },
});

export const exportMessages = defineCommand({
  name: 'export',
  title: 'Export Messages…',
  description: 'Writes messages to a file. A quiet one replaces no file.',
  icon: 'export',
  menus: [onTreeRow('1_look@8', rowIs('queue'), rowIs('exportable'))],
  arguments: {
    queue: nameArgument.describe('The queue to read.'),
    file: nameArgument.describe('A new `.messages.jsonl` file in the workspace.'),
    selector,
    refs: z.array(nameArgument).min(1).optional().describe('In place of `selector`: only these messages.'),
    failure: failureArgument,
  },
  result: z.object({ written: z.number(), masked: z.number(), file: text, ...completeness }).optional(),
  async run({ queue, file, selector, refs, failure }, { engine, scope, caller }) {
    const { picked, onProgress }: ScreenCaller = caller;
    try {
      const request = { queue, file, selector, refs, failure, picked, onProgress };
      return await exportQueue(engine.get(searchService).parts, scope, request, caller);
    } catch (error) {
      if (isKind(error, 'cancelled') && !caller.signal.aborted) return undefined;
      throw error;
    }
  },
});

function resultOf({ results, progress: { total, gaps }, coverage }: Search) {
  const where = (node: string | null | undefined, scope?: string) => ({
    ...(node && { node }),
    ...(scope && { scope }),
  });
  return {
    hits: results.hits.map(({ row, excerpt, target: { queue, node }, place }) => ({
      ref: row.ref,
      queue: queue.name,
      messageId: idText(row.messageId),
      brokerId: row.brokerId || null,
      ...where(node, queue.scope),
      ...(place !== 'waiting' && { state: place }),
      summary: excerpt.name === undefined ? excerpt.text : `${excerpt.name}: ${excerpt.text}`,
    })),
    scanned: results.scanned,
    total,
    ...completenessOf(coverage),
    ...(!isWhole(coverage) && {
      skipped: gaps
        .filter(({ skipped }) => skipped)
        .map(({ queue, node, reason }) => ({ queue, ...where(node), reason })),
    }),
  };
}
