import type { Endpoint } from '../model/connection/endpoint';

const amqpPorts: Record<string, string> = { 'amqp:': '5672', 'amqps:': '5671' };

export function isSecure(url: URL): boolean {
  return url.protocol.endsWith('s:') || url.protocol === 'ssl:';
}

function spelt(address: string | undefined, plain: string, secure: string): URL | undefined {
  if (address === undefined) return undefined;
  const url = new URL(address);
  const port = url.port || (amqpPorts[url.protocol] ?? '61616');
  return new URL(`${isSecure(url) ? secure : plain}://${url.hostname}:${port}`);
}

/** One Artemis acceptor can serve every protocol, so there either key stands in for the other. */
export function amqpUrlOf({ kind, amqpUrl, brokerUrl }: Endpoint): URL | undefined {
  return spelt(amqpUrl ?? (kind === 'artemis' ? brokerUrl : undefined), 'amqp', 'amqps');
}

/** Where Core or OpenWire is tried. */
export function brokerUrlOf({ kind, amqpUrl, brokerUrl }: Endpoint): URL | undefined {
  return spelt(brokerUrl ?? (kind === 'artemis' ? amqpUrl : undefined), 'tcp', 'ssl');
}
