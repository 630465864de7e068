const defaultPorts: Record<string, string> = { 'http:': '80', 'https:': '443', 'amqp:': '5672', 'amqps:': '5671' };

/** "host:port", with the scheme's port where the URL names none. */
export function hostAndPort(url: URL): string {
  return `${url.hostname.toLowerCase()}:${url.port || defaultPorts[url.protocol]}`;
}

export function isLoopback(url: URL): boolean {
  return /^(localhost\.?|127(\.\d{1,3}){3}|\[::1\])$/i.test(url.hostname);
}

/** Path segments that start a management API, a console, or a page of a console. */
const consoleSegment = /^(jolokia|console|hawtio|admin|api|auth|login|jmx|semp|.*\.(html?|jsp))$/i;

/** The folders of a URL's path that a reverse proxy put in front of the broker's own. */
export function proxyPrefix(url: URL): string[] {
  const segments = url.pathname.split('/').filter(Boolean);
  const own = segments.findIndex((segment) => consoleSegment.test(segment));
  return own < 0 ? segments : segments.slice(0, own);
}

/** Equal for two spellings of one place: a console page and its API, `localhost` and `127.0.0.1`, a default port. */
export function placeOf(address: string): string {
  if (!URL.canParse(address)) return address;
  const url = new URL(address);
  const host = isLoopback(url) ? hostAndPort(url).replace(/^.*:/, 'localhost:') : hostAndPort(url);
  return [host.replace('.:', ':'), ...proxyPrefix(url)].join('/');
}
