import * as vscode from 'vscode';
import { toQueuescopeError } from '../../base/errors';
import { withoutLinks } from './plainText';

/** Each resolves to the button that was pressed. */
export async function inform<T extends string>(text: string, ...buttons: T[]): Promise<T | undefined> {
  return vscode.window.showInformationMessage(withoutLinks(text), ...buttons);
}

export async function warn<T extends string>(text: string, ...buttons: T[]): Promise<T | undefined> {
  return vscode.window.showWarningMessage(withoutLinks(text), ...buttons);
}

/** Shows nothing for a cancellation, which the user knows about. */
export async function showError<T extends string>(error: unknown, ...buttons: T[]): Promise<T | undefined> {
  const { kind, message } = toQueuescopeError(error);
  return kind === 'cancelled' ? undefined : vscode.window.showErrorMessage(withoutLinks(message), ...buttons);
}

/** A modal question. The first button goes on. */
export async function confirm<T extends string>(
  question: string,
  detail: string,
  ...buttons: T[]
): Promise<T | undefined> {
  const options = { modal: true, detail: detail.split('\n').map(withoutLinks).join('\n') };
  return vscode.window.showWarningMessage(withoutLinks(question), options, ...buttons);
}
