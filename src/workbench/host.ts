import { hostname } from 'node:os';
import * as vscode from 'vscode';
import { recover } from '../base/errors';
import { fileState, splitState } from '../base/fileState';
import { editorStorage, sharedKeys } from '../base/sharedFolder';
import type { Host, Log } from '../engine/host';
import { proxyOf, systemUser } from '../engine/machine';
import { connectionSettings, readSetting } from '../engine/settings';
import { askText } from './prompts/ask';
import { confirm } from './prompts/notify';
import { settingValue } from './settings';

function dialledFrom(): string | undefined {
  const remote = vscode.env.remoteName;
  if (remote === undefined) return undefined;
  const place =
    remote === 'wsl' ? 'the WSL machine' : remote.endsWith('container') ? 'the container' : 'the remote host';
  return `${place} ${hostname()}`;
}

export function editorHost(context: vscode.ExtensionContext, log: Log): Host {
  const storage = editorStorage(context.globalStorageUri.fsPath);
  return {
    log,
    state: splitState(sharedKeys, fileState(storage), context.globalState),
    secrets: context.secrets,
    variables: process.env,
    network() {
      const timeoutMs = readSetting(connectionSettings, 'timeoutSeconds', settingValue) * 1000;
      return { timeoutMs, proxy: proxyOf(vscode.workspace.getConfiguration().get('http')), dialledFrom: dialledFrom() };
    },
    prompts: {
      ask: askText,
      allow: async (question, detail) => (await confirm(question, detail, 'Allow')) !== undefined,
    },
    storage,
    bundles: context.asAbsolutePath('dist'),
    actor: systemUser(),
    settings: settingValue,
    userSetting: (key) => vscode.workspace.getConfiguration('queuescope').inspect(key)?.globalValue,
    trustedFolders: () =>
      (vscode.workspace.workspaceFolders ?? []).flatMap(({ name, uri }) =>
        vscode.workspace.isTrusted && uri.scheme === 'file' ? { name, path: uri.fsPath } : [],
      ),
    folders: () => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath),
    confirm: ({ message, detail, buttons }) => confirm(message, detail, ...buttons),
    ask: (question) => askText(question).catch(recover(undefined, 'cancelled')),
  };
}
