import type * as vscode from 'vscode';
import type { EngineWithApi } from '../engine/commands/api';
import type { Log } from '../engine/host';
import type { Stubs } from '../startup/stubs';
import { Commands } from './commands/commands';
import { Panels } from './panels/panels';
import { BrokerTree } from './tree/brokerTree';

/** Something that several screens share. `Workbench.get` makes it on first use, and calls its `dispose` at the end. */
export type Shared<T extends object> = (workbench: Workbench) => T;

/** What every feature's screens are built on. */
export class Workbench implements vscode.Disposable {
  readonly log: Log;
  readonly panels: Panels;
  readonly commands: Commands;
  readonly tree: BrokerTree;
  private readonly shared = new Map<Shared<object>, { dispose?(): void }>();

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly engine: EngineWithApi,
    readonly stubs: Stubs,
  ) {
    this.log = engine.host.log;
    this.panels = new Panels(context.extensionUri, engine, stubs);
    this.commands = new Commands(engine, this.panels);
    this.tree = new BrokerTree(engine, stubs);
  }

  get<T extends object>(shared: Shared<T>): T {
    if (!this.shared.has(shared)) this.shared.set(shared, shared(this));
    return this.shared.get(shared) as T;
  }

  dispose(): void {
    for (const part of [...this.shared.values(), this.tree, this.commands, this.panels]) part.dispose?.();
  }
}
