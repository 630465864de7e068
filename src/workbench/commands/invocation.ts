import { invalid } from '../../base/errors';
import { queueArguments, queueId } from '../../model/queueScope';
import type { Route } from '../../model/view/cells';
import { scopeOf } from '../../engine/commands/command';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { type Scope, publicScope } from '../../engine/reads/scope';
import { pickAddress, pickConnection, pickQueue } from './pickers';

export type Arguments = Record<string, unknown>;

export interface Opening {
  route: Route;
  seed?: object;
}

/** One run of a command. Its methods ask for what is missing, and put the answer into `args`. */
export class Invocation {
  readonly quiet: boolean;
  /** For reads made while asking. */
  readonly caller: Caller;

  constructor(
    readonly args: Arguments,
    private readonly engine: Engine,
    /** The page that has focus, whose queue is offered first. */
    private readonly near: Route | undefined,
  ) {
    this.quiet = args.quiet === true;
    this.caller = { signal: new AbortController().signal, interactive: !this.quiet };
  }

  text(key: string): string | undefined {
    const value = this.args[key];
    if (value === undefined || typeof value === 'string') return value;
    throw invalid(`The argument "${key}" must be text.`);
  }

  async scope(): Promise<Scope> {
    const { args, engine } = this;
    if (args.connection === undefined && args.connectionId === undefined && !this.quiet) {
      args.connectionId = (await pickConnection(engine.registry.list(), this.near?.connection)).id;
    }
    const named = { connection: this.text('connection'), connectionId: this.text('connectionId') };
    return scopeOf({ ...named, node: this.text('node'), scope: this.text('scope') }, engine.registry);
  }

  queue(key = 'queue', placeholder = 'Which queue?'): Promise<string> {
    return this.ask(key, async () => {
      const scope = await this.scope();
      const snapshot = this.engine.reads.snapshots.read(scope, this.caller, recentMs);
      const near = key === 'queue' ? this.nearOn(scope) : undefined;
      const usual = near?.queue && queueId({ name: near.queue, scope: near.scope });
      const picked = queueArguments(await pickQueue(snapshot, placeholder, usual));
      if (key === 'queue') this.args.scope = picked.scope;
      return picked.queue;
    });
  }

  address(key = 'address', placeholder = 'Which address?'): Promise<string> {
    return this.ask(key, async () => {
      const scope = await this.scope();
      const snapshot = this.engine.reads.snapshots.read(scope, this.caller, recentMs);
      return pickAddress(snapshot, placeholder, this.nearOn(scope)?.address);
    });
  }

  /** A text argument, or else the answer to `question`. A quiet command fails instead of asking. */
  async ask(key: string, question: () => Promise<string>): Promise<string> {
    const given = this.text(key);
    if (given !== undefined) return given;
    if (this.quiet) throw invalid(`The argument "${key}" is missing.`);
    return (this.args[key] = await question());
  }

  /** A page on the connection and node of this command. */
  async route(page: string, parameters: Record<string, string | undefined> = {}): Promise<Route> {
    return { ...publicScope(await this.scope()), ...parameters, page };
  }

  /** `route` with the part of the page's state to set, as a presentation's `opens` gives them. */
  async page(page: string, parameters?: Record<string, string | undefined>, seed?: object): Promise<Opening> {
    return { route: await this.route(page, parameters), seed };
  }

  private nearOn({ connection }: Scope): Route | undefined {
    return this.near?.connection === connection ? this.near : undefined;
  }
}

/** The maximum age of a snapshot that fills a picker. */
const recentMs = 5000;
