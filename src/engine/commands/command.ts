import * as z from 'zod';
import { didYouMean, nearest } from '../../base/suggest';
import { QueuescopeError } from '../../base/errors';
import type { ConnectionRegistry } from '../connections/registry';
import type { Caller } from '../host';
import type { Scope } from '../reads/scope';

/** A command of the public surface, free of the editor. It resolves to plain JSON data. */
export interface ApiCommand {
  name: string;
  /** The names of its arguments. */
  keys: string[];
  run(args: unknown, caller: Caller, registry: ConnectionRegistry): Promise<unknown>;
}

export const nameArgument = z.string().min(1, 'must not be empty');

const common = {
  quiet: z.boolean().optional(),
  connection: nameArgument.optional(),
  /** How our own tree and panels name a connection, since two folders may use one name. */
  connectionId: z.string().optional(),
  node: nameArgument.optional(),
  scope: nameArgument.optional(),
};

type Common = z.infer<z.ZodObject<typeof common>>;
type Arguments<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>> & Common;

/** A command that needs no broker, though it may be given a connection. */
export function localCommand<Shape extends z.ZodRawShape>(
  name: string,
  shape: Shape,
  run: (args: Arguments<Shape>, caller: Caller, registry: ConnectionRegistry) => Promise<unknown>,
): ApiCommand {
  const schema = z.strictObject({ ...common, ...shape });
  const keys = Object.keys(schema.shape);
  return {
    name,
    keys,
    run: async (args, caller, registry) => {
      const parsed = schema.safeParse(args ?? {}, { reportInput: true });
      if (parsed.success) return run(parsed.data as Arguments<Shape>, caller, registry);
      const problems = parsed.error.issues.map((issue) => describe(issue, keys));
      throw new QueuescopeError('invalid-input', `${name}: ${problems.join(' ')}`);
    },
  };
}

export function brokerCommand<Shape extends z.ZodRawShape>(
  name: string,
  shape: Shape,
  run: (scope: Scope, args: Arguments<Shape>, caller: Caller) => Promise<unknown>,
): ApiCommand {
  return localCommand(name, shape, (args, caller, registry) => run(scopeOf(args, registry), args, caller));
}

export function scopeOf({ connection, connectionId, node, scope }: Common, registry: ConnectionRegistry): Scope {
  if (connectionId !== undefined) return { connection: registry.byId(connectionId).id, node, scope };
  if (connection !== undefined) return { connection: registry.byName(connection).id, node, scope };
  throw new QueuescopeError('invalid-input', 'The argument "connection" is missing.', {
    nextStep: 'Give the name of a connection.',
  });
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
