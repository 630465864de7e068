import net from 'node:net';
import tls from 'node:tls';
import type { Endpoint } from '../model/connection/endpoint';
import { cancelled } from '../base/errors';
import { isSecure } from './messagingUrls';
import { placeOf, tlsOptions } from './tls';

/** Reads the certificates, and returns a function that connects. The socket needs an error listener at once. */
export async function socketTo(url: URL, endpoint: Endpoint, signal: AbortSignal): Promise<() => net.Socket> {
  const security = isSecure(url) ? await tlsOptions(endpoint.tls) : undefined;
  if (signal.aborted) throw cancelled();
  const place = placeOf(url);
  return () => (security ? tls.connect({ ...security, ...place }) : net.connect(place)).setNoDelay();
}
