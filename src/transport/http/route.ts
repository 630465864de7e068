import { TLSSocket } from 'node:tls';
import methods from 'undici/lib/api/index.js';
import buildConnector from 'undici/lib/core/connect.js';
import Agent from 'undici/lib/dispatcher/agent.js';
import Dispatcher from 'undici/lib/dispatcher/dispatcher.js';
import ProxyAgent from 'undici/lib/dispatcher/proxy-agent.js';
import type { Endpoint } from '../../model/connection/endpoint';
import { proxyFor } from '../proxy';
import { tlsOptions } from '../tls';

// As undici's index does. It gives every dispatcher `request`, and the `connect` that a tunnel needs.
Object.assign(Dispatcher.prototype, methods);

/** The sockets of one connection. VS Code's own `fetch` would drop its client certificate. */
export interface HttpRoute {
  dispatcher: Dispatcher;
  proxy?: URL;
  /**
   * Whether the server asked for a client certificate in the last handshake. Known on a direct route only, and always
   * false in Electron, whose BoringSSL does not tell.
   */
  certificateRequested?: boolean;
}

/** undici's own timeouts are off, since the client has one deadline for the whole request. */
const limits = { connections: 8, headersTimeout: 0, bodyTimeout: 0 };

function direct(options: buildConnector.BuildOptions): HttpRoute {
  const connector = buildConnector(options);
  const connect: buildConnector.connector = (target, done) =>
    connector(target, (...result) => {
      // A client learns a server's signature algorithms only from its request for a certificate.
      if (result[1] instanceof TLSSocket) route.certificateRequested = result[1].getSharedSigalgs().length > 0;
      done(...result);
    });
  const route: HttpRoute = { dispatcher: new Agent({ ...limits, connect }) };
  return route;
}

export async function routeTo(url: URL, endpoint: Endpoint): Promise<HttpRoute> {
  const timeout = endpoint.timeoutMs;
  const proxy = proxyFor(url, endpoint.proxy);
  const { secureContext } = url.protocol === 'https:' ? await tlsOptions(endpoint.tls) : {};
  if (!proxy) return direct({ secureContext, timeout, autoSelectFamily: true });

  const toProxy =
    proxy.protocol === 'https:'
      ? await tlsOptions({ ca: endpoint.tls.ca, caPassphrase: endpoint.tls.caPassphrase })
      : {};
  const dispatcher = new ProxyAgent({
    ...limits,
    uri: proxy.href,
    token: endpoint.proxy?.authorization,
    // Many proxies allow CONNECT to port 443 only, so plain HTTP is not tunnelled.
    proxyTunnel: false,
    requestTls: { secureContext, timeout },
    proxyTls: { secureContext: toProxy.secureContext, timeout },
  });
  return { dispatcher, proxy };
}
