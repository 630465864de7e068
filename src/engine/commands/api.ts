import { QueuescopeError } from '../../base/errors';
import type { ConnectionRegistry } from '../connections/registry';
import type { Caller } from '../host';
import type { ApiCommand } from './command';

/** The commands of the public surface, by name. */
export class Api {
  constructor(
    private readonly registry: ConnectionRegistry,
    readonly list: () => ApiCommand[],
  ) {}

  find(name: string): ApiCommand | undefined {
    return this.list().find((command) => command.name === name);
  }

  async run(name: string, args: unknown, caller: Caller): Promise<unknown> {
    const command = this.find(name);
    if (!command) throw new QueuescopeError('invalid-input', `There is no command "${name}".`);
    return command.run(args, caller, this.registry);
  }
}
