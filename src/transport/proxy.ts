import { hostAndPort, isLoopback } from '../model/connection/address';
import type { ProxySettings } from '../model/connection/endpoint';
import { unsupported } from '../base/errors';

function exempts(entry: string, url: URL): boolean {
  const domain = entry
    .trim()
    .toLowerCase()
    .replace(/^\*?\./, '');
  const matches = (host: string) => host === domain || host.endsWith(`.${domain}`);
  return domain === '*' || matches(url.hostname) || matches(hostAndPort(url));
}

/** The proxy to go through, if any. As in VS Code itself, loopback is always dialled directly. */
export function proxyFor(url: URL, proxy: ProxySettings | undefined): URL | undefined {
  if (!proxy || isLoopback(url) || proxy.noProxy.some((entry) => exempts(entry, url))) return undefined;
  const address = proxy.url.includes('://') ? proxy.url : `http://${proxy.url}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw unsupported(
    'The proxy is not an http:// or https:// address.',
    `Change the setting http.proxy, or add ${url.hostname} to http.noProxy.`,
  );
}
