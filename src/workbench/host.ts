import { userInfo } from 'node:os';
import * as vscode from 'vscode';
import { recover, tryTo } from '../base/errors';
import type { Host, Log } from '../engine/host';
import { network } from './network';
import { askText } from './prompts/ask';
import { confirm } from './prompts/notify';

function actor(): string {
  // A container may run under an id that has no account.
  return tryTo(() => userInfo().username) ?? process.env.USER ?? process.env.USERNAME ?? 'unknown';
}

export function editorHost(context: vscode.ExtensionContext, log: Log): Host {
  return {
    log,
    state: context.globalState,
    secrets: context.secrets,
    variables: process.env,
    network,
    prompts: {
      ask: askText,
      allow: async (question, detail) => (await confirm(question, detail, 'Allow')) !== undefined,
    },
    storage: context.globalStorageUri.fsPath,
    bundles: context.asAbsolutePath('dist'),
    actor: actor(),
    settings: (key) => vscode.workspace.getConfiguration('queuescope').get(key),
    userSetting: (key) => vscode.workspace.getConfiguration('queuescope').inspect(key)?.globalValue,
    trustedFolders: () =>
      (vscode.workspace.workspaceFolders ?? []).flatMap(({ name, uri }) =>
        vscode.workspace.isTrusted && uri.scheme === 'file' ? { name, path: uri.fsPath } : [],
      ),
    folders: () => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath),
    confirm: ({ message, detail, buttons }) => confirm(message, detail, ...buttons),
    ask: (question) =>
      askText({ ...question, validate: (text) => question.validate(text) }).catch(recover(undefined, 'cancelled')),
  };
}
