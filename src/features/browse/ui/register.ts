import * as vscode from 'vscode';
import type { Ui } from '../../../workbench/feature';
import { addressPage } from './pages/address';
import { brokerPage } from './pages/broker';
import { diagnosisPage } from '../../diagnosis/ui/diagnosisPage';
import { messagePage } from './pages/message';
import { queuePage } from './pages/queue';
import { addMessageCommands } from './messageCommands';
import { presentReads } from './readPresentations';
import { addViewCommands } from './viewCommands';

/** The pages and commands for looking at a broker. */
export function registerExplorer(ui: Ui): vscode.Disposable {
  const { panels, tabs, engine } = ui;
  panels.addPages(brokerPage, addressPage, queuePage, diagnosisPage, messagePage(tabs));
  addViewCommands(ui);
  addMessageCommands(ui);
  presentReads(ui);
  const announce = () =>
    vscode.commands.executeCommand(
      'setContext',
      'queuescope.connections',
      engine.registry.list().length > 0 ? 'some' : 'none',
    );
  void announce();
  return vscode.Disposable.from(engine.registry.onDidChange(() => void announce()));
}
