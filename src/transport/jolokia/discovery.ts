import { hostAndPort, isLoopback, proxyPrefix } from '../../model/connection/address';
import type { Endpoint } from '../../model/connection/endpoint';
import { isKind, QueuescopeError, rethrowAfter, settle, toQueuescopeError, unsupported } from '../../base/errors';
import { listOf } from '../../base/text';
import { HttpClient } from '../http/client';
import { JolokiaClient } from './client';

/** Where a kind of broker keeps Jolokia, and the first folder of its console's own pages. */
export interface JolokiaLayout {
  paths: readonly string[];
  pages: readonly string[];
}

/**
 * The paths that an address may mean, likeliest first. None lies outside a reverse proxy's prefix,
 * because another prefix of the same host is often another broker.
 */
export function jolokiaPaths(url: URL, layout: JolokiaLayout): string[] {
  const segments = url.pathname.split('/').filter(Boolean);
  const toPath = (...parts: string[]) => `/${parts.join('/')}/`;
  const named = segments.lastIndexOf('jolokia');
  if (named >= 0) return [toPath(...segments.slice(0, named + 1))];
  const console = segments.findLastIndex((segment) => segment === 'console' || segment === 'hawtio');
  if (console >= 0) return [toPath(...segments.slice(0, console + 1), 'jolokia')];

  const prefix = proxyPrefix(url);
  const page = prefix.findIndex((segment, index) => index > 0 && layout.pages.includes(segment));
  const bases = page < 0 ? [prefix] : [prefix, prefix.slice(0, page)];
  const guesses = bases.flatMap((base) => layout.paths.map((path) => toPath(...base, path)));
  return [...new Set([...guesses, ...(segments.length > 0 ? [toPath(...segments)] : [])])];
}

/**
 * The URL's own origin, then other spellings of it: Jolokia 2 refuses an https Origin behind a proxy that ends TLS,
 * and its rule tells `localhost` from `127.0.0.1`.
 */
function originsOf(url: URL): string[] {
  const hosts = [url.hostname, ...(isLoopback(url) ? ['localhost', '127.0.0.1'] : [])];
  const port = url.port && `:${url.port}`;
  return [...new Set([url.origin, ...hosts.map((host) => `http://${host}${port}`)])];
}

async function probe(http: HttpClient, path: string, signal: AbortSignal): Promise<JolokiaClient> {
  let refusal: unknown;
  for (const origin of http.endpoint.origin ? [http.endpoint.origin] : originsOf(http.url)) {
    const client = new JolokiaClient(http, path, origin);
    const answer = await settle(client.one({ type: 'version' }, signal));
    if (answer.ok) return client.learnLimits(answer.value, signal).then(() => client);
    if (answer.error.kind !== 'origin') throw answer.error;
    refusal ??= answer.error;
  }
  throw refusal;
}

async function find(http: HttpClient, layout: JolokiaLayout, signal: AbortSignal): Promise<JolokiaClient> {
  const tried: string[] = [];
  for (const path of jolokiaPaths(http.url, layout)) {
    try {
      return await probe(http, path, signal);
    } catch (error) {
      const { cause } = toQueuescopeError(error);
      if (!isKind(error, 'not-management') || typeof cause !== 'string') throw error;
      tried.push(`${path} (${cause})`);
    }
  }
  const problem = `${hostAndPort(http.url)} is not a Jolokia endpoint. Tried ${listOf(tried, 8)}.`;
  throw new QueuescopeError(
    'not-management',
    problem,
    'Set "managementUrl" to the address of the broker\'s console, or to its full Jolokia URL.',
  );
}

/** Finds the agent from its own URL or from any page of the console. The search ends at the first refused login. */
export async function openJolokia(
  endpoint: Endpoint,
  layout: JolokiaLayout,
  signal: AbortSignal,
): Promise<JolokiaClient> {
  if (!endpoint.managementUrl) {
    throw unsupported("This needs the address of the broker's console.", 'Add "managementUrl" to the connection.');
  }
  const http = await HttpClient.open(new URL(endpoint.managementUrl), endpoint);
  return find(http, layout, signal).catch(rethrowAfter(() => void http.close()));
}
