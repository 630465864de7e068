import * as vscode from 'vscode';
import { invalid, toQueuescopeError } from '../../base/errors';
import type { EngineWithApi } from '../../engine/commands/api';
import { argumentNames, type Command } from '../../engine/commands/command';
import type { Caller, Readings } from '../../engine/host';
import type { EngineCommandName } from '../../engine/manifest';
import type { Action } from '../../engine/writes/action';
import type { Panels } from '../panels/panels';
import { showError } from '../prompts/notify';
import { withCancellableProgress } from '../prompts/progress';
import { Row } from '../tree/row';
import { Invocation, type Arguments, type Opening } from './invocation';
import { nameOf, type EditorCommandName, type ResultOf } from './names';

/** What a command of the public surface does beyond giving its result. A quiet run uses none of it. */
export interface Presentation {
  /** Asks for what is missing. Without it, the connection is asked for, and the queue if the command takes one. */
  ask?(call: Invocation): Promise<unknown>;
  /** Gives the result, by calling `run`. Without it, slow work shows progress and can be cancelled. */
  around?(call: Invocation, run: (caller: Caller) => Promise<unknown>): Promise<unknown>;
  /** For a read: the page that shows it. The page is handed what the command read, and does not read that again. */
  opens?(call: Invocation): Opening | Promise<Opening>;
  show?(call: Invocation, result: unknown): unknown;
}

/** Registers commands, and is the one place where their errors are shown. */
export class Commands implements vscode.Disposable {
  private readonly presentations = new Map<string, Presentation>();
  private readonly registered: vscode.Disposable[] = [];

  constructor(
    private readonly engine: EngineWithApi,
    private readonly panels: Panels,
  ) {
    for (const command of engine.api.list())
      this.register(command.name, (call) => this.run(command, call), argumentNames(command));
  }

  present(command: EngineCommandName | Action, presentation: Presentation): void {
    this.presentations.set(nameOf(command), presentation);
  }

  /** A command that exists only in the editor. A file that it is run on comes as `args.uri`. */
  add<Name extends EditorCommandName>(name: Name, run: (call: Invocation) => ResultOf<Name>): void {
    this.register(name, run);
  }

  dispose(): void {
    for (const command of this.registered) command.dispose();
  }

  private register(name: string, run: (call: Invocation) => unknown, keys?: readonly string[]): void {
    const handle = async (given: unknown) => {
      let call: Invocation | undefined;
      try {
        call = new Invocation(argumentsOf(name, given, keys), this.engine, this.panels.activeRoute);
        return await run(call);
      } catch (cause) {
        const error = toQueuescopeError(cause);
        // A message may quote a selector, so the log gets the kind alone.
        if (error.kind !== 'cancelled') this.engine.host.log.warn(`The command ${name} failed (${error.kind}).`);
        if (call?.quiet) throw new Error(error.message, { cause });
        void showError(error, call?.args.connection);
        return undefined;
      }
    };
    this.registered.push(vscode.commands.registerCommand(`queuescope.${name}`, handle));
  }

  private async run(command: Command, call: Invocation): Promise<unknown> {
    if (call.quiet) return this.engine.api.run(command.name, call.args, call.caller);
    const presentation = this.presentations.get(command.name) ?? {};
    const readings: Readings | undefined = presentation.opens && new Map();
    const run = (caller: Caller) => this.engine.api.run(command.name, call.args, { ...caller, readings });
    if (presentation.ask) await presentation.ask(call);
    else await ('queue' in command.arguments ? call.queue() : call.scope());
    const result = await (presentation.around?.(call, run) ??
      withCancellableProgress('Asking the broker', (signal) => run({ signal, interactive: true })));
    const opening = await presentation.opens?.(call);
    if (opening) this.panels.open(opening.route, { seed: opening.seed, readings });
    await presentation.show?.(call, result);
    return result;
  }
}

/** A tree row passes all its fields, of which a command takes only `keys`. */
function argumentsOf(name: string, given: unknown, keys: readonly string[] | undefined): Arguments {
  if (given === undefined || given === null) return {};
  if (given instanceof Row) {
    return Object.fromEntries(Object.entries(given.args).filter(([key]) => keys?.includes(key) ?? true));
  }
  if (given instanceof vscode.Uri) return keys ? (keys.includes('file') ? { file: given.fsPath } : {}) : { uri: given };
  if (typeof given === 'object' && !Array.isArray(given)) return { ...given };
  throw invalid(`${name}: It takes one object of arguments.`);
}
