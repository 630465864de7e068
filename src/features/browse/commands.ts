import * as z from 'zod';
import type { Grouping } from '../../model/capabilities/browsing';
import { QueuescopeError } from '../../base/errors';
import { toMessageFile } from '../../model/message/messageFile';
import { idText } from '../../model/message/valueText';
import { listOf } from '../../base/text';
import { isoTime } from '../../base/time';
import type { AuditTrail } from '../../engine/audit/trail';
import type { Reads } from '../../engine/reads';
import { brokerCommand, localCommand, nameArgument, scopeOf, type ApiCommand } from '../../engine/commands/command';

export const browseLimit = { usual: 50, most: 10_000 };

const queue = nameArgument;
const selector = z.string().optional();

function whole<T>(rows: T[]): { rows: T[]; complete: true } {
  return { rows, complete: true };
}

function pickKeys<T, K extends keyof T>(items: readonly T[], ...keys: K[]): Pick<T, K>[] {
  return items.map((item) => Object.fromEntries(keys.map((key) => [key, item[key]])) as Pick<T, K>);
}

export function groupingOf(groupBy: string | undefined): Grouping | undefined {
  if (groupBy === undefined) return undefined;
  return groupBy === 'origin' ? { by: 'origin' } : { by: 'property', name: groupBy };
}

export function readCommands(reads: Reads, audit: AuditTrail): ApiCommand[] {
  const { stats, messages } = reads;
  return [
    brokerCommand('listQueues', {}, async (scope, _, caller) => {
      const counts = ['messageCount', 'deliveringCount', 'scheduledCount', 'consumerCount'] as const;
      const { queues, gaps } = await stats.survey(scope, caller);
      const scopes = [...new Set(queues.flatMap((queue) => queue.scope ?? []))];
      if (scope.scope !== undefined && gaps.length === 0 && !scopes.includes(scope.scope)) {
        throw new QueuescopeError('not-found', `No queue has the scope "${scope.scope}".`, {
          nextStep: scopes.length > 0 ? `Those in use are ${listOf(scopes)}.` : 'Leave "scope" out.',
        });
      }
      const rows = queues
        .filter((queue) => (scope.scope ?? queue.scope) === queue.scope)
        .flatMap((queue) =>
          pickKeys(
            [queue],
            'name',
            ...(queue.scope === undefined ? [] : ['scope' as const]),
            'address',
            'routingType',
            ...counts,
            'paused',
          ),
        );
      return { rows, ...completeness(gaps.map(({ reason }) => reason).join(' ') || null) };
    }),

    brokerCommand('listAddresses', { internal: z.boolean().optional() }, async (scope, args, caller) => {
      const addresses = await stats.addresses(scope, caller);
      // Where addresses are topics, the broker may keep several of its own for each queue.
      const withInternal = args.internal ?? !(await stats.offer(scope, caller)).layout;
      const shown = addresses.filter(({ internal }) => withInternal || !internal);
      return whole(pickKeys(shown, 'name', 'routingTypes', 'unroutedCount', 'paging'));
    }),

    brokerCommand('listDiverts', {}, async (scope, _, caller) =>
      whole(pickKeys(await stats.diverts(scope, caller), 'name', 'address', 'forwardingAddress', 'effect', 'filter')),
    ),

    brokerCommand('listConsumers', { queue: queue.optional() }, async (scope, args, caller) => {
      // A misspelt queue must not pass for one without consumers.
      if (args.queue !== undefined) await stats.queue(scope, args.queue, caller);
      const consumers = await stats.consumers(scope, args.queue, caller);
      return whole(pickKeys(consumers, 'id', 'queue', 'selector', 'status', 'inFlight'));
    }),

    brokerCommand(
      'browse',
      {
        queue,
        selector,
        offset: z.int().min(0).default(0),
        limit: z.int().min(1).max(browseLimit.most).default(browseLimit.usual),
      },
      async (scope, { queue, selector, offset, limit }, caller) => {
        const { rows, total, partial } = await messages.browse(scope, queue, { selector, offset, limit }, caller);
        return {
          rows: rows.map(({ ref, messageId }) => ({ ref, messageId: idText(messageId) })),
          total,
          ...completeness(partial),
        };
      },
    ),

    brokerCommand('openMessage', { queue, ref: nameArgument }, async (scope, args, caller) => {
      const { message } = await messages.open(scope, args.queue, args.ref, caller);
      // A producer need not name an address in the message, and without one it could not be sent again.
      const address = message.address ?? (await stats.queue(scope, args.queue, caller)).address ?? args.queue;
      return toMessageFile({ ...message, address });
    }),

    brokerCommand('listScheduled', { queue }, async (scope, args, caller) => {
      const list = await messages.scheduled(scope, args.queue, caller);
      return whole(list.map(({ row, due }) => ({ ref: row.ref, messageId: idText(row.messageId), due: isoTime(due) })));
    }),

    brokerCommand('listInFlight', { queue }, async (scope, args, caller) => {
      const list = await messages.inFlight(scope, args.queue, caller);
      return whole(list.map(({ row, consumer }) => ({ ref: row.ref, messageId: idText(row.messageId), consumer })));
    }),

    brokerCommand('listGroups', { queue }, async (scope, args, caller) =>
      whole(pickKeys(await messages.groups(scope, args.queue, caller), 'group', 'consumer')),
    ),

    brokerCommand('count', { queue, selector, groupBy: nameArgument.optional() }, async (scope, args, caller) => {
      const request = { selector: args.selector, grouping: groupingOf(args.groupBy) };
      const { count, groups, partial } = await messages.count(scope, args.queue, request, caller);
      return { count, groups: pickKeys(groups, 'value', 'count'), ...completeness(partial) };
    }),

    localCommand('readAudit', {}, async (args, _, registry) => {
      const only =
        args.connectionId === undefined ? args.connection : registry.byId(scopeOf(args, registry).connection).name;
      const { entries, unreadable } = await audit.read();
      const rows = entries.filter((entry) => only === undefined || entry.connection === only);
      // The trail outlives a connection, but a misspelt name must not pass for a clean record.
      if (only !== undefined && rows.length === 0) scopeOf(args, registry);
      return { rows, complete: unreadable === 0 };
    }),
  ];
}

function completeness(partial: string | null): { complete: boolean; reason?: string } {
  return partial === null ? { complete: true } : { complete: false, reason: partial };
}
