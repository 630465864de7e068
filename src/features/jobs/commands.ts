import * as z from 'zod';
import { brokerCommand, localCommand, nameArgument, scopeOf, type ApiCommand } from '../../engine/commands/command';
import type { ConnectionRegistry } from '../../engine/connections/registry';
import type { CopyContents } from '../../engine/copies/copyContents';
import type { SafetyCopies } from '../../engine/copies/safetyCopies';
import type { Action, WriteOptions } from '../../engine/writes/action';
import type { JobConnections } from '../../engine/writes/jobConnections';
import type { Jobs } from '../../engine/writes/jobs';
import { longestJustification } from '../../engine/writes/justification';
import type { WritePipeline } from '../../engine/writes/writePipeline';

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

export function writeCommands(parts: {
  pipeline: WritePipeline;
  jobs: Jobs;
  copies: SafetyCopies;
  contents: CopyContents;
  connections: JobConnections;
}): ApiCommand[] {
  const { pipeline, jobs, copies, contents, connections } = parts;
  const job = nameArgument;

  const commandOf = (action: Action): ApiCommand => {
    if (!action.onJob) {
      return brokerCommand(action.name, { ...options, ...action.arguments }, (scope, args, caller) =>
        pipeline.run(action.name, scope, args, caller),
      );
    }
    const { queue, ...own } = action.arguments;
    return localCommand(action.name, { ...options, ...own, job }, async (args, caller, registry) => {
      const home = await connections.reach(await jobs.get(args.job), connectionIn(args, registry));
      const { queue } = home;
      const scope = { connection: home.connectionId, node: args.node ?? home.node ?? undefined, scope: home.scope };
      return pipeline.run(action.name, scope, { ...args, queue } as WriteOptions, caller);
    });
  };

  /** A connection also has the jobs that ran on its broker under a name that has since gone. */
  const jobsOf = async (args: Named, registry: ConnectionRegistry) => {
    const [connection, all] = [connectionIn(args, registry), await jobs.list()];
    if (connection === undefined) return all;
    const orphans = all.filter(({ connectionId }) => !registry.find(connectionId));
    const broker = orphans.length > 0 ? await connections.brokerOf(connection) : undefined;
    return all.filter((job) => job.connectionId === connection || (job.broker === broker && orphans.includes(job)));
  };

  return [
    ...pipeline.actions.map(commandOf),
    localCommand('cancelJob', { ...options, job }, (args) =>
      args.dryRun ? jobs.report(args.job) : jobs.cancel(args.job, args),
    ),
    localCommand('readJob', { job, offset: z.int().nonnegative().optional() }, (args) =>
      jobs.report(args.job, args.offset),
    ),
    localCommand('reconcileJob', { job }, (args, caller, registry) =>
      jobs.reconcile(args.job, caller, connectionIn(args, registry)),
    ),
    localCommand('resumeJob', { ...options, job }, (args, caller, registry) => {
      const { quiet, reason, changeReference, dryRun } = args;
      const connection = connectionIn(args, registry);
      return jobs.resume(args.job, { quiet, reason, changeReference, dryRun, connection }, caller);
    }),
    localCommand('listJobs', {}, async (args, _, registry) => {
      const rows = [];
      for (const { id } of await jobsOf(args, registry)) rows.push(await jobs.report(id));
      return { rows, complete: true };
    }),
    localCommand('listSafetyCopies', {}, async (args, _, registry) => {
      const connection = connectionIn(args, registry);
      const own = new Set((await jobsOf(args, registry)).map(({ id }) => id));
      const rows = (await copies.list()).filter(
        (copy) => own.has(copy.job) || (connection ?? copy.connectionId) === copy.connectionId,
      );
      return { rows, complete: true };
    }),
    localCommand('exportSafetyCopy', { job, file: nameArgument }, ({ job, file }, caller) =>
      contents.export(job, { file }, caller),
    ),
    localCommand('discardSafetyCopy', { job }, async (args) => ({ discarded: await copies.discardAsking(args.job) })),
  ];
}
