import { hostname, userInfo } from 'node:os';
import * as vscode from 'vscode';
import * as z from 'zod';
import { recover, tryTo } from '../base/errors';
import type { Host, Log } from '../engine/host';
import type { ProxySettings } from '../model/connection/endpoint';
import { connectionSettings, readSetting } from '../engine/settings';
import { askText } from './prompts/ask';
import { confirm } from './prompts/notify';
import { settingValue } from './settings';

const proxySchema = z.object({
  proxy: z.string().trim().catch(''),
  proxySupport: z.string().catch('override'),
  proxyAuthorization: z.string().min(1).optional().catch(undefined),
  noProxy: z.array(z.string()).catch([]),
});

/** The proxy as VS Code reads it: the setting, then the usual environment variables. */
function proxySettings(): ProxySettings | undefined {
  const { proxy, proxySupport, proxyAuthorization, noProxy } = proxySchema.parse(
    vscode.workspace.getConfiguration().get('http') ?? {},
  );
  const variable = (name: string) => process.env[name] ?? process.env[name.toUpperCase()];
  const url = proxy || variable('https_proxy') || variable('http_proxy');
  if (!url || proxySupport === 'off') return undefined;
  const exempt = noProxy.length > 0 ? noProxy : (variable('no_proxy')?.split(',') ?? []);
  return { url, noProxy: exempt, authorization: proxyAuthorization };
}

function dialledFrom(): string | undefined {
  const remote = vscode.env.remoteName;
  if (remote === undefined) return undefined;
  const place =
    remote === 'wsl' ? 'the WSL machine' : remote.endsWith('container') ? 'the container' : 'the remote host';
  return `${place} ${hostname()}`;
}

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
    network() {
      const timeoutMs = readSetting(connectionSettings, 'timeoutSeconds', settingValue) * 1000;
      return { timeoutMs, proxy: proxySettings(), dialledFrom: dialledFrom() };
    },
    prompts: {
      ask: askText,
      allow: async (question, detail) => (await confirm(question, detail, 'Allow')) !== undefined,
    },
    storage: context.globalStorageUri.fsPath,
    bundles: context.asAbsolutePath('dist'),
    actor: actor(),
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
