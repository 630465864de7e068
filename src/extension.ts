import * as vscode from 'vscode';
import { drivers } from './brokers/drivers';
import { composeServices } from './services/compose';
import { registerCode } from './ui/code';
import { Commands } from './ui/commands/commands';
import { registerConnections } from './ui/connections';
import { BodyTabs } from './ui/editor';
import { registerExplorer } from './ui/explorer';
import type { Ui } from './ui/feature';
import { registerForecast } from './ui/forecast';
import { serviceHost } from './ui/host';
import { registerLab } from './ui/lab';
import { registerMessageFiles } from './ui/messageFiles';
import { Panels } from './ui/panels/panels';
import { registerSearch } from './ui/search';
import { registerTail } from './ui/tail';
import { BrokerTree } from './ui/tree/brokerTree';
import { registerWatches } from './ui/watches';
import { registerWrites } from './ui/writes';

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
