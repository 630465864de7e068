import * as vscode from 'vscode';
import { drivers } from './brokers/drivers';
import { composeServices } from './product';
import { registerCode } from './features/code/ui/register';
import { Commands } from './workbench/commands/commands';
import { registerConnections } from './features/connections/ui/register';
import { BodyTabs } from './features/bodies/ui/bodyTabs';
import { registerExplorer } from './features/browse/ui/register';
import type { Ui } from './workbench/feature';
import { registerForecast } from './features/inactive/ui/register';
import { serviceHost } from './workbench/host';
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
  const services = composeServices(serviceHost(context, log), drivers);
  context.subscriptions.push(log, services, await registerConnections(context, services.connections));

  const panels = new Panels(context.extensionUri, services);
  const commands = new Commands(services, panels, log);
  const ui: Ui = { context, services, panels, commands, tabs: new BodyTabs(), tree: new BrokerTree(services), log };
  context.subscriptions.push(
    panels,
    commands,
    ui.tabs,
    ui.tree,
    registerLab(context, { registry: services.registry, log }),
    ...features.map((register) => register(ui)),
  );
}
