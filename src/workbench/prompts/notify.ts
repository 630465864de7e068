import * as vscode from 'vscode';
import { toQueuescopeError, type Suggestion } from '../../base/errors';
import { withoutLinks } from './plainText';

/** Each resolves to the button that was pressed. */
export async function inform<T extends string>(text: string, ...buttons: T[]): Promise<T | undefined> {
  return vscode.window.showInformationMessage(withoutLinks(text), ...buttons);
}

export async function warn<T extends string>(text: string, ...buttons: T[]): Promise<T | undefined> {
  return vscode.window.showWarningMessage(withoutLinks(text), ...buttons);
}

const suggested: Record<Suggestion, [label: string, command: string]> = {
  signIn: ['Sign In', 'queuescope.signIn'],
  addConnection: ['Add Connection', 'queuescope.addConnection'],
  testConnection: ['Test Connection', 'queuescope.testConnection'],
  checkConnectionFile: ['Show Problems', 'workbench.actions.view.problems'],
  listJobs: ['List Jobs', 'queuescope.listJobs'],
};

/** With a button for what the error suggests, which acts on `connection`, a name. A cancellation is not shown. */
export async function showError(error: unknown, connection?: unknown): Promise<void> {
  const { kind, message, suggests: suggestion } = toQueuescopeError(error);
  if (kind === 'cancelled') return;
  if (!suggestion) return void (await vscode.window.showErrorMessage(withoutLinks(message)));
  const [label, command] = suggested[suggestion];
  const args = suggestion === 'signIn' || suggestion === 'testConnection' ? [{ connection }] : [];
  if (await vscode.window.showErrorMessage(withoutLinks(message), label))
    await vscode.commands.executeCommand(command, ...args);
}

/** A modal question. The first button goes on. */
export async function confirm<T extends string>(question: string, detail: string, ...buttons: T[]) {
  const options = { modal: true, detail: detail.split('\n').map(withoutLinks).join('\n') };
  return vscode.window.showWarningMessage(withoutLinks(question), options, ...buttons);
}
