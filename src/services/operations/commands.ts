import * as z from 'zod';
import { QueuescopeError } from '../../core/errors';
import { brokerCommand, localCommand, nameArgument, scopeOf, type ApiCommand } from '../api/command';
import type { ConnectionRegistry } from '../connections/registry';
import type { SafetyCopies } from '../safety/safetyCopies';
import type { Action, WriteOptions } from './action';
import type { Jobs } from './jobs';
import { longestJustification } from './justification';
import type { Operations } from './operations';

const options = {
  reason: z.string().max(longestJustification).optional(),
  changeReference: z.string().max(longestJustification).optional(),
  dryRun: z.boolean().optional(),
};

type Named = Parameters<typeof scopeOf>[0];

function connectionIn(args: Named, registry: ConnectionRegistry): string | undefined {
  return args.connection === undefined && args.connectionId === undefined
    ? undefined
    : scopeOf(args, registry).connection;
}

export function writeCommands(operations: Operations, jobs: Jobs, copies: SafetyCopies): ApiCommand[] {
  const job = nameArgument;

  const commandOf = (action: Action): ApiCommand => {
    if (!action.onJob) {
      return brokerCommand(action.name, { ...options, ...action.arguments }, (scope, args, caller) =>
        operations.run(action.name, scope, args, caller),
      );
    }
    const { queue, ...own } = action.arguments;
    return localCommand(action.name, { ...options, ...own, job }, async (args, caller, registry) => {
      const { connectionId, connection, node, queue, scope: within } = await jobs.get(args.job);
      if ((connectionIn(args, registry) ?? connectionId) !== connectionId) {
        throw new QueuescopeError(
          'invalid-input',
          `The job ${args.job} ran on "${connection}", not on this connection.`,
        );
      }
      const scope = { connection: connectionId, node: args.node ?? node ?? undefined, scope: within };
      return operations.run(action.name, scope, { ...args, queue } as WriteOptions, caller);
    });
  };

  return [
    ...operations.actions.map(commandOf),
    localCommand('cancelJob', { ...options, job }, (args) =>
      args.dryRun ? jobs.report(args.job) : jobs.cancel(args.job, args),
    ),
    localCommand('readJob', { job, offset: z.int().nonnegative().optional() }, (args) =>
      jobs.report(args.job, args.offset),
    ),
    localCommand('reconcileJob', { job }, (args, caller) => jobs.reconcile(args.job, caller)),
    localCommand('listJobs', {}, async (args, _, registry) => {
      const connection = connectionIn(args, registry);
      const rows = [];
      for (const { id, connectionId } of await jobs.list()) {
        if ((connection ?? connectionId) === connectionId) rows.push(await jobs.report(id));
      }
      return { rows, complete: true };
    }),
    localCommand('listSafetyCopies', {}, async (args, _, registry) => {
      const connection = connectionIn(args, registry);
      const rows = (await copies.list()).filter(({ connectionId }) => (connection ?? connectionId) === connectionId);
      return { rows, complete: true };
    }),
    localCommand('discardSafetyCopy', { job }, async (args) => ({ discarded: await copies.discardAsking(args.job) })),
  ];
}
