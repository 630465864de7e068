import { isLoopback } from '../../model/connection/address';
import { readBrokerUrl } from '../../model/connection/brokerUrl';
import { objectSchema } from '../native';
import { attributesOf, read } from './management';
import type { ClassicNode } from './node';

/**
 * The OpenWire port among a broker's connector URIs, on the host of its console. The broker's name for itself is often
 * 0.0.0.0 or a container's, while the console's host is known to answer and is trusted with the login already.
 * No option of the URI is kept, since one may hold a password.
 */
export function openWireAddress(uris: readonly unknown[], managementUrl: string): string | null {
  const web = new URL(managementUrl);
  const ports = uris.flatMap((uri) => {
    const reading = typeof uri === 'string' ? readBrokerUrl(uri) : undefined;
    return reading && 'url' in reading ? [new URL(reading.url)] : [];
  });
  const reachable = ports.filter((url) => isLoopback(web) || !isLoopback(url));
  const wanted = web.protocol === 'https:' ? 'ssl:' : 'tcp:';
  const chosen = reachable.find(({ protocol }) => protocol === wanted) ?? reachable[0];
  return chosen ? `${chosen.protocol}//${web.hostname}:${chosen.port}` : null;
}

export async function suggestBrokerUrl(
  { endpoint, management }: ClassicNode,
  signal: AbortSignal,
): Promise<string | null> {
  if (!endpoint.managementUrl) return null;
  const [answer] = await management.bulk([read(management.broker, ['BrokerName', 'TransportConnectors'])], signal);
  const connectors = objectSchema.safeParse(attributesOf(answer).TransportConnectors).data ?? {};
  return openWireAddress(Object.values(connectors), endpoint.managementUrl);
}
