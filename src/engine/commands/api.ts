import { invalid } from '../../base/errors';
import type { Engine } from '../engine';
import type { Caller } from '../host';
import { parseArguments, scopeOf, type Command } from './command';

/** What a front end holds. A command gets the engine alone. */
export type EngineWithApi = Engine & { api: Api };

/** The commands of the public surface, by name. */
export class Api {
  constructor(
    private readonly engine: () => Engine,
    private readonly commands: readonly Command[],
  ) {}

  list(): readonly Command[] {
    return this.commands;
  }

  async run(name: string, given: unknown, caller: Caller): Promise<unknown> {
    const command = this.commands.find((each) => each.name === name);
    if (!command) throw invalid(`There is no command "${name}".`);
    const [engine, args] = [this.engine(), parseArguments(command, given)];
    const scope = command.local ? undefined : scopeOf(args, engine.registry);
    return command.run(args, {
      engine,
      caller,
      get scope() {
        return scope ?? scopeOf(args, engine.registry);
      },
    });
  }
}
