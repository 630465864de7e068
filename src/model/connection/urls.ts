import { readBrokerUrl } from './brokerUrl';

/** The keys of the ports that carry messages. They share one login. */
export const messagingKeys = ['amqpUrl', 'brokerUrl'] as const;
export const urlKeys = ['managementUrl', ...messagingKeys] as const;
export type UrlKey = (typeof urlKeys)[number];

const forms = {
  managementUrl: { scheme: /^https?:\/\//i, example: 'http://host:8161/console or https://…' },
  amqpUrl: { scheme: /^(amqps?|tcp|ssl):\/\//i, example: 'amqp://host:5672 or amqps://host:5671' },
};

const usualSchemes: Record<UrlKey, string> = { managementUrl: 'http', amqpUrl: 'amqp', brokerUrl: 'tcp' };

/** What is wrong with an address. It is never quoted, since it may hold a password. */
export function urlProblem(key: UrlKey, address: string): string | undefined {
  const hasLogin = `Take the login out of "${key}": it belongs in "user" and "password".`;
  if (key === 'brokerUrl') {
    const reading = readBrokerUrl(address);
    return 'problem' in reading ? reading.problem : reading.login ? hasLogin : undefined;
  }
  const url = forms[key].scheme.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname) return `"${key}" must look like ${forms[key].example}`;
  return url.username || url.password ? hasLogin : undefined;
}

/** An address in the form that adapters take. One that cannot be read stays as it is. */
export function normalUrl(key: UrlKey, address: string): string {
  if (key === 'brokerUrl') {
    const reading = readBrokerUrl(address);
    return 'url' in reading ? reading.url : address;
  }
  if (key === 'managementUrl' || !forms[key].scheme.test(address) || !URL.canParse(address)) return address;
  // The acceptors that a broker's own files call tcp:// and ssl:// speak AMQP too.
  const secure = /^(amqps|ssl):|[?&;]sslEnabled=true/i.test(address);
  return `${secure ? 'amqps' : 'amqp'}://${new URL(address).host}`;
}

/** Tidies what was typed or pasted: adds a missing scheme, and drops a login and a page's query, which may hold a token. */
export function tidyUrl(key: UrlKey, typed: string): string {
  const text = typed.trim();
  if (text.includes('${')) return text;
  const address = text.includes('://') ? text : `${usualSchemes[key]}://${text}`;
  if (key !== 'managementUrl') return normalUrl(key, address);
  if (!forms[key].scheme.test(address) || !URL.canParse(address)) return address;
  const { origin, pathname } = new URL(address);
  return (
    origin +
    pathname
      .replace(/;jsessionid=.*/i, '')
      .replace(/^(.*\/(?:console|hawtio))\/(?!jolokia).*/, '$1')
      .replace(/\/$/, '')
  );
}
