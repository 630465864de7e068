import * as vscode from 'vscode';
import type { Ui } from '../feature';
import { addressPage } from '../panels/pages/address';
import { brokerPage } from '../panels/pages/broker';
import { diagnosisPage } from '../panels/pages/diagnosis';
import { messagePage } from '../panels/pages/message';
import { queuePage } from '../panels/pages/queue';

export function registerExplorer({ panels, tabs }: Ui): vscode.Disposable {
  panels.addPages(brokerPage, addressPage, queuePage, diagnosisPage, messagePage(tabs));
  return vscode.Disposable.from();
}
