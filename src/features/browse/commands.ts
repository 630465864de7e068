import * as z from 'zod';
import { invalid, isKind, notFound, settle } from '../../base/errors';
import { groupsOf, inSlices } from '../../base/yielding';
import { summaryOf } from '../../model/message/lead';
import { toMessageFile } from '../../model/message/messageFile';
import { idText } from '../../model/message/valueText';
import { isPath } from '../../model/path/jsonPath';
import { listOf } from '../../base/text';
import { isoTime } from '../../base/time';
import { completenessOf, isWhole, whole } from '../../model/coverage';
import { defineCommand, failureArgument, nameArgument } from '../../engine/commands/command';
import { lateCounts } from '../../engine/reads/lateCounts';
import type { MessageGrouping } from '../../engine/reads/messageReads';
import { onTreeRow, rowIs } from '../../engine/commands/menus';
import {
  completeness,
  countOrNull,
  listOfRows,
  messageFile,
  messageRow,
  routingType,
  text,
  textOrNull,
} from '../../engine/commands/results';

export const browseLimit = { usual: 50, most: 10_000 };

const queue = nameArgument.describe('The queue to read.');
const selector = z.string().optional().describe('Only the messages that this JMS selector matches.');

const onFolder = (folder: string) => ({ icon: 'list-flat', menus: [onTreeRow('inline@1', rowIs(folder))] });

function allOf<T>(rows: T[]) {
  return { rows, ...completenessOf(whole) };
}

/** Each item with only the keys that `row` declares. */
function rowsOf<T, K extends keyof T & string>(row: { shape: Record<K, unknown> }, items: readonly T[]): Pick<T, K>[] {
  const keys = Object.keys(row.shape) as K[];
  const entriesOf = (item: T) => keys.filter((key) => item[key] !== undefined).map((key) => [key, item[key]]);
  return items.map((item) => Object.fromEntries(entriesOf(item)) as Pick<T, K>);
}

export function groupingOf(groupBy: string | undefined): MessageGrouping | undefined {
  if (groupBy === undefined) return undefined;
  return groupBy === 'origin' ? { by: 'origin' } : { by: isPath(groupBy) ? 'path' : 'property', name: groupBy };
}

const queueRow = z.object({
  name: text,
  scope: text.optional(),
  address: textOrNull,
  routingType: routingType.nullable(),
  messageCount: countOrNull,
  deliveringCount: countOrNull,
  scheduledCount: countOrNull,
  consumerCount: countOrNull,
  paused: z.boolean().nullable(),
});

export const listQueues = defineCommand({
  name: 'listQueues',
  title: 'List Queues',
  description: 'Lists the queues.',
  ...onFolder('queues'),
  arguments: {},
  result: listOfRows(queueRow),
  async run(_, { engine, scope, caller }) {
    const { queues, gaps } = await engine.reads.stats.survey(scope, caller);
    const scopes = [...new Set(queues.flatMap((queue) => queue.scope ?? []))];
    if (scope.queueScope !== undefined && gaps.length === 0 && !scopes.includes(scope.queueScope)) {
      const nextStep = scopes.length > 0 ? `Those in use are ${listOf(scopes)}.` : 'Leave "scope" out.';
      throw notFound(`No queue has the scope "${scope.queueScope}".`, nextStep);
    }
    const inScope = queues.filter((queue) => (scope.queueScope ?? queue.scope) === queue.scope);
    // A page that follows fills its counts in while it shows.
    const counted = caller.readings ? inScope : await engine.get(lateCounts).all(scope, inScope, caller);
    return { rows: rowsOf(queueRow, counted), ...completenessOf({ gaps }) };
  },
});

const addressRow = z.object({
  name: text,
  routingTypes: z.array(routingType),
  unroutedCount: countOrNull,
  paging: z.boolean().nullable(),
});

export const listAddresses = defineCommand({
  name: 'listAddresses',
  title: 'List Addresses',
  description: 'Lists the addresses or topics.',
  ...onFolder('addresses'),
  arguments: {
    internal: z.boolean().optional().describe('Whether to include those that the broker keeps for itself.'),
  },
  result: listOfRows(addressRow),
  async run(args, { engine, scope, caller }) {
    const { stats } = engine.reads;
    const addresses = await stats.addresses(scope, caller);
    const withInternal = args.internal ?? (await stats.offer(scope, caller)).layout.addresses.listsInternal;
    const shown = addresses.filter(({ internal }) => withInternal || !internal);
    return allOf(rowsOf(addressRow, shown));
  },
});

const divertRow = z.object({
  name: text,
  address: text,
  forwardingAddress: text,
  effect: z.enum(['moves', 'copies']),
  filter: textOrNull,
});

export const listDiverts = defineCommand({
  name: 'listDiverts',
  title: 'List Diverts',
  description: 'Lists the diverts, whose `effect` is `moves` or `copies`.',
  ...onFolder('diverts'),
  arguments: {},
  result: listOfRows(divertRow),
  run: async (_, { engine, scope, caller }) =>
    allOf(rowsOf(divertRow, await engine.reads.stats.diverts(scope, caller))),
});

const consumerRow = z.object({
  id: text,
  queue: text,
  selector: textOrNull,
  status: textOrNull,
  inFlight: countOrNull,
});

export const listConsumers = defineCommand({
  name: 'listConsumers',
  title: 'List Consumers',
  description: "Lists the consumers, without Queuescope's own browsers.",
  ...onFolder('consumers'),
  arguments: { queue: nameArgument.optional().describe('Only the consumers of this queue.') },
  result: listOfRows(consumerRow),
  async run(args, { engine, scope, caller }) {
    const { stats } = engine.reads;
    // A misspelt queue must not pass for one without consumers.
    if (args.queue !== undefined) await stats.queue(scope, args.queue, caller);
    return allOf(rowsOf(consumerRow, await stats.consumers(scope, args.queue, caller)));
  },
});

export const browse = defineCommand({
  name: 'browse',
  title: 'Browse Messages',
  description: `Lists waiting messages, ${browseLimit.usual} unless \`limit\` is given.`,
  arguments: {
    queue,
    selector,
    failure: failureArgument,
    offset: z.int().min(0).default(0).describe('How many messages to pass over.'),
    limit: z.int().min(1).max(browseLimit.most).default(browseLimit.usual).describe('The most messages to list.'),
  },
  result: listOfRows(messageRow.extend({ summary: text })).extend({ total: countOrNull }),
  async run({ queue, selector, failure, offset, limit }, { engine, scope, caller }) {
    if (failure !== undefined && selector) throw invalid('browse: Give "selector" or "failure", not both.');
    const { messages } = engine.reads;
    // Its page shows this same read, so the read must fill that page too.
    const request = { selector, offset, limit: Math.max(limit, caller.readings ? engine.preferences.pageSize : 0) };
    const { rows, total, gaps } = await (failure === undefined
      ? messages.browse(scope, queue, request, caller)
      : messages.ofFailure(scope, queue, failure, request, caller));
    const asked = rows
      .slice(0, limit)
      .map((row) => ({ ref: row.ref, messageId: idText(row.messageId), summary: summaryOf(row) }));
    return { rows: asked, total, ...completenessOf({ gaps }) };
  },
});

export const openMessage = defineCommand({
  name: 'openMessage',
  title: 'Open Message…',
  description: 'Reads one message whole.',
  arguments: { queue, ref: nameArgument.describe('The message, from a list or a search.') },
  result: messageFile,
  async run(args, { engine: { reads }, scope, caller }) {
    const { message } = await reads.messages.open(scope, args.queue, args.ref, caller);
    // A producer need not name an address in the message, and without one it could not be sent again.
    const address = message.address ?? (await reads.stats.queue(scope, args.queue, caller)).address ?? args.queue;
    return toMessageFile({ ...message, address });
  },
});

export const listScheduled = defineCommand({
  name: 'listScheduled',
  title: 'List Scheduled Messages',
  description: 'Lists messages that are not yet due.',
  arguments: { queue },
  result: listOfRows(messageRow.extend({ due: textOrNull })),
  async run(args, { engine, scope, caller }) {
    const list = await engine.reads.messages.scheduled(scope, args.queue, caller);
    return allOf(list.map(({ row, due }) => ({ ref: row.ref, messageId: idText(row.messageId), due: isoTime(due) })));
  },
});

export const listInFlight = defineCommand({
  name: 'listInFlight',
  title: 'List Messages in Flight',
  description: 'Lists messages that consumers hold.',
  arguments: { queue },
  result: listOfRows(messageRow.extend({ consumer: textOrNull })),
  async run(args, { engine, scope, caller }) {
    const list = await engine.reads.messages.inFlight(scope, args.queue, caller);
    return allOf(list.map(({ row, consumer }) => ({ ref: row.ref, messageId: idText(row.messageId), consumer })));
  },
});

const groupRow = z.object({ group: text, consumer: textOrNull });

export const listGroups = defineCommand({
  name: 'listGroups',
  title: 'List Message Groups',
  description: 'Lists pinned message groups.',
  arguments: { queue },
  result: listOfRows(groupRow),
  run: async (args, { engine, scope, caller }) =>
    allOf(rowsOf(groupRow, await engine.reads.messages.groups(scope, args.queue, caller))),
});

const countRow = z.object({ value: textOrNull, type: z.string().optional(), count: z.number() });

export const count = defineCommand({
  name: 'count',
  title: 'Count Messages by Origin',
  description: 'Counts waiting messages, grouped by `origin`, a property or a JSON path.',
  arguments: {
    queue,
    selector,
    groupBy: nameArgument
      .optional()
      .describe('`origin`, the name of a property, or a JSON path into the body such as `$.orderId`.'),
  },
  result: z.object({ count: countOrNull, groups: z.array(countRow), ...completeness }),
  async run({ queue, selector, groupBy }, { engine, scope, caller }) {
    const read = (by?: string) =>
      engine.reads.messages.count(scope, queue, { selector, grouping: groupingOf(by) }, caller);
    if (groupBy === undefined && caller.readings) {
      // Its page counts by origin. That gives the total too, on a broker that can group all of the queue.
      const grouped = await settle(read('origin'));
      if (grouped.ok && isWhole(grouped.value))
        return { count: grouped.value.count, groups: [], ...completenessOf(grouped.value) };
      if (!grouped.ok && isKind(grouped.error, 'cancelled', 'policy', 'login')) throw grouped.error;
    }
    const { count, groups, gaps } = await read(groupBy);
    const rows = await inSlices(groupsOf(groups, 1000), (some) => rowsOf(countRow, some), caller.signal);
    return { count, groups: rows, ...completenessOf({ gaps }) };
  },
});
