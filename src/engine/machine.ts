/** What every host reads from the machine in the same way. */
import { userInfo } from 'node:os';
import * as z from 'zod';
import { tryTo } from '../base/errors';
import type { ProxySettings } from '../model/connection/endpoint';

const proxySchema = z.object({
  proxy: z.string().trim().catch(''),
  proxySupport: z.string().catch('override'),
  proxyAuthorization: z.string().min(1).optional().catch(undefined),
  noProxy: z.array(z.string()).catch([]),
});

/** The proxy as VS Code reads it: the settings under `http`, then the usual environment variables. */
export function proxyOf(http: unknown): ProxySettings | undefined {
  const { proxy, proxySupport, proxyAuthorization, noProxy } = proxySchema.parse(http ?? {});
  const variable = (name: string) => process.env[name] ?? process.env[name.toUpperCase()];
  const url = proxy || variable('https_proxy') || variable('http_proxy');
  if (!url || proxySupport === 'off') return undefined;
  const exempt = noProxy.length > 0 ? noProxy : (variable('no_proxy')?.split(',') ?? []);
  return { url, noProxy: exempt, authorization: proxyAuthorization };
}

export function systemUser(): string {
  // A container may run under an id that has no account.
  return tryTo(() => userInfo().username) ?? process.env.USER ?? process.env.USERNAME ?? 'unknown';
}
