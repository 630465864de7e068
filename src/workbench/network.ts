import { hostname } from 'node:os';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { ProxySettings } from '../model/connection/endpoint';
import type { Host } from '../engine/host';
import { connectionSettings, readSetting } from '../engine/settings';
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

export const network: Host['network'] = () => {
  const timeoutMs = readSetting(connectionSettings, 'timeoutSeconds', settingValue) * 1000;
  return { timeoutMs, proxy: proxySettings(), dialledFrom: dialledFrom() };
};
