import * as vscode from 'vscode';
import { drivers } from './brokers/drivers';
import { createEngine } from './engine/createEngine';
import { manifests } from './features/manifests';
import { registerCode } from './features/code/ui/register';
import { Commands } from './workbench/commands/commands';
import { registerConnections } from './features/connections/ui/register';
import { BodyTabs } from './features/bodies/ui/bodyTabs';
import { registerExplorer } from './features/browse/ui/register';
import type { Ui } from './workbench/feature';
import { registerForecast } from './features/inactive/ui/register';
import { editorHost } from './workbench/host';
import { registerLab } from './features/lab/ui/register';
import { registerMessageFiles } from './features/send/ui/register';
import { Panels } from './workbench/panels/panels';
import { registerSearch } from './features/search/ui/register';
import { registerTail } from './features/tail/ui/register';
import { BrokerTree } from './workbench/tree/brokerTree';
import { registerWatches } from './features/watches/ui/register';
import { registerWrites } from './features/jobs/ui/register';

const features = [
  registerExplorer,
  registerWatches,
  registerWrites,
  registerSearch,
  registerForecast,
  registerTail,
  registerMessageFiles,
  registerCode,
];

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel('Queuescope', { log: true });
  const engine = createEngine(editorHost(context, log), drivers, manifests);
  context.subscriptions.push(log, engine, await registerConnections(engine));

  const panels = new Panels(context.extensionUri, engine);
  const commands = new Commands(engine, panels, log);
  const ui: Ui = { context, engine, panels, commands, tabs: new BodyTabs(), tree: new BrokerTree(engine), log };
  context.subscriptions.push(
    panels,
    commands,
    ui.tabs,
    ui.tree,
    registerLab(context, { registry: engine.registry, log }),
    ...features.map((register) => register(ui)),
  );
}
