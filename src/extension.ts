import * as vscode from 'vscode';
import { drivers } from './brokers/drivers';
import { createEngine } from './engine/createEngine';
import { manifests } from './features/manifests';
import { screens } from './features/screens';
import { editorHost } from './workbench/host';
import { Workbench } from './workbench/workbench';

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel('Queuescope', { log: true });
  const engine = createEngine(editorHost(context, log), drivers, manifests);
  const workbench = new Workbench(context, engine);
  context.subscriptions.push(log, engine, workbench);
  for (const register of screens) {
    const registered = await register(workbench);
    if (registered) context.subscriptions.push(registered);
  }
}
