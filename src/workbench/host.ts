import { userInfo } from 'node:os';
import * as vscode from 'vscode';
import { isKind } from '../base/errors';
import type { ServiceHost } from '../engine/engine';
import type { Log } from '../engine/host';
import { connectionHost } from '../features/connections/ui/register';
import { askText } from './prompts/ask';
import { confirm } from './prompts/notify';

function actor(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return process.env.USER ?? process.env.USERNAME ?? 'unknown';
  }
}

export function serviceHost(context: vscode.ExtensionContext, log: Log): ServiceHost {
  return {
    connections: connectionHost(context, log),
    storage: context.globalStorageUri.fsPath,
    bundles: context.asAbsolutePath('dist'),
    actor: actor(),
    settings: (key) => vscode.workspace.getConfiguration('queuescope').get(key),
    folders: () => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath),
    confirm: ({ message, detail, buttons }) => confirm(message, detail, ...buttons),
    ask: (question) =>
      askText({ ...question, validate: (text) => question.validate(text) }).catch((error: unknown) => {
        if (isKind(error, 'cancelled')) return undefined;
        throw error;
      }),
  };
}
