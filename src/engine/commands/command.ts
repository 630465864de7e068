import * as z from 'zod';
import { didYouMean, nearest } from '../../base/suggest';
import { invalid } from '../../base/errors';
import type { ConnectionRegistry } from '../connections/registry';
import type { Engine } from '../engine';
import type { Caller } from '../host';
import type { Scope } from '../reads/scope';
import type { CommandLook } from './menus';

export const nameArgument = z.string().min(1, 'must not be empty');

export const queueArgument = nameArgument.describe("The queue's name.");
export const failureArgument = nameArgument.optional().describe('The messages of this `id` from `triage`.');
export const addressArgument = nameArgument.describe("The address's or topic's name.");

export const commonArguments = {
  connection: nameArgument.optional().describe('Its name. Where two folders use one name, write `folder/name`.'),
  connectionId: z.string().optional().describe('How our own tree and panels name a connection.'),
  node: nameArgument.optional().describe("One of the connection's `nodes`. Without it, the active one."),
  scope: nameArgument.optional().describe("Where a queue's name is not unique: its store, or its client id."),
  quiet: z.boolean().optional().describe("Open nothing, and ask nothing but a write's confirmation."),
};

type Common = z.infer<z.ZodObject<typeof commonArguments>>;

export interface CommandContext {
  engine: Engine;
  /** The connection, node and scope that the arguments name. Reading it throws where they name none. */
  readonly scope: Scope;
  caller: Caller;
}

/** A command of the public surface, free of the editor. It resolves to plain JSON data. */
export interface Command<Name extends string = string, Args = Common, Result = unknown> extends CommandLook {
  name: Name;
  /** Beyond the common ones. Each has a description. */
  arguments: z.ZodRawShape;
  /** The type of what `run` gives. It is checked by the compiler, and never applied to a result. */
  result: z.ZodType<Result>;
  /** It needs no connection, though it may be given one. */
  local?: boolean;
  run(args: Args, context: CommandContext): Promise<NoInfer<Result>>;
}

/** Types `args` from `arguments`, and gives a definition that can be listed with the others. */
export function defineCommand<Name extends string, Shape extends z.ZodRawShape, Result>(
  command: Command<Name, z.infer<z.ZodObject<Shape>> & Common, Result> & { arguments: Shape },
): Command<Name, Common, Result> {
  return command;
}

export function argumentNames(command: Command): string[] {
  return Object.keys({ ...commonArguments, ...command.arguments });
}

/** zod compiles a schema on its first use. */
const schemas = new WeakMap<Command, z.ZodType<Common>>();

export function parseArguments(command: Command, given: unknown): Common {
  const schema = schemas.get(command) ?? z.strictObject({ ...commonArguments, ...command.arguments });
  schemas.set(command, schema);
  const parsed = schema.safeParse(given ?? {}, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => describe(issue, argumentNames(command)));
  throw invalid(`${command.name}: ${problems.join(' ')}`);
}

/** The id of the connection, where the arguments name one. */
export function connectionIn(args: Common, registry: ConnectionRegistry): string | undefined {
  return (args.connection ?? args.connectionId) === undefined ? undefined : scopeOf(args, registry).connection;
}

export function scopeOf({ connection, connectionId, node, scope }: Common, registry: ConnectionRegistry): Scope {
  if (connectionId !== undefined) return { connection: registry.byId(connectionId).id, node, queueScope: scope };
  if (connection !== undefined) return { connection: registry.byName(connection).id, node, queueScope: scope };
  throw invalid('The argument "connection" is missing.', 'Give the name of a connection.');
}

/** A misspelt argument is refused: ignoring `dryrun` would run a write for real. */
function describe(issue: z.core.$ZodIssue, keys: string[]): string {
  const path = issue.path.map(String).join('.');
  if (issue.code === 'unrecognized_keys' && path === '') {
    return issue.keys.map((key) => `There is no argument "${key}".${didYouMean(nearest(key, keys))}`).join(' ');
  }
  if (path === '') return 'It takes one object of arguments.';
  if (issue.input === undefined) return `The argument "${path}" is missing.`;
  return `The argument "${path}" is not valid (${issue.message}).`;
}
