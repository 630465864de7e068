import * as vscode from 'vscode';
import { drivers } from './brokers/drivers';
import { createEngine } from './engine/createEngine';
import { manifests } from './features/manifests';
import { screens } from './features/screens';
import { watchConnectionSources } from './startup/connectionSources';
import type { Stubs } from './startup/stubs';
import { editorHost } from './workbench/host';
import { Workbench } from './workbench/workbench';

/** Puts the engine, the workbench and every feature together, and has them take over from the stubs. */
export async function startProduct(context: vscode.ExtensionContext, stubs: Stubs): Promise<void> {
  const log = vscode.window.createOutputChannel('Queuescope', { log: true });
  const engine = createEngine(editorHost(context, log), drivers, manifests);
  context.subscriptions.push(
    log,
    engine,
    watchConnectionSources(() => void engine.connectionFiles.load()),
  );
  await engine.connectionFiles.load();

  // Nothing waits from here on, so no command is ever missing, and no event of the engine comes before its listener.
  stubs.releaseCommands();
  const workbench = new Workbench(context, engine, stubs);
  context.subscriptions.push(workbench, ...screens.flatMap((register) => register(workbench) ?? []));
}
