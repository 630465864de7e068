import * as z from 'zod';
import { jobArgument as job, writeArguments } from '../../engine/commands/actionCommand';
import { connectionIn, defineCommand, nameArgument } from '../../engine/commands/command';
import { inJobsTitle, onJobRow, rowIs } from '../../engine/commands/menus';
import { completeness, jobReport, listOfRows, text } from '../../engine/commands/results';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { completenessOf, whole } from '../../model/coverage';
import { readCopies, readJobs } from './records';

/** A connection also has the jobs that ran on its broker under a name that has since gone. */
async function jobsOf({ writes, registry }: Engine, connection: string | undefined, caller: Caller) {
  const all = await readJobs(writes, caller);
  if (connection === undefined) return all;
  const orphans = all.filter(({ connectionId }) => !registry.find(connectionId));
  const broker = orphans.length > 0 ? await writes.connections.brokerOf(connection) : undefined;
  return all.filter((job) => job.connectionId === connection || (job.broker === broker && orphans.includes(job)));
}

export const listJobs = defineCommand({
  name: 'listJobs',
  title: 'Show All Jobs',
  description: 'Lists the jobs, newest first.',
  icon: 'list-flat',
  menus: [inJobsTitle('navigation@1')],
  local: true,
  arguments: {},
  result: listOfRows(jobReport),
  async run(args, { engine, caller }) {
    const jobs = await jobsOf(engine, connectionIn(args, engine.registry), caller);
    const rows = [];
    for (const { id } of jobs) rows.push(await engine.writes.jobs.report(id));
    return { rows, ...completenessOf(whole) };
  },
});

export const readJob = defineCommand({
  name: 'readJob',
  title: 'Open Job…',
  description: 'Reads a job, with its items from `offset` on.',
  local: true,
  arguments: { job, offset: z.int().nonnegative().optional().describe('How many items to pass over.') },
  result: jobReport,
  run: (args, { engine }) => engine.writes.jobs.report(args.job, args.offset),
});

export const cancelJob = defineCommand({
  name: 'cancelJob',
  title: 'Cancel Job',
  description: 'Stops a running or scheduled job.',
  icon: 'debug-stop',
  menus: ['inline@1', '9_remove@1'].map((group) => onJobRow(group, rowIs('running', 'scheduled'))),
  local: true,
  arguments: { job, ...writeArguments },
  result: jobReport,
  run: (args, { engine: { writes } }) => (args.dryRun ? writes.jobs.report(args.job) : writes.cancel(args.job, args)),
});

export const reconcileJob = defineCommand({
  name: 'reconcileJob',
  title: 'Reconcile Job',
  description: "Looks at the broker to settle a job's unknown items.",
  icon: 'sync',
  menus: ['inline@2', '1_job@3'].map((group) => onJobRow(group, rowIs('unsettled'))),
  local: true,
  arguments: { job },
  result: jobReport,
  run: (args, { engine, caller }) =>
    engine.writes.resuming.reconcile(args.job, caller, connectionIn(args, engine.registry)),
});

export const resumeJob = defineCommand({
  name: 'resumeJob',
  title: 'Resume Job…',
  description: 'Does what a job left undone.',
  icon: 'debug-continue',
  menus: ['inline@0', '1_job@0'].map((group) => onJobRow(group, rowIs('resumable'))),
  local: true,
  arguments: { job, ...writeArguments },
  result: jobReport.optional(),
  run(args, { engine, caller }) {
    const { quiet, reason, changeReference, dryRun } = args;
    const connection = connectionIn(args, engine.registry);
    return engine.writes.resuming.resume(args.job, { quiet, reason, changeReference, dryRun, connection }, caller);
  },
});

const safetyCopy = z.object({
  job: text,
  connection: text,
  queues: z.array(text),
  messages: z.number(),
  bytes: z.number(),
  createdAt: text,
  expiresAt: text,
});

export const listSafetyCopies = defineCommand({
  name: 'listSafetyCopies',
  title: 'Show Safety Copies',
  description: 'Lists what can be restored.',
  icon: 'archive',
  menus: [inJobsTitle('navigation@2')],
  local: true,
  arguments: {},
  result: listOfRows(safetyCopy),
  async run(args, { engine, caller }) {
    const connection = connectionIn(args, engine.registry);
    const own = new Set((await jobsOf(engine, connection, caller)).map(({ id }) => id));
    const rows = (await readCopies(engine.writes, caller)).filter(
      (copy) => own.has(copy.job) || (connection ?? copy.connectionId) === copy.connectionId,
    );
    return { rows, ...completenessOf(whole) };
  },
});

export const exportSafetyCopy = defineCommand({
  name: 'exportSafetyCopy',
  title: 'Export Safety Copy…',
  description: 'Writes a safety copy to a file, given `content` access to its queues.',
  menus: [onJobRow('2_copy@2', rowIs('copied'))],
  local: true,
  arguments: { job, file: nameArgument.describe('A new `.messages.jsonl` file in the workspace.') },
  result: z.object({ written: z.number(), file: text, ...completeness }),
  run: ({ job, file }, { engine, caller }) => engine.writes.contents.export(job, { file }, caller),
});

export const discardSafetyCopy = defineCommand({
  name: 'discardSafetyCopy',
  title: 'Discard Safety Copy…',
  description: "Gives up a job's undo, after asking.",
  menus: [onJobRow('9_remove@2', rowIs('copied'))],
  local: true,
  arguments: { job },
  result: z.object({ discarded: z.boolean() }),
  run: async ({ job }, { engine }) => ({ discarded: await engine.writes.copies.discardAsking(job) }),
});
