import * as z from 'zod';
import type { Action, WriteOptions } from '../writes/action';
import { treeMenusOf } from '../writes/actionLook';
import { longestJustification } from '../writes/justification';
import { connectionIn, defineCommand, nameArgument, type Command } from './command';
import { jobReport } from './results';

const justification = z.string().max(longestJustification).optional();

/** What every write takes beside its own arguments. */
export const writeArguments = {
  reason: justification.describe('Why, for the audit trail.'),
  changeReference: justification.describe('The ticket that allows it, for the audit trail.'),
  dryRun: z.boolean().optional().describe('Report what it would do, and change nothing.'),
};

export const jobArgument = nameArgument.describe("A job's id.");

/** The command that runs an action. It resolves to nothing where the user declined. */
export function actionCommand(action: Action): Command {
  const { name, title, description, unlisted } = action;
  const menus = [...treeMenusOf(action, name), ...(action.menus ?? [])];
  // A native menu shows an icon only on a row.
  const icon = menus.some(({ group }) => group.startsWith('inline')) ? action.icon : undefined;
  const shared = { name, title, description, icon, unlisted, menus, result: jobReport.optional() };
  if (!action.onJob) {
    return defineCommand({
      ...shared,
      arguments: { ...writeArguments, ...action.arguments },
      run: (args, { engine, scope, caller }) => engine.writes.pipeline.run(name, scope, args, caller),
    });
  }
  const { queue, ...own } = action.arguments;
  return defineCommand({
    ...shared,
    local: true,
    arguments: { job: jobArgument, ...writeArguments, ...own },
    async run(args, { engine: { writes, registry }, caller }) {
      const home = await writes.connections.reach(await writes.jobs.get(args.job), connectionIn(args, registry));
      const scope = {
        connection: home.connectionId,
        node: args.node ?? home.node ?? undefined,
        queueScope: home.scope,
      };
      return writes.pipeline.run(name, scope, { ...args, queue: home.queue } as WriteOptions, caller);
    },
  });
}
